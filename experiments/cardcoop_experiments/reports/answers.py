"""The benchmark's report: the answers, and then what each rests on."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from cardcoop_env.arguments import is_whole
from cardcoop_experiments import plots
from cardcoop_experiments.difficulty.summary import mean_difference
from cardcoop_experiments.difficulty.tables import Judged
from cardcoop_experiments.difficulty.verdicts import MARGIN, Comparison, by_variant
from cardcoop_experiments.plan import MANY_VARIANTS
from cardcoop_experiments.plan.cells import Cell
from cardcoop_experiments.plan.conditions import AGENT, SKILL, TRAINED_ON_BASE
from cardcoop_experiments.reports.pages import page
from cardcoop_experiments.reports.wording import ByCell
from cardcoop_experiments.store.records import Record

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


def _table_of(cell: Cell) -> str:
    return f"{cell.setup.spec.full_name}, {cell.setup.players} players"


def _sweeps(judged: Judged) -> Iterator[bytes]:
    """Win rates against each option that the user swept."""
    played = zip(judged.cells, judged.tables.results, strict=True)
    named = [(cell, row) for cell, row in played if AGENT in cell.factors]
    for title, cells in groupby(named, lambda pair: _table_of(pair[0])):
        for axis, lines in _panels(list(cells)).items():
            if len(lines) <= MANY_VARIANTS:
                yield plots.as_png(plots.curves(lines, "x", axis, title))


def _learning_curves(learning: Sequence[Record], cell: Cell) -> Iterator[bytes]:
    """The variant's beside its base game's, for each setting at which teams were trained."""
    own = [row for row in learning if (row["game"], row["players"]) == (cell.setup.spec.full_name, cell.setup.players)]
    for options, group in groupby(own, lambda row: row["options"]):
        rows = list(group)
        lines = {name: [row for row in rows if row["variant"] == name] for name in ("base", cell.variant)}
        if len(lines[cell.variant]) > 1:
            title = f"Learning curves{f' at {options}' if options else ''}"
            yield plots.as_png(plots.learning_curves(lines, cell.setup.spec.measure.name, title, height=3.2))


def _rankings(variants: Sequence[list[Comparison]]) -> Iterator[bytes]:
    for title, group in groupby(variants, lambda comparisons: _table_of(comparisons[0].cell)):
        rows = [{"variant": one[0].cell.variant, "difference": mean_difference(one)} for one in group]
        yield plots.as_png(plots.ranking(rows, title))


def benchmark_page(judged: Judged, record: Record, is_ranked: bool) -> str:
    tables, variants = judged.tables, judged.variants
    with_sketches = {group[0]: group for group in by_variant(list(judged.rows))}
    many = len(variants) > MANY_VARIANTS and (is_ranked or len(variants) > 2 * MANY_VARIANTS)
    overview, details = list(_sweeps(judged)), []
    if is_ranked or many:
        overview += _rankings(variants)
    judging = [row for row in tables.verdicts if row["agent"] != "random"] or tables.verdicts
    top = plots.as_png(plots.differences(judging)) if judging and not many else None
    for comparisons in [] if many else variants:
        plotted = [one for one in with_sketches[comparisons[0]] if one.cell.agent != "random"]
        panels = _panels([(one.cell, judged.rows[one]) for one in plotted])
        plot = plots.as_png(plots.effects(panels)) if panels else None
        shown = [*comparisons, *(one for one in plotted if one.cell.agent == TRAINED_ON_BASE)]
        pictures = [*filter(None, [plot]), *_learning_curves(tables.learning, comparisons[0].cell)]
        details.append(([judged.rows[one] for one in shown], pictures))
    histograms = [(_table_of(one.cell), one.quantity, one.values) for one in judged.spreads[: 2 * MANY_VARIANTS]]
    return page(
        "benchmark.html",
        record,
        tables=tables,
        means=list(map(mean_difference, variants)) if is_ranked else None,
        top=top,
        overview=overview,
        histograms=plots.as_png(plots.histograms(histograms)),
        details=details,
        margin=round(100 * MARGIN),
        measures_of=ByCell(tables.measures),
        endings_of=ByCell(tables.endings),
    )
