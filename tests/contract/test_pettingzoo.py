"""PettingZoo's own tests. Warnings are errors throughout this suite."""

from importlib import import_module

import pettingzoo
from pettingzoo import test as pettingzoo_tests

import cardcoop_env as cc
from cardcoop_env.adapters.pettingzoo import make_from


def seeded(env):
    """PettingZoo's tests would otherwise play other games on each run."""
    env.reset(seed=0)
    for seat, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(seat)
    return env


def test_api(setup):
    pettingzoo_tests.api_test(seeded(make_from(setup)), num_cycles=60)


def test_seeding(setup):
    pettingzoo_tests.seed_test(lambda: make_from(setup), num_cycles=30)


def test_rendering(game):
    pettingzoo_tests.render_test(lambda render_mode: seeded(cc.make(game, render_mode=render_mode)))


def test_the_game_is_registered(game):
    spec = cc.spec(game)
    players = spec.players[-1]
    assert pettingzoo.make("aec", f"cardcoop/{game}-v{spec.version}", num_players=players).max_num_agents == players
    assert import_module(f"cardcoop_env.{game}_v{spec.version}").env(num_players=players).max_num_agents == players
