"""One answer for each variant, from its comparisons under all conditions."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

from cardcoop_agents.lookup import PREFIX
from cardcoop_env.core.spec import GameSpec
from cardcoop_experiments.reports.sheets import Record
from cardcoop_experiments.statistics import ALPHA

COLUMNS = ("game", "players", "variant", "label", "verdict", "least", "most", "depends_on")
NEGLIGIBLE = 0.03  # the least margin that 20,000 deals can always settle, one way or the other
EASIER, NONE, HARDER = 1, 0, -1


class Comparison(NamedTuple):
    row: Record  # of verdicts.csv
    spec: GameSpec
    factors: Mapping[str, Any]

    @property
    def is_random(self) -> bool:
        return bool(self.row["agent"].removeprefix(PREFIX) == "random")

    @property
    def is_evidence(self) -> bool:
        """Random play is even over steps, not over moves, so its effects come from how moves are cut into steps."""
        return self.row["verdict"] != "saturated" and not self.is_random

    @property
    def is_significant(self) -> bool:
        return self.row["verdict"] in ("confirmed", "reversed", "easier", "harder")

    @property
    def is_negligible(self) -> bool:
        return bool(self.row["ci_low"] > -NEGLIGIBLE and self.row["ci_high"] < NEGLIGIBLE)


def _findings(evidence: Sequence[Comparison]) -> list[tuple[Comparison, int]]:
    """The conditions that show an effect, and those that show its absence."""
    effects = [(one, EASIER if one.row["difference"] > 0 else HARDER) for one in evidence if one.is_significant]
    sizeable = {way for one, way in effects if min(way * one.row["ci_low"], way * one.row["ci_high"]) > NEGLIGIBLE}

    def shows_none(one: Comparison) -> bool:
        if one.row["p_adjusted"] < ALPHA and any(way * one.row["difference"] > 0 for _, way in effects):
            return False  # under a point, but surely the same way
        lacks = any(min(way * one.row["ci_low"], way * one.row["ci_high"]) <= 0 for way in sizeable)
        return one.row["verdict"] == "no effect" or (lacks and one.is_negligible)

    return [*effects, *((one, NONE) for one in evidence if not one.is_significant and shows_none(one))]


def _deciding_factors(findings: Sequence[tuple[Comparison, int]]) -> str:
    """What differs between the most alike conditions that disagree, as in `skill; reading (a, b)`."""
    contrasts = [
        [name for name in {**one.factors, **other.factors} if one.factors.get(name) != other.factors.get(name)]
        for (one, way), (other, other_way) in combinations(findings, 2)
        if way != other_way
    ]
    fewest, spec = min(map(len, contrasts)), findings[0][0].spec
    kinds: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for names in contrasts if len(names) == fewest for name in names):
        if spec.dial and name == spec.dial.option:
            kinds["dial"] = [name]
        elif name in spec.options and spec.options[name].reading:
            kinds.setdefault("reading", []).append(name)
        else:
            kinds[name] = []
    return "; ".join(f"{kind} ({', '.join(names)})" if names else kind for kind, names in kinds.items())


def answer(comparisons: Sequence[Comparison]) -> Record:
    first, evidence = comparisons[0].row, [one for one in comparisons if one.is_evidence]
    findings = _findings(evidence)
    ways, depends_on = {way for _, way in findings}, ""
    if len(ways) > 1:
        verdict, depends_on = "depends", _deciding_factors(findings)
    elif ways - {NONE}:
        found = "easier" if EASIER in ways else "harder"
        verdict = found if not first["label"] else "holds" if found == first["label"] else "reversed"
    else:
        verdict = "no effect" if evidence and all(one.is_negligible for one in evidence) else "inconclusive"
    differences = [one.row["difference"] for one in evidence]
    return {
        **{name: first[name] for name in COLUMNS[:4]},
        "verdict": verdict,
        "least": min(differences, default=None),
        "most": max(differences, default=None),
        "depends_on": depends_on,
    }


def by_variant(comparisons: Sequence[Comparison]) -> list[list[Comparison]]:
    grouped: dict[tuple[Any, ...], list[Comparison]] = {}
    for one in comparisons:
        grouped.setdefault((one.row["game"], one.row["players"], one.row["variant"]), []).append(one)
    return list(grouped.values())


def mean_difference(comparisons: Sequence[Comparison]) -> float:
    """What a ranking goes by. Saturated conditions count, so that all variants are averaged over the same ones."""
    teams = [one for one in comparisons if not one.is_random] or comparisons
    return fmean(one.row["difference"] for one in teams)


def ranked(variants: Sequence[list[Comparison]]) -> list[list[Comparison]]:
    """Within each game, from easiest to hardest."""
    return sorted(variants, key=lambda rows: (rows[0].row["game"], rows[0].row["players"], -mean_difference(rows)))
