"""A curriculum that needs no setting: from the game's easy task, or the easy end of its dial, to what is asked for."""

from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cardcoop_env import Array, Setup, UnplayableError, spec, tasks

MOST_RUNGS = 8  # below the top
FEWEST_GAMES = 300  # on a rung, before its win rate counts
REMEMBERED_GAMES = 500
ENOUGH_WINS = 0.3
HURRY_FROM, TOP_BY = 0.2, 0.5  # shares of the run, between which a team climbs whether it wins or not


def _easiest(setup: Setup) -> dict[str, Any]:
    task, dial = f"{setup.name}-easy", setup.spec.dial
    options = (spec(task).presets if task in tasks(setup.spec) else {}) or (
        {dial.option: dial.values[0]} if dial else {}
    )
    return {name: value for name, value in options.items() if value != setup.options[name]}


def _distance(setup: Setup) -> int:
    return max(
        (abs(setup.options[name] - easy) for name, easy in _easiest(setup).items() if type(easy) is int), default=0
    )


def _eased(setup: Setup, share: float) -> Setup:
    """Numbers go that share of the way from their easiest values to the setup's, and other options switch halfway."""
    options = {}
    for name, easy in _easiest(setup).items():
        if type(easy) is int:
            options[name] = round(easy + share * (setup.options[name] - easy))
        elif share < 0.5:
            options[name] = easy
    with suppress(UnplayableError):  # a variant may fix one of the options
        return Setup(setup.spec, **setup.keywords | options)
    return setup


class Ladder(nn.Module):
    """The rungs, and where the team stands. It is a module so that a checkpoint holds it."""

    def __init__(self, setups: list[Setup]) -> None:
        super().__init__()
        self._top = min(max(map(_distance, setups)), MOST_RUNGS)
        self._rungs = [[_eased(setup, rung / self._top) for setup in setups] for rung in range(self._top)] + [setups]
        self._rung, self._wins, self._games = 0, 0.0, 0.0

    def get_extra_state(self) -> Tensor:
        return torch.tensor([self._rung, self._wins, self._games], dtype=torch.float64)

    def set_extra_state(self, state: Tensor) -> None:
        rung, self._wins, self._games = state.tolist()
        self._rung = min(int(rung), self._top)  # training may go on in an easier game, with a shorter ladder

    @property
    def setups(self) -> list[Setup]:
        return self._rungs[self._rung]

    @property
    def is_at_top(self) -> bool:
        return self._rung == self._top

    @property
    def win_rate(self) -> float:
        """Over the latest games on this rung, or 0 while they are few."""
        return self._wins / self._games if self._games >= FEWEST_GAMES else 0.0

    def count(self, won: Array, ended: Array) -> None:
        games = np.count_nonzero(ended)
        kept = (1 - 1 / REMEMBERED_GAMES) ** games
        self._wins, self._games = kept * self._wins + np.count_nonzero(won), kept * self._games + games

    def climb(self, share_done: float) -> None:
        """Goes up if the team wins often enough, or if the time has come."""
        due = int(self._top * (share_done - HURRY_FROM) / (TOP_BY - HURRY_FROM))
        rung = min(max(self._rung + (self.win_rate >= ENOUGH_WINS), due), self._top)
        if rung > self._rung:
            self._rung, self._wins, self._games = rung, 0.0, 0.0
