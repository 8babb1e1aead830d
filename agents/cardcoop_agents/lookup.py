"""Agents by name: a built-in one, a training folder, or `module:factory`."""

import hashlib
import inspect
import json
import re
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from cardcoop_agents.planning.factories import Expert, search_over
from cardcoop_agents.planning.search import SearchAgent
from cardcoop_agents.policy import HELD_OUT, policy_folder, shipped_agent, trained_agent
from cardcoop_agents.random import RandomAgent
from cardcoop_agents.teams import casual_of, facts_of, script_of
from cardcoop_agents.teams.casual import CasualAgent
from cardcoop_agents.teams.scripted import ScriptedAgent, weights_of
from cardcoop_env import Setup, imports
from cardcoop_env.engine import Agent, AgentFactory
from cardcoop_env.sources import source_digest

BUILT_IN: dict[str, AgentFactory] = {
    "random": RandomAgent,
    "casual": CasualAgent,
    "scripted": ScriptedAgent,
    "search": SearchAgent,
    "ppo": shipped_agent,
    "selfplay": partial(shipped_agent, agent="selfplay"),
    "lookahead": partial(shipped_agent, agent="lookahead"),
    "expert": Expert(),
}
PREFIX = "builtin:"
CHOICES = (
    f"{', '.join(BUILT_IN)}, casual:SKILL, search:BUDGET[:AGENT], a training folder, or module:factory[:CHECKPOINT]"
)


class BuiltIn(str):
    """The name of a default agent. The user did not type it, so it never means a folder of theirs."""


def default_agent(game: str) -> BuiltIn:
    return BuiltIn("scripted" if script_of(game) else "random")


def _split(name: str) -> tuple[str, str]:
    """`module:factory:path` as the reference and the checkpoint's path. Any other name has no path."""
    module, factory, path = [*name.split(":", 2), "", ""][:3]
    return (f"{module}:{factory}", path) if path and imports.is_reference(f"{module}:{factory}") else (name, "")


def _searched(name: str) -> tuple[int, str] | None:
    """The two parts of `search:BUDGET:AGENT`."""
    parts = re.fullmatch(r"search:(\d{1,18}):(.*)", name.removeprefix(PREFIX), re.DOTALL)
    return (int(parts[1]), parts[2]) if parts else None


def _player(name: str) -> str:
    """The name without any `search:BUDGET:` before it."""
    return _player(searched[1]) if (searched := _searched(name)) else name


def _built_in(name: str) -> AgentFactory | None:
    kind, colon, setting = _split(name.removeprefix(PREFIX))[0].partition(":")
    if not colon:
        return BUILT_IN.get(kind)
    if setting.isidentifier() and imports.file_here(kind):
        return None
    if kind in HELD_OUT and (setting.isdecimal() or setting == "scripted"):  # any other is a user's module
        return partial(shipped_agent, agent=f"{kind}:{setting}")
    if kind == "search":
        if not setting.isdecimal():
            raise ValueError(f"a search budget is a whole number, as in search:100, not {name!r}")
        return partial(SearchAgent, budget=int(setting))
    if kind == "casual":
        if not re.fullmatch(r"\d*\.?\d+", setting):
            raise ValueError(f"a skill is a number from 0 to 1, as in casual:0.6, not {name!r}")
        return partial(CasualAgent, skill=float(setting))
    return None


def is_built_in(name: str) -> bool:
    return _built_in(_player(name)) is not None


def is_users_code(name: str) -> bool:
    return imports.is_reference(_split(_player(name))[0]) and not is_built_in(name)


