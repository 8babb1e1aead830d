"""Brings the records that earlier releases wrote up to date. Nothing else knows what those looked like."""

import json
from contextlib import suppress
from pathlib import Path

from cardcoop_agents.networks.formats import migrate_weights
from cardcoop_env import Setup, files
from cardcoop_experiments.store.records import Record, game_identity, identity_of
from cardcoop_experiments.store.sheets import read_csv

_TRAINING_FILES = ("checkpoint.safetensors", "policy.safetensors", "policy.json", "curve.csv", "curve.png")
_LATER_SETTINGS = ("minutes", "partners", "relabel", "rivals", "start")  # each is off by default
_NEWER_THAN_FACTS = ("network", "width", "fade", "memory", "own_weights")


def migrate_training(folder: Path, asked: Record, setups: list[Setup], stored: Record) -> Record:
    """Format 1 did not list its files or say whether it had finished, and its identity did not cover the game's code.

    Older recipes lack the `_LATER_SETTINGS`. `asked` is the record of the training that the user now asks for.
    """
    lacking = [name for name in _LATER_SETTINGS if name not in stored.get("recipe", {})]
    recipe = {name: value for name, value in asked["recipe"].items() if value or name not in lacking}
    renewed = {name: asked[name] for name in ("format", "identity", "recipe")}
    if stored.get("format") != 1:
        is_same = lacking and stored["identity"] == identity_of(recipe, list(map(game_identity, setups)))
        return stored | renewed if is_same else stored
    is_finished = False
    with suppress(OSError, ValueError, LookupError, TypeError):
        is_finished = read_csv(folder / "curve.csv")[-1]["steps"] >= stored["recipe"]["steps"]
    record = {name: value for name, value in stored.items() if name != "logs"}
    record |= {"files": [*_TRAINING_FILES, *stored.get("logs", ())], "finished": is_finished}
    return record | renewed if stored["identity"] == _training_identity_1(recipe, setups[0]) else record


def _training_identity_1(recipe: Record, setup: Setup) -> str:
    left_out = _NEWER_THAN_FACTS if recipe["network"] == "facts" else ()
    settings = {name: value for name, value in recipe.items() if name not in left_out}
    return files.digest_of(json.dumps([settings, setup.spec.version, setup.layout_hash]))[:16]


def migrate_checkpoint(tensors: Record, header: Record, checksum: str) -> tuple[Record, Record]:
    """Format 1 held a symmetric network as policy format 2 does, and in release 0.1 it had no checksum.

    Before release 0.4, format 2 did not name a team's set of features.
    """
    if header["format"] not in ("1", "2"):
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
