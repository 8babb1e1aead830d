"""The rules with which a casual team makes its mistakes.

Each mistake is drawn for a *topic*: a number from 0 up that the team chooses, such as one for each card that might be
forgotten. A topic's draw stays the same until `rethink`. Call that once for each whole move, so that a move which is
cut into several steps goes wrong no more often than any other.
"""

from cardcoop_env.authoring import Float, Int, dtype_of, members, rule
from cardcoop_env.declare.game import scale
from cardcoop_env.declare.streams import branch

_STEPS = 1 << 24


class Mind:
    """One seat's state through one game. A team may subclass it as `Memory`, to add fields that start at zero."""

    carelessness: Float
    """1 minus the skill."""
    seed: Int
    """What the current draws come from."""


MIND = dtype_of(Mind)
"""The record's dtype. `local_record(MIND)` makes no mistakes, so a scripted team can share its casual team's code."""


@rule
def rethink(mind: Mind) -> None:
    """Makes a new draw for every topic."""
    mind.seed = branch(mind.seed, -1)


@rule
def luck(mind: Mind, topic: int) -> float:
    """The topic's draw, which is uniform from 0 up to 1."""
    return scale(branch(mind.seed, topic), _STEPS) / _STEPS


@rule
def slips(mind: Mind, topic: int, at_worst: float) -> bool:
    """Whether the seat overlooks or forgets the topic. The chance is `at_worst` at a skill of 0, and 0 at 1."""
    return mind.carelessness > 0 and luck(mind, topic) < at_worst * mind.carelessness


@rule
def slips_among(mind: Mind, first_topic: int, items: int, at_worst: float) -> int:
    """The members of a bit set that the seat `slips` on. Member n has the topic `first_topic + n`."""
    slipped = 0
    for item in members(items):
        slipped |= int(slips(mind, first_topic + item, at_worst)) << item
    return slipped


@rule
def misjudgement(mind: Mind, topic: int, at_worst: float) -> float:
    """An error to add to a score. It is uniform within `at_worst` either way at a skill of 0, and is 0 at 1."""
    return at_worst * mind.carelessness * (2 * luck(mind, topic) - 1) if mind.carelessness > 0 else 0.0
