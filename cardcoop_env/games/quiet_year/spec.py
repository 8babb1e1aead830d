from cardcoop_env.core.spec import GameSpec, Measure, Option, Rules, Variant, Words
from cardcoop_env.games.quiet_year import VERSION, observation, oracle, rules, words

SPEC = GameSpec(
    name="quiet_year",
    title="The Quiet Year",
    version=VERSION,
    kind="story",
    players=(2, 3, 4),
    default_players=3,
    options={
        "oracle": Option(
            "A TOML file of each card's options.", None, load=oracle.load, default_text="the setting's own"
        ),
    },
    variants={
        "deep_forest": Variant(None, "The Deep Forest: adoptions and taboos, uncovering and agreeing."),
        "short_game": Variant(None, "Four cards fewer in each season."),
    },
    outcomes={rules.YEAR_OVER: "the year is over"},
    max_steps=5_000,
    state=rules.Year,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    words=Words(words.RULES, words.MOVES, words.view, words.describe, words.places, words.name_move),
    measure=Measure("weeks", rules.weeks_played),
    prepare=oracle.prepare,
)
