"""Every pairing of some agents, in every seating."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from cardcoop_agents import make_agent
from cardcoop_env import Setup
from cardcoop_experiments import plots, statistics
from cardcoop_experiments.difficulty.tables import result_row
from cardcoop_experiments.difficulty.tallies import mean_measure, measure_columns, tally
from cardcoop_experiments.plan import require_winnable
from cardcoop_experiments.plan.cells import Cell, Plan, require_few_cells
from cardcoop_experiments.reports.pages import page
from cardcoop_experiments.runs.run import Run, RunOptions, carry_out
from cardcoop_experiments.store.folder import Output
from cardcoop_experiments.store.records import Record, as_columns
from cardcoop_experiments.store.sheets import as_csv, read_csv

GAP = ("gap", "gap_ci_low", "gap_ci_high")  # the win rate less the mean of the two agents' self-play, deal by deal
MEASURE_GAP = ("measure_gap", "measure_gap_ci_low", "measure_gap_ci_high")


def crossplay_plan(setup: Setup, agents: Sequence[str], games: int, seed: int) -> Plan:
    """Plans to play every pair of agents together in every seating, for `run_crossplay`.

    Args:
        setup: The game and its settings, for two or more players.
        agents: Two or more agents' names.
        games: The number of deals for each seating.
        seed: The seed of the deals.
    """
    require_winnable(setup.spec)
    agents = list(dict.fromkeys(agents))
    if len(agents) < 2 or setup.players < 2:
        raise ValueError(
            "cross-play needs two or more different agents, each given with --agent, and two or more players"
        )
    require_few_cells(len(agents) * (1 + (len(agents) - 1) * (2 ** (setup.players - 1) - 1)), "agents")
    for agent in agents:
        make_agent(agent, setup)
    seatings = (
        (first, *others)
        for first, second in product(agents, repeat=2)
        for others in product((first, second), repeat=setup.players - 1)
        if second in others
    )
    return Plan(seed, [Cell(setup, team, games) for team in dict.fromkeys(seatings)])


def _gap(run: Run, mixed: Sequence[Cell], alone: Sequence[Cell], of: str) -> statistics.Estimate | None:
    """The mixed teams' mean minus that of the teams alone, deal by deal. `of` is "won" or "measure"."""
    gaps = statistics.Moments()
    for pieces in zip(*map(run.outcomes, [*mixed, *alone]), strict=True):
        values = [getattr(piece, of) for piece in pieces]
        gaps.add(np.mean(values[: len(mixed)], axis=0) - np.mean(values[len(mixed) :], axis=0))
    return gaps.mean()


def _pair_rows(run: Run, results: dict[Cell, Record]) -> list[Record]:
    """Pools the seatings that have the same agent in seat 0 and the same other agent."""
    by_pair: dict[tuple[str, str], list[Cell]] = {}
    for cell in results:
        first = cell.team[0]
        by_pair.setdefault((first, next((agent for agent in cell.team if agent != first), first)), []).append(cell)
    rows = []
    for (first, second), cells in by_pair.items():
        setup, games = cells[0].setup, cells[0].games
        wins = sum(results[cell]["wins"] for cell in cells) / len(cells)
        gap = measure_gap = None
        if first != second:
            alone = [*by_pair[first, first], *by_pair[second, second]]
            gap = _gap(run, cells, alone, "won")
            measure_gap = None if setup.spec.measure.wins_only else _gap(run, cells, alone, "measure")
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
                **as_columns(GAP, gap),
                "invalid_replies": sum(results[cell]["invalid_replies"] for cell in cells),
                **measure_columns(cells[0], mean_measure(cells[0], map(run.outcomes, cells))),
                **as_columns(MEASURE_GAP, measure_gap),
            }
        )
    return rows


def _output_of(run: Run) -> Output:
    run.play(run.plan.cells)
    by_cell = {cell: result_row(cell, tally(cell, run.outcomes(cell))) for cell in run.plan.cells}
    results, pairs = list(by_cell.values()), _pair_rows(run, by_cell)
    plot = plots.as_png(plots.heat_map(pairs))
    report = page("crossplay.html", run.store.record, plot=plot, pairs=pairs, results=results)
    return {
        "results.csv": as_csv(results),
        "crossplay.csv": as_csv(pairs),
        "crossplay.png": plot,
        "report.html": report,
    }


def run_crossplay(plan: Plan, folder: str | Path, options: RunOptions | None = None) -> list[Record]:
    """Plays a plan from `crossplay_plan`, and returns the rows of the `crossplay.csv` that it writes.

    A row is a pair of agents. Its `gap` is their win rate together, minus the mean of their win rates in self-play.
    """
    folder = Path(folder).expanduser()
    carry_out(plan, folder, options or RunOptions(), _output_of)
    return read_csv(folder / "crossplay.csv")
