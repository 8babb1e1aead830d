"""Compiling a call straight to LLVM instructions."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

BYTE, INT64 = ir.IntType(8), ir.IntType(64)
# Each byte's bits as eight bytes.
_SPREAD = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.int64).tolist()


class Call:
    """One call being compiled: its arguments, and the steps that intrinsics share."""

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
            return self.builder.bitcast(self.values[position], BYTE.as_pointer())
        array = self.array(position)
        start = self.builder.bitcast(array.data, BYTE.as_pointer())
        if row is None:
            return start
        return self.builder.gep(
            start, [self.builder.mul(self.integer(row), self.builder.extract_value(array.strides, 0))]
        )

    def width(self, position: int) -> Any:
        return self.builder.extract_value(self.array(position).shape, 1)

    def typed(self, address: Any, offset: int, kind: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(address, [INT64(offset)]), kind.as_pointer())

    def spread(self, address: Any, start: int, length: int, bits: Any) -> None:
        """Stores the low `length` bits as that many bytes of 0 or 1."""
        builder = self.builder
        table = self.context.insert_unique_const(builder.module, "spread_bytes", ir.ArrayType(INT64, 256)(_SPREAD))
        for block in blocks(length, 8):
            byte = builder.and_(builder.lshr(bits, INT64(block.start)), INT64((1 << len(block)) - 1))
            flags = builder.load(builder.gep(table, [INT64(0), byte]))
            kind = ir.IntType(8 * len(block))
            builder.store(builder.trunc(flags, kind), self.typed(address, start + block.start, kind), align=1)

    def gather(self, address: Any, start: int, length: int) -> Any:
        """The set of the nonzero bytes among `length`."""
        builder, bits = self.builder, INT64(0)
        for block in blocks(length, 16):
            lanes = ir.VectorType(BYTE, len(block))
            loaded = builder.load(self.typed(address, start + block.start, lanes), align=1)
            flags = builder.bitcast(builder.icmp_unsigned("!=", loaded, lanes(None)), ir.IntType(len(block)))
            bits = builder.or_(bits, builder.shl(builder.zext(flags, INT64), INT64(block.start)))
        return bits

    def zeroed(self, size: int) -> Any:
        """Stack memory, which lasts until the calling function returns."""
        memory = cgutils.alloca_once(self.builder, ir.ArrayType(BYTE, size))
        memory.align = 16
        address = self.builder.bitcast(memory, BYTE.as_pointer())
        cgutils.memset(self.builder, address, INT64(size), 0)
        return address

    def new_array(self, address: Any, length: int, itemsize: int) -> Any:
        """The call's result, a one-dimensional array that lies at this address."""
        array = self.context.make_array(self.result)(self.context, self.builder)
        data, shape, strides = self.builder.bitcast(address, array.data.type), [INT64(length)], [INT64(itemsize)]
        self.context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=itemsize, meminfo=None)
        return array._getvalue()


def blocks(length: int, widest: int) -> list[range]:
    """Covers `length` bytes with blocks of one size. The last may overlap the one before."""
    size = min(widest, 1 << length.bit_length() - 1)
    return [range(min(start, length - size), min(start + size, length)) for start in range(0, length, size)]


def emits(plain: Callable[..., Any], result: Callable[..., Any]) -> Callable[[Callable[[Call], Any]], None]:
    """Compiles calls of `plain`. `result` maps the argument types to the result's type."""

    def register(emit: Callable[[Call], Any]) -> None:
        class Typing(AbstractTemplate):
            key, prefer_literal = plain, True

            def generic(self, arguments: Any, keywords: Any) -> Any:
                return result(*arguments)(*arguments)

        infer_global(plain, types.Function(Typing))

        @lower_builtin(plain, types.VarArg(types.Any))
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            value = emit(Call(context, builder, signature, values))
            return context.get_dummy_value() if signature.return_type == types.none else value

    return register


def nothing(*arguments: Any) -> Any:
    return types.none


def with_arrays(elements: Mapping[int, Any], result: Callable[..., Any] = nothing) -> Callable[..., Any]:
    """A `result` for `emits` that refuses other element types at these positions, since an address has no type."""

    def check(*arguments: Any) -> Any:
        for position, element in elements.items():
            if not isinstance(given := arguments[position], types.Array) or given.dtype != element:
                raise TypingError(f"expected an array of {element}, not {given}")
        return result(*arguments)

    return check
