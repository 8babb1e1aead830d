"""The ring of regions: their decks, and walks round it. A region has its suit's number."""

import numpy as np

from cardcoop_env.authoring import ACE, JACK, JOKER, lowest, members, rank_of, rule, whole_suit

REGIONS = 4
ALL_REGIONS = (1 << REGIONS) - 1
SUIT_SIZE = 13

_DOCTORS = np.array([1 << JOKER, 0, 0, 1 << JOKER + 1])
_DECKS = np.array([whole_suit(region) for region in range(REGIONS)]) | _DOCTORS
_PACES = [rank_of(card) + 1 if card < JOKER and rank_of(card) < JACK else 0 for card in range(JOKER + 2)]

_TWO_TO_KING = (1 << SUIT_SIZE - 1) - 1  # a set of ranks, counted from the 2
_PLACES = 16
# By the ranks left in a deck and a place in it: the rank there, or ACE past them, where a doctor lies.
_RANK_AT = np.array(
    [([*members(ranks << 1)] + [ACE] * _PLACES)[:_PLACES] for ranks in range(_TWO_TO_KING + 1)], np.uint8
)


def _walks(open_regions: int, start: int) -> list[int]:
    ring = sorted({start, *members(open_regions)}, key=lambda region: (region - start) % REGIONS)
    return [ring[paces % len(ring)] for paces in _PACES]


_WALKS = np.array([[_walks(ring, start) for start in range(REGIONS)] for ring in range(ALL_REGIONS + 1)], np.int8)


@rule
def doctor_of(region: int) -> int:
    """The region's doctor as a set, which is empty for a red region."""
    return int(_DOCTORS[region])


@rule
def cards_of(region: int) -> int:
    """The region's suit and its doctor."""
    return int(_DECKS[region])


@rule
def card_at(decks: int, region: int, place: int) -> int:
    """The card at a place in the region's deck, counting from its lowest. Looking it up is faster than `nth`."""
    ace = SUIT_SIZE * region
    rank = int(_RANK_AT[decks >> ace + 1 & _TWO_TO_KING, place & _PLACES - 1])
    return lowest(doctor_of(region)) if rank == ACE else ace + rank


@rule
def first_from(regions: int, start: int) -> int:
    """The first of these regions, going clockwise from `start` itself, which may be REGIONS."""
    twice_round = regions | regions << REGIONS
    return (start + lowest(twice_round >> start)) & REGIONS - 1  # a remainder, but faster than `%`


@rule
def walk(open_regions: int, start: int, card: int) -> int:
    """Where the card takes a token. Face cards and doctors count as 0."""
    return int(_WALKS[open_regions, start, card])
