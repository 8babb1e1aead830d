"""Cuts a plan into jobs at fixed places, so that the numbers are the same wherever each is played."""

import hashlib
import io
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from cardcoop_agents.lookup import is_users_code, make_agent
from cardcoop_agents.text.ledger import Ledger
from cardcoop_env.compiler.records import Array
from cardcoop_experiments.evaluation import IMAGINING_BLOCK, Outcomes, blocks, play_block
from cardcoop_experiments.plan import Cell, Plan
from cardcoop_experiments.runs.folder import LOCK

FILE_NAME = re.compile(r"[0-9a-f]{16}-\d+-\d+\.npz")


@dataclass(frozen=True)
class Job:
    name: str
    cell: Cell
    deals: range
    seed: int
    losses_kept: int
    code_digest: str
    transcript: Path | None = None  # where text agents keep and find their replies


class Played(NamedTuple):
    outcomes: Outcomes
    losses: dict[int, Array]  # the actions of the first lost games, by deal
    trace: str  # a digest of every move made
    host: str
    replies: bytes  # lines of the transcript, from a worker that could not write them there


Models = dict[tuple[str, str], list[str | None]]


def models_of(plan: Plan) -> Models:
    """The `model` of every text agent, by game and by the name of the user's agent that holds it."""
    setups = {(cell.setup.name, name): cell.setup for cell in plan.cells for name in cell.team if is_users_code(name)}
    models: Models = {}
    for key, setup in setups.items():
        with Ledger() as ledger:
            make_agent(key[1], setup)
        models[key] = ledger.models
    return models


def identity_of(plan: Plan, models: Models) -> str:
    """The same code may be pointed at another model, which makes another run."""
    named = [(key, names) for key, names in models.items() if any(names)]
    return hashlib.sha256(repr((plan.identity(), named)).encode()).hexdigest()[:16] if named else plan.identity()


def _pieces(cell: Cell, models: Models) -> Iterator[range]:
    if any(models.get((cell.setup.name, name)) for name in cell.team):
        return (range(cell.games)[start : start + IMAGINING_BLOCK] for start in range(0, cell.games, IMAGINING_BLOCK))
    return blocks(cell.team, cell.games)


def jobs_of(plan: Plan, models: Models) -> dict[Cell, list[Job]]:
    jobs, identity = {}, identity_of(plan, models)
    for index, (cell, digest) in enumerate(zip(plan.cells, plan.code_digests(), strict=True)):
        jobs[cell] = [
            Job(f"{identity}-{index}-{deals.start}", cell, deals, plan.seed, plan.losses_kept, digest)
            for deals in _pieces(cell, models)
        ]
    return jobs


@contextmanager
def _keeping_replies(transcript: Path | None) -> Iterator[bytearray]:
    """A worker on another machine may not see the run's folder. Its replies then go back with the job."""
    to_send = bytearray()
    if transcript is None or transcript.with_name(LOCK).exists():
        with Ledger(transcript):
            yield to_send
        return
    with TemporaryDirectory() as folder, Ledger(own := Path(folder, transcript.name)):
        yield to_send
        to_send += own.read_bytes() if own.exists() else b""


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

    with _keeping_replies(job.transcript) as replies:
        outcomes = play_block(job.cell.setup, job.cell.team, job.deals, job.seed, on_moves=record)
    trace.update(b"".join(part.tobytes() for part in (outcomes.won, outcomes.outcome, outcomes.measure)))
    arrays = {**asdict(outcomes), "trace": trace.hexdigest()[:16], "host": platform.node()}
    if replies:
        arrays["replies"] = np.frombuffer(replies, np.uint8)
    for row in np.flatnonzero(~outcomes.won)[: job.losses_kept]:
        arrays[f"loss_{job.deals[row]}"] = np.array([step[row] for step in steps[: outcomes.steps[row]]])
    stored = io.BytesIO()
    np.savez(stored, **arrays)
    return stored.getvalue()


def unpacked(content: bytes) -> Played:
    with np.load(io.BytesIO(content)) as stored:
        outcomes = Outcomes(*(stored[field.name] for field in fields(Outcomes)))
        losses = {int(key.removeprefix("loss_")): stored[key] for key in stored if key.startswith("loss_")}
        replies = stored["replies"].tobytes() if "replies" in stored else b""
        return Played(outcomes, losses, str(stored["trace"]), str(stored["host"]), replies)


def is_whole(job: Job, path: Path) -> bool:
    content = path.read_bytes()
    try:
        return len(unpacked(content).outcomes.won) == len(job.deals)
    except Exception:  # a damaged archive fails in many ways, its checksums among them
        return False
