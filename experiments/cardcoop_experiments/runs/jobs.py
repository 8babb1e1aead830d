"""Cuts cells into jobs at fixed places, so that the numbers are the same wherever each is played."""

import hashlib
import io
import platform
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from cardcoop_env import Array
from cardcoop_experiments.evaluation import Outcomes, play_block
from cardcoop_experiments.plan.cells import Cell

FILE_NAME = re.compile(r"([0-9a-f]{16})-(?:(\d+)-(\d+)|leg)\.npz")
FIRST_GAMES = 100  # of each cell, whose moves are kept


class Work(Protocol):
    """What a worker can be given: a `Job`, or a leg of training."""

    @property
    def file_name(self) -> str: ...

    def carry_out(self) -> bytes:
        """The content of its file."""


@dataclass(frozen=True)
class Jobs:
    """One cell's jobs. There may be millions in a run, so they are made only as they are needed."""

    name: str  # the same for all cells that play the same games
    cell: Cell
    size: int  # in deals
    seed: int
    losses_kept: int
    code_digest: str

    def __len__(self) -> int:
        return len(range(0, self.cell.games, self.size))

    def __iter__(self) -> Iterator["Job"]:
        return self.covering(range(self.cell.games))

    def covering(self, deals: range) -> Iterator["Job"]:
        return map(self.starting_at, deals[:: self.size])

    def starting_at(self, deal: int) -> "Job":
        return Job(self, range(self.cell.games)[deal : deal + self.size])


@dataclass(frozen=True)
class Job:
    of: Jobs
    deals: range

    @property
    def cell(self) -> Cell:
        return self.of.cell

    @property
    def file_name(self) -> str:
        return f"{self.of.name}-{self.deals.start}-{self.deals.stop}.npz"

    def carry_out(self) -> bytes:
        return play_job(self)


class Played(NamedTuple):
    outcomes: Outcomes
    losses: dict[int, Array]  # the actions of the first lost games, by deal
    trace: str  # a digest of every move made
    host: str
    first_moves: Array  # by step and deal, for a cell's `FIRST_GAMES`


def play_job(job: Job) -> bytes:
    """The content of the job's file."""
    cell, losses_kept = job.cell, job.of.losses_kept
    if cell.code_digest() != job.of.code_digest:
        raise ValueError(
            f"the code or weights for {cell.agent} on {cell.setup.name} are not those that this run began "
            "with: they have been changed, or a worker has others"
        )
    steps: list[Array] = []
    first_games = min(len(job.deals), FIRST_GAMES) if job.deals.start == 0 else 0
    kept = len(job.deals) if losses_kept else first_games  # the games whose moves are recorded
    trace = hashlib.sha256()

    def record(deals: Array, actions: Array) -> None:
        trace.update(actions.astype(cell.setup.action_dtype).tobytes())
        if count := deals.searchsorted(job.deals.start + kept):
            steps.append(np.zeros(kept, cell.setup.action_dtype))
            steps[-1][deals[:count] - job.deals.start] = actions[:count]

    outcomes = play_block(cell.setup, cell.agents, job.deals, job.of.seed, on_moves=record)
    trace.update(b"".join(part.tobytes() for part in (outcomes.won, outcomes.outcome, outcomes.measure)))
    arrays = {**asdict(outcomes), "trace": trace.hexdigest()[:16], "host": platform.node()}
    arrays["first_moves"] = np.array([step[:first_games] for step in steps])
    for row in np.flatnonzero(~outcomes.won)[:losses_kept]:
        arrays[f"loss_{job.deals[row]}"] = np.array([step[row] for step in steps[: outcomes.steps[row]]])
    stored = io.BytesIO()
    np.savez(stored, **arrays)
    return stored.getvalue()


def unpacked(content: bytes) -> Played:
    with np.load(io.BytesIO(content)) as stored:
        outcomes = Outcomes(*(stored[field.name] for field in fields(Outcomes)))
        losses = {int(key.removeprefix("loss_")): stored[key] for key in stored if key.startswith("loss_")}
        return Played(outcomes, losses, str(stored["trace"]), str(stored["host"]), stored["first_moves"])


def is_whole(job: Job, path: Path) -> bool:
    content = path.read_bytes()
    try:
        return len(unpacked(content).outcomes.won) == len(job.deals)
    except Exception:  # a damaged archive fails in many ways, its checksums among them
        return False
