"""A training run from top to bottom: learn, evaluate on other deals, keep the best, checkpoint, and plot."""

import json
import shutil
import time
from contextlib import ExitStack
from dataclasses import asdict
from math import ceil
from pathlib import Path

import torch
from rich.console import Console
from rich.progress import Progress
from stable_baselines3.common.logger import configure

from cardcoop_agents import Turn
from cardcoop_agents.policy import save_policy
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.streams import Purpose, key_for
from cardcoop_env.files import write_atomically
from cardcoop_experiments import plots, statistics
from cardcoop_experiments.difficulty.tables import Record, as_csv
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.runs.run import command_line, earlier_record, exclusive, versions
from cardcoop_experiments.training.checkpoint import History, load_checkpoint, save_checkpoint
from cardcoop_experiments.training.learner import Learner
from cardcoop_experiments.training.recipe import Recipe

FORMAT = 1
EVALUATIONS = 20
CHECKPOINT_SECONDS = 30
OUTPUTS = ("checkpoint.safetensors", "policy.safetensors", "policy.json", "curve.csv", "curve.png")
LEARNING, EVALUATING, STANDARDISING = range(3)


def _seed(recipe: Recipe, use: int, steps: int = 0) -> int:
    """Far from the small seeds that people evaluate on, and apart for each use."""
    return 2**31 + key_for(recipe.seed, Purpose.TRAINING, use, steps) % 2**31


def _claim(folder: Path, recipe: Recipe, overwrite: bool) -> Record:
    record = earlier_record(folder / "train.json", recipe.identity(), "training run", overwrite)
    if overwrite or not record:
        for name in OUTPUTS:
            (folder / name).unlink(missing_ok=True)
        shutil.rmtree(folder / "tensorboard", ignore_errors=True)
        record = {"format": FORMAT, "identity": recipe.identity(), "command": command_line(), "versions": versions()}
        write_atomically(folder / "train.json", json.dumps(record | {"recipe": asdict(recipe)}, indent=2) + "\n")
    return record


class _Greedy:
    """The learner as the saved policy will play."""

    def __init__(self, learner: Learner) -> None:
        self.policy = learner.policy

    @torch.no_grad()
    def act(self, turn: Turn) -> Array:
        inputs = torch.cat([torch.as_tensor(turn.observation), torch.as_tensor(turn.action_mask)], 1)
        return self.policy.judge(inputs)[0].argmax(1).cpu().numpy()


def _evaluate(learner: Learner) -> Record:
    """The win rate over the trained variants, always on the same deals, which training never sees."""
    recipe = learner.recipe
    games, seed = ceil(recipe.evaluation_games / len(recipe.variants)), _seed(recipe, EVALUATING)
    wins = [
        int(evaluate(setup, lambda setup, seed: _Greedy(learner), games, seed + index).won.sum())
        for index, setup in enumerate(recipe.setups())
    ]
    rate = statistics.rate(sum(wins), games * len(wins))
    return {"steps": learner.num_timesteps, **rate.columns("win_rate")}


def _evaluation_is_due(recipe: Recipe, curve: list[Record], steps: int) -> bool:
    """At the start, at the end, and on entering each of the equal stretches between."""
    if not curve:
        return True
    last, stretch = int(curve[-1]["steps"]), ceil(recipe.steps / EVALUATIONS)
    return steps // stretch > last // stretch or last < recipe.steps <= steps


def best_point(curve: list[Record]) -> Record:
    """The point whose weights are kept."""
    return max(reversed(curve), key=lambda point: point["win_rate"])


def _publish(folder: Path, recipe: Recipe, command: str, best: dict[str, torch.Tensor], history: History) -> None:
    record = {
        "command": command,
        "seed": recipe.seed,
        "steps": history.steps,
        "steps_of_kept_weights": best_point(history.curve)["steps"],
        "cpu_seconds": round(history.cpu_seconds),
        "began_by_imitation": recipe.imitate > 0,
        "recipe": asdict(recipe),
    }
    save_policy(folder, recipe.setups()[0], {name: tensor.cpu().numpy() for name, tensor in best.items()}, record)
    write_atomically(folder / "curve.csv", as_csv(history.curve))
    figure = plots.curves(
        {"policy": history.curve}, "steps", "training steps", f"{recipe.game}, {recipe.players} players"
    )
    write_atomically(folder / "curve.png", plots.as_png(figure))


def train(recipe: Recipe, folder: str | Path, device: str = "auto", overwrite: bool = False) -> list[Record]:
    """Trains into the folder, or resumes the same run there, and returns the learning curve."""
    folder, console = Path(folder), Console(stderr=True)
    checkpoint = folder / "checkpoint.safetensors"
    torch.set_num_threads(1)  # the network is too small to gain from more
    with exclusive(folder), ExitStack() as stack:
        command, started = _claim(folder, recipe, overwrite)["command"], time.process_time()
        learner = Learner(recipe, _seed(recipe, LEARNING), device)
        best: dict[str, torch.Tensor] = {}
        history = History()
        if checkpoint.exists():
            best, history = load_checkpoint(checkpoint, learner)
            learner.set_random_seed(_seed(recipe, LEARNING, history.steps))
            console.print(f"Resuming at step {history.steps:,} of {recipe.steps:,}.")
        else:
            learner.standardise(_seed(recipe, STANDARDISING))
        learner.set_logger(configure(str(folder / "tensorboard"), ["tensorboard"]))
        stack.callback(learner.logger.close)
        started -= history.cpu_seconds
        progress = stack.enter_context(Progress(console=console))
        bar, saved = progress.add_task("Training", total=recipe.steps), time.monotonic()
        stage = -1
        while True:
            steps = learner.num_timesteps
            due = _evaluation_is_due(recipe, history.curve, steps)
            if due:
                history.curve.append(_evaluate(learner))
                learner.logger.record("evaluation/win_rate", history.curve[-1]["win_rate"])
                learner.logger.dump(steps)
                if best_point(history.curve) is history.curve[-1]:
                    best = {name: tensor.clone() for name, tensor in learner.policy.actor.state_dict().items()}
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
            learner.learn(recipe.games * recipe.rollout, reset_num_timesteps=False)
