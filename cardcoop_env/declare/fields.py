"""An observation's fields. One annotated class gives the record that rules fill, the space and the docs' table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Literal

import numpy as np

from cardcoop_env.compiler.records import Array, annotations_of
from cardcoop_env.declare.axes import Axis

OPEN_HANDS = "open_hands"
MAX_IN_ORDER = 6


@dataclass(frozen=True)
class Field:
    """One named part of an observation: what it holds, along which axes, and its true bounds.

    Make one with `flags`, `count`, `category` or `one_of`, and use it as an annotation, as in `hand: Annotated[Row,
    Field.flags("Your hand.", CARDS)]`. With no axes it is a single number. Every value is an int8.

    Attributes:
        meaning: A sentence for the game's page.
        high: The highest value.
        shape: The shape in which it is stored.
        low: The lowest value.
        kind: Which of the four it is.
        axes: What each dimension runs along.
        of: For `one_of`, the axis whose things the values name.
        first: The value that names the first thing of `of`, or the first of the `names`.
        none: The value that stands for nothing, if there is one.
        in_order: See `one_of`.
        members: See `flags`.
        sequence: See `one_of`.
        names: See `category`.
    """

    meaning: str
    high: int = 1
    shape: tuple[int, ...] = ()
    low: int = 0
    kind: Literal["flags", "count", "category", "one of"] = "count"
    axes: tuple[Axis, ...] = ()
    of: Axis | None = None
    first: int = 0
    none: int | None = None
    in_order: bool = False
    members: Axis | None = None
    sequence: bool = False
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not -128 <= self.low < self.high <= 127:
            raise ValueError(f"the bounds of {self.meaning!r}, {self.low} and {self.high}, must differ and fit an int8")
        if (self.members or self.sequence) and len(self.axes) != 1:
            raise ValueError(f"{self.meaning!r} numbers its members or is a sequence, so it needs just one axis")
        if self.in_order and not (self.axes and len(self.axes[-1]) <= MAX_IN_ORDER):
            raise ValueError(f"{self.meaning!r} is in_order, so it needs a last axis of at most {MAX_IN_ORDER}")

    @classmethod
    def flags(cls, meaning: str, *axes: Axis, flat: bool = False, members: Axis | None = None) -> "Field":
        """A set: 1 for each thing of the last axis that is in it, and 0 for the others.

        Args:
            meaning: A sentence for the game's page.
            *axes: What each dimension runs along. With none, it is a single flag.
            flat: Whether several axes are stored as one dimension.
            members: An axis that numbers the set's members, lowest first, for moves such as "the second dove". The
                field must have one axis.
        """
        shape = _shape_of(axes)
        return cls(meaning, 1, (prod(shape),) if flat else shape, 0, "flags", axes, members=members)

    @classmethod
    def count(cls, meaning: str, high: int, *axes: Axis, low: int = 0) -> "Field":
        """A quantity from `low` to `high`, for each entry of the `axes`."""
        return cls(meaning, high, _shape_of(axes), low, "count", axes)

    @classmethod
    def category(
        cls, meaning: str, high: int | Sequence[str], *axes: Axis, low: int = 0, none: int | None = None
    ) -> "Field":
        """A number from `low` to `high` whose order means nothing. The value `none` stands for nothing.

        In place of `high`, give a name for each value from `low` on, as in `["bidding", "playing"]`. People then read
        the name.
        """
        if not isinstance(high, Sequence):
            return cls(meaning, high, _shape_of(axes), low, "category", axes, none=none)
        ends = [low, low + len(high) - 1, *([] if none is None else [none])]
        return cls(meaning, max(ends), _shape_of(axes), min(ends), "category", axes, None, low, none, names=tuple(high))

    @classmethod
    def one_of(
        cls,
        meaning: str,
        of: Axis,
        *axes: Axis,
        first: int = 0,
        none: int | None = None,
        high: int | None = None,
        in_order: bool = False,
        sequence: bool = False,
    ) -> "Field":
        """A card, a rank, a seat or another thing of an axis.

        Args:
            meaning: A sentence for the game's page.
            of: The axis whose things the values name.
            *axes: What each dimension runs along.
            first: The value that names the first thing of `of`.
            none: The value that stands for nothing.
            high: The highest value. The default is the one that names the last thing.
            in_order: Whether the values are sorted along the last axis, of at most six, with `none` last. A move that
                names an entry of that axis then means that entry of the field's first row.
            sequence: Whether each thing was played after the one before it. Another field that names an entry of this
                one's axis then tells what its own things were played after.
        """
        high = first + len(of) - 1 if high is None else high
        ends = [first, high] if none is None else [first, high, none]
        shape = _shape_of(axes)
        return cls(meaning, max(ends), shape, min(ends), "one of", axes, of, first, none, in_order, sequence=sequence)

    @property
    def storage(self) -> tuple[str, tuple[int, ...]]:
        """Its NumPy element type and shape in the observation's record."""
        return "i1", self.shape

    @property
    def holds(self) -> str:
        """Its kind and axes in words, such as `card, by stack`."""
        names = [axis.name for axis in self.axes]
        if self.kind == "flags":
            kind = f"set of {names.pop()}" if names else "flag"
        else:
            kind = self.of.name if self.of else self.kind
        return f"{kind}, by {' and '.join(names)}" if names else kind


