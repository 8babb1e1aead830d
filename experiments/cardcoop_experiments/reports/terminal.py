"""Results as tables for the terminal."""

import time
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.progress import track
from rich.table import Column, Table
from rich.text import Text

from cardcoop_experiments.difficulty.tables import Tables
from cardcoop_experiments.plan import MANY_VARIANTS
from cardcoop_experiments.reports import wording
from cardcoop_experiments.store.records import Record

STYLES = {
    **dict.fromkeys(("confirmed", "holds"), "green"),
    **dict.fromkeys(("inconclusive", "saturated"), "dim"),
    **{"reversed": "bold red", "depends": "yellow"},
}
RANKED_ENDS, MOST_PLACES, MOST_NAMED = 10, 2, 3
PROGRESS_SECONDS = 5

Item = TypeVar("Item")


def with_progress(items: Sequence[Item], doing: str) -> Iterator[Item]:
    """Shows a bar on a terminal. A log gets a line every few seconds instead."""
    console, last_line = Console(stderr=True, highlight=False), time.monotonic()
    for done, item in enumerate(track(items, doing, console=console, transient=True, disable=not console.is_terminal)):
        if not console.is_terminal and time.monotonic() - last_line >= PROGRESS_SECONDS:
            console.out(f"{doing}: {done:,} of {len(items):,}")
            last_line = time.monotonic()
        yield item


