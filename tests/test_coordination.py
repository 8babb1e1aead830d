"""What research on playing with strangers needs: relabelling with partners, any game's tasks, and the network alone."""

import json
import pickle
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3.common.logger import configure

import cardcoop_env as cc
from cardcoop_agents.networks.module import SymmetricNetwork
from cardcoop_env.engine import LearnerBatch, states_of
from cardcoop_experiments import evaluate, recipe_for, train
from cardcoop_experiments.store.sheets import read_csv
from cardcoop_experiments.training.train import LEARNERS
from tests.commands import cardcoop, refused
from tests.example_games import HANABI

on_portraits, on_hanabi = pytest.mark.xdist_group("portraits"), pytest.mark.xdist_group("hanabi")
TINY = {"games": 16, "rollout": 8, "minibatch": 32, "evaluation_games": 8}


@on_portraits
@pytest.mark.parametrize("seed", [3, [3, 4, 5, 6, 7, 8]])
def test_a_relabelled_learner_plays_the_same_games_with_its_partners_under_other_labels(seed):
    plain, relabelled = (LearnerBatch("portraits-hard", 6, partners="scripted", relabel=on) for on in (False, True))
    twin = LearnerBatch("portraits-hard", 6, partners="scripted", relabel=True)
    rows, differed, endings = np.arange(6), 0, 0
    for learner in plain, relabelled, twin:
        learner.reset(seed)
    for _ in range(120):
        own = relabelled.batch.random_actions()
        true = [relabelled.batch.position(row).true_action(action) for row, action in enumerate(own)]
        expected, step, again = plain.step(true), relabelled.step(own), twin.step(own)
        assert np.array_equal(plain.state(), states_of(plain.setup, relabelled.batch.records(rows)))
        assert (step.reward.tolist(), step.outcome.tolist()) == (expected.reward.tolist(), expected.outcome.tolist())
        assert np.array_equal(step.observation, again.observation)
        differed += (step.observation != expected.observation).any(axis=1).sum()
        endings += (step.final_observation != expected.final_observation).any(axis=1).sum()
    assert differed > 6 * 120 / 2
    assert endings > 6


@on_portraits
def test_the_adapters_take_relabel_and_a_slot_with_its_own_seed_is_labelled_as_a_single_environment():
    settings = {"partners": ["scripted"], "relabel": True}
    envs, env = (
        gymnasium.make_vec("cardcoop/portraits-hard-v0", 3, **settings),
        gymnasium.make("cardcoop/portraits-hard-v0", **settings),
    )
    observations, _ = envs.reset(seed=[7, 8, 9])
    assert [env.reset(seed=seed)[0].tolist() for seed in (7, 8, 9)] == observations.tolist()


@on_portraits
def test_a_partners_illegal_move_is_refused_under_relabel_too():
    class Stubborn:
        def act(self, turn):
            return turn.action_mask.argmin(axis=1)

    with pytest.raises(cc.IllegalActionError, match="may not take"):
        LearnerBatch("portraits", 4, seat=1, partners=Stubborn(), relabel=True).reset(0)


@on_portraits
@pytest.mark.parametrize("network", ["plain", "mlp", "symmetric", "facts"])
def test_a_network_trains_with_partners_and_relabelled(network, scratch, monkeypatch):
    Path("counted.py").write_text(
        "from cardcoop_agents.random import RandomAgent\n"
        "MOVES = []\n"
        "class Partner(RandomAgent):\n"
        "    def act(self, turn):\n"
        "        MOVES.append(len(turn.seat))\n"
        "        return super().act(turn)\n"
    )
    monkeypatch.setattr("cardcoop_experiments.training.recipe.recipe_for", lambda *a, **k: recipe_for(*a, **k | TINY))
    asked = "train", "portraits-hard", "--network", network, "--steps", 256, "--out", "run", "--relabel"
    cardcoop(*asked, "--partners", "counted:Partner", "--partners", "scripted")
    recipe = json.loads(Path("run/policy.json").read_text())["recipe"]
    assert (recipe["partners"], recipe["relabel"]) == (["counted:Partner", "scripted"], True)
    assert evaluate(cc.Setup("portraits-hard"), ["run", "scripted"], 4).steps.all()
    assert "a different training run" in refused(*asked, "--partners", "scripted")

    moves = import_module("counted").MOVES
    learner = LEARNERS[network](
        recipe_for("portraits", network=network, partners="counted:Partner", relabel=True, **TINY), 0, "cpu"
    )
    learner.set_logger(configure(None, []))
    moves.clear()
    learner.learn_from_one_rollout()
    assert learner.batch.relabel
    assert sum(moves) > 16 * 8 / 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--partners", "nobody"], "unknown agent"),
        (["--partners", "random", "--players", 1], "no seat for partners"),
        (["--relabel", "--network", "lookahead"], "cannot be relabelled"),
    ],
)
def test_training_that_cannot_work_is_refused(arguments, message, tmp_path):
    assert message in refused("train", "portraits", *arguments, "--out", tmp_path)


