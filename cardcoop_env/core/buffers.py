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
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from cardcoop_env.core.bits import signed
from cardcoop_env.core.records import Array, Row

_BYTE, _INT64 = ir.IntType(8), ir.IntType(64)
# Each byte's bits as eight bytes.
_SPREAD = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.int64).tolist()


class _Call:
    """One call being compiled: its arguments, and the steps that the functions below share."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.types, self.result = signature.args, signature.return_type

    def integer(self, position: int) -> Any:
        return self.context.cast(self.builder, self.values[position], self.types[position], types.int64)

    def array(self, position: int) -> Any:
        return self.context.make_array(self.types[position])(self.context, self.builder, self.values[position])

    def address(self, position: int, row: int | None = None) -> Any:
        """Where an argument's bytes start, or those of the row whose index is argument `row`."""
        if isinstance(self.types[position], types.Record):
            return self.builder.bitcast(self.values[position], _BYTE.as_pointer())
        array = self.array(position)
        start = self.builder.bitcast(array.data, _BYTE.as_pointer())
        if row is None:
            return start
        return self.builder.gep(
            start, [self.builder.mul(self.integer(row), self.builder.extract_value(array.strides, 0))]
        )

    def width(self, position: int) -> Any:
        return self.builder.extract_value(self.array(position).shape, 1)

    def typed(self, address: Any, offset: int, kind: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(address, [_INT64(offset)]), kind.as_pointer())

    def spread(self, address: Any, start: int, length: int, bits: Any) -> None:
        """Stores the low `length` bits as that many bytes of 0 or 1."""
        builder = self.builder
        table = self.context.insert_unique_const(builder.module, "spread_bytes", ir.ArrayType(_INT64, 256)(_SPREAD))
        for block in _blocks(length, 8):
            byte = builder.and_(builder.lshr(bits, _INT64(block.start)), _INT64((1 << len(block)) - 1))
            flags = builder.load(builder.gep(table, [_INT64(0), byte]))
            kind = ir.IntType(8 * len(block))
            builder.store(builder.trunc(flags, kind), self.typed(address, start + block.start, kind), align=1)

    def gather(self, address: Any, start: int, length: int) -> Any:
        """The set of the nonzero bytes among `length`."""
        builder, bits = self.builder, _INT64(0)
        for block in _blocks(length, 16):
            lanes = ir.VectorType(_BYTE, len(block))
            loaded = builder.load(self.typed(address, start + block.start, lanes), align=1)
            flags = builder.bitcast(builder.icmp_unsigned("!=", loaded, lanes(None)), ir.IntType(len(block)))
            bits = builder.or_(bits, builder.shl(builder.zext(flags, _INT64), _INT64(block.start)))
        return bits

    def zeroed(self, size: int) -> Any:
        """Stack memory, which lasts until the calling function returns."""
        memory = cgutils.alloca_once(self.builder, ir.ArrayType(_BYTE, size))
        memory.align = 16
        address = self.builder.bitcast(memory, _BYTE.as_pointer())
        cgutils.memset(self.builder, address, _INT64(size), 0)
        return address


def _blocks(length: int, widest: int) -> list[range]:
    """Covers `length` bytes with blocks of one size. The last may overlap the one before."""
    size = min(widest, 1 << length.bit_length() - 1)
    return [range(min(start, length - size), min(start + size, length)) for start in range(0, length, size)]


def _emits(plain: Callable[..., Any], result: Callable[..., Any]) -> Callable[[Callable[[_Call], Any]], None]:
    """Compiles calls of `plain`. `result` maps the argument types to the result's type."""

    def register(emit: Callable[[_Call], Any]) -> None:
        @infer_global(plain)
        class Typing(AbstractTemplate):
            prefer_literal = True

            def generic(self, arguments: Any, keywords: Any) -> Any:
                return result(*arguments)(*arguments)

        @lower_builtin(plain, types.VarArg(types.Any))
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            value = emit(_Call(context, builder, signature, values))
            return context.get_dummy_value() if signature.return_type == types.none else value

    return register


def _nothing(*arguments: Any) -> Any:
    return types.none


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


_emits(write_bits, _byte_field(1, types.none))(
    lambda call: call.spread(call.address(0), 0, call.types[0].shape[0], call.integer(1))
)
_emits(write_row, _byte_field(2, types.none))(
    lambda call: call.spread(call.address(0, row=1), 0, call.types[0].shape[1], call.integer(2))
)
_emits(read_bits, _byte_field(1, types.int64))(lambda call: call.gather(call.address(0), 0, call.types[0].shape[0]))
_emits(read_row, _byte_field(2, types.int64))(
    lambda call: call.gather(call.address(0, row=1), 0, call.types[0].shape[1])
)


def copy_field(target: Row, source: Row) -> None:
    """Copies one whole array field to another of the same shape and type."""
    np.asarray(target)[...] = source


