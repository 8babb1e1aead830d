"""Moves, with the things that each one names."""

import re
from itertools import product

from cardcoop_env.declare.axes import Axis, Thing


class Move:
    """`Move("swap piles 1 and 2", "swap piles", PILES[0], PILES[1], ordered=False)`.

    Moves with one verb differ only in their things. Without `ordered`, the things are a set.
    """

    def __init__(self, name: str, verb: str = "", *things: Thing, ordered: bool = True) -> None:
        self.name, self.verb, self.things, self.ordered = name, verb or name, things, ordered

    @classmethod
    def each(cls, pattern: str, *axes: Axis) -> tuple["Move", ...]:
        """`Move.each("play {} on {}", CARDS, CELLS)` is one for every card and cell; the last axis runs fastest."""
        return tuple(
            cls(pattern.format(*(thing.label for thing in things)), pattern, *things) for things in product(*axes)
        )

    def __repr__(self) -> str:
        return f"<Move {self.name}>"


def squeezed(name: str) -> str:
    """What is left of a move's or a card's name once letter case and spacing are ignored."""
    return "".join(re.sub(r"\b10(?=[cdhs]\b)", "t", name.casefold()).split())  # pictures show TH as 10H
