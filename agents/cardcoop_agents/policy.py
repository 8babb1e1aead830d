"""Stores and loads trained policies, as safetensors plus JSON. Nothing here unpickles."""

import json
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from cardcoop_agents.networks.facts import FactsAgent
from cardcoop_agents.networks.formats import inputs_digest, migrate_policy
from cardcoop_agents.teams import file_of
from cardcoop_agents.teams.facts import fact_names
from cardcoop_env import Array, Setup, files
from cardcoop_env.engine import Agent

# From format 2 on, a policy names its network.
FORMATS = {"facts": 1, "plain": 2, "mlp": 2, "symmetric": 3, "lookahead": 4}

# The agents `partner:NAME` and `response:NAME` of the suite's track `partners`, in a folder for each task.
HELD_OUT, POOLS = ("partner", "response"), Path(__file__).with_name("pools")


def compatibility(setup: Setup, network: str, weights: Mapping[str, Array]) -> dict[str, Any]:
    """What must be the same where a policy is trained and where it plays."""
    return {
        "game": setup.name,
        "game_version": setup.spec.version,
        "players": setup.players,
        "layout_hash": setup.layout_hash,
    } | _inputs_of(setup, network, weights)


def _inputs_of(setup: Setup, network: str, weights: Mapping[str, Array]) -> dict[str, Any]:
    if network == "facts":
        return {"facts": fact_names(setup.name)}
    inputs = setup.encoding.size if network in ("plain", "mlp") else inputs_digest(setup, weights)
    return {"network": network, "inputs": inputs}


def policy_files(
    setup: Setup, network: str, weights: Mapping[str, Array], record: Mapping[str, Any]
) -> dict[str, files.Content]:
    stored = safetensors.numpy.save({name: np.asarray(array, order="C") for name, array in weights.items()})
    header = {
        "format": FORMATS[network],
        **compatibility(setup, network, weights),
        "sha256": files.digest_of(stored),
        **record,
    }
    return {"policy.safetensors": stored, "policy.json": json.dumps(header, indent=2) + "\n"}


def load_policy(folder: Path, setup: Setup) -> tuple[str, dict[str, Array]]:
    """The name of the policy's network, and its weights."""
    try:
        header = json.loads(files.read(folder / "policy.json"))
        stored = files.read(folder / "policy.safetensors")
        weights = safetensors.numpy.load(stored)
    except FileNotFoundError as error:
        raise ValueError(f"{folder} is not a training folder: it has no {Path(error.filename).name}") from None
    except (ValueError, SafetensorError) as error:
        raise ValueError(f"the policy in {folder} is damaged: {error}") from None
    header, weights = migrate_policy(header if isinstance(header, dict) else {}, weights)
    network = str(header.get("network", "facts"))
    if network not in FORMATS or header.get("format") != FORMATS[network]:
        raise ValueError(
            f"the policy in {folder} is not in policy format 1, 2, 3 or 4, which are those that this release reads"
        )
    if header.get("sha256") != files.digest_of(stored):
        raise ValueError(f"the policy in {folder} is damaged: its weights do not match the checksum in policy.json")
    for key, needed in compatibility(setup, network, weights).items():
        if header.get(key) != needed:
            hint = " (open_hands changes the layout)" if key == "layout_hash" else ""
            raise ValueError(f"the policy in {folder} has {key} {header.get(key)}, and this game needs {needed}{hint}")
    return network, weights


def trained_agent(setup: Setup, seed: int = 0, *, folder: str | PathLike[str]) -> Agent:
    network, weights = load_policy(Path(folder), setup)
    if network == "facts":
        return FactsAgent(setup, weights)
    if not find_spec("torch"):
        raise ValueError(f"a {network} policy needs torch to play; in a clone of cardcoop, run: pip install '.[train]'")
    from cardcoop_agents.networks import lookahead_policy, plain, symmetric

    agents: dict[str, Callable[[Setup, Mapping[str, Array]], Agent]] = {
        "plain": plain.PlainAgent,
        "mlp": plain.PlainAgent,
        "symmetric": symmetric.SymmetricAgent,
        "lookahead": lookahead_policy.LookaheadAgent,
    }
    return agents[network](setup, weights)


def _held_out_folder(setup: Setup, agent: str) -> Path:
    pools = {task.name: task for task in sorted(POOLS.iterdir())}
    if setup.spec.full_name not in pools:
        raise ValueError(f"{setup.spec.full_name} has no held-out partners; these tasks do: {', '.join(pools)}")
    members = {folder.name.replace("-", ":"): folder for folder in sorted(pools[setup.spec.full_name].iterdir())}
    if agent not in members:
        raise ValueError(f"there is no agent {agent}; {setup.spec.full_name} has {', '.join(members)}")
    return members[agent]


def policy_folder(setup: Setup, agent: str = "ppo") -> Path:
    if agent.partition(":")[0] in HELD_OUT:
        return _held_out_folder(setup, agent)
    folder = file_of(setup.name, f"policies/{agent}-{setup.players}")
    if setup.spec.kind == "story":
        raise ValueError(f"{setup.name} has nothing to win, so it has no trained policy")
    if not folder or setup.options.get("open_hands"):
        hands = " --option open_hands=true" if setup.options.get("open_hands") else ""
        network = {"selfplay": " --network symmetric", "lookahead": " --network lookahead"}.get(agent, "")
        search = ", or search:64:DIR to search over it" if agent == "lookahead" else ""
        raise ValueError(
            f"no policy is shipped for {setup.name} with {setup.players} players{' and open hands' if hands else ''}; "
            f"train one with `cardcoop train {setup.name} --players {setup.players}{hands}{network} --out DIR` "
            f"and pass --agent DIR{search}"
        )
    return folder


def shipped_agent(setup: Setup, seed: int = 0, agent: str = "ppo") -> Agent:
    return trained_agent(setup, seed, folder=policy_folder(setup, agent))
