"""Labels judged by trained teams: the rule over training seeds, the measure where nobody wins, and whole runs."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster

import cardcoop_env as cc
from cardcoop_experiments import dial_plan, run_benchmark, statistics
from cardcoop_experiments.difficulty.summary import summary_row
from cardcoop_experiments.difficulty.tables import Tables
from cardcoop_experiments.difficulty.tallies import pairs
from cardcoop_experiments.difficulty.verdicts import answer, by_variant, compare
from cardcoop_experiments.evaluation import Outcomes
from cardcoop_experiments.plan import benchmark_plan
from cardcoop_experiments.plan.cells import Cell
from cardcoop_experiments.plan.conditions import TRAINED, TRAINED_EARLY, TRAINED_ON_BASE, Condition
from cardcoop_experiments.plan.seed_teams import seed_of
from cardcoop_experiments.plan.variants import Change
from cardcoop_experiments.training.legs import Leg, Trained
from cardcoop_experiments.training.recipe import recipe_for
from tests.commands import cardcoop, refused, rows_of
from tests.example_games import FOUR_PILES, HANABI, TASK_TRICKS

PILES = cc.Setup(FOUR_PILES)
on_infection = pytest.mark.xdist_group("controlled_infection")


def simulated(truths, seed=0, noise=0.0, games=3000, base=0.5, cards=0.0, seeds=3, setup=PILES):
    """Comparisons of made-up games. `truths` has each team's true difference for each variant, in points.

    Each trained team's win rate is off by `noise` points, which may differ by variant. A variant leaves so many more
    `cards`, whose standard deviation is 10.
    """
    random, cells, played = np.random.default_rng(seed), [], {}
    seed_by_deal = seed_of(np.arange(games), setup.players, seeds)

    def outcomes(rate, deviation, left):
        won = random.random(games) < (rate + random.normal(0, deviation / 100, seeds))[seed_by_deal]
        return [Outcomes(won, won, won, random.normal(left, 10, games), won)]

    for team, points in truths.items():
        condition, policies = Condition(team, {}, {"training": team}, team == TRAINED_ON_BASE), (b"",) * seeds
        base_noise, *noises = np.broadcast_to(noise, 1 + len(points))
        base_cell, base_games = Cell(setup, (team,), games, policies=policies), outcomes(base, base_noise, 30)
        for index, (effect, deviation) in enumerate(zip(points, noises, strict=True)):
            change = Change(options={"number": index}, label="harder")
            cells.append(cell := Cell(setup, (team,), games, base_cell, change, condition, policies=policies))
            played[cell] = pairs(cell, outcomes(base + effect / 100, deviation, 30 + cards), base_games)
    return by_variant(compare(cells, lambda cells: [played[cell] for cell in cells]))


def test_an_interval_over_seeds_is_students_and_never_narrower_than_the_deals_allow():
    over_deals = statistics.Estimate(0.2, 0.19, 0.21)
    margin = 4.3027 * 0.1 / 3**0.5  # Student's t with two degrees of freedom
    assert statistics.across_seeds(over_deals, [0.1, 0.2, 0.3]) == pytest.approx(
        (0.2, 0.2 - margin, 0.2 + margin), 1e-3
    )
    assert statistics.across_seeds(over_deals, [0.2, 0.2, 0.2]) == over_deals
    steady = statistics.across_seeds(over_deals, [0.1, 0.2, 0.3], [[0, 0, 0]] * 5)
    assert steady.high == pytest.approx(0.2 + 2.4469 * 0.1 / 3**0.5, 1e-3)  # six degrees, and its own variance


@pytest.mark.parametrize("noise", [0, 5, [2, 6, 2, 2]], ids=["steady", "noisy", "one-noisy"])
def test_a_variant_on_the_margin_seldom_gets_an_answer_however_the_seeds_differ(noise):
    """No answer is true there. An interval for the deals alone would give one to half of the noisy runs."""
    truths = dict.fromkeys((TRAINED, TRAINED_EARLY), (-3, 0, -20))
    answers = Counter(answer(simulated(truths, seed, noise)[0]) for seed in range(200))
    assert answers["inconclusive"] >= 200 * 0.93


@pytest.mark.parametrize(("points", "truth", "least"), [(-20, "holds", 38), (-9, "holds", 20), (0, "no effect", 0)])
def test_three_seeds_settle_large_effects_and_do_not_err_on_small_ones(points, truth, least):
    truths = dict.fromkeys((TRAINED, TRAINED_EARLY), (points, -1, 1))
    runs = [list(map(answer, simulated(truths, seed, noise=1, games=6000))) for seed in range(40)]
    assert sum(run[0] == truth for run in runs) >= least
    assert {run[0] for run in runs} <= {truth, "inconclusive"}
    assert {one for run in runs for one in run[1:]} <= {"no effect", "inconclusive"}


@pytest.mark.parametrize(
    ("final", "early", "on_base", "expected"),
    [
        (-20, -20, -20, {"verdict": "holds", "cause": "harder to win"}),
        (20, 20, -20, {"verdict": "reversed", "cause": "easier to win"}),
        (0, -20, -20, {"verdict": "holds", "cause": "slower to learn", "fades": "for trained"}),
        (0, 0, -40, {"verdict": "no effect", "cause": "hard only for a team that knows the base game"}),
        (0, 0, 0, {"verdict": "no effect", "cause": ""}),
        (20, -20, 0, {"verdict": "depends", "depends_on": "training"}),
    ],
)
def test_the_cause_follows_from_which_teams_feel_the_effect(final, early, on_base, expected):
    (group,) = simulated({TRAINED: [final], TRAINED_EARLY: [early], TRAINED_ON_BASE: [on_base]}, 0, 0, 60_000, seeds=8)
    assert {name: summary_row(group)[name] for name in expected} == expected


@pytest.mark.parametrize(("cards", "verdict"), [(16, "holds"), (-2, "reversed"), (0.1, "no effect")])
def test_where_nobody_wins_the_measure_gives_the_answer_and_is_named(cards, verdict):
    """The margin is 0.06 standard deviations, which is 0.6 cards here."""
    (group,) = simulated({TRAINED: [0]}, games=40_000, base=0, cards=cards, seeds=6)
    row = summary_row(group)
    assert (row["verdict"], row["measure"], row["most"]) == (verdict, "cards left", pytest.approx(cards, abs=0.3))


@pytest.mark.parametrize(
    ("eased", "cards", "expected"),
    [(-3, 16, ("holds", "cards left")), (-20, -16, ("holds", "")), (3, 0, ("inconclusive", ""))],
)
def test_the_measure_of_the_game_as_it_stands_answers_only_what_wins_on_the_dial_leave_open(eased, cards, expected):
    (on_the_dial,), (as_it_stands,) = (
        simulated({TRAINED: [eased]}, seeds=6),
        simulated({TRAINED: [0]}, 0, 0, 40_000, 0, cards, 6),
    )
    row = summary_row([*on_the_dial, *as_it_stands])
    assert (row["verdict"], row["measure"]) == expected


def test_a_score_says_which_way_is_better_and_wins_come_first():
    assert (FOUR_PILES.measure.better, TASK_TRICKS.measure.better) == ("lower", "higher")
    (group,) = simulated({TRAINED: [0]}, games=40_000, cards=16, seeds=6)
    assert (summary_row(group)["verdict"], summary_row(group)["measure"]) == ("no effect", "")


@pytest.mark.parametrize(
    ("run", "advice"),
    [
        ({"noise": 8}, "--seeds"),
        ({"games": 120, "seeds": 20}, "--max-games"),
        ({"base": 1.0}, "cardcoop dial"),
        ({"base": 0.0, "setup": cc.Setup("magic_rabbit")}, "give its spec a `score`"),
    ],
)
def test_an_inconclusive_answer_says_what_to_try(run, advice):
    row = summary_row(simulated({TRAINED: [0]}, **run)[0])
    assert (row["verdict"], advice in row["advice"]) == ("inconclusive", True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["benchmark", "shamus", "--seeds", "1..3"], "nothing is trained"),
        (["benchmark", "shamus", "--train", 1, "--seeds", "0..500"], "100 training seeds"),
        (["benchmark", "magic_rabbit", "--train", 1, "--variant", "all"], "40 variants"),
        (["benchmark", "shamus", "--train", 1, "--variant", "open_hands=true"], "the observation's size"),
        (["dial", "shamus", "--train", 1, "--agent", "casual"], "not both"),
    ],
)
def test_what_cannot_be_trained_is_refused(arguments, message):
    assert message in refused(*arguments)


def test_a_game_with_a_team_is_trained_only_on_request_and_a_fixed_dial_is_left_alone():
    assert not benchmark_plan(["rummy_4x4"], agents=["scripted"]).trainings
    asked = {"games": ["rummy_4x4"], "train_minutes": 1}
    plans = [
        benchmark_plan(**asked, **more) for more in ({}, {"options": {"set_aside": 3}}, {"variants": ["set_aside=3"]})
    ]
    assert [len(plan.trainings[0].dial_values()) for plan in plans] == [33, 0, 0]
    assert {cell.agent for cell in plans[0].cells} == {"random"}


def test_the_dial_of_a_game_with_no_team_is_set_for_search_if_no_team_can_be_trained():
    assert dial_plan(FOUR_PILES, 0.5).trainings
    plan = dial_plan(FOUR_PILES, 0.5, variants=["open_hands=true"])
    assert not plan.trainings
    assert "changes the observation's size" in plan.notes[0]


def test_the_shared_start_favours_neither_a_variant_nor_the_base_game():
    (training,) = benchmark_plan(["magic_rabbit"], train_minutes=1).trainings
    mix = training.balanced_mix({"max_turns": 21})
    shares = {name: np.mean([name in setup.variants for setup in mix]) for name in training.spec.variants}
    rivals = {"four_doves", "five_doves", "lazy_doves", "lovebirds"}  # two pairs that cannot be combined
    assert {share for name, share in shares.items() if name not in rivals} == {0.5}
    assert all(0.3 < shares[name] < 0.5 for name in rivals)
    assert {setup.options["max_turns"] for setup in mix} == {21}


def test_the_shared_start_meets_each_of_several_values_of_one_option():
    (training,) = benchmark_plan(["magic_rabbit"], variants=["max_turns=20..23"], train_minutes=1).trainings
    assert {setup.options["max_turns"] for setup in training.balanced_mix({})} == {20, 21, 22, 23, 30}


@pytest.fixture
def legs(monkeypatch):
    """The legs that are trained in this process. Each is one rollout, whatever the clock says."""
    made, carry_out = [], Leg.carry_out

    def briefly(leg):
        made.append(leg)
        return carry_out(replace(leg, steps=1))

    monkeypatch.setattr(Leg, "carry_out", briefly)
    return made


@pytest.fixture
def small_rollouts(monkeypatch):
    monkeypatch.setattr("cardcoop_experiments.training.legs.recipe_for", partial(recipe_for, games=64))


@on_infection
def test_a_run_trains_equal_copies_of_a_shared_start_turns_the_dial_and_resumes(scratch, legs, monkeypatch):
    command = "benchmark", "controlled_infection", "--train", 0.5, "--seeds", "1,2", "--variant", "harder:no_doctors"
    command += "--games", 400, "--workers", 1, "--save-losses", 1, "--out", "run"
    with monkeypatch.context() as killed:
        killed.setattr("cardcoop_experiments.difficulty.trained.Teams.all_cells", lambda teams: 1 / 0)
        assert "ZeroDivisionError" in cardcoop(*command, status=1).errors
    # Three shared stages, two copies and a team for the base game alone, on each of two seeds.
    assert Counter(tuple(sorted({setup.variant_name for setup in leg.mix})) for leg in legs) == {
        ("base", "no_doctors"): 6,
        ("base",): 4,
        ("no_doctors",): 2,
    }
    copies = [leg for leg in legs if leg.schedule == (0.7, 1.0)]
    assert len({leg.steps for leg in copies}) == 1
    assert len({leg.start.checkpoint for leg in copies}) == len({(leg.seed, leg.start) for leg in copies}) == 2
    assert sum(leg.seconds for leg in legs) == pytest.approx(2 * 30)

    damaged = Path("run/jobs", legs[-1].file_name)
    damaged.write_bytes(damaged.read_bytes()[:-99])
    legs.clear()
    ran = cardcoop(*command)
    assert [leg.file_name for leg in legs] == [damaged.name]
    assert "takes about 3 CPU-minutes" in ran.errors
    tables = Tables.read("run")
    assert {row["agent"] for row in tables.results} == {"random", TRAINED, TRAINED_EARLY}
    (base,) = [row for row in tables.results if (row["agent"], row["variant"]) == (TRAINED, "base")]
    # Even a weak team wins nine games in ten as the game stands.
    assert (base["options"], base["games"], 0.2 < base["win_rate"] < 0.85) == ("hospitals=1", 400, True)
    curve = [row["steps"] for row in tables.learning if row["variant"] == "no_doctors"]
    assert curve == [512 * 32 * stage for stage in (1, 2, 3, 4)]
    assert TRAINED_ON_BASE in Path("run/report.html").read_text()
    assert list(Path("run/replays").glob("*-trained-deal*"))
    assert not list(Path("run").glob("jobs/*"))
    assert "already holds this run" in cardcoop(*command).errors


@on_infection
def test_a_leg_is_trained_on_a_cluster_and_the_dial_is_set_for_its_teams(scratch, small_rollouts):
    with LocalCluster(n_workers=1, processes=False, threads_per_worker=1, dashboard_address=None) as cluster:
        asked = "--train", 0.01, "--variant", "base", "--target", 0.5, "--games", 200, "--out", "run"
        cardcoop("dial", "controlled_infection", *asked, "--scheduler", cluster.scheduler_address)
    nearest = rows_of(Path("run/dial.csv"))[0]
    assert (nearest["agent"], nearest["options"]) == (TRAINED, "hospitals=1")


@pytest.mark.xdist_group("hanabi")
def test_a_game_with_no_team_is_trained_by_default_even_if_its_spec_is_not_registered(scratch, legs, small_rollouts):
    plan = benchmark_plan(
        [HANABI], variants=["harder:hint_tokens=1"], num_games=40, options={"target": 25}, train_seeds=[1]
    )
    tables = run_benchmark(plan, "run")
    assert [row["wins"] for row in tables.results] == [0] * 6
    assert len(legs) == 6
    assert tables.summary[0]["measure"] or "train for longer" in tables.summary[0]["advice"]
    assert "with one training seed" in Path("run/report.html").read_text()


def test_a_trained_team_survives_packing():
    team = Trained(b"weights\0", b"", 16_384, 1.5)
    assert Trained.unpacked(team.packed()) == team
