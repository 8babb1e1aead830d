"""A training run from top to bottom: learn, evaluate on other deals, checkpoint, and plot."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from math import ceil
from pathlib import Path

import torch
from rich.console import Console
from rich.progress import Progress
from stable_baselines3.common.logger import configure

from cardcoop_agents.policy import policy_files
from cardcoop_env import files
from cardcoop_env.core.streams import Purpose, key_for
from cardcoop_experiments import plots, statistics
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.reports.sheets import Record, as_csv
from cardcoop_experiments.training.checkpoint import History, load_checkpoint, save_checkpoint
from cardcoop_experiments.training.facts import FactsLearner
from cardcoop_experiments.training.folder import CHECKPOINT, LOGS, TrainingFolder, training_folder
from cardcoop_experiments.training.learner import Learner
from cardcoop_experiments.training.plain import PlainLearner
from cardcoop_experiments.training.recipe import Recipe
from cardcoop_experiments.training.symmetric import SymmetricLearner

LEARNERS: dict[str, Callable[[Recipe, int, str], Learner]] = {
    "plain": PlainLearner,
    "symmetric": SymmetricLearner,
    "facts": FactsLearner,
}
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


def _publish(folder: Path, recipe: Recipe, command: str, best: dict[str, torch.Tensor], history: History) -> None:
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
    output = {
        "curve.csv": as_csv(history.curve, list(history.curve[-1])),
        "curve.png": plot,
        **policy_files(recipe.setups()[0], recipe.network, weights, record),
    }
    files.replace({folder / name: content for name, content in output.items()})


def train(
    recipe: Recipe, folder: str | Path, device: str = "auto", overwrite: bool = False, points: int = 20
) -> list[Record]:
    """Trains into the folder, or resumes the same run there, and returns a curve of about so many points."""
    if device != "auto" and torch.device(device).type == "cuda" and not torch.cuda.is_available():
        raise ValueError(f"the device {device} was asked for, and torch finds no GPU; use cpu or auto")
    torch.set_num_threads(1)  # the network is too small to gain from more
    with training_folder(Path(folder).expanduser(), recipe, overwrite) as place:
        return place.finished_curve() or _learn(recipe, place, device, points)


def _learn(recipe: Recipe, place: TrainingFolder, device: str, points: int) -> list[Record]:
    folder, console, started = place.path, Console(stderr=True), time.process_time()
    checkpoint, command = folder / CHECKPOINT, place.record["command"]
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
        with place.noting_logs():
            learner.set_logger(logger := configure(str(folder / LOGS), ["tensorboard"]))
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
            if due or steps >= recipe.steps:
                _publish(folder, recipe, command, best, history)
            progress.update(bar, completed=steps, description=f"Training, winning {history.curve[-1]['win_rate']:.0%}")
            if steps >= recipe.steps:
                return history.curve
            if stage != recipe.stage_at(steps):
                stage = recipe.stage_at(steps)
                learner.batch.deal_from(recipe.setups(stage))
            learner.learn_from_one_rollout()
