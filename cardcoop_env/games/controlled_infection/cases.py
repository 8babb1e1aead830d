"""What the table can deduce about who drew the doctors.

The doctors are alike, so playing one does not show which black deck it came from. A case is one pair of answers: the
drawer of the clubs doctor picks a byte, and that of the spades doctor a bit in it. The record keeps the set of cases
that fit all that has happened in public. It is empty in a game without doctors.
"""

import numpy as np

from cardcoop_env.authoring import CLUBS, SPADES, rule

ROGUE, UNDRAWN = 4, 5  # drawers other than the seats
DRAWERS = 6
BYTE = 8
BOTH_UNDRAWN = 1 << BYTE * UNDRAWN + UNDRAWN

_ANYBODY = (1 << DRAWERS) - 1
_EACH_BYTE = sum(1 << BYTE * drawer for drawer in range(DRAWERS))
_STRIDE = np.array([BYTE, 0, 0, 1])  # by region: from a drawer's cases to the next one's
_DREW = np.zeros((4, DRAWERS), np.int64)
_DREW[CLUBS] = [_ANYBODY << BYTE * drawer for drawer in range(DRAWERS)]
_DREW[SPADES] = [_EACH_BYTE << drawer for drawer in range(DRAWERS)]


@rule
def drawers_in(case: int) -> tuple[int, int]:
    """Who drew the doctor of clubs, and who that of spades."""
    return case // BYTE, case % BYTE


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
    """Who may have drawn a black region's doctor."""
    return _bytes_in_use(cases) if region == CLUBS else _bits_in_use(cases)


@rule
def _bytes_in_use(cases: int) -> int:
    carries = (cases + _ANYBODY * _EACH_BYTE) >> DRAWERS & _EACH_BYTE  # a byte carries unless it is zero
    step = BYTE - 1  # moves a byte's flag to beside that of the byte before
    carries |= carries >> 3 * step
    return (carries | carries >> step | carries >> 2 * step) & _ANYBODY


@rule
def _bits_in_use(cases: int) -> int:
    cases |= cases >> 3 * BYTE
    return (cases | cases >> BYTE | cases >> 2 * BYTE) & _ANYBODY
