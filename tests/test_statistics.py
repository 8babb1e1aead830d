import numpy as np
import pytest

from cardcoop_experiments import statistics
from cardcoop_experiments.statistics import Estimate


def test_wilsons_interval_by_its_formula():
    z, n, p = 1.959964, 200, 0.15
    centre, margin = p + z * z / (2 * n), z * (p * (1 - p) / n + z * z / (4 * n * n)) ** 0.5
    assert statistics.rate(30, n) == pytest.approx(
        (p, (centre - margin) / (1 + z * z / n), (centre + margin) / (1 + z * z / n))
    )
    assert (statistics.rate(0, 50).low, statistics.rate(50, 50).high) == (0, 1)


@pytest.mark.parametrize(("gained", "lost", "pairs"), [(12, 2, 50), (0, 5, 30), (0, 0, 100), (300, 280, 1000)])
def test_tangos_limits_are_where_the_score_test_turns(gained, lost, pairs):
    def score(difference):
        """With the chance of a loss found by brute force, not by Tango's closed form."""
        loss = np.linspace(max(0, -difference), (1 - difference) / 2, 400_001)[1:-1]
        ties = pairs - gained - lost
        likelihood = gained * np.log(loss + difference) + lost * np.log(loss) + ties * np.log(1 - 2 * loss - difference)
        variance = 2 * loss[likelihood.argmax()] + difference * (1 - difference)
        return (gained - lost - pairs * difference) / (pairs * variance) ** 0.5

    _, low, high = statistics.paired_difference(gained, lost, pairs)
    assert (score(low), score(high)) == pytest.approx((1.96, -1.96), abs=2e-3)


def test_the_paired_interval_at_the_extremes():
    assert statistics.paired_difference(5, 0, 5)[::2] == (1, 1)
    assert statistics.paired_difference(0, 1, 1)[:2] == (-1, -1)
    _, low, high = statistics.paired_difference(0, 0, 100_000_000)
    assert low < 0 < high


def test_exact_mcnemar_and_holm_by_hand():
    assert statistics.mcnemar(5, 0) == pytest.approx(2 / 32)
    assert statistics.mcnemar(1, 5) == pytest.approx(2 * 7 / 64)
    assert statistics.mcnemar(0, 0) == 1
    assert statistics.holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize(("gain", "loss"), [(0.25, 0.25), (0.10, 0.02), (0.01, 0.03)])
def test_intervals_cover_in_simulation(gain, loss):
    samples = np.random.default_rng(0).multinomial(300, [gain, loss, 1 - gain - loss], 1500)
    paired = [statistics.paired_difference(gained, lost, 300) for gained, lost, _ in samples.tolist()]
    single = [statistics.rate(gained, 300) for gained, _, _ in samples.tolist()]
    assert 0.93 < np.mean([low <= gain - loss <= high for _, low, high in paired]) < 0.98
    assert 0.93 < np.mean([low <= gain <= high for _, low, high in single]) < 0.98


def test_the_mean_has_students_interval():
    assert statistics.mean(np.array([1, 2, 3])) == pytest.approx(
        (2, 2 - 4.3027 / 3**0.5, 2 + 4.3027 / 3**0.5), abs=1e-3
    )
    assert statistics.mean(np.array([4, 4])) == (4, 4, 4)
    assert statistics.mean(np.array([4])) is None


def test_the_paired_t_test_by_its_table():
    assert statistics.paired_t(np.array([-1, 0, 1]) + 4.3027 / 3**0.5) == pytest.approx(0.05, abs=1e-4)
    assert (statistics.paired_t(np.zeros(5)), statistics.paired_t(np.ones(5))) == (1, 2 / 32)


MIDDLE, NONE, ALL = Estimate(0.5, 0.4, 0.6), Estimate(0, 0, 0.009), Estimate(1, 0.991, 1)
HIGH = Estimate(0.97, 0.96, 0.98)
DOWN, TINY = Estimate(-0.1, -0.15, -0.05), Estimate(-0.005, -0.009, -0.001)


@pytest.mark.parametrize(
    ("base", "variant", "difference", "p", "label", "expected"),
    [
        (NONE, NONE, TINY, 0.001, "harder", "saturated"),
        (ALL, ALL, TINY, 0.001, "harder", "saturated"),
        (HIGH, HIGH, TINY, 0.001, "harder", "saturated"),
        (ALL, HIGH, Estimate(-0.03, -0.04, -0.02), 0.001, "harder", "confirmed"),
        (MIDDLE, MIDDLE, TINY, 0.001, "harder", "no effect"),
        (ALL, NONE, DOWN, 0.001, "harder", "confirmed"),
        (MIDDLE, MIDDLE, DOWN, 0.001, "easier", "reversed"),
        (MIDDLE, MIDDLE, DOWN, 0.001, None, "harder"),
        (MIDDLE, MIDDLE, DOWN, 0.05, "harder", "inconclusive"),
    ],
)
def test_the_first_verdict_that_fits_is_given(base, variant, difference, p, label, expected):
    assert statistics.verdict(base, variant, difference, p, label) == expected
