"""What each move of Controlled Infection would do."""

from typing import NamedTuple

import numpy as np

from cardcoop_agents.teams.facts import ByAction
from cardcoop_env.authoring import (
    CLUBS,
    FACES,
    JOKERS,
    SPADES,
    Float,
    Row,
    count,
    legal_among,
    lowest,
    members,
    read_bits,
    read_row,
    rule,
    suit_of,
)
from cardcoop_env.games.controlled_infection.observation import Observation
from cardcoop_env.games.controlled_infection.rules import CARD, DOCTOR_TO
from cardcoop_env.games.controlled_infection.table import ALL_REGIONS, REGIONS, TOKENS, walk

MOVES = DOCTOR_TO + REGIONS


def _laps(stocked: int, start: int) -> list[int]:
    ring = sorted(members(stocked), key=lambda region: (region - start) % REGIONS)
    return [sum(1 << region for region in ring[:draws]) for draws in range(TOKENS + 1)]


# `_LAPS[stocked decks, region, draws]` is the set of decks that a seat there draws from on one lap of the ring.
_LAPS = np.array([[_laps(stocked, start) for start in range(REGIONS)] for stocked in range(ALL_REGIONS + 1)], np.int8)
# `_ONE_EACH[decks]` is one card of each of those decks, packed like `Table.sizes`.
_ONE_EACH = np.array([sum(1 << 8 * region for region in members(decks)) for decks in range(ALL_REGIONS + 1)])


class Facts:
    plays_doctor: Float
    plays_face: Float
    draws: Float
    infects_self: Float
    infects_others: Float
    hospitals_lost: Float
    loses: Float
    wins: Float
    suits_kept: Float  # by the seats that have then played, after their draws and discards
    longest_deck: Float
    lead: Float  # of the longest deck over the next
    shortest_deck: Float
    decks_left: Float
    waiting_there: Float  # seats in the destination that have yet to play
    seats_waiting: Float
    deck_cards: Float
    hand_cards: Float
    doctors_held: Float
    face_up: Float
    face_down: Float


class Table(NamedTuple):
    """The position, with small numbers packed a byte to a region or token."""

    sizes: int
    stocked: int
    regions: int
    suits: int  # each seat's set of suits
    waiting: int  # the set of seats that play after the observer in this round


class Forecast(NamedTuple):
    """The round's end, leaving out the seats that have yet to play, and supposing that nobody draws a doctor."""

    infected: int  # a set of seats
    suits_kept: int
    sizes: int
    stocked: int
    draws: int
    waiting_there: int


@rule
def byte(packed: int, index: int) -> int:
    return packed >> 8 * index & 255


@rule
def stocked_decks(sizes: int) -> int:
    stocked = 0
    for region in range(REGIONS):
        stocked |= (1 if byte(sizes, region) else 0) << region
    return stocked


@rule
def table_of(seen: Observation) -> Table:
    sizes = regions = suits = waiting = 0
    for region in range(REGIONS):
        sizes |= int(seen.deck_sizes[region]) << 8 * region
    for token in range(TOKENS):
        regions |= (lowest(read_row(seen.tokens, token)) & 3) << 8 * token  # `lowest` of an empty row is 64
    clubs_drawers, spades_drawers = read_row(seen.doctor_drawers, 0), read_row(seen.doctor_drawers, 1)
    round_ends_at = seen.first_seat if seen.first_seat else seen.players
    for seat in range(TOKENS):  # a loop of fixed length is unrolled
        if seat < seen.players:
            for suit in range(REGIONS):
                drawers = clubs_drawers if suit == CLUBS else spades_drawers if suit == SPADES else 0
                suits |= (1 if seen.tallies[seat, suit] > (drawers == 1 << seat) else 0) << 8 * seat + suit
        waiting |= ((seat > 0) & (seat < round_ends_at) & (seen.hand_sizes[seat] > 0)) << seat
    return Table(sizes, stocked_decks(sizes), regions, suits, waiting)


