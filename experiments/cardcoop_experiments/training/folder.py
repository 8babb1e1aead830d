"""A training run's folder. A policy in it is replaced only by a later one of its own run, or by a finished one."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from cardcoop_agents.policy import load_policy
from cardcoop_env import files
from cardcoop_experiments.reports.sheets import Record, read_csv
from cardcoop_experiments.runs.folder import as_json, claimed, new_record, read_record
from cardcoop_experiments.training.checkpoint import is_whole
from cardcoop_experiments.training.recipe import Recipe

RECORD, CHECKPOINT, LOGS = "train.json", "checkpoint.safetensors", "tensorboard"
POLICY = ("policy.safetensors", "policy.json")
OUTPUTS = (CHECKPOINT, *POLICY, "curve.csv", "curve.png")
REPLACEMENT = ".next"  # where a run under --overwrite trains until it is finished


class TrainingFolder:
    def __init__(self, path: Path, recipe: Recipe) -> None:
        self.path, self.recipe, self.record = path, recipe, read_record(path / RECORD)
        if not self.record:
            self._save(new_record(recipe.identity()) | {"recipe": asdict(recipe)})

    def _save(self, record: Record) -> None:
        self.record = record
        files.replace({self.path / RECORD: as_json(record)})

    def finished_curve(self) -> list[Record]:
        """The curve of a run that has nothing left to do. A policy that cannot be resumed is refused, and stays."""
        if not any((self.path / name).exists() for name in POLICY):
            return []
        with suppress(OSError, ValueError, LookupError, TypeError):
            curve = read_csv(self.path / "curve.csv")
            if curve[-1]["steps"] >= self.recipe.steps and load_policy(self.path, self.recipe.setups()[0]):
                print(f"{self.path} already holds this run, finished; --overwrite trains anew.", file=sys.stderr)
                return curve
        if not (self.path / CHECKPOINT).exists():
            raise ValueError(
                f"{self.path} has a policy and no {CHECKPOINT}, so it cannot resume; "
                "choose another --out, or pass --overwrite to train anew"
            )
        return []

    @contextmanager
    def noting_logs(self) -> Iterator[None]:
        """TensorBoard names its own files, so those that appear are recorded as ours."""
        before = set(self.path.glob(f"{LOGS}/*"))
        yield
        logs = [f"{LOGS}/{path.name}" for path in set(self.path.glob(f"{LOGS}/*")) - before]
        self._save(self.record | {"logs": [*self.record.get("logs", []), *logs]})


def _files_of(folder: Path) -> list[str]:
    names = [*OUTPUTS, *read_record(folder / RECORD).get("logs", []), RECORD]
    return [name for name in names if (folder / name).is_file()]


@contextmanager
def training_folder(folder: Path, recipe: Recipe, overwrite: bool) -> Iterator[TrainingFolder]:
    """Where to train. If that is beside an earlier run, the new one takes its place once the block has ended."""
    with claimed(folder / RECORD, recipe.identity(), "training run", overwrite) as earlier:
        if not (overwrite and earlier):
            yield TrainingFolder(folder, recipe)
            return
        aside = folder / REPLACEMENT
        if read_record(aside / RECORD).get("identity") != recipe.identity() or not is_whole(aside / CHECKPOINT):
            files.remove(aside, _files_of(aside))
        yield TrainingFolder(aside, recipe)
        old, new = _files_of(folder), _files_of(aside)
        files.replace({folder / name: (aside / name).read_bytes() for name in new})
        files.remove(folder, set(old) - set(new))
        files.remove(aside, reversed(new))
        with suppress(OSError):
            aside.rmdir()
