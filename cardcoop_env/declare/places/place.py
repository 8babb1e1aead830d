"""What rules do with a place."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any

from cardcoop_env.compiler.bits import count, highest, lowest, members
from cardcoop_env.compiler.buffers import local_record
from cardcoop_env.compiler.checks import require
from cardcoop_env.compiler.jit import compiled_form, rule, trusted
from cardcoop_env.compiler.lists import local_list
from cardcoop_env.compiler.objects import compiled_class
from cardcoop_env.compiler.records import Array
from cardcoop_env.declare.places.table import (
    EVERYONE,
    NONE,
    Table,
    add_copy,
    all_seats,
    collect,
    count_among,
    holds,
    insert_into,
    is_card,
    list_set,
    listed_at,
    nth_in_set,
    remove_copy,
    remove_from,
    size_of,
    viewers,
    widened,
)
from cardcoop_env.declare.streams import take_from

TOP = -1
FULL = "a card was put in a place that is full; raise its `size`"
DEALER: ContextVar[Callable[[int, int, list[int]], int | None] | None] = ContextVar("dealer", default=None)
"""While a named deal is made, `dealer(place, to, cards)` gives the index among `cards` of the one to draw, or None."""


def _named_index(place: int, to: int, cards: Array) -> int:
    index = dealer(place, to, cards.tolist()) if (dealer := DEALER.get()) else None
    return NONE if index is None else index


@compiled_form(_named_index)
def _no_named_index(place: int, to: int, cards: Array) -> int:
    return NONE


@trusted
def _shuffle(game: Table, cards: Array) -> None:
    for remaining in range(len(cards), 1, -1):
        cards[remaining - 1] = take_from(game, cards, remaining)


@trusted
def bring_in(game: Table, place: int, cards: Array) -> None:
    """Puts a set of cards that are not yet in the game, shuffled, on top of a place."""
    start, size = game._START[place], size_of(game, place)
    stop = start + size
    for word in range(game._WORDS):
        for member in members(cards[word]):
            game._cards[stop] = 64 * word + member if game._NO_COPIES else game._FIRST_COPY[64 * word + member]
            stop += 1
        game._sets[place, word] |= cards[word]
    game._sizes[place] = stop - start
    _shuffle(game, game._cards[start + size : stop])
    game._notes.bring_in(place, size, cards)


@rule
def _random_card(game: Table, place: int, to: int, cards: Array) -> int:
    """One of a list of cards, which is left out of order."""
    named = _named_index(place, to, cards)
    return widened(take_from(game, cards, len(cards))) if named == NONE else widened(cards[named])


@compiled_class("game", "number", "first")
class Place:
    """Some cards in one game, as rules get them: `game.deck`, or `game.hands[seat]`.

    It reads like a list of card numbers: `for card in place`, `len(place)`, `card in place`, `if place` and `place[0]`.
    A place that keeps an order runs from the bottom up, and any other from the lowest card. A loop runs over the cards
    that were there when it began, so it may move them.

    A card that moves is seen by whoever sees either place, or by everybody with `openly=True`. Whoever saw it remembers
    where it is. Everybody sees that a card moved, and from which slot to which.

    Where a method takes `cards`, give a range, a tuple, a place, or a generator such as `card for card in ...`.
    """

    def __init__(self, game: Table, number: int, first: int) -> None:
        # `first` is the first place of its declaration. Compiled code knows that, and so what kind of place this is.
        self.game, self.number, self.first = game, number, first

    @property
    @trusted
    def keeps_order(self) -> bool:
        """Whether its cards lie in an order."""
        return self.game._KEEPS_ORDER[self.first] != 0

    @property
    @trusted
    def is_hidden(self) -> bool:
        """Whether it is a hand or lies face down."""
        return self.first < self.game._HIDDEN

    @property
    @trusted
    def _is_marks(self) -> bool:
        return self.game._IS_MARKS[self.first] != 0

    @property
    @trusted
    def _is_face_down(self) -> bool:
        return self.is_hidden and not self.game._IS_HAND[self.first]

    @property
    @trusted
    def _viewers(self) -> int:
        if self.game._IS_HAND[self.first]:
            return viewers(self.game, self.number)
        return 0 if self.is_hidden else all_seats(self.game)

    @trusted
    def __len__(self) -> int:
        return size_of(self.game, self.number)

    @trusted
    def __bool__(self) -> bool:
        return len(self) > 0

    @trusted
    def __contains__(self, card: int) -> bool:
        return holds(self.game, self.number, card)

    @rule
    def __getitem__(self, index: int) -> int:
        return self._card_at(self._checked(index))

    def __iter__(self) -> Iterator[int]:
        cards = local_list()
        return map(int, cards[: self._list_into(cards)])

    @trusted
    def _card_at(self, index: int) -> int:
        if self.keeps_order:
            return listed_at(self.game, self.number, index)
        return nth_in_set(self.game, self.game._sets[self.number], index)

    @trusted
    def _list_into(self, cards: Array) -> int:
        if not self.keeps_order:
            return list_set(self.game, self.game._sets[self.number], cards)
        for index in range(len(self)):
            cards[index] = listed_at(self.game, self.number, index)
        return len(self)

    @property
    @trusted
    def _fits_cursor(self) -> bool:
        """Whether a loop can keep its set in the cursor. Otherwise it makes a list, and keeps an index and a length."""
        return not self.keeps_order and self.game._NO_COPIES and self.game._WORDS <= 2

    @trusted
    def _start(self, room: Array) -> tuple[int, int]:
        words = self.game._sets[self.number]
        if self._fits_cursor:
            return words[0], words[self.game._WORDS - 1] if self.game._WORDS == 2 else 0
        return 0, self._list_into(room)

    @trusted
    def _next(self, room: Array, cursor: tuple[int, int]) -> tuple[bool, int, tuple[int, int]]:
        low, high = cursor
        if not self._fits_cursor:
            return low < high, widened(room[low]) if low < high else NONE, (low + 1, high)
        if self.game._WORDS == 1:
            return low != 0, lowest(low), (low & (low - 1), 0 * high)
        card = lowest(low) if low else 64 + lowest(high)
        return low | high != 0, card, (low & (low - 1), high & (high - (low == 0)))

    @rule
    def _checked(self, index: int) -> int:
        require(-len(self) <= index < len(self), "a place was asked for a card at an index that it does not have")
        return index + len(self) if index < 0 else index

    @rule
    def _slot(self, index: int) -> int:
        require(self.keeps_order, "this place keeps no order; name a card, or give it `slots`")
        return self._checked(index)

    @rule
    def _index_of(self, card: int) -> int:
        """Where its topmost copy lies. In a place with no order, it is 0."""
        require(card in self, "a place was asked for a card that it does not hold")
        index = len(self) - 1 if self.keeps_order else 0
        while index > 0 and self._card_at(index) != card:
            index -= 1
        return index

    @trusted
    def _take_out(self, index: int, card: int) -> None:
        game = self.game
        if self.keeps_order:
            remove_from(game._cards, game._START[self.number], len(self), index)
        remove_copy(game, game._sets[self.number], card)
        game._sizes[self.number] -= 1

    @trusted
    def _put_in(self, index: int, card: int) -> None:
        game = self.game
        if self.keeps_order:
            insert_into(game._cards, game._START[self.number], len(self), index, card)
        add_copy(game, game._sets[self.number], card)
        game._sizes[self.number] += 1

    @rule
    def _transfer(self, index: int, card: int, to: "Place", at: int, openly: bool, alone: bool = True) -> int:
        """Moves the card, which lies at `index` if there is an order. Returns the set of the seats that saw it."""
        game, size = self.game, len(to) - (to.number == self.number)
        require(self._is_marks == to._is_marks, "`Marks` hold no real cards; use `add` and `discard`")
        require(not to._is_marks or card not in to, "a card was moved to `Marks` that have it already")
        require(to.keeps_order or to.number != self.number, "a card was moved to the place that holds it")
        require(size < game._ROOM[to.first], FULL)
        at = size if at == TOP else at
        require(0 <= at <= size, "`at` is beyond the cards of the place")
        witnesses = all_seats(game) if openly else self._viewers | to._viewers
        if self.is_hidden or to.is_hidden:
            game._notes.before_move(self, index, card, to, at, witnesses, alone)
        self._take_out(index, card)
        to._put_in(at, card)
        return witnesses

    @property
    @trusted
    def top(self) -> int:
        """The last card, or `NO_CARD` if there is none."""
        if not self.keeps_order and self.game._NO_COPIES and self.game._WORDS == 1:
            return highest(self.game._sets[self.number, 0])
        if self.keeps_order:
            card = self._card_at(max(0, len(self) - 1))  # reading it either way spares a branch
            return card if self else NONE
        return self._card_at(len(self) - 1) if self else NONE

    @rule
    def count(self, card: int) -> int:
        """How many copies of a card it holds."""
        return count_among(self.game, self.number, self.game._COPIES[card]) if card in self else 0

    @rule
    def move(self, card: int, to: "Place", openly: bool = False, at: int = TOP) -> None:
        """Moves a card to another place. Where that keeps an order, it goes on top, or to the index `at`."""
        witnesses = self._transfer(self._index_of(card), card, to, at, openly)
        self.game._blind |= all_seats(self.game) & ~witnesses

    @rule
    def move_slot(self, slot: int, to: "Place", openly: bool = False, at: int = TOP) -> int:
        """Like `move`, for the card at an index of a place that keeps an order. Returns the card."""
        card = self._card_at(self._slot(slot))
        self._transfer(self._slot(slot), card, to, at, openly)
        return card

    @rule
    def move_all(self, to: "Place") -> None:
        """Moves all its cards. They keep any order that they had."""
        require(self.number != to.number, "`move_all` needs another place")
        if self.keeps_order or not self.is_hidden or not to.keeps_order:
            for card in self:
                self._transfer(0, card, to, TOP, False, alone=False)
        while self:  # a hand goes in a random order, since the order of its cards' numbers would tell what they are
            self.draw(to)

    @rule
    def draw(self, to: "Place", openly: bool = False, at: int = TOP) -> int:
        """Like `move`, for the top card, or for a random one if the place keeps no order. Returns the card."""
        require(len(self) > 0, "`draw` was asked for a card of an empty place; test it first, or use `deal`")
        card = self._next_card(to)
        self._transfer(len(self) - 1, card, to, at, openly)
        return card

    @trusted
    def _next_card(self, to: "Place") -> int:
        game, top = self.game, len(self) - 1
        if not self.keeps_order:
            cards = local_list()
            return _random_card(game, self.number, to.number, cards[: self._list_into(cards)])
        cards = game._cards[game._START[self.number] : game._START[self.number] + len(self)]
        named = _named_index(self.number, to.number, cards)
        if named != NONE:
            cards[top], cards[named] = cards[named], cards[top]
        return self._card_at(top)

    @rule
    def deal(self, to: "Place", number: int) -> None:
        """Draws so many cards, or as many as there are."""
        for _ in range(min(number, len(self))):
            self.draw(to)

    @rule
    def shuffle(self) -> None:
        """Shuffles a `FaceDown`. The seats still know which cards went into it."""
        game, start = self.game, self.game._START[self.number]
        require(self._is_face_down, "only a `FaceDown` can be shuffled; move the cards to one first")
        _shuffle(game, game._cards[start : start + len(self)])
        game._notes.shuffled(self.number)

    @rule
    def fill(self, cards: Iterable[int]) -> None:
        """Brings every copy of these cards into the game, and puts them shuffled on top of a `FaceDown`.

        In a game that calls this, no card is in play until then. Everybody knows which cards they are.
        """
        game, start = self.game, len(self)
        require(self._is_face_down, "only a `FaceDown` can be filled; deal from one to the other places")
        new = local_record(game._SET).words
        collect(game, cards, new)
        for place in range(game._PLACES):
            for word in range(game._WORDS):
                known = game._IS_MARKS[place] or game._sets[place, word] & new[word] == 0
                require(bool(known), "`fill` was given a card that is in the game already")
        require(start + sum(count(word) for word in new) <= game._ROOM[self.number], FULL)
        bring_in(game, self.number, new)

    @rule
    def _seats(self, seat: int) -> int:
        require(seat == EVERYONE or 0 <= seat < self.game.players, "a card was shown to a seat that is not in the game")
        require(self.is_hidden, "only a hand or a `FaceDown` has anything to show or to announce")
        return all_seats(self.game) if seat == EVERYONE else 1 << seat

    @rule
    def show(self, card: int, seat: int = EVERYONE) -> None:
        """Shows a card to everybody, or to one seat. It stays where it is."""
        self.game._notes.shown(self.number, self._index_of(card), card, self._seats(seat))
        self.game._blind |= all_seats(self.game) & ~(self._seats(seat) | self._viewers)

    @rule
    def show_slot(self, slot: int, seat: int = EVERYONE) -> None:
        """Like `show`, for the card at an index. `deck.show_slot(-1, seat)` is a peek at the top card."""
        self.game._notes.shown(self.number, self._slot(slot), self[slot], self._seats(seat))

    @rule
    def show_all(self, seat: int = EVERYONE) -> None:
        """Like `show`, for all its cards."""
        self.game._notes.shown(self.number, 0, NONE, self._seats(seat))

    @rule
    def _count_into(self, cards: Any, words: Array) -> int:
        require(self.is_hidden, "only a hand or a `FaceDown` has anything to show or to announce")
        collect(self.game, cards, words)
        return count_among(self.game, self.number, words)

    @rule
    def announce_none(self, cards: Iterable[int]) -> None:
        """Everybody learns that it now holds none of these cards, as when a seat does not follow suit."""
        words = local_record(self.game._SET).words
        require(self._count_into(cards, words) == 0, "`announce_none` is not true: the place holds such a card")
        self.game._notes.sorted_out(self.number, words)

    @rule
    def announce_any(self, cards: Iterable[int]) -> bool:
        """Everybody learns whether it now holds any of these cards. Returns that."""
        words = local_record(self.game._SET).words
        if self._count_into(cards, words) == 0:
            self.game._notes.sorted_out(self.number, words)
            return False
        self.game._notes.claimed(self.number, words, 1, len(self))
        return True

    @rule
    def announce_count(self, cards: Iterable[int]) -> int:
        """Everybody learns how many of these cards it now holds. Returns that number."""
        words = local_record(self.game._SET).words
        held = self._count_into(cards, words)
        if held == 0 or held == len(self):
            self.game._notes.sorted_out(self.number, words)
        else:
            self.game._notes.claimed(self.number, words, held, held)
        return held

    @rule
    def announce_slots(self, cards: Iterable[int]) -> int:
        """Everybody learns which of its slots hold one of these cards, as from a hint in Hanabi. Returns how many."""
        require(self.keeps_order, "this place keeps no order; give it `slots`")
        words = local_record(self.game._SET).words
        held = self._count_into(cards, words)
        self.game._notes.sorted_out(self.number, words)
        return held

    @rule
    def add(self, card: int) -> None:
        """Adds a card to `Marks`, unless they have it."""
        require(self._is_marks, "only `Marks` have `add`; `move` a card from where it is")
        require(is_card(self.game, card), "`add` was given a number that is no card of the deck")
        if card not in self:
            require(len(self) < self.game._ROOM[self.number], FULL)
            self._put_in(len(self), card)

    @rule
    def add_random(self, cards: Iterable[int]) -> int:
        """Adds to `Marks` a random one of these cards, among those that they lack. Returns it."""
        lacking, length = local_list(), 0
        for card in cards:
            lacking[length] = card
            length += is_card(self.game, card) and card not in self
        require(length > 0, "`add_random` has no card left to add")
        card = _random_card(self.game, NONE, self.number, lacking[:length])
        self.add(card)
        return card

    @rule
    def discard(self, card: int) -> None:
        """Takes a card out of `Marks`, if they have it."""
        require(self._is_marks, "only `Marks` have `discard`; `move` the card to another place")
        if card in self:
            self._take_out(self._index_of(card), card)


@compiled_class("game", "first", "size")
class PlaceRow:
    """The places of one declaration, one for each seat or for each thing of an axis."""

    def __init__(self, game: Table, first: int, size: int) -> None:
        self.game, self.first, self.size = game, first, size

    @trusted
    def __len__(self) -> int:
        return self.size

    @rule
    def __getitem__(self, index: int) -> Place:
        require(0 <= index < self.size, "a place was asked for by a seat or an index that the game does not have")
        return Place(self.game, self.first + index, self.first)

    def __iter__(self) -> Iterator[Place]:
        return (self[index] for index in range(self.size))

    @rule
    def holder_of(self, card: int) -> int:
        """The seat, or the index, of the first place that holds a card. It is `NONE` if none does."""
        return min((index for index in range(self.size) if card in self[index]), default=NONE)

    @trusted
    def _start(self, room: Array) -> tuple[int, int]:
        return self.first, self.first + self.size

    @trusted
    def _next(self, room: Array, cursor: tuple[int, int]) -> tuple[bool, Place, tuple[int, int]]:
        number, stop = cursor
        return number < stop, Place(self.game, number, self.first), (number + 1, stop)
