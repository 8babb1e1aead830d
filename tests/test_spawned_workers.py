"""A game of one's own, which is not installed, in workers that start as they do on macOS and Windows."""

import multiprocessing
from importlib import import_module
from pathlib import Path

import cloudpickle
import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

import cardcoop_env as cc
from tests.commands import cardcoop

pytestmark = pytest.mark.xdist_group("spawned workers")

TEAM = """
from cardcoop_env.authoring import has, legal_among, rule

@rule
def choose(seen, legal, weights):
    for action in range(32):
        if has(legal_among(legal, 0, 32), action):
            return action
    return 0
"""
REGISTERING = """
import cardcoop_agents, cardcoop_env, {name}

cardcoop_env.register({name}.SPEC)
cardcoop_agents.register_team("{name}", "{name}_team")
"""


@pytest.fixture
def new_game(scratch, monkeypatch):
    def write(name):
        cardcoop("new", name)
        Path(f"{name}_team.py").write_text(TEAM)
        Path(f"{name}_registering.py").write_text(REGISTERING.format(name=name))
        monkeypatch.syspath_prepend(scratch)

    return write


def test_gymnasiums_workers_play_the_game_with_its_team(new_game):
    new_game("afar")
    name, settings = "afar_registering:cardcoop/afar-v0", {"seat": 1, "partners": "scripted"}
    there = gymnasium.make_vec(name, 1, "async", {"context": "spawn"}, **settings)
    here = gymnasium.make(name, **settings)
    assert np.array_equal(there.reset(seed=4)[0][0], here.reset(seed=4)[0])
    there.close()
    assert EnvSpec.from_json(here.spec.to_json()).kwargs["game"] == "afar-v0"


def test_pettingzoos_makers_bring_the_game_with_them(new_game):
    new_game("abroad")
    spec = cc.register(import_module("abroad").SPEC)
    module = cc.abroad_v0
    makers = module.env, module.parallel_env, lambda: module.env(), lambda: cc.make(spec)
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for make in makers:
            # Libraries send a worker its maker with cloudpickle. The worker imports nothing of this test.
            program = "__import__('pickle').loads(make)().metadata['name']"
            assert pool.apply(eval, (program, {"make": cloudpickle.dumps(make)})) == "abroad_v0"
