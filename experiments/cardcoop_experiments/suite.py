"""Agents' scores on the standard tasks, over training seeds, by themselves and with partners that they never met."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import cardcoop_env as cc
from cardcoop_agents import make_agent
from cardcoop_agents.lookup import BuiltIn, unfinished_training
from cardcoop_env import Array
from cardcoop_env.arguments import checked_count
from cardcoop_env.registry import task_version
from cardcoop_experiments import statistics
from cardcoop_experiments.difficulty.tallies import mean_measure, measure_columns, tally
from cardcoop_experiments.plan import require_winnable
from cardcoop_experiments.plan.cells import MAX_GAMES, Cell, Plan, require_few_cells
from cardcoop_experiments.plan.training import checked_seeds
from cardcoop_experiments.runs.run import Run, RunOptions, carry_out
from cardcoop_experiments.store.folder import Output
from cardcoop_experiments.store.records import MEASURE_COLUMNS, Record
from cardcoop_experiments.store.sheets import as_csv, read_csv

SELF_PLAY, PARTNERS, OTHER_SEEDS = TRACKS = ("self-play", "partners", "other-seeds")
POOL = tuple(map(BuiltIn, ("casual", "scripted", "selfplay")))
STEPS = 1_500_000  # of training on a task


class Entry(NamedTuple):
    """One trained agent on one task, with one partner, in every seating."""

    agent: str
    track: str
    task: str
    seed: int | None
    partner: str


@dataclass
class SuitePlan(Plan):
    """A plan whose `entries` say which cells make up each row of `runs.csv`."""

    entries: dict[Entry, list[Cell]] = field(default_factory=dict)
    planners: set[str] = field(default_factory=set)  # the agents that are given games to simulate

    def identity_parts(self) -> list[object]:
        return [*super().identity_parts(), list(self.entries)]


@dataclass
class Scores:
    """What `run_suite` returns: the rows of the CSV files of these names, each row a dict.

    In each, `plans` is 1 for an agent that plans with the simulator. Those come after all that see only observations.

    Attributes:
        summary: Each agent's mean win rate on each track, over all tasks, the easy and the hard.
        iqm: The same with the interquartile mean.
        tasks: Its win rate and the game's measure on each task, as means over its training seeds.
        runs: The same for each task, training seed and partner.
    """

    summary: list[Record]
    iqm: list[Record]
    tasks: list[Record]
    runs: list[Record]


def _named(pattern: str, setup: cc.Setup, seed: int | None) -> str:
    """Not `format`, since a path may hold other braces."""
    return pattern.replace("{task}", setup.spec.full_name).replace("{game}", setup.name).replace("{seed}", str(seed))


def _tasks_meant(name: str) -> list[str]:
    """A game with no tasks is its own task."""
    if name in ("easy", "hard"):
        return [task for task in cc.tasks() if task.endswith(f"-{name}")]
    try:
        game = require_winnable(name)
    except ValueError as error:
        raise ValueError(f"unknown task {name!r}; give easy, hard, a game or a task: {error}") from None
    return [game.task] if game.task else cc.tasks(game) or [game.name]


def chosen_tasks(names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(task for name in names for task in _tasks_meant(name))) or cc.tasks()


def _entries(
    pattern: str, track: str, setup: cc.Setup, seeds: Sequence[int | None], games: int
) -> Iterator[tuple[Entry, list[Cell]]]:
    agents, seats = {seed: _named(pattern, setup, seed) for seed in seeds}, range(setup.players)
    for (seed, agent), next_seed in zip(agents.items(), [*seeds[1:], seeds[0]], strict=True):
        if track == SELF_PLAY:
            yield Entry(pattern, track, setup.spec.full_name, seed, ""), [Cell(setup, (agent,), games)]
            continue
        for partner in POOL if track == PARTNERS else [agents[next_seed]]:
            teams = (tuple(agent if seat == own else partner for seat in seats) for own in seats)
            cells = [Cell(setup, team, ceil(games / setup.players)) for team in teams]
            yield Entry(pattern, track, setup.spec.full_name, seed, partner), cells


def suite_plan(
    agents: Sequence[str],
    tasks: Sequence[str] = (),
    seeds: Sequence[int] = (),
    tracks: Sequence[str] = (),
    num_games: int = 1000,
    seed: int = 0,
) -> SuitePlan:
    """Plans to score agents on the standard tasks, for `run_suite`.

    Args:
        agents: Their names, in which `{task}`, `{game}` and `{seed}` stand for each task, its game and each training
            seed, as in "runs/{task}/{seed}".
        tasks: Tasks, games, "easy" or "hard". A game may be your own. The default is the standard tasks.
        seeds: The training seeds. The default is 1, 2 and 3.
        tracks: Any of "self-play", "partners" (with a fixed pool) and "other-seeds" (with the agent's next training
            seed). The default is all.
        num_games: The number of deals for each task.
        seed: The seed of the deals.
    """
    checked_count("games", num_games, MAX_GAMES)
    if not agents:
        raise ValueError("name one or more agents with --agent, such as scripted or 'runs/{task}/{seed}'")
    for unknown in set(tracks) - set(TRACKS):
        raise ValueError(f"there is no track {unknown!r}; choose from {', '.join(TRACKS)}")
    if seeds and not any("{seed}" in agent for agent in agents):
        raise ValueError("training seeds were given, and no agent's name has {seed} in it")
    seeds = checked_seeds(seeds)  # the pool's `selfplay` was trained with seed 0, which is not among the defaults
    plan, setups = SuitePlan(seed), [cc.Setup(task) for task in chosen_tasks(tasks)]
    for pattern in dict.fromkeys(agents):
        own: list[int | None] = [*seeds] if "{seed}" in pattern else [None]
        for track in dict.fromkeys(tracks or TRACKS):
            if track != OTHER_SEEDS or len(own) > 1:
                played = [setup for setup in setups if track != PARTNERS or setup.spec.task in cc.tasks()]
                plan.entries |= dict(one for setup in played for one in _entries(pattern, track, setup, own, num_games))
    plan.cells = [cell for cells in plan.entries.values() for cell in cells]
    if not plan.cells:
        raise ValueError(
            f"the track {OTHER_SEEDS} needs two or more seeds, and {{seed}} in an agent's name; "
            f"the track {PARTNERS} needs a standard task"
        )
    require_few_cells(len(plan.cells), "agents, tasks or seeds")
    named = {(cells[0].setup, cells[0].team[0]): entry.agent for entry, cells in plan.entries.items()}
    for setup, agent in dict.fromkeys((cell.setup, agent) for cell in plan.cells for agent in cell.team):
        if caveat := unfinished_training(agent):
            raise ValueError(f"{caveat}; the command that began it finishes it")
        # One that is missing is refused here, before anything runs.
        if getattr(make_agent(agent, setup), "imagines", False):
            plan.planners.add(named[setup, agent])
    return plan


def _estimate(rows: Sequence[Record], statistic: Callable[[Array], Any], seed: int) -> Record:
    """A run's score on a task is its mean over the partners. Seatings share their deals, which count once."""
    by_task: dict[str, dict[int | None, list[float]]] = {}
    for row in rows:
        by_task.setdefault(row["task"], {}).setdefault(row["seed"], []).append(row["win_rate"])
    scores = np.array([[np.mean(rates) for rates in by_seed.values()] for by_seed in by_task.values()])
    deals = np.array(list({row["task"]: row["games"] for row in rows}.values()))
    games = [task.partition("-")[0] for task in by_task]
    return {
        "seeds": scores.shape[1],
        **statistics.over_seeds(scores, deals, games, statistic, seed).columns("win_rate"),
        "invalid_replies": sum(row["invalid_replies"] for row in rows),
    }


