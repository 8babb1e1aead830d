import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_checker import check_env as check_for_sb3

import cardcoop_env as cc
from cardcoop_agents import agent_factory, make_agent, turn_in
from cardcoop_env.adapters.gym import make_env
from cardcoop_env.adapters.sb3 import CardVecEnv
from cardcoop_env.core.learner_batch import LearnerBatch
from tests.support import is_over, legal_actions


def gym_id(game):
    return f"cardcoop/{game}-v{cc.spec(game).version}"


@pytest.mark.parametrize(
    "mode", [{}, {"seat": "all"}, {"seat": 1, "partners": "casual"}], ids=["default", "all seats", "one seat"]
)
def test_the_single_environment_passes_both_checkers(game, mode):
    if mode.get("seat") == "all" and cc.spec(game).kind == "competitive":
        with pytest.raises(ValueError, match="no team"):
            gymnasium.make(gym_id(game), **mode)
        return
    env = gymnasium.make(gym_id(game), **mode).unwrapped
    check_env(env)
    check_for_sb3(env)


def test_the_single_environment_refuses_illegal_actions_and_skips_no_deal():
    env, twin = gymnasium.make(gym_id("splitting_stacks"), seat="all", scale=False), cc.make("splitting_stacks")
    for seed in 4, None, None:
        observation, info = env.reset(seed=seed)
        twin.reset(seed=seed)
        with pytest.raises(cc.IllegalActionError):
            env.step(info["action_mask"].argmin())
        while not is_over(twin):
            assert np.array_equal(observation, twin.last()[0]["observation"])
            twin.step(action := env.action_space.sample())
            observation, reward, terminated, _, info = env.step(action)
        assert (terminated, reward, info["won"]) == (True, twin.rewards["player_0"], twin.infos["player_0"]["won"])
        assert np.array_equal(observation, twin.last()[0]["observation"])


def test_the_vector_environment_works_under_gymnasiums_wrappers(game):
    envs = gymnasium.make_vec(gym_id(game), num_envs=4, max_steps=40, autoreset_mode="SameStep")
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    observations, info = envs.reset(seed=0)
    for _ in range(45):
        assert envs.observation_space.contains(observations)
        actions = envs.action_space.sample()
        assert info["action_mask"][range(4), actions].all()
        observations, _, terminated, truncated, info = envs.step(actions)
        assert np.array_equal(info.get("_final_obs", np.zeros(4, bool)), terminated | truncated)
        assert all(envs.single_observation_space.contains(info["final_obs"][row]) for row in np.flatnonzero(truncated))
    assert envs.episode_count >= 4


@pytest.mark.parametrize(("name", "seat"), [("splitting_stacks", 2), ("card_combat", 1)])
def test_a_learner_in_one_seat_gets_all_that_the_seat_earns(name, seat):
    learner = LearnerBatch(name, 3, seed=1, seat=seat, partners=agent_factory("scripted"), reward="shaped")
    env, agent = cc.make(name, reward="shaped"), f"player_{seat}"
    partner = make_agent("scripted", env.setup)
    observations, ended_by_partner = learner.reset(), 0
    for number in range(12):
        env.reset_to(1, 0, number)
        earned = received = 0
        moved = False
        while not is_over(env):
            mover, action = env.agent_selection, partner.act(turn_in(env, partner))[0]
            if mover == agent:
                assert np.array_equal(observations[0], env.observe(agent)["observation"])
                step = learner.step([action, *learner.action_masks()[1:].argmax(axis=1)])
                observations, received, moved = step.observation, received + step.reward[0], True
            env.step(action)
            earned += env.rewards[agent]
        if moved:
            ended_by_partner += mover != agent
            assert (step.terminated[0], step.won[0]) == (True, env.infos[agent]["won"])
            assert received == pytest.approx(earned, abs=1e-4)
            assert np.array_equal(step.final_observation[0], env.observe(agent)["observation"])
    assert ended_by_partner


def test_the_vec_env_keeps_sb3s_conventions():
    envs, twin = (
        CardVecEnv("splitting_stacks", 3, seat="all", max_steps=2),
        cc.make_batch("splitting_stacks", 3, seed=7, max_steps=2),
    )
    envs.seed(7)
    first = envs.reset()
    kept = first.copy()
    assert np.array_equal(first, envs.inputs(twin.reset().observation))
    for _ in range(2):
        actions = np.stack(envs.env_method("action_masks")).argmax(axis=1)
        observations, _, ended, infos = envs.step(actions)
        step = twin.step(actions)
    assert ended.all()
    assert (observations.min(), observations.max()) == (0, 1)
    assert np.array_equal(first, kept)
    assert infos[2]["TimeLimit.truncated"]
    assert np.array_equal(infos[2]["terminal_observation"], envs.inputs(step.final_observation[2]))


