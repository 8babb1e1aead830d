"""From the suite's runs to each agent's scores, over training seeds and over tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from cardcoop_env import Array
from cardcoop_env.registry import task_version
from cardcoop_experiments import statistics
from cardcoop_experiments.store.records import MEASURE_COLUMNS, Record, as_columns
from cardcoop_experiments.suite.protocol import PARTNERS

SHARE_COLUMNS = "share", "share_ci_low", "share_ci_high"
Statistic = Callable[[Array], Any]


@dataclass
class Scores:
    """What `run_suite` returns: the rows of the CSV files of these names, each row a dict.

    In each, `plans` is 1 for an agent that plans with the simulator. Those come after all that see only observations.
    On the track "partners" the score is `share`, which is 0 for a random agent and 1 for a partner's best response.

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


def _by_task_and_seed(rows: Sequence[Record], column: str) -> Array:
    """A run's score on a task is its mean over the partners."""
    by_task: dict[str, dict[int | None, list[float]]] = {}
    for row in rows:
        by_task.setdefault(row["task"], {}).setdefault(row["seed"], []).append(row[column])
    return np.array([[np.mean(values) for values in by_seed.values()] for by_seed in by_task.values()])


def _games_of(rows: Sequence[Record]) -> list[str]:
    return [task.partition("-")[0] for task in dict.fromkeys(row["task"] for row in rows)]


def _win_rate(rows: Sequence[Record], statistic: Statistic, seed: int) -> Record:
    """Seatings and partners share their deals, which count once."""
    rates = _by_task_and_seed(rows, "win_rate")
    deals = np.array(list({row["task"]: row["games"] for row in rows}.values()))
    return {
        "seeds": rates.shape[1],
        **statistics.over_seeds(rates, deals, _games_of(rows), statistic, seed).columns("win_rate"),
        "invalid_replies": sum(row["invalid_replies"] for row in rows),
    }


def _share(rows: Sequence[Record], statistic: Statistic, seed: int) -> Record:
    """The deals count once here too, so a task's margin is the mean of its partners'."""
    if any(row.get("share") is None for row in rows):
        return dict.fromkeys(SHARE_COLUMNS)
    shares = _by_task_and_seed(rows, "share")
    margins = (_by_task_and_seed(rows, "share_ci_high") - shares).mean(axis=1)
    estimate = statistics.shares_over_seeds(shares, margins, _games_of(rows), statistic, seed)
    return as_columns(SHARE_COLUMNS, estimate)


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
        **as_columns(MEASURE_COLUMNS, (mean, mean - margin, mean + margin)),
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
                    **_win_rate(rows, mean, seed),
                    **_measure(rows),
                    **_share(rows, mean, seed),
                }
            )
        levels = {} if track == PARTNERS else {"easy": "-easy", "hard": "-hard"}
        for group, ending in ({"all": ""} | levels).items():
            if rows := [row for row in own if row["task"].endswith(ending)]:
                counted = {**names, "tasks": group, "count": len({row["task"] for row in rows})}
                for table, statistic in (scores.summary, mean), (scores.iqm, statistics.interquartile_mean):
                    table.append(counted | _win_rate(rows, statistic, seed) | _share(rows, statistic, seed))
    return scores
