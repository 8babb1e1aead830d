"""What an agent is given, and what it gives back."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from numpy.typing import ArrayLike

from cardcoop_env.compiler.records import Array
from cardcoop_env.core.setup import Setup


class Turn(NamedTuple):
    """A batch of decisions, one row each."""

    observation: Array
    action_mask: Array
    slot: Array  # which of the games in progress the row belongs to, counted from 0
    seat: Array
    first: Array  # whether this is the agent's first decision in that game: the time to clear any memory of the slot
    # Only for an agent with `imagines = True`: each game's record, with all that the seat cannot know drawn anew.
    imagined: Array | None = None


class Agent(Protocol):
    def act(self, turn: Turn) -> ArrayLike:
        """One legal action for each row."""


AgentFactory = Callable[[Setup, int], Agent]
"""Makes an agent from the game's setup and a seed that is unrelated to the deals."""
