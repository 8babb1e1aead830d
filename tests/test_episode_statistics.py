"""Gymnasium's statistics under our defaults. `make lowest` and `make libraries` run this on its older releases."""

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import cardcoop_env as cc


@pytest.mark.parametrize("how", [None, "sync"], ids=["native", "sync"])
def test_each_episode_has_the_length_and_the_return_of_its_game(how):
    name, seeds, settings = "controlled_infection", [1, 2, 3], {"reward": "shaped"}
    envs = RecordEpisodeStatistics(gymnasium.make_vec(f"cardcoop/{name}-v0", 3, how, seat="all", **settings))
    twins, earned, episodes = [cc.make(name, **settings) for _ in seeds], np.zeros(3), 0
    info = envs.reset(seed=seeds)[1]
    for twin, seed in zip(twins, seeds, strict=True):
        twin.reset(seed=seed)
    for _ in range(100):
        actions = info["action_mask"].argmax(axis=1)
        info = envs.step(actions)[4]
        for slot, twin in enumerate(twins):
            if twin.over:
                twin.reset()
                earned[slot] = 0
                continue
            twin.step(actions[slot])
            earned[slot] += twin.rewards["player_0"]
            if twin.over:
                assert info["episode"]["l"][slot] == len(twin.history)
                assert info["episode"]["r"][slot] == pytest.approx(earned[slot], abs=1e-4)
                episodes += 1
    assert envs.episode_count == episodes > 2 * len(seeds)
