"""A training run from top to bottom: learn, evaluate on other deals, checkpoint, and plot."""

import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, replace
from functools import partial
from math import ceil
from pathlib import Path

import torch
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress
from stable_baselines3.common.logger import configure

from cardcoop_agents.networks import torch_settings
from cardcoop_agents.policy import load_policy, policy_files
from cardcoop_experiments import plots
from cardcoop_experiments.store.folder import Kind, Output, Store, open_store
from cardcoop_experiments.store.migrations import migrate_training
from cardcoop_experiments.store.records import Record, new_record
from cardcoop_experiments.store.sheets import as_csv, read_csv
from cardcoop_experiments.training.checkpoint import History, is_whole, load_checkpoint, save_checkpoint
from cardcoop_experiments.training.curve import (
    CURVE_COLUMNS,
    LEARNING,
    STANDARDISING,
    kept_point,
    point_of,
    seed_for,
    summary_of,
)
from cardcoop_experiments.training.facts import FactsLearner
from cardcoop_experiments.training.learner import Learner
from cardcoop_experiments.training.lookahead import LookaheadLearner
from cardcoop_experiments.training.mlp import MlpLearner
from cardcoop_experiments.training.plain import PlainLearner
from cardcoop_experiments.training.recipe import Recipe
from cardcoop_experiments.training.rivals import RivalledLearner, RivalledLookaheadLearner
from cardcoop_experiments.training.symmetric import SymmetricLearner

LEARNERS: dict[str, Callable[[Recipe, int, str], Learner]] = {
    "plain": PlainLearner,
    "mlp": MlpLearner,
    "symmetric": SymmetricLearner,
    "lookahead": LookaheadLearner,
    "facts": FactsLearner,
}
WITH_RIVALS = {"symmetric": RivalledLearner, "lookahead": RivalledLookaheadLearner}
TRAINING, FORMAT = Kind("training run", "train.json"), 2
CHECKPOINT, CURVE, LOGS = "checkpoint.safetensors", "curve.csv", "tensorboard"
CHECKPOINT_SECONDS = 30
PLOT_SECONDS = 10  # between plots, since drawing at every point would slow a short run
EVALUATING_SHARE = 0.05  # of a run by minutes, beyond which points of its curve are left out


def _learner_for(recipe: Recipe, seed: int, device: str) -> Learner:
    return (WITH_RIVALS if recipe.rivals else LEARNERS)[recipe.network](recipe, seed, device)


def compile_for(recipe: Recipe, device: str) -> None:
    """Takes a learner through its motions, so that a run by the clock does not pay for compiling."""
    brief = replace(recipe, steps=1, minutes=0, games=8, rollout=2, minibatch=16, evaluation_games=1)
    learner = _learner_for(brief, 0, device)
    learner.set_logger(configure(None, []))
    for _ in range(2):  # some of the work is done only late in a run
        learner.learn_from_one_rollout()
    point_of(brief, learner)


def _output(recipe: Recipe, command: str, best: dict[str, torch.Tensor], history: History) -> Output:
    record = {
        "command": command,
        "seed": recipe.seed,
        "steps": history.steps,
        "steps_of_kept_weights": kept_point(recipe, history.curve)["steps"],
        "cpu_seconds": round(history.cpu_seconds),
        "began_by_imitation": recipe.imitate > 0,
        "recipe": asdict(recipe),
    }
    weights = {name: tensor.cpu().numpy() for name, tensor in best.items()}
    policy = policy_files(recipe.setups()[0], recipe.network, weights, record)
    return {CURVE: as_csv(history.curve, CURVE_COLUMNS), **policy}


def _plot(recipe: Recipe, history: History) -> Output:
    title, measure = f"{recipe.game}, {recipe.players} players", recipe.setups()[0].spec.measure.name
    return {"curve.png": plots.as_png(plots.learning_curves({"": history.curve}, measure, title))}


def train(
    recipe: Recipe, folder: str | Path, device: str = "auto", overwrite: bool = False, points: int = 20
) -> list[Record]:
    """Trains a policy into a folder, or resumes the same run there. The folder's path then names an agent.

    Args:
        recipe: What to train, from `recipe_for`.
        folder: Where the policy, its learning curve and a checkpoint are written.
        device: A torch device, or `auto` for a GPU if there is one.
        overwrite: Whether to train anew if the folder holds a run. The old one is kept until the new one is finished.
        points: About how many times the policy is evaluated.

    Returns:
        The learning curve. Each point has `steps`, `cpu_seconds`, `win_rate` and `measure_mean`, with intervals.

    Raises:
        ValueError: If the folder holds a different run, or one that cannot resume.
    """
    if device != "auto" and torch.device(device).type == "cuda" and not torch.cuda.is_available():
        raise ValueError(f"the device {device} was asked for, and torch finds no GPU; use cpu or auto")
    folder, record = Path(folder).expanduser(), new_record(FORMAT, recipe.identity()) | {"recipe": asdict(recipe)}
    migrate = partial(migrate_training, folder, record, recipe.setups())
    with torch_settings.training(), open_store(folder, TRAINING, record, overwrite, migrate) as store:
        if overwrite and store.earlier:
            store.work_aside(can_resume=lambda draft: is_whole(draft / CHECKPOINT))
        if curve := _finished_curve(recipe, store):
            print(f"{folder} already holds this run, finished; --overwrite trains anew.", file=sys.stderr)
            return curve
        if any(store.work.glob("policy.*")) and not (store.work / CHECKPOINT).exists():
            raise ValueError(
                f"{folder} has a policy and no {CHECKPOINT}, so it cannot resume; "
                "choose another --out, or pass --overwrite to train anew"
            )
        if recipe.minutes:
            compile_for(recipe, device)
        with closing(_Run(recipe, store, device)) as run, Progress(console=Console(stderr=True)) as progress:
            run.learn(points, progress)
        store.finish({**run.output(), **_plot(recipe, run.history)})
        return run.history.curve


