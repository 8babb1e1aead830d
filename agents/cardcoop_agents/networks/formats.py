"""Keeps stored symmetric networks usable: the digest of their inputs, and migrations from earlier formats."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from cardcoop_agents.networks.entities import FEATURE_SET, FIRST_FEATURES
from cardcoop_agents.networks.features import FEATURE_BITS
from cardcoop_agents.networks.tables import NONE, tables_for
from cardcoop_env import Array, Setup

_FIRST_SCORE = "players.0.score.weight"
_RENAMED = {".position_clues.": ".position_features.", ".move_clues.": ".move_features.", ".secrets.": ".inputs."}


def inputs_digest(setup: Setup, weights: Mapping[str, Array]) -> str:
    """Changes whenever a feature would stand for something else. `policy.json` holds it, so the formula is fixed."""
    feature_set = weights.get("_extra_state", weights.get("team._extra_state", FEATURE_SET))
    tables, low = tables_for(setup, int(np.asarray(feature_set).item())), setup.layout.low
    atoms, frames, entities, relations = tables.atoms, tables.frames, tables.entities, tables.relations
    anchors = np.full((len(frames), 3 * max(frames["anchors_stop"] - frames["anchors_start"]) + 1), NONE, np.int64)
    for row, frame in zip(anchors, frames, strict=True):
        own = tables.anchors[frame["anchors_start"] : frame["anchors_stop"]]
        row[: 3 * len(own)] = np.c_[own["role"], np.maximum(own["entity"], own["member"]), own["element"]].ravel()
    widened = ("value_arity", "arity", "is_relevant", "tag", "is_focus", "follows")
    columns = [low, np.append(tables.value_offsets + low, len(tables.atom_starts) - 1), tables.atom_starts]
    columns += [atoms["predicate"], atoms["weight"], atoms["entities"].astype(np.uint32)]
    columns += [atoms[name].astype(np.int64) for name in widened]
    columns += [tables.frame_starts, frames["verb"], anchors]
    columns += [np.dstack([entities["kind_start"], entities["kind_stop"]]), entities["orbit"]]
    columns += [relations["key"], np.dstack([relations["pair_key"], relations["step_key"]])]
    return hashlib.sha256(b"".join(column.tobytes() for column in columns)).hexdigest()[:16]


def migrate_policy(header: dict[str, Any], weights: dict[str, Array]) -> tuple[dict[str, Any], dict[str, Array]]:
    """Brings a symmetric policy up to date, from format 2 or from an earlier one of format 3."""
    if header.get("network") != "symmetric" or header.get("format") not in (2, 3):
        return header, weights
    return header | {"format": 3}, migrate_weights(weights, for_play=True)


def migrate_weights(stored: Mapping[str, Any], for_play: bool) -> dict[str, Any]:
    """Release 0.2 had other names for the embedding bags, and did not list the features that share a full one's rows.

    Any feature may then have been trained on a shared row, so in play all get one. Training meets its own again.
    A team that does not name its set of features, as none did before release 0.4, reads the first.
    """
    weights = dict(stored)
    for old, new in _RENAMED.items():
        weights = {name.replace(old, new): tensor for name, tensor in weights.items()}
    for bag in [name.removesuffix("table") for name in weights if name.endswith(".table")]:
        if f"{bag}sharing" not in weights:
            known: Array = weights[f"{bag}_extra_state"]
            shares = for_play and known[0] == len(known) - 1
            weights[f"{bag}sharing"] = np.setdiff1d(np.arange(1 << FEATURE_BITS), known[1:]) if shares else known[:0]
    for team in [name.removesuffix(_FIRST_SCORE) for name in weights if name.endswith(_FIRST_SCORE)]:
        weights.setdefault(f"{team}_extra_state", np.array(FIRST_FEATURES))
    return weights
