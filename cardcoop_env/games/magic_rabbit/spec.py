from cardcoop_env.core.spec import GameSpec, Measure, Option, Options, Rules, Variant, Words
from cardcoop_env.games.magic_rabbit import VERSION, observation, rules, words


def _refusal(players: int, variants: tuple[str, ...], options: Options) -> str | None:
    if "lovebirds" in variants and "lazy_doves" in variants:
        return "lovebirds cannot be played with lazy_doves, since the pair could never move"
    if "four_doves" in variants and "five_doves" in variants:
        return "four_doves cannot be played with five_doves, since each sets the number of doves"
    return None


SPEC = GameSpec(
    name="magic_rabbit",
    title="Magic Rabbit",
    version=VERSION,
    kind="cooperative",
    players=(2, 3, 4),
    default_players=3,
    options={"max_turns": Option("Turns for the whole team.", 30, 1, rules.MAX_TURNS)},
    variants={
        "reversed_rabbits": Variant("harder", "Hats must rise and rabbits fall."),
        "joker_rabbit": Variant("harder", "One rabbit shows as a joker, and counts as the card that it replaced."),
        "show_others": Variant("harder", "A look shows the rabbit to everyone but the looker."),
        "four_doves": Variant("harder", "A fourth dove starts on pile 3."),
        "five_doves": Variant("harder", "Two more doves start on piles 3 and 7."),
        "lazy_doves": Variant("harder", "A dove moves only to a neighbouring pile."),
        "lovebirds": Variant("harder", "Two doves must stay neighbours."),
        "owl": Variant("harder", "One dove is an owl, and no dove may be next to it."),
        "doves_follow_looks": Variant("harder", "A dove moves only after a look, and only onto that pile."),
    },
    outcomes={rules.SORTED: "row sorted", rules.OUT_OF_TIME: "out of time", rules.STOPPED_EARLY: "stopped too early"},
    max_steps=1_000,
    state=rules.Rabbits,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    words=Words(words.RULES, words.MOVES, words.view, words.describe, words.places, words.name_move),
    measure=Measure("turns used", rules.turns_used),
    refusal=_refusal,
)
