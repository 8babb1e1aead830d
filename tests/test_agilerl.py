"""The AgileRL adapter. AgileRL is not among the `dev` extra's packages, so this runs only where it is installed."""

import warnings

import gymnasium
import pytest
import torch

with warnings.catch_warnings(action="ignore"):
    PPO = pytest.importorskip("agilerl.algorithms").PPO
    from cardcoop_env.adapters.agilerl import collect_rollouts


@pytest.mark.filterwarnings("ignore:::tensordict")
def test_every_move_of_a_finished_game_is_credited_with_that_games_result():
    torch.manual_seed(0)
    envs = gymnasium.make_vec("cardcoop/controlled_infection-v0", 4, seed=0, seat="all")
    ppo = PPO(
        envs.single_observation_space, envs.single_action_space, num_envs=4, learn_step=256, gamma=1, gae_lambda=1
    )
    collect_rollouts(ppo, envs)
    steps, results = ppo.rollout_buffer.buffer, set()
    for slot in range(4):
        start = 0
        for end in steps["dones"][:, slot].nonzero().ravel().tolist():
            results.add(result := steps["rewards"][end, slot].item())
            assert steps["returns"][start : end + 1, slot].numpy() == pytest.approx(result, abs=1e-4)
            start = end + 1
    assert results == {0, 1}
