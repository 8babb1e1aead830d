"""How plain functions become compiled code. With `NUMBA_DISABLE_JIT=1` they all stay plain."""

import gc
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core.caching import FunctionCache
from numba.core.compiler import Flags, compile_extra
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import AbstractTemplate, fold_arguments, infer_global
from numba.extending import lower_builtin

from cardcoop_env.compiler.checks import CheckingPipeline
from cardcoop_env.compiler.comprehensions import keep_source, with_loops
from cardcoop_env.compiler.errors import explain, failures
from cardcoop_env.compiler.fingerprints import COMPILED_FORM, fingerprint
from cardcoop_env.compiler.pipeline import Pipeline

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILED = not numba.config.DISABLE_JIT

# Without Numba's runtime nothing can allocate, and no array's references are counted.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_PIPELINES = {False: Pipeline, True: CheckingPipeline}
_RULE = {"nopython": True, "no_cpython_wrapper": True}
_unchecked: set[Callable[..., Any]] = set()
_not_inlined: set[Callable[..., Any]] = set()


@cache
def _compile_rule(function: Callable[..., Any], argument_types: tuple[Any, ...], checked: bool) -> Any:
    """All callers share the result. With Numba's `overload`, callers whose options differ would each compile it."""
    flags, inlined = Flags(), function not in _not_inlined
    cpu_target.options.parse_as_flags(flags, _OPTIONS | _RULE | {"boundscheck": checked, "forceinline": inlined})
    flags.no_compile = True
    contexts, pipeline = (cpu_target.typing_context, cpu_target.target_context), _PIPELINES[checked]
    result = compile_extra(*contexts, _compilable(function), argument_types, None, flags, {}, pipeline_class=pipeline)
    if not inlined:
        result.library.get_function(result.fndesc.mangled_name).add_function_attribute("noinline")
    return result


@cache
def _compilable(function: Callable[..., Any]) -> Any:
    return with_loops(function, rule)


def _for_caller(plain: Callable[..., Any], argument_types: Any) -> Any:
    compiled = getattr(plain, COMPILED_FORM)
    checked = compiled not in _unchecked and bool(ConfigStack().top().boundscheck)
    return _compile_rule(compiled, tuple(argument_types), checked)


def signature_of(plain: Callable[..., Any], arguments: Any, keywords: Any = None) -> Any:
    """Compiles a rule for a call with arguments of these types, and gives its signature."""
    parameters = inspect.signature(getattr(plain, COMPILED_FORM))
    argument_types = fold_arguments(
        parameters,
        arguments,
        keywords or {},
        normal_handler=lambda index, parameter, given: given,
        default_handler=lambda index, parameter, default: types.Omitted(default),
        stararg_handler=lambda index, parameter, given: types.StarArgTuple(given),
    )
    return _for_caller(plain, argument_types).signature.replace(pysig=parameters)


def call_rule(context: Any, builder: Any, plain: Callable[..., Any], argument_types: Any, values: Any) -> Any:
    """Emits a call of a rule."""
    callee = _for_caller(plain, argument_types)
    context.add_linking_libs([callee.library])
    return context.call_internal(builder, callee.fndesc, callee.signature, values)


def compiled_form(plain: Callable[..., Any]) -> Callable[[Function], Function]:
    """Makes compiled code run the decorated function wherever it calls `plain`.

    It is compiled with bounds checks for a caller that has them, and without for one that has not.
    """

    def register(compiled: Function) -> Function:
        class Typing(AbstractTemplate):
            key = plain

            def generic(self, arguments: Any, keywords: Any) -> Any:
                return signature_of(plain, arguments, keywords)

        infer_global(plain, types.Function(Typing))

        @lower_builtin(plain, types.VarArg(types.Any))
        def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return call_rule(context, builder, plain, signature.args, values)

        setattr(plain, COMPILED_FORM, compiled)
        keep_source(compiled)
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


def trusted(function: Function) -> Function:
    """A rule of our own that is never compiled with checks, and nor is what it calls. Its callers make the checks."""
    _unchecked.add(function)
    return rule(function)


def subroutine(function: Function) -> Function:
    """A trusted rule that is long or seldom run. A copy at every call would only make compiling slow."""
    _not_inlined.add(function)
    return trusted(function)


def is_trusted(function: object) -> bool:
    return function in _unchecked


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


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Compiling makes millions of objects that it keeps, and the garbage collector would go through them many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _attach_environments(compiled: Any) -> None:
    """A rule that calls `print` reaches Python through its environment, which only now has a place in memory."""
    for environment in compiled._find_referenced_environments():
        compiled.library.codegen.set_env(environment.env_name, environment)


def driver(checked: bool = False, releases_gil: bool = True) -> Callable[[Function], Function]:
    """A decorator for a loop that Python calls. It is compiled on first use, and cached on disk.

    Its fingerprint goes into the function's name, so each build has cache files and symbols of its own: edits take
    effect, and processes that compile at the same time cannot overwrite each other's entries with other code.
    """

    def build(function: Function) -> Function:
        if not COMPILED:
            return function
        function.__qualname__ = f"{function.__name__}_{fingerprint(function, (checked, releases_gil))}"
        options = {"boundscheck": checked, "pipeline_class": _PIPELINES[checked], "nogil": releases_gil}
        loop = numba.njit(**_OPTIONS, **options)(function)
        with suppress(RuntimeError):  # Numba found no folder that it may write to
            loop._cache = _BestEffortCache(function)
        compile_for = loop._compile_for_args

        def compile_or_explain(*arguments: Any) -> Any:
            with global_compiler_lock, _collector_paused():
                failures.clear()
                try:
                    machine_code = compile_for(*arguments)
                except Exception as error:
                    raise (failures or [explain(loop.py_func, error)])[0] from None
                for compiled in loop.overloads.values():
                    _attach_environments(compiled)
                return machine_code

        loop._compile_for_args = compile_or_explain
        return cast(Function, loop)

    return build


def entry_point(loop: Any, *examples: Any) -> Callable[..., Any]:
    """A driver's machine code for arguments of the examples' types. It must never be given any others.

    Numba's test of the types takes longer than one step of a game, and this call skips it.
    """
    return cast(Callable[..., Any], loop._compile_for_args(*examples) if COMPILED else loop)
