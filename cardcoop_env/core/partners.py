"""Who plays the seats that a single learner does not."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import numpy as np

from cardcoop_env.core.setup import Setup
from cardcoop_env.core.turn import Agent, AgentFactory, Relay, Turn
from cardcoop_env.seeds import Purpose, key_for

Partner = str | Agent | AgentFactory
Partners = Partner | Sequence[Partner] | None


def _in_slot_zero(turn: Turn) -> Turn:
    """As in a single environment. An agent's random choices depend on the slot."""
    return turn._replace(slot=np.zeros_like(turn.slot))


def make_partners(partners: Partners, setup: Setup, seed: int | None, single: bool = False) -> list[Agent]:
    """The pool of partners. None is the game's scripted team or, if it has none, random play.

    With `single`, the pool serves one slot, and plays there as it would in a single environment.
    """
    pool: Sequence[Any] = partners if isinstance(partners, list | tuple) else [partners]
    if not pool:
        raise ValueError("a pool of partners needs one or more agents")
    agents = [_made(one, setup, key_for(seed, Purpose.AGENTS, index) % 2**32) for index, one in enumerate(pool)]
    # An agent that was passed in as an object may serve other slots too, so it must see the true slot.
    return [
        Relay(one, _in_slot_zero) if single and one is not given else one
        for one, given in zip(agents, pool, strict=True)
    ]


@cache
def _make_agent() -> Callable[[str | None, Setup, int], Agent]:
    """The agents' package depends on this one, so it offers its names through an entry point."""
    make_agent: Callable[[str | None, Setup, int], Agent] = entry_points(group="cardcoop.agents")["make_agent"].load()
    return make_agent


def _made(partner: Any, setup: Setup, seed: int) -> Agent:
    agent = partner
    if partner is None or isinstance(partner, str):
        agent = _make_agent()(partner, setup, seed)
    # An agent may be callable too, as a torch module is.
    elif callable(partner) and (isinstance(partner, type) or not hasattr(partner, "act")):
        agent = partner(setup.for_seats, seed)
    if not hasattr(agent, "act"):
        raise ValueError(f"partners must be an agent's name, an agent, a factory or a list of them, not {partner!r}")
    made: Agent = agent
    return made
