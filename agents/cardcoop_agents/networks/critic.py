"""The critic, which also sees where every card is. Training shows it true games, and a search shows it samples."""

import numpy as np
from torch import Tensor, nn

from cardcoop_agents.networks.embedding_bag import EmbeddingBag
from cardcoop_agents.networks.entities import hashed, relabellings
from cardcoop_agents.networks.features import Bags, Position, add_feature, decode, empty_bags, mix, scratch_for
from cardcoop_agents.networks.layers import score_positions
from cardcoop_agents.networks.tables import MAX_ARITY, NONE, Atom, Tables, tables_for
from cardcoop_env import Array, Setup
from cardcoop_env.declare.axes import CARD, SEAT
from cardcoop_env.kernels import assume_no_aliasing, driver

ROWS, WIDTH = 1024, 64


@driver()
def _extract(
    tables: Tables,
    scratch: Position,
    sources: Array,
    keys: Array,
    hidden: Array,
    seen: Array,
    seats: Array,
    bags: Bags,
) -> None:
    """`seen` has the observation of each seat of each game, and `sources` has the element that each atom comes from."""
    assume_no_aliasing()
    players, end = len(keys), 0
    for row in range(len(seats)):
        mover = seats[row]
        for element in range(hidden.shape[1]):
            end = add_feature(bags, end, keys[mover, element, hidden[row, element]], 0.5)
        for places in range(1, players):
            own, other = seen[row * players + mover], seen[row * players + (mover + places) % players]
            for index in decode(tables, other, scratch).atoms:
                element = sources[index]
                if element != NONE and own[element] != other[element]:
                    atom: Atom = tables.atoms[index]
                    key = atom.predicate + places
                    for place in range(MAX_ARITY):
                        key = mix(key + scratch.absolute[atom.entities[place]])
                    end = add_feature(bags, end, key, atom.weight)
        bags.offsets[row + 1] = end


def _hidden_keys(setup: Setup) -> Array:
    """A key for each [mover, element of the hidden state, value]. Seats are counted from the mover."""
    permutations, places = [one.get(CARD, ()) for one in relabellings(setup)], setup.spec.places
    keys = np.zeros((setup.players, setup.hidden_size, 128), np.int64)
    for element in range(setup.hidden_size):
        orbit = min(new[element] if element < len(new) else element for new in permutations)
        keys[:, element] = [hashed(orbit, value) << 7 for value in range(128)]
        if places and element < len(setup.spec.deck):
            for mover in range(setup.players):
                by_seat = keys[mover, element, 1 + len(places.shared) :][: setup.players * len(places.per_seat)]
                by_seat[:] = np.roll(by_seat, mover * len(places.per_seat))
    return keys


class CriticInputs:
    """Makes a bag of features for each game: where each card is, and what other seats see that the mover does not."""

    def __init__(self, setup: Setup) -> None:
        self._tables, self._keys, layout = tables_for(setup), _hidden_keys(setup), setup.layout
        self._scratch = scratch_for(self._tables)
        self._capacity = setup.hidden_size + setup.players * len(self._scratch.atoms)
        # Fields about seats are left out. They differ between seats only because each seat counts from itself.
        about_seats = [SEAT in (axis.name for axis in (*part.axes, part.field.of) if axis) for part in layout.parts]
        sources = np.where(np.array(about_seats)[layout.part_at], NONE, np.arange(layout.size))
        first_atoms = self._tables.atom_starts[self._tables.value_offsets + layout.low]
        first_joined = self._tables.atom_starts[self._tables.value_offsets[-1] + layout.high[-1] + 1]
        counts = np.diff([*first_atoms, first_joined, len(self._tables.atoms)])
        self._sources = np.append(sources, NONE).repeat(counts)

    def __call__(self, states: Array, seats: Array) -> Bags:
        bags = empty_bags(len(states), len(states) * self._capacity)
        hidden, seen = map(np.ascontiguousarray, np.hsplit(states, [self._keys.shape[1]]))
        seen = seen.reshape(-1, len(self._tables.value_offsets))
        _extract(self._tables, self._scratch, self._sources, self._keys, hidden, seen, seats, bags)
        return bags


class Critic(nn.Module):
    """Values a position from a player's summary of it, and from `CriticInputs`."""

    def __init__(self, setup: Setup, summary_size: int, width: int = WIDTH) -> None:
        super().__init__()
        self._critic_inputs, self.inputs = CriticInputs(setup), EmbeddingBag(ROWS, width, std=0.0)
        self.summary, self.value = nn.Linear(summary_size, width), nn.Linear(width, 1)

    def extract(self, states: Array, seats: Array) -> Bags:
        bags = self._critic_inputs(states, seats)
        self.inputs.look_up(bags)
        return bags

    def forward(self, summaries: Tensor, critic_inputs: Bags) -> Tensor:
        return score_positions(self.inputs(critic_inputs), summaries, self.summary, self.value)[0]
