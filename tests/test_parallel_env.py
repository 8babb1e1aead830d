"""PettingZoo's Parallel API, and the form with a plain Box observation."""

import pickle
from functools import partial
from importlib import import_module

import numpy as np
import pettingzoo
import pytest
from gymnasium import spaces
from pettingzoo import test as pettingzoo_tests

import cardcoop_env as cc
from cardcoop_env import splitting_stacks_v0

both_forms = pytest.mark.parametrize("mask_in_info", [False, True])


@both_forms
def test_api(game, mask_in_info):
    version = cc.spec(game).version
    env = import_module(f"cardcoop_env.{game}_v{version}").parallel_env(mask_in_info=mask_in_info)
    for agent in env.possible_agents:
        env.action_space(agent).seed(0)
    pettingzoo_tests.parallel_api_test(env, num_cycles=100)
    if hasattr(pettingzoo, "make"):  # since 1.27
        assert type(pettingzoo.make("parallel", f"cardcoop/{game}-v{version}")) is type(env)


@both_forms
def test_seeding(mask_in_info):
    pettingzoo_tests.parallel_seed_test(partial(splitting_stacks_v0.parallel_env, mask_in_info=mask_in_info))


@both_forms
@pytest.mark.parametrize("settings", [{"reward": "shaped"}, {"max_steps": 4, "relabel": True}])
def test_each_seat_gets_what_it_would_in_turns(mask_in_info, settings):
    env = splitting_stacks_v0.parallel_env(mask_in_info=mask_in_info, **settings)
    twin = cc.make("splitting_stacks", **settings)
    observations, infos = env.reset(seed=1)
    twin.reset(seed=1)
    while True:
        mover = None if twin.over else twin.agent_selection
        for agent in twin.possible_agents:
            seen, ours = twin.observe(agent), observations[agent]
            vector, mask = (ours, infos[agent]["action_mask"]) if mask_in_info else ours.values()
            expected = twin.setup.layout.scaled(seen["observation"]) if mask_in_info else seen["observation"]
            assert np.array_equal(vector, expected) and ours in env.observation_space(agent)
            assert np.array_equal(mask, seen["action_mask"] if agent == mover else np.arange(len(mask)) == 0)
            assert infos[agent]["to_move"] == (agent == mover)
        assert np.array_equal(env.state(), twin.state())
        if twin.over:
            break
        env = pickle.loads(pickle.dumps(env))
        env.action_space(mover).seed(len(twin.history))
        twin.step(action := env.action_space(mover).sample())
        observations, *paid, infos = env.step(dict.fromkeys(env.agents, "ignored") | {mover: action})
        assert paid == [twin.rewards, twin.terminations, twin.truncations]
    assert not env.agents
    with pytest.raises(RuntimeError, match="over"):
        env.step({})


def test_the_mover_must_give_a_legal_action():
    env = splitting_stacks_v0.parallel_env()
    illegal = env.reset(seed=0)[0]["player_0"]["action_mask"].argmin()
    for actions in {"player_1": 0}, {"player_0": illegal}:
        with pytest.raises(cc.IllegalActionError, match="player_0"):
            env.step(actions)
    assert not env.aec_env.history


def test_the_plain_form_in_turns():
    plain = partial(splitting_stacks_v0.env, mask_in_info=True)
    pettingzoo_tests.api_test(plain(), num_cycles=60)
    pettingzoo_tests.seed_test(plain, num_cycles=30)
    env, twin = plain(scale=False), splitting_stacks_v0.env()
    env.reset(seed=0), twin.reset(seed=0)
    for copy in env, env.clone(), env.resample("player_0", 1):
        observation, *_, info = copy.last()
        assert isinstance(copy.observation_space("player_0"), spaces.Box)
        assert all(map(np.array_equal, (observation, info["action_mask"]), twin.last()[0].values()))
        assert not copy.infos["player_1"]["action_mask"].any()
    with pytest.raises(ValueError, match="mask_in_info"):
        splitting_stacks_v0.env(scale=True)
