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
MOST_BORROWED = 4  # degrees of freedom


class Estimate(NamedTuple):
    """A value with its confidence interval.

    Attributes:
        value: The estimate.
        low: The interval's lower end.
        high: Its upper end.
    """

    value: float
    low: float
    high: float

    def scaled(self, factor: float) -> "Estimate":
        """The estimate of the quantity times a number."""
        return Estimate(factor * self.value, *sorted((factor * self.low, factor * self.high)))

    def clipped(self, least: float, most: float) -> "Estimate":
        """With its interval cut to the values that the quantity can have."""
        return Estimate(self.value, max(self.low, least), min(self.high, most))

    def columns(self, name: str) -> dict[str, float]:
        """The three as a row of a table, under `name`, `ci_low` and `ci_high`."""
        return {name: self.value, "ci_low": self.low, "ci_high": self.high}


def rate(successes: float, trials: int) -> Estimate:
    """The share of the trials that succeeded, with Wilson's interval."""
    low, high = proportion_confint(successes, trials, ALPHA, method="wilson")
    return Estimate(successes / trials, float(low) if successes else 0.0, float(high) if successes < trials else 1.0)


@dataclass
class Moments:
    """Running sums of some values, which give their mean and its test without keeping them.

    Attributes:
        count: The number of values.
        total: Their sum.
        squares: The sum of their squares.
        least: The lowest.
        most: The highest.
    """

    count: int = 0
    total: float = 0.0
    squares: float = 0.0
    least: float = inf
    most: float = -inf

    def add(self, values: Array) -> "Moments":
        """Takes in more values, and returns this object."""
        values = np.asarray(values, float)
        self.count += len(values)
        self.total += float(values.sum())
        self.squares += float(np.square(values).sum())
        self.least, self.most = float(values.min(initial=self.least)), float(values.max(initial=self.most))
        return self

    @property
    def standard_error(self) -> float:
        """The standard error of the mean."""
        if self.least == self.most:
            return 0.0
        return sqrt(max(self.squares - self.total**2 / self.count, 0) / (self.count - 1) / self.count)

    @property
    def deviation(self) -> float:
        """The standard deviation of the values."""
        return self.standard_error * sqrt(self.count) if self.count > 1 else 0.0

    def mean(self, alpha: float = ALPHA) -> Estimate | None:
        """The mean with Student's interval, or None for fewer than two values."""
        if self.count < 2:
            return None
        centre, margin = self.total / self.count, float(stats.t.isf(alpha / 2, self.count - 1)) * self.standard_error
        return Estimate(centre, centre - margin, centre + margin)

    def p_value(self) -> float:
        """The two-sided p-value against a mean of zero: Student's or, if all values are equal, the sign test's."""
        if not self.standard_error:
            return mcnemar(self.count if self.total else 0, 0)
        return float(2 * stats.t.sf(abs(self.total / self.count) / self.standard_error, self.count - 1))


def paired_difference(gained: int, lost: int, pairs: int, alpha: float = ALPHA) -> Estimate:
    """The variant's win rate minus the base game's, on the same deals.

    The interval is Tango's score interval (Statistics in Medicine 17, 1998).

    Args:
        gained: The number of deals that only the variant won.
        lost: The number that only the base game won.
        pairs: The number of deals.
        alpha: One minus the interval's confidence.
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
    """McNemar's exact two-sided p-value, from the same two counts as `paired_difference`."""
    return float(stats.binomtest(gained, gained + lost).pvalue) if gained + lost else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, adjusted for their number by Holm's method."""
    return [float(p) for p in multipletests(p_values, method="holm")[1]] if p_values else []


def across_seeds(
    over_deals: Estimate, values: Sequence[float], siblings: Sequence[Sequence[float]] = (), alpha: float = ALPHA
) -> Estimate:
    """Widens an interval to Student's over training seeds, each of which played deals of its own.

    Three seeds say little about their own variance. So like results of the same seeds add to its degrees of freedom,
    up to four, as in a moderated t-test. They may raise the variance, and never lower it.

    Args:
        over_deals: The estimate from all the deals together, with an interval that allows for the deals alone.
        values: The same quantity for each seed.
        siblings: Such values for other variants of the game.
        alpha: One minus the interval's confidence.
    """
    if len(values) < 2:
        return over_deals
    variance, freedom = float(np.var(values, ddof=1)), len(values) - 1
    if borrowed := min(sum(len(other) - 1 for other in siblings), MOST_BORROWED):
        usual = float(np.mean([np.var(other, ddof=1) for other in siblings]))
        variance = max(variance, (freedom * variance + borrowed * usual) / (freedom + borrowed))
    centre, low, high = over_deals
    margin = float(stats.t.isf(alpha / 2, freedom + borrowed)) * sqrt(variance / len(values))
    return Estimate(centre, min(low, centre - margin), max(high, centre + margin))


