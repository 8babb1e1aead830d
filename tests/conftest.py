"""Any test with a `game` or `setup` argument runs over every game. `--game NAME` narrows that to one."""

import os

os.environ.setdefault("MPLBACKEND", "Agg")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import settings

import cardcoop_env as cc
from tests.support import setups_of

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
        cases = [case(setup, game, name) for game in games for name, setup in setups_of(game).items()]
        metafunc.parametrize("setup", cases)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.parent.name == "games":
            item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


@pytest.fixture
def rewrite(request):
    return request.config.getoption("rewrite")
