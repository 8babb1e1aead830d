from cardcoop_env.core.spec import OPEN_HANDS_OPTION, GameSpec, Measure, Option, Rules, Variant, Words
from cardcoop_env.games.rummy_4x4 import VERSION, observation, rules, words

SPEC = GameSpec(
    name="rummy_4x4",
    title="4x4 Rummy",
    version=VERSION,
    kind="cooperative",
    players=(1, 2, 3, 4),
    default_players=2,
    options={
        "hand_size": Option("Cards in a hand while the deck lasts.", 4, 1, rules.MAX_HAND),
        "open_hands": OPEN_HANDS_OPTION,
    },
    variants={
        "jokers": Variant("easier", "Add two wild jokers. A removal that empties the table may not contain one."),
        "small_hands": Variant("harder", "Hands of 3.", sets={"hand_size": 3}),
    },
    outcomes={rules.TABLE_EMPTY: "table empty", rules.GRID_FULL: "grid full", rules.OUT_OF_CARDS: "out of cards"},
    max_steps=1_000,
    state=rules.Rummy,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    words=Words(words.RULES, words.MOVES, words.view, words.describe, words.places, words.name_move),
    measure=Measure("turns to win", rules.turns_taken, wins_only=True),
)
