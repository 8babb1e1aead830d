from cardcoop_env.core.spec import GameSpec, Measure, Rules, Variant, Words
from cardcoop_env.games.card_combat import VERSION, observation, rules, words

SPEC = GameSpec(
    name="card_combat",
    title="Card Combat",
    version=VERSION,
    kind="competitive",
    players=(2, 3, 4),
    default_players=2,
    options={},
    variants={
        "joker_revive": Variant(None, "Two jokers, each of which brings back a fallen character."),
        "suited_buffs": Variant(None, "A buff must match the character's suit."),
        "overheal": Variant(None, "A buff of matching suit may go above 11, until the owner's next turn."),
        "teams": Variant(None, "Four players only: seats 0 and 2 against 1 and 3.", players=(4,)),
    },
    outcomes={rules.LAST_STANDING: "last side standing", rules.STALEMATE: "stalemate"},
    max_steps=10_000,
    state=rules.Combat,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    words=Words(words.RULES, words.MOVES, words.view, words.describe, words.places, words.name_move),
    measure=Measure("turns played", rules.turns_taken),
)
