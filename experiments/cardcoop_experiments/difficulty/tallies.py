"""Counts over a cell's games, taken piece by piece so that memory does not grow with the deals."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from cardcoop_experiments.evaluation import Outcomes
from cardcoop_experiments.plan.cells import Cell
from cardcoop_experiments.statistics import Moments


@dataclass
class Tally:
    """Of one cell."""

    endings: Counter[int] = field(default_factory=Counter)
    wins_by_ending: Counter[int] = field(default_factory=Counter)
    steps: int = 0
    invalid_replies: int = 0
    measure: Moments = field(default_factory=Moments)

    @property
    def wins(self) -> int:
        return self.wins_by_ending.total()


@dataclass
class Pairs:
    """Of a variant and its base game on the same deals."""

    base_wins: int = 0
    gained: int = 0  # the deals that only the variant won
    lost: int = 0  # those that only the base game won
    measure_change: Moments = field(default_factory=Moments)


def tally(cell: Cell, pieces: Iterable[Outcomes]) -> Tally:
    counted, wins_only = Tally(), cell.setup.spec.measure.wins_only
    for piece in pieces:
        counted.endings.update(piece.outcome.tolist())
        counted.wins_by_ending.update(piece.outcome[piece.won].tolist())
        counted.steps += int(piece.steps.sum(dtype=int))
        counted.invalid_replies += int(piece.invalid_replies.sum())
        counted.measure.add(piece.measure[piece.won] if wins_only else piece.measure)
    return counted


def pairs(cell: Cell, pieces: Iterable[Outcomes], base_pieces: Iterable[Outcomes]) -> Pairs:
    """A measure of wins is compared on the deals that both won."""
    counted, wins_only = Pairs(), cell.setup.spec.measure.wins_only
    for variant, base in zip(pieces, base_pieces, strict=True):
        counted.base_wins += int(base.won.sum())
        counted.gained += int((variant.won & ~base.won).sum())
        counted.lost += int((base.won & ~variant.won).sum())
        changes = variant.measure.astype(float) - base.measure
        counted.measure_change.add(changes[variant.won & base.won] if wins_only else changes)
    return counted
