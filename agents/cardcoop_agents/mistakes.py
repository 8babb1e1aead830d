"""What a casual team's mistakes are made of.

Each is drawn for a topic, a number that stands for a whole move or a thing to remember, and stays the same until
`rethink`. A team calls that once for each whole move, so that a move cut into several steps goes wrong no more often.
"""

from cardcoop_env.authoring import Float, Int, dtype_of, rule
from cardcoop_env.declare.game import scale
from cardcoop_env.declare.streams import branch

_STEPS = 1 << 24


class Mind:
    """One seat's, through one game. A team's subclass, `Memory`, adds fields that start at zero."""

    carelessness: Float  # 1 - skill
    whim: Int


MIND = dtype_of(Mind)  # `local_record(MIND)` makes no mistakes, and costs nothing once compiled


@rule
def rethink(mind: Mind) -> None:
    mind.whim = branch(mind.whim, -1)


@rule
def luck(mind: Mind, topic: int) -> float:
    """A number from 0 up to 1. Topics count from 0."""
    return scale(branch(mind.whim, topic), _STEPS) / _STEPS


@rule
def slips(mind: Mind, topic: int, at_worst: float) -> bool:
    """Whether the seat overlooks or forgets this. `at_worst` is the chance of that at a skill of 0."""
    return mind.carelessness > 0 and luck(mind, topic) < at_worst * mind.carelessness


@rule
def misjudgement(mind: Mind, topic: int, at_worst: float) -> float:
    """What the seat wrongly adds to a score: at a skill of 0, up to `at_worst` either way."""
    return at_worst * mind.carelessness * (2 * luck(mind, topic) - 1) if mind.carelessness > 0 else 0.0
