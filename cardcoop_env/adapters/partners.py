"""Who plays the seats that a single learner does not."""

from collections.abc import Sequence
from importlib.metadata import entry_points
from typing import Any

from cardcoop_env.core.setup import Setup
from cardcoop_env.core.streams import Purpose, key_for
from cardcoop_env.core.turn import Agent, AgentFactory

Partner = str | Agent | AgentFactory
Partners = Partner | Sequence[Partner] | None


def make_partners(partners: Partners, setup: Setup, seed: int | None) -> list[Agent]:
    """The pool. None is the game's scripted team or, if it has none, random play."""
    pool: Sequence[Any] = partners if isinstance(partners, list | tuple) else [partners]
    if not pool:
        raise ValueError("a pool of partners needs one or more agents")
    return [_made(one, setup, key_for(seed, Purpose.AGENTS, index) % 2**32) for index, one in enumerate(pool)]


def _made(partner: Any, setup: Setup, seed: int) -> Agent:
    agent = partner
    if partner is None or isinstance(partner, str):
        # The agents' package depends on this one, so it offers its names through an entry point.
        for offered in entry_points(group="cardcoop.agents", name="make_agent"):
            agent = offered.load()(partner, setup, seed)
    # An agent may be callable too, as a torch module is.
    elif callable(partner) and (isinstance(partner, type) or not hasattr(partner, "act")):
        agent = partner(setup.for_seats, seed)
    if not hasattr(agent, "act"):
        raise ValueError(f"partners must be an agent's name, an agent, a factory or a list of them, not {partner!r}")
    made: Agent = agent
    return made
