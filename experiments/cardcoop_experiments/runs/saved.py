"""The jobs that a run has finished, and whether they may still be used."""

import platform
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from zipfile import ZipFile

from cardcoop_env import files
from cardcoop_experiments.runs.audit import Finding, audit, needs_audit
from cardcoop_experiments.runs.jobs import FILE_NAME, Job, Jobs, Played, Work, is_whole, unpacked

JOBS = "jobs"


class SavedJobs:
    """They lie in the subfolder `jobs` of `folder`. With `is_trusting`, those that cannot be checked are used too."""

    def __init__(self, folder: Path, is_trusting: bool) -> None:
        self.folder, self.is_trusting = folder, is_trusting
        self._unchecked: dict[str, list[range]] = {}  # what an earlier command left, by the name of its cell's jobs
        for path in folder.glob(f"{JOBS}/*"):
            if (named := FILE_NAME.fullmatch(path.name)) and named[2]:
                self._unchecked.setdefault(named[1], []).append(range(int(named[2]), int(named[3])))
        self._audited: dict[tuple[object, ...], Job] = {}  # a job for each of users' agents, games and machines

    def _path(self, job: Work) -> Path:
        return self.folder / JOBS / job.file_name

    def __contains__(self, job: Job) -> bool:
        return self._path(job).exists()

    def __getitem__(self, job: Job) -> Played:
        return unpacked(self._path(job).read_bytes())

    def save(self, job: Job, content: bytes) -> None:
        files.replace({self._path(job): content})
        self._note_for_audit(job)

    def save_leg(self, leg: Work, content: bytes) -> None:
        files.replace({self._path(leg): content})

    def leg(self, leg: Work) -> bytes:
        """The content of its file, or nothing if that is missing or damaged."""
        try:
            with ZipFile(self._path(leg)) as archive:
                return b"" if archive.testzip() else self._path(leg).read_bytes()
        except Exception:  # a damaged archive fails in many ways
            return b""

    def _note_for_audit(self, job: Job) -> None:
        if needs_audit(job.cell) and not self._is_trusted(job):
            self._audited.setdefault((job.cell.team, job.cell.setup.name, self[job].host), job)

    def _is_trusted(self, job: Job) -> bool:
        """Another machine may round otherwise, so that no replay here would match."""
        return self.is_trusting and self[job].host != platform.node()

    def take_up(self, cells: Sequence[Jobs], overwrite: bool) -> list[Job]:
        """Checks what an earlier command left of these cells, drops what may not be used, and gives the rest."""
        saved = [
            Job(jobs, deals)
            for jobs in cells
            for deals in sorted(self._unchecked.pop(jobs.name, ()), key=lambda deals: deals.start)
        ]
        damaged = {job for job in saved if not is_whole(job, self._path(job))}
        whole = [job for job in saved if job not in damaged]
        if damaged:
            print(f"Damaged jobs in {self.folder / JOBS} are played again: {len(damaged)}.", file=sys.stderr)
            self._drop(damaged)
        doubtful = [job for job in whole if needs_audit(job.cell) and not self._is_trusted(job)]
        sample = dict.fromkeys([*{job.of: job for job in reversed(doubtful)}.values(), *doubtful[-1:]])
        if doubt := self.doubt((job, self[job].trace) for job in sample):
            if not overwrite:
                raise ValueError(f"{doubt}, or pass --overwrite to play anew")
            self._drop(whole)
            return []
        for job in whole:
            self._note_for_audit(job)
        return whole

    def doubt(self, traces: Iterable[tuple[Job, str]]) -> str | None:
        """Why saved jobs with these traces may not be used, if there is a reason."""
        for job, trace in traces:
            finding, who = audit(job, trace), _who(job)
            if finding is Finding.CHANGED:
                return f"{who} now plays otherwise than in the games saved in {self.folder}; choose another --out"
            if finding is Finding.CANNOT_TELL and not self.is_trusting:
                return (
                    f"{who} cannot repeat its games, so those saved in {self.folder} cannot be checked; "
                    "pass --resume if it has not changed"
                )
        return None

    def require_nothing_changed(self) -> None:
        """An agent's weights may have been replaced during the run, or be others on a worker's machine."""
        for (*_, host), job in self._audited.items():
            if audit(job, self[job].trace) is not Finding.CHANGED:
                continue
            if host != platform.node():
                raise ValueError(
                    f"{_who(job)} plays otherwise on {host} than here; if only their rounding differs, the same "
                    "command with --resume accepts the saved games, and otherwise --overwrite plays anew"
                )
            self.clear()
            raise ValueError(
                f"{_who(job)} changed during the run, or a worker has another; the same command starts anew"
            )

    def _drop(self, jobs: Iterable[Job]) -> None:
        files.remove(self.folder, (f"{JOBS}/{job.file_name}" for job in jobs))

    def clear(self) -> None:
        self._unchecked.clear()
        files.remove(self.folder, _job_files(self.folder))


def _job_files(folder: Path) -> Iterator[str]:
    return (f"{JOBS}/{path.name}" for path in folder.glob(f"{JOBS}/*") if FILE_NAME.fullmatch(path.name))


def _who(job: Job) -> str:
    return f"{job.cell.agent} on {job.cell.setup.name}"
