"""Intervals, tests and verdicts. All intervals are at 95%."""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from cardcoop_env.compiler.records import Array

ALPHA = 0.05
ONE_POINT, FIVE_POINTS = 0.01, 0.05
RESAMPLES = 5000
_Z = float(stats.norm.isf(ALPHA / 2))


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, "ci_low": self.low, "ci_high": self.high}


def rate(successes: float, trials: int) -> Estimate:
    """A proportion with Wilson's interval."""
    low, high = proportion_confint(successes, trials, ALPHA, method="wilson")
    return Estimate(successes / trials, float(low) if successes else 0.0, float(high) if successes < trials else 1.0)


def mean(values: Array) -> Estimate | None:
    """A mean with Student's interval, or None for fewer than two values."""
    if len(values) < 2:
        return None
    centre = float(np.mean(values, dtype=float))
    margin = float(stats.t.isf(ALPHA / 2, len(values) - 1) * stats.sem(values.astype(float))) if np.ptp(values) else 0.0
    return Estimate(centre, centre - margin, centre + margin)


def paired_difference(gained: int, lost: int, pairs: int) -> Estimate:
    """Variant minus base, with Tango's score interval (Statistics in Medicine 17, 1998).

    `gained` counts the deals that only the variant won, and `lost` those that only the base game won.
    """
    difference = (gained - lost) / pairs
    return Estimate(difference, -_upper_limit(lost, gained, pairs), _upper_limit(gained, lost, pairs))


def _upper_limit(gained: int, lost: int, pairs: int) -> float:
    def beyond(difference: float) -> float:
        linear = -gained - lost + (2 * pairs - gained + lost) * difference
        root = sqrt(max(linear**2 + 8 * pairs * lost * difference * (1 - difference), 0))
        chance_of_loss = (root - linear) / (4 * pairs)  # the most likely one, given this difference
        variance = pairs * (2 * chance_of_loss + difference * (1 - difference))
        return pairs * difference - (gained - lost) - _Z * sqrt(max(variance, 0))

    if gained == pairs:
        return 1.0
    return float(optimize.brentq(beyond, (gained - lost + 1e-6) / pairs, 1, xtol=1e-14))


def mcnemar(gained: int, lost: int) -> float:
    """The exact two-sided p-value."""
    return float(stats.binomtest(gained, gained + lost).pvalue) if gained + lost else 1.0


def paired_t(differences: Array) -> float:
    """The two-sided p-value of Student's test or, where all differences are equal, of the sign test."""
    if np.ptp(differences):
        return float(stats.ttest_1samp(differences, 0).pvalue)
    return mcnemar(int(np.count_nonzero(differences)), 0)


def holm(p_values: Sequence[float]) -> list[float]:
    return [float(p) for p in multipletests(p_values, method="holm")[1]] if p_values else []


def verdict(base: Estimate, variant: Estimate, difference: Estimate, p_adjusted: float, label: str | None) -> str:
    room = min(max(base.high, variant.high), 1 - min(base.low, variant.low))
    tiny, unsure = difference.low > -ONE_POINT and difference.high < ONE_POINT, p_adjusted >= ALPHA
    # Near a ceiling or a floor an effect can still be found, but finding none shows nothing.
    if room < (FIVE_POINTS if tiny or unsure else ONE_POINT):
        return "saturated"
    if tiny:
        return "no effect"
    if unsure:
        return "inconclusive"
    found = "easier" if difference.value > 0 else "harder"
    if label is None:
        return found
    return "confirmed" if found == label else "reversed"


def interquartile_mean(scores: Array) -> Array:
    """Over the last axis."""
    return np.asarray(stats.trim_mean(scores, 0.25, axis=-1))


def stratified(scores: Array, deals: Array, statistic: Callable[[Array], Any], seed: int) -> Estimate:
    """A statistic of win rates by [task, training seed], with a percentile bootstrap within each task.

    Each draw takes a task's seeds anew, and then each one's rate from Jeffreys's posterior for the task's `deals`, so
    that a single seed has an interval too.
    """
    chance, (tasks, seeds) = np.random.default_rng(seed), scores.shape
    rates = scores[np.arange(tasks)[:, None], chance.integers(seeds, size=(RESAMPLES, tasks, seeds))]
    rates = chance.beta(rates * deals[:, None] + 0.5, (1 - rates) * deals[:, None] + 0.5)
    low, high = np.quantile(statistic(rates.reshape(RESAMPLES, -1)), [ALPHA / 2, 1 - ALPHA / 2])
    value = float(statistic(scores.ravel()))
    return Estimate(value, min(float(low), value), max(float(high), value))
