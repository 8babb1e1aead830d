"""How plain functions become compiled code. With `NUMBA_DISABLE_JIT=1` they all stay plain."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.targetconfig import ConfigStack
from numba.extending import overload

from cardcoop_env.compiler.checks import CheckingCompiler
from cardcoop_env.compiler.errors import explain, failures
from cardcoop_env.compiler.fingerprints import COMPILED_FORM, fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILED = not numba.config.DISABLE_JIT

# Without Numba's runtime nothing can allocate, and no array's references are counted.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
_CHECKED = {"boundscheck": True, "pipeline_class": CheckingCompiler}


def compiled_form(plain: Callable[..., Any]) -> Callable[[Function], Function]:
    """Makes compiled code run the decorated function wherever it calls `plain`.

    It is compiled with bounds checks for a caller that has them, and without for one that has not.
    """

    def register(compiled: Function) -> Function:
        def for_checked_callers(*arguments: Any, **keywords: Any) -> Function | None:
            return compiled if ConfigStack().top().boundscheck else None

        def for_other_callers(*arguments: Any, **keywords: Any) -> Function | None:
            return None if ConfigStack().top().boundscheck else compiled

        overload(plain, jit_options=_INNER | _CHECKED, strict=False)(for_checked_callers)
        overload(plain, jit_options=_INNER, strict=False)(for_other_callers)
        setattr(plain, COMPILED_FORM, compiled)
        return compiled

    return register


def rule(function: Function) -> Function:
    """A decorator for a game's rules, and for every function that they call, so that Numba can compile them.

    The function itself is returned, and Python can still call it. In compiled code it is inlined into its caller, so
    it cannot recurse. It works on numbers, tuples, records and arrays, and cannot make lists, strings or arrays:
    `local_ints`, `local_floats` and `local_record` give scratch space.

    ```python
    @rule
    def holds_an_ace(game: Table, seat: int) -> bool:
        return game.hands[seat] & ACES != 0
    ```
    """
    return compiled_form(function)(function)


def is_rule(function: object) -> bool:
    return hasattr(function, COMPILED_FORM)


class _BestEffortCache(FunctionCache):
    """A cache is only a saving, so a damaged file is compiled anew and a full disk is no error."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return signature, codegen.magic_tuple()  # the fingerprint in the file's name covers the code


def driver(checked: bool = False, releases_gil: bool = True) -> Callable[[Function], Function]:
    """A decorator for a loop that Python calls. It is compiled on first use, and cached on disk.

    Its fingerprint goes into the function's name, so each build has cache files and symbols of its own: edits take
    effect, and processes that compile at the same time cannot overwrite each other's entries with other code.
    """

    def build(function: Function) -> Function:
        if not COMPILED:
            return function
        function.__qualname__ = f"{function.__name__}_{fingerprint(function, (checked, releases_gil))}"
        loop = numba.njit(**_OPTIONS, **_CHECKED if checked else {}, nogil=releases_gil)(function)
        with suppress(RuntimeError):  # Numba found no folder that it may write to
            loop._cache = _BestEffortCache(function)
        compile_for = loop._compile_for_args

        def compile_or_explain(*arguments: Any) -> Any:
            with global_compiler_lock:
                failures.clear()
                try:
                    return compile_for(*arguments)
                except Exception as error:
                    raise (failures or [explain(loop.py_func, error)])[0] from None

        loop._compile_for_args = compile_or_explain
        return cast(Function, loop)

    return build
