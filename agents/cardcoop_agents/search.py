"""Rollout search on top of the scripted team: one implementation for every game that can be won.

The agent is handed only resampled games. It draws further samples from them, plays each legal move out with the
scripted team on the same samples, drops weak moves between rounds, and leaves the scripted move only for a clear gain.
"""

from collections.abc import Callable
from functools import cache
from math import sqrt
from typing import Any

import numpy as np

from cardcoop_agents.interface import Turn
from cardcoop_agents.scripted import team_of, weights_record
from cardcoop_env import Setup
from cardcoop_env.core.bits import has, members
from cardcoop_env.core.buffers import local_ints, local_record
from cardcoop_env.core.game import MAX_MOVES, MOVE_WORDS, PLAYING, Game, close_step, is_legal
from cardcoop_env.core.jit import driver, rule
from cardcoop_env.core.records import Array, Row, dtype_of
from cardcoop_env.core.spec import GameSpec, is_whole
from cardcoop_env.core.streams import branch

DEFAULT_BUDGET, MAX_BUDGET = 256, 100_000
MAX_CANDIDATES = MAX_MOVES + 1  # listing them writes one place past the end
FIRST_ROUND = 4  # the fewest samples for every move before any is dropped
CLEAR_GAIN = 2.0  # standard errors by which a move must beat the scripted one
PROGRESS_WEIGHT = 0.5  # tells near misses from routs, which makes few samples go further


@rule
def whole_game(game: Game) -> int:
    """A team's module may define `stage(game)` in place of this. A rollout ends when it changes."""
    return 0


@rule
def believe_nothing(game: Game, seat: int) -> None:
    """A team's module may define `believe(game, seat)` in place of this, to fit a sample to the team's convention."""


@rule
def gain_over_first(values: Array, move: int, first: int, samples: int) -> tuple[float, float]:
    """The mean of a move's values minus the scripted move's, on the same samples, and its standard error."""
    total = squares = 0.0
    for sample in range(samples):
        difference = values[move, sample] - values[first, sample]
        total += difference
        squares += difference * difference
    mean = total / samples
    return mean, sqrt(max(squares / samples - mean * mean, 0.0) / max(samples - 1, 1))


@rule
def keep_best(candidates: Row, number: int, keep: int, values: Array, samples: int) -> int:
    """Sorts the challengers by gain and says how many candidates go on. The scripted move stays first."""
    for place in range(1, min(keep, number)):
        best, best_gain = place, -np.inf
        for other in range(place, number):
            gain = gain_over_first(values, candidates[other], candidates[0], samples)[0]
            if gain > best_gain:
                best, best_gain = other, gain
        candidates[place], candidates[best] = candidates[best], candidates[place]
    kept = 1
    for place in range(1, min(keep, number)):
        gain, error = gain_over_first(values, candidates[place], candidates[0], samples)
        if gain + error > 0:
            candidates[kept] = candidates[place]
            kept += 1
    return kept


@cache
def _driver_for(spec: GameSpec) -> Callable[..., Any]:
    team, rules, sight = team_of(spec.name), spec.rules, dtype_of(spec.observation)
    choose, stage, believe = team.choose, getattr(team, "stage", whole_game), getattr(team, "believe", believe_nothing)
    legal_moves, play, show = rules.legal_moves, rules.step, rules.observe
    redraw, progress = rules.resample, rules.progress

    @driver(choose, stage, believe, legal_moves, play, show, redraw, progress, sight, dtype_of(spec.state))
    def search(games: Array, weights: Array, budget: int, work: Array, values: Array, actions: Array) -> None:
        for row in range(len(games)):
            root, game = games[row], work[0]
            seen = local_record(sight)
            show(root, root.seat, seen)
            candidates, number = local_ints(MAX_CANDIDATES), 1
            candidates[0] = actions[row] = choose(seen, root.legal, weights[0])
            for word in range(MOVE_WORDS):
                for bit in members(root.legal[word]):
                    candidates[number] = 64 * word + bit
                    number += candidates[number] != candidates[0]

            samples, spent = 0, 0
            while number > 1 and (samples == 0 or spent + number <= budget):
                more = min(samples, (budget - spent) // number) if samples else max(FIRST_ROUND, budget // 3 // number)
                for place in range(number):
                    for sample in range(samples, samples + more):
                        work[0] = root
                        game.stream = branch(root.stream, sample)
                        redraw(game, root.seat)
                        believe(game, root.seat)
                        action = candidates[place]
                        while is_legal(game.legal, action):
                            mover = game.seat
                            play(game, action)
                            if not close_step(game, mover) or stage(game) != stage(root):
                                break
                            legal_moves(game)
                            seen = local_record(sight)
                            show(game, game.seat, seen)
                            action = choose(seen, game.legal, weights[0])
                        won = game.outcome != PLAYING and has(game.winners, root.seat)
                        values[candidates[place], sample] = won + PROGRESS_WEIGHT * progress(game, root.seat)
                samples, spent = samples + more, spent + more * number
                number = keep_best(candidates, number, 1 + min((number + 1) // 2, 6), values, samples)

            if number > 1:
                gain, error = gain_over_first(values, candidates[1], candidates[0], samples)
                if gain > CLEAR_GAIN * error:
                    actions[row] = candidates[1]

    return search


class SearchAgent:
    """`budget` is the most rollouts for one decision, though every legal move gets its first few."""

    imagines = True

    def __init__(self, setup: Setup, seed: int = 0, budget: int = DEFAULT_BUDGET) -> None:
        if setup.spec.kind == "story":
            raise ValueError(f"{setup.name} has nothing to win, so there is nothing to search for")
        if not is_whole(budget) or not 1 <= budget <= MAX_BUDGET:
            raise ValueError(f"the search budget must be a whole number from 1 to {MAX_BUDGET}, not {budget!r}")
        self.setup, self.budget = setup, int(budget)
        self._weights = weights_record(setup.name)

    def act(self, turn: Turn) -> Array:
        kind = dtype_of(self.setup.spec.state)
        if turn.imagined is None or turn.imagined.dtype != kind or (turn.imagined["outcome"] != PLAYING).any():
            raise ValueError("search needs unfinished games in turn.imagined; see cardcoop_agents.turn_in(env, agent)")
        games, actions = np.ascontiguousarray(turn.imagined).view(kind), np.empty(len(turn.imagined), np.int64)
        values = np.empty((self.setup.num_actions, max(self.budget, FIRST_ROUND)), np.float32)
        _driver_for(self.setup.spec)(games, self._weights, self.budget, np.zeros(1, kind), values, actions)
        return actions
