"""Numba's pipeline, arranged so that slow work is done once.

By itself Numba optimises every function twice, with all that it calls, and then makes machine code of it. A rule is
only ever inlined, so here it is merely simplified, and waits as LLVM instructions for a driver to link it in.
"""

from functools import cache
from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.utils import OPERATORS_TO_BUILTINS


class _RuleLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager(opt=1)
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _DriverLibrary(_RuleLibrary):
    _finalize_final_module = JITCodeLibrary._finalize_final_module

    def _optimize_final_module(self) -> None:
        # Numba's other round of passes prunes reference counts, which a driver does not have.
        # LLVM unrolls a loop of constant length, and only the SLP vectoriser can then use vectors for it.
        passes, builder = self._codegen._module_pass_manager(slp_vectorize=True)
        passes.run(self._final_module, builder)


@cache
def _operator_signature(context: Any, operator: Any, operands: tuple[Any, ...]) -> Any:
    return context.resolve_function_type(operator, operands, {})


class _TypingContext:
    """Numba's typing context, with a memory for operators on numbers. Numba tries all their overloads at every use."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        on_numbers = all(isinstance(argument, types.Number | types.Boolean) for argument in arguments)
        if on_numbers and isinstance(function, types.Function) and function.typing_key in OPERATORS_TO_BUILTINS:
            return _operator_signature(self._context, function, tuple(arguments))
        return self._context.resolve_function_type(function, arguments, keywords)


class Pipeline(CompilerBase):
    """Compiles a rule if the flag `no_compile` is set, and otherwise a driver."""

    def define_pipelines(self) -> list[Any]:
        state = self.state
        library = _RuleLibrary if state.flags.no_compile else _DriverLibrary
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        state.typingctx = _TypingContext(state.typingctx)
        return [DefaultPassBuilder.define_nopython_pipeline(state)]
