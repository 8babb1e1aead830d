"""Prints the results of `cardcoop suite` as one LaTeX table: `python examples/paper_table.py FOLDER...`."""

import re
import sys
from pathlib import Path

import cardcoop_env as cc
from cardcoop_experiments.store.sheets import read_csv
from cardcoop_experiments.suite.protocol import POOL_TASKS, PROTOCOL

TASKS = {"self-play": set(cc.tasks()), "partners": set(POOL_TASKS)}
COLUMNS = {"self-play": ("win_rate", "ci_low", "ci_high"), "partners": ("share", "share_ci_low", "share_ci_high")}
SPELT_OUT = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}


def name_of(row: dict) -> str:
    name = row["agent"].removeprefix("baselines/").removesuffix("/{task}/{seed}")
    name = re.sub(r"[\\~^&%$#_{}]", lambda found: SPELT_OUT.get(found[0], "\\" + found[0]), name)
    return name + (" (plans)" if row.get("plans") else "")


def is_whole(row: dict, tasks: list[dict]) -> bool:
    """Whether the row is a score on just the tasks of a track. Self-play is the same in every protocol so far."""
    track = row["track"]
    played = {one["task"] for one in tasks if (one["agent"], one["track"]) == (row["agent"], track)}
    is_current = track == "self-play" or (row.get("protocol") == PROTOCOL and row["share"] is not None)
    return row["tasks"] == "all" and played == TASKS.get(track) and is_current


def table_of(folders: list[Path]) -> str:
    agents: dict[str, dict[str, str]] = {}
    for folder in folders:
        tasks = read_csv(folder / "tasks.csv")
        for row in (row for row in read_csv(folder / "summary.csv") if is_whole(row, tasks)):
            value, low, high = (100 * row[column] for column in COLUMNS[row["track"]])
            agents.setdefault(name_of(row), {})[row["track"]] = f"${value:z.1f}\\ [{low:z.1f}, {high:z.1f}]$"
    rows = [" & ".join([name, *(cells.get(track, "") for track in TASKS)]) + r" \\" for name, cells in agents.items()]
    head = r"Agent & Self-play, \% won & Partners, \% of best response \\ \hline"
    return "\n".join([r"\begin{tabular}{lrr}", head, *rows, r"\end{tabular}"])


if __name__ == "__main__":
    folders = list(map(Path, sys.argv[1:]))
    if not folders or not all((folder / "summary.csv").is_file() for folder in folders):
        sys.exit("name one or more folders, each with the summary.csv of a finished `cardcoop suite`")
    print(table_of(folders))
