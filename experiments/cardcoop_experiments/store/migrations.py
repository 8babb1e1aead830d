"""Brings the records that earlier releases wrote up to date. Nothing else knows what those looked like."""

import json
from contextlib import suppress
from pathlib import Path

from cardcoop_agents.networks.formats import migrate_weights
from cardcoop_env import Setup, files
from cardcoop_experiments.store.records import Record
from cardcoop_experiments.store.sheets import read_csv

_TRAINING_FILES = ("checkpoint.safetensors", "policy.safetensors", "policy.json", "curve.csv", "curve.png")
_NEWER_THAN_FACTS = ("network", "width", "fade", "memory", "own_weights")


def migrate_training(folder: Path, asked: Record, setup: Setup, stored: Record) -> Record:
    """Format 1 did not list its files or say whether it had finished, and its identity did not cover the game's code.

    `asked` is the record of the training that the user now asks for.
    """
    if stored.get("format") != 1:
        return stored
    is_finished = False
    with suppress(OSError, ValueError, LookupError, TypeError):
        is_finished = read_csv(folder / "curve.csv")[-1]["steps"] >= stored["recipe"]["steps"]
    record = {name: value for name, value in stored.items() if name != "logs"}
    record |= {"files": [*_TRAINING_FILES, *stored.get("logs", ())], "finished": is_finished}
    if stored["identity"] == _training_identity_1(asked["recipe"], setup):
        record |= {name: asked[name] for name in ("format", "identity", "recipe")}
    return record


def _training_identity_1(recipe: Record, setup: Setup) -> str:
    left_out = [
        *(_NEWER_THAN_FACTS if recipe["network"] == "facts" else ()),
        *([] if recipe["minutes"] else ["minutes"]),
    ]
    settings = {name: value for name, value in recipe.items() if name not in left_out}
    return files.digest_of(json.dumps([settings, setup.spec.version, setup.layout_hash]))[:16]


def migrate_checkpoint(tensors: Record, header: Record, checksum: str) -> tuple[Record, Record]:
    """Format 1 held a symmetric network as policy format 2 does, and in release 0.1 it had no checksum."""
    if header["format"] != "1":
        return tensors, header
    kept = {name: tensor for name, tensor in tensors.items() if name.startswith("best/")}
    others = {name: tensor for name, tensor in tensors.items() if name not in kept}
    migrated = migrate_weights(kept, for_play=True) | migrate_weights(others, for_play=False)
    return migrated, {"sha256": checksum, **header, "format": "2"}


def migrate_race(stored: Record) -> Record:
    """Format 1 did not list its files."""
    return {"files": ["race.csv", "race.png"], **stored}


def migrate_dataset(stored: Record) -> Record:
    """Format 1 did not list its files."""
    return {"files": ["data/main_data.hdf5"], **stored}
