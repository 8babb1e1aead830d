"""Every pairing of some agents, in every seating."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from cardcoop_agents import make_agent
from cardcoop_env import Setup
from cardcoop_env.compiler.records import Array
from cardcoop_experiments import plots, statistics
from cardcoop_experiments.difficulty.tables import result_row
from cardcoop_experiments.plan import Cell, Plan, require_winnable
from cardcoop_experiments.reports.pages import page
from cardcoop_experiments.reports.sheets import Record, as_csv, read_csv
from cardcoop_experiments.runs.run import Manner, Output, Run, carry_out

GAP = ("gap", "gap_ci_low", "gap_ci_high")  # the win rate less the mean of the two agents' self-play, deal by deal


def crossplay_plan(setup: Setup, agents: Sequence[str], games: int, seed: int) -> Plan:
    require_winnable(setup.spec)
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


def _pair_rows(won: Mapping[Cell, Array]) -> list[Record]:
    """Pools the seatings that have the same agent in seat 0 and the same other agent."""
    by_pair: dict[tuple[str, str], list[Cell]] = {}
    for cell in won:
        first = cell.team[0]
        by_pair.setdefault((first, next((agent for agent in cell.team if agent != first), first)), []).append(cell)
    by_deal = {pair: np.mean([won[cell] for cell in cells], axis=0) for pair, cells in by_pair.items()}
    rows = []
    for (first, second), cells in by_pair.items():
        setup, games = cells[0].setup, cells[0].games
        wins = float(by_deal[first, second].sum())
        gap = statistics.mean(by_deal[first, second] - (by_deal[first, first] + by_deal[second, second]) / 2)
        rows.append(
            {
                "game": setup.spec.full_name,
                "players": setup.players,
                "variant": setup.variant_name,
                "first": first,
                "second": second,
                "kind": "self-play" if first == second else "cross-play",
                "seatings": len(cells),
                "games": games,
                # Seatings share their deals, so each deal counts once. That can only widen the interval.
                **statistics.rate(wins, games).columns("win_rate"),
                **dict(zip(GAP, gap if gap and first != second else [None] * 3, strict=True)),
            }
        )
    return rows


def _output_of(run: Run) -> Output:
    results = [result_row(cell, run.outcomes(cell)) for cell in run.plan.cells]
    pairs = _pair_rows({cell: run.outcomes(cell).won for cell in run.plan.cells})
    plot = plots.as_png(plots.heat_map(pairs))
    report = page("crossplay.html", run.record, plot=plot, pairs=pairs, results=results)
    return {
        "results.csv": as_csv(results),
        "crossplay.csv": as_csv(pairs),
        "crossplay.png": plot,
        "report.html": report,
    }


def run_crossplay(plan: Plan, folder: Path, manner: Manner) -> list[Record]:
    """Writes the run's files, and returns the rows of `crossplay.csv`."""
    carry_out(plan, folder, manner, _output_of)
    return read_csv(folder / "crossplay.csv")
