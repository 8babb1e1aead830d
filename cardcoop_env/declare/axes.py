"""Axes, which say what a field's or a move's numbers stand for (cards, seats, cells), and their symmetries."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from cardcoop_env.arguments import is_whole
from cardcoop_env.compiler.jit import rule
from cardcoop_env.compiler.objects import compiled_class

CARD, SUIT, RANK, SEAT = "card", "suit", "rank", "seat"


class Thing(NamedTuple):
    """One entry of an axis, such as a card or a pile: what `axis[index]` gives.

    Attributes:
        kind: The name of its axis.
        number: Its number among all things of that kind.
        label: Its name for people.
    """

    kind: str
    number: int
    label: str


@compiled_class("size")
class Axis:
    """A list of things of one kind, such as piles or cells, which fields and moves refer to.

    Index it, or iterate over it, for the things that a `Move` or a `Target` names. Axes of one name hold the same kind
    of thing, numbered alike.

    Args:
        name: The kind of thing, as in `Axis("pile", 9)`.
        labels: Each thing's name, or a count, which names them from "1".
        numbers: The numbers of the things that lie along this axis. The default is all of them, from 0.
    """

    def __init__(self, name: str, labels: int | Sequence[str], numbers: Iterable[int] | None = None) -> None:
        self.name = name
        self.labels = tuple(map(str, range(1, labels + 1)) if isinstance(labels, int) else labels)
        self.numbers = tuple(range(len(self.labels)) if numbers is None else numbers)
        self.size = len(self.numbers)

    def only(self, numbers: Iterable[int]) -> "Axis":
        """An axis of just the things with these numbers, such as the twelve face cards."""
        return Axis(self.name, self.labels, numbers)

    def distinct(self) -> "Axis":
        """An axis without the things whose name an earlier one has, such as the copies of a card."""
        return self.only(number for number in self.numbers if self.labels.index(self.labels[number]) == number)

    @rule
    def __len__(self) -> int:
        return self.size

    def __getitem__(self, place: int) -> Thing:
        return Thing(self.name, self.numbers[place], self.labels[self.numbers[place]])

    def __iter__(self) -> Iterator[Thing]:
        return (self[place] for place in range(len(self)))

    def __repr__(self) -> str:
        return f"<Axis of {len(self)} {self.name}s>"


def seats(most: int) -> Axis:
    """An axis of `most` seats, clockwise from the observer or the mover, who is 0."""
    return Axis(SEAT, ["you", *(f"seat +{places}" for places in range(1, most))])


def other_seats(most: int) -> Axis:
    """`seats(most)` without the observer or the mover."""
    return seats(most).only(range(1, most))


SEATS = Axis(SEAT, ())
"""Stands for the game's seats, however many it has, where a place or a counter takes an axis."""


@dataclass(frozen=True, eq=False)
class Symmetry:
    """A permutation of cards, seats or other things that leaves the game the same.

    A game declares a few, and has all that follow from applying them in turn.

    Attributes:
        name: What it does, in words.
        maps: For each axis that it changes, the new number of each of its things.
        holds: `holds(players, variants, options)` says whether it is a symmetry under those settings.
        first_draws: Needed only if it also moves the places that `reset` deals to. `cardcoop check` plays a game beside
            a relabelled twin: given the game's draws in `reset`, with their cards relabelled, this returns the twin's.
    """

    name: str
    maps: Mapping[Axis, Sequence[int]]
    holds: Callable[[int, tuple[str, ...], Mapping[str, Any]], bool] = lambda players, variants, options: True
    first_draws: Callable[[list[int]], list[int]] | None = None

    @property
    def by_name(self) -> dict[str, tuple[int, ...]]:
        """`maps`, with each axis's name as its key."""
        return {axis.name: tuple(numbers) for axis, numbers in self.maps.items()}


