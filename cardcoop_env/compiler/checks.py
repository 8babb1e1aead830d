"""Checked compilation: a pass that puts a test before each index, narrow store and shift, with a message that names it.

Numba's own bounds check says only that some index was wrong, and lets -1 pass for the last element.
"""

from collections.abc import Callable, Iterator
from operator import ilshift, irshift, lshift, rshift
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.untyped_passes import IRProcessing

from cardcoop_env.compiler.errors import BoundsError, RulesError, note_failure
from cardcoop_env.compiler.intrinsics import INT64, Call, emits, nothing

Check = Callable[..., None]
_VETTED: dict[Callable[..., Any], list[tuple[Check, int]]] = {}


def _raise_if(call: Call, failed: Any, kind: type[Exception], message: str) -> None:
    with cgutils.if_unlikely(call.builder, failed):
        call.context.call_conv.return_user_exc(call.builder, kind, (message,))


def require(condition: bool, message: str) -> None:
    """In checked code, raises a `RulesError` unless the condition holds. The message is written out in the call."""
    if not condition:
        raise RulesError(message)


@emits(require, nothing)
def _require(call: Call) -> None:
    if call.context.enable_boundscheck:
        holds = call.context.cast(call.builder, call.values[0], call.types[0], types.boolean)
        _raise_if(call, call.builder.not_(holds), RulesError, call.types[1].literal_value)


def raiser(messages: tuple[str, ...]) -> Callable[[int], None]:
    """A function, for compiled code too, that raises a `BoundsError` with the n-th message."""

    def fail(index: int) -> None:
        raise BoundsError(messages[index])

    @emits(fail, nothing)
    def _fail(call: Call) -> None:
        for index, message in enumerate(messages):
            _raise_if(call, call.builder.icmp_signed("==", call.integer(0), INT64(index)), BoundsError, message)

    vars(fail)["messages"] = messages
    return fail


def _check(emit: Callable[[Call, str], None]) -> Check:
    """A test that exists only in compiled code. Its last argument says which field and line it guards."""

    def check(*arguments: Any) -> None:
        pass

    emits(check, nothing)(lambda call: emit(call, call.types[-1].literal_value))
    return check


@_check
def check_index(call: Call, place: str) -> None:
    array, index = call.types[:2]
    if not isinstance(array, types.Array):
        return
    several = isinstance(index, types.BaseTuple)
    values = cgutils.unpack_tuple(call.builder, call.values[1]) if several else [call.values[1]]
    lengths = cgutils.unpack_tuple(call.builder, call.array(0).shape)
    shape = f"; its shape is {array.shape}" if isinstance(array, types.NestedArray) else ""
    for kind, value, length in zip(index if several else [index], values, lengths, strict=False):
        if isinstance(kind, types.Integer) and getattr(kind, "literal_value", 0) >= 0:
            outside = call.builder.icmp_unsigned(
                ">=", call.context.cast(call.builder, value, kind, types.int64), length
            )
            _raise_if(call, outside, BoundsError, f"an index is out of range for {place}{shape}")


@_check
def check_members(call: Call, place: str) -> None:
    if (length := call.types[0].shape[-1]) < 64:
        outside = call.builder.icmp_unsigned(">=", call.integer(1), INT64(1 << length))
        _raise_if(call, outside, BoundsError, f"a set has a member out of range for {place}; its length is {length}")


def _check_fits(call: Call, stored: Any, place: str) -> None:
    if isinstance(stored, types.Integer) and stored.bitwidth < 64 and isinstance(call.types[1], types.Integer):
        limits, builder = np.iinfo(stored.name), call.builder
        above_least = builder.sub(call.integer(1), INT64(limits.min))
        outside = builder.icmp_unsigned(">", above_least, INT64(limits.max - limits.min))
        _raise_if(call, outside, BoundsError, f"a value does not fit {place}; it holds {limits.min} to {limits.max}")


@_check
def _check_element(call: Call, place: str) -> None:
    if isinstance(call.types[0], types.Array):
        _check_fits(call, call.types[0].dtype, place)


@_check
def _check_field(call: Call, place: str) -> None:
    record, name = call.types[0], call.types[2].literal_value
    if isinstance(record, types.Record) and name in record.fields:
        _check_fits(call, record.typeof(name), place)


@_check
def _check_shift(call: Call, place: str) -> None:
    if isinstance(call.types[0], types.Integer):
        outside = call.builder.icmp_unsigned(">=", call.integer(0), INT64(64))
        _raise_if(call, outside, BoundsError, f"a shift is not from 0 to 63, the members that a set can have, {place}")


def vets(function: Callable[..., Any], check: Check, argument: int) -> None:
    """Before each call of the function, checks one of its arguments against the array that is its first."""
    _VETTED.setdefault(function, []).append((check, argument))


def _name_of(code: Any, variable: Any) -> str:
    source = guard(get_definition, code, variable)
    if isinstance(source, ir.Expr) and source.op == "getattr":
        return str(source.attr)
    if isinstance(source, ir.Expr) and source.op == "getitem":
        return _name_of(code, source.value)
    return str(source.name if isinstance(source, ir.Global | ir.FreeVar) else variable.name)


def _called(code: Any, variable: Any) -> Any:
    source = guard(get_definition, code, variable)
    if isinstance(source, ir.Expr) and source.op == "getattr":
        return getattr(_called(code, source.value), source.attr, None)
    return source.value if isinstance(source, ir.Global | ir.FreeVar) else None


def _checks_before(code: Any, statement: Any) -> Iterator[tuple[Any, ...]]:
    """Each check that the statement needs, with its arguments."""
    line = f"in {code.func_id.func_name} ({statement.loc.filename}, line {statement.loc.line})"

    def place(variable: Any) -> str:
        return f"`{_name_of(code, variable)}` {line}"

    if isinstance(statement, ir.SetItem):
        yield check_index, statement.target, statement.index, place(statement.target)
        yield _check_element, statement.target, statement.value, place(statement.target)
    elif isinstance(statement, ir.SetAttr):
        yield _check_field, statement.target, statement.value, statement.attr, f"`{statement.attr}` {line}"
    elif isinstance(statement, ir.Assign) and isinstance(expression := statement.value, ir.Expr):
        if expression.op == "getitem":
            yield check_index, expression.value, expression.index, place(expression.value)
        elif expression.op in ("binop", "inplace_binop") and expression.fn in (lshift, rshift, ilshift, irshift):
            yield _check_shift, expression.rhs, line
        elif expression.op == "call" and callable(function := _called(code, expression.func)):
            for check, argument in _VETTED.get(function, ()):
                yield check, expression.args[0], expression.args[argument], place(expression.args[0])


@register_pass(mutates_CFG=False, analysis_only=False)
class _InsertChecks(FunctionPass):
    _name = "cardcoop_insert_checks"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        for block in code.blocks.values():
            body: list[Any] = []

            def held(value: Any, at: Any, block: Any = block, body: list[Any] = body) -> Any:
                body.append(ir.Assign(value, block.scope.make_temp(at), at))
                return body[-1].target

            for statement in block.body:
                at = statement.loc
                for check, *arguments in _checks_before(code, statement):
                    values = [held(ir.Const(part, at), at) if isinstance(part, str) else part for part in arguments]
                    held(ir.Expr.call(held(ir.Global("check", check, at), at), values, (), at), at)
                body.append(statement)
            block.body = body
        code._definitions = build_definitions(code.blocks)
        return True


class CheckingCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_InsertChecks, IRProcessing)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        try:
            return super().compile_extra(function)
        except Exception as error:
            note_failure(function, error)
            raise
