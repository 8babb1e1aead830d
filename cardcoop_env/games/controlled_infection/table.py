"""What lies on the table in Controlled Infection, and the ring of regions. A region has its suit's number."""

from typing import Annotated

import numpy as np

from cardcoop_env.authoring import (
    ACE,
    ALL_RANKS,
    JACK,
    JOKER,
    Game,
    Int,
    Row,
    below,
    lowest,
    members,
    rank_of,
    rule,
    whole_suit,
)
from cardcoop_env.games.common import Small, ranks_in_suit

REGIONS = 4
ALL_REGIONS = (1 << REGIONS) - 1
MAX_PLAYERS = TOKENS = 4  # the seats' tokens come first, and the rest are rogues


class Table(Game):
    hospitals: Small
    open_hands: Small
    start_opposite: Small
    closing_moves_all: Small
    extra_hospital: Small
    no_doctors: Small

    decks: Int  # all four together
    hands: Annotated[Row, "i8", MAX_PLAYERS]
    discarded: Int

    stocked: Small  # the regions whose deck has a card
    open_regions: Small
    face_up: Small
    face_down: Small
    rounds: Small
    infected: Small  # the seats infected at the latest check
    last_seat: Small
    last_action: Small

    deck_sizes: Annotated[Row, "i1", REGIONS]  # kept because counting is slow
    region: Annotated[Row, "i1", TOKENS]
    shown: Annotated[Row, "i1", TOKENS]  # the card that each token last moved by, JOKER for either doctor


def _walk(open_regions: int, start: int, card: int) -> int:
    ring = sorted({start, *members(open_regions)}, key=lambda region: (region - start) % REGIONS)
    number = rank_of(card) + 1 if card < JOKER and rank_of(card) < JACK else 0
    return ring[number % len(ring)]


_WALKS = np.fromfunction(np.vectorize(_walk, [np.int8]), (ALL_REGIONS + 1, REGIONS, JOKER + 2), dtype=int)
_DOCTORS = np.array([1 << JOKER, 0, 0, 1 << JOKER + 1])  # one is shuffled into each black deck
# By [a deck's set of ranks >> 1, place]: the rank at that place. No deck has an ace, so ACE stands for the doctor.
_RANK_AT = np.array([([*members(ranks)] + [ACE] * 16)[:16] for ranks in range(0, ALL_RANKS, 2)], np.uint8)


@rule
def walk(open_regions: int, start: int, card: int) -> int:
    """Where a token ends that walks the card's number of open regions clockwise. Face cards and doctors are 0."""
    return int(_WALKS[open_regions, start, card])


@rule
def first_from(regions: int, start: int) -> int:
    """The first of these regions, going clockwise from `start` itself, which may be REGIONS."""
    twice_round = regions | regions << REGIONS
    return (start + lowest(twice_round >> start)) & (REGIONS - 1)  # the remainder, but faster than `%`


@rule
def doctor_of(region: int) -> int:
    """The region's doctor as a set, which is empty for a red region."""
    return int(_DOCTORS[region])


@rule
def deck_of(game: Table, region: int) -> int:
    return game.decks & (whole_suit(region) | doctor_of(region))


@rule
def top_card(game: Table, region: int) -> int:
    """A random card of the region's deck. This is `pick`, made faster by a table."""
    place = below(game, game.deck_sizes[region])
    rank = int(_RANK_AT[ranks_in_suit(game.decks, region) >> 1, place])
    return lowest(doctor_of(region)) if rank == ACE else 13 * region + rank
