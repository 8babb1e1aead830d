"""A batch as one learner meets it, which is what single-agent libraries expect."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cardcoop_env.compiler.records import Array
from cardcoop_env.core.batch import Step
from cardcoop_env.core.deals import states_of
from cardcoop_env.core.inputs import Inputs
from cardcoop_env.core.partners import Partners, make_partners
from cardcoop_env.core.position import IllegalActionError, Position
from cardcoop_env.core.schedule import ReseedableBatch, Schedule, Seeds, Settings
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.turn import Agent
from cardcoop_env.declare.spec import GameSpec, View
from cardcoop_env.declare.start import chosen_in

MAX_UNPLAYED_GAMES = 1000
RENDER_MODES = ("ansi", "rgb_array")

ResetOptions = Mapping[str, Any] | None


class Transition(NamedTuple):
    """One row per game. `reward`, `won` and the observations are the learner's."""

    observation: Array
    reward: Array
    won: Array
    terminated: Array
    truncated: Array
    final_observation: Array
    outcome: Array
    final_seat: Array  # whose view `final_observation` is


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
        encode: bool = False,
        **settings: Any,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode must be None, ansi or rgb_array, not {render_mode!r}")
        self.setup, self.render_mode = Setup(game, **settings), render_mode
        self.inputs = Inputs(self.setup, scale, encode)
        self.observation_space = self.inputs.space()
        seed = int(np.random.default_rng().integers(2**53)) if seed is None else seed
        self.batch = ReseedableBatch(self.setup, num_envs, seed, threads, reward=reward)
        self._rows, self._partners = np.arange(num_envs), partners
        self._alone = isinstance(seat, str) and seat == "all"
        self._fixed_seats = None if self._alone or seat is None else self._checked_seats(seat)
        if self._alone and self.setup.spec.kind == "competitive":
            raise ValueError(f'{self.setup.name} has no team to play as, so seat="all" has no reward to give')
        if self._alone and partners is not None:
            raise ValueError('seat="all" leaves no seat for partners')
        settings["variants"] = self.setup.variants
        self._schedule = Schedule(self.setup, settings, num_envs, seed, self._make_pool)
        self.seats = np.zeros(num_envs, np.int64)  # the learner's, in each game
        self.over = np.zeros(num_envs, bool)  # the slots that show their game's end until they are reset
        self._last_seen = np.zeros((num_envs, self.setup.layout.size), np.int8)
        self._owed = np.zeros(num_envs, np.float32)
        self._step: Step | None = None
        self._why_no_step = "call reset() first"

    def _checked_seats(self, seat: Any) -> Array:
        seats = np.asarray(seat)
        if seats.dtype.kind not in "iu" or not np.isin(seats, range(self.setup.players)).all():
            raise ValueError(f'seat is "all" or from 0 to {self.setup.players - 1}, not {seat!r}')
        if seats.shape not in ((), self._rows.shape):
            raise ValueError(f"give one seat, or one for each of the {len(self._rows)} games, not {seat!r}")
        return np.broadcast_to(seats, self._rows.shape)

    def _make_pool(self, setup: Setup, seed: int, single: bool) -> list[Agent]:
        return [] if self._alone else make_partners(self._partners, setup, seed, single)

    def settings(self, row: int) -> dict[str, Any]:
        """Those of a slot's later deals."""
        setup: Setup = self._schedule.upcoming[row].setup
        return setup.keywords

    def configure(self, changes: Mapping[int, Settings]) -> None:
        """Changes some slots' variants or options from their next deal on. Partners are made anew for them."""
        self._schedule.configure(changes)

    def reseed(self, seed: int) -> None:
        """Each slot's later games are those that `reset(seed)` would begin. Games in progress go on."""
        series = self._schedule.reseeded(seed, self._rows)
        self.batch.reseed(seed)
        self._schedule.upcoming = series

    @property
    def current(self) -> Step:
        """The step in which it is the learner's turn in every game that is not `over`."""
        if self._step is None:
            raise RuntimeError(self._why_no_step)
        return self._step

    def action_masks(self) -> Array:
        return self.current.action_mask.astype(bool)

    def state(self) -> Array:
        """For a critic: as `batch.state()`, but a game that is `over` shows its end."""
        self.current  # noqa: B018 (refuses if a partner is to move)
        states = self.batch.state()
        if self.over.any():
            states[self.over] = states_of(self.setup, self.batch.records(np.flatnonzero(self.over), final=True))
        return states

    def reset(
        self, seed: Seeds = None, options: ResetOptions | list[ResetOptions] = None, rows: Array | None = None
    ) -> Array:
        """Starts the next game in `rows`, or in all slots. A list of seeds or of options has an entry for every slot.

        A slot with a seed of its own plays the games of a one-slot batch with that seed.
        """
        rows = self._rows if rows is None else rows
        if not (whole := len(rows) == len(self._rows)):
            self.current  # noqa: B018 (the other slots need games in order)
        chosen = self._chosen(options, rows)
        series = self._schedule.reseeded(seed, rows)
        numbers = self.batch.next_numbers(self.over)[rows]
        numbers[series != self._schedule.upcoming[rows]] = 0
        places, games = self._schedule.deal(series, rows, numbers, chosen)

        self._step, self._why_no_step = None, "call reset() first"
        self._schedule.upcoming[rows], self.over[rows], self._owed[rows] = series, False, 0
        if whole and seed is not None and not isinstance(seed, Sequence):
            step = self.batch.reset(seed)
        else:
            step = self.batch.reset_some(rows, numbers)
        if len(places):
            step = self.batch.reset_some(rows[places], numbers[places], games)
        self._seat_anew(rows, numbers)
        return self._reach_the_learner(step, closed=np.ones(len(self._rows), bool)).observation

    def _chosen(self, options: ResetOptions | list[ResetOptions], rows: Array) -> list[dict[str, Any]]:
        if not isinstance(options, list):
            return [cards] * len(rows) if (cards := chosen_in(options)) else []
        if len(options) != len(self._rows):
            raise ValueError(f"give options for each of the {len(self._rows)} games, not for {len(options)}")
        return [chosen_in(options[row]) for row in rows]

    def _seat_anew(self, rows: Array, numbers: Array) -> None:
        seats = self._schedule.begin(rows, numbers)
        self.seats[rows] = seats if self._fixed_seats is None else self._fixed_seats[rows]

    def step(self, actions: ArrayLike, restart: bool = True, idle: Array | None = None) -> Transition:
        """Without `restart`, a game that ends stays `over`. The actions of the `idle` slots are ignored."""
        self.current  # noqa: B018 (refuses if a partner is to move)
        idle = np.zeros(len(self._rows), bool) if idle is None else idle.copy()
        if (self.over & ~idle).any():
            raise RuntimeError("the game is over; call reset()")
        if not idle.any():
            return self._reach_the_learner(self.batch.step(actions), idle, restart)
        given = np.asarray(actions, object if isinstance(actions, list | tuple) else None)
        if given.shape != idle.shape:
            raise IllegalActionError(f"expected {len(idle)} actions, one for each game, not the shape {given.shape}")
        return self._reach_the_learner(self.batch.step_some(~idle, given[~idle]), idle, restart)

    def _reach_the_learner(self, step: Step, closed: Array, restart: bool = True) -> Transition:
        """Plays on until each game is the learner's to move. A row is `closed` once its transition is complete."""
        self._step, self._why_no_step = None, "a partner failed, so its move is still open; call reset()"
        paid, self._owed = self._owed * ~closed, self._owed * closed
        won, terminated, truncated = np.zeros((3, len(closed)), bool)
        outcome = np.zeros(len(closed), np.int8)
        result = Transition(
            step.observation, paid, won, terminated, truncated, step.final_observation, outcome, self.seats.copy()
        )
        unplayed = np.zeros(len(closed), int)
        while True:
            reward, ended = step.reward[self._rows, self.seats], np.flatnonzero(step.outcome)
            result.reward[:] += reward * ~closed
            # What a new game pays before the learner's first move comes with that move, if there is one.
            self._owed += reward * closed
            if len(ended):
                self._close(ended[~closed[ended]], step, result, restart)
                unplayed[ended] += closed[ended]
                closed[ended], self._owed[ended] = True, 0
                if unplayed.max() > MAX_UNPLAYED_GAMES:
                    raise ValueError(f"{MAX_UNPLAYED_GAMES} games in a row ended before the learner's seat could move")
                step = self._go_on(ended[~self.over[ended]], step)
            if self._alone:
                self.seats = np.where(self.over, self.seats, step.seat)
            if not len(rows := np.flatnonzero((step.seat != self.seats) & ~self.over)):
                self._step = self._without_next_games(step)
                return result._replace(observation=step.observation)
            step = self.batch.step_some(rows, self._schedule.decide(self.batch.records(rows), rows))

    def _close(self, rows: Array, step: Step, result: Transition, restart: bool) -> None:
        seats, endings = self.seats[rows], self.batch.records(rows, final=True)
        result.won[rows], result.outcome[rows] = step.won[rows, seats], step.outcome[rows]
        result.terminated[rows], result.truncated[rows] = step.terminated[rows], step.truncated[rows]
        if self._alone:
            result.final_seat[rows] = self.seats[rows] = endings["seat"]
        else:
            seen = states_of(self.setup, endings)[:, self.setup.hidden_size :]
            by_seat = seen.reshape(len(rows), self.setup.players, self.setup.layout.size)
            result.final_observation[rows] = by_seat[np.arange(len(rows)), seats]
        if not restart:
            self.over[rows], self._last_seen[rows] = True, result.final_observation[rows]

    def _go_on(self, rows: Array, step: Step) -> Step:
        """Takes up the next games of these slots, in which the batch has just finished one."""
        if not len(rows):
            return step
        numbers = self.batch.deal_numbers[rows]
        places, games = self._schedule.deal(self._schedule.upcoming[rows], rows, numbers)
        self._seat_anew(rows, numbers)
        return self.batch.reset_some(rows[places], numbers[places], games) if len(places) else step

    def _without_next_games(self, step: Step) -> Step:
        """Where a game is over, the batch shows the next one's first mover, who may be a partner."""
        if self.over.any():
            rows = np.flatnonzero(self.over)
            step.observation[rows], step.action_mask[rows], step.seat[rows] = self._last_seen[rows], 0, self.seats[rows]
        return step

    def view(self, row: int) -> View:
        """The learner's view of a slot's game."""
        seat, game = int(self.current.seat[row]), self.batch.records(np.array([row]), final=self.over[row])
        return Position(self._schedule.playing[row].setup, game).view(seat)
