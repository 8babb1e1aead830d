"""A run in its folder: it keeps finished jobs, resumes after a kill, and never mixes or silently replaces results."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import Progress

from cardcoop_agents.lookup import is_users_code, make_agent, unfinished_training
from cardcoop_agents.text.ledger import Ledger
from cardcoop_env import Array
from cardcoop_env.present.story import new_match
from cardcoop_env.replay import Replay
from cardcoop_experiments.evaluation import BLOCK, IMAGINING_BLOCK, Outcomes, block_size
from cardcoop_experiments.plan.cells import Cell, Plan
from cardcoop_experiments.pool import WorkersLostError
from cardcoop_experiments.runs.audit import may_repeat, needs_audit
from cardcoop_experiments.runs.jobs import Job, Jobs, Work
from cardcoop_experiments.runs.saved import SavedJobs
from cardcoop_experiments.runs.workers import Play, open_workers
from cardcoop_experiments.store.folder import Kind, Output, Store, is_finished, open_store
from cardcoop_experiments.store.records import identity_of, new_record
from cardcoop_experiments.store.replies import TRANSCRIPT, Replies

RUN, FORMAT, REPLAYS = Kind("run", "run.json"), 2, "replays"
DEALS_AT_ONCE = 64 * BLOCK  # whose outcomes are held in memory, for each cell being read
Models = dict[tuple[str, str], list[str | None]]


class RunOptions(NamedTuple):
    """How a run is carried out. None of it changes the numbers.

    Attributes:
        workers: The number of processes that play.
        scheduler: The address of a Dask scheduler, to play on its cluster instead.
        overwrite: Whether to replace an earlier run in the folder.
        resume: Whether to trust saved games that cannot be checked by playing them again, such as a text agent's.
    """

    workers: int = 1
    scheduler: str | None = None
    overwrite: bool = False
    resume: bool = False


def default_folder(kind: str, plan: Plan) -> Path:
    """The same command comes back to an unfinished folder, and moves on from a finished one."""
    stem = f"{kind}-{_identity(plan, _models_of(plan))[:8]}"
    folders = (Path("results", stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(folder for folder in folders if not is_finished(folder, RUN))


def carry_out(plan: Plan, folder: Path, options: RunOptions, output_of: Callable[["Run"], Output]) -> None:
    """`output_of` has the run play what it needs, and makes the files to save. A finished run is only checked."""
    models, agents = _models_of(plan), dict.fromkeys(name for cell in plan.cells for name in cell.team)
    caveats = list(filter(None, map(unfinished_training, agents)))
    record = new_record(FORMAT, _identity(plan, models))
    record |= {"seed": plan.seed, "notes": [*plan.notes, *caveats]}
    record["versions"] |= {cell.setup.name: f"v{cell.setup.spec.version}" for cell in plan.cells}
    with open_store(folder, RUN, record, options.overwrite) as store:
        run = Run(plan, models, store, options)
        for caveat in caveats:
            print(f"Note: {caveat}.", file=sys.stderr)
        if store.is_finished:
            run.check_finished()
            print(f"{folder} already holds this run; --overwrite plays it again.", file=sys.stderr)
            return
        with run.playing():
            output = output_of(run)
        run.finish(output)


def _models_of(plan: Plan) -> Models:
    """The `model` of every text agent, by game and by the name of the user's agent that holds it."""
    setups = {(cell.setup.name, name): cell.setup for cell in plan.cells for name in cell.team if is_users_code(name)}
    models = {}
    for (game, name), setup in setups.items():
        with Ledger() as ledger:
            make_agent(name, setup)
        models[game, name] = ledger.models
    return models


def _identity(plan: Plan, models: Models) -> str:
    """The same code may be pointed at another model, which makes another run."""
    return identity_of(plan.identity(), list(models.items()))


