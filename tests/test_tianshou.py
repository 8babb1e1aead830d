"""The Tianshou adapter. `make libraries` installs Tianshou and runs this."""

import numpy as np
import pytest
import torch

import cardcoop_env as cc

pytest.importorskip("tianshou")

from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.net.common import Net
from tianshou.utils.net.discrete import DiscreteActor

from cardcoop_env.adapters.gym import GymEnv
from cardcoop_env.adapters.tianshou import CardVectorEnv, MaskedActor

GAME = "controlled_infection"


def test_it_steps_and_resets_any_games_as_tianshous_own_environment_does():
    ours, theirs = CardVectorEnv(GAME, 3, reward="shaped"), DummyVectorEnv([lambda: GymEnv(GAME, reward="shaped")] * 3)
    ours.seed([4, 5, 6]), theirs.seed([4, 5, 6])
    seen, random, ends = ours.reset()[0], np.random.default_rng(0), 0
    assert np.array_equal(seen.obs, theirs.reset()[0])
    for _ in range(60):
        ids = random.permutation(3)[:2]
        actions = seen.mask[ids].argmax(axis=1)
        (seen[ids], *paid, infos), (expected, *owed, their_infos) = ours.step(actions, ids), theirs.step(actions, ids)
        assert np.array_equal(seen.obs[ids], expected) and np.allclose(paid, owed) and seen.mask.any(axis=1).all()
        assert all(info == {key: other[key] for key in info} for info, other in zip(infos, their_infos, strict=True))
        if len(ended := ids[paid[1]]):
            seen[ended], ends = ours.reset(ended)[0], ends + 1
            assert np.array_equal(seen.obs[ended], theirs.reset(ended)[0])
    assert ends >= 3
    for ids in [0, 0], [0, 3]:
        with pytest.raises(ValueError, match="distinct games"):
            ours.step([0, 0], ids)
    with pytest.raises(cc.IllegalActionError):
        ours.step(seen.mask.argmin(axis=1))


@pytest.mark.parametrize("random", [False, True])
def test_a_collector_makes_only_legal_moves_and_repeats_with_a_seed(random):
    def collected():
        torch.manual_seed(0), np.random.seed(0)
        (envs := CardVectorEnv(GAME, 4)).seed(1)
        actions = envs.action_space[0]
        network = Net(state_shape=envs.observation_space[0].shape, action_shape=actions.n)
        policy = DiscreteQLearningPolicy(model=network, action_space=actions, eps_inference=0.5)
        collector = Collector(policy, envs, VectorReplayBuffer(1000, 4), exploration_noise=True)
        assert collector.collect(n_episode=7, random=random, reset_before_collect=True).n_collected_episodes == 7
        return collector.buffer.sample(0)[0]

    first, second = collected(), collected()
    assert first.obs.mask[np.arange(len(first)), first.act].all()
    assert np.array_equal(first.obs.obs, second.obs.obs)


def test_a_masked_actor_gives_illegal_moves_no_chance_and_refuses_probabilities():
    seen = CardVectorEnv(GAME, 4, seed=0).reset()[0]
    parts = {"preprocess_net": Net(state_shape=seen.obs.shape[1], hidden_sizes=[8]), "action_shape": seen.mask.shape[1]}
    logits, _ = MaskedActor(DiscreteActor(**parts, softmax_output=False))(seen)
    assert np.array_equal(logits.softmax(dim=1) > 0, seen.mask)
    with pytest.raises(ValueError, match="logits"):
        MaskedActor(DiscreteActor(**parts))
