"""What a critic is told beyond the mover's view. No policy ever reads it."""

import numpy as np

from cardcoop_agents.networks.clues import Bags, Scratch, add_clue, empty_bags, find_features, mixed, scratch_for
from cardcoop_agents.networks.tables import MOST_THINGS, Tables, hashed, tables_for
from cardcoop_agents.networks.things import relabellings
from cardcoop_env import Array, Setup
from cardcoop_env.declare.axes import CARD, SEAT
from cardcoop_env.kernels import assume_no_aliasing, driver


@driver()
def _read(
    tables: Tables, scratch: Scratch, private: Array, keys: Array, hidden: Array, views: Array, seats: Array, bags: Bags
) -> None:
    """`views` has a row for each seat of each game."""
    assume_no_aliasing()
    players, used = len(keys), 0
    for row in range(len(seats)):
        mover = seats[row]
        for element in range(hidden.shape[1]):
            used = add_clue(bags, used, keys[mover, element, hidden[row, element]], 0.5)
        for places in range(1, players):
            own, other = views[row * players + mover], views[row * players + (mover + places) % players]
            for index in range(find_features(tables, other, scratch)[0]):
                feature = scratch.active[index]
                element = private[feature]
                if element >= 0 and own[element] != other[element]:
                    key = tables.stem[feature] + places
                    for place in range(MOST_THINGS):
                        key = mixed(key + scratch.plain[tables.things[feature, place]])
                    used = add_clue(bags, used, key, tables.weight[feature])
        bags.starts[row + 1] = used


def _hidden_keys(setup: Setup) -> Array:
    """By [mover, card or other secret, value]. A seat's places are counted from the mover."""
    maps, places = [one.get(CARD, ()) for one in relabellings(setup)], setup.spec.places
    keys = np.zeros((setup.players, setup.hidden_size, 128), np.int64)
    for element in range(setup.hidden_size):
        sort = min(new[element] if element < len(new) else element for new in maps)
        keys[:, element] = [hashed(sort, value) << 7 for value in range(128)]
        if places and element < len(setup.spec.deck):
            for mover in range(setup.players):
                by_seat = keys[mover, element, 1 + len(places.shared) :][: setup.players * len(places.per_seat)]
                by_seat[:] = np.roll(by_seat, mover * len(places.per_seat))
    return keys


class SecretsReader:
    """A bag of where each card is, and of what each other seat sees that the mover does not."""

    def __init__(self, setup: Setup) -> None:
        self._tables, self._keys, layout = tables_for(setup), _hidden_keys(setup), setup.layout
        self._scratch, self._most = scratch_for(self._tables), setup.hidden_size + 2 * setup.players * layout.size
        # A field about seats differs from view to view only since each counts from itself.
        about_seats = [SEAT in (axis.name for axis in (*part.axes, part.field.of) if axis) for part in layout.parts]
        elements = np.where(np.array(about_seats)[layout.part_at], -1, np.arange(layout.size))
        self._private = elements.repeat(np.diff(self._tables.features[self._tables.by_value]))

    def __call__(self, states: Array, seats: Array) -> Bags:
        bags = empty_bags(len(states), len(states) * self._most)
        hidden, views = map(np.ascontiguousarray, np.hsplit(states, [self._keys.shape[1]]))
        views = views.reshape(-1, len(self._tables.low))
        _read(self._tables, self._scratch, self._private, self._keys, hidden, views, seats, bags)
        return bags
