"""The games by name, here and in PettingZoo's and Gymnasium's registries. A game is imported only when it is used."""

import re
import sys
from functools import cache, partial
from importlib import import_module
from importlib.metadata import entry_points
from pickle import PicklingError
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, Self

import gymnasium
import pettingzoo

from cardcoop_env import imports
from cardcoop_env.declare.options import Options
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.games import BUILT_IN
from cardcoop_env.games.tasks import TASK_VERSION, TASKS

ENTRY_POINTS = "cardcoop.games"

_installed: dict[str, set[str]] = {}  # by name, the `module:SPEC` of each package that claims it
_specs: dict[str, GameSpec] = {}
# The module whose import registered a game. Another process imports it too, since it may register the game's team.
_registered_in: dict[GameSpec, str] = {}


def register_installed() -> None:
    """Lists the built-in games and those of installed packages. Each is declared as `name` or as `name-v3`."""
    declared = [*BUILT_IN.items(), *((point.name, point.value) for point in entry_points(group=ENTRY_POINTS))]
    for versioned, reference in declared:
        name, version = _name_and_version(versioned)
        if name.isidentifier():
            _installed.setdefault(name, set()).add(reference)
            _register_with_libraries(name, version or 0)
    for task in TASKS:
        _register_with_libraries(task, TASK_VERSION)


def register(game: GameSpec, replace: bool = False) -> GameSpec:
    """Makes a game known by its name, here and in PettingZoo's and Gymnasium's registries.

    Args:
        game: The game's spec.
        replace: Whether it may take the place of another that was registered under its name. It never replaces an
            installed game.

    Returns:
        The same spec.
    """
    if not isinstance(game, GameSpec):
        raise ValueError(f"expected a GameSpec, not {game!r}")
    if any(
        resolve_name(reference) is not game for reference in _installed.get(game.name, ()) if not _is_loading(reference)
    ):
        raise ValueError(f"an installed game is called {game.name} already; choose another name")
    earlier = _specs.get(game.name, game)
    old, new = earlier.written_state, game.written_state
    reloaded = old is not new and old.__module__ == new.__module__
    if earlier is not game and not reloaded and not replace:
        raise ValueError(f"another game is registered as {game.name}; choose another name, or pass replace=True")
    _specs[game.name] = game
    # A call from the top level of a module is one that importing the module repeats.
    if (caller := sys._getframe(1)).f_locals is caller.f_globals and caller.f_globals.get("__spec__"):
        _registered_in.setdefault(game, caller.f_globals["__name__"])
    for name in game.name, *(f"{game.name}-{task}" for task in game.tasks):
        _register_with_libraries(name, game.version)
    return game


def _is_loading(reference: str) -> bool:
    """A package may register its game while it is still being imported."""
    return getattr(getattr(sys.modules.get(reference.partition(":")[0]), "__spec__", None), "_initializing", False)


def games() -> list[str]:
    """The names of the built-in, installed and registered games, in alphabetical order."""
    return sorted({*_installed, *_specs})


def tasks(game: str | GameSpec | None = None) -> list[str]:
    """The names of the standard tasks, such as `rummy_4x4-easy`, or those of one game, which may be your own.

    Each is accepted wherever a game's name is.
    """
    return list(TASKS if game is None else _tasks_of(spec(game)))


def _tasks_of(game: GameSpec) -> dict[str, Options]:
    standard = {name: presets for name, presets in TASKS.items() if name.partition("-")[0] == game.name}
    return standard | {f"{game.name}-{task}": presets for task, presets in game.tasks.items()}


@cache
def _task(game: GameSpec, task: str) -> GameSpec:
    if (name := f"{game.name}-{task}") not in (known := _tasks_of(game)):
        raise ValueError(f"unknown game or task {name!r}; {game.name}'s tasks are: {', '.join(known) or 'none'}")
    return game.as_task(name, known[name])


def task_version(task: str | GameSpec) -> int:
    """The version that all standard tasks share or, for any other task, its game's version."""
    return TASK_VERSION if (found := spec(task)).task in TASKS else found.version


