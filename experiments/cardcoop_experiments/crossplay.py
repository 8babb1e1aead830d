"""Every pairing of some agents, in every seating."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from cardcoop_agents import make_agent
from cardcoop_env import Setup
from cardcoop_experiments import plots, report, statistics
from cardcoop_experiments.plan import Cell, Plan, require_winnable
from cardcoop_experiments.run import Run, exclusive
from cardcoop_experiments.tables import Record, as_csv, read_csv, result_row


def crossplay_plan(setup: Setup, agents: Sequence[str], games: int, seed: int) -> Plan:
    require_winnable(setup.name)
    agents = list(dict.fromkeys(agents))
    if len(agents) < 2 or setup.players < 2:
        raise ValueError(
            "cross-play needs two or more different agents, each given with --agent, and two or more players"
        )
    for agent in agents:
        make_agent(agent, setup)
    seatings = (
        (first, *others)
        for first, second in product(agents, repeat=2)
        for others in product((first, second), repeat=setup.players - 1)
        if second in others
    )
    return Plan(seed, [Cell(setup, team, games) for team in dict.fromkeys(seatings)])


def _pair_rows(run: Run) -> list[Record]:
    """Pools the seatings that have the same agent in seat 0 and the same other agent."""
    by_pair: dict[tuple[str, str], list[Cell]] = {}
    for cell in run.plan.cells:
        first = cell.team[0]
        by_pair.setdefault((first, next((agent for agent in cell.team if agent != first), first)), []).append(cell)
    rows = []
    for (first, second), cells in by_pair.items():
        setup, games = cells[0].setup, cells[0].games
        wins = float(np.mean([run.outcomes(cell).won.sum() for cell in cells]))
        rows.append(
            {
                "game": setup.name,
                "players": setup.players,
                "variant": setup.variant_name,
                "first": first,
                "second": second,
                "kind": "self-play" if first == second else "cross-play",
                "seatings": len(cells),
                "games": games,
                # Seatings share their deals, so each deal counts once. That can only widen the interval.
                **dict(zip(("win_rate", "ci_low", "ci_high"), statistics.rate(wins, games), strict=True)),
            }
        )
    return rows


def run_crossplay(
    plan: Plan, folder: Path, workers: int = 1, scheduler: str | None = None, overwrite: bool = False
) -> list[Record]:
    """Writes the run's files, and returns the rows of `crossplay.csv`."""
    with exclusive(folder):
        run = Run(plan, folder, overwrite)
        if run.finished:
            run.say_finished()
            return read_csv(folder / "crossplay.csv")
        run.play(workers, scheduler)
        results, pairs = [result_row(cell, run.outcomes(cell)) for cell in plan.cells], _pair_rows(run)
        plot = plots.as_png(plots.heat_map(pairs))
        page = report.page("crossplay.html", run.record, plot, pairs=pairs, results=results)
        run.finish(
            {"results.csv": as_csv(results), "crossplay.csv": as_csv(pairs), "crossplay.png": plot, "report.html": page}
        )
    return pairs
