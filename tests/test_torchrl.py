"""The native TorchRL environments, against TorchRL's contract and against single games."""

import copy
import warnings
from functools import partial

import numpy as np
import pytest
import torch

import cardcoop_env as cc
from cardcoop_env.core.learner_batch import LearnerBatch

with warnings.catch_warnings(action="ignore"):  # TorchRL's own, on import
    from torchrl.collectors import Collector
    from torchrl.envs import ActionMask, ParallelEnv, RewardSum, SerialEnv, StepCounter, TransformedEnv, check_env_specs
    from torchrl.envs.utils import MarlGroupMapType

    from cardcoop_env.adapters.torchrl import LearnerEnv, SeatsEnv

SHORT_GAME = "controlled_infection"  # random play ends it within 30 moves, and often wins

both_envs = pytest.mark.parametrize("kind", [LearnerEnv, SeatsEnv])


@pytest.fixture(autouse=True)
def seeded_torch():
    torch.manual_seed(0)


def views(data):
    return data.get("agents", data)


def test_the_specs_hold(game):
    check_env_specs(SeatsEnv(game, 2, seed=0, state=True, encode=True, max_steps=2), break_when_any_done=False)


@both_envs
@pytest.mark.parametrize("settings", [{}, {"scale": False, "state": True, "device": "cpu"}, {"num_envs": 1}])
def test_the_specs_hold_in_each_form_and_under_transforms(kind, settings):
    env = kind(SHORT_GAME, **{"num_envs": 3, "seed": 0} | settings)
    check_env_specs(env, break_when_any_done="both")
    mask = ActionMask(env.action_key, ("agents", "action_mask") if kind is SeatsEnv else "action_mask")
    check_env_specs(TransformedEnv(env, StepCounter()).append_transform(mask), seed=1)
    assert ("state" in env.reset()) == ("state" in settings)


def place_inputs(setup, state):
    places, cards = len(setup.spec.places.names(setup.players)), len(setup.spec.deck)
    return [place == state[card] for card in range(cards) for place in range(1, places + 1)]


@pytest.mark.parametrize(
    ("name", "settings", "groups"),
    [
        (SHORT_GAME, {"num_players": 3}, {"late": ["player_2", "player_0"], "early": ["player_1"]}),
        ("splitting_stacks", {"relabel": True, "max_steps": 5}, None),
        ("card_combat", {"max_steps": 20}, None),
    ],
)
def test_each_seat_is_shown_and_paid_what_it_would_be_in_a_single_game(name, settings, groups):
    env = SeatsEnv(name, 3, seed=5, group_map=groups, state=True, scale=False, reward="shaped", **settings)
    assert (list(env.group_map) == env.agent_names) == (name == "card_combat")
    places = {agent: (group, names.index(agent)) for group, names in env.group_map.items() for agent in names}
    twin, number = cc.make(name, reward="shaped", **settings), 0

    def check(data):
        assert np.array_equal(data["state"], twin.state())
        for agent, (group, index) in places.items():
            ours, seen, moves = data[group][index], twin.observe(agent), agent == twin.agent_selection and not twin.over
            assert np.array_equal(ours["observation"], seen["observation"])
            assert np.array_equal(
                ours["action_mask"], seen["action_mask"] if moves else np.arange(env.setup.num_actions) == 0
            )
            assert (ours["to_move"].item(), ours["won"].item()) == (moves, twin.infos[agent]["won"])

    twin.reset_to(5, 1, number)
    for data in env.rollout(45, break_when_any_done=False)[1]:
        check(data)
        group, index = places[twin.agent_selection]
        twin.step(data[group, "action"][index].item())
        check(after := data["next"])
        for agent, (group, index) in places.items():
            assert after[group, "reward"][index].item() == pytest.approx(twin.rewards[agent], abs=1e-5)
            assert (after["terminated"], after["truncated"]) == (twin.terminations[agent], twin.truncations[agent])
        if after["done"]:
            twin.reset_to(5, 1, number := number + 1)
    assert number >= 2


@pytest.mark.parametrize("seat", [None, "all"])
def test_a_collector_gathers_the_learners_own_games(seat):
    settings = {"seed": 2, "seat": seat, "reward": "shaped", "encode": True}
    env, twin = LearnerEnv(SHORT_GAME, 4, state=True, **settings), LearnerBatch(SHORT_GAME, 4, **settings)
    collector = Collector(TransformedEnv(env, RewardSum()), None, frames_per_batch=160, total_frames=160)
    collector.set_seed(9)
    collector.reset()
    (data,), observations, setup = collector, twin.reset(9), twin.setup
    for frame in data.unbind(1):
        assert np.array_equal(frame["observation"], setup.encode(observations))
        assert np.array_equal(frame["action_mask"], twin.action_masks())
        assert np.array_equal(frame["seat"][:, 0], twin.seats)
        state = twin.batch.state()[0]
        spread = place_inputs(setup, state)
        assert np.array_equal(frame["state"][0, : len(spread)], spread)
        step, after = twin.step(frame["action"].numpy()), frame["next"]
        observations = step.observation
        last = setup.encode(np.where(step.terminated[:, None], step.final_observation, observations))
        assert np.array_equal(after["observation"], last)
        by_seat = after["state"][:, -setup.players * last.shape[1] :].reshape(4, setup.players, -1)
        assert np.array_equal(by_seat[range(4), after["seat"][:, 0]], last)
        for key in "reward", "won", "terminated", "truncated":
            assert np.allclose(after[key][:, 0], getattr(step, key), atol=1e-5)
    assert data["next", "done"].sum() >= 4


