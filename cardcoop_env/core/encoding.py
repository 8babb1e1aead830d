"""Observations as a network's inputs, worked out from what each field says that it is."""

import numpy as np

from cardcoop_env.compiler.jit import driver
from cardcoop_env.compiler.records import Array
from cardcoop_env.declare.fields import Field, Layout


@driver()
def _encode(observations: Array, low: Array, high: Array, starts: Array, at: Array, value: Array, inputs: Array) -> int:
    """Returns -1, or an element that is outside its bounds."""
    for row in range(len(observations)):
        for element in range(len(starts)):
            seen = observations[row, element]
            if seen < low[element] or seen > high[element]:
                return element
            entry = starts[element] + seen
            inputs[row, at[entry]] += value[entry]
    return -1


def _inputs_for(field: Field) -> list[tuple[int, float]]:
    """For each of a field's values, from the lowest: which of an element's inputs it sets, and to what."""
    values = range(field.low, field.high + 1)
    if field.kind in ("flags", "count"):
        return [(0, (value - field.low) / (field.high - field.low)) for value in values]
    named = [value for value in values if value != field.none]
    return [(named.index(value), 1.0) if value in named else (0, 0.0) for value in values]


class Encoding:
    """Makes network inputs. A flag or a count is scaled from 0 to 1, and a card, a seat or a category is one-hot."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.size = layout, 0
        starts: list[int] = []
        entries: list[tuple[int, float]] = []
        for part in layout.parts:
            inputs = _inputs_for(part.field)
            for _ in range(part.start, part.stop):
                starts.append(len(entries) - part.field.low)
                entries += [(self.size + place, value) for place, value in inputs]
                self.size += 1 + max(place for place, _ in inputs)
        places, values = zip(*entries, strict=True)
        self._tables = np.array(starts), np.array(places, np.int32), np.array(values, np.float32)

    def __call__(self, observations: Array) -> Array:
        layout = self.layout
        whole = layout.checked(observations)
        rows = whole.reshape(-1, layout.size)
        inputs = np.zeros((len(rows), self.size), np.float32)
        if (element := _encode(rows, layout.low, layout.high, *self._tables, inputs)) >= 0:
            raise ValueError(layout.bounds_errors[layout.part_at[element]])
        return inputs.reshape(*whole.shape[:-1], self.size)
