"""Plays a fixed set of deals to their end. Taking the first games to finish would favour short ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from cardcoop_agents import Agent, AgentFactory, Turn, agent_factory, make_agent
from cardcoop_env import Setup
from cardcoop_env.core.batch import checked_actions, checked_count
from cardcoop_env.core.drivers import MOVER, drivers_for
from cardcoop_env.core.game import PLAYING
from cardcoop_env.core.position import Position
from cardcoop_env.core.records import Array
from cardcoop_env.core.streams import Purpose, key_for

# Agents are made afresh for each block of deals, so results do not depend on how blocks are shared out.
BLOCK = 4096
IMAGINING_BLOCK = 64  # for agents that search, which take far longer over a game

Team = str | AgentFactory | Sequence[str | AgentFactory]
"""One agent for all seats, or one for each."""


@dataclass(frozen=True)
class Outcomes:
    """One entry for each deal, in order."""

    won: Array
    outcome: Array
    steps: Array
    measure: Array
    invalid_replies: Array

    @property
    def win_rate(self) -> float:
        return float(self.won.mean())

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def _factory(agent: str | AgentFactory) -> AgentFactory:
    return agent_factory(agent) if isinstance(agent, str) else agent


def _members(team: Team) -> list[str | AgentFactory]:
    return [team] if isinstance(team, str) or callable(team) else list(team)


def blocks(team: Team, games: int) -> Iterator[range]:
    """The deals of an evaluation, in the pieces that can be played apart."""
    factories = [getattr(factory, "func", factory) for factory in map(_factory, _members(team))]
    size = IMAGINING_BLOCK if any(getattr(factory, "imagines", False) for factory in factories) else BLOCK
    return (range(start, min(start + size, games)) for start in range(0, games, size))


def evaluate(setup: Setup, team: Team, games: int, seed: int = 0, batch_size: int = BLOCK) -> Outcomes:
    """Plays the first deal of slots 0 to `games` - 1 under the seed.

    In a competitive game a single agent takes each seat in turn, against scripted opponents.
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
    seating = np.tile(np.arange(players) % len(members), (len(deals), 1))
    if len(members) == 1 and setup.spec.kind == "competitive":
        members, judged = [*members, "scripted"], numbers % players
        seating = (np.arange(players) != judged[:, None]).astype(np.int64)
    agents = [
        make_agent(member, setup, key_for(seed, Purpose.AGENTS, deals.start, index) % 2**32)
        for index, member in enumerate(members)
    ]
    games = np.zeros(len(deals), setup.template.dtype)
    drivers = drivers_for(setup.spec)
    drivers.deal(games, setup.template, key_for(seed, Purpose.DEALS), deals.start, 0)
    table = _Table(setup, agents, seating, numbers, key_for(seed, Purpose.RESAMPLING))
    for start in range(0, len(deals), checked_count("batch_size", batch_size)):
        table.play_out(games, np.arange(start, min(start + batch_size, len(deals))), on_moves)
    measures = np.empty(len(deals))
    drivers.score(games, np.empty((len(deals), players)), measures)
    invalid = np.zeros(len(deals), np.int32)
    for agent in agents:
        for slot, replies in getattr(agent, "invalid_replies", {}).items():
            invalid[slot] += replies
    won = (games["winners"] >> judged & 1).astype(bool)
    return Outcomes(
        won, games["outcome"].astype(np.int8), games["steps"].astype(np.int32), measures.astype("f4"), invalid
    )


class _Table:
    """Seats agents at a block's games, and tells each only what it may know."""

    def __init__(self, setup: Setup, agents: list[Agent], seating: Array, numbers: Array, resampling_key: int) -> None:
        self.setup, self.agents, self.seating, self.numbers = setup, agents, seating, numbers
        self.resampling_key = resampling_key
        self.drivers = drivers_for(setup.spec)
        self.first = np.ones((len(agents), len(numbers)), bool)

    def play_out(self, block: Array, slots: Array, on_moves: Callable[[Array, Array], None] | None) -> None:
        # Records move about as plain bytes, which NumPy copies many times faster.
        raw = np.dtype((np.void, block.itemsize))
        games = block.view(raw)[slots].view(block.dtype)
        while len(slots):
            actions = self._decide(games, slots)
            if (row := self.drivers.step(games, actions)) >= 0:
                raise Position(self.setup, games, row).refusal(int(actions[row]), f"deal {self.numbers[slots[row]]}: ")
            if on_moves:
                on_moves(self.numbers[slots], actions)
            over = games["outcome"] != PLAYING
            if over.any():
                block.view(raw)[slots[over]] = games.view(raw)[over]
                games, slots = games.view(raw)[~over].view(block.dtype), slots[~over]

    def _decide(self, games: Array, slots: Array) -> Array:
        if len(self.agents) == 1:
            return self._ask(0, games, slots)
        actions = np.empty(len(games), np.int64)
        holders = self.seating[slots, games["seat"]]
        for index in np.unique(holders):
            rows = holders == index
            actions[rows] = self._ask(index, games[rows], slots[rows])
        return actions

    def _ask(self, index: int, games: Array, slots: Array) -> Array:
        agent = self.agents[index]
        observations = np.empty((len(games), self.setup.layout.size), np.int8)
        masks = np.empty((len(games), self.setup.num_actions), np.int8)
        self.drivers.observe(games, MOVER, observations, masks)
        imagined = None
        if getattr(agent, "imagines", False):
            imagined = games.copy()
            self.drivers.resample(imagined, MOVER, self.resampling_key, self.numbers[slots] << 32 | games["steps"])
        turn = Turn(observations, masks, slots.copy(), games["seat"].copy(), self.first[index, slots], imagined)
        self.first[index, slots] = False
        return checked_actions(self.setup, games, agent.act(turn))
