"""Named observation layouts. One annotated class gives the record that compiled code fills, the space and the docs."""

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

    Make one with `flags`, `count`, `category` or `one_of`. With no axes, it is a single number.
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

    def __post_init__(self) -> None:
        if not -128 <= self.low < self.high <= 127:
            raise ValueError(f"the bounds of {self.meaning!r}, {self.low} and {self.high}, must differ and fit an int8")
        if (self.members or self.sequence) and len(self.axes) != 1:
            raise ValueError(f"{self.meaning!r} numbers its members or is a sequence, so it needs just one axis")
        if self.in_order and not (self.axes and len(self.axes[-1]) <= MAX_IN_ORDER):
            raise ValueError(f"{self.meaning!r} is in_order, so it needs a last axis of at most {MAX_IN_ORDER}")

    @classmethod
    def flags(cls, meaning: str, *axes: Axis, flat: bool = False, members: Axis | None = None) -> "Field":
        """A set: 1 for each thing of the last axis that is in it. `flat` stores several axes as one.

        `members` numbers the members of a set with one axis, lowest first, for moves that name "the second dove".
        """
        shape = _shape_of(axes)
        return cls(meaning, 1, (prod(shape),) if flat else shape, 0, "flags", axes, members=members)

    @classmethod
    def count(cls, meaning: str, high: int, *axes: Axis, low: int = 0) -> "Field":
        """A quantity."""
        return cls(meaning, high, _shape_of(axes), low, "count", axes)

    @classmethod
    def category(cls, meaning: str, high: int, *axes: Axis, low: int = 0, none: int | None = None) -> "Field":
        """A number that is only a name. The value `none` stands for nothing."""
        return cls(meaning, high, _shape_of(axes), low, "category", axes, none=none)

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
        """A card, a rank, a seat or another thing of the axis `of`, whose first thing is written as `first`.

        `in_order` says that the things rise along the last axis, with `none` after them. A move that names a place of
        that axis then means a place in the field's first row. `sequence` says that each thing was played after the one
        before it. A field that names a place of that axis then tells what its own things were played after.
        """
        high = first + len(of) - 1 if high is None else high
        ends = [first, high] if none is None else [first, high, none]
        shape = _shape_of(axes)
        return cls(meaning, max(ends), shape, min(ends), "one of", axes, of, first, none, in_order, sequence=sequence)

    @property
    def storage(self) -> tuple[str, tuple[int, ...]]:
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
    name: str
    field: Field
    start: int
    shape: tuple[int, ...]

    @property
    def stop(self) -> int:
        return self.start + prod(self.shape)

    @property
    def axes(self) -> tuple[Axis, ...]:
        """The field's, without the seats that `open_hands` has no rows for."""
        axes = self.field.axes
        return (axes[0].only(axes[0].numbers[: self.shape[0]]), *axes[1:]) if axes and self.name == OPEN_HANDS else axes


class Layout:
    """Where each field lies in the observation vector.

    A last field named `open_hands` has a row for each other seat, and is in the vector only under that option.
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
    def faults(self) -> tuple[str, ...]:
        """For each part, what to say when a value leaves its bounds."""
        return tuple(
            f"the observation's field `{part.name}` is outside its bounds, {part.field.low} to {part.field.high}"
            for part in self.parts
        )

    def checked(self, observations: Array) -> Array:
        """The observations as int8, which must not change them."""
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
