"""Arithmetic on whole rows of float32, in vector registers. Uncompiled, a vector is a NumPy array."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import float32, types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from cardcoop_env.compiler.intrinsics import CallSite, expect_arrays, intrinsic
from cardcoop_env.compiler.records import Array

FLOAT, INT32 = ir.FloatType(), ir.IntType(32)


class _Vector(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"vector of {width}")
        self.lanes = ir.VectorType(FLOAT, width)


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.lanes)


def zero_vector(width: int) -> Array:
    """A vector of zeros. `width` must be a constant.

    A vector is a value that compiled code keeps in registers. It has `+`, `-` and `*`, with a number or with another
    vector of its width. One that a loop carries along is fastest if its width is a power of two, up to 32.
    """
    return np.zeros(width, np.float32)


def load_vector(rows: Array, row: int, width: int) -> Array:
    """The first `width` elements, a constant, of a row of a float32 array. They must lie next to each other."""
    return np.array(rows[row, :width])


def store_vector(rows: Array, row: int, vector: Array) -> None:
    """The reverse of `load_vector`."""
    rows[row, : len(vector)] = vector


def vector_sum(vector: Array) -> float:
    """The sum of a vector's elements, which are added in any order."""
    return float(vector.sum())


def where_positive(tested: Array, vector: Array) -> Array:
    """The vector, with zeros wherever `tested` is 0 or less. This is both a ReLU and its gradient."""
    return np.where(tested <= 0, np.float32(0), vector)


def _of_width(width: Any) -> _Vector:
    if not isinstance(width, types.IntegerLiteral):
        raise TypingError("the width of a vector must be a number or a named constant, not an expression")
    return _Vector(width.literal_value)


def _vector_type(*arguments: Any) -> _Vector:
    if len(set(arguments)) > 1 or not isinstance(first := arguments[0], _Vector):
        raise TypingError(f"expected vectors of one width, not {', '.join(map(str, arguments))}")
    return first


@intrinsic(zero_vector, _of_width)
def _zero_vector(call: CallSite) -> Any:
    return call.result.lanes(None)


@intrinsic(load_vector, expect_arrays({0: float32}, lambda rows, row, width: _of_width(width)))
def _load_vector(call: CallSite) -> Any:
    return call.builder.load(call.pointer(call.address(0, row=1), 0, call.result.lanes), align=4)


@intrinsic(store_vector, expect_arrays({0: float32}))
def _store_vector(call: CallSite) -> None:
    call.builder.store(call.values[2], call.pointer(call.address(0, row=1), 0, call.types[2].lanes), align=4)


def _element_type(vector: Any) -> Any:
    _vector_type(vector)
    return float32


@intrinsic(vector_sum, _element_type)
def _vector_sum(call: CallSite) -> Any:
    lanes = call.types[0].lanes
    name, kind = f"llvm.vector.reduce.fadd.v{lanes.count}f32", ir.FunctionType(FLOAT, [FLOAT, lanes])
    reduce = cgutils.get_or_insert_function(call.builder.module, kind, name)
    return call.builder.call(reduce, [FLOAT(-0.0), call.values[0]], fastmath=["reassoc"])


@intrinsic(where_positive, _vector_type)
def _where_positive(call: CallSite) -> Any:
    zeros = call.result.lanes(None)
    return call.builder.select(call.builder.fcmp_ordered("<=", call.values[0], zeros), zeros, call.values[1])


def _operand(call: CallSite, position: int) -> Any:
    """An argument as a vector. A number is repeated in every lane."""
    if isinstance(call.types[position], _Vector):
        return call.values[position]
    builder, lanes = call.builder, call.result.lanes
    number = call.context.cast(builder, call.values[position], call.types[position], float32)
    first = builder.insert_element(lanes(None), number, INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT32, lanes.count)(None))


def _add_operator(operation: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    class Typing(AbstractTemplate):
        key = operation

        def generic(self, arguments: Any, keywords: Any) -> Any:
            others = [argument for argument in arguments if not isinstance(argument, types.Number)]
            return others[0](*arguments) if len(set(others)) == 1 and isinstance(others[0], _Vector) else None

    infer_global(operation, types.Function(Typing))

    @lower_builtin(operation, _Vector, _Vector)
    @lower_builtin(operation, _Vector, types.Number)
    @lower_builtin(operation, types.Number, _Vector)
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        call = CallSite(context, builder, signature, values)
        return instruction(builder, _operand(call, 0), _operand(call, 1), flags=["contract"])


_add_operator(operator.add, ir.IRBuilder.fadd)
_add_operator(operator.sub, ir.IRBuilder.fsub)
_add_operator(operator.mul, ir.IRBuilder.fmul)
