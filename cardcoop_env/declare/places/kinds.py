"""The places and counters that a game declares, as attributes of its state."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from cardcoop_env.arguments import is_whole
from cardcoop_env.declare.axes import SEAT, SEATS, Axis


class Declared:
    """A place or a counter. In rules, the attribute gives the `Place` or the number, or one for each thing of `by`."""

    seen_by = "everyone"

    def __init__(self, by: Axis | None, meaning: str) -> None:
        if not (by is None or isinstance(by, Axis)):
            raise ValueError(f'`by` must be SEATS or an axis, such as Axis("pile", 4), not {by!r}')
        self.by, self.meaning = by, meaning

    @property
    def by_seat(self) -> bool:
        """Whether each seat has one."""
        return self.by is not None and self.by.name == SEAT

    if TYPE_CHECKING:

        def __get__(self, game: object, owner: type) -> Any: ...
        def __set__(self, game: object, value: int) -> None: ...


class PlaceKind(Declared):
    keeps_order = False

    def __init__(
        self, by: Axis | None = None, *, size: int | None = None, slots: Axis | None = None, meaning: str = ""
    ) -> None:
        super().__init__(by, meaning)
        if not (slots is None or (isinstance(slots, Axis) and size is None)):
            raise ValueError('`slots` must be an axis, such as Axis("slot", 5), and takes the place of `size`')
        if not (size is None or (is_whole(size) and size >= 1)):
            raise ValueError(f"`size` must be a whole number of 1 or more, not {size!r}")
        self.size, self.slots = len(slots) if slots else size, slots
        self.keeps_order = self.keeps_order or slots is not None


class FaceDown(PlaceKind):
    """A stack that nobody sees. The first that a game declares is its deck, and starts with all the cards, shuffled.

    Every kind of place takes these arguments.

    Args:
        by: An axis, or `SEATS`, to have one such place for each of its things.
        size: The most cards that it can hold. The default is the whole deck.
        slots: An axis that numbers its cards, in place of `size`. They then keep the order in which they came, and
            moves can name a slot. When a card leaves, the later ones close up.
        meaning: A sentence for the observation's description.
    """

    seen_by, keeps_order = "nobody", True


class FaceUp(PlaceKind):
    """Cards that everybody sees, in no order: the discards, a market, or with `size=1` a card in a trick."""


class Pile(PlaceKind):
    """A stack that everybody sees, and whose top card counts."""

    keeps_order = True


class Marks(PlaceKind):
    """A public set of cards that only refers to them, such as tasks or wishes. The cards themselves lie elsewhere."""


class Hands(PlaceKind):
    """A hand for each seat.

    Args:
        seen_by: Who sees a hand: its "holder", all the "others", or "nobody".
        size: The most cards that a hand can hold. The default is the whole deck.
        slots: See `FaceDown`.
        meaning: A sentence for the observation's description.
    """

    def __init__(
        self,
        seen_by: Literal["holder", "others", "nobody"] = "holder",
        *,
        size: int | None = None,
        slots: Axis | None = None,
        meaning: str = "",
    ) -> None:
        if seen_by not in ("holder", "others", "nobody"):
            raise ValueError(f"hands are seen by their 'holder', the 'others' or 'nobody', not {seen_by!r}")
        super().__init__(SEATS, size=size, slots=slots, meaning=meaning)
        self.seen_by = seen_by


class Counter(Declared):
    def __init__(
        self,
        low: int | Axis | Sequence[str],
        high: int | None = None,
        *,
        by: Axis | None = None,
        optional: bool = False,
        meaning: str = "",
    ) -> None:
        super().__init__(by, meaning)
        self.of = low if isinstance(low, Axis) else None
        self.names = tuple(low) if isinstance(low, list | tuple) else ()
        self.low, self.high, self.optional = 0, 0, optional
        if isinstance(low, int) and isinstance(high, int) and not optional and -128 <= low < high <= 127:
            self.low, self.high = low, high
        elif high is not None or (self.of is None and len(self.names) < 2):
            raise ValueError(
                "a counter takes its lowest and highest values, from -128 to 127, as in Public(0, 4); or else an axis "
                "or a list of names, which alone may be optional"
            )


class Public(Counter):
    """A number that everybody sees. It starts at 0.

    For example, `Public(0, 4)`, `Public(["bidding", "playing"])`, `Public(SEATS)` for one seat, or
    `Public(DECK.suits, optional=True)`. Every kind of counter takes these arguments.

    Args:
        low: Its lowest value. Or an axis, or a list of names, if it holds the number of one of those.
        high: Its highest value, up to 127.
        by: An axis, or `SEATS`, to have one such counter for each of its things.
        optional: Whether it may hold `NONE` in place of a thing or a name. It then starts so.
        meaning: A sentence for the observation's description.
    """


class Private(Counter):
    """A number for each seat that only this seat sees. In the others' samples, all its values are equally likely."""

    seen_by = "holder"

    def __init__(
        self, low: int | Axis | Sequence[str], high: int | None = None, *, optional: bool = False, meaning: str = ""
    ) -> None:
        super().__init__(low, high, by=SEATS, optional=optional, meaning=meaning)


class Secret(Counter):
    """A number that nobody sees. In samples, all its values are equally likely."""

    seen_by = "nobody"


def declared_in(state: type) -> dict[str, Declared]:
    """A state's places and counters by name, in the order that they are declared."""
    members = {name: value for base in reversed(state.__mro__) for name, value in vars(base).items()}
    return {name: value for name, value in members.items() if isinstance(value, Declared)}
