"""Kinds of thing that fields and moves are about, such as cards, seats and cells, and ways to relabel them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

CARD, SUIT, RANK, SEAT = "card", "suit", "rank", "seat"


class Thing(NamedTuple):
    kind: str  # the name of an axis
    number: int
    label: str


class Axis:
    """`Axis("pile", 9)`, or `Axis("cell", names)`. Axes of one name hold one kind of thing, numbered alike."""

    def __init__(self, name: str, labels: int | Sequence[str], numbers: Iterable[int] | None = None) -> None:
        self.name = name
        self.labels = tuple(map(str, range(1, labels + 1)) if isinstance(labels, int) else labels)
        self.numbers = tuple(range(len(self.labels)) if numbers is None else numbers)

    def only(self, numbers: Iterable[int]) -> "Axis":
        """An axis along which just these things lie, such as the twelve face cards."""
        return Axis(self.name, self.labels, numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, place: int) -> Thing:
        return Thing(self.name, self.numbers[place], self.labels[self.numbers[place]])

    def __iter__(self) -> Iterator[Thing]:
        return (self[place] for place in range(len(self)))

    def __repr__(self) -> str:
        return f"<Axis of {len(self)} {self.name}s>"


def seats(most: int) -> Axis:
    """Seats, clockwise from the observer or the mover."""
    return Axis(SEAT, ["you", *(f"seat +{places}" for places in range(1, most))])


def other_seats(most: int) -> Axis:
    return seats(most).only(range(1, most))


@dataclass(frozen=True, eq=False)
class Symmetry:
    """A relabelling that leaves the game the same. `maps` gives, for an axis, the new number of each of its things.

    A game declares a few, and has all that follow from applying them in turn.
    """

    name: str
    maps: Mapping[Axis, Sequence[int]]
    # Whether it is true of these players, variants and options.
    holds: Callable[[int, tuple[str, ...], Mapping[str, Any]], bool] = lambda players, variants, options: True
    # For the proof by play, where relabelling the cards is not enough: from what `reset` drew, what its twin draws.
    first_draws: Callable[[list[int]], list[int]] | None = None

    @property
    def by_name(self) -> dict[str, tuple[int, ...]]:
        return {axis.name: tuple(numbers) for axis, numbers in self.maps.items()}


class Deck:
    """Cards are numbered in the order of `names`. Cards that are alike share a name.

    With `suits` and `ranks`, card `suit * len(ranks) + rank` is of that suit and rank, and any later ones have neither.
    """

    def __init__(self, names: Iterable[str], suits: Sequence[str] = (), ranks: Sequence[str] = ()) -> None:
        self.names = tuple(names)
        self.cards, self.suits, self.ranks = Axis(CARD, self.names), Axis(SUIT, suits), Axis(RANK, ranks)
        if not all(isinstance(name, str) and name.strip() for name in self.names):
            raise ValueError("a deck's names must be strings that are not empty")
        if len(suits) * len(ranks) > len(self.names):
            raise ValueError(f"{len(suits)} suits of {len(ranks)} ranks need more than {len(self.names)} card names")

    def __len__(self) -> int:
        return len(self.names)

    def named(self, cards: int) -> list[str]:
        """The names of a set of cards."""
        return [name for card, name in enumerate(self.names[:64]) if int(cards) >> card & 1]

    def suit_symmetry(self, name: str, suits: Sequence[int]) -> Symmetry:
        """Suit n becomes `suits[n]`."""
        ranks = len(self.ranks)
        cards = [suit * ranks + rank for suit in suits for rank in range(ranks)]
        return Symmetry(name, {self.suits: suits, self.cards: [*cards, *range(len(cards), len(self))]})

    def rank_symmetry(self, name: str, ranks: Sequence[int]) -> Symmetry:
        """Rank n becomes `ranks[n]`."""
        cards = [suit * len(ranks) + rank for suit in range(len(self.suits)) for rank in ranks]
        return Symmetry(name, {self.ranks: ranks, self.cards: [*cards, *range(len(cards), len(self))]})

    def suits_alike(self) -> tuple[Symmetry, Symmetry]:
        """The symmetries of a game that treats all suits the same."""
        suits = range(len(self.suits))
        return (
            self.suit_symmetry("the first two suits change places", [1, 0, *suits[2:]]),
            self.suit_symmetry("each suit becomes the next", [*suits[1:], 0]),
        )
