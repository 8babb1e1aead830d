"""The native vector environment against Gymnasium's own, which define the contract."""

import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

import cardcoop_env as cc

ID = "cardcoop/splitting_stacks-v0"


def made(mode, how, size=3, name=ID, **settings):
    if how == "native":
        return gymnasium.make_vec(name, size, autoreset_mode=mode, **settings)
    return gymnasium.make_vec(name, size, how, vector_kwargs={"autoreset_mode": mode}, **settings)


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(ours, dict):
        assert set(ours) == set(theirs)
        for key in ours:
            assert_same(ours[key], theirs[key])
    elif isinstance(ours, tuple) or getattr(ours, "dtype", None) == np.dtype(object):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)


def play_alike(ours, theirs, steps):
    """Returns how many games ended."""
    ours.action_space.seed(0)
    endings = 0
    for _ in range(steps):
        actions = ours.action_space.sample()
        assert_same(step := ours.step(actions), theirs.step(actions))
        assert_same(ours.render(), theirs.render())
        ended = step[2] | step[3]
        endings += ended.sum()
        if ended.any() and ours.metadata["autoreset_mode"] == AutoresetMode.DISABLED:
            assert_same(*(envs.reset(options={"reset_mask": ended}) for envs in (ours, theirs)))
    return endings


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("how", "settings"),
    [
        ("async", {"max_steps": 20}),
        ("sync", {"partners": ["casual", "random"], "reward": "shaped", "max_steps": 20, "render_mode": "ansi"}),
        ("sync", {"num_players": 2, "reward": "shaped", "partners": "random", "hand_size": 1}),
        ("sync", {"seat": "all", "max_steps": 8, "render_mode": "ansi"}),
        ("sync", {"seat": 2, "max_episode_steps": 3, "disable_env_checker": True, "reward": "shaped"}),
        ("sync", {"name": "cardcoop/card_combat-v0", "partners": "random", "max_episode_steps": 9}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_the_same_seeds_give_the_same_steps(mode, how, settings):
    ours, theirs = made(mode, "native", **settings), made(mode, how, **settings)
    for name in "observation_space", "action_space", "single_observation_space", "single_action_space", "metadata":
        assert getattr(ours, name) == getattr(theirs, name)
    assert_same(ours.reset(seed=[5, 9, 5]), theirs.reset(seed=[5, 9, 5]))
    endings = play_alike(ours, theirs, 25)
    some = np.array([True, True, False])
    assert_same(*(envs.reset(seed=[None, 4, 7], options={"reset_mask": some}) for envs in (ours, theirs)))
    endings += play_alike(ours, theirs, 25)
    assert_same(ours.reset(), theirs.reset())
    assert_same(ours.call("action_masks"), theirs.call("action_masks"))
    assert endings >= 3
    theirs.close()


@pytest.mark.parametrize("mode", AutoresetMode)
def test_settings_change_alike(mode):
    ours, theirs = (made(mode, how, partners="casual", max_steps=9, render_mode="ansi") for how in ("native", "sync"))
    for envs in ours, theirs:
        envs.reset(seed=[1, 2, 3])
        envs.set_attr("max_steps", [4, 7, 1000])
        envs.call("configure", variants=["late_split"])
    assert ours.get_attr("max_steps") == theirs.get_attr("max_steps") == (4, 7, 1000)
    assert play_alike(ours, theirs, 40) > 10


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("limit", [None, 2])
def test_an_int_seed_gives_each_slot_the_batchs_deals_and_skips_none(mode, limit):
    envs, twin = made(mode, "native", seat="all", scale=False, max_steps=5, max_episode_steps=limit), cc.make(ID[9:])
    seeds, numbers = [3, 3, 3], [0, 0, 0]

    def check(observations, started):
        for row in np.flatnonzero(started):
            twin.reset_to(seeds[row], row, numbers[row])
            assert np.array_equal(observations[row], twin.last()[0]["observation"])
            numbers[row] += 1

    check(envs.reset(seed=3)[0], [True] * 3)
    ended = np.zeros(3, bool)
    for count in range(30):
        if count == 13:
            seeds[1], numbers[1], ended[1], one = 8, 0, False, np.arange(3) == 1
            check(envs.reset(seed=8, options={"reset_mask": one})[0], one)
        observations, _, terminated, truncated, _ = envs.step(envs.action_masks().argmax(axis=1))
        earlier, ended = ended, terminated | truncated
        if mode == AutoresetMode.DISABLED and ended.any():
            observations = envs.reset(options={"reset_mask": ended})[0]
        check(observations, earlier if mode == AutoresetMode.NEXT_STEP else ended)
    assert min(numbers) >= 3


def test_a_finished_slot_shows_its_own_ending_and_nothing_of_the_next_game():
    envs = made("Disabled", "native", 2, seat=0, max_steps=1, render_mode="ansi")
    restarting = made("SameStep", "native", 2, seat=0, max_steps=1)
    actions = envs.reset(seed=0)[1]["action_mask"].argmax(axis=1)
    restarting.reset(seed=0)
    endings = np.stack(restarting.step(actions)[4]["final_obs"])
    assert np.array_equal(envs.step(actions)[0], endings)
    observations, _ = envs.reset(options={"reset_mask": np.array([True, False])})
    assert np.array_equal(observations[1], endings[1])
    assert envs.action_masks().any(axis=1).tolist() == [True, False]
    assert ["Game over" in text for text in envs.render()] == [False, True]
    with pytest.raises(RuntimeError, match=r"games \[1\] are over"):
        envs.step(actions)


def test_a_partner_given_as_an_object_can_tell_the_slots_apart():
    class Partner:
        def act(self, turn):
            started.extend(turn.slot[turn.first].tolist())
            return turn.action_mask.argmax(axis=1)

    started = []
    gymnasium.make_vec(ID, 3, seat=2, partners=Partner()).reset(seed=[1, 2, 3])
    assert started == [0, 1, 2]


def test_a_refused_call_changes_nothing():
    envs, twin = (made("NextStep", "native", max_steps=7) for _ in range(2))
    with pytest.raises(RuntimeError, match="reset"):
        envs.reset(options={"reset_mask": np.arange(3) == 0})
    assert_same(envs.reset(seed=0), twin.reset(seed=0))
    for _ in range(6):
        for error, keywords in [
            (ValueError, {"seed": [1, 2]}),
            (ValueError, {"seed": [1, 2, -3]}),
            (ValueError, {"seed": 1, "options": {"hands": [["2C"]]}}),
            (TypeError, {"options": {"reset_mask": [True] * 3}}),
            (ValueError, {"options": {"reset_mask": np.zeros(3, bool)}}),
        ]:
            with pytest.raises(error):
                envs.reset(**keywords)
        for actions in [[0, 0]] + [envs.action_masks().argmin(axis=1)] * int(envs.action_masks().any()):
            with pytest.raises(cc.IllegalActionError):
                envs.step(actions)
        play_alike(envs, twin, 1)
    with pytest.raises(ValueError, match="NextStep"):
        made("next", "native")


def test_observation_wrappers_accept_it():
    envs = wrappers.RecordEpisodeStatistics(wrappers.NormalizeObservation(gymnasium.make_vec(ID, 3, max_steps=9)))
    envs.reset(seed=0)
    for _ in range(12):
        envs.step(envs.action_space.sample())
    assert envs.episode_count >= 3


@pytest.mark.parametrize("vector", [False, True])
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_a_space_works_at_any_time_and_a_copied_environment_plays_on(vector, copied):
    env = made("Disabled", "native", 1) if vector else gymnasium.make(ID)
    env.action_space.seed(0)

    def check_space():
        stored, plain = pickle.dumps(env.action_space), copied(env.action_space)
        assert len(stored) < 1500 and b"cardcoop" not in stored
        assert type(plain) in (spaces.Discrete, spaces.MultiDiscrete) and plain == env.action_space
        assert plain.sample() in plain and env.action_space.sample() in plain

    check_space()
    env.reset(seed=0)
    twin, over = copied(env), False
    while not over:
        assert_same(step := env.step(env.action_space.sample()), twin.step(twin.action_space.sample()))
        over = step[2]
    check_space()


def test_a_vector_spec_survives_json():
    envs = made(AutoresetMode.NEXT_STEP, "native", partners=("casual", "random"), max_episode_steps=4)
    rebuilt = gymnasium.make_vec(EnvSpec.from_json(envs.spec.to_json()))
    assert_same(envs.reset(seed=0), rebuilt.reset(seed=0))
    assert play_alike(envs, rebuilt, 10)
    limited = gymnasium.make_vec(gymnasium.make(ID, max_episode_steps=1).spec, 2)
    assert limited.step(limited.reset(seed=0)[1]["action_mask"].argmax(axis=1))[3].all()


def test_the_id_with_the_package_needs_no_import(tmp_path):
    program = f"import gymnasium; gymnasium.make_vec('cardcoop_env:{ID}', 2, seat='all')"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
