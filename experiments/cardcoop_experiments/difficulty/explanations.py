"""Why a variant has its answer: what kind of difficulty trained teams met, or what would settle it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from cardcoop_experiments.difficulty.verdicts import (
    EASIER,
    HARDER,
    Comparison,
    evidence_in,
    has_few_wins,
    unsettled,
)
from cardcoop_experiments.plan.conditions import TRAINED, TRAINED_EARLY, TRAINED_ON_BASE

CAUSES = {
    TRAINED: {HARDER: "harder to win", EASIER: "easier to win"},
    TRAINED_EARLY: {HARDER: "slower to learn", EASIER: "quicker to learn"},
    TRAINED_ON_BASE: {
        HARDER: "hard only for a team that knows the base game",
        EASIER: "easy only for a team that knows the base game",
    },
}
MOSTLY_SEEDS = 1.5  # an interval so many times as wide as the deals alone would make it is held open by the seeds


def cause(comparisons: Sequence[Comparison]) -> str:
    """From all of a variant's comparisons. Another team's effect counts only if the finished teams surely lack it."""
    teams = {one.cell.agent: one for one in reversed(comparisons) if one.cell.policies}  # each team's first condition
    if not (final := teams.get(TRAINED)):
        return ""
    if final.effect:
        return CAUSES[TRAINED][final.effect]
    for name in TRAINED_EARLY, TRAINED_ON_BASE:
        if (other := teams.get(name)) and (way := other.effect):
            are_apart = other.sure.high < final.sure.low if way == HARDER else other.sure.low > final.sure.high
            if are_apart or final.rules_out(way):
                return CAUSES[name][way]
    return ""


def advice(comparisons: Sequence[Comparison]) -> str:
    """What to try about an answer that is inconclusive."""
    evidence = evidence_in(comparisons)
    if not evidence:
        return "random play is no evidence; name another --agent, or pass --train"
    if has_few_wins(evidence) and not evidence[0].by_measure:
        helps = ["ease the game with --option"]
        helps += ["train for longer with --train"] if any(one.cell.policies for one in evidence) else []
        helps += [] if evidence[0].cell.setup.spec.measure.better else ["give its spec a `score`"]
        return f"too few games are won; {', or '.join(helps)}"
    if not (open_ones := unsettled(evidence)):
        return "nearly all games end alike, so no effect can show; find a better --option with `cardcoop dial`"
    if any(_is_held_open_by_seeds(one) for one in open_ones):
        return "the training seeds are too few or too unlike; add some with --seeds, or train for longer with --train"
    return "more deals may settle it; allow them with --max-games"


def _is_held_open_by_seeds(one: Comparison) -> bool:
    by_deals = replace(one, pairs=replace(one.pairs, by_seed=defaultdict())).sure
    return one.sure.high - one.sure.low > MOSTLY_SEEDS * (by_deals.high - by_deals.low)
