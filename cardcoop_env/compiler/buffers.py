"""Moving data between bit sets, records and the rows of output arrays, many bytes at a time.

Each function is written plainly first. Compiled code runs the instructions given after it instead.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError

from cardcoop_env.compiler.bits import members, signed
from cardcoop_env.compiler.checks import check_index, check_members, vets
from cardcoop_env.compiler.intrinsics import BYTE, INT64, Call, blocks, emits, nothing, with_arrays
from cardcoop_env.compiler.records import Array, Row


def _byte_field(dimensions: int, result: Any) -> Callable[..., Any]:
    def check(field: Any, *rest: Any) -> Any:
        whole = isinstance(field, types.NestedArray) and field.dtype == types.int8 and field.ndim == dimensions
        if not whole or field.shape[-1] > 64:
            raise TypingError(f"expected a whole {dimensions}-d int8 field of a record, at most 64 wide, not {field}")
        return result

    return check


def _flags(bits: int, length: int) -> list[int]:
    return [int(bits) >> bit & 1 for bit in range(length)]


def write_bits(field: Row, bits: int) -> None:
    """Sets `field[n]` to whether n is in the set."""
    np.asarray(field)[:] = _flags(bits, len(field))


def write_row(field: Row, row: int, bits: int) -> None:
    """`write_bits` for one row of a two-dimensional field."""
    write_bits(np.asarray(field)[row], bits)


def read_bits(field: Row) -> int:
    """The set of the places where the field is not zero."""
    return signed(sum(1 << int(bit) for bit in np.flatnonzero(np.asarray(field))))


def read_row(field: Row, row: int) -> int:
    """`read_bits` for one row of a two-dimensional field."""
    return read_bits(np.asarray(field)[row])


emits(write_bits, _byte_field(1, types.none))(
    lambda call: call.spread(call.address(0), 0, call.types[0].shape[0], call.integer(1))
)
emits(write_row, _byte_field(2, types.none))(
    lambda call: call.spread(call.address(0, row=1), 0, call.types[0].shape[1], call.integer(2))
)
emits(read_bits, _byte_field(1, types.int64))(lambda call: call.gather(call.address(0), 0, call.types[0].shape[0]))
emits(read_row, _byte_field(2, types.int64))(
    lambda call: call.gather(call.address(0, row=1), 0, call.types[0].shape[1])
)


vets(write_bits, check_members, 1)
vets(write_row, check_index, 1)
vets(write_row, check_members, 2)
vets(read_row, check_index, 1)


def put(field: Row, bits: int, value: int) -> None:
    """Sets `field[n]` to the value for each n in the set."""
    for member in members(bits):
        field[member] = value


def _int8_field(field: Any, *rest: Any) -> Any:
    if not (isinstance(field, types.NestedArray) and field.dtype == types.int8 and field.ndim == 1):
        raise TypingError(f"expected a whole 1-d int8 field of a record, not {field}")
    return types.none


@emits(put, _int8_field)
def _put(call: Call) -> None:
    builder, width = call.builder, min(call.types[0].shape[0], 64)
    lanes, indices = ir.VectorType(BYTE, width), ir.VectorType(ir.IntType(32), width)
    bytes_of_set = builder.bitcast(call.integer(1), ir.VectorType(BYTE, 8))
    own_byte = builder.shuffle_vector(bytes_of_set, bytes_of_set, indices([lane // 8 for lane in range(width)]))
    own_bit = builder.and_(own_byte, lanes([1 << lane % 8 for lane in range(width)]))
    value = builder.insert_element(lanes(None), builder.trunc(call.integer(2), BYTE), INT64(0))
    values, address = builder.shuffle_vector(value, value, indices(None)), call.typed(call.address(0), 0, lanes)
    chosen = builder.select(builder.icmp_unsigned("!=", own_bit, lanes(None)), values, builder.load(address, align=1))
    builder.store(chosen, address, align=1)


vets(put, check_members, 1)


def copy_field(target: Row, source: Row) -> None:
    """Copies one whole array field to another of the same shape and type."""
    np.asarray(target)[...] = source


def _same_fields(target: Any, source: Any) -> Any:
    if not isinstance(target, types.NestedArray) or target != source:
        raise TypingError(f"expected two whole fields of one shape and type, not {target} and {source}")
    return types.none


@emits(copy_field, _same_fields)
def _copy_field(call: Call) -> None:
    size = call.types[0].nitems * call.types[0].dtype.bitwidth // 8
    cgutils.raw_memcpy(call.builder, call.address(0), call.address(1), INT64(size), 1)


def local_ints(length: int) -> Row:
    """Zeroed int64 scratch space of a constant length. Pass it to other functions, but never return it."""
    return np.zeros(length, np.int64)


def local_floats(length: int) -> Array:
    """Like `local_ints`, of float64."""
    return np.zeros(length, np.float64)


def _local_array(call: Call) -> Any:
    length = call.types[0].literal_value
    return call.new_array(call.zeroed(8 * length), length, 8)


def _of_constant_length(element: Any) -> Callable[[Any], Any]:
    def check(length: Any) -> Any:
        if not isinstance(length, types.IntegerLiteral):
            raise TypingError("the length of scratch space must be a number or a named constant, not an expression")
        return element[::1]

    return check


emits(local_ints, _of_constant_length(types.int64))(_local_array)
emits(local_floats, _of_constant_length(types.float64))(_local_array)


def local_record(dtype: np.dtype[Any]) -> Any:
    """A zeroed record that, like `local_ints`, must not be returned."""
    return np.zeros(1, dtype)[0]


emits(local_record, lambda dtype: dtype.dtype)(
    lambda call: call.builder.bitcast(call.zeroed(call.result.size), call.context.get_value_type(call.result))
)


def open_row(rows: Array, row: int, dtype: np.dtype[Any], least: int) -> Any:
    """A zeroed all-int8 record to fill a row with. Call `close_row` once it is filled.

    Rows are at least `least` wide, a constant. The record may be wider, and its fields past the row must be left
    alone, because in compiled code the record is the row itself.
    """
    return local_record(dtype)


def close_row(rows: Array, row: int, record: Any) -> None:
    rows[row] = np.frombuffer(record, np.int64)[: rows.shape[1]]


def store_record(record: Any, rows: Array, row: int, least: int) -> None:
    """Copies the start of an all-int8 record to a row, at least `least` wide."""
    close_row(rows, row, record)


def elements_of(record: Any) -> Array:
    """An all-int8 record as one array."""
    return np.frombuffer(record, np.int64)


@emits(elements_of, lambda record: types.NestedArray(types.int8, (record.size,)))
def _elements_of(call: Call) -> Any:
    return call.new_array(call.address(0), call.types[0].size, 1)


def is_within(record: Any, low: Array, high: Array, length: int) -> bool:
    """Whether the first `length` elements, a constant, of an all-int8 record lie within their int8 bounds."""
    return bool(
        (low[:length] <= elements_of(record)[:length]).all() & (elements_of(record)[:length] <= high[:length]).all()
    )


@emits(is_within, with_arrays({1: types.int8, 2: types.int8}, lambda *arguments: types.boolean))
def _is_within(call: Call) -> Any:
    builder, spans = call.builder, blocks(call.types[3].literal_value, 16)
    lanes, outside = ir.VectorType(BYTE, len(spans[0])), ir.VectorType(ir.IntType(1), len(spans[0]))(None)
    for span in spans:
        value, low, high = (builder.load(call.typed(call.address(at), span.start, lanes), align=1) for at in range(3))
        beyond = builder.or_(builder.icmp_signed("<", value, low), builder.icmp_signed(">", value, high))
        outside = builder.or_(outside, beyond)
    return builder.icmp_unsigned("==", builder.bitcast(outside, flags := ir.IntType(len(spans[0]))), flags(0))


def load_record(record: Any, rows: Array, row: int, least: int) -> None:
    """Copies a row, at least `least` wide, to the start of an all-int8 record."""
    record.base.view(np.int64)[: rows.shape[1]] = rows[row]


def _in_two_parts(call: Call, rows: int, least: int, move: Callable[[Any, Any], None]) -> None:
    """Calls `move(offset, length)` for a row's constant part, which needs no library call, and for any rest."""
    builder, constant = call.builder, INT64(call.types[least].literal_value)
    move(INT64(0), constant)
    with cgutils.if_unlikely(builder, builder.icmp_signed(">", call.width(rows), constant)):
        move(constant, builder.sub(call.width(rows), constant))


