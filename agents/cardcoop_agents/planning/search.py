"""Rollout search over a game's scripted team, in one compiled loop. In a game with no team the rollouts are random.

The agent is handed only resampled games. It draws further samples from them, and plays each legal move out on those.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from cardcoop_agents.planning.halving import (
    CLEAR_GAIN,
    DEFAULT_BUDGET,
    FIRST_ROUND,
    PROGRESS_WEIGHT,
    checked_budget,
    final_choice,
    keep_best,
    next_round,
)
from cardcoop_agents.teams import script_of
from cardcoop_agents.teams.scripted import required_script, weights_record
from cardcoop_env import Array, GameSpec, Setup
from cardcoop_env.authoring import dtype_of, has, local_ints, local_record, members, rule
from cardcoop_env.declare.game import PLAYING, Game, is_legal, random_move, words_for
from cardcoop_env.declare.streams import branch
from cardcoop_env.engine import Turn, imagined_games, own_actions
from cardcoop_env.kernels import driver, drivers_for, run_interruptibly


@rule
def whole_game(game: Game) -> int:
    """A team's module may define `stage(game)` in place of this. A rollout ends when it changes."""
    return 0


@rule
def believe_nothing(game: Game, seat: int) -> None:
    """A team's module may define `believe(game, seat)` in place of this, to fit a sample to the team's convention."""


def _rollout_rule(spec: GameSpec) -> Callable[..., int]:
    """The rule `policy(game, weights, key)`, which gives the next move of a rollout."""
    choose = getattr(script_of(spec.name), "choose", None)
    observe, observation = spec.rules.observe, dtype_of(spec.observation)

    @rule
    def at_random(game: Game, weights: Any, key: int) -> int:
        return random_move(game.legal, len(game.legal), branch(key, game.steps))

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
    most_candidates = 64 * words_for(len(spec.moves)) + 1  # listing them writes one place past the end

    @driver(spec.checked)
    def search(
        stopping: Array, games: Array, weights: Array, budget: int, work: Array, values: Array, actions: Array
    ) -> None:
        for row in range(len(games)):
            root, game = games[row], work[0]
            candidates, number = local_ints(most_candidates), 1
            candidates[0] = policy(root, weights[0], ~root.stream)
            for word in range(len(root.legal)):
                for bit in members(root.legal[word]):
                    candidates[number] = 64 * word + bit
                    number += candidates[number] != candidates[0]

            samples, spent = 0, 0
            more = next_round(budget, spent, number, samples)
            while more:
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
                number = keep_best(candidates, number, values, samples)
                more = next_round(budget, spent, number, samples)
            actions[row] = final_choice(candidates, number, values, samples, clear_gain)

    return search


class SearchAgent:
    """`budget` is the most rollouts for one decision, though every legal move gets its first few."""

    imagines = True

    def __init__(self, setup: Setup, seed: int = 0, budget: int = DEFAULT_BUDGET) -> None:
        self.setup, self.budget = setup, checked_budget(setup, budget)
        self._weights = weights_record(setup.name)

    def act(self, turn: Turn) -> Array:
        games = imagined_games(self.setup, turn)
        actions, work = np.empty(len(games), np.int64), np.zeros(1, games.dtype)
        values = np.empty((self.setup.num_actions, max(self.budget, FIRST_ROUND)), np.float32)
        search, rest = _driver_for(self.setup.spec), (self._weights, self.budget, work, values, actions)
        search(np.zeros(1, np.int64), games[:0], *rest)  # compiles in this thread, which Ctrl-C reaches
        run_interruptibly(search, games, *rest)
        return own_actions(self.setup, games, actions)


class ScriptedSearchAgent(SearchAgent):
    """For `search:BUDGET:scripted`, which must not fall back on random rollouts."""

    def __init__(self, setup: Setup, seed: int = 0, budget: int = DEFAULT_BUDGET) -> None:
        required_script(setup.name)
        super().__init__(setup, seed, budget)
