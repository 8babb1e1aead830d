"""Rollout search over any agent, made of the engine's public calls: `imagine`, `take`, `resample` and `play_out`."""

from functools import partial
from typing import Any

import numpy as np

from cardcoop_agents.planning import halving
from cardcoop_agents.planning.memory import has_memory
from cardcoop_agents.planning.rounds import Round, choose_moves
from cardcoop_agents.random import RandomAgent
from cardcoop_agents.text.ledger import CallForbidden, Ledger
from cardcoop_env import Array, Batch, Setup, imagine
from cardcoop_env.engine import Agent, AgentFactory, Relay, Turn, is_repeatable

SHORTLIST = 5  # the moves that are searched, of an agent that scores its moves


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
                if ledger.models or not is_repeatable(self.agent):
                    raise CallForbidden
                forks = has_memory(self.agent, factory, setup)
        except CallForbidden:
            raise ValueError(f"the moves of {name} cost money, so no search may play games out with it") from None
        if forks and not hasattr(self.agent, "fork"):
            raise ValueError(
                f"{name} remembers earlier turns, and has no fork(slots, seats) to carry that into a search's "
                "rollouts; if it keeps no memory, give it `has_memory = False`"
            )
        self._is_random = factory is RandomAgent
        # Rollouts have an agent of their own, so that nothing passes between them and the true games.
        self._in_rollouts = None if forks else "random" if self._is_random else factory(setup, self._next_seed())

    def _next_seed(self) -> int:
        return int(self._seeds.integers(2**32))

    def act(self, turn: Turn) -> Array:
        roots = imagine(self.setup, turn, 1, self._next_seed())
        clear_gains = np.full(np.shape(turn.action_mask), 0.0 if self._is_random else halving.CLEAR_GAIN)
        return choose_moves(self._candidates(turn), partial(self._play, turn, roots), self.budget, clear_gains)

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

    def _play(self, turn: Turn, roots: Batch, asked: Round) -> Array:
        samples, values = roots.take(asked.rows).resample(self._next_seed()), []
        for own, moves in asked.pieces():
            agent = self._fork(turn, asked.rows[own]) if self._in_rollouts is None else self._in_rollouts
            ends = samples.take(own).play_out(agent, first=moves, seed=self._next_seed())
            values.append(ends.won + halving.PROGRESS_WEIGHT * ends.progress)
        return np.concatenate(values)

    def _fork(self, turn: Turn, rows: Array) -> Agent:
        """Only the mover's memory goes along, since the other seats' would tell what they have seen."""
        forked = self.agent.fork(np.asarray(turn.slot)[rows], np.asarray(turn.seat)[rows])
        return Relay(forked, lambda later: later._replace(first=np.zeros_like(later.first)))  # so it keeps that memory
