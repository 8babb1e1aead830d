"""No command gives the win rate of a game as it was before an edit, or scores half a training as a whole one."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from safetensors import safe_open

import cardcoop_env as cc
from cardcoop_agents.policy import load_policy, policy_files
from cardcoop_env import files
from cardcoop_experiments.store.records import game_identity, identity_of
from cardcoop_experiments.store.sheets import read_csv
from cardcoop_experiments.training.checkpoint import load_checkpoint
from cardcoop_experiments.training.recipe import recipe_for
from cardcoop_experiments.training.symmetric import SymmetricLearner
from cardcoop_experiments.training.train import train
from tests.commands import cardcoop, refused

pytestmark = pytest.mark.usefixtures("scratch")
STORED = Path(__file__).parent / "stored"


def edited(path, old, new):
    """Forgets the game, as the next command would."""
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    for name in "my_game", "elsewhere":
        sys.modules.pop(name, None)


def test_train_and_race_refuse_the_folder_of_a_game_that_has_been_edited():
    cardcoop("new", "my_game")
    training = "train", "my_game:SPEC", "--network", "symmetric", "--steps", 1000, "--out", "run"
    racing = "race", "my_game:SPEC", "--plain", 0.01, "--symmetric", 0.01, "--out", "race"
    for command in training, racing:
        assert "100.0%" not in cardcoop(*command).out
        assert "already holds" in cardcoop(*command).errors
    edited(Path("my_game/__init__.py"), "default=7, low=0", "default=16, low=0")  # no game can now be lost
    for command in training, racing:
        assert "before the game" in refused(*command)
        assert "100.0%" in cardcoop(*command, "--overwrite").out
    assert len(list(Path("race/runs").iterdir())) == 2


def test_an_edit_shows_in_a_games_identity_wherever_it_is_made():
    cardcoop("new", "my_game")
    game, other = Path("my_game/__init__.py"), Path("elsewhere.py")
    other.write_text("DISCARDS = 7")
    edited(game, "default=7, low=0", 'default=__import__("elsewhere").DISCARDS, low=0')
    identities = [game_identity(cc.Setup("my_game:SPEC"))]
    for path, old, new in (game, "", ""), (other, "7", "6"), (game, "TOO_MANY", "MANY"):
        edited(path, old, new)
        identities.append(game_identity(cc.Setup("my_game:SPEC")))
    assert [identities.index(identity) for identity in identities] == [0, 0, 2, 3]


def test_a_built_in_games_identity_stays_so_that_checkpoints_resume_in_later_releases():
    assert game_identity(cc.Setup("splitting_stacks")) == "4ed4404b3fa0626a"


@pytest.mark.parametrize(("rollouts", "said"), [(0, "has saved no policy yet"), (2, "256 of 1,024 steps")])
def test_the_suite_refuses_a_training_that_was_cut_short(rollouts, said, monkeypatch):
    recipe = recipe_for("rummy_4x4-easy", network="symmetric", steps=1024, games=16, rollout=8, evaluation_games=8)
    learn, allowed = SymmetricLearner.learn_from_one_rollout, iter(range(rollouts))

    def stopping(learner):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        learn(learner)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(SymmetricLearner, "learn_from_one_rollout", stopping)
        train(recipe, "run")
    scoring = "suite", "--agent", "run", "--task", "rummy_4x4-easy", "--track", "self-play", "--games", 10
    assert said in refused(*scoring)
    train(recipe, "run")
    assert not cardcoop(*scoring).errors


def test_other_commands_say_that_a_policy_is_unfinished():
    shutil.copytree(STORED / "training-format-1", "half")
    ran = cardcoop("benchmark", "controlled_infection", "--agent", "half", "--games", 10, "--out", "run")
    (note,) = json.loads(Path("run/run.json").read_text())["notes"]
    assert ("is not finished" in note, note in ran.errors, note in Path("run/report.html").read_text()) == (True,) * 3
    assert note in cardcoop("dataset", "controlled_infection", "--agent", "half", "--games", 1, "--out", "sets").errors


RELEASED = {
    "plain": {"network": "plain", "steps": 40_000, "width": 8},
    "symmetric": {"network": "symmetric", "steps": 80, "games": 4, "rollout": 4, "evaluation_games": 8},
}


@pytest.mark.xdist_group("controlled_infection")
@pytest.mark.parametrize("network", RELEASED)
def test_a_released_training_resumes_and_is_then_known_by_todays_identity(network, capsys):
    folder = shutil.copytree(STORED / f"training-format-2/{network}-cut-short", Path("run"))
    recipe, before = recipe_for("controlled_infection", **RELEASED[network]), read_csv(folder / "curve.csv")
    with pytest.raises(ValueError, match="different training run"):
        train(replace(recipe, seed=1), folder)
    curve = train(recipe, folder)
    assert "Resuming at step" in capsys.readouterr().err
    assert [point["steps"] for point in curve[: len(before)]] == [point["steps"] for point in before]
    assert curve[-1]["steps"] >= recipe.steps
    assert json.loads((folder / "train.json").read_text())["identity"] == recipe.identity()
    with safe_open(folder / "checkpoint.safetensors", "np") as checkpoint:
        assert checkpoint.metadata()["format"] == "2"


@pytest.mark.xdist_group("controlled_infection")
def test_the_weights_that_a_released_checkpoint_kept_are_those_of_its_policy():
    folder = STORED / "training-format-2/symmetric-cut-short"
    recipe = recipe_for("controlled_infection", **RELEASED["symmetric"])
    kept, _ = load_checkpoint(folder / "checkpoint.safetensors", SymmetricLearner(recipe, 0, "cpu"))
    _, weights = load_policy(folder, recipe.setups()[0])
    assert "players.0.move_features.sharing" in kept
    assert {name: one.tolist() for name, one in kept.items()} == {name: one.tolist() for name, one in weights.items()}


@pytest.mark.xdist_group("controlled_infection")
def test_a_released_training_that_finished_is_read_and_can_be_overwritten_whole():
    folder = shutil.copytree(STORED / "training-format-2/plain-finished", Path("run"))
    recipe, (log,) = recipe_for("controlled_infection", **RELEASED["plain"]), folder.glob("tensorboard/*")
    assert train(recipe, folder) == read_csv(STORED / "training-format-2/plain-finished/curve.csv")
    train(replace(recipe, steps=1), folder, overwrite=True)
    assert (log.exists(), len(read_csv(folder / "curve.csv"))) == (False, 2)


@pytest.mark.xdist_group("controlled_infection")
def test_a_folder_of_release_0_3_is_known_again_and_its_policy_reads_the_first_features(capsys):
    """That release had no `minutes` in a recipe, and no set of features among the weights."""
    recipe = recipe_for("controlled_infection", network="symmetric", steps=128, games=16, rollout=8, evaluation_games=8)
    setup, folder = recipe.setups()[0], Path("run")
    train(recipe, folder, points=1)
    record, weights = json.loads((folder / "train.json").read_text()), load_policy(folder, setup)[1]
    del record["recipe"]["minutes"], weights["_extra_state"]
    record["identity"] = identity_of(record["recipe"], [game_identity(setup)])
    older = {"train.json": json.dumps(record), **policy_files(setup, "symmetric", weights, {})}
    files.replace({folder / name: content for name, content in older.items()})
    assert load_policy(folder, setup)[1]["_extra_state"] == 1
    with pytest.raises(ValueError, match="different training run"):
        train(replace(recipe, seed=1), folder)
    train(recipe, folder)
    assert "already holds" in capsys.readouterr().err
