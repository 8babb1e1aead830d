"""Seats agents at games, and tells each only what its seat may know."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cardcoop_env.arguments import checked_count
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.drivers import drivers_for
from cardcoop_env.core.game_arrays import (
    as_bytes,
    copy_of,
    deal_games,
    observations_of,
    resample_games,
    scores_of,
    take_rows,
)
from cardcoop_env.core.match import Match
from cardcoop_env.core.position import Position, checked_actions
from cardcoop_env.core.relabel import group_of
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.turn import Agent, Turn
from cardcoop_env.declare.game import PLAYING
from cardcoop_env.seeds import Purpose, key_for


class Seating:
    """Asks agents for the moves of many games.

    Args:
        agent_at: `agent_at[slot, seat]` is the index of the agent that plays there.
        game_ids: A number for each slot's game, so that different games are resampled differently.
        key: The random stream of the samples for agents with `imagines = True`.
        permutations: Under `relabel`, `permutations[slot, seat]` is the index of that seat's permutation.
    """

    def __init__(
        self,
        setup: Setup,
        agents: Sequence[Agent],
        agent_at: Array,
        game_ids: Array,
        key: int,
        permutations: Array | None = None,
    ) -> None:
        self.setup, self.agents, self.agent_at, self.game_ids, self.key = setup, agents, agent_at, game_ids, key
        self.permutations, self.first = permutations, np.ones((len(agents), len(agent_at)), bool)

    def start_games(self, slots: Array, agent_at: Array, game_ids: Array) -> None:
        """Seats agents at new games in these slots."""
        self.agent_at[slots], self.game_ids[slots], self.first[:, slots] = agent_at, game_ids, True

    def turn(self, index: int, games: Array, slots: Array) -> tuple[Turn, Array | None]:
        """The `Turn` of the agent of this index. Under `relabel`, also the true action behind each of its own."""
        (observations, masks), seats = observations_of(self.setup, games), games["seat"].copy()
        imagined = true_actions = None
        if getattr(self.agents[index], "imagines", False):
            imagined = copy_of(games)
            resample_games(self.setup, imagined, seats, self.key, self.game_ids[slots] << 32 | games["steps"])
        if self.permutations is not None:
            true_actions = group_of(self.setup).relabel_with_masks(observations, masks, self.permutations[slots, seats])
            if imagined is not None:
                imagined["relabelled_by"] = 1 + self.permutations[slots, seats]
        first, self.first[index, slots] = self.first[index, slots], False
        return Turn(observations, masks, slots.copy(), seats, first, imagined), true_actions

    def decide(self, games: Array, slots: Array) -> Array:
        """Each game's next action, from the agent in the seat to move."""
        if len(self.agents) == 1:
            return self._ask(0, games, slots)
        actions, movers = np.empty(len(games), np.int64), self.agent_at[slots, games["seat"]]
        for index in np.unique(movers):
            rows = np.flatnonzero(movers == index)
            actions[rows] = self._ask(index, take_rows(games, rows), slots[rows])
        return actions

    def _ask(self, index: int, games: Array, slots: Array) -> Array:
        turn, true_actions = self.turn(index, games, slots)
        actions = checked_actions(self.setup, games, self.agents[index].act(turn))
        if true_actions is None:
            return actions
        is_an_action = (actions >= 0) & (actions < self.setup.num_actions)  # any other is refused as it stands
        return np.where(is_an_action, true_actions[np.arange(len(games)), actions * is_an_action], actions)

    def play_out(self, block: Array, slots: Array, on_moves: Callable[[Array, Array], None] | None = None) -> None:
        """Plays these rows of `block` to their end, in place. `on_moves` gets each step's game ids and actions."""
        games, step = take_rows(block, slots), drivers_for(self.setup.spec).step
        while len(slots):
            actions = self.decide(games, slots)
            if (row := step(games, actions)) >= 0:
                where = f"deal {self.game_ids[slots[row]]}: "
                raise Position(self.setup, games, row).illegal_action(int(actions[row]), where)
            if on_moves:
                on_moves(self.game_ids[slots], actions)
            over = games["outcome"] != PLAYING
            if over.any():
                as_bytes(block)[slots[over]] = as_bytes(games)[over]
                games, slots = take_rows(games, ~over), slots[~over]


class Endings(NamedTuple):
    """One entry for each deal."""

    winners: Array  # a bit for each seat
    outcome: Array
    steps: Array
    measure: Array


def play_deals(
    setup: Setup,
    agents: Sequence[Agent],
    agent_at: Array,
    deals: range,
    seed: int,
    batch_size: int,
    on_moves: Callable[[Array, Array], None] | None = None,
) -> Endings:
    """Plays a fixed set of deals to their end.

    Args:
        setup: The game and its settings.
        agents: Those who play.
        agent_at: `agent_at[game, seat]` is the index of the agent that plays there.
        deals: The slots whose first games are played.
        seed: The seed of the deals.
        batch_size: The most games in progress at once.
        on_moves: Called after each step with the deals that moved and their actions.

    Returns:
        The arrays `winners` (a bit set of seats), `outcome`, `steps` and `measure`, with an entry for each deal.
    """
    games = deal_games(setup, key_for(seed, Purpose.DEALS), deals)
    seating = Seating(setup, agents, agent_at, np.array(deals), key_for(seed, Purpose.RESAMPLING))
    for start in range(0, len(deals), checked_count("batch_size", batch_size)):
        seating.play_out(games, np.arange(start, min(start + batch_size, len(deals))), on_moves)
    return Endings(games["winners"], games["outcome"], games["steps"], scores_of(setup, games)[1])


def turn_in(env: Match, agent: Agent, first: bool = False, seed: int = 0) -> Turn:
    """The decision of an environment's seat to move, as a `Turn` of one row for `agent.act`.

    Args:
        env: An environment from `make`.
        agent: The agent that is to decide. One with `imagines = True` also gets a resampled game.
        first: Whether this is the agent's first decision in the game.
        seed: The seed of that resampling.
    """
    slot, agent_at = np.zeros(1, np.int64), np.zeros((1, env.setup.players), np.int64)
    key = key_for(seed, Purpose.RESAMPLING) if getattr(agent, "imagines", False) else 0
    turn, _ = Seating(env.setup, [agent], agent_at, slot, key, env.permutations).turn(0, env.records(), slot)
    return turn._replace(first=np.array([first]))


def move_of(agent: Agent, match: Match, turn: Turn) -> int:
    """Asks the agent for its action in a match's `turn`. An illegal one raises `IllegalActionError`."""
    action = int(checked_actions(match.setup, match.records(), agent.act(turn))[0])
    if action not in (position := match.position()).legal_actions():
        raise position.illegal_action(action)
    return action