@rule
def after_play(seen: Observation, table: Table, seat: int, action: int) -> Table:
    sizes, stocked, regions, suits, waiting = table
    if action >= DOCTOR_TO:
        destination = action - DOCTOR_TO
    else:
        destination = walk(read_bits(seen.open_regions), byte(regions, seat), action - CARD)
        suits &= ~(1 << 8 * seat + suit_of(action - CARD))
    regions = regions & ~(255 << 8 * seat) | destination << 8 * seat
    return Table(sizes, stocked, regions, suits, waiting & ~(1 << seat))


@rule
def forecast(seen: Observation, table: Table) -> Forecast:
    """Plays out the round's draws. The observer must have played already."""
    sizes, stocked, regions, suits, waiting = table
    destination = byte(regions, 0)
    crowds = waiting_there = infected = suits_kept = 0
    for token in range(TOKENS):
        waits = waiting >> token & 1
        crowds += (1 - waits) << 8 * byte(regions, token)
        waiting_there += waits if byte(regions, token) == destination else 0
    seat = int(seen.first_seat)
    for _ in range(seen.players):
        if not waiting >> seat & 1:
            start, held, doubled = byte(regions, seat), byte(suits, seat), 0
            draws = byte(crowds, start)
            while draws and stocked:
                lap = int(_LAPS[stocked, start, draws])
                sizes -= _ONE_EACH[lap]
                stocked, draws = stocked_decks(sizes), draws - count(lap)
                doubled |= held & lap
                held |= lap
            infected |= (1 if doubled else 0) << seat
            suits_kept += count(held & ~doubled)
        seat = seat + 1 if seat + 1 < seen.players else 0
    return Forecast(infected if stocked else 0, suits_kept, sizes, stocked, byte(crowds, destination), waiting_there)


@rule
def ranked_decks(sizes: int) -> tuple[int, int, int]:
    """The sizes of the longest deck, the next and the shortest."""
    high_a, low_a = max(byte(sizes, 0), byte(sizes, 1)), min(byte(sizes, 0), byte(sizes, 1))
    high_b, low_b = max(byte(sizes, 2), byte(sizes, 3)), min(byte(sizes, 2), byte(sizes, 3))
    return max(high_a, high_b), max(min(high_a, high_b), max(low_a, low_b)), min(low_a, low_b)


@rule
def hospitals_lost(seen: Observation, infected: int) -> int:
    """A hospital that is turned face down can be removed in the same round."""
    return max(count(infected) - seen.face_up, 0)


@rule
def describe_moves(seen: Observation, legal: Row, facts: ByAction[Facts]) -> None:
    table, hand = table_of(seen), read_bits(seen.hand)
    for action in members(legal_among(legal, CARD, MOVES)):
        move, after = facts[action], forecast(seen, after_play(seen, table, 0, action))
        longest, second, shortest = ranked_decks(after.sizes)
        move.plays_doctor = action >= DOCTOR_TO
        move.plays_face = FACES >> action & 1
        move.draws = after.draws
        move.infects_self, move.infects_others = after.infected & 1, count(after.infected >> 1)
        move.hospitals_lost = hospitals_lost(seen, after.infected)
        move.loses = hospitals_lost(seen, after.infected) > seen.face_up + seen.face_down
        move.wins = after.stocked == 0
        move.suits_kept = after.suits_kept
        move.longest_deck, move.lead, move.shortest_deck = longest, longest - second, shortest
        move.decks_left = count(after.stocked)
        move.waiting_there, move.seats_waiting = after.waiting_there, count(table.waiting)
        move.deck_cards = seen.deck_sizes[0] + seen.deck_sizes[1] + seen.deck_sizes[2] + seen.deck_sizes[3]
        move.hand_cards, move.doctors_held = count(hand), count(hand & JOKERS)
        move.face_up, move.face_down = seen.face_up, seen.face_down
