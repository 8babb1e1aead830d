"""A training run from top to bottom: learn, evaluate on other deals, checkpoint, and plot."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import partial
from math import ceil
from pathlib import Path

import torch
from rich.console import Console
from rich.progress import Progress
from stable_baselines3.common.logger import configure

from cardcoop_agents.networks import torch_settings
from cardcoop_agents.policy import load_policy, policy_files
from cardcoop_env.seeds import Purpose, key_for
from cardcoop_experiments import plots, statistics
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.store.folder import Kind, Output, Store, open_store
from cardcoop_experiments.store.migrations import migrate_training
from cardcoop_experiments.store.records import Record, new_record
from cardcoop_experiments.store.sheets import as_csv, read_csv
from cardcoop_experiments.training.checkpoint import History, is_whole, load_checkpoint, save_checkpoint
from cardcoop_experiments.training.facts import FactsLearner
from cardcoop_experiments.training.learner import Learner
from cardcoop_experiments.training.plain import PlainLearner
from cardcoop_experiments.training.recipe import Recipe
from cardcoop_experiments.training.symmetric import SymmetricLearner

LEARNERS: dict[str, Callable[[Recipe, int, str], Learner]] = {
    "plain": PlainLearner,
    "symmetric": SymmetricLearner,
    "facts": FactsLearner,
}
TRAINING, FORMAT = Kind("training run", "train.json"), 2
CHECKPOINT, CURVE, LOGS = "checkpoint.safetensors", "curve.csv", "tensorboard"
CHECKPOINT_SECONDS = 30
LEARNING, EVALUATING, STANDARDISING = range(3)


def seed_for(recipe: Recipe, use: int, steps: int = 0) -> int:
    """Far from the small seeds that people evaluate on, and apart for each use."""
    return 2**31 + key_for(recipe.seed, Purpose.TRAINING, use, steps) % 2**31


def _evaluate(recipe: Recipe, learner: Learner) -> Record:
    """The win rate over the trained variants, always on the same deals, which training never sees."""
    games, seed = ceil(recipe.evaluation_games / len(recipe.variants)), seed_for(recipe, EVALUATING)
    wins = [
        int(evaluate(setup, learner.agent, games, seed + index).won.sum())
        for index, setup in enumerate(recipe.setups())
    ]
    rate = statistics.rate(sum(wins), games * len(wins))
    return {"steps": learner.num_timesteps, **rate.columns("win_rate")}


def _evaluation_is_due(recipe: Recipe, curve: list[Record], steps: int, points: int) -> bool:
    """At the start, at the end, and on entering each of the equal stretches between."""
    if not curve:
        return True
    last, stretch = int(curve[-1]["steps"]), ceil(recipe.steps / points)
    return steps // stretch > last // stretch or last < recipe.steps <= steps


def kept_point(recipe: Recipe, curve: list[Record]) -> Record:
    """The point whose weights are kept: the last or, since PPO may unlearn what was imitated, for facts the best."""
    return max(reversed(curve), key=lambda point: point["win_rate"]) if recipe.network == "facts" else curve[-1]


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
    title = f"{recipe.game}, {recipe.players} players"
    plot = plots.as_png(plots.curves({"policy": history.curve}, "steps", "training steps", title))
    return {
        CURVE: as_csv(history.curve, list(history.curve[-1])),
        "curve.png": plot,
        **policy_files(recipe.setups()[0], recipe.network, weights, record),
    }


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
        The learning curve. Each point has `steps`, `cpu_seconds`, and `win_rate` with its interval.

    Raises:
        ValueError: If the folder holds a different run, or one that cannot resume.
    """
    if device != "auto" and torch.device(device).type == "cuda" and not torch.cuda.is_available():
        raise ValueError(f"the device {device} was asked for, and torch finds no GPU; use cpu or auto")
    folder, record = Path(folder).expanduser(), new_record(FORMAT, recipe.identity()) | {"recipe": asdict(recipe)}
    migrate = partial(migrate_training, folder, record, recipe.setups()[0])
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
        best, history = _learn(recipe, store, device, points)
        store.finish(_output(recipe, store.record["command"], best, history))
        return history.curve


def _finished_curve(recipe: Recipe, store: Store) -> list[Record]:
    """Nothing if a finished run's files are damaged, since its checkpoint can then make them again."""
    with suppress(OSError, ValueError):
        if store.is_finished and load_policy(store.folder, recipe.setups()[0]):
            store.require_unchanged(".csv")
            return read_csv(store.folder / CURVE)
    return []


def _learn(recipe: Recipe, store: Store, device: str, points: int) -> tuple[dict[str, torch.Tensor], History]:
    """Trains to the end, saving as it goes. Returns the weights to keep."""
    console, started, checkpoint = Console(stderr=True), time.process_time(), store.work / CHECKPOINT
    with ExitStack() as stack:
        learner = LEARNERS[recipe.network](recipe, seed_for(recipe, LEARNING), device)
        best: dict[str, torch.Tensor] = {}
        history = History()
        if checkpoint.exists():
            best, history = load_checkpoint(checkpoint, learner)
            learner.set_random_seed(seed_for(recipe, LEARNING, history.steps))
            console.print(f"Resuming at step {history.steps:,} of {recipe.steps:,}.")
        else:
            learner.start(seed_for(recipe, STANDARDISING))
        logs = set(store.work.glob(f"{LOGS}/*"))
        learner.set_logger(logger := configure(str(store.work / LOGS), ["tensorboard"]))
        # TensorBoard names its own files, so those that have appeared are ours.
        store.own([CHECKPOINT, *(f"{LOGS}/{path.name}" for path in set(store.work.glob(f"{LOGS}/*")) - logs)])
        stack.callback(logger.close)
        started -= history.cpu_seconds
        progress = stack.enter_context(Progress(console=console))
        bar, saved = progress.add_task("Training", total=recipe.steps), time.monotonic()
        stage = -1
        while True:
            steps = learner.num_timesteps
            due = _evaluation_is_due(recipe, history.curve, steps, points)
            if due:
                history.curve.append(
                    {**_evaluate(recipe, learner), "cpu_seconds": round(time.process_time() - started, 1)}
                )
                logger.record("evaluation/win_rate", history.curve[-1]["win_rate"])
                logger.dump(steps)
                if kept_point(recipe, history.curve) is history.curve[-1]:
                    best = {name: tensor.clone() for name, tensor in learner.weights().items()}
            if due or time.monotonic() - saved > CHECKPOINT_SECONDS:
                history.steps, history.cpu_seconds, saved = steps, time.process_time() - started, time.monotonic()
                save_checkpoint(checkpoint, learner, best, history)
            progress.update(bar, completed=steps, description=f"Training, winning {history.curve[-1]['win_rate']:.0%}")
            if steps >= recipe.steps:
                return best, history
            if due and steps:  # untrained weights are no policy
                store.save(_output(recipe, store.record["command"], best, history))
            if stage != recipe.stage_at(steps):
                stage = recipe.stage_at(steps)
                learner.batch.deal_from(recipe.setups(stage))
            learner.learn_from_one_rollout()
