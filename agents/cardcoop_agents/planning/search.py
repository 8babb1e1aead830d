"""Rollout search on top of the scripted team: one implementation for every game that can be won.

The agent is handed only resampled games. It draws further samples from them, plays each legal move out with the
scripted team on the same samples, drops weak moves between rounds, and leaves the scripted move only for a clear gain.
In a game with no team, the rollouts are random.
"""

from collections.abc import Callable
from functools import cache
from math import sqrt
from typing import Any

import numpy as np

from cardcoop_agents.teams import script_of
from cardcoop_agents.teams.scripted import weights_record
from cardcoop_env import Array, GameSpec, Setup
from cardcoop_env.arguments import is_whole
from cardcoop_env.authoring import Row, dtype_of, has, local_ints, local_record, members, rule
from cardcoop_env.declare.game import MAX_MOVES, MOVE_WORDS, PLAYING, Game, is_legal, random_move
from cardcoop_env.declare.streams import branch
from cardcoop_env.engine import Turn
from cardcoop_env.kernels import driver, drivers_for, run_interruptibly

DEFAULT_BUDGET, MAX_BUDGET = 256, 100_000
MAX_CANDIDATES = MAX_MOVES + 1  # listing them writes one place past the end
FIRST_ROUND = 4  # the fewest samples for every move before any is dropped
CLEAR_GAIN = 2.0  # standard errors by which a move must beat the scripted one
PROGRESS_WEIGHT = 0.5  # progress tells a narrow loss from a heavy one, so fewer samples are needed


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


def _rollout_rule(spec: GameSpec) -> Callable[..., int]:
    """The rule `policy(game, weights, key)`, which gives the next move of a rollout."""
    choose = getattr(script_of(spec.name), "choose", None)
    observe, observation = spec.rules.observe, dtype_of(spec.observation)

    @rule
    def at_random(game: Game, weights: Any, key: int) -> int:
        return random_move(game.legal, MOVE_WORDS, branch(key, game.steps))

    if choose is None:
        return at_random

    @rule
    def by_script(game: Game, weights: Any, key: int) -> int:
        seen = local_record(observation)
        observe(game, game.seat, seen)
        action: int = choose(seen, game.legal, weights)
        return action

    return by_script


@cache
def _driver_for(spec: GameSpec) -> Callable[..., Any]:
    team, policy, drivers = script_of(spec.name), _rollout_rule(spec), drivers_for(spec)
    stage, believe = getattr(team, "stage", whole_game), getattr(team, "believe", believe_nothing)
    play, offer = drivers.apply_move, drivers.update_legal
    resample, progress = spec.rules.resample, spec.rules.progress
    clear_gain = CLEAR_GAIN if team else 0.0

    @driver(spec.checked)
    def search(
        stopping: Array, games: Array, weights: Array, budget: int, work: Array, values: Array, actions: Array
    ) -> None:
        for row in range(len(games)):
            root, game = games[row], work[0]
            candidates, number = local_ints(MAX_CANDIDATES), 1
            candidates[0] = actions[row] = policy(root, weights[0], ~root.stream)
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
                        resample(game, root.seat)
                        believe(game, root.seat)
                        action = candidates[place]
                        while is_legal(game.legal, action):
                            if stopping[0]:
                                return
                            if not play(game, action) or stage(game) != stage(root):
                                break
                            offer(game)
                            action = policy(game, weights[0], ~branch(root.stream, sample))
                        won = game.outcome != PLAYING and has(game.winners, root.seat)
                        values[candidates[place], sample] = won + PROGRESS_WEIGHT * progress(game, root.seat)
                samples, spent = samples + more, spent + more * number
                number = keep_best(candidates, number, 1 + min((number + 1) // 2, 6), values, samples)

            if number > 1:
                gain, error = gain_over_first(values, candidates[1], candidates[0], samples)
                if gain > clear_gain * error:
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
        search, rest = _driver_for(self.setup.spec), (self._weights, self.budget, np.zeros(1, kind), values, actions)
        search(np.zeros(1, np.int64), games[:0], *rest)  # compiles in this thread, which Ctrl-C reaches
        run_interruptibly(search, games, *rest)
        return actions
