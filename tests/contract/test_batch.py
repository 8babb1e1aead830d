import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cardcoop_env as cc
from cardcoop_agents import Turn, make_agent
from cardcoop_agents.teams.facts import legal_moves_with_facts
from cardcoop_env.adapters.pettingzoo import make_from
from tests.support import all_combinations, dealt, is_over, moves, positions


def assert_same_steps(first, second, rows=slice(None)):
    for name, one, other in zip(first._fields, first, second, strict=True):
        assert np.array_equal(one[rows], other[rows]), name


def assert_sound_play(setup, games, steps):
    """Half the slots play at random and half by script, and every position is within bounds and has a move."""
    batch = cc.Batch(setup, games, seed=0)
    scripted = make_agent("scripted", setup)
    step, slots = batch.reset(), np.arange(games)
    assert not step.terminated.any()
    for index in range(steps):
        assert step.action_mask.any(axis=1).all()
        for seen in step.observation, step.final_observation[step.outcome != 0]:
            assert ((setup.layout.low <= seen) & (seen <= setup.layout.high)).all()
        if index % 25 == 0:
            assert np.isfinite(legal_moves_with_facts(setup, step.observation, step.action_mask).facts).all()
        advised = scripted.act(Turn(step.observation, step.action_mask, slots, step.seat, step.terminated))
        assert step.action_mask[slots, advised].all()
        step = batch.step(np.where(slots % 2, advised, batch.random_actions()))
        assert not step.truncated.any()
        assert np.isin(step.outcome[step.terminated], list(setup.spec.outcomes)).all()


def test_long_play_stays_sound(setup):
    assert_sound_play(setup, games=64, steps=300)


def test_every_combination_of_variants_stays_sound(game):
    for setup in all_combinations(game):
        assert_sound_play(setup, games=8, steps=40)


@pytest.mark.parametrize("reward", ["sparse", "shaped"])
def test_the_batch_and_the_environment_play_and_pay_alike(game, reward):
    setup = cc.Setup(game)
    env, batch = make_from(setup, reward=reward), cc.Batch(setup, 1, seed=5, reward=reward)
    step = batch.reset()
    for number in range(4):
        env.reset(seed=None if number else 5)
        through_last, through_rewards, through_batch = np.zeros((3, setup.players))
        for action in moves(env, number):
            seen, paid, *_ = env.last()
            through_last[step.seat[0]] += paid
            assert env.agent_selection == f"player_{step.seat[0]}"
            assert np.array_equal(seen["observation"], step.observation[0])
            assert np.array_equal(seen["action_mask"], step.action_mask[0])
            env.step(action)
            step = batch.step([action])
            assert step.terminated[0] == is_over(env)
            through_rewards += list(env.rewards.values())
            through_batch += step.reward[0]
        assert np.array_equal(env.last()[0]["observation"], step.final_observation[0])
        assert [info["won"] for info in env.infos.values()] == step.won[0].tolist()
        for agent in env.agent_iter():
            through_last[env.possible_agents.index(agent)] += env.last()[1]
            env.step(None)
        assert through_last == pytest.approx(through_rewards)
        assert through_batch == pytest.approx(through_rewards, abs=1e-3)
        assert reward == "shaped" or through_batch.tolist() == step.won[0].tolist()


@given(seed=st.integers(0, 2**70), size=st.integers(3, 40), threads=st.integers(1, 3), copies=st.booleans())
def test_play_does_not_depend_on_batch_size_threads_or_copying(game, seed, size, threads, copies):
    small = cc.make_batch(game, num_envs=3, seed=seed)
    large = cc.make_batch(game, num_envs=size, seed=seed, threads=threads, copy=copies)
    assert_same_steps(small.reset(), large.reset(), slice(3))
    for _ in range(60):
        assert_same_steps(small.step(small.random_actions()), large.step(large.random_actions()), slice(3))


def test_a_deal_depends_on_seed_slot_and_number_alone(game):
    def deals(seed, steps_first):
        batch = cc.make_batch(game, num_envs=8, seed=seed)
        batch.reset()
        for _ in range(steps_first):
            batch.step(batch.random_actions())
        batch._deals[:] = 1
        batch.reset()
        return [record.tobytes() for record in batch._games]

    assert deals(0, 0) == deals(0, 40)
    assert len({*deals(0, 0), *deals(1, 0)}) == 16