@on_portraits
def test_the_mlp_learns_in_our_trainer(tmp_path):
    train(recipe_for("portraits-hard", network="mlp", steps=250_000), tmp_path, points=1)
    untrained, trained = (
        evaluate(cc.Setup("portraits-hard"), name, 1000).win_rate for name in ("random", str(tmp_path))
    )
    assert trained > untrained + 0.06


@on_portraits
def test_the_network_is_a_torch_module_that_scores_legal_actions_and_can_be_copied():
    batch = cc.make_batch("portraits", 8, seed=0)
    step, (network, target) = batch.reset(), (SymmetricNetwork(batch.setup) for _ in range(2))
    scores, summaries = network.scores_and_summaries(torch.as_tensor(step.observation), step.action_mask.astype(bool))
    assert np.array_equal(scores.detach().numpy() > -1e8, step.action_mask)
    assert summaries.shape == (8, network.summary_size)
    scores.logsumexp(1).sum().backward()
    assert all(weight.grad.any() for weight in network.parameters())
    target.load_state_dict(network.state_dict())
    assert torch.equal(target.eval()(step.observation, step.action_mask), scores)
    with pytest.raises(ValueError, match="whole numbers"):
        network(step.observation / 7, step.action_mask)


@on_hanabi
def test_the_suite_and_cross_play_take_any_games_tasks_and_give_its_measure(hanabi, scratch):
    assert cc.tasks("hanabi") == ["hanabi-full", "hanabi-small"]
    small = cc.Setup("hanabi-small")
    assert [small.options[name] for name in ("colours", "hand_size", "target")] == [2, 2, 10]
    assert pickle.loads(pickle.dumps(small)).spec is small.spec
    assert gymnasium.make("cardcoop/hanabi-small-v0").reset(seed=0)[1]["action_mask"].sum() <= 2 + 2 + 2
    agents = "--agent", "search:4", "--agent", "scripted"
    asked = "--task", "hanabi-small", "--track", "self-play", "--games", 60, "--out", "suite"
    printed = cardcoop("suite", *agents, *asked).out
    scripted, search = read_csv(Path("suite/tasks.csv"))
    scores = evaluate(small, "scripted", 60).measure
    assert (scripted["measure"], scripted["measure_mean"]) == ("score", pytest.approx(scores.mean()))
    assert scripted["measure_ci_high"] == pytest.approx(scores.mean() + 2.001 * scores.std(ddof=1) / 60**0.5, 1e-3)
    assert (scripted["plans"], search["plans"]) == (0, 1)
    assert "search:4, which plans with the simulator" in " ".join(printed.split())

    cardcoop("crossplay", "hanabi-small", "--agent", "scripted", "--agent", "random", "--games", 60, "--out", "cross")
    rows = {(row["first"], row["second"]): row for row in read_csv(Path("cross/crossplay.csv"))}
    mixed, alone = evaluate(small, ["scripted", "random"], 60).measure, evaluate(small, "random", 60).measure
    assert rows["scripted", "random"]["measure_mean"] == pytest.approx(mixed.mean())
    assert rows["scripted", "random"]["measure_gap"] == pytest.approx(mixed.mean() - (scores.mean() + alone.mean()) / 2)
    assert "hanabi's tasks are: hanabi-full, hanabi-small" in refused("suite", *agents, "--task", "hanabi-tiny")


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ({"a-b": {}}, "must be named"),
        ({"v1": {}}, "like a version"),
        ({"x": {"life": 1}}, "lives"),
        ({"x": {"lives": 9}}, "lives"),
    ],
)
def test_a_faulty_task_is_refused(tasks, message):
    with pytest.raises(ValueError, match=message):
        replace(HANABI, tasks=tasks)
