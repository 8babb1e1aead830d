from cardcoop_env.authoring import (
    SUIT_NAMES,
    Dial,
    GameSpec,
    Measure,
    Named,
    Option,
    Options,
    Rules,
    Start,
    Variant,
    count,
    lowest,
)
from cardcoop_env.games.common import OPEN_HANDS_READING, standard_parts
from cardcoop_env.games.controlled_infection import guide, knowledge, observation, picture, rules, words
from cardcoop_env.games.controlled_infection.table import MAX_PLAYERS, REGIONS, deck_of


def _arrange(game: knowledge.Knowledge, named: Named) -> None:
    rules.set_out(game)
    hands = named.by_seat("hands", rules.OPENING_DRAW, game.decks)
    for seat, hand in enumerate(hands):
        regions = [(game.region[seat] + step) % REGIONS for step in range(rules.OPENING_DRAW)]
        for region in regions if hand else ():
            if count(drawn := (hand or 0) & deck_of(game, region)) != 1:
                decks = " and ".join(SUIT_NAMES[region] for region in regions)
                raise ValueError(f"hands[{seat}] needs one card from each of the decks of {decks}")
            rules.take_into_hand(game, seat, region, lowest(drawn))
    for seat, hand in enumerate(hands):
        rules.draw(game, seat, 0 if hand else rules.OPENING_DRAW)
    rules.start_round(game)


def _refusal(players: int, variants: tuple[str, ...], options: Options) -> str | None:
    return "start_opposite is for 2 players" if options["start_opposite"] and players != 2 else None


SPEC = GameSpec(
    name="controlled_infection",
    title="Controlled Infection",
    version=0,
    kind="cooperative",
    players=(1, 2, 3, 4),
    default_players=2,
    options={
        "hospitals": Option(
            "Hospitals at the start, before `extra_hospital` adds one.",
            lambda players, options: players,
            0,
            observation.MAX_HOSPITALS,
            default_text="one per player",
            ours=True,
        ),
        "open_hands": OPEN_HANDS_READING,
        "start_opposite": Option("Two players start in clubs and hearts, not side by side.", False, reading=True),
        "closing_moves_all": Option(
            "When a region closes, every token moves on, not only that region's.", False, reading=True
        ),
    },
    dial=Dial("hospitals", range(MAX_PLAYERS, -1, -1)),
    refusal=_refusal,
    variants={
        "extra_hospital": Variant("easier", "One more hospital."),
        "no_doctors": Variant("harder", "No jokers in the decks."),
    },
    outcomes={rules.DECKS_EMPTY: "all decks empty", rules.NO_HOSPITAL: "no hospital left"},
    max_steps=500,
    state=knowledge.Knowledge,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, knowledge.resample, rules.progress),
    # No symmetries: the ring, the doctors' decks and the seats' starting regions tell all four suits apart.
    start=Start(_arrange),
    **standard_parts(observation, words, guide, picture),
    measure=Measure("hospitals left", rules.hospitals_left),
)