def agent_factory(name: str) -> AgentFactory:
    """Finds the function `factory(setup, seed)` that makes the named agent.

    Args:
        name: `random`, `casual`, `casual:SKILL`, `scripted`, `search`, `search:BUDGET`, `ppo`, `selfplay`,
            `lookahead`, `expert`, a training folder, or `module:factory`, which may end in `:CHECKPOINT`.
            `search:BUDGET:AGENT` searches over one. `partner:N` and `response:N` are a task's held-out agents.

    Raises:
        ValueError: If the name means no agent, or could mean two.
    """
    if searched := _searched(name):
        return search_over(agent_factory(searched[1]), *searched)
    built_in, folder = _built_in(name), Path(name).expanduser()
    trained = not isinstance(name, BuiltIn) and any((folder / file).is_file() for file in ("policy.json", "train.json"))
    if trained and built_in:
        raise ValueError(f"{name} could mean two agents; write ./{name} for your folder, or {PREFIX}{name} for ours")
    if trained and is_users_code(name):
        raise ValueError(f"{name} could mean a folder or a module; write ./{name} for the folder, or rename it")
    if built_in:
        return built_in
    if is_users_code(name):
        return _users_factory(name)
    if trained and not (folder / "policy.json").exists():
        raise ValueError(f"the training in {name} is not finished, and has saved no policy yet")
    if name and folder.is_dir():
        return partial(trained_agent, folder=folder)
    raise ValueError(f"unknown agent {name!r}; choose from {CHOICES}")


def _users_factory(name: str) -> AgentFactory:
    reference, path = _split(name)
    try:
        factory: AgentFactory = imports.load(reference)
    except ValueError as error:
        raise ValueError(f"agent {name!r}: {error}") from None
    given = {"checkpoint": Path(path).expanduser()} if path else {}
    try:
        inspect.signature(factory).bind("setup", "seed", **given)
    except TypeError as error:
        call = f"{reference.partition(':')[2]}(setup, seed{', checkpoint=path' if path else ''})"
        raise ValueError(f"agent {name!r} is called as {call}: {error}") from None
    if path and not given["checkpoint"].exists():
        raise ValueError(f"agent {name!r}: there is no checkpoint {path}")
    return partial(factory, **given) if path else factory


def make_agent(name: str | AgentFactory | None, setup: Setup, seed: int = 0) -> Agent:
    """Makes an agent, whose `act(turn)` gives one action for each row of a batch.

    Args:
        name: A name that `agent_factory` takes, or a factory. None is the scripted team or, without one, `random`.
        setup: The game to play. The agent is not given its secret options.
        seed: For the agent's own random choices.

    Raises:
        ValueError: If there is no such agent, or it cannot play this game.
    """
    name = default_agent(setup.name) if name is None else name
    agent = (agent_factory(name) if isinstance(name, str) else name)(setup.for_seats, seed)
    if not callable(getattr(agent, "act", None)):
        raise ValueError(f"agent {name!r}: factory(setup, seed) must return an object with an act(turn) method")
    return agent


def unfinished_training(name: str) -> str | None:
    """Says so if the name is that of a folder whose training was cut short, or is still going on."""
    if is_built_in(name := _player(name)) or is_users_code(name):
        return None
    with suppress(OSError, ValueError, LookupError, TypeError):  # loading the policy says what else is wrong with it
        header = json.loads(Path(name, "policy.json").expanduser().read_bytes())
        if header["steps"] < header["recipe"]["steps"]:
            return f"the training in {name} is not finished: {header['steps']:,} of {header['recipe']['steps']:,} steps"
    return None


def fingerprint(name: str, setup: Setup) -> str:
    """Changes when the agent's source or its weights do. It does not cover data files that the source reads."""
    factory, searched = agent_factory(name), _searched(name)
    if searched or isinstance(factory, Expert):
        policy = searched[1] if searched else BuiltIn("lookahead")
        return source_digest(sys.modules[__name__])[:16] + fingerprint(policy, setup)
    maker = getattr(factory, "func", factory)
    module_names = [maker.__module__, *([name.partition(":")[0]] if is_users_code(name) else [])]
    modules = [*map(sys.modules.get, module_names), *(part(setup.name) for part in (script_of, casual_of, facts_of))]
    parts = [*map(source_digest, filter(None, modules)), repr(weights_of(setup.name))]
    keywords = getattr(factory, "keywords", {})
    stored = keywords["checkpoint"] if _split(name)[1] else None
    if maker in (shipped_agent, trained_agent):
        stored = Path(keywords.get("folder") or policy_folder(setup, **keywords), "policy.safetensors")
    if stored and stored.is_file():
        with stored.open("rb") as weights:
            parts.append(hashlib.file_digest(weights, "sha256").hexdigest())
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
