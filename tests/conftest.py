"""Any test with a `game` or `setup` argument runs over every game. `--game NAME` narrows that to one."""

import gc
import os
import sys
from unittest import mock

os.environ.setdefault("MPLBACKEND", "Agg")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import settings

import cardcoop_env as cc
from cardcoop_agents import teams
from cardcoop_env import registry
from cardcoop_env.testing.positions import setups_of
from tests.example_games import HANABI

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=15, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--game", action="append", help="run the tests that cover every game on this one only")
    parser.addoption("--rewrite", action="store_true", help="rewrite the stored playthroughs and the generated tables")


def pytest_generate_tests(metafunc):
    games = metafunc.config.getoption("game") or cc.games()

    # One worker takes all of a game's tests, so that the game is compiled once.
    def case(value, game, name):
        return pytest.param(value, id=name, marks=pytest.mark.xdist_group(game))

    if "game" in metafunc.fixturenames:
        metafunc.parametrize("game", [case(game, game, game) for game in games])
    if "setup" in metafunc.fixturenames:
        named = ((game, *pair) for game in games for pair in setups_of(cc.spec(game)).items())
        cases = [case(setup, game, f"{game}-{name.replace(' players, ', '-')}") for game, name, setup in named]
        metafunc.parametrize("setup", cases)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.parent.name == "games":
            item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown():
    """Numba keeps millions of objects alive, and each full collection would walk through them all again."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def rewrite(request):
    return request.config.getoption("rewrite")


@pytest.fixture(autouse=True)
def own_registries(monkeypatch):
    """No test sees a game or a team that another registered."""
    monkeypatch.setattr(registry, "_specs", {**registry._specs})
    with mock.patch.dict(teams._homes()):
        yield


@pytest.fixture
def hanabi():
    """As if its package were installed."""
    cc.register(HANABI)
    teams.register_team("hanabi", "cardcoop_hanabi.team")


@pytest.fixture
def few_lengths(monkeypatch):
    """A benchmark measures the length of one game only. Going over a hundred in Python takes most of a short run."""
    monkeypatch.setattr("cardcoop_experiments.difficulty.spreads.MOST_STEPS", 0)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Works in an empty folder, and afterwards forgets the modules that came from there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]
