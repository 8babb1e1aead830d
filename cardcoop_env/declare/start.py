"""Starting a game from cards that the user names, with the rest dealt from the seed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np

from cardcoop_env.declare.axes import Deck
from cardcoop_env.declare.moves import normalized

HANDS, LAYOUT, DECK = "hands", "layout", "deck"
OPTIONS = HANDS, LAYOUT, DECK


class Named:
    """The cards that a user named in `reset(options=...)`, as a `Start` reads them.

    A part is "hands", "deck" or a key of the layout. Each method takes the part's name and `among`, the set of cards
    that it may hold, and raises a `ValueError` for a card that is unknown, out of place or named twice.

    Attributes:
        parts (Mapping[str, Any]): What the user gave, by part.
        taken (int): The set of all cards read so far.
    """

    def __init__(self, parts: Mapping[str, Any], deck: Deck, players: int) -> None:
        self.parts, self._deck, self._players = parts, deck, players
        self.taken = 0

    def cards(self, part: str, size: int | None, among: int = -1) -> list[int] | None:
        """A part's cards in order, or None if it is left to the seed. A `size` of None allows any number."""
        return self.read(part, self.parts.get(part), size, among)

    def card(self, part: str, among: int = -1) -> int | None:
        """A part that is one card, or None if it is left to the seed."""
        return None if self.parts.get(part) is None else self._take(part, self.parts[part], int(among))

    def by_seat(self, part: str, size: int, among: int = -1) -> list[int | None]:
        """A set of `size` cards for each seat, or None where that is left to the seed."""
        lists = self.lists_by_seat(part, size, among)
        return [None if cards is None else sum(1 << card for card in cards) for cards in lists]

    def lists_by_seat(self, part: str, size: int, among: int = -1) -> list[list[int] | None]:
        """`by_seat` for a game in which the order of a hand matters."""
        lists = self.parts.get(part, [None] * self._players)
        if not isinstance(lists, list) or len(lists) != self._players:
            raise ValueError(
                f"{part} must be a list with an entry for each of the {self._players} seats, not {lists!r}"
            )
        return [self.read(f"{part}[{seat}]", names, size, among) for seat, names in enumerate(lists)]

    def read(self, part: str, names: Any, size: int | None = None, among: int = -1) -> list[int] | None:
        """`cards` for a list of names that was taken out of a part. `part` is what errors call it."""
        if names is None:
            return None
        if not isinstance(names, list) or size not in (None, len(names)):
            raise ValueError(f"{part} must be a list of {'' if size is None else f'{size} '}cards, not {names!r}")
        return [self._take(part, name, int(among)) for name in names]

    def _take(self, part: str, name: object, among: int) -> int:
        alike = [card for card, known in enumerate(self._deck.names) if normalized(known) == normalized(str(name))]
        if not alike:
            raise ValueError(
                f"{part}: {name!r} is not a card; cards have names such as {self._deck.names[6 % len(self._deck)]}"
            )
        if not (fitting := [card for card in alike if among >> card & 1]):
            raise ValueError(f"{part}: {name} cannot start there in this game")
        if not (free := [card for card in fitting if not self.taken >> card & 1]):
            raise ValueError(f"{part}: {name} is named more often than the deck has it")
        self.taken |= 1 << free[0]
        return free[0]


@dataclass(frozen=True)
class Start:
    """How a game is dealt around cards that a user names.

    Attributes:
        arrange: `arrange(game, named)` does in plain Python what `reset` does, but with the `Named` cards. It raises a
            `ValueError` for a deal that `reset` could never give.
        hands: Whether the hands can be named.
        layout: The other parts that can be named.
        deck: Whether the order of the draws can be named.
    """

    arrange: Callable[[Any, Named], None]
    hands: bool = True
    layout: tuple[str, ...] = ()
    deck: bool = False

    @property
    def usage(self) -> str:
        """What can be named, in words."""
        layout = f"{LAYOUT!r}, a dict with any of {', '.join(self.layout)}"
        return " and ".join([repr(HANDS)] * self.hands + [repr(DECK)] * self.deck + [layout] * bool(self.layout))


def named_cards_in(options: Mapping[str, Any] | None) -> dict[str, Any]:
    """The part of `reset`'s options that names cards. Libraries pass other keys, which mean nothing here."""
    if not options:
        return {}
    for key in options:
        if key not in OPTIONS and (close := get_close_matches(str(key).lower(), OPTIONS, 1, 0.75)):
            raise ValueError(f"reset has no option {key!r}; did you mean {close[0]!r}?")
    return {key: _plain(options[key]) for key in OPTIONS if options.get(key) is not None}


def _plain(value: Any) -> Any:
    """A copy that is ready for JSON."""
    if isinstance(value, Mapping):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [_plain(part) for part in value] if isinstance(value, list | tuple) else value


def parts_of(named_cards: Mapping[str, Any], start: Start) -> dict[str, Any]:
    """The hands, the deck and the layout's parts in one dict. It refuses any that the game's `Start` does not take."""
    layout = named_cards.get(LAYOUT, {})
    known = isinstance(layout, Mapping) and set(layout) <= set(start.layout)
    if DECK in named_cards and not start.deck:
        raise ValueError(f"the order of its draws cannot be named; it starts from {start.usage}")
    if not known or (HANDS in named_cards and not start.hands) or set(named_cards) - set(OPTIONS):
        raise ValueError(f"this game starts from {start.usage}")
    return {**layout, **{key: part for key, part in named_cards.items() if key != LAYOUT}}
