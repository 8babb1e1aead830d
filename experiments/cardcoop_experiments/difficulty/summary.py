"""A variant's row in the summary: its answer, the range of its differences, and what they turn on."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

from cardcoop_experiments.difficulty.explanations import advice, cause
from cardcoop_experiments.difficulty.verdicts import Comparison, answer, as_judged, evidence_in, unsettled
from cardcoop_experiments.store.records import Record

COLUMNS = (
    *("game", "players", "variant", "label", "verdict", "least", "most"),
    *("depends_on", "fades", "unsettled", "measure", "cause", "advice"),
)


def summary_row(with_sketches: Sequence[Comparison]) -> Record:
    with_sketches = as_judged(with_sketches)
    comparisons = [one for one in with_sketches if not one.cell.is_sketch]
    cell, verdict, evidence = comparisons[0].cell, answer(comparisons), evidence_in(comparisons)
    telling = [one for one in evidence if not one.is_saturated]
    differences = list(map(_difference, telling or evidence or comparisons))
    has_effect = any(one.effect for one in evidence)
    return {
        "game": cell.setup.spec.full_name,
        "players": cell.setup.players,
        "variant": cell.variant,
        "label": cell.label,
        "verdict": verdict,
        "least": min(differences),
        "most": max(differences),
        "depends_on": _deciding_factors(evidence) if verdict == "depends" else "",
        "fades": _places([one for one in telling if one.is_within_margin and has_effect], telling),
        "unsettled": _places(unsettled(evidence), telling),
        "measure": cell.setup.spec.measure.name if any(one.by_measure for one in evidence) else "",
        "cause": cause(with_sketches),
        "advice": advice(comparisons) if verdict == "inconclusive" else "",
    }


def _difference(one: Comparison) -> float:
    """In the measure's own units, if the answer rests on it."""
    return change.value if one.by_measure and (change := one.measure_difference()) else one.sure.value


def _places(chosen: Sequence[Comparison], among: Sequence[Comparison]) -> str:
    """Some conditions in words, as in `for casual; at max_deals=19`. An agent's name stands for all of its own."""
    places = []
    for agent in dict.fromkeys(one.cell.agent for one in chosen):
        own = [one.cell.changed_options for one in chosen if one.cell.agent == agent]
        if len(own) == sum(one.cell.agent == agent for one in among):
            places.append(f"for {agent}")
            continue
        of_others = {one.cell.changed_options for one in among if one.cell.agent != agent}
        for options in own:
            who = f"for {agent} " if options in of_others else ""
            places.append(who + (f"at {options}" if options else "as the game stands"))
    return "; ".join(places)


def _deciding_factors(evidence: Sequence[Comparison]) -> str:
    """What differs between the most alike conditions with opposite effects, as in `skill; reading (a, b)`."""
    opposed = [
        (one.cell.factors, other.cell.factors)
        for one, other in combinations([one for one in evidence if one.effect], 2)
        if one.effect != other.effect
    ]
    contrasts = [[name for name in {**one, **other} if one.get(name) != other.get(name)] for one, other in opposed]
    fewest, spec = min(map(len, contrasts)), evidence[0].cell.setup.spec
    kinds: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for names in contrasts if len(names) == fewest for name in names):
        if spec.dial and name == spec.dial.option:
            kinds["dial"] = [name]
        elif name in spec.options and spec.options[name].reading:
            kinds.setdefault("reading", []).append(name)
        else:
            kinds[name] = []
    return "; ".join(f"{kind} ({', '.join(names)})" if names else kind for kind, names in kinds.items())


def mean_difference(comparisons: Sequence[Comparison]) -> float:
    """What a ranking goes by. Saturated conditions count, so that all variants are averaged over the same ones."""
    return fmean(one.sure.value for one in evidence_in(comparisons) or comparisons)


def ranked(variants: Sequence[list[Comparison]]) -> list[list[Comparison]]:
    """Within each game, from easiest to hardest."""

    def place(comparisons: list[Comparison]) -> tuple[str, int, float]:
        setup = comparisons[0].cell.setup
        return setup.spec.full_name, setup.players, -mean_difference(comparisons)

    return sorted(variants, key=place)
