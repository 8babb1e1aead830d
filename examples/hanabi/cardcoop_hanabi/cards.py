"""The fifty cards, and sets of them.

Nothing may depend on which copy of a card is which, so the deck and the hands hold every card as its first copy.
"""

import numpy as np

from cardcoop_env.authoring import Deck, rule

COLOUR_NAMES, LETTERS = ("red", "yellow", "green", "white", "blue"), "RYGWB"
COLOURS, TOP = 5, 5  # numbers run from 1 to TOP
ONE_COLOUR = "1112233445"
PER_COLOUR = len(ONE_COLOUR)
DECK = Deck([letter + number for letter in LETTERS for number in ONE_COLOUR], COLOUR_NAMES, ONE_COLOUR)
DECK_SIZE = len(DECK)
EVERY_CARD = (1 << DECK_SIZE) - 1
FIRST_COPY = np.array([DECK.names.index(name) for name in DECK.names], np.int8)

_COLOUR = np.array([LETTERS.index(name[0]) for name in DECK.names])
_NUMBER = np.array([int(name[1]) for name in DECK.names])
_OF_NUMBER = np.array([sum(1 << int(card) for card in np.flatnonzero(number == _NUMBER)) for number in range(TOP + 2)])


@rule
def colour_of(card: int) -> int:
    return int(_COLOUR[card])


@rule
def number_of(card: int) -> int:
    return int(_NUMBER[card])


@rule
def of_colour(colour: int) -> int:
    return ((1 << PER_COLOUR) - 1) << PER_COLOUR * colour


@rule
def of_number(number: int) -> int:
    """The cards with that number, which are none for 0 and for TOP + 1."""
    return int(_OF_NUMBER[number])