def _shape_of(axes: tuple[Axis, ...]) -> tuple[int, ...]:
    for axis in axes:
        if not isinstance(axis, Axis):
            raise ValueError(f'a field\'s axes are made with Axis, as in Axis("pile", 9), not {axis!r}')
    return tuple(map(len, axes))


@dataclass(frozen=True)
class Part:
    """A field with its position in the observation vector."""

    name: str
    field: Field
    start: int
    shape: tuple[int, ...]

    @property
    def stop(self) -> int:
        return self.start + prod(self.shape)

    @property
    def axes(self) -> tuple[Axis, ...]:
        """The field's axes. For `open_hands`, the first holds only the seats that this game has."""
        axes = self.field.axes
        return (axes[0].only(axes[0].numbers[: self.shape[0]]), *axes[1:]) if axes and self.name == OPEN_HANDS else axes


class Layout:
    """Where each field lies in the observation vector. `setup.layout` is one.

    A last field named `open_hands` has a row for each other seat, and is in the vector only under that option.

    Attributes:
        size (int): The length of the vector.
        low (Array): Each element's lowest value.
        high (Array): Each element's highest value.
        parts (list[Part]): Each field's `name`, `field`, `shape`, `start` and `stop`.
        part_at (Array): For each element, the index of its part.
    """

    def __init__(self, declaration: type, open_seats: int = 0) -> None:
        self.parts: list[Part] = []
        self.size = 0
        for name, (field, *_) in annotations_of(declaration).items():
            if not isinstance(field, Field):
                raise ValueError(f"{declaration.__name__}.{name} must be annotated with a Field")
            shape = (open_seats, *field.shape[1:]) if name == OPEN_HANDS else field.shape
            if prod(shape):
                self.parts.append(Part(name, field, self.size, shape))
                self.size = self.parts[-1].stop
        self.part_at = np.repeat(np.arange(len(self.parts)), [prod(part.shape) for part in self.parts])
        self.low = np.array([part.field.low for part in self.parts], np.int8)[self.part_at]
        self.high = np.array([part.field.high for part in self.parts], np.int8)[self.part_at]

    @cached_property
    def bounds_errors(self) -> tuple[str, ...]:
        """For each part, the message for a value that is outside its bounds."""
        return tuple(
            f"the observation's field `{part.name}` is outside its bounds, {part.field.low} to {part.field.high}"
            for part in self.parts
        )

    def field_at(self, element: int) -> str:
        """The name of the field that holds an element of the vector."""
        return str(self.parts[self.part_at[element]].name)

    def checked(self, observations: Array) -> Array:
        """The observations as int8. It raises a `ValueError` if that would change a value."""
        observations = self._of_right_size(observations)
        with np.errstate(invalid="ignore"):
            whole = np.ascontiguousarray(observations, np.int8)
        if observations.dtype != np.int8 and not np.array_equal(whole, observations):
            raise ValueError("expected the whole numbers of an observation; an adapter gives them with scale=False")
        return whole

    def scaled(self, observations: Array) -> Array:
        """The observations as float32, each element from 0 to 1."""
        low = self.low.astype(np.float32)
        scaled: Array = (self._of_right_size(observations) - low).astype(np.float32, copy=False)
        scaled /= self.high - low
        return scaled

    def decode(self, observation: Array) -> dict[str, Array]:
        """Splits an observation, or a batch of them, into its named fields."""
        batch = self._of_right_size(observation).shape[:-1]
        return {part.name: observation[..., part.start : part.stop].reshape(batch + part.shape) for part in self.parts}

    def _of_right_size(self, observations: Array) -> Array:
        observations = np.asarray(observations)
        if observations.shape[-1:] != (self.size,):
            raise ValueError(f"expected observations of {self.size} elements, not the shape {observations.shape}")
        return observations
