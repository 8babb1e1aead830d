from cardcoop_env.core.spec import OPEN_HANDS_OPTION, GameSpec, Measure, Option, Rules, Variant, Words
from cardcoop_env.games.controlled_infection import VERSION, observation, rules, words

SPEC = GameSpec(
    name="controlled_infection",
    title="Controlled Infection",
    version=VERSION,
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
        ),
        "open_hands": OPEN_HANDS_OPTION,
    },
    variants={
        "extra_hospital": Variant("easier", "One more hospital."),
        "no_doctors": Variant("harder", "No jokers in the decks."),
    },
    outcomes={rules.DECKS_EMPTY: "all decks empty", rules.NO_HOSPITAL: "no hospital left"},
    max_steps=500,
    state=rules.Infection,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    words=Words(words.RULES, words.MOVES, words.view, words.describe, words.places, words.name_move),
    measure=Measure("hospitals left", rules.hospitals_left),
)
