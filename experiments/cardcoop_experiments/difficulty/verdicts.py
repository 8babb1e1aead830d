"""The rule that judges a variant, from its difference in win rate under each condition.

Each difference has a *sure* interval, so wide that all of a run's hold together 95% of the time, however many deals
each ends up with. An effect counts when that interval lies wholly beyond the margin of three points.

- `depends`: there are effects both ways.
- `holds` or `reversed`: there are effects one way, and every condition rules out one the other way.
- `no effect`: every condition rules out an effect.

Each of these says something of the true differences, and no two can be true at once. So more deals can settle an
answer, but do not change one. The conditions that stand in the way of an answer get more deals, up to their bound.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from cardcoop_experiments import statistics
from cardcoop_experiments.difficulty.tallies import Pairs
from cardcoop_experiments.plan.cells import Cell
from cardcoop_experiments.statistics import ALPHA, Estimate

MARGIN = 0.03
SATURATION = 0.05  # how near to none or all of the games both win rates lie in a saturated condition
EASIER, HARDER = 1, -1


@dataclass(frozen=True, eq=False)
class Comparison:
    """A variant against its base game under one condition, on `cell.games` deals."""

    cell: Cell
    pairs: Pairs
    looks: int  # at how many numbers of deals it could have been judged
    alpha: float  # its share of the run's chance of an error, at each of those

    @property
    def rates(self) -> tuple[float, float]:
        """The base game's and the variant's."""
        pairs, games = self.pairs, self.cell.games
        return pairs.base_wins / games, (pairs.base_wins + pairs.gained - pairs.lost) / games

    @cached_property
    def sure(self) -> Estimate:
        return statistics.paired_difference(self.pairs.gained, self.pairs.lost, self.cell.games, self.alpha)

    @property
    def effect(self) -> int | None:
        """The way in which the difference is surely beyond the margin, if there is one."""
        return EASIER if self.sure.low > MARGIN else HARDER if self.sure.high < -MARGIN else None

    def rules_out(self, way: int) -> bool:
        return self.sure.high < MARGIN if way == EASIER else self.sure.low > -MARGIN

    @property
    def is_within_margin(self) -> bool:
        return self.rules_out(EASIER) and self.rules_out(HARDER)

    @property
    def is_saturated(self) -> bool:
        """Where nearly all games are won, or nearly none, there is no room for an effect to show."""
        return self.is_within_margin and (max(self.rates) < SATURATION or min(self.rates) > 1 - SATURATION)

    @property
    def verdict(self) -> str:
        if self.effect:
            return _named(self.effect, self.cell.label, "confirmed")
        return "saturated" if self.is_saturated else "no effect" if self.is_within_margin else "inconclusive"


def _named(way: int, label: str | None, agreeing: str) -> str:
    found = "easier" if way == EASIER else "harder"
    return found if not label else agreeing if found == label else "reversed"


def evidence_in(comparisons: Sequence[Comparison]) -> list[Comparison]:
    return [one for one in comparisons if one.cell.condition and one.cell.condition.is_evidence]


def unsettled(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Those of a variant's comparisons that stand in the way of its answer."""
    evidence = evidence_in(comparisons)
    ways = {one.effect for one in evidence}
    unseen = [way for way in (EASIER, HARDER) if way not in ways]
    return [one for one in evidence if not all(map(one.rules_out, unseen))]


def answer(comparisons: Sequence[Comparison]) -> str:
    """For one variant, from all its comparisons."""
    evidence = evidence_in(comparisons)
    if unsettled(evidence) or all(one.is_saturated for one in evidence):
        return "inconclusive"
    ways = {one.effect for one in evidence if one.effect}
    if len(ways) == 1:
        return _named(ways.pop(), evidence[0].cell.label, "holds")
    return "depends" if ways else "no effect"


def by_variant(comparisons: Sequence[Comparison]) -> list[list[Comparison]]:
    grouped: dict[tuple[object, ...], list[Comparison]] = {}
    for one in comparisons:
        grouped.setdefault((one.cell.setup.spec, one.cell.setup.players, one.cell.variant), []).append(one)
    return list(grouped.values())


def compare(cells: Sequence[Cell], play: Callable[[Sequence[Cell]], Sequence[Pairs]]) -> list[Comparison]:
    """Compares each cell with its base, and plays on until each variant is settled or its deals have run out.

    The chance of an error is shared equally among the comparisons, and within each among its looks (Bonferroni).
    Sketches are no evidence, so they share another among themselves.
    """
    family_sizes = Counter(cell.is_sketch for cell in cells)
    comparisons = [
        Comparison(cell, pairs, len(cell.looks), ALPHA / family_sizes[cell.is_sketch] / len(cell.looks))
        for cell, pairs in zip(cells, play(cells), strict=True)
    ]
    while going_on := [one for group in by_variant(comparisons) for one in unsettled(group) if one.cell.looks[1:]]:
        longer = [one.cell.on_deals(one.cell.looks[1]) for one in going_on]
        renewed = {
            one: Comparison(cell, pairs, one.looks, one.alpha)
            for one, cell, pairs in zip(going_on, longer, play(longer), strict=True)
        }
        comparisons = [renewed.get(one, one) for one in comparisons]
    return comparisons
