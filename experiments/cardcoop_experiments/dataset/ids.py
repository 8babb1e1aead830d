"""A dataset's id, which is its place in a folder of Minari's."""

import re
from collections.abc import Sequence
from pathlib import Path

from cardcoop_env import Setup, files

MAX_ID = 200
_NAME = re.compile(r"[-\w]+-v(0|[1-9][0-9]*)")
_NAMESPACE = re.compile(r"[-\w]{2,}")
DATA = "data"  # Minari takes any folder that has a subfolder of this name for a dataset, and looks no deeper
NAMESPACE_METADATA = "namespace_metadata.json"


def default_id(setup: Setup, agents: Sequence[str], game: str | None = None) -> str:
    """Such as `rummy_4x4-3p-jokers-scripted-v0`. `game` is what to call the game, if not by its name."""
    players = [] if setup.players == setup.spec.default_players else [f"{setup.players}p"]
    parts = [game or setup.name, *players, *setup.variants, *(Path(agent).name or "agent" for agent in agents)]
    return re.sub(r"[^-\w]+", "_", "-".join(parts))[: MAX_ID // 2] + "-v0"


def home_of(dataset_id: str, root: Path) -> Path:
    """The dataset's folder. An id is refused if Minari could not list it, or if it would hide other datasets."""
    *namespaces, name = dataset_id.split("/")
    if len(dataset_id) > MAX_ID or not _NAME.fullmatch(name) or not all(map(_NAMESPACE.fullmatch, namespaces)):
        raise ValueError(
            f"a dataset's id has at most {MAX_ID} letters, digits, _ and -, and ends in a version, "
            f"as in expert-v0 or rummy/expert-v0, not {dataset_id!r}"
        )
    for namespace in namespaces:
        if namespace.lower() == DATA or re.search(r"-v\d+$", namespace):
            raise ValueError(
                f"Minari would take the namespace {namespace!r} for part of a dataset; choose another --id"
            )
    for folder in _namespace_folders(dataset_id, root):
        if (folder / DATA).exists():
            raise ValueError(
                f"{folder} holds {DATA!r}, so Minari would list no dataset inside it; choose another --out or --id"
            )
    return root / dataset_id


def _namespace_folders(dataset_id: str, root: Path) -> list[Path]:
    return [root / namespace for namespace in Path(dataset_id).parents[:-1]]


def mark_namespaces(dataset_id: str, root: Path) -> None:
    """To Minari, a folder is a namespace only if it has this file."""
    marks = (folder / NAMESPACE_METADATA for folder in _namespace_folders(dataset_id, root))
    files.replace({mark: "{}" for mark in marks if not mark.exists()})
