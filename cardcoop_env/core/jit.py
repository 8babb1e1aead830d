"""How plain functions become compiled code. With `NUMBA_DISABLE_JIT=1` they all stay plain."""

import hashlib
import sys
import uuid
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding
from numba.extending import overload, register_jitable

from cardcoop_env.core.sources import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILED = not numba.config.DISABLE_JIT

# Without Numba's runtime nothing can allocate, and no array's references are counted.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}


def _stamp(function: Callable[..., Any]) -> str:
    """Identifies a function's code. It is taken at import, so that it describes what was loaded."""
    if "stamp" not in vars(function):
        module = sys.modules.get(function.__module__)
        # Code typed into a notebook has no file to watch, so it must never be found in the cache.
        digest = source_digest(module) if module and getattr(module, "__file__", None) else uuid.uuid4().hex
        vars(function)["stamp"] = f"{function.__module__}.{function.__qualname__}:{digest}"
    return str(vars(function)["stamp"])


def rule(function: Function) -> Function:
    """Lets compiled code call the function, which is inlined there. Python can still call it too."""
    _stamp(function)
    return cast(Function, register_jitable(**_INNER)(function))


def compiled_form(plain: Callable[..., Any]) -> Callable[[Function], Function]:
    """Compiled code runs the decorated function wherever it calls `plain`."""

    def register(compiled: Function) -> Function:
        overload(plain, jit_options=_INNER, strict=False)(lambda *arguments: compiled)
        return compiled

    return register


def driver(*parts: object) -> Callable[[Function], Function]:
    """Compiles a loop on first use and keeps it on disk. `parts` is all that the loop closes over.

    The digest goes into the function's name, so each build has cache files and symbols of its own: edits take
    effect, and processes that compile at the same time cannot overwrite each other's entries with other code.
    """

    def build(function: Function) -> Function:
        described = [_stamp(part) if callable(part) else repr(part) for part in (function, *parts)]
        machine = [binding.get_host_cpu_name(), numba.__version__]
        digest = hashlib.sha256(repr(described + machine).encode()).hexdigest()[:20]
        function.__qualname__ = f"{function.__name__}_{digest}"
        try:
            return cast(Function, numba.njit(**_OPTIONS, nogil=True, cache=True)(function))
        except RuntimeError:  # Numba found no folder that it may write to
            return cast(Function, numba.njit(**_OPTIONS, nogil=True)(function))

    return build
