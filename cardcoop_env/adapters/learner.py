"""A batch as one learner meets it, which is what single-agent libraries expect."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from cardcoop_env.adapters.partners import Partners, make_partners
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.batch import Batch, Step, checked_switch
from cardcoop_env.core.deals import states_of
from cardcoop_env.core.position import Position, describe_view
from cardcoop_env.core.seating import Seating
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.spec import GameSpec
from cardcoop_env.core.streams import Purpose, key_for

MAX_UNPLAYED_GAMES = 1000
RENDER_MODES = ("ansi", "rgb_array")


class Transition(NamedTuple):
    """One row per game. `reward`, `won` and the observations are the learner's."""

    observation: Array
    reward: Array
    won: Array
    terminated: Array
    truncated: Array
    final_observation: Array
    outcome: Array


class LearnerBatch:
    """The learner holds one seat of each game, a different one from game to game, and `partners` play the others.

    `seat` fixes it, for all games or for each. `seat="all"` gives the learner every seat in turn. Observations here
    are the game's own; `inputs` makes of them what every adapter hands out.
    """

    def __init__(
        self,
        game: str | GameSpec,
        num_envs: int,
        seed: int | None = None,
        seat: Literal["all"] | int | Sequence[int] | None = None,
        partners: Partners = None,
        scale: bool = True,
        reward: str = "sparse",
        threads: int = 1,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode must be None, ansi or rgb_array, not {render_mode!r}")
        self.setup, self.scale, self.render_mode = Setup(game, **settings), checked_switch("scale", scale), render_mode
        self.batch = Batch(self.setup, num_envs, seed, threads, reward=reward)
        self._rows, self._partners = np.arange(num_envs), partners
        self._alone = isinstance(seat, str) and seat == "all"
        self._fixed_seats = None if self._alone or seat is None else self._checked_seats(seat)
        if self._alone and self.setup.spec.kind == "competitive":
            raise ValueError(f'{self.setup.name} has no team to play as, so seat="all" has no reward to give')
        if self._alone and partners is not None:
            raise ValueError('seat="all" leaves no seat for partners')
        self.seats = np.zeros(num_envs, np.int64)  # the learner's, in each game
        self._step: Step | None = None
        self._why_no_step = "call reset() first"
        self._seed(seed)

    def _checked_seats(self, seat: Any) -> Array:
        seats = np.asarray(seat)
        if seats.dtype.kind not in "iu" or not np.isin(seats, range(self.setup.players)).all():
            raise ValueError(f'seat is "all" or from 0 to {self.setup.players - 1}, not {seat!r}')
        if seats.shape not in ((), self._rows.shape):
            raise ValueError(f"give one seat, or one for each of the {len(self._rows)} games, not {seat!r}")
        return np.broadcast_to(seats, self._rows.shape)

    def _seed(self, seed: int | None) -> None:
        self._offset = key_for(seed, Purpose.SEATING) % 2**31
        pool = [] if self._alone else make_partners(self._partners, self.setup, seed)
        holders = np.zeros((len(self._rows), self.setup.players), np.int64)
        self._seating = Seating(self.setup, pool, holders, self._rows.copy(), key_for(seed, Purpose.RESAMPLING))

    def _seat_anew(self, rows: Array) -> None:
        """Each slot goes through every seat with one partner of the pool, and then with the next."""
        deals = self.batch.deal_numbers[rows]
        partners, seats = np.divmod(self._offset + rows + deals, self.setup.players)
        self.seats[rows] = seats if self._fixed_seats is None else self._fixed_seats[rows]
        self._seating.start_anew(rows, partners[:, None] % len(self._seating.agents), deals * len(self._rows) + rows)

    @property
    def observation_space(self) -> spaces.Box:
        layout = self.setup.layout
        return spaces.Box(self.inputs(layout.low), self.inputs(layout.high), dtype=np.float32)

    def inputs(self, observations: Array) -> Array:
        """Always float32, since libraries store what their wrappers compute in the type of the space."""
        return self.setup.layout.scaled(observations) if self.scale else np.asarray(observations).astype(np.float32)

    @property
    def current(self) -> Step:
        """The step in which it is the learner's turn in every game."""
        if self._step is None:
            raise RuntimeError(self._why_no_step)
        return self._step

    def action_masks(self) -> Array:
        return self.current.action_mask.astype(bool)

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> Array:
        step = self.batch.reset(seed, options)
        self._step = None
        if seed is not None:
            self._seed(seed)
        self._owed = np.zeros(len(self._rows), np.float32)
        self._endings, self._ending_seats = self.batch.records(self._rows), self.seats.copy()
        if not self._alone:
            self._seat_anew(self._rows)
        return self._reach_the_learner(step, closed=np.ones(len(self._rows), bool)).observation

    def step(self, actions: ArrayLike) -> Transition:
        self.current  # noqa: B018 (refuses if a partner is to move)
        return self._reach_the_learner(self.batch.step(actions), closed=np.zeros(len(self._rows), bool))

    def _reach_the_learner(self, step: Step, closed: Array) -> Transition:
        """Plays on until each game is the learner's to move. A row is `closed` once its transition is complete."""
        self._step, self._why_no_step = None, "a partner failed, so its move is still open; call reset()"
        paid, self._owed = self._owed, np.zeros_like(self._owed)
        won, terminated, truncated = np.zeros((3, len(closed)), bool)
        outcome = np.zeros(len(closed), np.int8)
        result = Transition(step.observation, paid, won, terminated, truncated, step.final_observation, outcome)
        unplayed = np.zeros(len(closed), int)
        while True:
            reward, ended = step.reward[self._rows, self.seats], np.flatnonzero(step.outcome)
            result.reward[:] += reward * ~closed
            # What a new game pays before the learner's first move comes with that move, if there is one.
            self._owed += reward * closed
            if len(ended):
                self._close(ended[~closed[ended]], step, result)
                unplayed[ended] += closed[ended]
                closed[ended], self._owed[ended] = True, 0
                if unplayed.max() > MAX_UNPLAYED_GAMES:
                    raise ValueError(f"{MAX_UNPLAYED_GAMES} games in a row ended before the learner's seat could move")
            if self._alone:
                self.seats = step.seat.copy()
            elif len(ended):
                self._seat_anew(ended)
            if not len(rows := np.flatnonzero(step.seat != self.seats)):
                self._step = step
                return result._replace(observation=step.observation)
            step = self.batch.step_some(rows, self._seating.decide(self.batch.records(rows), rows))

    def _close(self, rows: Array, step: Step, result: Transition) -> None:
        seats, endings = self.seats[rows], self.batch.records(rows, final=True)
        self._endings[rows], self._ending_seats[rows] = endings, seats
        result.won[rows], result.outcome[rows] = step.won[rows, seats], step.outcome[rows]
        result.terminated[rows], result.truncated[rows] = step.terminated[rows], step.truncated[rows]
        if not self._alone:
            seen = states_of(self.setup, endings)[:, self.setup.hidden_size :]
            by_seat = seen.reshape(len(rows), self.setup.players, self.setup.layout.size)
            result.final_observation[rows] = by_seat[np.arange(len(rows)), seats]

    def render(self, row: int, ending: bool = False) -> Any:
        """The learner's view of a slot's game, or of the end of its last one."""
        if self.render_mode is None:
            return None
        if ending:
            view = Position(self.setup, self._endings, row).view(int(self._ending_seats[row]))
        else:
            view = self.batch.position(row).view(int(self.current.seat[row]))
        if self.render_mode == "ansi":
            return describe_view(self.setup.spec, view)
        from cardcoop_env.render.picture import picture_of

        return np.array(picture_of(self.setup.spec, view))
