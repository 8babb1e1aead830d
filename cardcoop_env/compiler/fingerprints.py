"""What a compiled function is made of: its code, and every function and constant that it reaches.

Numba watches only the file that holds a cached function, so by itself it goes on playing old rules after an edit.
"""

import hashlib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite import binding

COMPILED_FORM = "compiled_form"  # the attribute of a rule that holds the function which is compiled for it


class Reach:
    """Walks from some functions through all that compiling them would take in."""

    def __init__(self, functions: Iterable[Callable[..., Any]]) -> None:
        self.names: set[str] = set()  # every attribute and global that the code mentions
        self.digest = hashlib.sha256()
        self.functions: dict[Any, int] = {}  # numbered in the order that they were reached
        for function in functions:
            self._add_function(getattr(function, COMPILED_FORM, function))

    def _note(self, *parts: object) -> None:
        self.digest.update(repr(parts).encode())

    def _add_function(self, function: Any) -> None:
        known = function in self.functions
        self._note(self.functions.setdefault(function, len(self.functions)))
        if not known:
            names = self._add_code(function.__code__)
            self.names.update(names)
            cells = [cell.cell_contents for cell in function.__closure__ or ()]
            used = [function.__globals__[name] for name in names if name in function.__globals__]
            self._add((function.__defaults__, *cells, *used), names, ())

    def _add_code(self, code: CodeType) -> list[str]:
        names = list(code.co_names)
        self._note(code.co_code, names, code.co_filename, code.co_firstlineno, code.co_linetable)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                names += self._add_code(constant)
            else:
                self._note(constant)
        return names

    def _add(self, value: Any, names: list[str], within: tuple[ModuleType, ...]) -> None:
        if isinstance(value, FunctionType) and hasattr(value, COMPILED_FORM):
            self._add_function(getattr(value, COMPILED_FORM))
        elif isinstance(value, numba.core.dispatcher.Dispatcher):
            self._add_function(value.py_func)
        elif isinstance(value, ModuleType):
            if value not in within:
                self._add(tuple(vars(value)[name] for name in names if name in vars(value)), names, (*within, value))
        elif isinstance(value, tuple):
            self._note(len(value), getattr(value, "_fields", None))
            for part in value:
                self._add(part, names, within)
        elif isinstance(value, np.ndarray):
            self._note(value.dtype, value.shape)
            self.digest.update(value.tobytes())
        elif callable(value):
            self._note(getattr(value, "__name__", ""), getattr(value, "_fields", None), getattr(value, "messages", ()))
            self._add(tuple(value) if hasattr(value, "__members__") else (), names, within)
        else:
            self._note(value)


@cache
def _toolchain() -> bytes:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return repr([binding.get_host_cpu_name(), numba.__version__, *map(Path.read_bytes, sources)]).encode()


def fingerprint(function: Callable[..., Any], options: object) -> str:
    digest = Reach([function]).digest
    digest.update(_toolchain() + repr(options).encode())
    return digest.hexdigest()[:20]
