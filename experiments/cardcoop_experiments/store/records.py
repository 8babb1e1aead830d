"""The record of an output folder, and the identity by which the same work is known again."""

import json
import platform
import shlex
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from cardcoop_env import Batch, Setup, files
from cardcoop_env.games import BUILT_IN
from cardcoop_env.sources import source_digest

Record = dict[str, Any]
MEASURE_COLUMNS = "measure_mean", "measure_ci_low", "measure_ci_high"
PROBE_GAMES, PROBE_STEPS = 64, 500


def as_columns(names: Sequence[str], values: Sequence[float] | None) -> Record:
    """An estimate and its interval under these names. The columns are empty if there is no estimate."""
    return dict(zip(names, values, strict=True)) if values else dict.fromkeys(names)


def command_line() -> str:
    """Without the program's path, since results are shared."""
    script = Path(sys.argv[0])
    is_module = script.name == "__main__.py" and script.parent.parent.name == "cardcoop_experiments"
    program = ["python", "-m", f"cardcoop_experiments.{script.parent.name}"] if is_module else ["cardcoop"]
    return shlex.join([*program, *sys.argv[1:]])


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in ("cardcoop", "numpy", "numba")}


def new_record(format: int, identity: str) -> Record:
    return {"format": format, "identity": identity, "command": command_line(), "versions": versions()}


def as_json(record: Record) -> str:
    return json.dumps(record, indent=2) + "\n"


def read_record(path: Path, key: str | None = None) -> Record:
    """A record that this project wrote, or nothing if the file is missing or is somebody else's."""
    try:
        whole = json.loads(files.read(path))
    except (FileNotFoundError, ValueError):
        return {}
    if not isinstance(whole, dict) or not isinstance(record := whole.get(key) if key else whole, dict):
        return {}
    return record if key or "identity" in record else {}


def identity_of(*parts: object) -> str:
    return files.digest_of(json.dumps(parts))[:16]


def game_identity(setup: Setup) -> str:
    """Changes when the game is edited, and stays the same from one release of cardcoop to the next.

    It covers the files of a user's own game. A game may also read anything else, so it covers some random play too.
    """
    spec, modules = setup.spec, (sys.modules.get(rule.__module__) for rule in vars(setup.spec.rules).values())
    own = [module for module in dict.fromkeys(modules) if module and not module.__name__.startswith("cardcoop_env.")]
    sources = [] if setup.name in BUILT_IN else [source_digest(module, shared=()) for module in own]
    return identity_of(spec.name, spec.version, setup.layout_hash, sources, _random_play(setup))


def _random_play(setup: Setup) -> str:
    choices = np.random.RandomState(0)  # NumPy promises that this generator's numbers never change
    batch, seen = Batch(setup, PROBE_GAMES), []
    step = batch.reset(0)
    for _ in range(PROBE_STEPS):
        step = batch.step((choices.random_sample(step.action_mask.shape) * step.action_mask).argmax(axis=1))
        seen.append(files.digest_of(b"".join(part.tobytes() for part in (step.observation, step.outcome, step.won))))
    return identity_of(seen)
