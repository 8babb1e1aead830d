"""A leg is a short stretch of a lookahead team's training. It is a job by itself, so any worker can take it."""

import io
import time
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import safetensors.torch
from stable_baselines3.common.logger import configure

from cardcoop_agents.networks import torch_settings
from cardcoop_env import Setup, games, register, spec
from cardcoop_experiments.training.checkpoint import History, load_checkpoint, save_checkpoint
from cardcoop_experiments.training.curve import LEARNING, seed_for
from cardcoop_experiments.training.lookahead import LookaheadLearner
from cardcoop_experiments.training.recipe import Recipe, recipe_for


class Trained(NamedTuple):
    """A team at the end of a leg. Its steps and seconds count from the start of its training."""

    policy: bytes = b""
    checkpoint: bytes = b""
    steps: int = 0
    cpu_seconds: float = 0.0

    def packed(self) -> bytes:
        stored, files = io.BytesIO(), (np.frombuffer(part, np.uint8) for part in (self.policy, self.checkpoint))
        np.savez_compressed(stored, *files, self.steps, self.cpu_seconds)
        return stored.getvalue()

    @classmethod
    def unpacked(cls, content: bytes) -> "Trained":
        with np.load(io.BytesIO(content)) as stored:
            policy, checkpoint, steps, seconds = stored.values()
        return cls(policy.tobytes(), checkpoint.tobytes(), int(steps), float(seconds))


@dataclass(frozen=True)
class _OnSetups(Recipe):
    """A recipe for any mix of setups, since a user's own variants have no names that `variants` could hold."""

    mix: list[Setup] = field(default_factory=list)

    def setups(self, stage: int | None = None) -> list[Setup]:
        return self.mix


class _Learner(LookaheadLearner):
    learns_beliefs = False  # no search is made over these teams


@dataclass(frozen=True, eq=False)
class Leg:
    """Training on a mix of setups, from where another leg ended.

    Attributes:
        name: Different for any two legs of a run.
        minutes: How long the team is trained in all, which decides the network's size.
        schedule: How far the learning rate's schedule has got, from 0 to 1, at the leg's start and at its end.
        seconds: The CPU time of this leg, if it has no number of `steps`.
    """

    name: str
    mix: list[Setup]
    seed: int
    minutes: float
    schedule: tuple[float, float]
    seconds: float
    steps: int
    start: Trained

    @property
    def file_name(self) -> str:
        return f"{self.name}-leg.npz"

    @torch_settings.training()
    def carry_out(self) -> bytes:
        base = self.mix[0]
        if not base.spec.task and (base.name not in games() or spec(base.name) is not base.spec):
            register(base.spec, replace=True)  # a recipe finds its game by name, which a new worker may not know
        usual = recipe_for(base.spec.full_name, base.players, network="lookahead", minutes=self.minutes, seed=self.seed)
        recipe = _OnSetups(**asdict(usual), mix=self.mix)
        _compile(base.spec.full_name, base.players, recipe.width)
        started = time.thread_time()  # a Dask worker may have other threads
        learner = _learner(recipe, seed_for(recipe, LEARNING, self.start.steps))
        with TemporaryDirectory() as folder:
            checkpoint = Path(folder, "checkpoint")
            if self.start.checkpoint:
                checkpoint.write_bytes(self.start.checkpoint)
                load_checkpoint(checkpoint, learner)
            self._learn(learner, started)
            kept = b""
            if self.schedule[1] < 1:  # another leg goes on from here
                save_checkpoint(checkpoint, learner, {}, History(learner.num_timesteps))
                kept = checkpoint.read_bytes()
        policy = safetensors.torch.save({name: weight.contiguous() for name, weight in learner.weights().items()})
        seconds = self.start.cpu_seconds + time.thread_time() - started
        return Trained(policy, kept, learner.num_timesteps, seconds).packed()

    def _learn(self, learner: _Learner, started: float) -> None:
        """It stops after the rollout that brings it nearest to its length."""
        (first, last), recipe, done, rollouts = self.schedule, learner.recipe, 0.0, 0
        while not rollouts or done + done / rollouts / 2 < 1:
            # A learner takes its place in the schedule to be the share of its recipe's steps that it has made.
            place = max(first + done * (last - first), 1e-6)
            learner.recipe = replace(recipe, steps=ceil(max(learner.num_timesteps, 1) / place))
            learner.learn_from_one_rollout()
            steps, rollouts = learner.num_timesteps - self.start.steps, rollouts + 1
            done = steps / self.steps if self.steps else (time.thread_time() - started) / self.seconds


def _learner(recipe: Recipe, seed: int) -> _Learner:
    learner = _Learner(recipe, seed, "cpu")
    learner.set_logger(configure(None, []))
    return learner


@cache
def _compile(game: str, players: int, width: int) -> None:
    """So that no leg pays for compiling out of its time."""
    brief = recipe_for(game, players, network="lookahead", width=width, games=8, rollout=2)
    _learner(brief, 0).learn_from_one_rollout()
