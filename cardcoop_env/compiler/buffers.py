"""Moving data between bit sets, records and the rows of output arrays, many bytes at a time.

Each function has a Python body, and after it an intrinsic: the instructions that compiled code runs in its place.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError

from cardcoop_env.compiler.bits import members, signed
from cardcoop_env.compiler.checks import check_argument, check_index, check_members
from cardcoop_env.compiler.intrinsics import BYTE, INT64, CallSite, blocks, expect_arrays, intrinsic, returns_none
from cardcoop_env.compiler.records import Array, Row


def _byte_field(dimensions: int, result: Any) -> Callable[..., Any]:
    """A typer for an intrinsic whose first argument is an int8 field, with rows that fit in a bit set."""

    def check(field: Any, *rest: Any) -> Any:
        whole = isinstance(field, types.NestedArray) and field.dtype == types.int8 and field.ndim == dimensions
        if not whole or field.shape[-1] > 64:
            raise TypingError(f"expected a whole {dimensions}-d int8 field of a record, at most 64 wide, not {field}")
        return result

    return check


def _flags(bits: int, length: int) -> list[int]:
    return [int(bits) >> bit & 1 for bit in range(length)]


def write_bits(field: Row, bits: int) -> None:
    """Writes a bit set to an array field as flags: `field[n]` becomes 1 if n is a member, and otherwise 0.

    `field` is a whole one-dimensional int8 field of a record, at most 64 long, and not a slice of one. Every member
    must be less than its length. For example, `observe` shows a hand with `write_bits(seen.hand, game.hands[seat])`.
    """
    np.asarray(field)[:] = _flags(bits, len(field))


def write_row(field: Row, row: int, bits: int) -> None:
    """Like `write_bits`, for `field[row]` of a two-dimensional int8 field. The other rows stay as they are."""
    write_bits(np.asarray(field)[row], bits)


def read_bits(field: Row) -> int:
    """The bit set of the indices at which an array field is not zero. It is the reverse of `write_bits`.

    `field` is a whole one-dimensional int8 field of a record, at most 64 long.
    """
    return signed(sum(1 << int(bit) for bit in np.flatnonzero(np.asarray(field))))


def read_row(field: Row, row: int) -> int:
    """Like `read_bits`, for `field[row]` of a two-dimensional int8 field."""
    return read_bits(np.asarray(field)[row])


intrinsic(write_bits, _byte_field(1, types.none))(
    lambda call: call.unpack_bits(call.address(0), 0, call.types[0].shape[0], call.integer(1))
)
intrinsic(write_row, _byte_field(2, types.none))(
    lambda call: call.unpack_bits(call.address(0, row=1), 0, call.types[0].shape[1], call.integer(2))
)
intrinsic(read_bits, _byte_field(1, types.int64))(
    lambda call: call.pack_bits(call.address(0), 0, call.types[0].shape[0])
)
intrinsic(read_row, _byte_field(2, types.int64))(
    lambda call: call.pack_bits(call.address(0, row=1), 0, call.types[0].shape[1])
)


check_argument(write_bits, check_members, 1)
check_argument(write_row, check_index, 1)
check_argument(write_row, check_members, 2)
check_argument(read_row, check_index, 1)


def put(field: Row, bits: int, value: int) -> None:
    """Sets `field[n]` to `value` for each member n of a bit set, and leaves the other elements as they are.

    `field` is a whole one-dimensional int8 field of a record. A game's `locate` uses this to give all the cards of
    a pile their place.
    """
    for member in members(bits):
        field[member] = value


def _int8_field(field: Any, *rest: Any) -> Any:
    if not (isinstance(field, types.NestedArray) and field.dtype == types.int8 and field.ndim == 1):
        raise TypingError(f"expected a whole 1-d int8 field of a record, not {field}")
    return types.none


@intrinsic(put, _int8_field)
def _put(call: CallSite) -> None:
    # Each element is one lane of a vector. A lane takes the value if its bit is set, and otherwise keeps its own.
    builder, width = call.builder, min(call.types[0].shape[0], 64)
    lanes, indices = ir.VectorType(BYTE, width), ir.VectorType(ir.IntType(32), width)
    bytes_of_set = builder.bitcast(call.integer(1), ir.VectorType(BYTE, 8))
    own_byte = builder.shuffle_vector(bytes_of_set, bytes_of_set, indices([lane // 8 for lane in range(width)]))
    own_bit = builder.and_(own_byte, lanes([1 << lane % 8 for lane in range(width)]))
    value = builder.insert_element(lanes(None), builder.trunc(call.integer(2), BYTE), INT64(0))
    values, address = builder.shuffle_vector(value, value, indices(None)), call.pointer(call.address(0), 0, lanes)
    chosen = builder.select(builder.icmp_unsigned("!=", own_bit, lanes(None)), values, builder.load(address, align=1))
    builder.store(chosen, address, align=1)


check_argument(put, check_members, 1)


def copy_field(target: Row, source: Row) -> None:
    """Copies the array field `source` over `target`. The two may belong to different records.

    Both are whole fields, not slices, and have the same shape and element type.
    """
    np.asarray(target)[...] = source


def _same_fields(target: Any, source: Any) -> Any:
    if not isinstance(target, types.NestedArray) or target != source:
        raise TypingError(f"expected two whole fields of one shape and type, not {target} and {source}")
    return types.none


@intrinsic(copy_field, _same_fields)
def _copy_field(call: CallSite) -> None:
    size = call.types[0].nitems * call.types[0].dtype.bitwidth // 8
    cgutils.raw_memcpy(call.builder, call.address(0), call.address(1), INT64(size), 1)


def local_ints(length: int) -> Row:
    """A zeroed int64 array for use as scratch space in a rule, where `np.zeros` is not allowed.

    `length` is a number or a named constant, not an expression. The array lies on the stack, so it may be passed to
    other rules, but must never be returned.
    """
    return np.zeros(length, np.int64)


def local_floats(length: int) -> Array:
    """Like `local_ints`, but the elements are float64."""
    return np.zeros(length, np.float64)


def _local_array(call: CallSite) -> Any:
    length = call.types[0].literal_value
    return call.new_array(call.stack_memory(8 * length), length, 8)


def _of_constant_length(element: Any) -> Callable[[Any], Any]:
    def check(length: Any) -> Any:
        if not isinstance(length, types.IntegerLiteral):
            raise TypingError("the length of scratch space must be a number or a named constant, not an expression")
        return element[::1]

    return check


intrinsic(local_ints, _of_constant_length(types.int64))(_local_array)
intrinsic(local_floats, _of_constant_length(types.float64))(_local_array)


def local_record(dtype: np.dtype[Any]) -> Any:
    """A zeroed record for use as scratch space in a rule.

    `dtype` is a constant made outside the rule by `dtype_of`. The record lies on the stack, so it may be passed to
    other rules, but must never be returned.
    """
    return np.zeros(1, dtype)[0]


intrinsic(local_record, lambda dtype: dtype.dtype)(
    lambda call: call.builder.bitcast(call.stack_memory(call.result.size), call.context.get_value_type(call.result))
)


def open_row(rows: Array, row: int, dtype: np.dtype[Any], min_width: int) -> Any:
    """A zeroed all-int8 record to fill a row with. Call `close_row` once it is filled.

    `min_width` is a constant, and no row is narrower. The record may be wider than the row. Its fields past the end
    must be left alone, because in compiled code the record is the row itself.
    """
    return local_record(dtype)


def close_row(rows: Array, row: int, record: Any) -> None:
    """Stores the record that `open_row` gave. Compiled code has already written it in place."""
    rows[row] = np.frombuffer(record, np.int64)[: rows.shape[1]]


def store_record(record: Any, rows: Array, row: int, min_width: int) -> None:
    """Copies the start of an all-int8 record to a row, at least `min_width` wide."""
    close_row(rows, row, record)


def elements_of(record: Any) -> Array:
    """An all-int8 record from `local_record` or `open_row` as one array, through which it can be written."""
    elements: Array = record.base.view(np.int64)
    return elements


@intrinsic(elements_of, lambda record: types.NestedArray(types.int8, (record.size,)))
def _elements_of(call: CallSite) -> Any:
    return call.new_array(call.address(0), call.types[0].size, 1)


def is_within(record: Any, low: Array, high: Array, length: int) -> bool:
    """Whether the first `length` elements, a constant, of an all-int8 record lie within their int8 bounds."""
    return bool(
        (low[:length] <= elements_of(record)[:length]).all() & (elements_of(record)[:length] <= high[:length]).all()
    )


@intrinsic(is_within, expect_arrays({1: types.int8, 2: types.int8}, lambda *arguments: types.boolean))
def _is_within(call: CallSite) -> Any:
    builder, spans = call.builder, blocks(call.types[3].literal_value, 16)
    lanes, outside = ir.VectorType(BYTE, len(spans[0])), ir.VectorType(ir.IntType(1), len(spans[0]))(None)
    for span in spans:
        value, low, high = (builder.load(call.pointer(call.address(at), span.start, lanes), align=1) for at in range(3))
        beyond = builder.or_(builder.icmp_signed("<", value, low), builder.icmp_signed(">", value, high))
        outside = builder.or_(outside, beyond)
    return builder.icmp_unsigned("==", builder.bitcast(outside, flags := ir.IntType(len(spans[0]))), flags(0))


def load_record(record: Any, rows: Array, row: int, min_width: int) -> None:
    """Copies a row, at least `min_width` wide, to the start of an all-int8 record."""
    record.base.view(np.int64)[: rows.shape[1]] = rows[row]


def _in_two_parts(call: CallSite, rows: int, min_width: int, move: Callable[[Any, Any], None]) -> None:
    """Calls `move(offset, length)` for the first `min_width` bytes of a row, and again for any that remain.

    LLVM inlines a copy of constant length, so the usual row costs no call of `memcpy` or `memset`.
    """
    builder, constant = call.builder, INT64(call.types[min_width].literal_value)
    move(INT64(0), constant)
    with cgutils.if_unlikely(builder, builder.icmp_signed(">", call.width(rows), constant)):
        move(constant, builder.sub(call.width(rows), constant))


@intrinsic(open_row, expect_arrays({0: types.int8}, lambda rows, row, dtype, min_width: dtype.dtype))
def _open_row(call: CallSite) -> Any:
    builder, address = call.builder, call.address(0, row=1)
    _in_two_parts(call, 0, 3, lambda offset, length: cgutils.memset(builder, builder.gep(address, [offset]), length, 0))
    return builder.bitcast(address, call.context.get_value_type(call.result))


intrinsic(close_row, returns_none)(lambda call: None)


def _copy_row(call: CallSite, to_record: bool) -> None:
    builder, ends = call.builder, (call.address(0), call.address(1, row=2))

    def copy(offset: Any, length: Any) -> None:
        cgutils.raw_memcpy(builder, *(builder.gep(end, [offset]) for end in ends[:: 1 if to_record else -1]), length, 1)

    _in_two_parts(call, 1, 3, copy)


intrinsic(load_record, expect_arrays({1: types.int8}))(lambda call: _copy_row(call, to_record=True))
intrinsic(store_record, expect_arrays({1: types.int8}))(lambda call: _copy_row(call, to_record=False))


def store_mask(masks: Array, row: int, legal: Row, actions: int) -> None:
    """Fills a row of int8 masks from the words of a set of moves. `actions` is a constant."""
    masks[row] = np.unpackbits(np.asarray(legal).view(np.uint8), count=actions, bitorder="little")


def write_set(elements: Array, start: int, words: Any, length: int) -> None:
    """Writes a set, held in an array of words, as `length` flags from `elements[start]` on. `length` is a constant."""
    elements[start : start + length] = np.unpackbits(np.asarray(words).view(np.uint8), count=length, bitorder="little")


def load_mask(legal: Row, masks: Array, row: int, actions: int) -> None:
    """The reverse of `store_mask`."""
    for start in range(0, actions, 64):
        legal[start // 64] = read_bits(masks[row, start : start + 64])


def _unpack_words(call: CallSite) -> None:
    length, flags, words = call.types[3].literal_value, call.address(0, row=1), call.address(2)
    for start in range(0, length, 64):
        bits = call.builder.load(call.pointer(words, start // 8, INT64))
        call.unpack_bits(flags, start, min(64, length - start), bits)


intrinsic(store_mask, expect_arrays({0: types.int8, 2: types.int64}))(_unpack_words)
intrinsic(write_set, expect_arrays({0: types.int8, 2: types.int64}))(_unpack_words)


@intrinsic(load_mask, expect_arrays({0: types.int64, 1: types.int8}))
def _load_mask(call: CallSite) -> None:
    actions, mask, legal = call.types[3].literal_value, call.address(1, row=2), call.address(0)
    for start in range(0, actions, 64):
        call.builder.store(
            call.pack_bits(mask, start, min(64, actions - start)), call.pointer(legal, start // 8, INT64)
        )


def assume_no_aliasing() -> None:
    """Promises that the calling function's arrays do not overlap, as `restrict` does in C.

    Without it, LLVM must assume that a write to an observation may have changed the game, and load the game again.
    """


@intrinsic(assume_no_aliasing, returns_none)
def _assume_no_aliasing(call: CallSite) -> None:
    for argument in call.builder.function.args:
        if isinstance(argument.type, ir.PointerType):
            argument.add_attribute("noalias")
