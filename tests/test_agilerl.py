"""The AgileRL adapter. `make libraries` installs AgileRL and runs this."""

import warnings

import gymnasium
import numpy as np
import pytest
import torch

with warnings.catch_warnings(action="ignore"):
    PPO = pytest.importorskip("agilerl.algorithms").PPO
    from cardcoop_env.adapters.agilerl import collect_rollouts

pytestmark = pytest.mark.filterwarnings("ignore:::tensordict")
ID = "cardcoop/controlled_infection-v0"
both_modes = pytest.mark.parametrize("mode", ["NextStep", "SameStep"])


def learner(envs, steps, **settings):
    torch.manual_seed(0)
    spaces = envs.single_observation_space, envs.single_action_space
    return PPO(*spaces, num_envs=envs.num_envs, learn_step=steps * envs.num_envs, gae_lambda=1, **settings)


@both_modes
def test_every_move_of_a_finished_game_is_credited_with_that_games_result(mode):
    envs = gymnasium.make_vec(ID, 4, seed=0, seat="all", autoreset_mode=mode)
    collect_rollouts(ppo := learner(envs, 64, gamma=1), envs)
    steps, results = ppo.rollout_buffer.buffer, set()
    for slot in range(4):
        start = 0
        for end in steps["dones"][:, slot].nonzero().ravel().tolist():
            results.add(result := steps["rewards"][end, slot].item())
            assert steps["returns"][start : end + 1, slot].numpy() == pytest.approx(result, abs=1e-4)
            start = end + 1 + (mode == "NextStep")
    assert results == {0, 1}


@both_modes
@pytest.mark.parametrize("limit", ["max_steps", "max_episode_steps"])
@pytest.mark.parametrize("length", [2, 4], ids=["on the last step", "within the rollout"])
def test_a_truncated_game_is_bootstrapped_from_its_own_last_observation(mode, limit, length):
    envs, twin = (
        gymnasium.make_vec(ID, 3, seed=0, seat="all", autoreset_mode=m, **{limit: 2}) for m in (mode, "Disabled")
    )
    collect_rollouts(ppo := learner(envs, length, gamma=0.5), envs)
    steps = ppo.rollout_buffer.buffer
    twin.reset()
    for actions in steps["actions"][:2]:
        last, _, _, truncated, _ = twin.step(actions.long().ravel().numpy())
    assert truncated.all()
    value = ppo.get_action(last)[3]
    assert steps["returns"][:2].numpy() == pytest.approx(np.array([value / 4, value / 2]), abs=1e-6)


def test_the_step_that_only_restarts_a_game_teaches_nothing():
    envs = gymnasium.make_vec(ID, 3, seed=0, seat="all", max_steps=1)
    ppo, progress = learner(envs, 3), {}
    for restarts in [False, True, False], [True, False, True]:
        _, *carried = collect_rollouts(ppo, envs, **progress)
        progress = dict(zip(["last_obs", "last_done", "last_scores", "last_info"], carried, strict=True))
        assert (ppo.rollout_buffer.buffer["advantages"] == 0).all(dim=1).tolist() == restarts


@both_modes
def test_a_recurrent_policy_learns_through_truncations(mode):
    envs = gymnasium.make_vec(ID, 3, seed=0, max_episode_steps=2, autoreset_mode=mode)
    collect_rollouts(ppo := learner(envs, 8, recurrent=True, max_seq_len=4, batch_size=4), envs)
    assert np.isfinite(ppo.learn())