@emits(open_row, with_arrays({0: types.int8}, lambda rows, row, dtype, least: dtype.dtype))
def _open_row(call: Call) -> Any:
    builder, address = call.builder, call.address(0, row=1)
    _in_two_parts(call, 0, 3, lambda offset, length: cgutils.memset(builder, builder.gep(address, [offset]), length, 0))
    return builder.bitcast(address, call.context.get_value_type(call.result))


emits(close_row, nothing)(lambda call: None)


def _copy_row(call: Call, to_record: bool) -> None:
    builder, ends = call.builder, (call.address(0), call.address(1, row=2))

    def copy(offset: Any, length: Any) -> None:
        cgutils.raw_memcpy(builder, *(builder.gep(end, [offset]) for end in ends[:: 1 if to_record else -1]), length, 1)

    _in_two_parts(call, 1, 3, copy)


emits(load_record, with_arrays({1: types.int8}))(lambda call: _copy_row(call, to_record=True))
emits(store_record, with_arrays({1: types.int8}))(lambda call: _copy_row(call, to_record=False))


def store_mask(masks: Array, row: int, legal: Row, actions: int) -> None:
    """Fills a row of int8 masks from the words of a set of moves. `actions` is a constant."""
    masks[row] = np.unpackbits(np.asarray(legal).view(np.uint8), count=actions, bitorder="little")


def load_mask(legal: Row, masks: Array, row: int, actions: int) -> None:
    """The reverse of `store_mask`."""
    for start in range(0, actions, 64):
        legal[start // 64] = read_bits(masks[row, start : start + 64])


@emits(store_mask, with_arrays({0: types.int8, 2: types.int64}))
def _store_mask(call: Call) -> None:
    actions, mask, legal = call.types[3].literal_value, call.address(0, row=1), call.address(2)
    for start in range(0, actions, 64):
        call.spread(mask, start, min(64, actions - start), call.builder.load(call.typed(legal, start // 8, INT64)))


@emits(load_mask, with_arrays({0: types.int64, 1: types.int8}))
def _load_mask(call: Call) -> None:
    actions, mask, legal = call.types[3].literal_value, call.address(1, row=2), call.address(0)
    for start in range(0, actions, 64):
        call.builder.store(call.gather(mask, start, min(64, actions - start)), call.typed(legal, start // 8, INT64))


def arguments_are_apart() -> None:
    """Promises that the calling function's arrays do not overlap.

    Otherwise any byte written to an observation might have changed the game, which must then be read again.
    """


@emits(arguments_are_apart, nothing)
def _arguments_are_apart(call: Call) -> None:
    for argument in call.builder.function.args:
        if isinstance(argument.type, ir.PointerType):
            argument.add_attribute("noalias")
