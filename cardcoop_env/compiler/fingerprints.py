"""Cache keys: a digest of a function's code, and of every function and constant that it reaches.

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
COMPILED_FIELDS = "compiled_fields"  # the attribute of a class that names the fields which compiled code sees


class CallGraph:
    """The rules that some functions call, directly or not, and a digest of their code and the constants they read."""

    def __init__(self, functions: Iterable[Callable[..., Any]]) -> None:
        self.names: set[str] = set()  # every attribute and global that the code mentions
        self.digest = hashlib.sha256()
        self.functions: dict[Any, int] = {}  # numbered in the order that they were reached
        for function in functions:
            self._add_function(getattr(function, COMPILED_FORM, function))

    def _hash(self, *parts: object) -> None:
        self.digest.update(repr(parts).encode())

    def _add_function(self, function: Any) -> None:
        known = function in self.functions
        self._hash(self.functions.setdefault(function, len(self.functions)))
        if not known:
            names = self._add_code(function.__code__)
            self.names.update(names)
            cells = [cell.cell_contents for cell in function.__closure__ or ()]
            used = [function.__globals__[name] for name in names if name in function.__globals__]
            self._add((function.__defaults__, *cells, *used), names, ())

    def _add_code(self, code: CodeType) -> list[str]:
        names = list(code.co_names)
        self._hash(code.co_code, names, code.co_filename, code.co_firstlineno, code.co_linetable)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                names += self._add_code(constant)
            else:
                self._hash(constant)
        return names

    def _add(self, value: Any, names: list[str], open_modules: tuple[ModuleType, ...]) -> None:
        """Of a module, only the attributes in `names` count. `open_modules` stops a walk round a circle of imports."""
        if isinstance(value, FunctionType) and hasattr(value, COMPILED_FORM):
            self._add_function(getattr(value, COMPILED_FORM))
        elif isinstance(value, numba.core.dispatcher.Dispatcher):
            self._add_function(value.py_func)
        elif isinstance(value, ModuleType):
            if value not in open_modules:
                used = tuple(vars(value)[name] for name in names if name in vars(value))
                self._add(used, names, (*open_modules, value))
        elif hasattr(value, COMPILED_FIELDS):
            cls = value if isinstance(value, type) else type(value)
            members = (getattr(member, "fget", member) for base in cls.__mro__ for member in vars(base).values())
            self._add(tuple(member for member in members if hasattr(member, COMPILED_FORM)), names, open_modules)
            if value is not cls:
                self._add(tuple(getattr(value, field) for field in getattr(cls, COMPILED_FIELDS)), names, open_modules)
        elif isinstance(value, tuple):
            self._hash(len(value), getattr(value, "_fields", None))
            for part in value:
                self._add(part, names, open_modules)
        elif isinstance(value, np.ndarray):
            self._hash(value.dtype, value.shape)
            self.digest.update(value.tobytes())
        elif callable(value):  # an intrinsic, a named tuple's class or an enumeration
            self._hash(getattr(value, "__name__", ""), getattr(value, "_fields", None), getattr(value, "messages", ()))
            self._add(tuple(value) if hasattr(value, "__members__") else (), names, open_modules)
        else:
            self._hash(value)


@cache
def _toolchain() -> bytes:
    """What all machine code depends on: the processor, Numba and this package."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return repr([binding.get_host_cpu_name(), numba.__version__, *map(Path.read_bytes, sources)]).encode()


def fingerprint(function: Callable[..., Any], options: object) -> str:
    """A key that changes whenever the function, compiled with these options, might give other machine code."""
    digest = CallGraph([function]).digest
    digest.update(_toolchain() + repr(options).encode())
    return digest.hexdigest()[:20]
