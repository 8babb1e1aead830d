"""What each move of Controlled Infection would do."""

from typing import NamedTuple

from cardcoop_agents.facts import ByAction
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
from cardcoop_env.games.controlled_infection.rules import CARD, DOCTOR_TO, REGIONS, TOKENS, first_from, walk

MOVES = DOCTOR_TO + REGIONS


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
def table_of(seen: Observation) -> Table:
    sizes = stocked = regions = suits = waiting = 0
    for region in range(REGIONS):
        sizes |= int(seen.deck_sizes[region]) << 8 * region
        stocked |= (1 if seen.deck_sizes[region] else 0) << region
    for token in range(TOKENS):
        regions |= (lowest(read_row(seen.tokens, token)) & 3) << 8 * token  # an empty row gives 64
    clubs_drawers, spades_drawers = read_row(seen.doctor_drawers, 0), read_row(seen.doctor_drawers, 1)
    for seat in range(seen.players):
        for suit in range(REGIONS):
            drawers = clubs_drawers if suit == CLUBS else spades_drawers if suit == SPADES else 0
            suits |= (1 if seen.tallies[seat, suit] > (drawers == 1 << seat) else 0) << 8 * seat + suit
    for seat in range(1, seen.first_seat if seen.first_seat else seen.players):
        waiting |= (1 if seen.hand_sizes[seat] else 0) << seat
    return Table(sizes, stocked, regions, suits, waiting)


@rule
def forecast(seen: Observation, table: Table, action: int) -> Forecast:
    sizes, stocked, regions, suits, waiting = table
    if action >= DOCTOR_TO:
        destination = action - DOCTOR_TO
    else:
        destination = walk(read_bits(seen.open_regions), byte(regions, 0), action - CARD)
        suits &= ~(1 << suit_of(action - CARD))
    regions = regions & ~255 | destination
    crowds = waiting_there = infected = suits_kept = 0
    for token in range(TOKENS):
        waits = waiting >> token & 1
        crowds += (1 - waits) << 8 * byte(regions, token)
        waiting_there += waits if byte(regions, token) == destination else 0
    seat = int(seen.first_seat)
    for _ in range(seen.players):
        if not waiting >> seat & 1:
            start, held, doubled = byte(regions, seat), byte(suits, seat), 0
            for _ in range(byte(crowds, start)):
                if stocked == 0:
                    break
                region = first_from(stocked, start)
                sizes -= 1 << 8 * region
                stocked ^= (0 if byte(sizes, region) else 1) << region
                doubled |= held & 1 << region
                held |= 1 << region
                start = region + 1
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
        move, after = facts[action], forecast(seen, table, action)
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
