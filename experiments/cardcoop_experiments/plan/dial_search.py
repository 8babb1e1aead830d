"""Finds the setting of a game's dial at which an agent wins a given share of games."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from cardcoop_env import Setup, UnplayableError
from cardcoop_env.authoring import Dial

TRIAL_GAMES = 2000
TRIAL_SEEDS = 2_000_000  # added to a run's seed, so that no deal that chose a setting is used to judge it
TELLING_RATES = 0.15, 0.85  # between these win rates, an effect has room to show either way


def playable_settings(dial: Dial, setup_with: Callable[[dict[str, int]], Setup]) -> dict[int, Setup]:
    """The game at each value of the dial that can be played, from easiest to hardest."""
    setups = {}
    for value in dial.values:
        with suppress(UnplayableError):
            setups[value] = setup_with({dial.option: value})
    return setups


class DialSearch:
    """`values` run from easiest to hardest, and `rate` plays some games at one of them."""

    def __init__(self, values: Sequence[int], rate: Callable[[int], float]) -> None:
        self.values, self.rate = values, cache(rate)

    def around(self, target: float) -> Sequence[int]:
        """The two neighbouring values between which the win rate passes the target, or the end that comes nearest."""
        easy, hard = 0, len(self.values) - 1
        while hard - easy > 1:
            middle = (easy + hard) // 2
            easy, hard = (middle, hard) if self.rate(self.values[middle]) >= target else (easy, middle)
        return self.values[easy : hard + 1]

    def is_telling(self, value: int) -> bool:
        return value in self.values and TELLING_RATES[0] <= self.rate(value) <= TELLING_RATES[1]

    def unsaturated(self, usual: int, target: float) -> int:
        """The game's usual value if its win rate is a telling one, and otherwise the nearest to the target."""
        return usual if self.is_telling(usual) else self.nearest(target)

    def nearest(self, target: float) -> int:
        return min(self.around(target), key=lambda value: abs(self.rate(value) - target))
