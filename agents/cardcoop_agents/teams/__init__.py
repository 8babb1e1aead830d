"""Each game's team, if it has one: a folder with `scripted.py`, and any of the other parts.

Those are `casual.py`, `facts.py`, `weights.json` and `policies/`. One module that holds all the code is a team too.
"""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from cardcoop_env.games import BUILT_IN

ENTRY_POINTS = "cardcoop.teams"


@cache
def _homes() -> dict[str, str]:
    installed = {point.name: point.module for point in entry_points(group=ENTRY_POINTS)}
    return installed | {game: f"{__name__}.{game}" for game in BUILT_IN}


def register_team(game: str, module: str) -> None:
    """Gives a game its team, from which the agents `scripted`, `casual`, `ppo` and `selfplay` come.

    Args:
        game: The game's name.
        module: The import name of the team's package, or of one module that holds all its code.

    Raises:
        ValueError: If the game has another team already.
    """
    if _homes().setdefault(game, module) != module:
        raise ValueError(f"{game} has the team {_homes()[game]} already; pass your own agent as module:factory")


def _part(game: str, name: str, defines: str) -> ModuleType | None:
    if game not in _homes():
        return None
    team = import_module(_homes()[game])
    if hasattr(team, defines):
        return team
    inside = f"{team.__name__}.{name}"
    return import_module(inside) if hasattr(team, "__path__") and find_spec(inside) else None


def script_of(game: str) -> ModuleType | None:
    return _part(game, "scripted", "choose")


def casual_of(game: str) -> ModuleType | None:
    return _part(game, "casual", "choose_casually")


def facts_of(game: str) -> ModuleType | None:
    return _part(game, "facts", "describe_moves")


def file_of(game: str, name: str) -> Path | None:
    """A file or folder beside the team's code."""
    source = import_module(_homes()[game]).__file__ if game in _homes() else None
    return path if source and (path := Path(source).parent / name).exists() else None
