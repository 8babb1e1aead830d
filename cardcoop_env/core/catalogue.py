"""The games, found by their folders. A game's rules are imported only when it is used."""

import pkgutil
from functools import cache
from importlib import import_module

from cardcoop_env.core.spec import GameSpec

# Imported at once, so that the function `games` replaces it as an attribute of `cardcoop_env`, not the reverse.
_FOLDER = import_module("cardcoop_env.games")


@cache
def _names() -> tuple[str, ...]:
    return tuple(sorted(found.name for found in pkgutil.iter_modules(_FOLDER.__path__) if found.ispkg))


def games() -> list[str]:
    """The names of all games."""
    return list(_names())


def version_of(name: str) -> int:
    return int(import_module(f"{_FOLDER.__name__}.{name}").VERSION)


def spec(name: str) -> GameSpec:
    """A game's description: its kind, player counts, variants and options."""
    if name not in _names():
        raise ValueError(f"unknown game {name!r}; choose from {', '.join(_names())}")
    found: GameSpec = import_module(f"{_FOLDER.__name__}.{name}.spec").SPEC
    return found