@both_envs
def test_a_partial_reset_deals_the_next_game_there_and_leaves_the_others(kind):
    env, twin = kind(SHORT_GAME, 3, seed=0, state=True), kind(SHORT_GAME, 3, seed=0, state=True)
    before = env.step_mdp(env.rand_step(env.reset())).exclude(env.action_key)
    after = env.reset(before.clone().set("_reset", torch.tensor([[False], [True], [False]])))
    assert (after[[0, 2]] == before[[0, 2]]).all()
    twin.reset()
    assert (after[1] == twin.reset()[1]).all()
    assert (env.reset(after.clone().set("_reset", torch.zeros(3, 1, dtype=torch.bool))) == after).all()
    assert (copy.deepcopy(env).step(env.rand_action(after).clone()) == env.step(after)).all()


@both_envs
def test_a_seed_given_in_mid_game_governs_each_slots_next_deal(kind):
    env, twin = kind(SHORT_GAME, 4, seed=0), kind(SHORT_GAME, 4)
    data = env.reset()
    env.set_seed(7)
    played = env.rollout(30, auto_reset=False, tensordict=data, break_when_any_done=False)
    for slot, first in enumerate(views(twin.reset(seed=7))["observation"]):
        end = played["next", "done"][slot, :, 0].nonzero()[0].item()
        assert torch.equal(views(played)["observation"][slot, end + 1], first)


@both_envs
def test_finished_games_wait_for_the_others_and_then_for_a_reset(kind):
    env = kind(SHORT_GAME, 8, seed=0)
    data = env.rollout(200, break_when_any_done=False, break_when_all_done=True)
    done = data["next", "done"][..., 0]
    assert done[:, -1].all() and done[:, -2].any() and not done[:, -2].all()
    with pytest.raises(RuntimeError, match="over"):
        env.rand_step(env.step_mdp(data[:, -1]).exclude("_step"))
    env.set_seed(3)
    assert (env.reset() == kind(SHORT_GAME, 8, seed=3).reset()).all()


PLACED = {
    "moved": lambda make: make().to("cpu:0"),  # another device than "cpu", to TorchRL
    "transformed and moved": lambda make: TransformedEnv(make(), StepCounter()).to("cpu:0"),
    "serial": lambda make: SerialEnv(2, make, device="cpu:0"),
    "serial from a list": lambda make: SerialEnv(2, [partial(make, seed=1), partial(make, seed=2)]),
    "serial within serial": lambda make: SerialEnv(2, partial(SerialEnv, 2, make)),
    "serial and copied": lambda make: copy.deepcopy(SerialEnv(2, make)),
    "transformed on both sides": lambda make: TransformedEnv(
        SerialEnv(2, lambda: TransformedEnv(make(), StepCounter())), RewardSum()
    ),
    "parallel": lambda make: ParallelEnv(1, make, mp_start_method="spawn"),
}


@both_envs
@pytest.mark.parametrize("placed", PLACED)
def test_random_actions_are_legal_wherever_the_environment_is(kind, placed):
    env = PLACED[placed](partial(kind, SHORT_GAME, 3, seed=0))
    rollout = env.rollout(35, break_when_any_done=False)
    collector = Collector(env, None, frames_per_batch=rollout.numel(), total_frames=rollout.numel())
    for data in rollout, *collector:
        assert views(data)["action_mask"].gather(-1, views(data)["action"][..., None]).all()
        assert data["next", "done"].any() and views(data)["action"].unique().numel() > 2
    collector.shutdown()


def test_random_actions_are_legal_in_workers_with_different_games():
    env = SerialEnv(2, [partial(LearnerEnv, name, 3, seed=0) for name in (SHORT_GAME, "splitting_stacks")])
    for data in env.rand_action(env.reset()).unbind(0):
        assert data["action_mask"].gather(-1, data["action"][..., None]).all()


@both_envs
def test_an_illegal_action_moves_no_game(kind):
    env = kind(SHORT_GAME, 2, seed=0)
    data = env.rand_action(env.reset())
    twin, wrong = copy.deepcopy(env), data.clone()
    views(wrong)["action"][1] = views(data)["action_mask"][1].int().argmin(-1)
    with pytest.raises(cc.IllegalActionError, match="game 1"):
        env.step(wrong)
    assert (env.step(data.clone()) == twin.step(data)).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"group_map": {"some": ["player_0"]}}, "player_1"),
        ({"group_map": {"state": ["player_0", "player_1"]}}, "cannot be called state"),
        ({"group_map": "all"}, "group_map must be"),
        ({"group_map": MarlGroupMapType.ONE_GROUP_PER_AGENT, "state": "yes"}, "True or False"),
        ({"encode": True, "scale": False}, "scale=False"),
        ({"num_envs": 0}, "num_envs"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        SeatsEnv(SHORT_GAME, num_players=2, **settings)
