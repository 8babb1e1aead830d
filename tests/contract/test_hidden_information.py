import numpy as np

import cardcoop_env as cc
from tests.support import dealt, moves, positions


def test_resampling_moves_whatever_a_spectator_sees_and_the_seat_does_not(game):
    hidden, moved = set(), set()
    for env in positions(cc.Setup(game, cc.spec(game).players[-1]), seeds=range(4), most=8):
        whole, own = env.view(None), env.view(env.agent_selection)
        keys = {key for key in whole if whole[key] != own.get(key)} - {"seat", "legal_moves"}
        others = [env.resample(env.agent_selection, seed).view(None) for seed in range(3)]
        hidden |= {key for key in keys if whole[key] and whole[key] != [[]] * whole["players"]}
        moved |= {key for key in keys for other in others if other[key] != whole[key]}
    assert hidden <= moved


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
