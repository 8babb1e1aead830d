"""The track `partners`: its pool, its score, and the training and the checks that made the pool."""

import json
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from stable_baselines3.common.logger import configure
from typer.testing import CliRunner

import cardcoop_env as cc
from cardcoop_agents import Turn, make_agent
from cardcoop_agents.policy import POOLS, policy_folder
from cardcoop_experiments import evaluate, recipe_for, statistics, suite_plan, train
from cardcoop_experiments.conventions.__main__ import app
from cardcoop_experiments.conventions.gaps import Takeover, gap_row
from cardcoop_experiments.store.sheets import read_csv
from cardcoop_experiments.suite.protocol import POOL_TASKS, RESPONSES
from cardcoop_experiments.training import rivals
from tests.commands import cardcoop, refused

on_hanabi, on_rabbit = pytest.mark.xdist_group("hanabi"), pytest.mark.xdist_group("magic_rabbit")
TINY = {"games": 16, "rollout": 8, "evaluation_games": 8}
SPOILER = '''
import numpy as np
from cardcoop_agents import make_agent

class Spoiler:
    """The scripted team, which misplays in any game that somebody else opened."""

    def __init__(self, setup, seed):
        self.team, self.opened = make_agent("scripted", setup), np.zeros(4096, bool)
        self.plays = np.array([move.verb.startswith("play") for move in setup.spec.moves])

    def act(self, turn):
        self.opened[turn.slot[turn.first & (turn.seat == 0)]] = True
        return np.where(self.opened[turn.slot], self.team.act(turn), (turn.action_mask * self.plays).argmax(axis=1))
'''


def mean_score(setup, agent, partner, games):
    return np.mean([evaluate(setup, team, games).measure for team in ([agent, partner], [partner, agent])])


def test_the_pool_has_four_partners_with_responses_on_four_tasks_and_is_under_10_mb():
    assert len(POOL_TASKS) >= 4
    assert len(RESPONSES) >= 4
    assert sorted(folder.name for folder in POOLS.iterdir()) == sorted(POOL_TASKS)
    trained = {name.replace(":", "-") for pair in RESPONSES.items() for name in pair} - {"scripted"}
    assert all({folder.name for folder in task.iterdir()} == trained for task in POOLS.iterdir())
    assert sum(file.stat().st_size for file in POOLS.rglob("*")) < 10**7


@on_hanabi
def test_a_share_is_the_way_from_a_random_agent_to_the_partners_best_response(hanabi, tmp_path):
    agents = "random", "response:2", "scripted"
    asked = "--task", "hanabi-small", "--track", "partners", "--games", 200, "--out", tmp_path
    printed = cardcoop("suite", *(f"--agent={agent}" for agent in agents), *asked).out
    assert "played on 1 of its 4 tasks" in printed
    assert "% of best" in printed
    runs = {(row["agent"], row["partner"]): row for row in read_csv(tmp_path / "runs.csv")}
    assert list(runs) == [(agent, partner) for agent in agents for partner in RESPONSES]
    assert [runs["random", partner]["share"] for partner in RESPONSES] == [0] * 4
    assert runs["response:2", "partner:2"]["share"] == 1

    score = partial(mean_score, cc.Setup("hanabi-small"), partner="partner:1", games=100)
    random, best, own = map(score, ("random", "response:1", "scripted"))
    row = runs["scripted", "partner:1"]
    assert (row["random"], row["best_response"]) == pytest.approx((random, best))
    assert row["share"] == pytest.approx((own - random) / (best - random))
    for name in "tasks", "summary":
        (total,) = [row for row in read_csv(tmp_path / f"{name}.csv") if row["agent"] == "scripted"]
        assert total["share"] == pytest.approx(np.mean([runs["scripted", partner]["share"] for partner in RESPONSES]))
        assert total["share_ci_low"] < total["share"] < total["share_ci_high"]
        assert total["protocol"] == 2


@on_rabbit
def test_too_few_deals_give_no_share(tmp_path):
    printed = cardcoop("suite", "--agent", "scripted", "--task", "magic_rabbit-hard", "--games", 1, "--out", tmp_path)
    assert "too few deals" in printed.out
    assert {row["share"] for row in read_csv(tmp_path / "summary.csv")} == {None}