def test_returned_arrays_are_the_callers(game):
    batch, env = cc.make_batch(game, num_envs=8, seed=0), cc.make(game)
    env.reset(seed=0)
    kept = [*batch.reset(), batch.random_actions(), *env.last()[0].values(), env.state()]
    copies = copy.deepcopy(kept)
    for _, action in zip(range(5), moves(env, 1), strict=False):
        batch.step(batch.random_actions()).action_mask[:] = 0  # nor does writing to one reach the game
        env.step(action)
        env.last()
    assert all(map(np.array_equal, kept, copies))


@pytest.mark.parametrize(
    "duplicate", [lambda it: it.clone(), copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_copies_made_mid_game_have_the_same_future(game, duplicate):
    env = list(positions(cc.Setup(game), seeds=[0], most=3))[-2]
    other = duplicate(env)
    for action in moves(env, 0):
        env.step(action)
        other.step(action)
        assert env.view(None) == other.view(None)
    env.reset()
    other.reset()
    assert np.array_equal(env.state(), other.state())

    batch = cc.make_batch(game, num_envs=8, seed=0, copy=False)
    batch.reset()
    batch.step(batch.random_actions())
    twin = duplicate(batch)
    for _ in range(100):
        assert_same_steps(batch.step(batch.random_actions()), twin.step(twin.random_actions()))


def test_max_steps_truncates_and_is_no_win(game):
    batch = cc.make_batch(game, num_envs=64, seed=0, max_steps=1)
    batch.reset()
    step = batch.step(batch.random_actions())
    assert step.truncated.any()
    assert np.array_equal(step.truncated, ~step.terminated)
    assert not step.won[step.truncated].any()
    assert not step.reward[step.truncated].any()


def test_states_and_observations_are_those_of_single_games_to_their_end(game):
    batch, envs = cc.make_batch(game, num_envs=3, seed=4, max_steps=25), [cc.make(game, max_steps=25) for _ in range(3)]
    batch.reset()
    for slot, env in enumerate(envs):
        env.reset_to(4, slot)
    for _ in range(60):
        assert np.array_equal(batch.state(), [env.state() for env in envs])
        assert all(map(batch.state_space.contains, batch.state()))
        seen = [[env.observe(agent)["observation"] for agent in env.possible_agents] for env in envs]
        assert np.array_equal(batch.observations(), seen)
        batch.step(actions := batch.random_actions())
        for env, action, final in zip(envs, actions, batch.final_state(), strict=True):
            env.step(action)
            assert np.array_equal(final, env.state() * is_over(env))
            if is_over(env):
                env.reset()


def test_undo_retraces_a_game_from_its_end_with_its_rewards(game):
    env, before = dealt(cc.Setup(game, max_steps=30), reward="shaped"), []
    for action in moves(env, 0):
        before.append((env.state().tolist(), env.view(None), env.last()[1:], action))
        env.step(action)
    ending = env.state()
    env.step(None)
    for state, view, last, _ in reversed(before):
        env.undo()
        assert (env.state().tolist(), env.view(None), env.last()[1:]) == (state, view, last)
    with pytest.raises(RuntimeError, match="no move"):
        env.undo()
    for *_, action in before:
        env.step(action)
    assert np.array_equal(env.state(), ending)


def test_under_relabel_the_batch_and_the_environment_agree_and_every_offered_move_is_legal(game):
    batch, env = cc.make_batch(game, num_envs=32, seed=1, relabel=True), cc.make(game, relabel=True)
    plain, step = dealt(cc.Setup(game), 1), batch.reset()
    env.reset(seed=1)
    for _ in range(150):
        assert np.array_equal(env.last()[0]["observation"], step.observation[0])
        assert np.array_equal(env.last()[0]["action_mask"], step.action_mask[0])
        assert np.array_equal(env.state(), batch.state()[0])
        actions = batch.random_actions()
        plain.step(plain.parse_action(env.action_name(actions[0])))
        env.step(actions[0])
        step = batch.step(actions)
        assert env.history == plain.history
        if is_over(env):
            break


def test_encoding_loses_nothing_and_lies_from_0_to_1(game):
    batch = cc.make_batch(game, num_envs=64, seed=0)
    batch.reset()
    for _ in range(12):
        batch.step(batch.random_actions())
    seen = batch.observations()
    inputs = batch.setup.encode(seen)
    assert (inputs.dtype, inputs.shape[:2], inputs.min(), inputs.max()) == (np.float32, seen.shape[:2], 0, 1)
    assert np.array_equal(inputs[3, 0], batch.setup.encode(seen[3, 0]))
    assert len(np.unique(inputs[:, 0], axis=0)) == len(np.unique(seen[:, 0], axis=0))
