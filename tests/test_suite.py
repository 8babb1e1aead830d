"""The standard tasks, and `cardcoop suite`."""

import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest

import cardcoop_env as cc
from cardcoop_env.replay import Replay
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.plan import cooperative_games
from cardcoop_experiments.store.sheets import read_csv
from cardcoop_experiments.suite import suite_plan
from cardcoop_experiments.suite.scores import scores_from
from tests.commands import cardcoop, refused

on_shamus = pytest.mark.xdist_group("shamus")
AGENT = """
from cardcoop_agents import make_agent

def load(setup, seed, checkpoint):
    return make_agent(checkpoint.read_text(), setup, seed)

def bare(setup, seed):
    return make_agent("random", setup, seed)
"""


def test_each_cooperative_game_has_two_tasks():
    assert sorted(cc.tasks()) == [f"{game}-{level}" for game in cooperative_games() for level in ("easy", "hard")]
    assert not set(cc.tasks()) & set(cc.games())
    assert all(cc.Setup(f"magic_rabbit-{level}").options["hide_claims"] for level in ("easy", "hard"))


def test_the_scripted_team_leaves_room_on_a_hard_task(game):
    if game in cooperative_games():
        assert 0.25 < evaluate(cc.Setup(f"{game}-hard"), "scripted", 500).win_rate < 0.75
    else:
        with pytest.raises(ValueError, match="unknown game"):
            cc.spec(f"{game}-hard")


@on_shamus
def test_a_task_is_taken_wherever_a_game_is(tmp_path):
    turns = cc.Setup("shamus-easy").options["circle_turns"]
    assert turns != cc.Setup("shamus").options["circle_turns"]
    made = [
        cc.make("shamus-easy"),
        cc.make("shamus-easy-v0"),
        cc.shamus_easy_v0.env(),
        pettingzoo.make("aec", "cardcoop/shamus-easy-v0").unwrapped,
        cc.shamus_easy_v0.parallel_env().aec_env,
        pickle.loads(pickle.dumps(cc.make_batch("shamus-easy", 2))),
    ]
    assert [env.setup.options["circle_turns"] for env in made] == [turns] * len(made)
    assert gymnasium.make_vec("cardcoop/shamus-easy-v0", 2).get_attr("circle_turns") == (turns, turns)
    assert cc.Setup("shamus-easy", 4, circle_turns=7).options["circle_turns"] == 7
    with pytest.raises(ValueError, match="at version 0"):
        cc.make("shamus-easy-v1")
    made[0].reset(seed=0)
    made[0].save_replay(tmp_path / "game.json")
    saved = Replay.load(tmp_path / "game.json")
    assert (saved.game, saved.options["circle_turns"]) == ("shamus", turns)
    cardcoop("play", "shamus-easy", "--resume", tmp_path / "game.json", "--human", 0, typed="quit\n")
    each = "--agent", "scripted", "--variant", "base", "--games", 300, "--out", tmp_path / "run"
    cardcoop("benchmark", "shamus", "shamus-easy", *each)
    usual, easy = read_csv(tmp_path / "run/results.csv")
    assert (usual["game"], easy["game"], usual["wins"] < easy["wins"]) == ("shamus", "shamus-easy", True)


def test_the_summary_is_the_mean_and_the_interquartile_mean_drops_a_quarter_of_the_runs_at_each_end():
    rates = {
        "shamus-easy": [1.0, 0.9],
        "eleusis-easy": [0.6, 0.5],
        "shamus-hard": [0.4, 0.1],
        "eleusis-hard": [0.0, 0.0],
    }
    runs = [
        {"agent": "x", "track": "self-play", "games": 1000, "invalid_replies": 0, "task": task, "seed": seed}
        | {"win_rate": rate}
        for task, of_task in rates.items()
        for seed, rate in enumerate(of_task)
    ]
    scores = scores_from(runs, 0)
    assert {row["tasks"]: row["win_rate"] for row in scores.iqm} == pytest.approx(
        {"all": 0.4, "easy": 0.75, "hard": 0.05}
    )
    assert [row["win_rate"] for row in scores.summary] == pytest.approx([0.4375, 0.75, 0.125])
    assert [row["win_rate"] for row in scores.tasks] == pytest.approx([0.95, 0.55, 0.25, 0])
    assert all(row["ci_low"] <= row["win_rate"] < row["ci_high"] for row in [*scores.iqm, *scores.tasks])


