"""A batch as one learner meets it, which is what single-agent libraries expect."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cardcoop_env.core.batch import Batch, Step
from cardcoop_env.core.position import Position
from cardcoop_env.core.records import Array
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.streams import Purpose, branch, key_for
from cardcoop_env.core.turn import Agent, AgentFactory, Turn

MAX_UNPLAYED_GAMES = 1000


class Transition(NamedTuple):
    """One row per game. `reward` and `won` are the learner's."""

    observation: Array
    reward: Array
    won: Array
    terminated: Array
    truncated: Array
    final_observation: Array
    outcome: Array


class WatchedBatch(Batch):
    """With `keeps_ending`, holds slot 0's next final position until `ending` is cleared, so that it can be drawn."""

    keeps_ending = False
    ending: Position | None = None

    def _advance(self, actions: Array) -> Step:
        if not self.keeps_ending or self.ending:
            return super()._advance(actions)
        game = self._games[:1].copy()
        step = super()._advance(actions)
        if step.outcome[0]:
            self._drivers.step(game, actions[:1])
            self.ending = Position(self.setup, game)
        return step


class LearnerBatch:
    """The learner plays every seat or, given `seat`, only that one: one for all games, or one for each.

    `partners` is an agent or an agent factory for the other seats, which otherwise move at random. A competitive game
    has no team to play as, so there `seat` defaults to a different one from game to game.
    """

    def __init__(
        self,
        game: str,
        num_envs: int,
        seed: int | None = None,
        seat: int | Sequence[int] | None = None,
        partners: Agent | AgentFactory | None = None,
        reward: str = "sparse",
        threads: int = 1,
        render_mode: None = None,
        **settings: Any,
    ) -> None:
        if render_mode is not None:
            raise ValueError("a batch is not rendered; make a single environment for that")
        self.setup = Setup(game, **settings)
        self.batch = WatchedBatch(self.setup, num_envs, seed, threads, reward=reward)
        self.seats: Array | None = None
        if seat is not None or self.setup.spec.kind == "competitive":
            seats = np.arange(num_envs) % self.setup.players if seat is None else np.asarray(seat)
            self.batch.show_endings_to(seats)
            self.seats = np.broadcast_to(seats, num_envs).astype(np.int64)
        elif partners is not None:
            raise ValueError("partners need a seat for the learner, such as seat=0")
        if not (partners is None or callable(partners) or hasattr(partners, "act")):
            raise ValueError(
                f"partners must be an agent or a factory, such as agent_factory('scripted'), not {partners!r}"
            )
        self._given_partners, self._rows = partners, np.arange(num_envs)
        self._seed_partners(seed)
        self._step: Step | None = None

    def _seed_partners(self, seed: int | None) -> None:
        given: Any = self._given_partners
        # An agent may be callable too, as a torch module is.
        is_factory = callable(given) and (isinstance(given, type) or not hasattr(given, "act"))
        self._partners: Agent | None = given(self.setup, key_for(seed, Purpose.AGENTS) % 2**32) if is_factory else given
        self._imagining_key = key_for(seed, Purpose.RESAMPLING)

    @property
    def current(self) -> Step:
        if self._step is None:
            raise RuntimeError("call reset() first")
        return self._step

    def action_masks(self) -> Array:
        return self.current.action_mask.astype(bool)

    def reset(self, seed: int | None = None) -> Array:
        if seed is not None:
            self._seed_partners(seed)
        self._step = self.batch.reset(seed)
        self._fresh = np.ones(len(self._rows), bool)
        self._owed = np.zeros(len(self._rows), np.float32)
        if self.seats is not None:
            self._let_partners_move(self.seats, self._transition(), closed=self._fresh.copy())
        return self.current.observation

    def step(self, actions: ArrayLike) -> Transition:
        self._step = self.batch.step(actions)
        transition = self._transition()
        if self.seats is None:
            return transition
        transition.reward[:] += self._owed
        self._owed[:] = 0
        self._fresh |= transition.outcome != 0
        self._let_partners_move(self.seats, transition, closed=transition.outcome != 0)
        return transition._replace(observation=self.current.observation)

    def _transition(self) -> Transition:
        step, seats = self.current, 0 if self.seats is None else self.seats
        reward, won = step.reward[self._rows, seats], step.won[self._rows, seats]
        return Transition(
            step.observation, reward, won, step.terminated, step.truncated, step.final_observation, step.outcome
        )

    def _let_partners_move(self, seats: Array, transition: Transition, closed: Array) -> None:
        """Plays on until each game is the learner's to move, adding to the rows of `transition` not yet `closed`."""
        unplayed = np.zeros(len(seats), int)
        while len(rows := np.flatnonzero(self.current.seat != seats)):
            self._step = self.batch.step_some(rows, self._partners_actions(rows))
            later = self._transition()
            ended = later.outcome != 0
            transition.reward[~closed] += later.reward[~closed]
            for mine, theirs in zip(transition[2:], later[2:], strict=True):
                mine[ended & ~closed] = theirs[ended & ~closed]
            # What a new game pays before the learner's first move comes with that move, if there is one.
            self._owed[closed] += later.reward[closed]
            self._owed[ended] = 0
            unplayed += ended & closed
            if unplayed.max() > MAX_UNPLAYED_GAMES:
                raise ValueError(f"{MAX_UNPLAYED_GAMES} games in a row ended before the learner's seat could move")
            closed |= ended
            self._fresh |= ended

    def _partners_actions(self, rows: Array) -> ArrayLike:
        if self._partners is None:
            return self.batch.random_actions()[rows]
        step, imagined = self.current, None
        if getattr(self._partners, "imagines", False):
            self._imagining_key = branch(self._imagining_key, 0)
            imagined = self.batch.imagine(rows, self._imagining_key)
        turn = Turn(
            step.observation[rows], step.action_mask[rows], rows.copy(), step.seat[rows], self._fresh[rows], imagined
        )
        self._fresh[rows] = False
        return self._partners.act(turn)
