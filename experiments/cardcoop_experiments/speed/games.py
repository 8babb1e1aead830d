"""How fast our own games run, start and scale."""

import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from itertools import count
from tempfile import TemporaryDirectory

import numpy as np

import cardcoop_env as cc
from cardcoop_agents import Turn, make_agent
from cardcoop_env import GameSpec
from cardcoop_env.games import BUILT_IN
from cardcoop_env.registry import reference_to
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.speed.timing import aec_game, rate

BATCH, THREADED_BATCH = 1024, 16_384
SETTLING_STEPS = 200  # fresh games all move in step, which is not typical
EVALUATED_STEPS = 10  # whole games would take far longer, and no more memory for their outcomes


def _repeated(step: Callable[[], object], size: int = BATCH, settle: int = SETTLING_STEPS) -> Callable[[], int]:
    """Work for `rate`, from a function that steps a batch of this size once. The first `settle` steps are made now."""

    def play(steps: int = max(1, 16 * BATCH // size)) -> int:
        for _ in range(steps):
            step()
        return steps * size

    play(settle)
    return play


def _random_play(game: str | GameSpec, size: int, threads: int = 1, settle: int = SETTLING_STEPS) -> Callable[[], int]:
    batch = cc.make_batch(game, num_envs=size, seed=0, threads=threads, copy=False)
    batch.reset()
    return _repeated(lambda: batch.step(batch.random_actions()), size, settle)


def batch_rate(game: str | GameSpec, seconds: float) -> float:
    return rate(_random_play(game, BATCH), seconds)


def state_rate(game: str, seconds: float) -> float:
    """Steps that are each followed by `state()`."""
    batch = cc.make_batch(game, num_envs=BATCH, seed=0, copy=False)
    batch.reset()
    return rate(_repeated(lambda: (batch.step(batch.random_actions()), batch.state())), seconds)


def resample_rate(game: str, seconds: float) -> float:
    """Samples from the mover's view, in games at all stages. Each call has a new seed, as in a search."""
    batch, seeds = cc.make_batch(game, num_envs=BATCH, seed=0), count()
    batch.reset()
    for _ in range(SETTLING_STEPS):
        batch.step(batch.random_actions())
    return rate(lambda: batch.resample(next(seeds)).num_envs, seconds)


def rollout_rate(game: str, seconds: float) -> float:
    """Decisions in random rollouts from the first decision."""
    batch, seeds = cc.make_batch(game, num_envs=BATCH, seed=0), count()
    batch.reset()
    return rate(lambda: int(batch.play_out("random", seed=next(seeds)).steps.sum()), seconds)


def fill_rate(game: str, seconds: float) -> float:
    """The limit: merely writing the arrays that every step must write."""
    step = cc.make_batch(game, num_envs=BATCH, seed=0).reset()
    written = np.empty(sum(array.nbytes for array in step) - step.final_observation.nbytes, np.int8)

    def fill() -> int:
        for _ in range(64):
            written.fill(1)
        return 64 * BATCH

    return rate(fill, seconds)


def scripted_rate(game: str, seconds: float) -> float:
    batch = cc.make_batch(game, num_envs=BATCH, seed=0, copy=False)
    step, slots, team = batch.reset(), np.arange(BATCH), make_agent(None, batch.setup)
    # The batch writes each step into the same arrays, so one turn serves for all.
    turn = Turn(step.observation, step.action_mask, slots, step.seat, step.terminated)
    return rate(_repeated(lambda: batch.step(team.act(turn))), seconds)


def aec_rate(game: str, seconds: float) -> float:
    env = cc.make(game)
    env.reset(seed=0)
    return rate(lambda: aec_game(env), seconds)


def two_thread_gain(game: str, seconds: float) -> float:
    """By the wall clock, so it needs an idle machine."""
    one, two = (rate(_random_play(game, THREADED_BATCH, threads), seconds, time.perf_counter) for threads in (1, 2))
    return two / one


def first_step_seconds(game: str) -> tuple[float, float]:
    """From starting Python to a batch's first step: with an empty cache, and with the cache that this leaves."""
    name = game if game in BUILT_IN else reference_to(cc.spec(game))
    script = f"import cardcoop_env as cc; b = cc.make_batch({name!r}); b.reset(); b.step(b.random_actions())"
    times, found = [], {} if game in BUILT_IN else {"PYTHONPATH": os.pathsep.join(sys.path)}
    with TemporaryDirectory() as cache:
        for _ in range(2):
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, "-c", script], env=os.environ | {"NUMBA_CACHE_DIR": cache} | found, check=True
            )
            times.append(time.perf_counter() - start)
    return times[0], times[1]


def _peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def cost_at_size(game: str, size: int, seconds: float) -> tuple[float, float]:
    """Nanoseconds a step and bytes a game, in a batch of this size."""
    nanoseconds = 1e9 / rate(_random_play(game, size, settle=20), seconds)
    return nanoseconds, _peak_bytes(lambda: _random_play(game, size, settle=1)) / size


def evaluation_peak_bytes(game: str, games: int) -> int:
    setup = cc.Setup(game, max_steps=EVALUATED_STEPS)
    evaluate(setup, "random", 1)  # compiles
    return _peak_bytes(lambda: evaluate(setup, "random", games))
