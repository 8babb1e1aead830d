"""The two checks on hidden information. `test_planted_faults.py` shows that each can fail."""

import numpy as np


def assert_looks_the_same(env, agent):
    other = env.resample(agent, seed=1)
    for name, seen in env.observe(agent).items():
        assert np.array_equal(seen, other.observe(agent)[name]), f"the {name} of {agent} shows something hidden"
    assert env.view(agent) == other.view(agent), f"the view of {agent} shows something hidden"
    assert env.describe(agent) == other.describe(agent), f"the text for {agent} shows something hidden"


def assert_resampling_does_not_peek(env, agent):
    """A game and its double look alike to the seat, so one seed must make the very same game of both."""
    double = env.resample(agent, seed=2)
    first, second = (game.resample(agent, seed=3).position().game for game in (env, double))
    different = [name for name in first.dtype.names if not np.array_equal(first[name], second[name])]
    assert not different, f"resampling for {agent} depends on the true hidden cards, in {different}"


def assert_resampling_moves_what_is_hidden(envs, agent_of):
    """Whatever a spectator sees and the seat does not must change under some seed, or it was merely handed back."""
    hidden, moved = set(), set()
    for env in envs:
        agent = agent_of(env)
        whole, own = env.view(None), env.view(agent)
        keys = {key for key in whole if whole[key] != own[key]} - {"seat", "legal_moves"}
        others = [env.resample(agent, seed).view(None) for seed in range(3)]
        hidden |= {key for key in keys if whole[key] and whole[key] != [[]] * whole["players"]}
        moved |= {key for key in keys for other in others if other[key] != whole[key]}
    assert hidden <= moved, f"resampling hands back the true {sorted(hidden - moved)}"
