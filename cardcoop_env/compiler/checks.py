"""Bounds checks: a compiler pass that checks every index, every shift and every store into a small integer.

A failed check names the field and the line. Numba's own says only that some index was wrong, and lets -1 pass for the
last element.
"""

from collections.abc import Callable, Iterator
from operator import ilshift, irshift, lshift, rshift
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.untyped_passes import IRProcessing

from cardcoop_env.compiler.errors import BoundsError, RulesError, record_failure
from cardcoop_env.compiler.intrinsics import INT64, CallSite, intrinsic, returns_none
from cardcoop_env.compiler.pipeline import Pipeline

Check = Callable[..., None]
_ARGUMENT_CHECKS: dict[Callable[..., Any], list[tuple[Check, int]]] = {}


def _raise_if(call: CallSite, failed: Any, kind: type[Exception], message: str) -> None:
    with cgutils.if_unlikely(call.builder, failed):
        call.context.call_conv.return_user_exc(call.builder, kind, (message,))


def require(condition: bool, message: str) -> None:
    """An assertion for rules: raises a `RulesError` with this message unless the condition holds.

    `message` is a string literal. The assertion is compiled out of a game whose spec says `checked=False`.
    """
    if not condition:
        raise RulesError(message)


@intrinsic(require, returns_none)
def _require(call: CallSite) -> None:
    if call.context.enable_boundscheck:
        holds = call.context.cast(call.builder, call.values[0], call.types[0], types.boolean)
        _raise_if(call, call.builder.not_(holds), RulesError, call.types[1].literal_value)


def raiser(messages: tuple[str, ...]) -> Callable[[int], None]:
    """A function, for compiled code too, that raises a `BoundsError` with the n-th message."""

    def fail(index: int) -> None:
        raise BoundsError(messages[index])

    @intrinsic(fail, returns_none)
    def _fail(call: CallSite) -> None:
        for index, message in enumerate(messages):
            _raise_if(call, call.builder.icmp_signed("==", call.integer(0), INT64(index)), BoundsError, message)

    vars(fail)["messages"] = messages  # so that the fingerprint of a caller covers them
    return fail


def _check(emit: Callable[[CallSite, str], None]) -> Check:
    """Makes a check that exists only in compiled code. Its last argument is the field and line, for the message."""

    def check(*arguments: Any) -> None:
        pass

    intrinsic(check, returns_none)(lambda call: emit(call, call.types[-1].literal_value))
    return check


@_check
def check_index(call: CallSite, place: str) -> None:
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
def check_members(call: CallSite, place: str) -> None:
    if (length := call.types[0].shape[-1]) < 64:
        outside = call.builder.icmp_unsigned(">=", call.integer(1), INT64(1 << length))
        _raise_if(call, outside, BoundsError, f"a set has a member out of range for {place}; its length is {length}")


def _check_fits(call: CallSite, stored: Any, place: str) -> None:
    if isinstance(stored, types.Integer) and stored.bitwidth < 64 and isinstance(call.types[1], types.Integer):
        limits, builder = np.iinfo(stored.name), call.builder
        above_least = builder.sub(call.integer(1), INT64(limits.min))
        outside = builder.icmp_unsigned(">", above_least, INT64(limits.max - limits.min))
        _raise_if(call, outside, BoundsError, f"a value does not fit {place}; it holds {limits.min} to {limits.max}")


@_check
def _check_element(call: CallSite, place: str) -> None:
    if isinstance(call.types[0], types.Array):
        _check_fits(call, call.types[0].dtype, place)


@_check
def _check_field(call: CallSite, place: str) -> None:
    record, name = call.types[0], call.types[2].literal_value
    if isinstance(record, types.Record) and name in record.fields:
        _check_fits(call, record.typeof(name), place)


@_check
def _check_shift(call: CallSite, place: str) -> None:
    if isinstance(call.types[0], types.Integer):
        outside = call.builder.icmp_unsigned(">=", call.integer(0), INT64(64))
        _raise_if(call, outside, BoundsError, f"a shift is not from 0 to 63, the members that a set can have, {place}")


def check_argument(function: Callable[..., Any], check: Check, argument: int) -> None:
    """Registers a check to run before each call of the function. It is given argument 0, an array, and `argument`."""
    _ARGUMENT_CHECKS.setdefault(function, []).append((check, argument))


def _name_of(func_ir: Any, variable: Any) -> str:
    """What the author called a variable of Numba's intermediate representation."""
    source = guard(get_definition, func_ir, variable)
    if isinstance(source, ir.Expr) and source.op == "getattr":
        return str(source.attr)
    if isinstance(source, ir.Expr) and source.op == "getitem":
        return _name_of(func_ir, source.value)
    return str(source.name if isinstance(source, ir.Global | ir.FreeVar) else variable.name)


def _global_value(func_ir: Any, variable: Any) -> Any:
    """The object that a variable stands for, if it is a global, a closure's variable or an attribute of one."""
    source = guard(get_definition, func_ir, variable)
    if isinstance(source, ir.Expr) and source.op == "getattr":
        return getattr(_global_value(func_ir, source.value), source.attr, None)
    return source.value if isinstance(source, ir.Global | ir.FreeVar) else None


def _checks_before(func_ir: Any, statement: Any) -> Iterator[tuple[Any, ...]]:
    """Each check that the statement needs, with its arguments."""
    line = f"in {func_ir.func_id.func_name} ({statement.loc.filename}, line {statement.loc.line})"

    def place(variable: Any) -> str:
        return f"`{_name_of(func_ir, variable)}` {line}"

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
        elif expression.op == "call" and callable(function := _global_value(func_ir, expression.func)):
            for check, argument in _ARGUMENT_CHECKS.get(function, ()):
                yield check, expression.args[0], expression.args[argument], place(expression.args[0])


@register_pass(mutates_CFG=False, analysis_only=False)
class _InsertChecks(FunctionPass):
    _name = "cardcoop_insert_checks"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        func_ir = state.func_ir
        for block in func_ir.blocks.values():
            body: list[Any] = []

            def temporary(value: Any, at: Any, block: Any = block, body: list[Any] = body) -> Any:
                body.append(ir.Assign(value, block.scope.make_temp(at), at))
                return body[-1].target

            for statement in block.body:
                at = statement.loc
                for check, *arguments in _checks_before(func_ir, statement):
                    values = [temporary(ir.Const(one, at), at) if isinstance(one, str) else one for one in arguments]
                    temporary(ir.Expr.call(temporary(ir.Global("check", check, at), at), values, (), at), at)
                body.append(statement)
            block.body = body
        func_ir._definitions = build_definitions(func_ir.blocks)
        return True


class CheckingPipeline(Pipeline):
    """The pipeline with the checks put in before types are inferred."""

    def define_pipelines(self) -> list[Any]:
        (passes,) = super().define_pipelines()
        passes.add_pass_after(_InsertChecks, IRProcessing)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        try:
            return super().compile_extra(function)
        except Exception as error:
            record_failure(function, error)
            raise
