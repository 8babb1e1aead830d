"""`CardVecEnv` under the whole of SB3's `VecEnv` contract."""

import base64
import json
import zipfile

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import cardcoop_env as cc
from cardcoop_agents import make_agent
from cardcoop_env.adapters.sb3 import CardVecEnv

GAME = "splitting_stacks"


def first_moves(envs):
    return envs.step(np.stack(envs.env_method("action_masks")).argmax(axis=1))


def test_a_setting_holds_for_the_named_games_from_their_next_deal():
    envs = CardVecEnv(GAME, 3, seed=0, seat="all", max_steps=3)
    envs.reset()
    envs.set_attr("max_steps", 1, indices=0)
    envs.env_method("configure", max_steps=2, indices=[-1])
    assert envs.get_attr("max_steps") == [1, 3, 2]
    ended = np.array([first_moves(envs)[2] for _ in range(7)])
    assert [(np.flatnonzero(slot) + 1).tolist() for slot in ended.T] == [[3, 4, 5, 6, 7], [3, 6], [3, 5, 7]]


def test_changed_settings_deal_what_a_new_environment_would():
    settings = {"variants": ["late_split"], "hand_size": 4}
    changed, new = CardVecEnv(GAME, 3, render_mode="ansi"), CardVecEnv(GAME, 3, render_mode="ansi", **settings)
    for name, value in settings.items():
        changed.set_attr(name, value)
    assert changed.get_attr("variants", 1) == [["late_split"]]
    changed.seed(2), new.seed(2)
    assert np.array_equal(changed.reset(), new.reset())
    for _ in range(40):
        assert all(map(np.array_equal, first_moves(changed)[:3], first_moves(new)[:3]))
        assert changed.env_method("render") == new.env_method("render")


def test_partners_are_made_anew_only_when_the_settings_differ():
    def factory(setup, seed):
        made.append((setup.options["hand_size"], seed))
        return make_agent("random", setup, seed)

    made = []
    envs = CardVecEnv(GAME, 4, seed=0, partners=factory, hand_size=3)
    for size in 3, 4, 4, 3:
        envs.set_attr("hand_size", size)
    sizes, seeds = zip(*made, strict=True)
    assert sizes == (3, 4, 3) and len(set(seeds)) == 3


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("tag", 1, AttributeError),
        ("reward", "shaped", AttributeError),
        ("render_mode", "ansi", AttributeError),
        ("num_players", 2, ValueError),
        ("open_hands", True, ValueError),
        ("hand_size", 99, ValueError),
        ("variants", ["none such"], ValueError),
    ],
)
def test_set_attr_does_not_pretend(name, value, error):
    envs = CardVecEnv(GAME, 2)
    with pytest.raises(error):
        envs.set_attr(name, value)
    assert all(envs.get_attr(key) == [kept] * 2 for key, kept in cc.Setup(GAME).keywords.items())
    assert not envs.has_attr("tag")


def test_each_game_takes_its_own_reset_options():
    settings, options = {"num_players": 2, "hand_size": 2}, {"hands": [["2C", "3C"], None]}
    envs, twin = CardVecEnv(GAME, 2, seed=4, seat="all", **settings), cc.make(GAME, **settings)
    envs.set_options([{}, options])
    for row, observation in enumerate(envs.reset()):
        twin.reset_to(4, row, options=options if row else None)
        assert np.array_equal(observation, envs.inputs(twin.last()[0]["observation"]))
        assert np.array_equal(envs.reset_infos[row]["action_mask"], envs.get_attr("action_masks")[row]())


def test_frames_keep_one_size_as_a_video_needs():
    envs = VecFrameStack(CardVecEnv(GAME, 2, seed=0, max_steps=5, render_mode="rgb_array"), 2)
    envs.reset()
    frames = [envs.render()]
    for _ in range(3):
        first_moves(envs)
        frames.append(envs.render())
    assert np.stack(frames).dtype == np.uint8 and not np.array_equal(*frames[:2])
    assert envs.unwrapped.metadata["render_fps"] == 2
    with pytest.warns(UserWarning, match="rgb_array"):
        assert CardVecEnv(GAME, 2, render_mode="ansi").get_images() == [None, None]


@pytest.mark.parametrize("native", [True, False])
def test_a_callback_changes_the_game_and_the_saved_model_does_not_need_us(native, tmp_path):
    class Shorten(BaseCallback):
        def _on_step(self):
            self.training_env.env_method("configure", max_steps=2)
            return True

    settings = {"seat": "all", "max_steps": 4}
    env = VecNormalize(CardVecEnv(GAME, 1, **settings)) if native else gymnasium.make(f"cardcoop/{GAME}-v0", **settings)
    model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=8, n_epochs=1, seed=0).learn(8, Shorten())
    assert [episode["l"] for episode in model.ep_info_buffer] == [4, 2, 2]
    model.save(tmp_path / "model.zip")
    with zipfile.ZipFile(tmp_path / "model.zip") as archive:
        stored = [part for part in json.loads(archive.read("data")).values() if isinstance(part, dict)]
    pickles = [base64.b64decode(part[":serialized:"]) for part in stored if ":serialized:" in part]
    assert pickles and not any(b"cardcoop_env" in one for one in pickles)
