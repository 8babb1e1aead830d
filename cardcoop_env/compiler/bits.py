"""Bit sets: sets of the numbers 0 to 63, held in one integer. For example, `0b10110` is the set {1, 2, 4}.

Each function has a Python body, and after it the instructions that compiled code runs in its place.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types, uint64
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model, type_callable

from cardcoop_env.compiler.jit import compiled_form, rule

_WORD = (1 << 64) - 1


def signed(word: int) -> int:
    """A Python integer wrapped into an int64, as compiled arithmetic does by itself."""
    return ((word + (1 << 63)) & _WORD) - (1 << 63)


def count(bits: int) -> int:
    """The number of members of a bit set, such as the cards in a hand. `count(0b10110)` is 3."""
    return (int(bits) & _WORD).bit_count()


def lowest(bits: int) -> int:
    """The lowest member of a bit set, or 64 if it is empty. `lowest(0b10110)` is 1."""
    return (int(bits) & -int(bits)).bit_length() - 1 if bits else 64


def highest(bits: int) -> int:
    """The highest member of a bit set, or -1 if it is empty. `highest(0b10110)` is 4."""
    return (int(bits) & _WORD).bit_length() - 1


def members(bits: int) -> Iterator[int]:
    """Iterates over the members of a bit set, lowest first. `members(0b10110)` gives 1, 2 and 4.

    A bit set is an integer in which bit n is 1 if n, from 0 to 63, is a member. Rules keep hands and piles that way,
    and loop over one with `for card in members(hand)`.
    """
    remaining = int(bits) & _WORD
    while remaining:
        yield lowest(remaining)
        remaining &= remaining - 1


def nth(bits: int, index: int) -> int:
    """The member of a bit set at this index, counted from 0 at the lowest. `nth(0b10110, 2)` is 4.

    The index must be less than `count(bits)`. Compiled code does not check that.
    """
    return list(members(bits))[index]


@rule
def has(bits: int, member: int) -> bool:
    """Whether a bit set contains `member`, which must be from 0 to 63. `has(0b10110, 2)` is true."""
    return (bits >> member) & 1 != 0


def _unary_intrinsic(plain: Any, emit: Any) -> None:
    """Compiles calls of `plain` straight to the instructions that `emit` writes for an int64."""
    type_callable(plain)(lambda context: lambda bits: types.int64 if isinstance(bits, types.Integer) else None)

    @lower_builtin(plain, types.Integer)
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, context.cast(builder, arguments[0], signature.args[0], types.int64))


_unary_intrinsic(count, lambda builder, bits: builder.ctpop(bits))
_unary_intrinsic(lowest, lambda builder, bits: builder.cttz(bits, cgutils.false_bit))
_unary_intrinsic(highest, lambda builder, bits: builder.sub(bits.type(63), builder.ctlz(bits, cgutils.false_bit)))


def _count_by_byte(bits: int) -> int:
    """The word in which each byte is replaced by the number of its members."""
    return int(np.bitwise_count(np.array([bits], np.int64).view(np.uint8)).view(np.int64)[0])


def _emit_count_by_byte(builder: Any, bits: Any) -> Any:
    lanes = ir.VectorType(ir.IntType(8), 8)
    count_lanes = cgutils.get_or_insert_function(builder.module, ir.FunctionType(lanes, [lanes]), "llvm.ctpop.v8i8")
    return builder.bitcast(builder.call(count_lanes, [builder.bitcast(bits, lanes)]), bits.type)


_unary_intrinsic(_count_by_byte, _emit_count_by_byte)

# Entry 8 * b + n is the n-th member of the byte b.
_NTH_IN_BYTE = np.array([([*members(byte)] + [0] * 8)[:8] for byte in range(256)], np.uint8).ravel()


@compiled_form(nth)
def _nth(bits: int, index: int) -> int:
    # Sum the bits of each byte, find the byte where the running sum passes `index`, and look inside that byte.
    ones, highs, word = uint64(0x0101010101010101), uint64(0x8080808080808080), uint64(bits)
    sums = uint64(_count_by_byte(bits)) * ones
    passed = (((uint64(index) * ones | highs) - sums) & highs) >> uint64(7)
    shift = ((passed * ones) >> uint64(53)) & uint64(56)
    within = (uint64(index) - ((sums << uint64(8)) >> shift)) & uint64(7)
    return int(np.int64(shift) + _NTH_IN_BYTE[((word >> shift) & uint64(255)) * uint64(8) + within])


class _MembersIterator(types.SimpleIteratorType):
    """The type of the iterator that `members` gives in compiled code, where a generator would be too slow."""

    def __init__(self) -> None:
        super().__init__("members", types.int64)


@register_model(_MembersIterator)
class _MembersIteratorModel(models.StructModel):
    def __init__(self, manager: Any, iterator_type: Any) -> None:
        super().__init__(manager, iterator_type, [("remaining", types.EphemeralPointer(types.int64))])


@type_callable(members)
def _type_members(context: Any) -> Any:
    return lambda bits: _MembersIterator() if isinstance(bits, types.Integer) else None


@lower_builtin(members, types.Integer)
def _start_members(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    iterator = cgutils.create_struct_proxy(signature.return_type)(context, builder)
    bits = context.cast(builder, arguments[0], signature.args[0], types.int64)
    iterator.remaining = cgutils.alloca_once_value(builder, bits)
    return iterator._getvalue()


@lower_builtin("iternext", _MembersIterator)
@iternext_impl(RefType.UNTRACKED)
def _next_member(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    iterator = cgutils.create_struct_proxy(signature.args[0])(context, builder, value=arguments[0])
    bits = builder.load(iterator.remaining)
    result.set_valid(builder.icmp_unsigned("!=", bits, bits.type(0)))
    result.yield_(builder.cttz(bits, cgutils.false_bit))
    builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), iterator.remaining)
