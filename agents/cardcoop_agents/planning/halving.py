"""How a search spends its rollouts: successive halving, with all moves played out on the same samples.

The first candidate is always the move that the agent under the search would make. `values[move, sample]` is the worth
of one rollout. Compiled search and search over any agent both call these rules.
"""

from math import sqrt

import numpy as np

from cardcoop_env import Array, Setup
from cardcoop_env.arguments import is_whole
from cardcoop_env.authoring import Row, rule
from cardcoop_env.declare.spec import warn_if_no_progress

DEFAULT_BUDGET, MAX_BUDGET = 256, 100_000
FIRST_ROUND = 4  # the fewest samples for every move before any is dropped
MOST_CHALLENGERS = 6  # after the first round
CLEAR_GAIN = 2.0  # standard errors by which a move must beat the agent's own
PROGRESS_WEIGHT = 0.5  # tells near misses from routs, which makes few samples go further


def checked_budget(setup: Setup, budget: int) -> int:
    if setup.spec.kind == "story":
        raise ValueError(f"{setup.name} has nothing to win, so there is nothing to search for")
    if not is_whole(budget) or not 1 <= budget <= MAX_BUDGET:
        raise ValueError(f"the search budget must be a whole number from 1 to {MAX_BUDGET}, not {budget!r}")
    warn_if_no_progress(setup.spec)
    return int(budget)


@rule
def next_round(budget: int, spent: int, number: int, samples: int) -> int:
    """How many more samples each of `number` candidates gets. With none, the search is over."""
    if number < 2:
        return 0
    if samples == 0:
        return max(FIRST_ROUND, budget // 3 // number)
    return max(min(samples, (budget - spent) // number), 0)


@rule
def gain_over_first(values: Array, move: int, first: int, samples: int) -> tuple[float, float]:
    """The mean of a move's values minus the first's, on the same samples, and its standard error."""
    total = squares = 0.0
    for sample in range(samples):
        difference = values[move, sample] - values[first, sample]
        total += difference
        squares += difference * difference
    mean = total / samples
    return mean, sqrt(max(squares / samples - mean * mean, 0.0) / max(samples - 1, 1))


@rule
def keep_best(candidates: Row, number: int, values: Array, samples: int) -> int:
    """Sorts the challengers by gain and says how many candidates go on. The first stays first."""
    keep = 1 + min((number + 1) // 2, MOST_CHALLENGERS)
    for place in range(1, min(keep, number)):
        best, best_gain = place, -np.inf
        for other in range(place, number):
            gain = gain_over_first(values, candidates[other], candidates[0], samples)[0]
            if gain > best_gain:
                best, best_gain = other, gain
        candidates[place], candidates[best] = candidates[best], candidates[place]
    kept = 1
    for place in range(1, min(keep, number)):
        gain, error = gain_over_first(values, candidates[place], candidates[0], samples)
        if gain + error > 0:
            candidates[kept] = candidates[place]
            kept += 1
    return kept


@rule
def final_choice(candidates: Row, number: int, values: Array, samples: int, clear_gain: float) -> int:
    """The best challenger if it leads by `clear_gain` standard errors, and otherwise the first candidate."""
    if number > 1:
        gain, error = gain_over_first(values, candidates[1], candidates[0], samples)
        if gain > clear_gain * error:
            return candidates[1]
    return candidates[0]
