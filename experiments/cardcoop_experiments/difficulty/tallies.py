"""Counts over a cell's games, taken piece by piece so that memory does not grow with the deals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from cardcoop_experiments.evaluation import Outcomes
from cardcoop_experiments.plan.cells import Cell
from cardcoop_experiments.plan.seed_teams import seed_of
from cardcoop_experiments.statistics import Estimate, Moments
from cardcoop_experiments.store.records import MEASURE_COLUMNS, Record, as_columns


@dataclass
class Tally:
    """Of one cell."""

    endings: Counter[int] = field(default_factory=Counter)
    wins_by_ending: Counter[int] = field(default_factory=Counter)
    steps: int = 0
    invalid_replies: int = 0
    measure: Moments = field(default_factory=Moments)
    by_seed: defaultdict[int, "Tally"] = field(default_factory=lambda: defaultdict(Tally))  # of trained teams

    @property
    def wins(self) -> int:
        return self.wins_by_ending.total()

    def add(self, piece: Outcomes, wins_only: bool) -> None:
        self.endings.update(piece.outcome.tolist())
        self.wins_by_ending.update(piece.outcome[piece.won].tolist())
        self.steps += int(piece.steps.sum(dtype=int))
        self.invalid_replies += int(piece.invalid_replies.sum())
        self.measure.add(piece.measure[piece.won] if wins_only else piece.measure)


@dataclass
class Pairs:
    """Of a variant and its base game on the same deals."""

    base_wins: int = 0
    gained: int = 0  # the deals that only the variant won
    lost: int = 0  # those that only the base game won
    games: int = 0
    base_measure: Moments = field(default_factory=Moments)
    measure_change: Moments = field(default_factory=Moments)
    by_seed: defaultdict[int, "Pairs"] = field(default_factory=lambda: defaultdict(Pairs))  # of trained teams

    def add(self, variant: Outcomes, base: Outcomes, wins_only: bool) -> None:
        """A measure of wins is compared on the deals that both won."""
        self.games += len(base.won)
        self.base_wins += int(base.won.sum())
        self.gained += int((variant.won & ~base.won).sum())
        self.lost += int((base.won & ~variant.won).sum())
        counted = variant.won & base.won if wins_only else slice(None)
        self.base_measure.add(base.measure[counted])
        self.measure_change.add((variant.measure.astype(float) - base.measure)[counted])

    def seeds_differences(self, in_measure: bool) -> list[float]:
        """Each training seed's mean difference, in the measure or else in win rate."""
        if in_measure:
            return means_of(one.measure_change for one in self.by_seed.values())
        return [(one.gained - one.lost) / one.games for one in self.by_seed.values()]


def means_of(samples: Iterable[Moments]) -> list[float]:
    return [sample.total / sample.count for sample in samples if sample.count]


def _by_seed(cell: Cell, piece: Outcomes) -> Iterator[tuple[int, Outcomes]]:
    """The games of each training seed. A piece starts where a block of deals does."""
    if cell.policies:
        seeds = seed_of(np.arange(len(piece.won)), cell.setup.players, len(cell.policies))
        for seed in np.unique(seeds).tolist():
            yield seed, Outcomes(*(part[seeds == seed] for part in vars(piece).values()))


def tally(cell: Cell, pieces: Iterable[Outcomes]) -> Tally:
    counted, wins_only = Tally(), cell.setup.spec.measure.wins_only
    for piece in pieces:
        counted.add(piece, wins_only)
        for seed, own in _by_seed(cell, piece):
            counted.by_seed[seed].add(own, wins_only)
    return counted


def pairs(cell: Cell, pieces: Iterable[Outcomes], base_pieces: Iterable[Outcomes]) -> Pairs:
    counted, wins_only = Pairs(), cell.setup.spec.measure.wins_only
    for variant, base in zip(pieces, base_pieces, strict=True):
        counted.add(variant, base, wins_only)
        for (seed, own), (_, own_base) in zip(_by_seed(cell, variant), _by_seed(cell, base), strict=True):
            counted.by_seed[seed].add(own, own_base, wins_only)
    return counted


def mean_measure(cell: Cell, seatings: Iterable[Iterable[Outcomes]]) -> Estimate | None:
    """Over several seatings of the cell's game. They share their deals, so each deal counts once."""
    by_deal = Moments()
    for pieces in zip(*seatings, strict=True):
        counted = np.array([piece.won | (not cell.setup.spec.measure.wins_only) for piece in pieces])
        totals, counts = (counted * [piece.measure for piece in pieces]).sum(axis=0), counted.sum(axis=0)
        by_deal.add(totals[counts > 0] / counts[counts > 0])
    return by_deal.mean()


def measure_columns(cell: Cell, mean: Estimate | None) -> Record:
    return {"measure": cell.setup.spec.measure.name, **as_columns(MEASURE_COLUMNS, mean)}
