"""A run's folder: it takes finished jobs, resumes after a kill, and never mixes or silently replaces results."""

import json
import platform
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from rich.console import Console
from rich.progress import Progress

from cardcoop_env.adapters.aec import make_from
from cardcoop_env.compiler.records import Array
from cardcoop_env.files import write_atomically
from cardcoop_experiments.evaluation import Outcomes
from cardcoop_experiments.plan import Cell, Plan
from cardcoop_experiments.runs.jobs import jobs_of, run_jobs

FORMAT = 1
JOBS, REPLAYS, LOCK = "jobs", "replays", ".lock"


def command_line() -> str:
    return shlex.join(["cardcoop", *sys.argv[1:]])


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in ("cardcoop", "numpy", "numba")}


def read_record(path: Path) -> dict[str, Any]:
    """A JSON record that this project wrote, or nothing if the file is missing or is somebody else's."""
    try:
        record = json.loads(path.read_text("utf-8-sig"))
    except (FileNotFoundError, ValueError):
        return {}
    return record if isinstance(record, dict) and "identity" in record else {}


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps other commands out of it."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(f"another command is writing to {folder}; wait for it, or choose another --out") from None
    try:
        yield
    finally:
        (folder / LOCK).unlink(missing_ok=True)
        lock.release()


def earlier_record(path: Path, identity: str, kind: str, overwrite: bool) -> dict[str, Any]:
    """The record in a run's folder, if any. Refuses a folder of other files or, without `overwrite`, of another run."""
    folder, record = path.parent, read_record(path)
    if not record and any(not file.name.startswith(".") for file in folder.iterdir()):
        raise ValueError(f"{folder} holds files that are not a cardcoop {kind}; choose a new or empty folder for --out")
    if record and record["identity"] != identity and not overwrite:
        raise ValueError(
            f"{folder} holds a different {kind} ({record.get('command')}), or one by other code; "
            "choose another --out, or pass --overwrite"
        )
    return record


def default_folder(kind: str, plan: Plan) -> Path:
    """The same command comes back to an unfinished folder, and moves on from a finished one."""
    stem = f"{kind}-{plan.identity()[:8]}"
    folders = (Path("results", stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(folder for folder in folders if not read_record(folder / "run.json").get("finished"))


class Run:
    """Use within `exclusive(folder)`."""

    def __init__(self, plan: Plan, folder: Path, overwrite: bool = False) -> None:
        self.plan, self.folder, self.jobs = plan, folder, jobs_of(plan)
        identity = plan.identity()
        self.record = earlier_record(folder / "run.json", identity, "run", overwrite)
        if overwrite or not self.record:
            for name in self.record.get("files", []):
                (folder / Path(name).name).unlink(missing_ok=True)
            for name in JOBS, REPLAYS:
                shutil.rmtree(folder / name, ignore_errors=True)
            self.record = {
                "format": FORMAT,
                "command": command_line(),
                "seed": plan.seed,
                "versions": versions() | {cell.setup.name: f"v{cell.setup.spec.version}" for cell in plan.cells},
                "identity": identity,
                "notes": plan.notes,
                "finished": False,
            }
            self._save_record()

    @property
    def finished(self) -> bool:
        return bool(self.record.get("finished"))

    def say_finished(self) -> None:
        print(
            f"{self.folder} already holds this run, so nothing is played; --overwrite plays it again.", file=sys.stderr
        )

    def _save_record(self) -> None:
        write_atomically(self.folder / "run.json", json.dumps(self.record, indent=2) + "\n")

    def _path(self, job: str) -> Path:
        return self.folder / JOBS / f"{job}.npz"

    def play(self, workers: int = 1, scheduler: str | None = None) -> None:
        """Plays the jobs that the folder does not have yet."""
        (self.folder / JOBS).mkdir(exist_ok=True)
        jobs = [job for of_cell in self.jobs.values() for job in of_cell]
        waiting = {job.name: job for job in jobs if not self._path(job.name).exists()}
        console = Console(stderr=True)
        if len(waiting) < len(jobs):
            console.print(f"Resuming: {len(jobs) - len(waiting)} of {len(jobs)} jobs are already done.")
        with (
            Progress(console=console) as progress,
            closing(run_jobs(list(waiting.values()), workers, scheduler)) as done,
        ):
            bar = progress.add_task("Playing", total=len(jobs), completed=len(jobs) - len(waiting))
            for name, stored in done:
                write_atomically(self._path(name), stored)
                progress.update(bar, advance=1, description=f"Playing {waiting[name].cell.setup.name}")

    def outcomes(self, cell: Cell) -> Outcomes:
        parts = []
        for job in self.jobs[cell]:
            with np.load(self._path(job.name)) as stored:
                parts.append(Outcomes(*(stored[field.name] for field in fields(Outcomes))))
        return Outcomes.joined(parts)

    def _save_losses(self, index: int, cell: Cell) -> None:
        losses: dict[int, Array] = {}
        for job in self.jobs[cell]:
            with np.load(self._path(job.name)) as stored:
                losses |= {int(key.removeprefix("loss_")): stored[key] for key in stored if key.startswith("loss_")}
            if len(losses) >= self.plan.losses_kept:
                break
        agent = "".join(letter if letter.isalnum() else "_" for letter in cell.agent)[-40:]
        for deal in sorted(losses)[: self.plan.losses_kept]:
            env = make_from(cell.setup)
            env.reset_to(self.plan.seed, deal)
            for action in losses[deal]:
                env.step(action)
            name = f"{index:03}-{cell.setup.name}-{cell.setup.players}-{cell.variant}-{agent}-deal{deal}.json"
            env.save_replay(self.folder / REPLAYS / name, overwrite=True)

    def finish(self, files: dict[str, str | bytes]) -> None:
        """Writes the run's files, and drops the jobs that they were made from."""
        if self.plan.losses_kept:
            (self.folder / REPLAYS).mkdir(exist_ok=True)
            for index, cell in enumerate(self.plan.cells):
                self._save_losses(index, cell)
        for name, content in files.items():
            write_atomically(self.folder / name, content)
        self.record |= {"finished": True, "files": list(files)}
        self._save_record()
        shutil.rmtree(self.folder / JOBS)
