"""Named observation layouts. One annotated class gives the record that compiled code fills, the space and the docs."""

from dataclasses import dataclass
from math import prod

import numpy as np

from cardcoop_env.core.records import Array, annotations_of

OPEN_HANDS = "open_hands"


@dataclass(frozen=True)
class Field:
    """One named part of an observation, with the true bounds of its elements."""

    meaning: str
    high: int = 1
    shape: tuple[int, ...] = ()
    low: int = 0

    def __post_init__(self) -> None:
        if not -128 <= self.low < self.high <= 127:
            raise ValueError(f"the bounds of {self.meaning!r} must differ and fit an int8")

    @property
    def storage(self) -> tuple[str, tuple[int, ...]]:
        return "i1", self.shape


@dataclass(frozen=True)
class Part:
    name: str
    field: Field
    start: int
    shape: tuple[int, ...]

    @property
    def stop(self) -> int:
        return self.start + prod(self.shape)


class Layout:
    """Where each field lies in the observation vector.

    A last field named `open_hands` has a row for each other seat, and is in the vector only under that option.
    """

    def __init__(self, declaration: type, open_seats: int = 0) -> None:
        self.parts: list[Part] = []
        self.size = 0
        for name, (field,) in annotations_of(declaration).items():
            shape = (open_seats, *field.shape[1:]) if name == OPEN_HANDS else field.shape
            if prod(shape):
                self.parts.append(Part(name, field, self.size, shape))
                self.size = self.parts[-1].stop
        widths = [prod(part.shape) for part in self.parts]
        self.low = np.repeat([part.field.low for part in self.parts], widths).astype(np.int8)
        self.high = np.repeat([part.field.high for part in self.parts], widths).astype(np.int8)

    def decode(self, observation: Array) -> dict[str, Array]:
        """Splits an observation, or a batch of them, into its named fields."""
        if observation.shape[-1:] != (self.size,):
            raise ValueError(f"expected observations of {self.size} elements, not the shape {observation.shape}")
        batch = observation.shape[:-1]
        return {part.name: observation[..., part.start : part.stop].reshape(batch + part.shape) for part in self.parts}
