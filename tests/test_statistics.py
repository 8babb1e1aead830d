from functools import partial

import numpy as np
import pytest

from cardcoop_experiments import statistics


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


def moments(*batches):
    taken = statistics.Moments()
    for values in batches:
        taken.add(np.array(values))
    return taken


def test_the_mean_has_students_interval():
    assert moments([1], [], [2, 3]).mean() == pytest.approx((2, 2 - 4.3027 / 3**0.5, 2 + 4.3027 / 3**0.5), abs=1e-3)
    assert moments([0.1] * 3).mean() == pytest.approx((0.1, 0.1, 0.1), abs=1e-15)
    assert moments([4]).mean() is None


def test_the_t_test_by_its_table():
    assert moments(np.array([-1, 0, 1]) + 4.3027 / 3**0.5).p_value() == pytest.approx(0.05, abs=1e-4)
    assert (moments([0] * 5).p_value(), moments([1] * 5).p_value()) == (1, 2 / 32)


MEAN = partial(np.mean, axis=-1)


def test_the_interval_over_seeds_is_students_for_many_deals_and_wilsons_for_one_seed():
    def interval(scores, deals, games="ab"):
        return statistics.over_seeds(np.array(scores), np.full(len(scores), deals), [*games][: len(scores)], MEAN, 0)

    assert interval([[0.1] * 3, [0.9] * 3], 10**8) == pytest.approx((0.5, 0.5, 0.5), abs=1e-3)
    assert interval([[0.4, 0.5, 0.6]], 10**8) == pytest.approx(moments([0.4, 0.5, 0.6]).mean(), abs=0.015)
    assert interval([[0.3]], 400) == pytest.approx(statistics.rate(120, 400), abs=2e-3)
    assert interval([[0.3], [0.3]], 400, games="aa") == pytest.approx(statistics.rate(120, 400), abs=2e-3)


@pytest.mark.parametrize(
    ("tasks", "seeds", "spread", "statistic"),
    [
        (1, 3, 0.1, MEAN),
        (1, 3, 0.01, MEAN),
        (1, 2, 0.05, MEAN),
        (8, 3, 0.05, MEAN),
        (8, 3, 0.05, statistics.interquartile_mean),
    ],
)
def test_the_interval_over_seeds_covers_in_simulation(tasks, seeds, spread, statistic, monkeypatch):
    """A task's seeds are scored on the same deals, so their luck with the deals is shared."""
    monkeypatch.setattr(statistics, "DRAWS", 1000)
    random, truths, deals, covered = np.random.default_rng(0), np.linspace(0.35, 0.7, tasks)[:, None], 1000, []
    truth = statistic((truths + spread * random.standard_normal((tasks, 10**5))).ravel())
    for run in range(600):
        rates = truths + spread * random.standard_normal((tasks, seeds))
        scores = (random.random((tasks, 1, deals)) < rates[:, :, None]).mean(axis=2)
        _, low, high = statistics.over_seeds(
            scores, np.full(tasks, deals), list(map(str, range(tasks))), statistic, run
        )
        covered.append(low <= truth <= high)
    assert np.mean(covered) > 0.93
