"""The rule that judges a label: by its cases, and by simulation of true effects that are equal, tiny and opposite."""

from collections import Counter

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_experiments.difficulty.summary import summary_row
from cardcoop_experiments.difficulty.tallies import Pairs
from cardcoop_experiments.difficulty.verdicts import Comparison, answer, by_variant, compare
from cardcoop_experiments.plan.cells import Cell
from cardcoop_experiments.plan.conditions import Condition
from cardcoop_experiments.plan.variants import Change

SETUP = cc.Setup("splitting_stacks")
TIGHT, READING = {"deck_reserve": 9}, {"starter_not_counted": True}


def cell(games, agent="scripted", options=None, max_games=0, variant="two_stacks"):
    condition = Condition(agent, options or {}, {"skill": 0.4 if agent == "casual" else 1.0, **(options or {})})
    return Cell(
        SETUP, (agent,), games, Cell(SETUP, (agent,), games), Change((variant,), label="harder"), condition, max_games
    )


def found(points, agent="scripted", options=None, games=100_000, base=50):
    """A difference of so many points, with a sure interval of half a point either way on the usual deals."""
    moved, noise = round(games * points / 100), games // 20 if base == 50 else 0
    pairs = Pairs(games * base // 100, noise + max(moved, 0), noise + max(-moved, 0))
    return Comparison(cell(games, agent, options), pairs, looks=1, alpha=1e-4)


@pytest.mark.parametrize(
    ("comparison", "verdict"),
    [
        (found(-4), "confirmed"),
        (found(4), "reversed"),
        (found(-2), "no effect"),
        (found(-3.1), "inconclusive"),
        (found(-2.9), "inconclusive"),
        (found(-10, games=100), "inconclusive"),
        (found(-1, base=99), "saturated"),
        (found(1, base=1), "saturated"),
        (found(-4, base=100), "confirmed"),
    ],
)
def test_a_comparison_counts_only_if_it_is_surely_beyond_three_points_or_within_them(comparison, verdict):
    assert comparison.verdict == verdict


@pytest.mark.parametrize(
    ("comparisons", "expected"),
    [
        ([found(-10), found(-5, "casual")], {"verdict": "holds", "least": -0.1, "most": -0.05}),
        ([found(10)], {"verdict": "reversed"}),
        ([found(-10), found(2, "casual")], {"verdict": "holds", "fades": "for casual", "most": 0.02}),
        ([found(-10), found(0, options=TIGHT)], {"verdict": "holds", "fades": "at deck_reserve=9"}),
        ([found(-10, options=TIGHT), found(0)], {"verdict": "holds", "fades": "as the game stands"}),
        ([found(-10), found(-3, "casual")], {"verdict": "holds"}),
        ([found(-10), found(0, "casual", base=100)], {"verdict": "holds", "most": -0.1}),
        ([found(-10), found(40, "random")], {"verdict": "holds", "most": -0.1}),
        ([found(-10), found(3, "casual")], {"verdict": "inconclusive", "unsettled": "for casual"}),
        ([found(-10), found(5, "casual")], {"verdict": "depends", "depends_on": "skill"}),
        ([found(-10), found(5, options=TIGHT)], {"verdict": "depends", "depends_on": "dial (deck_reserve)"}),
        (
            [found(5), found(-10, options=READING), found(3, "casual")],
            {"verdict": "depends", "depends_on": "reading (starter_not_counted)"},
        ),
        ([found(-2), found(2, "casual")], {"verdict": "no effect", "least": -0.02, "most": 0.02}),
        ([found(0), found(-3, "casual")], {"verdict": "inconclusive", "unsettled": "for casual"}),
        ([found(-1, base=100), found(-40, "random")], {"verdict": "inconclusive", "least": -0.01}),
        ([found(-40, "random")], {"verdict": "inconclusive", "least": -0.4}),
    ],
)
def test_the_answer_follows_from_the_conditions_that_give_evidence(comparisons, expected):
    expected = {"depends_on": "", "fades": "", "unsettled": ""} | expected
    row = summary_row(comparisons)
    assert {name: row[name] for name in expected} == expected


class Simulation:
    """Deals in which each condition has a true difference. A longer look goes on from the deals of the last one."""

    DISCORDANT = 0.3

    def __init__(self, points, seed):
        self.points, self.random, self.counts = points, np.random.default_rng(seed), {}

    def comparisons(self, games, max_games=0, variants=("two_stacks",)):
        settings = [{"deck_reserve": number} for number in range(len(self.points))]
        cells = [cell(games, "scripted", setting, max_games, name) for name in variants for setting in settings]
        return compare(cells, lambda cells: list(map(self.play, cells)))

    def play(self, cell):
        key, effect = (cell.variant, cell.changed_options), self.points[cell.condition.options["deck_reserve"]] / 100
        chances = [(self.DISCORDANT + effect) / 2, (self.DISCORDANT - effect) / 2, 1 - self.DISCORDANT]
        counts = self.counts.setdefault(key, np.zeros(3, int))
        counts += self.random.multinomial(cell.games - counts.sum(), chances)
        return Pairs(cell.games // 2, *counts[:2].tolist())


TRUTHS = [
    pytest.param([0, 0, 0], "no effect", id="none"),
    pytest.param([-0.7] * 8, "no effect", id="equal-and-tiny"),
    pytest.param([-2, 0.3, 2], "no effect", id="tiny-and-opposite"),
    pytest.param([-4.2] * 8, "holds", id="equal"),
    pytest.param([4.2, 4.2], "reversed", id="equal-against-the-label"),
    pytest.param([-12, -0.2, 1.8], "holds", id="fading"),
    pytest.param([-4.2, 4.2], "depends", id="opposite"),
    pytest.param([-20, 0, 4.2], "depends", id="opposite-and-unequal"),
]


@pytest.mark.parametrize(("points", "truth"), TRUTHS)
def test_more_deals_settle_an_answer_and_do_not_change_it(points, truth):
    runs = [Simulation(points, seed) for seed in range(100)]
    by_deals = [Counter(answer(run.comparisons(games)) for run in runs) for games in (200, 2000, 20_000, 200_000)]
    assert sum(100 - answers[truth] - answers["inconclusive"] for answers in by_deals) <= 4  # of 400 answers
    settled = [answers[truth] for answers in by_deals]
    assert (settled == sorted(settled), settled[0] < 50, settled[-1]) == (True, True, 100)


@pytest.mark.parametrize(("points", "truth"), TRUTHS)
def test_the_default_numbers_of_deals_settle_it(points, truth):
    assert {answer(Simulation(points, seed).comparisons(20_000, 640_000)) for seed in range(100)} == {truth}


def test_only_the_conditions_in_the_way_get_more_deals_and_no_more_than_the_bound():
    comparisons = Simulation([-20, -3, 3], seed=0).comparisons(5000, 50_000)
    assert ([one.cell.games for one in comparisons], answer(comparisons)) == ([5000, 5000, 50_000], "inconclusive")


@pytest.mark.parametrize("points", [[-3], [3, 0], [-3, 3]])
def test_a_run_errs_at_most_one_time_in_twenty_though_it_looks_again_and_again(points):
    """On the margin itself no answer is true, and the run goes on to its last look."""
    variants = "two_stacks", "late_split", "royal_rotation"
    runs = (by_variant(Simulation(points, seed).comparisons(2000, 64_000, variants)) for seed in range(300))
    assert sum(any(answer(group) != "inconclusive" for group in run) for run in runs) <= 300 * 0.05
