"""Seats agents at games, and tells each only what its seat may know."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cardcoop_env.arguments import checked_count
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.batch import checked_actions
from cardcoop_env.core.deals import dealt, observed, rows_of, scores_of
from cardcoop_env.core.drivers import MOVER, drivers_for
from cardcoop_env.core.match import Match
from cardcoop_env.core.position import Position
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.turn import Agent, Turn
from cardcoop_env.declare.game import PLAYING
from cardcoop_env.seeds import Purpose, key_for


class Seating:
    """`holders[slot, seat]` is the index of the agent that plays there.

    `numbers` tells the slots' games apart, in the samples that `key` draws for agents that imagine.
    """

    def __init__(self, setup: Setup, agents: Sequence[Agent], holders: Array, numbers: Array, key: int) -> None:
        self.setup, self.agents, self.holders, self.numbers, self.key = setup, agents, holders, numbers, key
        self.first = np.ones((len(agents), len(holders)), bool)

    def start_anew(self, slots: Array, holders: Array, numbers: Array) -> None:
        self.holders[slots], self.numbers[slots], self.first[:, slots] = holders, numbers, True

    def turn(self, index: int, games: Array, slots: Array) -> Turn:
        """These games' decisions, as one of the agents is given them."""
        imagined = None
        if getattr(self.agents[index], "imagines", False):
            imagined = games.copy()
            drivers_for(self.setup.spec).resample(imagined, MOVER, self.key, self.numbers[slots] << 32 | games["steps"])
        first, self.first[index, slots] = self.first[index, slots], False
        return Turn(*observed(self.setup, games), slots.copy(), games["seat"].copy(), first, imagined)

    def decide(self, games: Array, slots: Array) -> Array:
        """Each game's next action, from the agent in the seat to move."""
        if len(self.agents) == 1:
            return self._ask(0, games, slots)
        actions, movers = np.empty(len(games), np.int64), self.holders[slots, games["seat"]]
        for index in np.unique(movers):
            rows = np.flatnonzero(movers == index)
            actions[rows] = self._ask(index, rows_of(games, rows), slots[rows])
        return actions

    def _ask(self, index: int, games: Array, slots: Array) -> Array:
        return checked_actions(self.setup, games, self.agents[index].act(self.turn(index, games, slots)))

    def play_out(self, block: Array, slots: Array, on_moves: Callable[[Array, Array], None] | None = None) -> None:
        """Plays these rows of the block to their end. `on_moves` is told the numbers and the actions of each step."""
        games, step = rows_of(block, slots), drivers_for(self.setup.spec).step
        raw = np.dtype((np.void, block.itemsize))
        while len(slots):
            actions = self.decide(games, slots)
            if (row := step(games, actions)) >= 0:
                raise Position(self.setup, games, row).refusal(int(actions[row]), f"deal {self.numbers[slots[row]]}: ")
            if on_moves:
                on_moves(self.numbers[slots], actions)
            over = games["outcome"] != PLAYING
            if over.any():
                block.view(raw)[slots[over]] = games.view(raw)[over]
                games, slots = rows_of(games, ~over), slots[~over]


class Endings(NamedTuple):
    """One entry for each deal."""

    winners: Array  # a bit for each seat
    outcome: Array
    steps: Array
    measure: Array


def play_deals(
    setup: Setup,
    agents: Sequence[Agent],
    holders: Array,
    deals: range,
    seed: int,
    batch_size: int,
    on_moves: Callable[[Array, Array], None] | None = None,
) -> Endings:
    """Plays the first deal of these slots under the seed to its end, `batch_size` games at a time.

    `holders[game, seat]` is the index of the agent that plays there. `on_moves` is told the deals and the actions of
    each step.
    """
    games = dealt(setup, key_for(seed, Purpose.DEALS), deals)
    seating = Seating(setup, agents, holders, np.array(deals), key_for(seed, Purpose.RESAMPLING))
    for start in range(0, len(deals), checked_count("batch_size", batch_size)):
        seating.play_out(games, np.arange(start, min(start + batch_size, len(deals))), on_moves)
    return Endings(games["winners"], games["outcome"], games["steps"], scores_of(setup, games)[1])


def turn_in(env: Match, agent: Agent, first: bool = False, seed: int = 0) -> Turn:
    """The decision now before a PettingZoo environment's seat to move, as a batch of one for this agent."""
    slot, holders = np.zeros(1, np.int64), np.zeros((1, env.setup.players), np.int64)
    imagining = key_for(seed, Purpose.RESAMPLING) if getattr(agent, "imagines", False) else 0
    turn = Seating(env.setup, [agent], holders, slot, imagining).turn(0, env.records(), slot)
    if env.relabel:
        if turn.imagined is not None:
            raise ValueError("an agent that imagines whole games cannot play under relabel=True")
        seen = env.observe(env.agent_selection)
        turn = turn._replace(observation=seen["observation"][None], action_mask=seen["action_mask"][None])
    return turn._replace(first=np.array([first]))


def move_of(agent: Agent, match: Match, turn: Turn) -> int:
    """The agent's action in the match's present turn. One that is not legal there is refused."""
    action = int(checked_actions(match.setup, match.records(), agent.act(turn))[0])
    if action not in (position := match.position()).legal_actions():
        raise position.refusal(action)
    return action