@compiled_class("size", "rank_count", "_suited")
class Deck:
    """A game's own cards, numbered from 0 in the order of their names.

    Rules may call `len(deck)`, `suit_of`, `rank_of`, `of_suit` and `of_rank`.

    Args:
        names: Each card's name. Copies of one card share a name.
        suits: The suits' names, if cards have suits. Card `suit * len(ranks) + rank` is then of that suit and rank, and
            any later cards have neither. The last suit may be short.
        ranks: The ranks' names.
        copies: How many the deck has of each card: one number for all, or one for each name. The further copies are
            numbered after all the first ones.

    Attributes:
        names (tuple[str, ...]): Each card's name.
        cards (Axis): The axis of all cards.
        suits (Axis): The axis of the suits.
        ranks (Axis): The axis of the ranks.
    """

    def __init__(
        self,
        names: Iterable[str],
        suits: Sequence[str] = (),
        ranks: Sequence[str] = (),
        copies: int | Iterable[int] = 1,
    ) -> None:
        names = tuple(names)
        counts = list(copies) if isinstance(copies, Iterable) else [copies] * len(names)
        if len(counts) != len(names) or not all(is_whole(count) and count >= 1 for count in counts):
            raise ValueError(f"copies must be a whole number of 1 or more, or one for each of the {len(names)} names")
        self.names = (*names, *(name for name, count in zip(names, counts, strict=True) for _ in range(count - 1)))
        self.size, self.rank_count = len(self.names), len(ranks)
        self._suited = min(len(names), len(suits) * len(ranks))
        self.cards, self.suits, self.ranks = Axis(CARD, self.names), Axis(SUIT, suits), Axis(RANK, ranks)
        if not all(isinstance(name, str) and name.strip() for name in self.names):
            raise ValueError("a deck's names must be strings that are not empty")
        if ranks and (len(suits) - 1) * len(ranks) >= len(names):
            raise ValueError(f"{len(suits)} suits of {len(ranks)} ranks need more than {len(names)} card names")

    @rule
    def __len__(self) -> int:
        return self.size

    @rule
    def suit_of(self, card: int) -> int:
        """A card's suit, counted from 0."""
        return card // self.rank_count

    @rule
    def rank_of(self, card: int) -> int:
        """A card's rank, counted from 0."""
        return card % self.rank_count

    @rule
    def of_suit(self, suit: int) -> range:
        """The cards of a suit, lowest first."""
        return range(suit * self.rank_count, min((suit + 1) * self.rank_count, self._suited))

    @rule
    def of_rank(self, rank: int) -> range:
        """The cards of a rank."""
        return range(rank, self._suited, self.rank_count)

    def named(self, cards: int) -> list[str]:
        """The names of the cards in a bit set."""
        return [name for card, name in enumerate(self.names[:64]) if int(cards) >> card & 1]

    def suit_symmetry(self, name: str, suits: Sequence[int]) -> Symmetry:
        """The symmetry in which suit n becomes `suits[n]`."""
        ranks = len(self.ranks)
        cards = [suit * ranks + rank for suit in suits for rank in range(ranks)][: self._suited]
        return Symmetry(name, {self.suits: suits, self.cards: [*cards, *range(len(cards), len(self))]})

    def rank_symmetry(self, name: str, ranks: Sequence[int]) -> Symmetry:
        """The symmetry in which rank n becomes `ranks[n]`."""
        cards = [suit * len(ranks) + rank for suit in range(len(self.suits)) for rank in ranks][: self._suited]
        return Symmetry(name, {self.ranks: ranks, self.cards: [*cards, *range(len(cards), len(self))]})

    def suits_alike(self, number: int | None = None) -> tuple[Symmetry, Symmetry]:
        """The symmetries of a game that treats all suits the same, or the first `number` of them."""
        suits = range(len(self.suits))
        alike = suits[:number]
        return (
            self.suit_symmetry("the first two suits change places", [1, 0, *suits[2:]]),
            self.suit_symmetry("each suit becomes the next", [*alike[1:], 0, *suits[len(alike) :]]),
        )
