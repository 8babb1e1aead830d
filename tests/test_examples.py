"""Each training example runs from start to end, where its library is installed."""

import os
import re
import runpy
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

import cardcoop_env as cc
from cardcoop_experiments import evaluate
from tests.example_games import TASK_TRICKS

EXAMPLES = Path(__file__).parents[1] / "examples"
BRIEFLY = ["controlled_infection-easy", "--steps", "8192", "--games", "50"]
REPORT = r"8,\d{3} steps in .*\ntrained: wins [\d.]+% of 50 games\nrandom: wins [\d.]+% of 50 games\n$"


@pytest.mark.filterwarnings("ignore:::torchrl", "ignore:::torch", "ignore:::tensordict")
@pytest.mark.parametrize("name", ["torchrl", "torchrl_mappo", "q_learning"])
def test_those_that_need_no_other_environment(name, monkeypatch, capsys):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr(sys, "argv", [name, *BRIEFLY])
    runpy.run_path(str(EXAMPLES / f"train_{name}.py"))
    assert re.search(REPORT, capsys.readouterr().out)


@pytest.mark.xdist_group("task_tricks")
def test_the_greedy_player_of_task_tricks_beats_random_play(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    greedy, setup = import_module("greedy_tricks").Greedy, cc.Setup(TASK_TRICKS)
    assert evaluate(setup, greedy, 200).win_rate > 2 * evaluate(setup, "random", 200).win_rate


@pytest.mark.parametrize("name", ["tianshou", "rllib", "agilerl"])
def test_the_others(name, tmp_path):
    if not find_spec("ray" if name == "rllib" else name):
        pytest.skip(f"`make libraries` installs {name} and runs this")
    # In a process of its own, since Ray must be told to start no cluster before it is imported.
    command = [sys.executable, EXAMPLES / f"train_{name}.py", *BRIEFLY]
    ran = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"HOME": str(tmp_path)}, capture_output=True, text=True
    )
    assert re.search(REPORT, ran.stdout), ran.stderr