@on_hanabi
def test_the_track_by_itself_plays_its_own_tasks_and_says_how_to_get_hanabi(hanabi, monkeypatch):
    assert {entry.task for entry in suite_plan(["random"], tracks=["partners"]).entries} == set(POOL_TASKS)
    assert "hanabi-small has partner:1" in refused("suite", "--agent", "partner:9", "--task", "hanabi-small")
    monkeypatch.setattr(cc, "games", list)
    assert "pip install ./examples/hanabi" in refused("suite", "--agent", "random", "--track", "partners")


def moments(values):
    return statistics.Moments().add(values)


@pytest.mark.parametrize(("floor", "own", "best"), [(0, 0.3, 0.8), (0.1, 0.12, 0.6), (0.1, 0.7, 0.7), (0.3, 0.2, 0.7)])
def test_a_shares_interval_covers_in_simulation(floor, own, best):
    """A deal's difficulty is shared by all who play it, and each has luck of its own too."""
    random, covered = np.random.default_rng(0), []
    for _ in range(1000):
        luck = np.where(random.random((3, 400)) < 0.6, random.random(400), random.random((3, 400)))
        low, middle, high = (luck < np.array([[floor], [own], [best]])).astype(float)
        share = statistics.share_of_the_way(moments(middle - low), moments(high - low), moments(high - middle))
        covered.append(share.low <= (own - floor) / (best - floor) <= share.high)
    assert 0.93 < np.mean(covered) < 0.97


@pytest.mark.parametrize("spread", [0.005, 0.1])
def test_the_interval_of_shares_over_seeds_covers_in_simulation(spread, monkeypatch):
    monkeypatch.setattr(statistics, "DRAWS", 1000)
    random, truths, error, covered = np.random.default_rng(0), np.array([[-0.05], [0.3], [0.6], [1.1]]), 0.03, []
    for run in range(500):
        shares = truths + error * random.standard_normal(2).repeat(2)[:, None] + spread * random.normal(size=(4, 3))
        _, low, high = statistics.shares_over_seeds(
            shares, np.full(4, 1.96 * error), [*"aabb"], partial(np.mean, axis=-1), run
        )
        covered.append(low <= truths.mean() <= high)
    assert np.mean(covered) > 0.93


@on_hanabi
def test_a_takeover_has_the_same_opening_whoever_finishes(hanabi):
    setup, asked = cc.Setup("hanabi-full"), []

    class Counted:
        def __init__(self, index, setup, seed):
            self.index, self.team = index, make_agent("scripted", setup)

        def act(self, turn):
            for slot in turn.slot:
                asked[-1][slot].append(self.index)
            return self.team.act(turn)

    for finisher in 0, 1:
        asked.append([[] for _ in range(12)])
        pair = partial(Counted, 0), partial(Counted, 1)
        evaluate(setup, partial(Takeover, pair=pair, finisher=finisher, longest=4), 12)
    openings = []
    for by_first, by_second in zip(*asked, strict=True):
        length = next(move for move, movers in enumerate(zip(by_first, by_second, strict=True)) if movers == (0, 1))
        assert (set(by_first[length:]), set(by_second[length:])) == ({0}, {1})
        openings.append("".join(map(str, by_first[:length])))
    assert set(openings) == {"01", "10", "010", "101", "0101", "1010"}


@on_hanabi
def test_the_gap_tells_a_team_that_spoils_mixed_games_from_one_that_does_not(hanabi, scratch):
    Path("spoiling.py").write_text(SPOILER)
    setup = cc.Setup("hanabi-full")
    honest, spoiling = (gap_row(setup, ["scripted", other], 100) for other in ("builtin:scripted", "spoiling:Spoiler"))
    assert (honest["gap"], honest["spoiled"]) == (0, 0)
    assert spoiling["alone"] == honest["alone"] > 20
    assert spoiling["gap_ci_low"] > 8
    assert spoiling["spoiled_ci_low"] > 1


