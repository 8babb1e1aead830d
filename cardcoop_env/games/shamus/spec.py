from cardcoop_env.core.spec import OPEN_HANDS_OPTION, GameSpec, Measure, Rules, Variant, Words
from cardcoop_env.games.shamus import VERSION, observation, rules, words

SPEC = GameSpec(
    name="shamus",
    title="Shamus",
    version=VERSION,
    kind="cooperative",
    players=(2, 4),
    default_players=2,
    options={"open_hands": OPEN_HANDS_OPTION},
    variants={"senior_only": Variant(None, "Only Senior counts, and the game is lost once it is gone.")},
    outcomes={
        rules.SENIOR: "senior",
        rules.JUNIOR: "junior",
        rules.CIRCLE_OUT: "circle ran out",
        rules.SENIOR_GONE: "senior gone",
    },
    max_steps=1_000,
    state=rules.Shamus,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    words=Words(words.RULES, words.MOVES, words.view, words.describe, words.places, words.name_move),
    measure=Measure("Circle cards left at a win", rules.circle_cards_left, wins_only=True),
)