@contextmanager
def _progress(doing: str, total: int) -> Iterator[Callable[..., None]]:
    """A bar on a terminal, and the function that moves it on."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        yield partial(progress.update, progress.add_task(doing, total=total), advance=1)


class Run:
    """Plays cells on request, and reads their outcomes back from the saved jobs."""

    def __init__(self, plan: Plan, models: Models, store: Store, options: RunOptions) -> None:
        self.plan, self.store, self.options, self._models = plan, store, options, models
        self._saved = SavedJobs(store.work, options.resume)
        self.identity: str = store.record["identity"]
        self._replies = Replies(store.folder, self.identity)
        self._play: Play
        self._played: dict[Cell, None] = {}
        self.cells = list(plan.cells)  # those of trained teams are added to these
        self._code_digests = dict(plan.code_digests)

    def _jobs(self, cell: Cell) -> Jobs:
        if cell.code not in self._code_digests:
            self._code_digests[cell.code] = cell.code_digest()
        has_model = any(self._models.get((cell.setup.name, name)) for name in cell.team)
        return Jobs(
            identity_of(self.identity, cell.play_identity),
            cell,
            IMAGINING_BLOCK if has_model else block_size(cell.agents),
            self.plan.seed + cell.seed_offset,
            self.plan.losses_kept,
            self._code_digests[cell.code],
        )

    def check_finished(self) -> None:
        self.store.require_unchanged(".csv")
        traces = self.store.record["traces"].items()
        firsts = ((self._jobs(self.plan.cells[int(index)]).starting_at(0), trace) for index, trace in traces)
        if doubt := self._saved.doubt(firsts):
            raise ValueError(f"{doubt}, or pass --overwrite to play anew")

    @contextmanager
    def playing(self) -> Iterator[None]:
        """Keeps the workers for as long as `play` may be called."""
        options, replies = self.options, self._replies
        if replies.settle(options.resume, options.overwrite):
            self._saved.clear()
        workers = open_workers(options.workers, options.scheduler, replies.unfinished, any(self._models.values()))
        try:
            with replies.saying_how_to_resume(), workers as self._play:
                yield
        except WorkersLostError as error:
            is_checkable = not replies.exist() and all(map(may_repeat, self._played))
            command = "the same command" if is_checkable else "the same command with --resume"
            raise WorkersLostError(f"{error}; finished jobs are saved, and {command} resumes") from None
        if options.scheduler or sum(len(self._jobs(cell)) for cell in self._played) > 1:
            self._saved.require_nothing_changed()

    def play(self, cells: Sequence[Cell]) -> None:
        """Plays what the folder lacks of these cells."""
        self._played |= dict.fromkeys(cells)
        wanted = list({(jobs.name, jobs.cell.games): jobs for jobs in map(self._jobs, cells)}.values())
        taken_up = self._saved.take_up(wanted, self.options.overwrite)
        total = sum(map(len, wanted))
        if done := sum(job == job.of.starting_at(job.deals.start) for job in taken_up):
            print(f"Resuming: {done} of {total} jobs are already done.", file=sys.stderr)
        with _progress("Playing", total) as advance:

            def missing() -> Iterator[Job]:
                for job in chain.from_iterable(wanted):
                    if job in self._saved:
                        advance()
                    else:
                        yield job

            def save(job: Job, content: bytes) -> None:
                self._saved.save(job, content)
                advance(description=f"Playing {job.cell.setup.name}")

            self._play(missing(), save)

    def train(self, legs: Sequence[Work], doing: str) -> list[bytes]:
        """The content of each leg's file. Those that the folder lacks are trained first."""
        missing = [leg for leg in legs if not self._saved.leg(leg)]
        if len(missing) < len(legs):
            print(f"Resuming: {len(legs) - len(missing)} of {len(legs)} legs are already trained.", file=sys.stderr)
        with _progress(doing, len(missing)) as advance:

            def save(leg: Work, content: bytes) -> None:
                self._saved.save_leg(leg, content)
                advance()

            self._play(missing, save)
        return list(map(self._saved.leg, legs))

    def first_games(self, cell: Cell) -> Iterator[Array]:
        """The actions of the first games of a cell that has been played."""
        played = self._saved[self._jobs(cell).starting_at(0)]
        return (moves[:steps] for moves, steps in zip(played.first_moves.T, played.outcomes.steps, strict=False))

    def outcomes(self, cell: Cell) -> Iterator[Outcomes]:
        """Of a cell that has been played, in pieces that end at the same deals for all cells."""
        jobs, deals = self._jobs(cell), range(cell.games)
        for start in deals[::DEALS_AT_ONCE]:
            covering = jobs.covering(deals[start : start + DEALS_AT_ONCE])
            yield Outcomes.joined([self._saved[job].outcomes for job in covering])

    def _replays(self) -> Iterator[tuple[str, str]]:
        cells = [cell for cell in self.cells if self.plan.losses_kept and not (cell.policies and cell.is_sketch)]
        for index, cell in enumerate(cells):
            lost = (loss for job in self._jobs(cell) for loss in sorted(self._saved[job].losses.items()))
            variant, agent = (re.sub(r"[^\w+=]", "_", part) for part in (cell.variant[:120], cell.agent[-40:]))
            for deal, actions in islice(lost, self.plan.losses_kept):
                match = new_match(cell.setup)
                match.reset_to(self.plan.seed, deal)
                for action in actions:
                    match.step(action)
                stem = f"{REPLAYS}/{index:03}-{cell.setup.name}-{cell.setup.players}-{variant}-{agent}-deal{deal}"
                names = (f"{stem}.json" if number == 1 else f"{stem}-{number}.json" for number in count(1))
                replay = Replay.of(match).as_text()
                yield next(name for name in names if not self.store.is_taken(name, replay)), replay

    def finish(self, output: Output) -> None:
        traces = {
            index: self._saved[self._jobs(cell).starting_at(0)].trace
            for index, cell in enumerate(self.plan.cells)
            if cell in self._played and needs_audit(cell)
        }
        details = {"traces": traces, **({"transcript": TRANSCRIPT} if self._replies.exist() else {})}
        keep_replies = partial(self._replies.finish, replaces_earlier="transcript" in self.store.earlier)
        self.store.finish(output, details, extras=dict(self._replays()), before_moving=keep_replies)
        SavedJobs(self.store.folder, is_trusting=False).clear()
