"""The symmetric network's inputs: one bag of hashed features for the position, and one for each legal move.

Take a position of Splitting Stacks in which the mover holds 6H and 9S, and two stacks show 7D and TC.

1. The observation becomes *atoms*: statements such as top(diamonds, 7, stack 1), about *entities* such as those three.
2. For the position's bag, each entity is replaced by its orbit under the game's symmetries. Suits are alike here, and
   so are stacks, which leaves the rank.
3. For a move's bag, the entities that the move names are the *anchors* of a *frame*. Each other entity of their kinds
   is replaced by its relation to the anchor, and atoms that are far from the anchors are left out.
4. What remains of an atom is hashed into a *feature*. Equal words in this table are equal features:

    atom         | the position | play 6H                     | play 9S
    hand 6H      | holds a 6    | holds this card             |
    hand 9S      | holds a 9    |                             | holds this card
    top 7D       | a top is a 7 | a top: same colour, 1 above | a top: other colour, 2 below
    top TC       | a top is a T |                             | a top: same colour, 1 above

A move's bag also has features for its verb and its anchors. The network sums one learned vector for each feature of a
bag, so what it learns about playing 6H on 7D holds for 9S on TC too.

Two kinds of game get more. Where cards are a long run of numbers, a *span* between two of them is described by how many
of its numbers are in each set, such as the cards played. And where two fields tell of one card, as in Hanabi, they are
*joined* into one atom. `tables.py` finds both from the declarations.
"""

from math import log2, sqrt
from typing import NamedTuple

import numpy as np
from numpy import uint64  # an unsigned index spares compiled code the check for a negative one

from cardcoop_agents.networks.entities import FEATURE_SET, NEAR, RELATED, RELEVANCE
from cardcoop_agents.networks.tables import MAX_ARITY, NONE, Anchor, Atom, Frame, Tables, tables_for
from cardcoop_env import Array, Setup
from cardcoop_env.authoring import rule
from cardcoop_env.kernels import assume_no_aliasing, driver

FEATURE_BITS = 18  # about one feature in a hundred then collides with another
MULTIPLIER = 0x3C79AC492BA7B653
MAX_FOCI = 2
# Bounds on how many features are written, for the sizes of the bags.
ATOMS_PER_ELEMENT = 2
FEATURES_PER_ATOM = 1 + MAX_FOCI + 2 * MAX_ARITY
FEATURES_PER_ANCHOR = ATOMS_PER_ELEMENT * MAX_ARITY * (1 + 2 * MAX_FOCI)
FEATURES_PER_SET = 8  # further ones, for each atom or anchor and each set of numbers


class Bags(NamedTuple):
    """Bag n is `indices[offsets[n]:offsets[n + 1]]`, each with its weight, as for torch's `embedding_bag`."""

    indices: Array
    weights: Array
    offsets: Array


class Features(NamedTuple):
    positions: Bags  # a bag for each row of the batch
    moves: Bags  # a bag for each legal move
    starts: Array  # row n's legal moves are those from `starts[n]` up to `starts[n + 1]`
    actions: Array  # of each legal move


class Position(NamedTuple):
    """Scratch space for one observation: three lists of its atoms, and three keys for each entity."""

    atoms: Array
    relevant: Array
    foci: Array
    tags: Array
    absolute: Array  # the entity's orbit and tags
    relative: Array  # its relation to the current frame's anchors


@rule
def mix(key: int) -> int:
    """Scrambles a key, and leaves its bits of relevance clear."""
    key = (key ^ key >> 29) * MULTIPLIER
    return (key ^ key >> 32) & ~RELEVANCE


@rule
def add_feature(bags: Bags, end: int, key: int, weight: float) -> int:
    """Writes a feature at `end` and returns the new end, as every function here that adds features does."""
    bags.indices[uint64(end)], bags.weights[uint64(end)] = uint64(key) >> uint64(64 - FEATURE_BITS), weight
    return end + 1


@rule
def size_bin(size: float) -> int:
    """Exact up to 4, and then two bins for each doubling. It keeps the sign."""
    binned = int(abs(size) + 0.5) if abs(size) <= 4 else int(2 * log2(abs(size)) + 0.5)
    return binned if size > 0 else -binned