def share_of_the_way(gained: Moments, possible: Moments, short: Moments) -> Estimate | None:
    """How far some results lie from a floor to a ceiling, with the delta method's interval. All are on the same deals.

    It is None unless the ceiling is clearly above the floor.

    Args:
        gained: Each deal's result minus the floor's.
        possible: The ceiling's minus the floor's.
        short: The ceiling's minus the result.
    """
    if not (whole := possible.mean()) or whole.low <= 0:
        return None
    share = gained.total / possible.total
    of_gained, of_possible, of_short = (part.standard_error**2 for part in (gained, possible, short))
    # The variance of `gained - share * possible`, without their covariance.
    variance = (1 - share) * (of_gained - share * of_possible) + share * of_short
    margin = float(stats.t.isf(ALPHA / 2, possible.count - 1)) * sqrt(max(variance, 0)) / whole.value
    return Estimate(share, share - margin, share + margin)


def interquartile_mean(scores: Array) -> Array:
    """The mean of the middle half of the scores, over the last axis."""
    return np.asarray(stats.trim_mean(scores, 0.25, axis=-1))


def over_seeds(
    scores: Array, deals: Array, games: Sequence[str], statistic: Callable[[Array], Any], seed: int
) -> Estimate:
    """A statistic of win rates, with an interval that allows for other training seeds and other deals.

    Each draw moves a task's rates twice: by Student's t for the mean of its seeds, and along Wilson's interval for its
    deals. Resampling the seeds would not do: three of them have too few different means, and cover only about 78%.

    Args:
        scores: Win rates, of shape (tasks, training seeds).
        deals: The number of deals behind each task's rates.
        games: Each task's game. Tasks of one game share their deals, so the second move is the same for them.
        statistic: A function over the last axis, such as `interquartile_mean`.
        seed: The seed of the draws.
    """
    z, by_seeds = _luck(scores, games, seed)
    draws = _wilson_bound(scores, deals[:, None], z) + by_seeds
    centres = draws.mean(axis=2, keepdims=True)
    return _among_draws(scores, draws + centres.clip(0, 1) - centres, statistic).clipped(0, 1)


def shares_over_seeds(
    shares: Array, margins: Array, games: Sequence[str], statistic: Callable[[Array], Any], seed: int
) -> Estimate:
    """As `over_seeds`, for values without bounds. `margins` has the half width of each task's interval over deals."""
    z, by_seeds = _luck(shares, games, seed)
    return _among_draws(shares, shares + z * margins[:, None] / -special.ndtri(ALPHA / 2) + by_seeds, statistic)


def _luck(scores: Array, games: Sequence[str], seed: int) -> tuple[Array, Array]:
    """By draw and task: the luck of the deals as a standard normal, and how far other training seeds move the mean."""
    random, (tasks, seeds) = np.random.default_rng(seed), scores.shape
    names, game_of = np.unique(games, return_inverse=True)
    z = random.standard_normal((DRAWS, len(names)))[:, game_of, None]
    if seeds == 1:
        return z, np.zeros_like(z)
    return z, (random.standard_t(seeds - 1, (DRAWS, tasks)) * stats.sem(scores, axis=1))[:, :, None]


def _among_draws(scores: Array, draws: Array, statistic: Callable[[Array], Any]) -> Estimate:
    low, high = np.quantile(statistic(draws.reshape(DRAWS, -1)), [ALPHA / 2, 1 - ALPHA / 2])
    value = float(statistic(scores.ravel()))
    return Estimate(value, min(float(low), value), max(float(high), value))


def _wilson_bound(rates: Array, trials: Array, z: Array) -> Array:
    spread = np.sqrt(rates * (1 - rates) / trials + (z / (2 * trials)) ** 2)
    bounds: Array = (rates + z**2 / (2 * trials) + z * spread) / (1 + z**2 / trials)
    return bounds