def test_a_bare_maskable_ppo_trains_and_evaluates():
    envs = CardVecEnv("splitting_stacks", 16, seat=0, partners=agent_factory("scripted"))
    model = MaskablePPO("MlpPolicy", envs, n_steps=64, n_epochs=1, seed=0).learn(2048)
    assert len(model.ep_success_buffer) > 0
    assert 0 < evaluate_policy(model, envs, n_eval_episodes=64, deterministic=False)[0] < 1


@pytest.mark.filterwarnings("ignore")  # TorchRL's own, on import and about PettingZoo's version
@pytest.mark.parametrize("make", [cc.controlled_infection_v0.env, cc.controlled_infection_v0.parallel_env])
def test_torchrls_pettingzoo_wrapper_reports_each_games_result(make):
    torchrl = pytest.importorskip("torchrl.envs")
    wrapped = torchrl.PettingZooWrapper(make(max_steps=2), use_mask=True, categorical_actions=True, seed=0)
    after = wrapped.rollout(6, break_when_any_done=False)["next"]
    assert after[next(iter(wrapped.group_map)), "info", "outcome"][:, 0].tolist() == [0, -1] * 3


@pytest.mark.filterwarnings("ignore")  # TorchRL's own, on import and about PettingZoo's version
def test_torchrl_steps_the_environment(game):
    torchrl = pytest.importorskip("torchrl.envs")
    env = cc.make(game)
    wrapped = torchrl.PettingZooWrapper(env, use_mask=True, categorical_actions=True, seed=0)
    rollout = wrapped.rollout(20)
    assert len(env.history) == len(rollout) > 0
    assert is_over(env) or len(legal_actions(env))


def test_a_sampled_action_is_not_replaced_once_the_game_is_under_way():
    env = gymnasium.make(gym_id("concensus"), seat="all")
    env.reset(seed=0)
    bid = env.action_space.sample()
    with pytest.raises(cc.IllegalActionError):
        for _ in range(4):
            env.step(bid)


@pytest.mark.parametrize("seat", [None, "all", 1])
def test_the_single_environment_renders_the_ending(seat):
    env = gymnasium.make(gym_id("splitting_stacks"), render_mode="ansi", seat=seat)
    env.reset(seed=0)
    while not env.step(env.action_space.sample())[2]:
        assert "Game over" not in env.render()
    assert "Game over" in env.render()
    env.reset()
    assert "Game over" not in env.render()


def test_a_callable_agent_is_not_taken_for_a_factory():
    class Module:
        def __call__(self, inputs):
            return inputs.argmax(axis=1)

        def act(self, turn):
            return self(turn.action_mask)

    learner = LearnerBatch("splitting_stacks", 2, seed=0, seat=2, partners=Module())
    learner.reset()
    assert learner.current.seat.tolist() == [2, 2]


def test_by_default_an_episode_is_one_seats_view_and_the_seat_changes_from_game_to_game():
    env, twin = gymnasium.make(gym_id("splitting_stacks")), cc.make("splitting_stacks")
    team, seats = make_agent("scripted", twin.setup), []
    for seed in 3, None, None:
        observation, info = env.reset(seed=seed)
        twin.reset(seed=seed)
        seats.append(agent := f"player_{info['seat']}")
        while not is_over(twin):
            action = team.act(turn_in(twin, team))[0]
            if twin.agent_selection == agent:
                assert np.array_equal(observation, twin.setup.layout.scaled(twin.observe(agent)["observation"]))
                observation, *_ = env.step(action)
            twin.step(action)
        assert np.array_equal(observation, twin.setup.layout.scaled(twin.observe(agent)["observation"]))
    assert sorted(seats) == twin.possible_agents


@pytest.mark.parametrize("scale", [True, False])
def test_all_three_adapters_give_the_same_floats(scale):
    settings = {"seat": 1, "scale": scale}
    single, sb3 = gymnasium.make(gym_id("shamus"), **settings), CardVecEnv("shamus", 1, seed=2, **settings)
    vector = gymnasium.make_vec(gym_id("shamus"), 1, **settings)
    assert single.observation_space == sb3.observation_space == vector.single_observation_space
    first, *others = single.reset(seed=2)[0], sb3.reset()[0], vector.reset(seed=2)[0][0]
    assert all(np.array_equal(first, other) and other.dtype == np.float32 for other in others)
    assert (first.dtype, first.max() <= 1) == (np.float32, scale)


