"""Plays a fixed set of deals to their end. Taking the first games to finish would favour short ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import TypeVar

import numpy as np

from cardcoop_agents import AgentFactory, agent_factory, make_agent
from cardcoop_agents.lookup import default_agent
from cardcoop_agents.text.ledger import BlockLedger
from cardcoop_env import Array, Setup
from cardcoop_env.arguments import checked_count
from cardcoop_env.engine import Relay, play_deals
from cardcoop_env.seeds import Purpose, key_for

# Agents are made afresh for each block of deals, so results do not depend on how blocks are shared out.
BLOCK = 4096
IMAGINING_BLOCK = 64  # for agents that search, which take far longer over a game

Member = TypeVar("Member", bound=str | AgentFactory)
Team = str | AgentFactory | Sequence[str | AgentFactory]
"""One agent for all seats, or one for each."""


@dataclass(frozen=True)
class Outcomes:
    """What `evaluate` returns: arrays with an entry for each deal, in order.

    Two evaluations with one seed have the same deals, so their entries can be compared in pairs.

    Attributes:
        won: Whether the team won. In a competitive game it is whether the one agent did or, given several, seat 0's.
        outcome: How the game ended: a key of `setup.spec.outcomes`, or -1 if it was truncated.
        steps: The number of moves, by all seats.
        measure: The game's second score at its end, which `setup.spec.measure.name` names. It is given for lost games
            too, even where the benchmark counts it only in wins.
        invalid_replies: How many of a text agent's replies named no legal move. It is 0 for other agents.
    """

    won: Array
    outcome: Array
    steps: Array
    measure: Array
    invalid_replies: Array

    @property
    def win_rate(self) -> float:
        """The share of the deals that were won. `statistics.rate` gives an interval."""
        return float(self.won.mean())

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        """Several outcomes' entries, one after another."""
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def in_each_seat(agent: Member, partner: str, players: int) -> list[tuple[Member | str, ...]]:
    """The teams that have the agent in one seat, and the partner in the rest."""
    return [tuple(agent if seat == own else partner for seat in range(players)) for own in range(players)]


def _factory(agent: str | AgentFactory) -> AgentFactory:
    return agent_factory(agent) if isinstance(agent, str) else agent


def _members(team: Team) -> list[str | AgentFactory]:
    return [team] if isinstance(team, str) or callable(team) else list(team)


def block_size(team: Team) -> int:
    factories = [getattr(factory, "func", factory) for factory in map(_factory, _members(team))]
    return IMAGINING_BLOCK if any(getattr(factory, "imagines", False) for factory in factories) else BLOCK


def blocks(team: Team, games: int) -> Iterator[range]:
    """The deals of an evaluation, in the pieces that can be played apart."""
    size = block_size(team)
    return (range(start, min(start + size, games)) for start in range(0, games, size))


def evaluate(setup: Setup, team: Team, games: int, seed: int = 0, batch_size: int = BLOCK) -> Outcomes:
    """Plays a fixed set of deals to their end, and returns each one's result.

    Args:
        setup: The game and its settings.
        team: An agent's name or a factory for all seats, or a list with one for each seat. In a competitive game a
            single agent takes each seat in turn, against the game's scripted team or else random play.
        games: The number of deals. Deal n is the first game of slot n under the seed.
        seed: The seed of the deals and of the agents' random choices.
        batch_size: The most games in progress at once.
    """
    checked_count("games", games)
    return Outcomes.joined([play_block(setup, team, deals, seed, batch_size) for deals in blocks(team, games)])


def play_block(
    setup: Setup,
    team: Team,
    deals: range,
    seed: int,
    batch_size: int = BLOCK,
    on_moves: Callable[[Array, Array], None] | None = None,
) -> Outcomes:
    """Plays one of `blocks`. `on_moves` is told the deals and the actions of each step."""
    members, players = _members(team), setup.players
    if len(members) not in (1, players):
        raise ValueError(f"give one agent, or one for each of the {players} seats, not {len(members)}")
    numbers = np.array(deals)
    judged = np.zeros(len(deals), np.int64)
    holders = np.tile(np.arange(players) % len(members), (len(deals), 1))
    if len(members) == 1 and setup.spec.kind == "competitive":
        members, judged = [*members, default_agent(setup.name)], numbers % players
        holders = (np.arange(players) != judged[:, None]).astype(np.int64)
    dealing = key_for(seed, Purpose.DEALS)
    with BlockLedger(setup, members, deals, dealing) as ledger, ledger.stop.watching():
        # The turns are marked, so that any text agent inside an agent finds the ledger.
        agents = [
            Relay(make_agent(member, setup, key_for(seed, Purpose.AGENTS, deals.start, index) % 2**32), ledger.marked)
            for index, member in enumerate(members)
        ]
        endings = play_deals(setup, agents, holders, deals, seed, batch_size, on_moves)
    return Outcomes(
        won=(endings.winners >> judged & 1).astype(bool),
        outcome=endings.outcome.astype(np.int8),
        steps=endings.steps.astype(np.int32),
        measure=endings.measure.astype(np.float32),
        invalid_replies=ledger.invalid_by_deal,
    )