@rule
def atoms_at(tables: Tables, seen: Array, element: int) -> tuple[int, int]:
    """The range of the atoms that an element of the observation states."""
    value = uint64(tables.value_offsets[element] + seen[element])
    return tables.atom_starts[value], tables.atom_starts[value + uint64(1)]


@rule
def decode(tables: Tables, seen: Array, scratch: Position) -> Position:
    """Fills the scratch space from an observation, and returns it with its lists cut to length."""
    atoms = relevant = foci = 0
    for entity in range(len(scratch.tags)):
        scratch.tags[entity] = 0
    for element in range(len(seen)):
        start, stop = atoms_at(tables, seen, element)
        for extra in range(ATOMS_PER_ELEMENT):  # writing as many as there may be is faster than a branch
            scratch.atoms[uint64(atoms + extra)] = start + extra
        atoms += stop - start
    for join in tables.joins:
        value = join.offset + seen[join.first] * join.stride + seen[join.second]
        scratch.atoms[atoms] = tables.atom_starts[value]
        atoms += tables.atom_starts[value + 1] - tables.atom_starts[value]
    for index in scratch.atoms[:atoms]:
        atom: Atom = tables.atoms[index]
        scratch.relevant[uint64(relevant)] = index
        relevant += atom.is_relevant
        if atom.tag:
            scratch.tags[atom.entities[0]] |= atom.tag
        if atom.is_focus and foci < MAX_FOCI:
            scratch.foci[foci] = index
            foci += 1
    for entity in range(len(tables.entities)):
        scratch.absolute[entity] = mix(1 + tables.entities[entity].orbit + (scratch.tags[entity] << 20))
    lists = scratch.atoms[:atoms], scratch.relevant[:relevant], scratch.foci[:foci]
    return Position(*lists, scratch.tags, scratch.absolute, scratch.relative)


@rule
def _clear_anchors(position: Position) -> None:
    for entity in range(len(position.relative)):
        position.relative[entity] = position.absolute[entity]


@rule
def _relate_to(tables: Tables, position: Position, anchor: int) -> None:
    """Describes the entities of the anchor's kind relative to it, unless their kind has an anchor already."""
    if position.relative[anchor] & RELEVANCE == 0:
        for entity in range(uint64(tables.entities[anchor].kind_start), uint64(tables.entities[anchor].kind_stop)):
            tags = position.tags[entity] * 0x51ED270B1 << 3
            position.relative[entity] = tables.relations[uint64(anchor), entity].key + tags


@rule
def _add_atoms(tables: Tables, atoms: Array, entity_keys: Array, context: int, bags: Bags, end: int) -> int:
    """Adds a feature for each atom. `context` is the key of a verb or a focus, or 0 to keep every atom.

    Otherwise an atom needs an entity that is `NEAR`, or else one that is `RELATED` and none that is `FAR`.
    """
    for index in range(uint64(len(atoms))):
        atom: Atom = tables.atoms[atoms[index]]
        key, relevance = context + atom.predicate, 0
        for place in range(MAX_ARITY):
            entity_key = entity_keys[atom.entities[place]]
            key, relevance = (key + entity_key) * MULTIPLIER, relevance | entity_key
        # Writing every feature and then keeping some is faster than a branch.
        end_if_kept = add_feature(bags, end, key, atom.weight)
        end = end_if_kept if (context == 0) | (relevance & NEAR != 0) | (relevance & RELEVANCE == RELATED) else end
    return end


@rule
def _add_transition(tables: Tables, context: int, earlier: Atom, entity: int, bags: Bags, end: int) -> int:
    """Adds how the entity follows the one of its kind in an earlier atom: as an exact pair, and as a step."""
    kind = tables.entities[entity].kind_start
    for place in range(earlier.value_arity):
        if tables.entities[earlier.entities[place]].kind_start == kind:
            relation = tables.relations[earlier.entities[place], entity]
            end = add_feature(bags, end, mix(mix(context + kind) + relation.pair_key), 1.0)
            end = add_feature(bags, end, mix(mix(context + kind) + relation.step_key), 1.0)
    return end


