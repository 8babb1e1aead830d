import json
import pickle
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch

import cardcoop_env as cc
from cardcoop_agents import make_agent
from cardcoop_agents.policy import policy_files, policy_folder, trained_agent
from cardcoop_env import files
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.statistics import rate
from cardcoop_experiments.store.sheets import read_csv
from cardcoop_experiments.training.checkpoint import is_whole
from cardcoop_experiments.training.facts import FactsLearner
from cardcoop_experiments.training.recipe import recipe_for
from cardcoop_experiments.training.train import train
from tests.commands import cardcoop, refused, rows_of

STACKS = cc.Setup("splitting_stacks")
PUBLISHED = Path(__file__).parents[1] / "experiments/results/study"


KILLED_MIDWAY = """
import functools, signal
from cardcoop_experiments.cli import main
from cardcoop_experiments.training import recipe
from cardcoop_experiments.training.facts import FactsLearner

def learn(learner, as_usual=FactsLearner.learn_from_one_rollout):
    return as_usual(learner) if learner.num_timesteps < 30_000 else signal.raise_signal(signal.SIGKILL)

FactsLearner.learn_from_one_rollout = learn
recipe.recipe_for = functools.partial(recipe.recipe_for, evaluation_games=150)
main()
"""


@pytest.fixture
def short_evaluations(monkeypatch):
    """In so short a run, the curve's games would take far longer than the training."""
    monkeypatch.setattr("cardcoop_experiments.training.recipe.recipe_for", partial(recipe_for, evaluation_games=150))


@pytest.mark.usefixtures("short_evaluations")
def test_training_learns_from_scratch_and_resumes_after_a_kill(tmp_path):
    command = "train", "splitting_stacks", "--steps", 160_000, "--out", tmp_path
    assert subprocess.run([sys.executable, "-c", KILLED_MIDWAY, *map(str, command)]).returncode == -signal.SIGKILL
    early = rows_of(tmp_path / "curve.csv")
    assert "different training run" in refused(*command, "--seed", 1)
    assert "Resuming at step" in cardcoop(*command).errors
    curve = rows_of(tmp_path / "curve.csv")
    assert curve[: len(early)] == early
    assert len(early) < len(curve)
    card = json.loads((tmp_path / "policy.json").read_text())
    assert (card["began_by_imitation"], card["seed"], card["steps"] >= 160_000) == (False, 0, True)
    assert list(tmp_path.glob("tensorboard/events.*"))
    assert (tmp_path / "curve.png").exists()
    assert evaluate(STACKS, "random", 1000).win_rate < 0.15 < 0.6 < evaluate(STACKS, str(tmp_path), 1000).win_rate


@pytest.mark.usefixtures("short_evaluations")
def test_imitation_with_a_curriculum_and_a_mix_of_variants(tmp_path):
    mix = "--labelled", "--curriculum", "hand_size=2,3", "--imitate", 1
    cardcoop("train", "splitting_stacks", "--steps", 40_000, *mix, "--out", tmp_path)
    assert json.loads((tmp_path / "policy.json").read_text())["began_by_imitation"]
    assert evaluate(STACKS, str(tmp_path), 1000).win_rate > 0.6


def test_a_curriculum_runs_over_the_first_half():
    recipe = recipe_for("splitting_stacks", steps=1000, curriculum={"hand_size": [1, 2]})
    sizes = [recipe.setups(recipe.stage_at(steps))[0].options["hand_size"] for steps in (0, 249, 250, 499, 500, 999)]
    assert sizes == [1, 1, 2, 2, 4, 4]


@pytest.mark.parametrize("name", ["splitting_stacks", "card_combat"])
def test_numpy_plays_the_network_that_torch_trained(name, tmp_path):
    learner = FactsLearner(recipe_for(name, games=16, minibatch=128), seed=0, device="cpu")
    learner.start(0)
    learner.learn(512)
    setup, step = learner.batch.setup, learner.batch.observe()
    weights = {key: value.numpy() for key, value in learner.policy.actor.state_dict().items()}
    files.replace({tmp_path / name: content for name, content in policy_files(setup, "facts", weights, {}).items()})
    logits = trained_agent(setup, folder=tmp_path).logits(step.observation, step.action_mask)
    inputs = torch.as_tensor(np.concatenate(step[:2], axis=1))
    expected = learner.policy.log_probs_and_values(inputs)[0].exp().detach().numpy()
    assert np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("agent", ["ppo", "selfplay"])
def test_the_shipped_policy_plays_as_published(game, agent):
    spec = cc.spec(game)
    if spec.kind != "cooperative":
        with pytest.raises(ValueError, match=r"cardcoop train|nothing to win"):
            make_agent(agent, cc.Setup(game))
        return
    folder = policy_folder(cc.Setup(game), agent)
    assert sum(path.stat().st_size for path in folder.iterdir()) < 1_000_000
    card = json.loads((folder / "policy.json").read_text())
    assert card["cpu_seconds"] < 15 * 60
    assert card["command"].startswith(f"cardcoop train {game} ")
    assert agent == "ppo" or (card["network"], card["began_by_imitation"]) == ("symmetric", False)
    rows = read_csv(PUBLISHED / ("agents" if agent == "ppo" else agent) / "results.csv")
    published = next(row for row in rows if (row["game"], row["variant"], row["agent"]) == (game, "base", agent))
    games = min(600, 40_000 // round(published["mean_steps"]))
    now = rate(int(evaluate(cc.Setup(game), agent, games, seed=1).won.sum()), games)
    assert now.low <= published["ci_high"]
    assert now.high >= published["ci_low"]


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"game_version": 9}, "game_version 9"),
        ({"layout_hash": "0"}, "layout_hash"),
        ({"players": 4}, "players 4"),
        ({"format": 3}, "format 1, 2, 3 or 4"),
        ({"sha256": "0"}, "checksum"),
    ],
)
def test_a_policy_for_something_else_is_refused(change, hint, tmp_path):
    folder = shutil.copytree(policy_folder(STACKS), tmp_path / "policy")
    (folder / "policy.json").write_text(json.dumps(json.loads((folder / "policy.json").read_text()) | change))
    with pytest.raises(ValueError, match=hint):
        make_agent(str(folder), STACKS)