def _measure(rows: Sequence[Record]) -> Record:
    """A task's mean measure. The seeds share their deals, so the two margins add in squares."""
    if not (runs := [row for row in rows if row.get("measure_mean") is not None]):
        return {"measure": rows[0].get("measure", ""), **dict.fromkeys(MEASURE_COLUMNS)}
    seeds = dict.fromkeys(row["seed"] for row in runs)
    means = np.array([np.mean([row["measure_mean"] for row in runs if row["seed"] == seed]) for seed in seeds])
    by_seeds = statistics.Moments().add(means).mean()
    by_deals = np.mean([row["measure_ci_high"] - row["measure_mean"] for row in runs])
    mean, margin = float(means.mean()), float(np.hypot(by_deals, by_seeds.high - by_seeds.value if by_seeds else 0))
    return {
        "measure": runs[0]["measure"],
        **dict(zip(MEASURE_COLUMNS, (mean, mean - margin, mean + margin), strict=True)),
    }


def scores_from(runs: list[Record], seed: int) -> Scores:
    scores, mean = Scores([], [], [], runs), partial(np.mean, axis=-1)
    for agent, track in dict.fromkeys((row["agent"], row["track"]) for row in runs):
        names = {"agent": agent, "track": track}
        own = [row for row in runs if (row["agent"], row["track"]) == (agent, track)]
        for task in dict.fromkeys(row["task"] for row in own):
            rows = [row for row in own if row["task"] == task]
            scores.tasks.append(
                {
                    **names,
                    "task": task,
                    "version": task_version(task),
                    **_estimate(rows, mean, seed),
                    **_measure(rows),
                }
            )
        for group, ending in ("all", ""), ("easy", "-easy"), ("hard", "-hard"):
            if rows := [row for row in own if row["task"].endswith(ending)]:
                counted = {**names, "tasks": group, "count": len({row["task"] for row in rows})}
                scores.summary.append(counted | _estimate(rows, mean, seed))
                scores.iqm.append(counted | _estimate(rows, statistics.interquartile_mean, seed))
    return scores


def _run_row(run: Run, entry: Entry, cells: Sequence[Cell]) -> Record:
    seatings = [tally(cell, run.outcomes(cell)) for cell in cells]
    return {
        **entry._asdict(),
        "games": cells[0].games,
        "win_rate": sum(one.wins for one in seatings) / sum(cell.games for cell in cells),
        "invalid_replies": sum(one.invalid_replies for one in seatings),
        **measure_columns(cells[0], mean_measure(cells[0], map(run.outcomes, cells))),
    }


def run_suite(plan: SuitePlan, folder: str | Path, options: RunOptions | None = None) -> Scores:
    """Plays a plan from `suite_plan`, and writes the scores to the folder. It resumes as `run_benchmark` does."""

    def output_of(run: Run) -> Output:
        run.play(plan.cells)
        runs = [_run_row(run, *entry) for entry in plan.entries.items()]
        scores = scores_from(sorted(runs, key=lambda row: row["agent"] in plan.planners), plan.seed)
        return {
            f"{name}.csv": as_csv([row | {"plans": int(row["agent"] in plan.planners)} for row in rows])
            for name, rows in vars(scores).items()
        }

    folder = Path(folder).expanduser()
    carry_out(plan, folder, options or RunOptions(), output_of)
    return Scores(*(read_csv(folder / f"{table.name}.csv") for table in fields(Scores)))
