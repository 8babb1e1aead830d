"""Where a game's chance comes from, read from the code of its rules."""

import dis
import random
from collections.abc import Iterator
from types import CodeType, ModuleType, UnionType
from typing import Any

import numpy as np

from cardcoop_env.compiler.fingerprints import CallGraph
from cardcoop_env.declare.checks import rules_of
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.testing.errors import expect

GENERATORS: dict[str, type | UnionType] = {
    "random": random.Random,
    "numpy.random": np.random.RandomState | np.random.Generator,
}


def chance(spec: GameSpec, seed: int) -> None:
    """Its chance comes from the game's own stream, so a seed repeats a game."""
    for function in CallGraph(rules_of(spec).values()).functions:
        cells = (cell.cell_contents for cell in function.__closure__ or ())
        scope = function.__globals__ | dict(zip(function.__code__.co_freevars, cells, strict=True))
        for value, line in _mentioned(function.__code__, scope):
            expect(
                not (source := _generator_of(value)),
                f"{function.__name__} ({function.__code__.co_filename}, line {line}) uses `{source}`, "
                "which no seed, copy or replay repeats; draw with `below`, `pick`, `deal` or `take_from`",
            )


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


def draws_raw_bits(spec: GameSpec) -> bool:
    """Whether it may make a whole deal of one draw, by a generator of its own."""
    reached = CallGraph([spec.rules.reset, spec.rules.step]).functions
    own = (function for function in reached if not function.__module__.startswith("cardcoop_env.declare."))
    return any({"stream", "random_bits"} & set(function.__code__.co_names) for function in own)