@rule
def _add_span(tables: Tables, seen: Array, context: int, start: int, stop: int, bags: Bags, end: int) -> int:
    """Adds how many of the numbers from `start` up to `stop` are in each set of numbers, and how many are not."""
    for first, _ in tables.number_sets:
        inside = 0
        for element in range(uint64(first + start), uint64(first + stop)):
            inside += seen[element]
        for side, amount in enumerate((inside, max(stop - start, 0) - inside)):
            key = mix(mix(context + first) + side)
            end = add_feature(bags, end, mix(key + size_bin(amount) + 1), 1.0)
            end = add_feature(bags, end, key, sqrt(amount) / 3)
    return end


@rule
def _add_position_spans(tables: Tables, position: Position, seen: Array, bags: Bags, end: int) -> int:
    """For each number that is an element's value, such as a pile's top, adds the spans below it and above it."""
    for index in position.atoms:
        atom: Atom = tables.atoms[index]
        if atom.value_arity == 1 and tables.entities[atom.entities[0]].number != NONE:
            number, size = tables.entities[atom.entities[0]].number, tables.number_sets[0, 1] - tables.number_sets[0, 0]
            context = mix(atom.predicate + position.absolute[atom.entities[1]])
            end = _add_span(tables, seen, context, 0, number, bags, end)
            end = _add_span(tables, seen, context + 1, number + 1, size, bags, end)
    return end


@rule
def _add_frame_spans(tables: Tables, position: Position, seen: Array, frame: Frame, bags: Bags, end: int) -> int:
    """Adds the span from the first number among the anchors to each later one, as from a card to its pile's top."""
    first, context = NONE, frame.verb
    for anchor in tables.anchors[frame.anchors_start : frame.anchors_stop]:
        entity = anchor.entity
        if anchor.element != NONE:
            start, stop = atoms_at(tables, seen, anchor.element)
            if anchor.member != NONE or start == stop or tables.atoms[start].value_arity != 1:
                continue
            entity = tables.atoms[start].entities[0]
        number = tables.entities[entity].number
        if number == NONE:
            context = mix(context + position.absolute[entity])
        elif first == NONE:
            first = number
        else:
            low, high = min(first, number), max(first, number)
            end = _add_span(tables, seen, context + (number > first), low + 1, high, bags, end)
    return end


@rule
def _add_position(tables: Tables, position: Position, seen: Array, bags: Bags, end: int) -> int:
    """Adds the atoms as they are, then relative to each focus, and then the transitions within sequences."""
    end = _add_atoms(tables, position.atoms, position.absolute, 0, bags, end)
    for index in position.foci:
        focus: Atom = tables.atoms[index]
        _clear_anchors(position)
        for place in range(focus.arity):
            _relate_to(tables, position, int(focus.entities[place]))
        end = _add_atoms(tables, position.relevant, position.relative, focus.predicate, bags, end)
    for index in position.atoms:
        atom: Atom = tables.atoms[index]
        if atom.follows != NONE:
            start, stop = atoms_at(tables, seen, atom.follows)
            for place in range(atom.arity if stop > start else 0):
                end = _add_transition(tables, atom.predicate, tables.atoms[start], int(atom.entities[place]), bags, end)
    return _add_position_spans(tables, position, seen, bags, end) if len(tables.number_sets) else end


@rule
def _add_anchor(tables: Tables, position: Position, verb: int, role: int, entity: int, bags: Bags, end: int) -> int:
    """Makes the entity an anchor, and adds how it follows each focus and what it is."""
    _relate_to(tables, position, entity)
    position.relative[entity] = (position.relative[entity] + mix(role + 1)) & ~RELEVANCE | NEAR
    for index in position.foci:
        focus: Atom = tables.atoms[index]
        end = _add_transition(tables, verb + role + focus.predicate, focus, entity, bags, end)
    context = mix(verb + role + (tables.entities[entity].kind_start << 8))
    return add_feature(bags, end, mix(context + position.absolute[entity]), 1.0)


