import numpy as np

import cardcoop_env as cc
from tests.contract import secrecy
from tests.support import dealt, is_over, moves, positions


def cards_in_play(env):
    return frozenset(card for cards in env.position().places().values() for card in cards)


def test_no_seat_sees_or_resamples_from_hidden_cards(setup):
    for env in positions(setup, seeds=[0, 1], most=7):
        for agent in env.possible_agents:
            secrecy.assert_looks_the_same(env, agent)
            secrecy.assert_resampling_does_not_peek(env, agent)


def test_the_same_holds_at_every_step_of_whole_games(game):
    for seed in range(4):
        env = dealt(cc.Setup(game, cc.spec(game).players[-1 if seed % 2 else 0]), seed)
        for index, action in zip(range(150), moves(env, seed), strict=False):
            for agent in {env.agent_selection, env.possible_agents[index % env.max_num_agents]}:
                secrecy.assert_looks_the_same(env, agent)
                secrecy.assert_resampling_does_not_peek(env, agent)
            env.step(action)


def test_resampling_moves_what_is_hidden(game):
    envs = positions(cc.Setup(game, cc.spec(game).players[-1]), seeds=range(4), most=8)
    secrecy.assert_resampling_moves_what_is_hidden(envs, lambda env: env.agent_selection)


def test_a_resampled_game_keeps_its_cards_and_can_be_played_on(setup):
    for index, env in enumerate(positions(setup, seeds=[2], most=4)):
        other = env.resample(env.possible_agents[index % setup.players], seed=index)
        assert cards_in_play(other) == cards_in_play(env)
        assert is_over(other) == is_over(env)
        for _, action in zip(range(80), moves(other, index), strict=False):
            other.step(action)
            seen = other.observe(other.agent_selection)
            assert other.observation_space(other.agent_selection).contains(seen)
        assert cards_in_play(other) == cards_in_play(env)


def test_cards_are_conserved(setup):
    assert len({cards_in_play(env) for env in positions(setup, seeds=[3], most=20)}) == 1


def test_resampling_replaces_the_future_and_leaves_the_original_alone(game):
    env = dealt(cc.Setup(game))
    before = env.position().game.tobytes()
    endings = set()
    for seed in range(4):
        other = env.resample("player_0", seed)
        assert (other.deal_seed, other.history) == (None, [])
        for action in moves(other, 1):
            other.step(action)
        endings.add((other.state().tobytes(), tuple(other.history)))
    assert len(endings) > 1
    assert env.position().game.tobytes() == before


def test_a_resampled_batch_looks_the_same_and_forgets_its_later_deals(game):
    batch = cc.make_batch(game, num_envs=32, seed=0)
    batch.reset()
    for _ in range(9):
        step = batch.step(batch.random_actions())
    first, second = batch.resample(seed=1), batch.resample(seed=2).resample(seed=1)
    assert np.array_equal(first.observe().observation, step.observation)
    assert np.array_equal(first.observe().action_mask, step.action_mask)
    for _ in range(300):
        assert np.array_equal(
            first.step(first.random_actions()).observation, second.step(second.random_actions()).observation
        )
