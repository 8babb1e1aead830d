"""Moves, with the things that each one names."""

import re
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from cardcoop_env.declare.axes import Axis, Thing


class Move:
    """One action, with the things that it names. Its number is its index in the spec's `moves`.

    For example, `Move("pass")` or `Move("swap piles 1 and 2", "swap piles", PILES[0], PILES[1], ordered=False)`.

    Args:
        name: What people and replays call it.
        verb: What it shares with the moves that differ from it only in their things. The default is its name.
        *things: Entries of axes, such as the card played and the pile that it goes on.
        ordered: Whether the order of the things matters.
        secret: In a game of places, whether the other seats are told only its verb.
    """

    def __init__(self, name: str, verb: str = "", *things: Thing, ordered: bool = True, secret: bool = False) -> None:
        self.name, self.verb, self.things, self.ordered = name, verb or name, things, ordered
        self.secret = secret

    @classmethod
    def each(cls, pattern: str, *axes: Axis, secret: bool = False) -> tuple["Move", ...]:
        """A move for every combination of the axes' things, as in `Move.each("play {} on {}", CARDS, CELLS)`.

        The last axis runs fastest, and the pattern is the moves' verb.
        """
        return tuple(
            cls(pattern.format(*(thing.label for thing in things)), pattern, *things, secret=secret)
            for things in product(*axes)
        )

    def __repr__(self) -> str:
        return f"<Move {self.name}>"


def action_dtype(moves: int) -> np.dtype[Any]:
    """The smallest type that holds any action of a game of so many moves."""
    return np.min_scalar_type(moves - 1)


@lru_cache(1 << 14)
def normalized(name: str) -> str:
    """A move's or a card's name in lower case and without spaces, for comparing names."""
    return "".join(re.sub(r"\b10(?=[cdhs]\b)", "t", name.casefold()).split())  # pictures show TH as 10H
