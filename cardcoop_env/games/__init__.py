"""The built-in games, declared as an installed package declares its own."""

BUILT_IN = {
    name: f"{__name__}.{name}.spec:SPEC"
    for name in (
        *("splitting_stacks", "rummy_4x4", "magic_rabbit", "portraits", "controlled_infection"),
        *("concensus", "eleusis", "shamus", "quiet_year", "card_combat"),
    )
}
