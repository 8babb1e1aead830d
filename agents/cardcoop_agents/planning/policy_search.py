"""Rollout search over any agent, made of the engine's public calls: `imagine`, `take`, `resample` and `play_out`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardcoop_agents.planning import halving
from cardcoop_agents.planning.memory import has_memory
from cardcoop_agents.random import RandomAgent
from cardcoop_agents.text.ledger import CallForbidden, Ledger
from cardcoop_env import Array, Batch, Setup, imagine
from cardcoop_env.engine import Agent, AgentFactory, Turn

SHORTLIST = 5  # the moves that are searched, of an agent that scores its moves
ROLLOUTS_AT_ONCE = 4096  # an agent may count on slots below this


@dataclass
class _Decision:
    """The search for one row of a turn."""

    row: int
    candidates: Any  # a list of actions, with the agent's own first
    values: Array  # by action and sample
    spent: int = 0

    @property
    def samples(self) -> int:
        return int(self.values.shape[1])

    def next_round(self, budget: int) -> int:
        return halving.next_round(budget, self.spent, len(self.candidates), self.samples)

    def take_in(self, values: Array) -> None:
        """Adds a round's values, by candidate and sample, and drops the weaker candidates."""
        by_action = np.zeros((len(self.values), values.shape[1]))
        by_action[self.candidates] = values
        self.values, self.spent = np.hstack([self.values, by_action]), self.spent + values.size
        del self.candidates[halving.keep_best(self.candidates, len(self.candidates), self.values, self.samples) :]


class _GoingOn:
    """Keeps a forked agent from clearing the memory that it was given."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.imagines = agent, getattr(agent, "imagines", False)

    def act(self, turn: Turn) -> ArrayLike:
        return self.agent.act(turn._replace(first=np.zeros_like(turn.first)))


class PolicySearchAgent:
    """Improves on the agent that `factory` makes, by playing moves out with that agent in every seat.

    `budget` is the most rollouts for one decision, though every candidate gets its first few. `name` is for messages.
    """

    imagines = True

    def __init__(self, setup: Setup, seed: int = 0, *, factory: AgentFactory, budget: int, name: str) -> None:
        self.setup, self.budget = setup, halving.checked_budget(setup, budget)
        self._seeds = np.random.default_rng(seed)
        try:
            with Ledger(may_call=False) as ledger:
                self.agent: Any = factory(setup, seed)
                if ledger.models or not getattr(self.agent, "repeatable", True):
                    raise CallForbidden
                self._forks = has_memory(self.agent, factory, setup)
        except CallForbidden:
            raise ValueError(f"the moves of {name} cost money, so no search may play games out with it") from None
        if self._forks and not hasattr(self.agent, "fork"):
            raise ValueError(
                f"{name} remembers earlier turns, and has no fork(slots, seats) to carry that into a search's "
                "rollouts; if it keeps no memory, give it `has_memory = False`"
            )
        self._is_random = factory is RandomAgent
        # Rollouts have an agent of their own, so that nothing passes between them and the true games.
        self._in_rollouts = "random" if self._is_random or self._forks else factory(setup, self._next_seed())

    def _next_seed(self) -> int:
        return int(self._seeds.integers(2**32))

    def act(self, turn: Turn) -> Array:
        roots = imagine(self.setup, turn, 1, self._next_seed())
        decisions = [
            _Decision(row, candidates, np.zeros((self.setup.num_actions, 0)))
            for row, candidates in enumerate(self._candidates(turn))
        ]
        together = max(2 * ROLLOUTS_AT_ONCE // self.budget, 1)
        for start in range(0, len(decisions), together):
            self._search(turn, roots, decisions[start : start + together])
        clear_gain = 0.0 if self._is_random else halving.CLEAR_GAIN
        return np.array(
            [
                halving.final_choice(one.candidates, len(one.candidates), one.values, one.samples, clear_gain)
                for one in decisions
            ]
        )

    def _candidates(self, turn: Turn) -> list[list[int]]:
        """For each row, the agent's own move and then the others."""
        masks = np.array(turn.action_mask, bool)
        own_turn = turn if getattr(self.agent, "imagines", False) else turn._replace(imagined=None)
        if hasattr(self.agent, "score_moves"):
            ranked = np.argsort(-np.where(masks, self.agent.score_moves(own_turn), -np.inf), axis=1, kind="stable")
            return [order[mask[order]][:SHORTLIST].tolist() for order, mask in zip(ranked, masks, strict=True)]
        own = np.asarray(self.agent.act(own_turn)).tolist()
        return [
            list(dict.fromkeys([move, *np.flatnonzero(mask).tolist()])) for move, mask in zip(own, masks, strict=True)
        ]

    def _search(self, turn: Turn, roots: Batch, decisions: list[_Decision]) -> None:
        while going_on := [one for one in decisions if one.next_round(self.budget)]:
            rows = np.repeat([one.row for one in going_on], [one.next_round(self.budget) for one in going_on])
            # Each candidate of a decision is played on each of that decision's samples.
            grids = [np.meshgrid(np.flatnonzero(rows == one.row), one.candidates) for one in going_on]
            games, moves = (np.concatenate([grid.ravel() for grid in part]) for part in zip(*grids, strict=True))
            values = self._values(turn, roots.take(rows).resample(self._next_seed()), rows, games, moves)
            for one, (grid, _) in zip(going_on, grids, strict=True):
                own, values = np.split(values, [grid.size])
                one.take_in(own.reshape(grid.shape))

    def _values(self, turn: Turn, samples: Batch, rows: Array, games: Array, moves: Array) -> Array:
        """The worth of each move on the sample that `games` names. `rows` has each sample's row in the turn."""
        values = np.empty(len(games))
        for start in range(0, len(games), ROLLOUTS_AT_ONCE):
            piece = slice(start, start + ROLLOUTS_AT_ONCE)
            agent = self._rollout_agent(turn, rows[games[piece]])
            ends = samples.take(games[piece]).play_out(agent, first=moves[piece], seed=self._next_seed())
            values[piece] = ends.won + halving.PROGRESS_WEIGHT * ends.progress
        return values

    def _rollout_agent(self, turn: Turn, rows: Array) -> Agent | str:
        """Only the mover's memory goes along, since the other seats' would tell what they have seen."""
        if not self._forks:
            return self._in_rollouts
        return _GoingOn(self.agent.fork(np.asarray(turn.slot)[rows], np.asarray(turn.seat)[rows]))
