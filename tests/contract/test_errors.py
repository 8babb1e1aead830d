import numpy as np
import pytest

import cardcoop_env as cc
from tests.support import dealt, legal_actions


def bad_actions(mask):
    legal = int(np.argmax(mask))
    return [int(np.argmin(mask)), float(legal), -1, len(mask), 2**70, None, str(legal), True]


def test_an_illegal_action_is_named_and_changes_nothing(game):
    env = dealt(cc.Setup(game))
    before, legal = env.position().game.tobytes(), env.action_name(legal_actions(env)[0])
    for action in [*bad_actions(env.last()[0]["action_mask"]), [0]]:
        with pytest.raises(cc.IllegalActionError) as raised:
            env.step(action)
        assert env.agent_selection in str(raised.value)
        assert legal in str(raised.value)
        assert (env.position().game.tobytes(), env.history) == (before, [])


def test_one_illegal_action_changes_no_game_of_a_batch(game):
    batch = cc.make_batch(game, num_envs=6, seed=0, threads=2)
    step = batch.reset()
    good, before = batch.random_actions(), batch._games.tobytes()
    for action in bad_actions(step.action_mask[4]):
        with pytest.raises(cc.IllegalActionError, match=f"game 4: player_{step.seat[4]}"):
            batch.step([*good[:4], action, good[5]])
    for actions in good[:5], good[None], good.astype(float), good + 2**32, good.astype(np.uint64) + 2**63, None:
        with pytest.raises(cc.IllegalActionError):
            batch.step(actions)
    assert batch._games.tobytes() == before
    batch.step(good.astype(np.uint8))


def test_bad_settings_name_the_valid_ones(game):
    spec = cc.spec(game)
    mistakes = [
        ({"num_players": 9}, str(spec.players[-1])),
        ({"num_players": float(spec.default_players)}, str(spec.players[-1])),
        ({"variants": ["nope"]}, ", ".join(["base", *spec.variants])),
        ({"nope": 1}, "max_steps"),
        ({"reward": "dense"}, "shaped"),
    ]
    for name, option in spec.all_options.items():
        if not option.load:
            mistakes += [({name: value}, option.allowed) for value in (option.high + 1, option.low - 1, "x", 1.0)]
    for settings, hint in mistakes:
        for make in cc.make, cc.make_batch:
            with pytest.raises(ValueError, match=hint):
                make(game, **settings)