def _finished_curve(recipe: Recipe, store: Store) -> list[Record]:
    """Nothing if a finished run's files are damaged, since its checkpoint can then make them again."""
    with suppress(OSError, ValueError):
        if store.is_finished and load_policy(store.folder, recipe.setups()[0]):
            store.require_unchanged(".csv")
            return read_csv(store.folder / CURVE)
    return []


class _Run:
    """A learner with its history, begun anew or resumed from the store's checkpoint."""

    def __init__(self, recipe: Recipe, store: Store, device: str) -> None:
        self.recipe, self._store, self._checkpoint = recipe, store, store.work / CHECKPOINT
        started = time.process_time()
        self._learner = learner = _learner_for(recipe, seed_for(recipe, LEARNING), device)
        self._best: dict[str, torch.Tensor] = {}
        self.history = History()
        if self._checkpoint.exists():
            self._best, self.history = load_checkpoint(self._checkpoint, learner)
            learner.set_random_seed(seed_for(recipe, LEARNING, self.history.steps))
            total = recipe.paced(self.history.steps, self.history.cpu_seconds).steps
            print(f"Resuming at step {self.history.steps:,} of {total:,}.", file=sys.stderr)
        else:
            learner.start(seed_for(recipe, STANDARDISING))
        logs = set(store.work.glob(f"{LOGS}/*"))
        self._logger = configure(str(store.work / LOGS), ["tensorboard"])
        learner.set_logger(self._logger)
        # TensorBoard names its own files, so those that have appeared are ours.
        store.own([CHECKPOINT, *(f"{LOGS}/{path.name}" for path in set(store.work.glob(f"{LOGS}/*")) - logs)])
        self._started, self._saved = started - self.history.cpu_seconds, time.monotonic()
        self._evaluations: list[float] = []  # the CPU time of each

    def close(self) -> None:
        self._logger.close()

    @property
    def _seconds(self) -> float:
        return time.process_time() - self._started

    def learn(self, points: int, progress: Progress) -> None:
        """Trains to the end, saving as it goes."""
        learner, bar, stage, plotted = self._learner, progress.add_task("Training"), -1, time.monotonic()
        while True:
            steps = learner.num_timesteps
            # The last evaluation is part of a budget of time, so it is counted beforehand.
            learner.recipe = recipe = self.recipe.paced(steps, self._seconds + sum(self._evaluations[-1:]))
            if is_due := self._evaluation_is_due(points):
                self._add_point()
            if is_due or time.monotonic() - self._saved > CHECKPOINT_SECONDS:
                self.history.steps, self.history.cpu_seconds, self._saved = steps, self._seconds, time.monotonic()
                save_checkpoint(self._checkpoint, learner, self._best, self.history)
            description = "Training" + "".join(f": {summary_of(recipe, point)}" for point in self.history.curve[-1:])
            progress.update(bar, total=recipe.steps, completed=steps, description=escape(description))
            if steps >= recipe.steps:
                return
            if is_due and steps:  # untrained weights are no policy
                self._store.save(self.output())
                if time.monotonic() - plotted > PLOT_SECONDS:
                    self._store.save(_plot(recipe, self.history))
                    plotted = time.monotonic()
            if stage != recipe.stage_at(steps):
                stage = recipe.stage_at(steps)
                learner.batch.deal_from(recipe.setups(stage))
            learner.learn_from_one_rollout()

    def _evaluation_is_due(self, points: int) -> bool:
        """At the start, at the end, and on entering each of the equal stretches between.

        A run by minutes leaves out the start, where an untrained policy may drag its games out to `max_steps`.
        """
        curve, steps, total = self.history.curve, self._learner.num_timesteps, self._learner.recipe.steps
        last = curve[-1] if curve else {"steps": -1, "cpu_seconds": 0}
        if steps >= total:
            return bool(last["steps"] < steps)
        if not self.recipe.minutes:
            return bool(steps // ceil(total / points) > last["steps"] // ceil(total / points))
        stretch = 60 * self.recipe.minutes / points
        is_affordable = sum(self._evaluations) < EVALUATING_SHARE * self._seconds
        return steps > 0 and is_affordable and bool(self._seconds // stretch > last["cpu_seconds"] // stretch)

    def _add_point(self) -> None:
        started, curve = self._seconds, self.history.curve
        curve.append(point := {**point_of(self.recipe, self._learner), "cpu_seconds": round(self._seconds, 1)})
        self._evaluations.append(self._seconds - started)
        for name in "win_rate", "measure_mean":
            if point[name] is not None:
                self._logger.record(f"evaluation/{name}", point[name])
        self._logger.dump(point["steps"])
        if kept_point(self.recipe, curve) is point:
            self._best = {name: tensor.clone() for name, tensor in self._learner.weights().items()}

    def output(self) -> Output:
        return _output(self._learner.recipe, self._store.record["command"], self._best, self.history)
