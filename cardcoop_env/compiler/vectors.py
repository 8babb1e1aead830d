"""Arithmetic on whole rows of float32, in vector registers."""

from llvmlite import ir
from numba import float32

from cardcoop_env.compiler.intrinsics import CallSite, expect_arrays, intrinsic
from cardcoop_env.compiler.records import Array


def add_scaled(target: Array, row: int, source: Array, other_row: int, weight: float, width: int) -> None:
    """Adds a weighted row of `source` to a row of `target`. `width`, the length of both, must be a constant."""
    target[row] += weight * source[other_row]


@intrinsic(add_scaled, expect_arrays({0: float32, 2: float32}))
def _emit_add_scaled(call: CallSite) -> None:
    builder, width = call.builder, call.types[5].literal_value
    lanes = ir.VectorType(ir.FloatType(), width)
    target, source = (call.pointer(call.address(at, row=at + 1), 0, lanes) for at in (0, 2))
    factor = call.context.cast(builder, call.values[4], call.types[4], float32)
    weight = builder.insert_element(lanes(None), factor, ir.IntType(32)(0))
    weights = builder.shuffle_vector(weight, weight, ir.VectorType(ir.IntType(32), width)(None))
    scaled = builder.fmul(weights, builder.load(source, align=4), flags=["contract"])
    builder.store(builder.fadd(builder.load(target, align=4), scaled, flags=["contract"]), target, align=4)
