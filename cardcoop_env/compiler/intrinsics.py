"""Intrinsics: Python functions whose calls are compiled straight to LLVM instructions.

Unlike those made by `numba.extending.intrinsic`, these keep their Python body, for code that runs uncompiled.
"""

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
# Entry b has the eight bits of b as eight bytes, each 0 or 1.
_UNPACKED_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.int64).tolist()


class CallSite:
    """A call that is being compiled, with helpers that emit instructions. They name an argument by its position."""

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
        """The length of a two-dimensional argument's rows."""
        return self.builder.extract_value(self.array(position).shape, 1)

    def pointer(self, address: Any, offset: int, kind: Any) -> Any:
        """A pointer to a value of the LLVM type `kind`, `offset` bytes past the address."""
        return self.builder.bitcast(self.builder.gep(address, [INT64(offset)]), kind.as_pointer())

    def unpack_bits(self, address: Any, start: int, length: int, bits: Any) -> None:
        """Stores the low `length` bits as that many bytes of 0 or 1."""
        builder = self.builder
        table = self.context.insert_unique_const(
            builder.module, "unpacked_bytes", ir.ArrayType(INT64, 256)(_UNPACKED_BYTES)
        )
        for block in blocks(length, 8):
            byte = builder.and_(builder.lshr(bits, INT64(block.start)), INT64((1 << len(block)) - 1))
            flags = builder.load(builder.gep(table, [INT64(0), byte]))
            kind = ir.IntType(8 * len(block))
            builder.store(builder.trunc(flags, kind), self.pointer(address, start + block.start, kind), align=1)

    def pack_bits(self, address: Any, start: int, length: int) -> Any:
        """Reads `length` bytes, and gives the bit set of those that are not zero."""
        builder, bits = self.builder, INT64(0)
        for block in blocks(length, 16):
            lanes = ir.VectorType(BYTE, len(block))
            loaded = builder.load(self.pointer(address, start + block.start, lanes), align=1)
            flags = builder.bitcast(builder.icmp_unsigned("!=", loaded, lanes(None)), ir.IntType(len(block)))
            bits = builder.or_(bits, builder.shl(builder.zext(flags, INT64), INT64(block.start)))
        return bits

    def stack_memory(self, size: int, zeroed: bool = True) -> Any:
        """Stack memory, which lasts until the calling function returns."""
        with self.builder.goto_entry_block():  # Numba's `alloca_once` would zero it byte by byte
            memory = self.builder.alloca(ir.ArrayType(BYTE, size))
        memory.align = 16
        address = self.builder.bitcast(memory, BYTE.as_pointer())
        if zeroed:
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


def intrinsic(plain: Callable[..., Any], typer: Callable[..., Any]) -> Callable[[Callable[[CallSite], Any]], None]:
    """Makes the decorated function emit the instructions for each compiled call of `plain`.

    `typer` takes the types of the arguments, and gives the type of the result or raises a `TypingError`.
    """

    def register(emit: Callable[[CallSite], Any]) -> None:
        class Typing(AbstractTemplate):
            key, prefer_literal = plain, True

            def generic(self, arguments: Any, keywords: Any) -> Any:
                return_type = typer(*arguments)
                return return_type(*arguments)  # calling a Numba type makes a signature

        infer_global(plain, types.Function(Typing))

        @lower_builtin(plain, types.VarArg(types.Any))
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            value = emit(CallSite(context, builder, signature, values))
            return context.get_dummy_value() if signature.return_type == types.none else value

    return register


def returns_none(*arguments: Any) -> Any:
    """A typer for an intrinsic that takes anything and has no result."""
    return types.none


def expect_arrays(elements: Mapping[int, Any], typer: Callable[..., Any] = returns_none) -> Callable[..., Any]:
    """Wraps a typer so that the arguments at these positions must be arrays of these element types."""

    def check(*arguments: Any) -> Any:
        for position, element in elements.items():
            if not isinstance(given := arguments[position], types.Array) or given.dtype != element:
                raise TypingError(f"expected an array of {element}, not {given}")
        return typer(*arguments)

    return check