def plain_table(title: str, *headers: str) -> Table:
    """Folds what does not fit, so that no name or figure is cut short."""
    columns = (Column(header, overflow="fold") for header in headers)
    return Table(
        *columns, title=Text(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, padding=0, show_edge=False
    )


def _verdict(word: str, rest: str = "") -> Text:
    return Text(word + rest, STYLES.get(word, ""))


def cell_tables(tables: Tables, only: str | None = None) -> Iterator[Table | Text]:
    """Every cell, or `only` one agent's, with its comparison."""
    verdicts_of, endings_of = wording.ByCell(tables.verdicts), wording.ByCell(tables.endings)
    shown = [row for row in tables.results if only in (None, row["agent"])]
    for (game, players, agent), group in groupby(shown, lambda row: (row["game"], row["players"], row["agent"])):
        rows = list(group)
        base, swept = rows[0], len({row["options"] for row in rows}) > 1
        fewest = min(row["games"] for row in rows)
        title = f"{game}, {players} players, {agent}, {fewest:,} games {'' if swept else base['options']}"
        table = plain_table(title.strip(), "Variant", "Label", "Win % [95%]", "Minus base", "Verdict")
        for row in rows:
            name = f"{row['variant']} {row['options']}" if swept else row["variant"]
            name += "" if row["games"] == fewest else f" ({row['games']:,} games)"
            cells = [Text(name), Text(), Text(wording.score(row))]
            for judged in verdicts_of(row):
                cells[1] = Text(judged["label"] or "")
                cells += [Text(wording.difference(judged)), _verdict(judged["verdict"])]
            table.add_row(*cells)
        yield table
        measure = f"; {base['measure']} {wording.measure(base)}" if wording.measure(base) else ""
        remarks = [] if swept else [f"Base game: {wording.endings(endings_of(base))}{measure}"]
        yield Text("; ".join([*remarks, *troubles(rows)]) + "\n", "dim")


def troubles(results: Sequence[Record]) -> list[str]:
    totals = {column: sum(row[column] for row in results) for column in ("truncated", "invalid_replies")}
    return [f"{column.replace('_', ' ')}: {total:,}" for column, total in totals.items() if total]


def without_trained_games(tables: Tables) -> list[Record]:
    trained = {row["game"] for row in tables.learning}
    return [row for row in tables.results if row["game"] not in trained]


def base_rates(results: Sequence[Record]) -> Table:
    """Each team's win rate in each base game."""
    plain = [row for row in results if row["variant"] == "base" and not row["options"]]
    agents = list(dict.fromkeys(row["agent"] for row in plain))
    table = plain_table("Base games: win % [95%]", "Game", *agents)
    for (game, players), group in groupby(plain, lambda row: (row["game"], row["players"])):
        rates = {row["agent"]: wording.score(row).replace("100.0", "100") for row in group}
        table.add_row(f"{game} ({players})", *(Text(rates.get(agent, "")) for agent in agents))
    return table


def _qualified(row: Record) -> str:
    """What follows a verdict, in short. `summary.csv` has it in full."""
    if row["depends_on"]:
        return " on " + ", ".join(part.partition(" (")[0] for part in row["depends_on"].split("; "))
    lead, places = ("", row["unsettled"]) if row["unsettled"] else (", fades", row["fades"])
    if places.count("; ") >= MOST_PLACES:
        places = f"in {places.count('; ') + 1} conditions"
    return (f"{lead} {places}" if places else "") + (f": {row['cause']}" if row["cause"] else "")


def advice(summary: Sequence[Record]) -> Iterator[str]:
    """Which answers rest on the measure, and what to try about those that are inconclusive."""
    notes: dict[str, list[str]] = {}
    for row in summary:
        by_measure = row["measure"] and f"wins give no answer, so it goes by {row['measure']}, where few games are won"
        for note in filter(None, (by_measure, row["advice"])):
            notes.setdefault(note, []).append(row["variant"])
    for note, variants in notes.items():
        named = ", ".join(variants) if len(variants) <= MOST_NAMED else f"{len(variants):,} variants"
        yield f"for {named}: {note}"


def summary_table(summary: Sequence[Record]) -> Table:
    """Each game is named once, above its variants. Of very many, only the first and the last are shown."""
    table = plain_table("Win rate minus the base game's", "Variant", "Label", "Points", "Verdict")
    table.columns[1].no_wrap = table.columns[2].no_wrap = True
    for (game, players), group in groupby(summary, lambda row: (row["game"], row["players"])):
        table.add_row(Text(f"{game} ({players})", "bold"))
        rows = list(group)
        skipped = range(RANKED_ENDS, len(rows) - RANKED_ENDS) if len(rows) > MANY_VARIANTS else range(0)
        for place, row in enumerate(rows):
            if place not in skipped:
                verdict = _verdict(row["verdict"], _qualified(row))
                name = row["variant"].replace("+", " + ") if skipped else row["variant"]
                table.add_row(Padding(Text(name), (0, 0, 0, 2)), row["label"] or "", wording.extremes(row), verdict)
            elif place == skipped.start:
                table.add_row(Text(f"  ... {len(skipped)} more in summary.csv", "dim"))
    return table


def dial_table(rows: Sequence[Record]) -> Table:
    first = rows[0]
    title = f"{first['game']}, {first['players']} players, {first['agent']}, on {first['games']:,} fresh deals"
    table = plain_table(title, "Variant", "Options", "Win % [95%]")
    for row in rows[: 2 * RANKED_ENDS]:
        table.add_row(Text(row["variant"].replace("+", " + ")), Text(row["options"]), Text(wording.score(row)))
    return table


def suite_tables(tasks: Sequence[Record], summary: Sequence[Record]) -> Iterator[Table]:
    """One for each agent, with a column for each track."""
    for (agent, plans), own in groupby(tasks, lambda row: (row["agent"], row["plans"])):
        lines: dict[str, dict[str, Text]] = {}
        for row in (*own, *(row for row in summary if row["agent"] == agent)):
            name = row.get("task") or f"Mean, {row['tasks']} ({row['count']})"
            text = Text(wording.score(row, by_share=row["track"] == "partners"), "" if "task" in row else "bold")
            if row.get("measure_mean") is not None:
                text.append(f"\n{row['measure']} {wording.measure(row)}", "dim")
            lines.setdefault(name, {})[row["track"]] = text
        tracks = dict.fromkeys(track for by_track in lines.values() for track in by_track)
        title = f"{agent}, which plans with the simulator" if plans else agent
        headers = (f"{track}, % of best" if track == "partners" else track for track in tracks)
        table = plain_table(f"{title}: win % [95%]", "Task", *headers)
        for name, by_track in lines.items():
            table.add_row(name, *(by_track.get(track, "") for track in tracks))
        yield table
