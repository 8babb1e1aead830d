"""A casual Magic Rabbit team: it forgets rabbits, overlooks piles, and misjudges whether to look or to swap.

Piles move, so the memory goes by a rabbit's *face*: its number, or 0 for the joker.
"""

from typing import Annotated

from cardcoop_agents.mistakes import Mind, rethink, slips, slips_among
from cardcoop_agents.teams.magic_rabbit.facts import FACTS, READING, Reading, describe_leaving, read_table
from cardcoop_agents.teams.magic_rabbit.scripted import Weights, choose_from
from cardcoop_env.authoring import (
    Int,
    Row,
    has,
    highest,
    local_ints,
    local_record,
    members,
    read_bits,
    read_row,
    rule,
)
from cardcoop_env.games.magic_rabbit.doves import PILES, ROW, perches
from cardcoop_env.games.magic_rabbit.observation import SHOW_OTHERS, Observation
from cardcoop_env.games.magic_rabbit.rules import LOOK, STOP, SWAP_HATS

DEFAULT_SKILL = 0.46

# Chances at a skill of 0.
FORGETTING = 0.25  # a rabbit, for each turn that passes
OVERLOOKING = 0.5  # a pile, for one turn

FACES = 1 + PILES

# Topics, after those of the deeds.
OVERLOOKED_PILE = STOP + 1
FORGOTTEN_FACE = OVERLOOKED_PILE + PILES


class Memory(Mind):
    forgotten: Int  # a set of faces
    overlooked: Int  # a set of piles, for this turn
    shown_by: Annotated[Row, "i8", FACES]  # the seats that had shown each face to this one by its last turn


@rule
def others_in(seen: Observation, rows: Row, pile: int) -> int:
    """The other seats that have this pile in their row."""
    seats = 0
    for seat in range(1, seen.players):
        seats |= int(rows[seat, pile]) << seat
    return seats


@rule
def turns_since_shown(seen: Observation, pile: int, face: int, mind: Memory) -> int:
    """How long ago a partner showed this rabbit, or 0 if none has since the seat's last turn."""
    if not seen.variants[SHOW_OTHERS]:
        return 0
    lookers = others_in(seen, seen.looked, pile)
    new_lookers, mind.shown_by[face] = lookers & ~mind.shown_by[face], lookers
    if seen.last_deed[0] and seen.last_piles[pile]:
        return 1
    return seen.players - highest(new_lookers) if new_lookers else 0


@rule
def let_memory_fade(seen: Observation, faces: Row, mind: Memory) -> None:
    for pile in members(read_row(seen.sighted, 0)):
        face = faces[pile]
        turns = turns_since_shown(seen, pile, face, mind)
        if turns:
            mind.forgotten &= ~(1 << face)
        for turn in range(turns if turns else seen.players):
            mind.forgotten |= int(slips(mind, FORGOTTEN_FACE + FACES * turn + face, FORGETTING)) << face


@rule
def hide_forgotten(seen: Observation, faces: Row, mind: Memory) -> int:
    """Takes the forgotten rabbits, and what followed by elimination, out of the observation. Returns their piles."""
    sighted, forgotten = read_row(seen.sighted, 0), 0
    for pile in members(sighted):
        forgotten |= int(has(mind.forgotten, faces[pile])) << pile
    for pile in range(PILES if forgotten else 0):
        remembered = has(sighted & ~forgotten, pile)
        seen.rabbits[pile] = faces[pile] if remembered else 0
        seen.joker[pile] = remembered and faces[pile] == 0
    return forgotten


@rule
def want_another_look(seen: Observation, reading: Reading, forgotten: int) -> None:
    """A rabbit that the seat cannot work out is worth a look, and as much as a new one if no partner has seen it."""
    reading.forgotten = forgotten & ~reading.known
    for pile in members(reading.forgotten):
        reading.first_looks |= int(others_in(seen, seen.sighted, pile) == 0) << pile


@rule
def can_do_without(seen: Observation, reading: Reading, piles: int) -> bool:
    """Whether the other piles offer a deed or, where leaving the doves would be a lie, a dove move."""
    if not seen.dove_step:
        return ROW & ~reading.doves & ~piles != 0
    leaving, targets = local_record(FACTS), 0
    describe_leaving(seen, reading, leaving)
    for source in members(reading.doves & ~piles):
        targets |= perches(source, reading.doves, reading.owl, reading.lovebirds, reading.lazy)
    return targets != 0 or not leaving.false_claim


@rule
def overlook_piles(seen: Observation, reading: Reading, mind: Memory) -> None:
    if not seen.dove_step:
        mind.overlooked = slips_among(mind, OVERLOOKED_PILE, ROW, OVERLOOKING)
    if not can_do_without(seen, reading, mind.overlooked):
        mind.overlooked = 0
    reading.overlooked = mind.overlooked


@rule
def choose_casually(seen: Observation, legal: Row, weights: Weights, mind: Memory) -> int:
    faces, reading = local_ints(PILES), local_record(READING)
    for pile in members(read_bits(seen.rabbits) & ~read_bits(seen.joker)):
        faces[pile] = seen.rabbits[pile]
    if not seen.dove_step:  # a deed and its dove step are one move
        rethink(mind)
        let_memory_fade(seen, faces, mind)
    forgotten = hide_forgotten(seen, faces, mind)
    read_table(seen, reading)
    want_another_look(seen, reading, forgotten)
    overlook_piles(seen, reading, mind)
    action = choose_from(seen, reading, legal, weights, mind)
    if action < SWAP_HATS and has(forgotten, action - LOOK) and not seen.variants[SHOW_OTHERS]:
        mind.forgotten &= ~(1 << faces[action - LOOK])
    return action
