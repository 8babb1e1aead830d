"""Finds the setting of a game's dial at which an agent wins a given share of games."""

from collections.abc import Callable

from cardcoop_env import Setup
from cardcoop_env.core.setup import UnplayableError
from cardcoop_experiments.evaluation import evaluate

TRIAL_GAMES = 2000
TRIAL_SEEDS = 2_000_000  # added to a run's seed, so that no deal that chose a setting is used to judge it


class DialSearch:
    """`setup_at` gives the game at a value of the dial. `values` run from easiest to hardest."""

    def __init__(
        self, setup_at: Callable[[int], Setup], values: range, agent: str, seed: int, games: int = TRIAL_GAMES
    ) -> None:
        self.setup_at, self.agent, self.seed, self.games = setup_at, agent, TRIAL_SEEDS + seed, games
        self.values = list(filter(self._is_playable, values))
        self._rates: dict[int, float] = {}

    def _is_playable(self, value: int) -> bool:
        try:
            return bool(self.setup_at(value))
        except UnplayableError:
            return False

    def rate(self, value: int) -> float:
        if value not in self._rates:
            self._rates[value] = evaluate(self.setup_at(value), self.agent, self.games, self.seed).win_rate
        return self._rates[value]

    def around(self, target: float) -> list[int]:
        """The two neighbouring values between which the win rate passes the target, or the end that comes nearest."""
        values = self.values
        easy, hard = 0, len(values) - 1
        while hard - easy > 1:
            middle = (easy + hard) // 2
            easy, hard = (middle, hard) if self.rate(values[middle]) >= target else (easy, middle)
        return values[easy : hard + 1]

    def nearest(self, target: float) -> int:
        return min(self.around(target), key=lambda value: abs(self.rate(value) - target))
