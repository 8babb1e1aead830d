"""A batch as a single-agent environment: one learner acts, and its partners' moves are part of each step."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cardcoop_env.compiler.records import Array
from cardcoop_env.core.batch import Batch, Step
from cardcoop_env.core.inputs import Inputs
from cardcoop_env.core.partners import Partners, make_partners
from cardcoop_env.core.position import IllegalActionError, Position
from cardcoop_env.core.schedule import Schedule, Seeds, Settings
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.turn import Agent
from cardcoop_env.declare.spec import GameSpec, View
from cardcoop_env.declare.start import named_cards_in
from cardcoop_env.seeds import seed_or_random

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
    """A batch in which one learner acts and agents play the other seats. Every single-agent adapter wraps one.

    Its observations are int8, and `inputs` turns them into the float32 vectors that the adapters hand out.

    Args:
        game: A game's or a task's name, a spec, or `module:SPEC`.
        num_envs: The number of slots, each of which plays one game after another.
        seed: The seed of the deals and of the partners. None takes one from the system.
        seat: The learner's seat in all games, or a list with one for each slot. None changes it from game to game.
            "all" gives the learner every seat in turn, which is safe only for a policy without memory.
        partners: An agent's name, an agent or a factory. A list is a pool, whose entries take turns from game to game.
            None is the game's scripted team or, if it has none, random play.
        scale: Whether `inputs` scales each element from 0 to 1.
        reward: "sparse" or "shaped", as for `make_batch`.
        threads: How many threads share a step.
        render_mode: None, "ansi" or "rgb_array".
        encode: Whether `inputs` gives those of `setup.encode`, in which cards and categories are one-hot.
        relabel: Whether the learner plays each game under a random symmetry, as in Other-Play. Its partners see the
            true labels. With `seat="all"`, each seat has a symmetry of its own.
        **settings: `num_players`, `variants` and the game's options, as for `Setup`.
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
        relabel: bool = False,
        **settings: Any,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode must be None, ansi or rgb_array, not {render_mode!r}")
        self.setup, self.render_mode = Setup(game, **settings), render_mode
        self.inputs = Inputs(self.setup, scale, encode)
        self.observation_space = self.inputs.space()
        seed = seed_or_random(seed)
        self.batch = Batch(self.setup, num_envs, seed, threads, reward=reward, relabel=relabel)
        self._rows, self._partners = np.arange(num_envs), partners
        self._plays_all_seats = isinstance(seat, str) and seat == "all"
        self._fixed_seats = None if self._plays_all_seats or seat is None else self._checked_seats(seat)
        if self._plays_all_seats and self.setup.spec.kind == "competitive":
            raise ValueError(f'{self.setup.name} has no team to play as, so seat="all" has no reward to give')
        if self._plays_all_seats and partners is not None:
            raise ValueError('seat="all" leaves no seat for partners')
        settings["variants"] = self.setup.variants
        self._schedule = Schedule(self.setup, settings, num_envs, seed, self._make_pool)
        self.seats = np.zeros(num_envs, np.int64)  # the learner's, in each game
        self.over = np.zeros(num_envs, bool)  # a finished game shows its end until it is reset
        self._final_observations = np.zeros((num_envs, self.setup.layout.size), np.int8)
        self._pending_reward = np.zeros(num_envs, np.float32)
        self._step: Step | None = None
        self._step_error = "call reset() first"

    def _checked_seats(self, seat: Any) -> Array:
        seats = np.asarray(seat)
        if seats.dtype.kind not in "iu" or not np.isin(seats, range(self.setup.players)).all():
            raise ValueError(f'seat is "all" or from 0 to {self.setup.players - 1}, not {seat!r}')
        if seats.shape not in ((), self._rows.shape):
            raise ValueError(f"give one seat, or one for each of the {len(self._rows)} games, not {seat!r}")
        return np.broadcast_to(seats, self._rows.shape)

    def _make_pool(self, setup: Setup, seed: int, single: bool) -> list[Agent]:
        return [] if self._plays_all_seats else make_partners(self._partners, setup, seed, single)

    def settings(self, row: int) -> dict[str, Any]:
        """The player count, variants and options of a slot's later deals."""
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
        """The latest step of the batch. It is the learner's turn in every game that is not `over`."""
        return self._require_turn()

    def _require_turn(self) -> Step:
        """Refuses before the first reset, and after a partner's error has left a game on that partner's turn."""
        if self._step is None:
            raise RuntimeError(self._step_error)
        return self._step

    def action_masks(self) -> Array:
        """The learner's legal actions, as booleans of shape (games, actions)."""
        return self.current.action_mask.astype(bool)

    def state(self) -> Array:
        """For a critic: as `batch.state()`, but a game that is `over` shows its end."""
        self._require_turn()
        states = self.batch.state()
        if self.over.any():
            states[self.over] = self.batch.last_states(np.flatnonzero(self.over))
        return states

    def reset(
        self, seed: Seeds = None, options: ResetOptions | list[ResetOptions] = None, rows: Array | None = None
    ) -> Array:
        """Starts the next game in `rows`, or in all slots, and returns every slot's observation.

        A list of seeds or of options has an entry for every slot. A slot with a seed of its own plays the games of a
        one-slot batch with that seed.
        """
        rows = self._rows if rows is None else rows
        if not (all_rows := len(rows) == len(self._rows)):
            self._require_turn()  # the other slots keep their games
        named_cards = self._named_cards(options, rows)
        series = self._schedule.reseeded(seed, rows)
        numbers = self.batch.next_deal_numbers(self.over)[rows]
        numbers[series != self._schedule.upcoming[rows]] = 0
        indices, games = self._schedule.deal(series, rows, numbers, named_cards)

        self._step, self._step_error = None, "call reset() first"
        self._schedule.upcoming[rows], self.over[rows], self._pending_reward[rows] = series, False, 0
        if all_rows and seed is not None and not isinstance(seed, Sequence):
            step = self.batch.reset(seed)
        else:
            step = self.batch.reset_some(rows, numbers)
        if len(indices):
            step = self._put(games, rows[indices], numbers[indices])
        self._assign_seats(rows, numbers)
        return self._play_until_learner(step, complete=np.ones(len(self._rows), bool)).observation

    def _put(self, games: Array, rows: Array, numbers: Array) -> Step:
        """Starts games that the schedule has dealt."""
        permutations = None
        if self.batch.relabel:
            dealt = zip(self._schedule.upcoming[rows], rows.tolist(), numbers.tolist(), strict=True)
            permutations = np.concatenate([series.permutations(row, number) for series, row, number in dealt])
        return self.batch.reset_some(rows, numbers, games, permutations)

    def _named_cards(self, options: ResetOptions | list[ResetOptions], rows: Array) -> list[dict[str, Any]]:
        if not isinstance(options, list):
            return [cards] * len(rows) if (cards := named_cards_in(options)) else []
        if len(options) != len(self._rows):
            raise ValueError(f"give options for each of the {len(self._rows)} games, not for {len(options)}")
        return [named_cards_in(options[row]) for row in rows]

    def _assign_seats(self, rows: Array, numbers: Array) -> None:
        seats = self._schedule.begin(rows, numbers)
        self.seats[rows] = seats if self._fixed_seats is None else self._fixed_seats[rows]

    def step(self, actions: ArrayLike, restart: bool = True, idle: Array | None = None) -> Transition:
        """Makes the learner's moves, and then the partners' until it is the learner's turn again.

        Args:
            actions: An action for every slot.
            restart: Whether a game that ends restarts at once, or stays `over` until it is reset.
            idle: A boolean mask of the slots that make no move.
        """
        self._require_turn()
        idle = np.zeros(len(self._rows), bool) if idle is None else idle.copy()
        if (self.over & ~idle).any():
            raise RuntimeError("the game is over; call reset()")
        if not idle.any():
            return self._play_until_learner(self.batch.step(actions), idle, restart)
        given = np.asarray(actions, object if isinstance(actions, list | tuple) else None)
        if given.shape != idle.shape:
            raise IllegalActionError(f"expected {len(idle)} actions, one for each game, not the shape {given.shape}")
        return self._play_until_learner(self.batch.step_some(~idle, given[~idle]), idle, restart)

    def _play_until_learner(self, step: Step, complete: Array, restart: bool = True) -> Transition:
        """Plays the partners' moves until it is the learner's turn in every game.

        A row is `complete` once its transition is known. Later rewards in that row belong to its next game.
        """
        self._step, self._step_error = None, "a partner failed, so its move is still open; call reset()"
        rewards, self._pending_reward = self._pending_reward * ~complete, self._pending_reward * complete
        won, terminated, truncated = np.zeros((3, len(complete)), bool)
        outcome = np.zeros(len(complete), np.int8)
        result = Transition(
            step.observation, rewards, won, terminated, truncated, step.final_observation, outcome, self.seats.copy()
        )
        unplayed = np.zeros(len(complete), int)
        while True:
            reward, ended = step.reward[self._rows, self.seats], np.flatnonzero(step.outcome)
            result.reward[:] += reward * ~complete
            # Rewards from before the learner's first move in a new game are held back, and paid with that move.
            self._pending_reward += reward * complete
            if len(ended):
                self._record_endings(ended[~complete[ended]], step, result, restart)
                unplayed[ended] += complete[ended]
                complete[ended], self._pending_reward[ended] = True, 0
                if unplayed.max() > MAX_UNPLAYED_GAMES:
                    raise ValueError(f"{MAX_UNPLAYED_GAMES} games in a row ended before the learner's seat could move")
                step = self._start_next_games(ended[~self.over[ended]], step)
            if self._plays_all_seats:
                self.seats = np.where(self.over, self.seats, step.seat)
            if not len(rows := np.flatnonzero((step.seat != self.seats) & ~self.over)):
                self._step = self._showing_endings(step)
                return result._replace(observation=step.observation)
            step = self.batch.step_some(rows, self._schedule.decide(self.batch.records(rows), rows), relabelled=False)

    def _record_endings(self, rows: Array, step: Step, result: Transition, restart: bool) -> None:
        seats = self.seats[rows]
        result.won[rows], result.outcome[rows] = step.won[rows, seats], step.outcome[rows]
        result.terminated[rows], result.truncated[rows] = step.terminated[rows], step.truncated[rows]
        if self._plays_all_seats:
            result.final_seat[rows] = self.seats[rows] = self.batch.records(rows, final=True)["seat"]
        else:
            by_seat = self.setup.observations_in(self.batch.last_states(rows))
            result.final_observation[rows] = by_seat[np.arange(len(rows)), seats]
        if not restart:
            self.over[rows], self._final_observations[rows] = True, result.final_observation[rows]

    def _start_next_games(self, rows: Array, step: Step) -> Step:
        """Seats everyone at the games that the batch has just dealt here, under each slot's own settings."""
        if not len(rows):
            return step
        numbers = self.batch.deal_numbers[rows]
        indices, games = self._schedule.deal(self._schedule.upcoming[rows], rows, numbers)
        self._assign_seats(rows, numbers)
        return self._put(games, rows[indices], numbers[indices]) if len(indices) else step

    def _showing_endings(self, step: Step) -> Step:
        """Hides the next game in slots that are `over`, since its first observation may be a partner's."""
        if self.over.any():
            rows = np.flatnonzero(self.over)
            step.observation[rows] = self._final_observations[rows]
            step.action_mask[rows], step.seat[rows] = 0, self.seats[rows]
        return step

    def view(self, row: int) -> View:
        """The learner's view of a slot's game."""
        seat, game = int(self.current.seat[row]), self.batch.records(np.array([row]), final=self.over[row])
        return Position(self._schedule.playing[row].setup, game).view(seat)
