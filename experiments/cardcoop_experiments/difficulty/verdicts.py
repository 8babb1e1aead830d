"""The rule that judges a variant, from its difference in win rate under each condition.

Each difference has a *sure* interval, so wide that all of a run's hold together 95% of the time, however many deals
each ends up with. An effect counts when that interval lies wholly beyond the margin of three points.

- `depends`: there are effects both ways.
- `holds` or `reversed`: there are effects one way, and every condition rules out one the other way.
- `no effect`: every condition rules out an effect.

Each of these says something of the true differences, and no two can be true at once. So more deals can settle an
answer, but do not change one. The conditions that stand in the way of an answer get more deals, up to their bound.

For trained teams an interval also allows for other training seeds. With so few seeds, intervals that held together over
a whole run would be too wide, so it is each variant's intervals that hold together 95% of the time.

If the win rates give no answer, the conditions in which few games are won go by the game's measure, under the same
rule. Two of its standard deviations then count as 100 points, as they do for a game that is won half the time.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cardcoop_experiments import statistics
from cardcoop_experiments.difficulty.tallies import Pairs
from cardcoop_experiments.plan.cells import Cell
from cardcoop_experiments.statistics import ALPHA, Estimate

MARGIN = 0.03
SATURATION = 0.05  # how near to none or all of the games both win rates lie in a saturated condition
FEW_WINS = 0.1  # where both win rates are below this, the measure may give the answer
EASIER, HARDER = 1, -1


@dataclass(frozen=True, eq=False)
class Comparison:
    """A variant against its base game under one condition, on `cell.games` deals."""

    cell: Cell
    pairs: Pairs
    looks: int  # at how many numbers of deals it could have been judged
    alpha: float  # its share of the run's chance of an error, at each of those
    siblings: Sequence[Pairs] = ()  # the other variants against the same trained teams
    by_measure: bool = False  # whether `sure` and all that follows from it are of the measure, scaled as a win rate

    @property
    def rates(self) -> tuple[float, float]:
        """The base game's and the variant's."""
        pairs, games = self.pairs, self.cell.games
        return pairs.base_wins / games, (pairs.base_wins + pairs.gained - pairs.lost) / games

    def _across_seeds(self, over_deals: Estimate, in_measure: bool, alpha: float) -> Estimate:
        own, *others = (pairs.seeds_differences(in_measure) for pairs in (self.pairs, *self.siblings))
        return statistics.across_seeds(over_deals, own, [other for other in others if len(other) > 1], alpha)

    def difference(self, alpha: float = ALPHA) -> Estimate:
        """In win rate."""
        over_deals = statistics.paired_difference(self.pairs.gained, self.pairs.lost, self.cell.games, alpha)
        return self._across_seeds(over_deals, False, alpha).clipped(-1, 1)

    def measure_difference(self, alpha: float = ALPHA) -> Estimate | None:
        over_deals = self.pairs.measure_change.mean(alpha)
        return over_deals and self._across_seeds(over_deals, True, alpha)

    @property
    def _measure_deviation(self) -> float:
        """The base game's, unless the variant's results are spread more widely."""
        return max(self.pairs.base_measure.deviation, self.pairs.measure_change.deviation / 2)

    @cached_property
    def sure(self) -> Estimate:
        if not self.by_measure or not (change := self.measure_difference(self.alpha)):
            return self.difference(self.alpha)
        sign = 1 if self.cell.setup.spec.measure.better == "higher" else -1
        return change.scaled(sign / (2 * self._measure_deviation))

    @property
    def can_go_by_measure(self) -> bool:
        measure = self.cell.setup.spec.measure
        return bool(max(self.rates) < FEW_WINS and measure.better and not measure.wins_only and self._measure_deviation)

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
        is_extreme = max(self.rates) < SATURATION or min(self.rates) > 1 - SATURATION
        return is_extreme and self.is_within_margin and not self.by_measure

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


def has_few_wins(comparisons: Sequence[Comparison]) -> bool:
    return all(max(one.rates) < FEW_WINS for one in evidence_in(comparisons))


def as_judged(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """A variant's comparisons by the win rate or, if that gives no answer, those with too few wins by the measure.

    Where other conditions do have wins, the measure must show an effect, and none of them the opposite one.
    """
    evidence = evidence_in(comparisons)
    by_measure = [replace(one, by_measure=True) for one in comparisons if one.can_go_by_measure]
    if answer(evidence) != "inconclusive" or not (measured := evidence_in(by_measure)):
        return list(comparisons)
    ways = {one.effect for one in (*evidence, *measured) if one.effect}
    is_clear = len(ways) == 1 and any(one.effect for one in measured) and not unsettled(measured)
    return by_measure if is_clear or len(measured) == len(evidence) else list(comparisons)


def _variant_of(cell: Cell) -> tuple[object, ...]:
    return cell.setup.spec, cell.setup.players, cell.variant


def _family_of(cell: Cell) -> object:
    """The comparisons of a family share one chance of an error. Sketches are no evidence, so they have their own."""
    return cell.is_sketch, _variant_of(cell) if cell.policies else None


def by_variant(comparisons: Sequence[Comparison]) -> list[list[Comparison]]:
    grouped: dict[tuple[object, ...], list[Comparison]] = {}
    for one in comparisons:
        grouped.setdefault(_variant_of(one.cell), []).append(one)
    return list(grouped.values())


def compare(cells: Sequence[Cell], play: Callable[[Sequence[Cell]], Sequence[Pairs]]) -> list[Comparison]:
    """Compares each cell with its base, and plays on until each variant is settled or its deals have run out.

    The chance of an error is shared equally within a family, and within each comparison among its looks (Bonferroni).
    """
    family_sizes, played = Counter(map(_family_of, cells)), dict(zip(cells, play(cells), strict=True))
    trained, comparisons = [cell for cell in cells if cell.policies], []
    for cell, pairs in played.items():
        siblings = [played[other] for other in trained if other.base is cell.base and other is not cell]
        alpha = ALPHA / family_sizes[_family_of(cell)] / len(cell.looks)
        comparisons.append(Comparison(cell, pairs, len(cell.looks), alpha, siblings))
    while going_on := [
        one.cell for group in by_variant(comparisons) for one in unsettled(as_judged(group)) if one.cell.looks[1:]
    ]:
        longer = [cell.on_deals(cell.looks[1]) for cell in going_on]
        renewed = dict(zip(going_on, zip(longer, play(longer), strict=True), strict=True))
        comparisons = [
            replace(one, cell=renewed[one.cell][0], pairs=renewed[one.cell][1]) if one.cell in renewed else one
            for one in comparisons
        ]
    return comparisons
