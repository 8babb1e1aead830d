from cardcoop_env.core.spec import OPEN_HANDS_OPTION, GameSpec, Measure, Option, Options, Rules, Variant, Words
from cardcoop_env.games.splitting_stacks import VERSION, observation, rules, words


def _refusal(players: int, variants: tuple[str, ...], options: Options) -> str | None:
    if options["hand_size"] > options["hand_limit"]:
        return f"hand_size={options['hand_size']} is above hand_limit={options['hand_limit']}"
    return None


SPEC = GameSpec(
    name="splitting_stacks",
    title="Splitting Stacks",
    version=VERSION,
    kind="cooperative",
    players=(2, 3, 4),
    default_players=3,
    options={
        "hand_size": Option("Cards dealt to each player.", 4, 1, 10),
        "hand_limit": Option("No draw or gift may take a hand above this.", 8, 1, observation.MAX_HAND),
        "open_hands": OPEN_HANDS_OPTION,
    },
    variants={
        "two_stacks": Variant("harder", "Start with two stacks."),
        "late_split": Variant("harder", "Stacks split at every fifth card."),
        "royal_rotation": Variant("harder", "Queens and kings rotate the roles too."),
    },
    outcomes={rules.HANDS_EMPTY: "all hands empty", rules.STUCK: "stuck"},
    max_steps=5_000,
    state=rules.Stacks,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    words=Words(words.RULES, words.MOVES, words.view, words.describe, words.places, words.name_move),
    measure=Measure("turns to win", rules.turns_taken, wins_only=True),
    refusal=_refusal,
)
