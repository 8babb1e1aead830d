"""What a scene says for the table in the browser alone: what its pieces are, and how a phone may rearrange them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cardcoop_env.declare.axes import Thing


@dataclass(init=False, unsafe_hash=True)
class Target:
    """What a piece is: `Target("hat on pile 3", PILES[2], verbs=["swap hats"])`. The name is for screen readers.

    A click on it chooses those of its `things` that a legal move names, for moves of any verb unless `verbs` are given.
    With verbs and no things, it is the first click of those moves, as the deck is for "draw". A face-up card is that
    card, and a seat that seat, without saying so. With `confirm`, the move is made by a button even if it is the only
    one, for a piece that means different moves at different times.
    """

    name: str
    things: tuple[Thing, ...]
    verbs: tuple[str, ...]
    confirm: bool

    def __init__(self, name: str, *things: Thing, verbs: Iterable[str] = (), confirm: bool = False) -> None:
        self.name, self.things, self.verbs, self.confirm = name, things, tuple(verbs), confirm


class Break(NamedTuple):
    """Where a new section, part or backdrop starts among a scene's pieces."""

    start: int
    kind: Literal["section", "part", "backdrop"]
    heading: str = ""