@pytest.fixture
def checkpoints(scratch):
    (scratch / "mine.py").write_text(AGENT)
    for seed, agent in (1, "scripted"), (2, "random"):
        (scratch / f"shamus-{seed}.txt").write_text(agent)
    return scratch


@on_shamus
def test_the_suite_scores_each_seed_alone_and_with_the_next(checkpoints):
    command = "suite", "--agent", "mine:load:{game}-{seed}.txt", "--task", "shamus", "--seeds", "1,2", "--games", 100
    ran = cardcoop(*command, "--out", "out")
    assert "Mean, all (2)" in ran.out
    assert max(map(len, ran.out.splitlines())) <= 80
    runs = [row for row in read_csv(checkpoints / "out/runs.csv") if row["task"] == "shamus-hard"]
    assert [(row["track"], row["partner"]) for row in runs if row["seed"] == 1] == [
        ("self-play", ""),
        ("other-seeds", "mine:load:shamus-2.txt"),
    ]
    scripted, random = (row["win_rate"] for row in runs if row["track"] == "self-play")
    assert (scripted, random < 0.05) == (evaluate(cc.Setup("shamus-hard"), "scripted", 100).win_rate, True)
    task = next(row for row in read_csv(checkpoints / "out/tasks.csv") if row["task"] == "shamus-hard")
    assert (task["seeds"], task["win_rate"]) == (2, pytest.approx((scripted + random) / 2))
    (checkpoints / "shamus-2.txt").write_text("casual")
    assert "different run" in refused(*command, "--out", "out")


@on_shamus
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--agent"),
        (["--agent", "mine:load:{game}-{seed}.txt"], "no checkpoint shamus-3.txt"),
        (["--agent", "mine:bare:shamus-1.txt"], "checkpoint=path"),
        (["--agent", "runs/{task}/{seed}"], "runs/shamus-easy/1"),
        (["--agent", "random", "--seeds", "1..3"], "{seed}"),
        (["--agent", "x{seed}", "--seeds", "1..9999999999"], "100 training seeds"),
        (["--agent", "x{seed}", "--seeds", "one"], "whole numbers"),
        (["--agent", "random", "--track", "other-seeds"], "two or more seeds"),
        (["--agent", "random", "--track", "partners"], "one of the tasks magic_rabbit-easy"),
        (["--agent", "partner:1"], "no held-out partners"),
        (["--agent", "random", "--track", "solo"], "no track"),
        (["--agent", "random", "--task", "quiet_year"], "unknown task"),
    ],
)
def test_a_mistake_gets_one_line_before_anything_is_played(arguments, cause, checkpoints):
    assert cause in refused("suite", "--task", "shamus", *arguments)
    assert not (checkpoints / "results").exists()


@on_shamus
def test_the_gap_is_cross_play_less_the_mean_of_the_two_self_plays(tmp_path):
    cardcoop("crossplay", "shamus", "--agent", "scripted", "--agent", "random", "--games", 200, "--out", tmp_path)
    rows = read_csv(tmp_path / "crossplay.csv")
    alone = np.mean([row["win_rate"] for row in rows if row["kind"] == "self-play"])
    mixed = [row for row in rows if row["kind"] == "cross-play"]
    assert [row["gap"] for row in mixed] == pytest.approx([row["win_rate"] - alone for row in mixed])
    assert [row["gap_ci_low"] < row["gap"] < row["gap_ci_high"] for row in mixed] == [True, True]


@on_shamus
def test_a_search_is_marked_as_planning_under_each_name_that_means_it():
    plan = suite_plan(["search:{seed}", "search:1", "random"], ["shamus-easy"], seeds=[1], tracks=["self-play"])
    assert plan.planners == {"search:{seed}", "search:1"}