@rule
def _nth_member(seen: Array, start: int, member: int) -> int:
    for element in range(start, len(seen)):
        member -= seen[element] != 0
        if member < 0:
            return element
    return start


@rule
def _add_frame(tables: Tables, position: Position, seen: Array, frame: Frame, bags: Bags, end: int) -> int:
    end = add_feature(bags, end, mix(frame.verb), 1.0)
    if frame.anchors_start == frame.anchors_stop:
        return end
    _clear_anchors(position)
    for index in range(uint64(frame.anchors_start), uint64(frame.anchors_stop)):
        anchor: Anchor = tables.anchors[index]
        if anchor.element == NONE:
            end = _add_anchor(tables, position, frame.verb, anchor.role, anchor.entity, bags, end)
            continue
        is_member = anchor.member != NONE
        element = _nth_member(seen, anchor.element, anchor.member) if is_member else anchor.element
        start, stop = atoms_at(tables, seen, element)
        for atom in tables.atoms[start:stop]:
            for place in range(atom.arity if is_member else atom.value_arity):
                end = _add_anchor(tables, position, frame.verb, anchor.role, int(atom.entities[place]), bags, end)
    if len(tables.number_sets):
        end = _add_frame_spans(tables, position, seen, frame, bags, end)
    return _add_atoms(tables, position.relevant, position.relative, frame.verb, bags, end)


@driver()
def _extract(tables: Tables, scratch: Position, observations: Array, masks: Array, features: Features) -> bool:
    """Returns False if the bags are too small."""
    assume_no_aliasing()
    positions, moves = features.positions, features.moves
    positions_end = moves_end = move = 0
    for_spans = FEATURES_PER_SET * len(tables.number_sets)
    for row in range(len(observations)):
        seen = observations[row]
        position = decode(tables, seen, scratch)
        if positions_end + len(position.atoms) * (FEATURES_PER_ATOM + for_spans) > len(positions.indices):
            return False
        positions_end = positions.offsets[row + 1] = _add_position(tables, position, seen, positions, positions_end)
        for action in range(masks.shape[1]):
            if masks[row, action]:
                for index in range(tables.frame_starts[action], tables.frame_starts[action + 1]):
                    frame: Frame = tables.frames[index]
                    for_anchors = (frame.anchors_stop - frame.anchors_start) * (FEATURES_PER_ANCHOR + for_spans)
                    if moves_end + 1 + for_anchors + len(position.relevant) > len(moves.indices):
                        return False
                    moves_end = _add_frame(tables, position, seen, frame, moves, moves_end)
                features.actions[move], moves.offsets[move + 1] = action, moves_end
                move += 1
        features.starts[row + 1] = move
    return True


def empty_bags(bags: int, capacity: int) -> Bags:
    return Bags(np.empty(capacity, np.uint32), np.empty(capacity, np.float32), np.zeros(bags + 1, np.int64))


def scratch_for(tables: Tables) -> Position:
    lists = np.zeros((3, ATOMS_PER_ELEMENT * len(tables.value_offsets) + len(tables.joins) + 1), np.uint32)
    return Position(*lists, *np.zeros((3, len(tables.entities) + 1), np.int64))  # the last entity is the padding


class FeatureExtractor:
    """Turns a batch of observations and masks into `Features`."""

    def __init__(self, setup: Setup, feature_set: int = FEATURE_SET) -> None:
        self._tables = tables_for(setup, feature_set)
        self._scratch = scratch_for(self._tables)
        self._capacity_per_row = 128  # doubled whenever it proves too small

    def __call__(self, observations: Array, masks: Array) -> Features:
        rows, moves, max_atoms = len(masks), int(np.count_nonzero(masks)), len(self._scratch.atoms)
        while True:
            capacity = rows * self._capacity_per_row + FEATURES_PER_ATOM * max_atoms
            bags = empty_bags(rows, capacity), empty_bags(moves, capacity)
            features = Features(*bags, np.zeros(rows + 1, np.int64), np.empty(moves, np.int64))
            if _extract(self._tables, self._scratch, observations, masks, features):
                return features
            self._capacity_per_row *= 2