def test_a_pickle_is_not_loaded_as_weights(tmp_path):
    folder = shutil.copytree(policy_folder(STACKS), tmp_path / "policy")
    (folder / "policy.safetensors").write_bytes(pickle.dumps({"weights": 1}))
    with pytest.raises(ValueError, match="damaged"):
        make_agent(str(folder), STACKS)


def test_without_torch_policies_play_and_training_says_what_to_install(tmp_path):
    def without_torch(*arguments):
        script = (
            "from importlib.machinery import PathFinder; find = PathFinder.find_spec;"
            "PathFinder.find_spec = lambda name, *rest: None if name == 'torch' else find(name, *rest);"
            "from cardcoop_experiments.cli import main; main()"
        )
        return subprocess.run([sys.executable, "-c", script, *arguments], cwd=tmp_path, capture_output=True, text=True)

    assert without_torch("benchmark", "splitting_stacks", "--agent", "ppo", "--games", "20").returncode == 0
    for command in ("train", "shamus", "--out", "run"), ("benchmark", "shamus", "--agent", "selfplay"):
        ran = without_torch(*command)
        assert (ran.returncode, "[train]" in ran.stderr, len(ran.stderr.splitlines())) == (2, True, 1)


TINY = {"steps": 1024, "games": 16, "rollout": 8, "minibatch": 64, "evaluation_games": 8}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_each_stage_of_a_curriculum_is_dealt(tmp_path, monkeypatch):
    limits, learn = [], FactsLearner.learn

    def learn_and_look(learner, *arguments, **keywords):
        learn(learner, *arguments, **keywords)
        limits.append(
            set(learner.batch.setup.layout.decode(learner.batch.observe().observation)["hand_limit"].tolist())
        )

    monkeypatch.setattr(FactsLearner, "learn", learn_and_look)
    train(recipe_for("splitting_stacks", options={"max_steps": 4}, curriculum={"hand_limit": [5, 6]}, **TINY), tmp_path)
    assert limits == [{5}] * 2 + [{6}] * 2 + [{8}] * 4


def test_a_finished_policy_outlives_its_checkpoint_and_a_failed_overwrite(tmp_path, monkeypatch):
    recipe, other = (recipe_for("splitting_stacks", seed=seed, **TINY) for seed in range(2))
    curve = train(recipe, tmp_path)
    (tmp_path / "checkpoint.safetensors").unlink()
    (tmp_path / "tensorboard/mine.txt").write_text("mine")
    before = contents(tmp_path)
    assert [point["steps"] for point in train(recipe, tmp_path)] == [point["steps"] for point in curve]
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(FactsLearner, "learn", Mock(side_effect=KeyboardInterrupt))
        train(other, tmp_path, overwrite=True)
    assert contents(tmp_path) == before
    train(other, tmp_path, overwrite=True)
    assert json.loads((tmp_path / "policy.json").read_text())["seed"] == 1
    assert make_agent(str(tmp_path), STACKS)
    assert (tmp_path / "tensorboard/mine.txt").exists()
    assert not (tmp_path / ".next").exists()


RELEASED = "train", "controlled_infection", "--steps", 40_000, "--out"


@pytest.fixture
def half_trained(scratch):
    return shutil.copytree(Path(__file__).parent / "stored/training-format-1", scratch / "ppo")


def test_a_released_checkpoint_resumes_and_the_suggested_command_names_the_folder(half_trained):
    ran = cardcoop(*RELEASED, "ppo")
    assert "Resuming at step" in ran.errors
    assert ran.out.endswith("--agent ./ppo\n")
    assert "could mean two agents" in refused("benchmark", "controlled_infection", "--agent", "ppo")
    setup = cc.Setup("controlled_infection")
    ours, theirs = (evaluate(setup, name, 200).steps for name in ("builtin:ppo", "./ppo"))
    assert not np.array_equal(ours, theirs)
    stored = (half_trained / "checkpoint.safetensors").read_bytes()
    (half_trained / "checkpoint.safetensors").write_bytes(stored[:-40] + bytes(byte ^ 1 for byte in stored[-40:]))
    assert not is_whole(half_trained / "checkpoint.safetensors")


@pytest.mark.parametrize(
    "damage", [None, lambda stored: stored[:-9], lambda stored: stored.replace(b"curve", b"curbe")]
)
def test_a_missing_or_garbled_checkpoint_gets_one_line_and_the_policy_stays(half_trained, damage):
    checkpoint = half_trained / "checkpoint.safetensors"
    checkpoint.write_bytes(damage(checkpoint.read_bytes())) if damage else checkpoint.unlink()
    before = contents(half_trained)
    assert "cannot resume" in refused(*RELEASED, half_trained)
    assert contents(half_trained).items() >= before.items()


def test_a_gpu_that_is_not_there_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert "no GPU" in refused("train", "splitting_stacks", "--device", "cuda", "--out", tmp_path / "run")
    assert not list(tmp_path.iterdir())
