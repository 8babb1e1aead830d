"""A run in its folder: it keeps finished jobs, resumes after a kill, and never mixes or silently replaces results."""

import platform
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console
from rich.progress import Progress

from cardcoop_agents.text import transcript
from cardcoop_agents.text.calls import CallError
from cardcoop_env import files
from cardcoop_env.core.story import new_match
from cardcoop_env.replay import Replay
from cardcoop_experiments.evaluation import Outcomes
from cardcoop_experiments.plan import Cell, Plan
from cardcoop_experiments.runs.audit import Finding, audit, may_repeat, needs_audit
from cardcoop_experiments.runs.folder import FORMAT, as_json, claimed, command_line, read_record, versions
from cardcoop_experiments.runs.jobs import (
    FILE_NAME,
    Job,
    Models,
    Played,
    identity_of,
    is_whole,
    jobs_of,
    models_of,
    unpacked,
)
from cardcoop_experiments.runs.pool import WorkersLostError
from cardcoop_experiments.runs.replies import TRANSCRIPT, Replies
from cardcoop_experiments.runs.workers import run_jobs

RECORD, JOBS, REPLAYS = "run.json", "jobs", "replays"
Output = Mapping[str, files.Content]


class Manner(NamedTuple):
    """How a run is carried out. None of it changes the numbers."""

    workers: int = 1
    scheduler: str | None = None
    overwrite: bool = False
    resume: bool = False  # whether to trust saved games that cannot be checked


