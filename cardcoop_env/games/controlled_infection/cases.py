"""What the table can deduce about who drew the doctors.

The doctors are alike, so playing one does not show which black deck it came from. A case is one pair of answers, bit
8 * (drawer of the clubs doctor) + (drawer of the spades doctor). The record keeps the set of cases that fit all that
has happened in public. It is empty in a game without doctors.
"""

import numpy as np

from cardcoop_env.authoring import CLUBS, SPADES, rule

ROGUE, UNDRAWN = 4, 5  # drawers other than the seats
DRAWERS = 6
BOTH_UNDRAWN = 1 << 8 * UNDRAWN + UNDRAWN

_EACH_BYTE = 0x010101010101
_STRIDE = np.array([8, 0, 0, 1])
_DREW = np.zeros((4, DRAWERS), np.int64)
_DREW[CLUBS] = [63 << 8 * drawer for drawer in range(DRAWERS)]
_DREW[SPADES] = [_EACH_BYTE << drawer for drawer in range(DRAWERS)]


@rule
def drew(drawer: int, region: int) -> int:
    """The cases in which this drawer drew the region's doctor. A red region has none."""
    return int(_DREW[region, drawer])


@rule
def if_drawn_now(cases: int, drawer: int, region: int) -> int:
    """What the cases become if the card just taken from the region was its doctor."""
    return (cases & drew(UNDRAWN, region)) >> int(_STRIDE[region]) * (UNDRAWN - drawer)


@rule
def drew_at_least(seat: int, doctors: int) -> int:
    clubs, spades = drew(seat, CLUBS), drew(seat, SPADES)
    return clubs | spades if doctors == 1 else clubs & spades


@rule
def possible_drawers(cases: int, region: int) -> int:
    """Who may have drawn a black region's doctor: the bytes in use for clubs, the bits used in any byte for spades."""
    if region == CLUBS:
        in_use = (cases + 63 * _EACH_BYTE) >> 6 & _EACH_BYTE
        in_use |= in_use >> 21
        return (in_use | in_use >> 7 | in_use >> 14) & 63
    cases |= cases >> 24
    return (cases | cases >> 8 | cases >> 16) & 63
