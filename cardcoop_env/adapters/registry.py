"""Making environments by name, and announcing the names to PettingZoo and Gymnasium."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

import gymnasium
import pettingzoo

from cardcoop_env.adapters.aec import CardEnv
from cardcoop_env.core.catalogue import games, version_of
from cardcoop_env.core.setup import Setup


def make(game: str, *, render_mode: str | None = None, reward: str = "sparse", **settings: Any) -> CardEnv:
    """One game as a PettingZoo AEC environment. `settings` are `num_players`, `variants` and the game's options."""
    return make_from(Setup(game, **settings), render_mode, reward)


def make_from(setup: Setup, render_mode: str | None = None, reward: str = "sparse") -> CardEnv:
    if setup.spec.kind == "story":
        story: CardEnv = import_module("cardcoop_env.adapters.story").StoryEnv(setup, render_mode, reward)
        return story
    return CardEnv(setup, render_mode, reward)


def register_games(package: ModuleType) -> None:
    """Registers `cardcoop/<game>-v0`, and gives the package the `<game>_v0` modules that PettingZoo's users expect."""
    for name in games():
        version = version_of(name)
        factory = partial(make, name)
        pettingzoo.register("aec", f"cardcoop/{name}-v{version}", factory)
        gymnasium.register(
            f"cardcoop/{name}-v{version}",
            entry_point="cardcoop_env.adapters.gym:GymEnv",
            vector_entry_point="cardcoop_env.adapters.gym:GymVectorEnv",
            kwargs={"game": name},
        )
        module = ModuleType(f"{package.__name__}.{name}_v{version}")
        vars(module).update(env=factory, raw_env=factory)
        sys.modules[module.__name__] = module
        setattr(package, f"{name}_v{version}", module)
