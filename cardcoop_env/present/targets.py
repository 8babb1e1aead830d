"""What a scene says for the table in the browser alone: what its pieces are, and how a phone may rearrange them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cardcoop_env.declare.axes import Thing


@dataclass(init=False, unsafe_hash=True)
class Target:
    """What a click on a piece means, as in `Target("hat on pile 3", PILES[2], verbs=["swap hats"])`.

    A face-up card and a seat need none: a click on one means that card or seat.

    Attributes:
        name: What the piece is, for screen readers.
        things: The things that a click chooses, where a legal move names them.
        verbs: The verbs of the moves that it serves. The default is all. With verbs and no things, it is the first
            click of those moves, as the deck is for "draw".
        confirm: Whether the move needs a button even if it is the only one, for a piece that means different moves at
            different times.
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