@on_hanabi
@pytest.mark.parametrize("learner", [rivals.RivalledLearner, rivals.RivalledLookaheadLearner])
def test_a_learner_with_rivals_is_rewarded_for_losing_only_as_a_guest_and_ends_on_self_play(learner, hanabi):
    network = "symmetric" if learner is rivals.RivalledLearner else "lookahead"
    recipe = recipe_for("hanabi-small", network=network, rivals="scripted", steps=4096, **TINY | {"games": 64})
    learner, scripted = learner(recipe, 0, "cpu"), make_agent("scripted", cc.Setup("hanabi-small"))
    learner.set_logger(configure(None, []))
    roles, step = [], learner._games.step

    def watched(actions):
        now, role = learner._games.current, learner._inputs.roles
        theirs = scripted.act(Turn(now.observation, now.action_mask, np.arange(64), now.seat, np.zeros(64, bool)))
        by_rival = np.isin(role, [rivals.INTRUDER, rivals.HOST])
        assert np.array_equal(actions[by_rival], theirs[by_rival])
        assert (actions != theirs)[~by_rival].any()
        roles.append(role)
        return step(actions)

    learner._games.step = watched
    while learner.num_timesteps < recipe.steps:
        learner.learn_from_one_rollout()
    early, late = np.array(roles[:48]), np.array(roles[49:])
    assert set(early[:, :24].flat) == {rivals.GUEST, rivals.HOST}
    assert set(early[:, 24:].flat) == set(late.flat) == {rivals.ALONE, rivals.INTRUDER}
    assert rivals.CREDIT[rivals.GUEST] < 0 < rivals.CREDIT[rivals.ALONE]


@on_hanabi
def test_a_run_that_starts_from_a_policy_plays_as_that_does(hanabi, tmp_path):
    setup = cc.Setup("hanabi-small")
    start = str(policy_folder(setup, "partner:2"))
    train(recipe_for("hanabi-small", network="symmetric", start=start, steps=1, learning_rate=0.0, **TINY), tmp_path)
    assert np.array_equal(evaluate(setup, str(tmp_path), 50).steps, evaluate(setup, start, 50).steps)
    for settings, message in [
        ({"network": "symmetric", "start": start, "width": 64}, "differs from this run's"),
        ({"network": "symmetric", "start": start, "memory": True}, "differs from this run's"),
        ({"network": "mlp", "rivals": "scripted"}, "only the symmetric and lookahead"),
        ({"network": "symmetric", "rivals": "scripted", "partners": "scripted"}, "for a team's self-play"),
    ]:
        with pytest.raises(ValueError, match=message):
            recipe_for("hanabi-small", **settings)


def test_a_tasks_own_curriculum_is_left_out_under_other_settings(hanabi):
    assert recipe_for("hanabi-full", network="symmetric").curriculum
    for settings in {"players": 5}, {"variants": ("one_life",)}, {"options": {"target": 20}}:
        assert not recipe_for("hanabi-full", network="symmetric", **settings).curriculum


@on_hanabi
def test_the_commands_that_made_the_pool_run(hanabi, scratch, monkeypatch):
    monkeypatch.setattr("cardcoop_experiments.conventions.teams.recipe_for", partial(recipe_for, **TINY))
    monkeypatch.setattr(sys, "argv", [sys.modules[app.registered_commands[0].callback.__module__].__file__, "x"])
    assert CliRunner().invoke(app, ["gaps", "hanabi-small", "--out", "pools"]).exit_code == 2
    for command in ["partners", "--steps", "128"], ["responses", "--steps", "128"], ["gaps", "--games", "10"]:
        ran = CliRunner().invoke(app, [*command, "hanabi-small", "--out", "pools"], catch_exceptions=False)
    assert ran.stdout.splitlines()[1].startswith("hanabi-small,score,3,10,")
    made = {folder.name: folder for folder in Path("pools/hanabi-small").iterdir()}
    assert set(made) == {folder.name for folder in (POOLS / "hanabi-small").iterdir()}
    card = json.loads((made["partner-3"] / "policy.json").read_text())
    assert card["recipe"]["rivals"] == [str(made["partner-1"]), str(made["partner-2"])]
    assert card["command"] == "python -m cardcoop_experiments.conventions x"