def spec(game: str | GameSpec) -> GameSpec:
    """A game's whole description.

    Args:
        game: A game's or a task's name, with or without a version such as `-v0`; `module:SPEC`, which also registers
            that game; or a spec, which is returned as it is.
    """
    if isinstance(game, GameSpec):
        return game
    if isinstance(game, str) and imports.is_reference(game):
        return register(imports.load(game))
    name, version = _name_and_version(game) if isinstance(game, str) else ("", None)
    owner, _, task = name.partition("-")
    if task and (owner in _specs or owner in _installed or imports.is_reference(owner)):
        found = _task(spec(owner), task)
    else:
        if name not in _specs:
            _load_installed(name, game)
        found = _specs[name]
    if version not in (None, task_version(found)):
        raise ValueError(f"{name} is at version {task_version(found)}, not {version}")
    return found


def _load_installed(name: str, asked: object) -> None:
    if name not in _installed:
        raise ValueError(
            f"unknown game {asked!r}; choose from {', '.join(games())}, or a task such as {tasks()[0]}, "
            "or give your own as module:SPEC"
        )
    reference, *others = sorted(_installed[name])
    if others:
        raise ValueError(f"two installed games are called {name}: {reference} and {others[0]}; uninstall one")
    try:
        found = resolve_name(reference)
    except (ImportError, AttributeError) as error:
        raise ValueError(f"cannot load the installed game {name} from {reference}: {error}") from None
    if register(found).name != name:
        raise ValueError(f"{reference} is installed as {name}, and its spec is called {found.name}")


def _name_and_version(versioned: str) -> tuple[str, int | None]:
    named = re.fullmatch(r"(.+)-v(\d+)", versioned)
    return (named[1], int(named[2])) if named else (versioned, None)


@cache
def reference_to(game: GameSpec) -> str:
    """The task's name, or the `module:SPEC`, under which another process finds the game."""
    if game.task:
        return game.task if game.task in TASKS else reference_to(spec(game.name)) + game.task.removeprefix(game.name)
    if game.name in _installed and _specs.get(game.name) is game:
        return min(_installed[game.name])
    package = game.state.__module__.partition(".")[0]
    modules = sorted(sys.modules, key=lambda module: module.partition(".")[0] != package)
    for module in modules:
        for attribute, value in list(getattr(sys.modules.get(module), "__dict__", {}).items()):
            if value is game:
                return f"{module}:{attribute}"
    raise PicklingError(f"no other process could find {game.name}; give its spec a name at the top of a module")


class _Name(str):
    """A game's versioned name. Unpickling it registers the game, which a spawned process has not yet done."""

    def __reduce__(self) -> tuple[Any, ...]:
        name = _name_and_version(self)[0]
        if name in _installed or name not in _specs:
            return _Name, (str(self),)
        return _registered, (reference_to(_specs[name]), _registered_in.get(_specs[name]))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def _registered(reference: str, module: str | None) -> _Name:
    """Registers a game in the process that unpickles its name."""
    if module:
        import_module(module)
    game = register(imports.load(reference), replace=True)
    return _Name(f"{game.name}-v{game.version}")


class _GameModule(ModuleType):
    """A `<game>_v0` module. It has no file, so it is pickled as its game's name, which registers the game anew."""

    _game: _Name

    def __reduce__(self) -> tuple[Any, ...]:
        return _module_of, (self._game,)


def _module_of(game: str) -> ModuleType:
    return sys.modules[f"{__package__}.{game.replace('-', '_')}"]


def _make(maker: str, game: str, /, **settings: Any) -> Any:
    return resolve_name(f"cardcoop_env.adapters.pettingzoo:{maker}")(game, **settings)


@cache
def _register_with_libraries(name: str, version: int) -> None:
    """Registers `cardcoop/<game>-v0`, and makes the `<game>_v0` module that PettingZoo's users expect."""
    game = _Name(f"{name}-v{version}")
    aec, parallel = partial(_make, "make", game), partial(_make, "ParallelCardEnv", game)
    if hasattr(pettingzoo, "register"):  # PettingZoo has a registry from 1.27 on
        pettingzoo.register("aec", f"cardcoop/{game}", aec)
        pettingzoo.register("parallel", f"cardcoop/{game}", parallel)
    gymnasium.register(
        f"cardcoop/{game}",
        entry_point="cardcoop_env.adapters.gym:GymEnv",
        vector_entry_point="cardcoop_env.adapters.gym:GymVectorEnv",
        kwargs={"game": game},
    )
    attribute = game.replace("-", "_")
    module = _GameModule(f"{__package__}.{attribute}")
    vars(module).update(env=aec, raw_env=aec, parallel_env=parallel, _game=game)
    sys.modules[module.__name__] = module
    setattr(sys.modules[__package__], attribute, module)