@pytest.mark.parametrize("fault", ["raises", "cheats"])
def test_after_a_partner_fails_the_learner_neither_sees_nor_plays_its_seat(fault):
    class Partner:
        broken = False

        def act(self, turn):
            if self.broken and fault == "raises":
                raise KeyError
            return turn.action_mask.argmin(axis=1) if self.broken else turn.action_mask.argmax(axis=1)

    env = gymnasium.make(gym_id("concensus"), seat=0, partners=(partner := Partner()), render_mode="ansi").unwrapped
    info, partner.broken = env.reset(seed=0)[1], True
    with pytest.raises((KeyError, cc.IllegalActionError)):
        env.step(info["action_mask"].argmax())
    for attempt in env.action_masks, env.render, lambda: env.step(0):
        with pytest.raises(RuntimeError, match="a partner failed"):
            attempt()
    partner.broken = False
    assert env.reset()[1]["seat"] == 0


def test_copies_of_the_single_environment_cannot_share_a_seed():
    with pytest.raises(ValueError, match="same games"):
        gymnasium.make_vec(gym_id("splitting_stacks"), 2, vectorization_mode="sync", seed=3)
    first, second = gymnasium.make_vec(gym_id("splitting_stacks"), 2, vectorization_mode="sync").reset(seed=3)[0]
    assert not np.array_equal(first, second)


def test_a_spec_with_named_partners_survives_json_and_batches_give_frames():
    env = gymnasium.make(gym_id("splitting_stacks"), partners=["casual", "scripted"])
    assert np.array_equal(gymnasium.make(EnvSpec.from_json(env.spec.to_json())).reset(seed=0)[0], env.reset(seed=0)[0])
    envs = CardVecEnv("splitting_stacks", 2, render_mode="rgb_array")
    envs.reset()
    assert envs.render().shape[2] == 3


def test_every_plain_form_can_be_encoded():
    name, settings = "splitting_stacks", {"seat": "all", "encode": True}
    (twin := cc.make(name)).reset(seed=2)
    single, vector = gymnasium.make(gym_id(name), **settings), gymnasium.make_vec(gym_id(name), 1, **settings)
    sb3, turns = CardVecEnv(name, 1, seed=2, **settings), cc.make(name, mask_in_info=True, encode=True)
    turns.reset(seed=2)
    for observation, space in [
        (single.reset(seed=2)[0], single.observation_space),
        (vector.reset(seed=2)[0][0], vector.single_observation_space),
        (sb3.reset()[0], sb3.observation_space),
        (turns.clone().last()[0], turns.observation_space("player_0")),
    ]:
        assert np.array_equal(observation, twin.setup.encode(twin.last()[0]["observation"])) and observation in space
    with pytest.raises(ValueError, match="mask_in_info"):
        cc.make(name, encode=True)


def test_rllibs_creator_gives_the_same_masked_games_singly_and_as_a_batch():
    config = {"game": "controlled_infection-easy", "reward": "shaped"}
    native, sync = make_env(config | {"num_envs": 2}), gymnasium.vector.SyncVectorEnv([lambda: make_env(config)] * 2)
    assert native.observation_space == sync.observation_space
    assert native.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.NEXT_STEP
    (seen, info), (expected, _), ends = native.reset(seed=[1, 2]), sync.reset(seed=[1, 2]), 0
    for _ in range(40):
        assert seen in native.observation_space and all(np.array_equal(seen[key], expected[key]) for key in expected)
        for shown, legal in zip(seen["action_mask"], info["action_mask"], strict=True):
            assert np.flatnonzero(shown).tolist() == (np.flatnonzero(legal).tolist() or [0])
        actions = seen["action_mask"].argmax(axis=1)
        (seen, *paid, info), (expected, *owed, _) = native.step(actions), sync.step(actions)
        assert np.allclose(paid, owed)
        ends += paid[1].sum()
    assert ends >= 2
    for wrong, message in ({}, "name a game"), (config | {"seed": 1, "num_envs": 2}, "same games"):
        with pytest.raises(ValueError, match=message):
            make_env(wrong)
