"""The benchmark's report: the answers, and then what each rests on."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from cardcoop_env.core.options import is_whole
from cardcoop_experiments import plots
from cardcoop_experiments.difficulty.conditions import AGENT, SKILL
from cardcoop_experiments.difficulty.summary import NEGLIGIBLE, Comparison, mean_difference
from cardcoop_experiments.difficulty.tables import Tables, comparisons_of
from cardcoop_experiments.plan import MANY_VARIANTS, Cell, Plan
from cardcoop_experiments.reports.pages import page
from cardcoop_experiments.reports.sheets import Record
from cardcoop_experiments.reports.wording import ByCell

Lines = dict[str, list[Record]]


def _lines_along(axis: str, cells: Sequence[tuple[Cell, Record]]) -> Lines:
    """The runs of rows whose conditions differ in this factor alone, each row with its value as `x`."""
    lines: dict[tuple[Any, ...], list[Record]] = {}
    for cell, row in cells:
        factors = dict(cell.factors)
        x = factors.get(SKILL) if axis == SKILL else (cell.base or cell).setup.options.get(axis)
        if factors.pop(axis, None) is not None and (axis == SKILL or is_whole(x)):
            lines.setdefault((cell.variant, *factors.items()), []).append({**row, "x": x})
    kept = {key: sorted(rows, key=lambda row: row["x"]) for key, rows in lines.items() if len(rows) > 1}
    telling = [{key[place] for key in kept if place < len(key)} for place in range(max(map(len, kept), default=0))]

    def name(key: tuple[Any, ...]) -> str:
        parts = [part for part, alike in zip(key, telling, strict=False) if len(alike) > 1]
        return ", ".join(
            part if isinstance(part, str) else f"{part[0]}={part[1]}".removeprefix("agent=") for part in parts
        )

    return {name(key): rows for key, rows in kept.items()}


def _panels(cells: Sequence[tuple[Cell, Record]]) -> dict[str, Lines]:
    axes = dict.fromkeys(name for cell, _ in cells for name in cell.factors)
    return {axis: lines for axis in axes if (lines := _lines_along(axis, cells))}


def _sweeps(plan: Plan, tables: Tables) -> Iterator[bytes]:
    """Win rates against each option that the user swept."""
    played = zip((cell for cell in plan.cells if not cell.is_sketch), tables.results, strict=True)
    named = [(cell, row) for cell, row in played if AGENT in cell.factors]
    for (game, players), cells in groupby(named, lambda pair: (pair[1]["game"], pair[1]["players"])):
        for axis, lines in _panels(list(cells)).items():
            if len(lines) <= MANY_VARIANTS:
                yield plots.as_png(plots.curves(lines, "x", axis, f"{game}, {players} players"))


def _rankings(variants: Sequence[list[Comparison]]) -> Iterator[bytes]:
    for (game, players), group in groupby(variants, lambda rows: (rows[0].row["game"], rows[0].row["players"])):
        rows = [{"variant": one[0].row["variant"], "difference": mean_difference(one)} for one in group]
        yield plots.as_png(plots.ranking(rows, f"{game}, {players} players"))


def _variant_of(row: Record) -> tuple[Any, ...]:
    return row["game"], row["players"], row["variant"]


def benchmark_page(plan: Plan, record: Record, tables: Tables) -> str:
    variants = comparisons_of(plan, tables.verdicts)
    plotted: dict[tuple[Any, ...], list[tuple[Cell, Record]]] = {}
    compared = sorted((cell for cell in plan.cells if cell.base), key=lambda cell: cell.is_sketch)
    for cell, row in zip(compared, [*tables.verdicts, *tables.curves], strict=True):
        if cell.agent != "random":
            plotted.setdefault(_variant_of(row), []).append((cell, row))
    many = len(variants) > MANY_VARIANTS and (plan.ranked or len(variants) > 2 * MANY_VARIANTS)
    overview, details = list(_sweeps(plan, tables)), []
    if plan.ranked or many:
        overview += _rankings(variants)
    for comparisons in [] if many else variants:
        rows = [one.row for one in comparisons]
        panels = _panels(plotted.get(_variant_of(rows[0]), []))
        details.append((rows, plots.as_png(plots.effects(panels)) if panels else None))
    if details and not overview and not any(plot for _, plot in details):
        overview.append(plots.as_png(plots.differences(tables.verdicts)))
    return page(
        "benchmark.html",
        record,
        tables=tables,
        means=list(map(mean_difference, variants)) if plan.ranked else None,
        overview=overview,
        details=details,
        margin=round(100 * NEGLIGIBLE),
        measures_of=ByCell(tables.measures),
        endings_of=ByCell(tables.endings),
    )
