"""Trained policies, stored as safetensors plus JSON. Nothing here unpickles.

The `facts` network runs on NumPy. It scores each legal move from the move's facts (see `cardcoop_agents.facts`), an
embedding of the action, and a context made from the observation and each fact's largest value. The agent takes the
best-scored move. The other networks are in `cardcoop_agents.networks`.
"""

import json
from collections.abc import Mapping
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from cardcoop_agents.networks.clues import Reader
from cardcoop_agents.teams import file_of
from cardcoop_agents.teams.facts import fact_names, legal_moves_with_facts
from cardcoop_env import Array, Setup, files
from cardcoop_env.engine import Agent, Turn

FORMATS = {"facts": 1, "plain": 2, "symmetric": 2}  # format 2 names its network


def compatibility(setup: Setup, network: str) -> dict[str, Any]:
    """What must be the same where a policy is trained and where it plays."""
    return {
        "game": setup.name,
        "game_version": setup.spec.version,
        "players": setup.players,
        "layout_hash": setup.layout_hash,
    } | _inputs_of(setup, network)


def _inputs_of(setup: Setup, network: str) -> dict[str, Any]:
    if network == "facts":
        return {"facts": fact_names(setup.name)}
    inputs = setup.encoding.size if network == "plain" else Reader(setup).digest
    return {"network": network, "inputs": inputs}


def policy_files(
    setup: Setup, network: str, weights: Mapping[str, Array], record: Mapping[str, Any]
) -> dict[str, files.Content]:
    stored = safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in weights.items()})
    card = {"format": FORMATS[network], **compatibility(setup, network), "sha256": files.digest_of(stored), **record}
    return {"policy.safetensors": stored, "policy.json": json.dumps(card, indent=2) + "\n"}


def load_policy(folder: Path, setup: Setup) -> tuple[str, dict[str, Array]]:
    """Its network and its weights."""
    try:
        card = json.loads(files.read(folder / "policy.json"))
        stored = files.read(folder / "policy.safetensors")
        weights = safetensors.numpy.load(stored)
    except FileNotFoundError as error:
        raise ValueError(f"{folder} is not a training folder: it has no {Path(error.filename).name}") from None
    except (ValueError, SafetensorError) as error:
        raise ValueError(f"the policy in {folder} is damaged: {error}") from None
    network = str(card.get("network", "facts")) if isinstance(card, dict) else ""
    if network not in FORMATS or card.get("format") != FORMATS[network]:
        raise ValueError(
            f"the policy in {folder} is not in policy format 1 or 2, which are those that this release reads"
        )
    for key, needed in compatibility(setup, network).items():
        if card.get(key) != needed:
            hint = " (open_hands changes the layout)" if key == "layout_hash" else ""
            raise ValueError(f"the policy in {folder} has {key} {card.get(key)}, and this game needs {needed}{hint}")
    if card.get("sha256") != files.digest_of(stored):
        raise ValueError(f"the policy in {folder} is damaged: its weights do not match the checksum in policy.json")
    return network, weights


def trained_agent(setup: Setup, seed: int = 0, *, folder: str | PathLike[str]) -> Agent:
    network, weights = load_policy(Path(folder), setup)
    if network == "facts":
        return FactsAgent(setup, weights)
    if not find_spec("torch"):
        raise ValueError(f"a {network} policy needs torch to play; in a clone of cardcoop, run: pip install '.[train]'")
    from cardcoop_agents.networks import plain, symmetric

    return plain.PlainAgent(setup, weights) if network == "plain" else symmetric.SymmetricAgent(setup, weights)


class FactsAgent:
    def __init__(self, setup: Setup, weights: Mapping[str, Array]) -> None:
        self.setup = setup
        # In float32, BLAS rounds differently from one batch size to another, enough to change a close choice.
        self._weights = {name: array.astype(np.float64) for name, array in weights.items()}

    def _linear(self, layer: str, inputs: Array) -> Array:
        outputs: Array = inputs @ self._weights[f"{layer}.weight"].T
        outputs += self._weights[f"{layer}.bias"]
        return outputs

    def logits(self, observation: Array, mask: Array) -> Array:
        """Each action's score, and minus infinity for illegal ones."""
        weights, moves = self._weights, legal_moves_with_facts(self.setup, observation, mask)
        summary = np.concatenate([observation, moves.largest], axis=1)
        context = self._linear("context", (summary - weights["summary_mean"]) * weights["summary_scale"])
        hidden = self._linear("facts", (moves.facts - weights["facts_mean"]) * weights["facts_scale"])
        hidden += self._linear("mix", context.clip(min=0))[moves.rows]
        hidden += weights["embedding.weight"][moves.actions]
        hidden = self._linear("hidden", hidden.clip(min=0, out=hidden))
        logits = np.full(mask.shape, -np.inf)
        logits[moves.rows, moves.actions] = self._linear("score", hidden.clip(min=0, out=hidden))[:, 0]
        return logits

    def act(self, turn: Turn) -> Array:
        masks = np.asarray(turn.action_mask)
        actions: Array = masks.argmax(axis=1)
        choices = np.flatnonzero(np.count_nonzero(masks, axis=1) != 1)
        for start in range(0, len(choices), 512):  # pieces that stay in the processor's cache
            rows = choices[start : start + 512]
            actions[rows] = self.logits(turn.observation[rows], masks[rows]).argmax(axis=1)
        return actions


def policy_folder(setup: Setup, agent: str = "ppo") -> Path:
    folder = file_of(setup.name, f"policies/{agent}-{setup.players}")
    if setup.spec.kind == "story":
        raise ValueError(f"{setup.name} has nothing to win, so it has no trained policy")
    if not folder or setup.options.get("open_hands"):
        hands = " --option open_hands=true" if setup.options.get("open_hands") else ""
        network = " --network symmetric" if agent == "selfplay" else ""
        raise ValueError(
            f"no policy is shipped for {setup.name} with {setup.players} players{' and open hands' if hands else ''}; "
            f"train one with `cardcoop train {setup.name} --players {setup.players}{hands}{network} --out DIR` "
            "and pass --agent DIR"
        )
    return folder


def shipped_agent(setup: Setup, seed: int = 0, agent: str = "ppo") -> Agent:
    return trained_agent(setup, seed, folder=policy_folder(setup, agent))
