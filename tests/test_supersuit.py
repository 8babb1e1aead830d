"""SuperSuit's vector wrapper restarts a finished game at once, and lays the new game's info over the last step's."""

import numpy as np
import pytest
import supersuit
from pettingzoo.utils import turn_based_aec_to_parallel

from cardcoop_env import controlled_infection_v0 as infection  # random play ends it soon, and often wins

FORMS = {
    "parallel": lambda **settings: infection.parallel_env(mask_in_info=True, **settings),
    "stacked frames": lambda **settings: supersuit.frame_stack_v1(FORMS["parallel"](**settings), 2),
    "flattened": lambda **settings: supersuit.flatten_v0(FORMS["parallel"](**settings)),
    "from turns": lambda **settings: turn_based_aec_to_parallel(infection.env(mask_in_info=True, **settings)),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("settings", "results"), [({}, {0, 1}), ({"max_steps": 1}, {0})])
def test_a_games_last_info_has_its_result_and_the_next_games_mask(form, settings, results):
    envs, seen = supersuit.pettingzoo_env_to_vec_env_v1(FORMS[form](**settings)), set()
    infos, random = envs.reset(seed=0)[1], np.random.default_rng(0)
    for _ in range(400):
        actions = [
            random.choice(np.flatnonzero(info["action_mask"])) if info["action_mask"].any() else 0 for info in infos
        ]
        _, rewards, terminated, truncated, infos = envs.step(np.array(actions))
        for seat, info in enumerate(infos):
            assert info["won"] == rewards[seat]
            assert np.sign(info["outcome"]) == int(terminated[seat]) - int(truncated[seat])
            if info["outcome"]:
                seen.add(info["won"])
    assert seen == results


@pytest.mark.parametrize("mask_in_info", [False, True])
def test_a_new_game_has_no_result(mask_in_info):
    env = infection.parallel_env(mask_in_info=mask_in_info, max_steps=1)
    for seed in 0, None, None:
        for info in *env.reset(seed=seed)[1].values(), env.aec_env.last()[4]:
            assert (info["won"], info["outcome"]) == (0, 0)
        env.step({agent: env.action_space(agent).sample() for agent in env.agents})
