"""What an agent is given, and what it gives back."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from numpy.typing import ArrayLike

from cardcoop_env.compiler.records import Array
from cardcoop_env.core.setup import Setup


class Turn(NamedTuple):
    """A batch of decisions for an agent, with a row for each.

    Attributes:
        observation: The int8 observation of the seat to move.
        action_mask: 1 for each legal action.
        slot: Which of the games in progress the row belongs to, counted from 0.
        seat: The seat to move. One agent may hold several, so keep any memory by slot and seat.
        first: Whether this is the agent's first decision in that game, when it should clear its memory of the slot.
        imagined: None, unless the agent has `imagines = True`. It is then each game's record, with all that the seat
            cannot know drawn anew.
    """

    observation: Array
    action_mask: Array
    slot: Array
    seat: Array
    first: Array
    imagined: Array | None = None


class Agent(Protocol):
    """Any object with an `act` method.

    It may also set `imagines = True`, to be given resampled games, and `repeatable = False`, if its moves cost money
    and no game may be played again just to check it.
    """

    def act(self, turn: Turn) -> ArrayLike:
        """One legal action for each row."""


class Relay:
    """An agent that changes each turn, and hands it on to another."""

    def __init__(self, agent: Agent, change: Callable[[Turn], Turn]) -> None:
        self.agent, self._change = agent, change

    @property
    def imagines(self) -> bool:
        """Whether the other agent does."""
        return getattr(self.agent, "imagines", False)

    def act(self, turn: Turn) -> ArrayLike:
        """The other agent's actions in the changed turn."""
        return self.agent.act(self._change(turn))


def is_repeatable(agent: Agent) -> bool:
    """Whether its games may be played again to check them. Not if it, or an agent that it wraps, costs money."""
    return all(getattr(part, "repeatable", True) for part in (agent, *getattr(agent, "__dict__", {}).values()))


AgentFactory = Callable[[Setup, int], Agent]
"""`factory(setup, seed)` makes an agent. The seed is unrelated to the deals."""
