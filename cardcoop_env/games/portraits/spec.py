from cardcoop_env.core.spec import GameSpec, Measure, Rules, Variant, Words
from cardcoop_env.games.portraits import VERSION, observation, rules, words

SPEC = GameSpec(
    name="portraits",
    title="Portraits",
    version=VERSION,
    kind="cooperative",
    players=(1, 2, 3, 4),
    default_players=2,
    options={},
    variants={
        "any_suit": Variant("easier", "Assets, but not portraits, may be bought with any mix of suits."),
        "costly_swaps": Variant("harder", "An exchange between players takes the whole turn.", players=(2, 3, 4)),
    },
    outcomes={
        rules.ALL_PORTRAITS: "all portraits bought",
        rules.OVERFLOW: "private market overflowed",
        rules.FROZEN: "market frozen",
    },
    max_steps=20_000,
    state=rules.Portraits,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    words=Words(words.RULES, words.MOVES, words.view, words.describe, words.places, words.name_move),
    measure=Measure("turns to win", rules.turns_taken, wins_only=True),
)
