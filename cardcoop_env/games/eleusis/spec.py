from cardcoop_env.core.spec import OPEN_HANDS_OPTION, GameSpec, Measure, Option, Rules, Words
from cardcoop_env.games.eleusis import VERSION, family, observation, rules, words

SPEC = GameSpec(
    name="eleusis",
    title="Eleusis",
    version=VERSION,
    kind="cooperative",
    players=(2, 3, 4, 5, 6),
    default_players=4,
    options={
        "rules": Option("The tier that the secret rule is drawn from.", "all", choices=("all", *family.TIERS)),
        "split": Option("The part of the family that it is drawn from.", "all", choices=family.SPLITS),
        "open_hands": OPEN_HANDS_OPTION,
    },
    variants={},
    outcomes={rules.RIGHT_GUESS: "right guess", rules.EMPTY_HAND: "empty hand", rules.DECK_OUT: "deck ran out"},
    max_steps=1_000,
    state=rules.Eleusis,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    words=Words(words.RULES, words.MOVES, words.view, words.describe, words.places, secrets=words.secrets),
    measure=Measure("turns to win", rules.turns_taken, wins_only=True),
)