def _same_fields(target: Any, source: Any) -> Any:
    if not isinstance(target, types.NestedArray) or target != source:
        raise TypingError(f"expected two whole fields of one shape and type, not {target} and {source}")
    return types.none


@_emits(copy_field, _same_fields)
def _copy_field(call: _Call) -> None:
    size = call.types[0].nitems * call.types[0].dtype.bitwidth // 8
    cgutils.raw_memcpy(call.builder, call.address(0), call.address(1), _INT64(size), 1)


def local_ints(length: int) -> Row:
    """Zeroed int64 scratch space of a constant length. Pass it to other functions, but never return it."""
    return np.zeros(length, np.int64)


def local_floats(length: int) -> Array:
    """Like `local_ints`, of float64."""
    return np.zeros(length, np.float64)


def _local_array(call: _Call) -> Any:
    length = call.types[0].literal_value
    array = call.context.make_array(call.result)(call.context, call.builder)
    data = call.builder.bitcast(call.zeroed(8 * length), array.data.type)
    call.context.populate_array(array, data=data, shape=[_INT64(length)], strides=[_INT64(8)], itemsize=8, meminfo=None)
    return array._getvalue()


def _of_constant_length(element: Any) -> Callable[[Any], Any]:
    def check(length: Any) -> Any:
        if not isinstance(length, types.IntegerLiteral):
            raise TypingError("the length of scratch space must be a number or a named constant, not an expression")
        return element[::1]

    return check


_emits(local_ints, _of_constant_length(types.int64))(_local_array)
_emits(local_floats, _of_constant_length(types.float64))(_local_array)


def local_record(dtype: np.dtype[Any]) -> Any:
    """A zeroed record that, like `local_ints`, must not be returned."""
    return np.zeros(1, dtype)[0]


_emits(local_record, lambda dtype: dtype.dtype)(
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


def load_record(record: Any, rows: Array, row: int, least: int) -> None:
    """Copies a row, at least `least` wide, to the start of an all-int8 record."""
    record.base.view(np.int64)[: rows.shape[1]] = rows[row]


def _in_two_parts(call: _Call, rows: int, least: int, move: Callable[[Any, Any], None]) -> None:
    """Calls `move(offset, length)` for a row's constant part, which needs no library call, and for any rest."""
    builder, constant = call.builder, _INT64(call.types[least].literal_value)
    move(_INT64(0), constant)
    with cgutils.if_unlikely(builder, builder.icmp_signed(">", call.width(rows), constant)):
        move(constant, builder.sub(call.width(rows), constant))


@_emits(open_row, lambda rows, row, dtype, least: dtype.dtype)
def _open_row(call: _Call) -> Any:
    builder, address = call.builder, call.address(0, row=1)
    _in_two_parts(call, 0, 3, lambda offset, length: cgutils.memset(builder, builder.gep(address, [offset]), length, 0))
    return builder.bitcast(address, call.context.get_value_type(call.result))


_emits(close_row, _nothing)(lambda call: None)


@_emits(load_record, _nothing)
def _load_record(call: _Call) -> None:
    builder, ends = call.builder, (call.address(0), call.address(1, row=2))

    def copy(offset: Any, length: Any) -> None:
        cgutils.raw_memcpy(builder, *(builder.gep(end, [offset]) for end in ends), length, 1)

    _in_two_parts(call, 1, 3, copy)


def store_mask(masks: Array, row: int, legal: Row, actions: int) -> None:
    """Fills a row of int8 masks from the words of a set of moves. `actions` is a constant."""
    masks[row] = np.unpackbits(np.asarray(legal).view(np.uint8), count=actions, bitorder="little")


def load_mask(legal: Row, masks: Array, row: int, actions: int) -> None:
    """The reverse of `store_mask`."""
    for start in range(0, actions, 64):
        legal[start // 64] = read_bits(masks[row, start : start + 64])


@_emits(store_mask, _nothing)
def _store_mask(call: _Call) -> None:
    actions, mask, legal = call.types[3].literal_value, call.address(0, row=1), call.address(2)
    for start in range(0, actions, 64):
        call.spread(mask, start, min(64, actions - start), call.builder.load(call.typed(legal, start // 8, _INT64)))


@_emits(load_mask, _nothing)
def _load_mask(call: _Call) -> None:
    actions, mask, legal = call.types[3].literal_value, call.address(1, row=2), call.address(0)
    for start in range(0, actions, 64):
        call.builder.store(call.gather(mask, start, min(64, actions - start)), call.typed(legal, start // 8, _INT64))


def arguments_are_apart() -> None:
    """Promises that the calling function's arrays do not overlap.

    Otherwise any byte written to an observation might have changed the game, which must then be read again.
    """


@_emits(arguments_are_apart, _nothing)
def _arguments_are_apart(call: _Call) -> None:
    for argument in call.builder.function.args:
        if isinstance(argument.type, ir.PointerType):
            argument.add_attribute("noalias")
