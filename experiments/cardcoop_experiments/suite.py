"""Agents' scores on the standard tasks, over training seeds, by themselves and with partners that they never met."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import cardcoop_env as cc
from cardcoop_agents import make_agent
from cardcoop_agents.lookup import BuiltIn
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.options import checked_count
from cardcoop_env.games.tasks import TASK_VERSION
from cardcoop_experiments import statistics
from cardcoop_experiments.plan import MAX_CELLS, MAX_GAMES, Cell, Plan
from cardcoop_experiments.reports.sheets import Record, as_csv, read_csv
from cardcoop_experiments.runs.run import Manner, Output, Run, carry_out

SELF_PLAY, PARTNERS, OTHER_SEEDS = TRACKS = ("self-play", "partners", "other-seeds")
POOL = tuple(map(BuiltIn, ("casual", "scripted", "selfplay")))
STEPS = 1_500_000  # of training on a task
SEEDS = (1, 2, 3)  # the pool's `selfplay` was trained with seed 0
MOST_SEEDS = 100


class Entry(NamedTuple):
    """One trained agent on one task, with one partner, in every seating."""

    agent: str
    track: str
    task: str
    seed: int | None
    partner: str


@dataclass
class SuitePlan(Plan):
    entries: dict[Entry, list[Cell]] = field(default_factory=dict)

    def identity_parts(self) -> list[object]:
        return [*super().identity_parts(), list(self.entries)]


class Scores(NamedTuple):
    """The rows of `iqm.csv`, `tasks.csv` and `runs.csv`."""

    iqm: list[Record]
    tasks: list[Record]
    runs: list[Record]


def _named(pattern: str, setup: cc.Setup, seed: int | None) -> str:
    """Not `format`, since a path may hold other braces."""
    return pattern.replace("{task}", setup.spec.task).replace("{game}", setup.name).replace("{seed}", str(seed))


def chosen_tasks(names: Sequence[str]) -> list[str]:
    chosen = []
    for name in names or cc.tasks():
        if not (meant := [task for task in cc.tasks() if name in (task, f"{task}-v{TASK_VERSION}", *task.split("-"))]):
            raise ValueError(f"unknown task {name!r}; give easy, hard, a game, or one of {', '.join(cc.tasks())}")
        chosen += meant
    return list(dict.fromkeys(chosen))


def _entries(
    pattern: str, track: str, setup: cc.Setup, seeds: Sequence[int | None], games: int
) -> Iterator[tuple[Entry, list[Cell]]]:
    agents, seats = {seed: _named(pattern, setup, seed) for seed in seeds}, range(setup.players)
    for (seed, agent), next_seed in zip(agents.items(), [*seeds[1:], seeds[0]], strict=True):
        if track == SELF_PLAY:
            yield Entry(pattern, track, setup.spec.task, seed, ""), [Cell(setup, (agent,), games)]
            continue
        for partner in POOL if track == PARTNERS else [agents[next_seed]]:
            teams = (tuple(agent if seat == own else partner for seat in seats) for own in seats)
            cells = [Cell(setup, team, ceil(games / setup.players)) for team in teams]
            yield Entry(pattern, track, setup.spec.task, seed, partner), cells


def suite_plan(
    agents: Sequence[str],
    tasks: Sequence[str] = (),
    seeds: Sequence[int] = (),
    tracks: Sequence[str] = (),
    num_games: int = 1000,
    seed: int = 0,
) -> SuitePlan:
    """In an agent's name, `{task}`, `{game}` and `{seed}` stand for each task, its game, and each training seed."""
    checked_count("games", num_games, MAX_GAMES)
    if not agents:
        raise ValueError("name one or more agents with --agent, such as scripted or 'runs/{task}/{seed}'")
    for unknown in set(tracks) - set(TRACKS):
        raise ValueError(f"there is no track {unknown!r}; choose from {', '.join(TRACKS)}")
    if seeds and not any("{seed}" in agent for agent in agents):
        raise ValueError("training seeds were given, and no agent's name has {seed} in it")
    seeds = list(dict.fromkeys(seeds or SEEDS))
    if len(seeds) > MOST_SEEDS:
        raise ValueError(f"a suite may have {MOST_SEEDS} training seeds, not {len(seeds):,}")
    plan, setups = SuitePlan(seed), [cc.Setup(task) for task in chosen_tasks(tasks)]
    for pattern in dict.fromkeys(agents):
        own: list[int | None] = [*seeds] if "{seed}" in pattern else [None]
        for track in dict.fromkeys(tracks or TRACKS):
            if track != OTHER_SEEDS or len(own) > 1:
                plan.entries |= dict(one for setup in setups for one in _entries(pattern, track, setup, own, num_games))
    plan.cells = [cell for cells in plan.entries.values() for cell in cells]
    if not plan.cells:
        raise ValueError(f"the track {OTHER_SEEDS} needs two or more seeds, and {{seed}} in an agent's name")
    if len(plan.cells) > MAX_CELLS:
        raise ValueError(f"a run may have {MAX_CELLS:,} cells; name fewer agents, tasks or seeds")
    for setup, agent in dict.fromkeys((cell.setup, agent) for cell in plan.cells for agent in cell.team):
        make_agent(agent, setup)  # one that is missing is refused before anything runs
    return plan


def _estimate(rows: Sequence[Record], statistic: Callable[[Array], Any], seed: int) -> Record:
    """A run's score on a task is its mean over the partners. Seatings share their deals, which count once."""
    by_task: dict[str, dict[int | None, list[float]]] = {}
    for row in rows:
        by_task.setdefault(row["task"], {}).setdefault(row["seed"], []).append(row["win_rate"])
    scores = np.array([[np.mean(rates) for rates in by_seed.values()] for by_seed in by_task.values()])
    deals = np.array(list({row["task"]: row["games"] for row in rows}.values()))
    return {"seeds": scores.shape[1], **statistics.stratified(scores, deals, statistic, seed).columns("win_rate")}


def scores_from(runs: list[Record], seed: int) -> Scores:
    scores = Scores([], [], runs)
    for agent, track in dict.fromkeys((row["agent"], row["track"]) for row in runs):
        names = {"agent": agent, "track": track}
        own = [row for row in runs if (row["agent"], row["track"]) == (agent, track)]
        for task in dict.fromkeys(row["task"] for row in own):
            rows = [row for row in own if row["task"] == task]
            estimate = _estimate(rows, partial(np.mean, axis=-1), seed)
            scores.tasks.append({**names, "task": task, "version": TASK_VERSION, **estimate})
        for group, ending in ("all", ""), ("easy", "-easy"), ("hard", "-hard"):
            if rows := [row for row in own if row["task"].endswith(ending)]:
                counted = {"tasks": group, "count": len({row["task"] for row in rows})}
                scores.iqm.append({**names, **counted, **_estimate(rows, statistics.interquartile_mean, seed)})
    return scores


def run_suite(plan: SuitePlan, folder: str | Path, manner: Manner | None = None) -> Scores:
    def output_of(run: Run) -> Output:
        runs = [
            {**entry._asdict(), "games": cells[0].games, "win_rate": np.mean([run.outcomes(one).won for one in cells])}
            for entry, cells in plan.entries.items()
        ]
        return {f"{name}.csv": as_csv(rows) for name, rows in scores_from(runs, plan.seed)._asdict().items()}

    folder = Path(folder).expanduser()
    carry_out(plan, folder, manner or Manner(), output_of)
    return Scores(*(read_csv(folder / f"{name}.csv") for name in Scores._fields))
