import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import cardcoop_env as cc
from cardcoop_agents import make_agent
from cardcoop_agents.policy import SHIPPED, PolicyAgent, save_policy
from cardcoop_experiments.difficulty.tables import read_csv
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.statistics import rate
from cardcoop_experiments.training.learner import Learner
from cardcoop_experiments.training.recipe import recipe_for
from tests.commands import COMMAND, cardcoop, refused, rows_of, running, wait_for

STACKS = cc.Setup("splitting_stacks")
PUBLISHED = Path(__file__).parents[1] / "experiments/results/study/labels/results.csv"


def test_training_learns_from_scratch_and_resumes_after_a_kill(tmp_path):
    command = "train", "splitting_stacks", "--steps", 160_000, "--out", tmp_path
    with running(*COMMAND, *command):
        wait_for(lambda: (tmp_path / "curve.csv").exists() and len(rows_of(tmp_path / "curve.csv")) >= 3)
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
    learner = Learner(recipe_for(name, games=16, minibatch=128), seed=0, device="cpu")
    learner.standardise(0)
    learner.learn(512)
    setup, step = learner.batch.setup, learner.batch.observe()
    save_policy(tmp_path, setup, {key: value.numpy() for key, value in learner.policy.actor.state_dict().items()}, {})
    logits = PolicyAgent(setup, folder=tmp_path).logits(step.observation, step.action_mask)
    expected = learner.policy.judge(torch.as_tensor(np.concatenate(step[:2], axis=1)))[0].exp().detach().numpy()
    assert np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True) == pytest.approx(expected, abs=1e-5)


def test_the_shipped_policy_plays_as_published(game):
    spec = cc.spec(game)
    if spec.kind != "cooperative":
        with pytest.raises(ValueError, match=r"cardcoop train|nothing to win"):
            make_agent("ppo", cc.Setup(game))
        return
    folder = SHIPPED / f"{game}-{spec.default_players}"
    assert sum(path.stat().st_size for path in folder.iterdir()) < 1_000_000
    assert {"command", "seed", "steps", "cpu_seconds", "began_by_imitation"} <= set(
        json.loads((folder / "policy.json").read_text())
    )
    (published,) = (
        row for row in read_csv(PUBLISHED) if (row["game"], row["variant"], row["agent"]) == (game, "base", "ppo")
    )
    now = rate(int(evaluate(cc.Setup(game), "ppo", 600, seed=1).won.sum()), 600)
    assert now.low <= published["ci_high"]
    assert now.high >= published["ci_low"]


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"game_version": 9}, "game_version 9"),
        ({"layout_hash": "0"}, "layout_hash"),
        ({"players": 4}, "players 4"),
        ({"format": 2}, "format 1"),
        ({"sha256": "0"}, "checksum"),
    ],
)
def test_a_policy_for_something_else_is_refused(change, hint, tmp_path):
    folder = shutil.copytree(SHIPPED / "splitting_stacks-3", tmp_path / "policy")
    (folder / "policy.json").write_text(json.dumps(json.loads((folder / "policy.json").read_text()) | change))
    with pytest.raises(ValueError, match=hint):
        make_agent(str(folder), STACKS)


def test_a_pickle_is_not_loaded_as_weights(tmp_path):
    folder = shutil.copytree(SHIPPED / "splitting_stacks-3", tmp_path / "policy")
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
    ran = without_torch("train", "splitting_stacks", "--out", "run")
    assert (ran.returncode, "[train]" in ran.stderr, len(ran.stderr.splitlines())) == (2, True, 1)
