"""Intervals and tests. An interval is at 95% unless it is given another `alpha`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special, stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from cardcoop_env import Array

ALPHA = 0.05
DRAWS = 20_000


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


@dataclass
class Moments:
    """What a mean and its test need of some values, so that any number of them can be taken in by the batch."""

    count: int = 0
    total: float = 0.0
    squares: float = 0.0
    least: float = inf
    most: float = -inf

    def add(self, values: Array) -> "Moments":
        values = np.asarray(values, float)
        self.count += len(values)
        self.total += float(values.sum())
        self.squares += float(np.square(values).sum())
        self.least, self.most = float(values.min(initial=self.least)), float(values.max(initial=self.most))
        return self

    @property
    def standard_error(self) -> float:
        if self.least == self.most:
            return 0.0
        return sqrt(max(self.squares - self.total**2 / self.count, 0) / (self.count - 1) / self.count)

    def mean(self) -> Estimate | None:
        """With Student's interval, or None for fewer than two values."""
        if self.count < 2:
            return None
        centre, margin = self.total / self.count, float(stats.t.isf(ALPHA / 2, self.count - 1)) * self.standard_error
        return Estimate(centre, centre - margin, centre + margin)

    def p_value(self) -> float:
        """Against a mean of zero: Student's two-sided test or, where all values are equal, the sign test."""
        if not self.standard_error:
            return mcnemar(self.count if self.total else 0, 0)
        return float(2 * stats.t.sf(abs(self.total / self.count) / self.standard_error, self.count - 1))


def paired_difference(gained: int, lost: int, pairs: int, alpha: float = ALPHA) -> Estimate:
    """Variant minus base, with Tango's score interval (Statistics in Medicine 17, 1998).

    `gained` counts the deals that only the variant won, and `lost` those that only the base game won.
    """
    difference, z = (gained - lost) / pairs, -float(special.ndtri(alpha / 2))
    return Estimate(difference, -_upper_limit(lost, gained, pairs, z), _upper_limit(gained, lost, pairs, z))


def _upper_limit(gained: int, lost: int, pairs: int, z: float) -> float:
    def beyond(difference: float) -> float:
        linear = -gained - lost + (2 * pairs - gained + lost) * difference
        root = sqrt(max(linear**2 + 8 * pairs * lost * difference * (1 - difference), 0))
        chance_of_loss = (root - linear) / (4 * pairs)  # the most likely one, given this difference
        variance = pairs * (2 * chance_of_loss + difference * (1 - difference))
        return pairs * difference - (gained - lost) - z * sqrt(max(variance, 0))

    if gained == pairs:
        return 1.0
    return float(optimize.brentq(beyond, (gained - lost + 1e-6) / pairs, 1, xtol=1e-14))


def mcnemar(gained: int, lost: int) -> float:
    """The exact two-sided p-value."""
    return float(stats.binomtest(gained, gained + lost).pvalue) if gained + lost else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    return [float(p) for p in multipletests(p_values, method="holm")[1]] if p_values else []


def interquartile_mean(scores: Array) -> Array:
    """Over the last axis."""
    return np.asarray(stats.trim_mean(scores, 0.25, axis=-1))


def over_seeds(
    scores: Array, deals: Array, games: Sequence[str], statistic: Callable[[Array], Any], seed: int
) -> Estimate:
    """A statistic of win rates by [task, training seed], with an interval for other seeds on other deals.

    Each draw moves a task's rates twice: by Student's t for the mean of its seeds, and along Wilson's interval for its
    `deals`. Tasks of one of the `games` are played on the same deals, so the second move is the same for them.
    Resampling the seeds would not do: three of them have too few different means, and cover only about 78%.
    """
    random, (tasks, seeds) = np.random.default_rng(seed), scores.shape
    names, game_of = np.unique(games, return_inverse=True)
    z = random.standard_normal((DRAWS, len(names)))[:, game_of, None]
    draws = _wilson_bound(scores, deals[:, None], z)
    if seeds > 1:
        draws += (random.standard_t(seeds - 1, (DRAWS, tasks)) * stats.sem(scores, axis=1))[:, :, None]
    centres = draws.mean(axis=2, keepdims=True)
    draws += centres.clip(0, 1) - centres
    low, high = np.quantile(statistic(draws.reshape(DRAWS, -1)), [ALPHA / 2, 1 - ALPHA / 2]).clip(0, 1)
    value = float(statistic(scores.ravel()))
    return Estimate(value, min(float(low), value), max(float(high), value))


def _wilson_bound(rates: Array, trials: Array, z: Array) -> Array:
    spread = np.sqrt(rates * (1 - rates) / trials + (z / (2 * trials)) ** 2)
    bounds: Array = (rates + z**2 / (2 * trials) + z * spread) / (1 + z**2 / trials)
    return bounds
