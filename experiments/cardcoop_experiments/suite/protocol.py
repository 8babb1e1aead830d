"""The suite's budget, its tracks and its held-out partners. Any change to them takes a new `PROTOCOL`."""

from cardcoop_agents.lookup import BuiltIn
from cardcoop_env import Array, Setup
from cardcoop_experiments.evaluation import Outcomes

PROTOCOL = 2
STEPS = 1_500_000  # of training on a task
SELF_PLAY, PARTNERS, OTHER_SEEDS = TRACKS = ("self-play", "partners", "other-seeds")

POOL_TASKS = ("magic_rabbit-easy", "magic_rabbit-hard", "hanabi-small", "hanabi-full")
TRAINED_PARTNERS = 3

# Each partner, and its best response.
RESPONSES = {BuiltIn(f"partner:{n}"): BuiltIn(f"response:{n}") for n in range(1, TRAINED_PARTNERS + 1)}
RESPONSES[BuiltIn("scripted")] = BuiltIn("response:scripted")


def is_compared_by_measure(setup: Setup) -> bool:
    """Few games of Hanabi are perfect, so the field compares its scores."""
    return setup.name == "hanabi"


def results_of(setup: Setup, outcomes: Outcomes) -> Array:
    """What teams are compared by, for each deal."""
    return (outcomes.measure if is_compared_by_measure(setup) else outcomes.won).astype(float)
