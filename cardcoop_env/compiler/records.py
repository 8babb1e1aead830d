"""Records declared as annotated classes, so that mypy checks the field names that compiled code uses."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Protocol, get_type_hints

import numpy as np
from numpy.typing import NDArray

from cardcoop_env.compiler.jit import COMPILED, is_rule

Array = NDArray[Any]
"""The type of a NumPy array of any shape and element type."""


class Row(Protocol):
    """The type of a record's field that is an array of integers, of one or more dimensions.

    A game's state declares one with its NumPy element type and its shape, as in `hands: Annotated[Row, "i8", 4]` or
    `grid: Annotated[Row, "i1", (4, 4)]`. An observation gives a `Field` in their place. Index it with one number for
    each dimension, as in `game.grid[row, column]`.
    """

    def __getitem__(self, index: int | tuple[int, ...], /) -> int: ...
    def __setitem__(self, index: int | tuple[int, ...], value: int, /) -> None: ...
    def __len__(self) -> int: ...


Int = Annotated[int, "i8"]
"""The type of a record's field that is one int64: a number, a switch or a bit set."""

Float = Annotated[float, "f4"]
"""The type of a record's field that is one float32."""


def annotations_of(declaration: type) -> dict[str, tuple[Any, ...]]:
    """Each field's `Annotated` arguments, base classes first."""
    hints = get_type_hints(declaration, include_extras=True)
    for name in hints:
        if hasattr(np.record, name):
            raise TypeError(f"{declaration.__name__}.{name} would be hidden by the NumPy attribute of that name")
        if not hasattr(hints[name], "__metadata__"):
            raise TypeError(
                f"{declaration.__name__}.{name} does not say how it is stored; "
                'write Int, Annotated[Row, "i8", length] or, in an observation, Annotated[Row, Field...]'
            )
    return {name: hint.__metadata__ for name, hint in hints.items()}


# By the name of a record's last field, the attributes that `objects.attach` gave it.
ATTACHED: dict[str, Mapping[str, Any]] = {}


class PlainRecord(np.void):  # type: ignore[misc]  # NumPy allows this subclass, though its stubs do not
    """A record whose fields are attributes, as in compiled code. NumPy's own `record` is several times slower."""

    def __getattribute__(self, name: str) -> Any:
        try:
            return self[name]  # tried first, since `__getattr__` would wait for a slow search to fail
        except ValueError:
            if hasattr(np.void, name):
                return super().__getattribute__(name)
            if name in (attached := ATTACHED.get((self.dtype.names or ())[-1], {})):
                return attached[name](self) if is_rule(attached[name]) else attached[name]
            raise AttributeError(f"the record has no field {name!r}") from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


@cache
def plain_dtype(declaration: type) -> np.dtype[Any]:
    """The record for uncompiled code. Every integer is an int64, because NumPy does not widen small ones."""
    packed = packed_dtype(declaration)
    fields = [(name, packed[name]) for name in packed.names or ()]
    widened = [(name, "i8" if at.base.kind in "iu" else at.base, at.shape) for name, at in fields]
    return np.dtype((PlainRecord, widened))


@cache
def packed_dtype(declaration: type) -> np.dtype[Any]:
    """The record for compiled code, in which each field has the size that was declared."""
    fields = [(name, *getattr(notes[0], "storage", notes)) for name, notes in annotations_of(declaration).items()]
    return np.dtype((np.record, np.dtype(fields, align=True)), align=True)


def dtype_of(declaration: type) -> np.dtype[Any]:
    """The NumPy dtype of a record that is declared as an annotated class, for `local_record` or `np.zeros`.

    Under `NUMBA_DISABLE_JIT=1` every integer field is an int64. A class always gives the same object, since Numba is
    slow to match a dtype that is merely equal.
    """
    return packed_dtype(declaration) if COMPILED else plain_dtype(declaration)
