"""Cuts a plan into jobs at fixed places, so that the numbers are the same wherever each is played."""

import hashlib
import io
import platform
import re
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cardcoop_env.compiler.records import Array
from cardcoop_experiments.evaluation import Outcomes, blocks, play_block
from cardcoop_experiments.plan import Cell, Plan

FILE_NAME = re.compile(r"[0-9a-f]{16}-\d+-\d+\.npz")


@dataclass(frozen=True)
class Job:
    name: str
    cell: Cell
    deals: range
    seed: int
    losses_kept: int
    code_digest: str


class Played(NamedTuple):
    outcomes: Outcomes
    losses: dict[int, Array]  # the actions of the first lost games, by deal
    trace: str  # a digest of every move made
    host: str


def jobs_of(plan: Plan) -> dict[Cell, list[Job]]:
    jobs, identity = {}, plan.identity()
    for index, (cell, digest) in enumerate(zip(plan.cells, plan.code_digests(), strict=True)):
        jobs[cell] = [
            Job(f"{identity}-{index}-{deals.start}", cell, deals, plan.seed, plan.losses_kept, digest)
            for deals in blocks(cell.team, cell.games)
        ]
    return jobs


def play_job(job: Job) -> bytes:
    """The content of the job's file."""
    if job.cell.code_digest() != job.code_digest:
        raise ValueError(
            f"the code or weights for {job.cell.agent} on {job.cell.setup.name} are not those that this run began "
            "with: they have been changed, or a worker has others"
        )
    steps: list[Array] = []
    trace = hashlib.sha256()

    def record(deals: Array, actions: Array) -> None:
        trace.update(actions.astype(np.uint8).tobytes())
        if job.losses_kept:
            steps.append(np.zeros(len(job.deals), np.uint8))
            steps[-1][deals - job.deals.start] = actions

    outcomes = play_block(job.cell.setup, job.cell.team, job.deals, job.seed, on_moves=record)
    trace.update(b"".join(part.tobytes() for part in (outcomes.won, outcomes.outcome, outcomes.measure)))
    arrays = {**asdict(outcomes), "trace": trace.hexdigest()[:16], "host": platform.node()}
    for row in np.flatnonzero(~outcomes.won)[: job.losses_kept]:
        arrays[f"loss_{job.deals[row]}"] = np.array([step[row] for step in steps[: outcomes.steps[row]]])
    stored = io.BytesIO()
    np.savez(stored, **arrays)
    return stored.getvalue()


def unpacked(content: bytes) -> Played:
    with np.load(io.BytesIO(content)) as stored:
        outcomes = Outcomes(*(stored[field.name] for field in fields(Outcomes)))
        losses = {int(key.removeprefix("loss_")): stored[key] for key in stored if key.startswith("loss_")}
        return Played(outcomes, losses, str(stored["trace"]), str(stored["host"]))


def is_whole(job: Job, path: Path) -> bool:
    content = path.read_bytes()
    try:
        return len(unpacked(content).outcomes.won) == len(job.deals)
    except Exception:  # a damaged archive fails in many ways, its checksums among them
        return False
