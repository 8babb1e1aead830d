"""Finds, in the code of a game's rules, any chance that does not come from its own stream."""

import dis
import random
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, ModuleType, UnionType
from typing import Any

import numpy as np

from cardcoop_env.compiler.fingerprints import CallGraph

GENERATORS: dict[str, type | UnionType] = {
    "random": random.Random,
    "numpy.random": np.random.RandomState | np.random.Generator,
}


def foreign_chance(rules: Iterable[Callable[..., Any]]) -> Iterator[str]:
    """Says where the rules use another generator, as in "step (game.py, line 7) uses `random`"."""
    for function in CallGraph(rules).functions:
        cells = (cell.cell_contents for cell in function.__closure__ or ())
        scope = function.__globals__ | dict(zip(function.__code__.co_freevars, cells, strict=True))
        for value, line in _mentioned(function.__code__, scope):
            if source := _generator_of(value):
                yield f"{function.__name__} ({function.__code__.co_filename}, line {line}) uses `{source}`"


def _mentioned(code: CodeType, scope: dict[str, Any]) -> Iterator[tuple[Any, int | None]]:
    """Each global that the code names, and each attribute of a module, with its line."""
    value = None
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            value = scope.get(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
            value = getattr(value, step.argval, None)
        else:
            value = ModuleType(step.argval) if step.opname == "IMPORT_NAME" else None
        yield value, step.positions and step.positions.lineno
        if isinstance(step.argval, CodeType):
            yield from _mentioned(step.argval, scope)


def _generator_of(value: Any) -> str | None:
    module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    for name, kind in GENERATORS.items():
        if f"{module}.".startswith(f"{name}.") or isinstance(getattr(value, "__self__", value), kind):
            return name
    return None