def default_folder(kind: str, plan: Plan) -> Path:
    """The same command comes back to an unfinished folder, and moves on from a finished one."""
    stem = f"{kind}-{identity_of(plan, models_of(plan))[:8]}"
    folders = (Path("results", stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(folder for folder in folders if not read_record(folder / RECORD).get("finished"))


def carry_out(plan: Plan, folder: Path, manner: Manner, output_of: Callable[["Run"], Output]) -> None:
    """Plays what the folder lacks of the plan, and saves the files made of it. A finished run is only checked."""
    models = models_of(plan)
    with claimed(folder / RECORD, identity_of(plan, models), "run", manner.overwrite) as earlier:
        run = Run(plan, models, folder, manner, earlier)
        if earlier.get("finished") and not manner.overwrite:
            run.check_finished()
            print(f"{folder} already holds this run; --overwrite plays it again.", file=sys.stderr)
        else:
            run.play()
            run.finish(output_of(run))


class Run:
    """The `earlier` run's record and files stay as they are until this one's are whole."""

    def __init__(self, plan: Plan, models: Models, folder: Path, manner: Manner, earlier: dict[str, Any]) -> None:
        self.plan, self.folder, self.manner, self.earlier = plan, folder, manner, earlier
        identity = identity_of(plan, models)
        self.jobs, self.replies = jobs_of(plan, models), Replies(folder, identity)
        self.record = {
            "format": FORMAT,
            "command": command_line(),
            "seed": plan.seed,
            "versions": versions() | {cell.setup.name: f"v{cell.setup.spec.version}" for cell in plan.cells},
            "identity": identity,
            "notes": plan.notes,
            "finished": False,
        }
        if not earlier:
            files.replace({folder / RECORD: as_json(self.record)})

    def _path(self, job: Job) -> Path:
        return self.folder / JOBS / f"{job.name}.npz"

    def _played(self, job: Job) -> Played:
        return unpacked(self._path(job).read_bytes())

    def _all_jobs(self) -> Iterator[Job]:
        return (job for of_cell in self.jobs.values() for job in of_cell)

    def outcomes(self, cell: Cell) -> Outcomes:
        return Outcomes.joined([self._played(job).outcomes for job in self.jobs[cell]])

    def _doubt(self, traces: Iterable[tuple[Job, str]]) -> str | None:
        """Why saved jobs with these traces may not be used, if there is a reason."""
        for job, trace in traces:
            finding, who = audit(job, trace), f"{job.cell.agent} on {job.cell.setup.name}"
            if finding is Finding.CHANGED:
                return f"{who} now plays otherwise than in the games saved in {self.folder}; choose another --out"
            if finding is Finding.CANNOT_TELL and not self.manner.resume:
                return (
                    f"{who} cannot repeat its games, so those saved in {self.folder} cannot be checked; "
                    "pass --resume if it has not changed"
                )
        return None

    def check_finished(self) -> None:
        for name, digest in self.earlier["digests"].items():
            if name.endswith(".csv") and not files.holds(self.folder / name, digest):
                raise ValueError(
                    f"{self.folder / name} is missing or has been changed; --overwrite plays the run again"
                )
        firsts = ((self.jobs[self.plan.cells[int(index)]][0], trace) for index, trace in self.earlier["traces"].items())
        if doubt := self._doubt(firsts):
            raise ValueError(f"{doubt}, or pass --overwrite to play anew")

    def _usable_jobs(self) -> list[Job]:
        saved = [job for job in self._all_jobs() if self._path(job).exists()]
        whole = [job for job in saved if is_whole(job, self._path(job))]
        if len(whole) < len(saved):
            print(f"Damaged jobs in {self.folder / JOBS} are played again: {len(saved) - len(whole)}.", file=sys.stderr)
        doubtful = [job for job in whole if needs_audit(job.cell) and not self._is_trusted(job)]
        sample = dict.fromkeys([*{job.cell: job for job in reversed(doubtful)}.values(), *doubtful[-1:]])
        if not (doubt := self._doubt((job, self._played(job).trace) for job in sample)):
            return whole
        if not self.manner.overwrite:
            raise ValueError(f"{doubt}, or pass --overwrite to play anew")
        self._drop(saved)
        return []

    def _is_trusted(self, job: Job) -> bool:
        """Another machine may round otherwise, so that no replay here would match."""
        return self.manner.resume and self._played(job).host != platform.node()

    def _drop(self, jobs: Iterable[Job]) -> None:
        files.remove(self.folder, (f"{JOBS}/{job.name}.npz" for job in jobs))

    def _settle_replies(self) -> None:
        """Saved replies cannot be checked without paying for them again."""
        if not self.replies.exist() or self.manner.resume:
            return
        if not self.manner.overwrite:
            raise ValueError(
                f"{self.replies.unfinished} holds replies that cannot be checked; "
                "pass --resume if the model has not changed, or pass --overwrite to ask anew"
            )
        self._drop(job for job in self._all_jobs() if needs_audit(job.cell))
        self.replies.set_aside(self.replies.unfinished)

    def _way_to_resume(self) -> str:
        is_checkable = not self.replies.exist() and all(map(may_repeat, self.jobs))
        return "the same command resumes" if is_checkable else "the same command with --resume resumes"

    def play(self) -> None:
        self._settle_replies()
        done, total = {job.name for job in self._usable_jobs()}, sum(map(len, self.jobs.values()))
        console = Console(stderr=True)
        if done:
            console.print(f"Resuming: {len(done)} of {total} jobs are already done.")
        kept_in = self.replies.unfinished.absolute()
        waiting = (replace(job, transcript=kept_in) for job in self._all_jobs() if job.name not in done)
        try:
            with (
                Progress(console=console, transient=True, disable=not console.is_terminal) as progress,
                closing(run_jobs(waiting, self.manner.workers, self.manner.scheduler)) as finished,
            ):
                bar = progress.add_task("Playing", total=total, completed=len(done))
                for job, content in finished:
                    if needs_audit(job.cell) and (sent := unpacked(content).replies):
                        transcript.append(kept_in, sent)
                    files.replace({self._path(job): content})
                    progress.update(bar, advance=1, description=f"Playing {job.cell.setup.name}")
        except WorkersLostError as error:
            raise WorkersLostError(f"{error}; finished jobs are saved, and {self._way_to_resume()}") from None
        except CallError as error:
            if self.replies.exist():
                error.args = (f"{error}; the replies so far are saved, and {self._way_to_resume()}",)
            raise
        if total > 1 or self.manner.scheduler:
            self._check_nothing_changed()

    def _check_nothing_changed(self) -> None:
        """An agent's weights may have been replaced during the run, or be others on a worker's machine."""
        firsts: dict[tuple[object, ...], Job] = {}
        for job in self._all_jobs():
            if needs_audit(job.cell) and not self._is_trusted(job):
                firsts.setdefault((job.cell.team, job.cell.setup.name, self._played(job).host), job)
        for (*_, host), job in firsts.items():
            if audit(job, self._played(job).trace) is Finding.CHANGED:
                who = f"{job.cell.agent} on {job.cell.setup.name}"
                if host != platform.node():
                    raise ValueError(
                        f"{who} plays otherwise on {host} than here; if only their rounding differs, the same command "
                        "with --resume accepts the saved games, and otherwise --overwrite plays anew"
                    )
                self._drop(self._all_jobs())
                raise ValueError(f"{who} changed during the run, or a worker has another; the same command starts anew")

    def _replays(self) -> Iterator[tuple[str, str]]:
        for index, cell in enumerate(self.plan.cells if self.plan.losses_kept else ()):
            lost = (loss for job in self.jobs[cell] for loss in sorted(self._played(job).losses.items()))
            variant, agent = (re.sub(r"[^\w+=]", "_", part) for part in (cell.variant[:120], cell.agent[-40:]))
            for _, (deal, actions) in zip(range(self.plan.losses_kept), lost, strict=False):
                match = new_match(cell.setup)
                match.reset_to(self.plan.seed, deal)
                for action in actions:
                    match.step(action)
                name = f"{index:03}-{cell.setup.name}-{cell.setup.players}-{variant}-{agent}-deal{deal}.json"
                yield f"{REPLAYS}/{name}", Replay.of(match).as_text()

    def _is_earlier_output(self, name: str) -> bool:
        """Whether the file is as the earlier run wrote it. Of release 0.1's files, only the names were recorded."""
        if "digests" in self.earlier:
            return files.holds(self.folder / name, self.earlier["digests"].get(name, ""))
        return name in self.earlier.get("files", ())

    def _is_in_the_way(self, name: str, content: files.Content) -> bool:
        path = self.folder / name
        return path.exists() and not self._is_earlier_output(name) and not files.holds(path, files.digest_of(content))

    def finish(self, output: Output) -> None:
        """Moves the new files in, and only then drops the earlier ones and the jobs."""
        written = dict(output)
        for name, content in output.items():
            if self._is_in_the_way(name, content) and name not in self.earlier.get("files", ()):
                raise ValueError(f"{self.folder / name} is not ours to replace; move it, and the same command finishes")
        for name, replay in self._replays():
            names = (name if number == 1 else name.removesuffix(".json") + f"-{number}.json" for number in count(1))
            written[next(free for free in names if not self._is_in_the_way(free, replay))] = replay
        earlier = [name for name in self.earlier.get("digests", self.earlier.get("files", ())) if name not in written]
        audited = ((index, cell) for index, cell in enumerate(self.plan.cells) if needs_audit(cell))
        self.record |= {
            "finished": True,
            "files": list(output),
            "digests": {name: files.digest_of(content) for name, content in written.items()},
            "traces": {index: self._played(self.jobs[cell][0]).trace for index, cell in audited},
        }
        if self.replies.exist():
            self.record["transcript"] = TRANSCRIPT
        whole = {**written, RECORD: as_json(self.record)}
        with files.staged({self.folder / name: content for name, content in whole.items()}):
            self.replies.finish("transcript" in self.earlier)
        jobs = [f"{JOBS}/{path.name}" for path in self.folder.glob(f"{JOBS}/*") if FILE_NAME.fullmatch(path.name)]
        files.remove(self.folder, [*filter(self._is_earlier_output, earlier), *jobs])
