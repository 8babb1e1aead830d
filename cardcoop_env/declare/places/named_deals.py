"""Deals a game of places around the cards that a user names, by steering the draws of its own `reset`."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from cardcoop_env.declare.places.kinds import Marks
from cardcoop_env.declare.places.notes import rows_kept, token_at
from cardcoop_env.declare.places.place import DEALER, Place
from cardcoop_env.declare.places.plan import Area, Plan
from cardcoop_env.declare.places.table import NONE, Table
from cardcoop_env.declare.start import DECK, HANDS, Named, Start
from cardcoop_env.declare.streams import below


class _Dealer:
    """Chooses the card of each draw in `reset`, so that the named cards reach their places."""

    def __init__(self, plan: Plan, game: Table, named: Named) -> None:
        self._plan, self._game = plan, game
        self._labels: dict[int, str] = {}
        self._due: dict[int, list[int]] = {}  # by place, the named cards that it has yet to get
        for area in plan.areas:
            for place, label, names in self._parts(area, named):
                # Marks take no card away from the other places.
                reader = Named({}, plan.deck, game.players) if isinstance(area.kind, Marks) else named
                if (cards := reader.read(label, names)) is not None:
                    self._labels[place], self._due[place] = label, [game._FIRST_COPY[card] for card in cards]
        self._sizes = {place: len(cards) for place, cards in self._due.items()}
        self._draws = [game._FIRST_COPY[card] for card in named.cards(DECK, None) or ()]
        self._whole_deck: bool | None = None

    def _parts(self, area: Area, named: Named) -> Iterator[tuple[int, str, Any]]:
        key = HANDS if area is self._plan.hands else area.name
        if area is self._plan.deck_area or (given := named.parts.get(key)) is None:
            return
        if not area.by:
            yield area.first, key, given
            return
        labels = [*map(str, range(self._game.players))] if area.kind.by_seat else [thing.label for thing in area.by]
        if isinstance(given, Mapping) and not area.kind.by_seat and set(given) <= set(labels):
            given = [given.get(label) for label in labels]
        if not isinstance(given, list) or len(given) != len(labels):
            raise ValueError(
                f"{key} must be a list with an entry for each of {len(labels)} {area.by.name}s, not {given!r}"
            )
        for index, (label, names) in enumerate(zip(labels, given, strict=True)):
            yield area.first + index, f"{key}[{label}]", names

    def __call__(self, place: int, to: int, cards: list[int]) -> int | None:
        if to in self._due:
            if not self._due[to]:
                raise ValueError(f"{self._labels[to]} must have more than {self._sizes[to]} cards")
            return self._index(place, cards, self._due[to].pop(0), len(cards) - 1, self._labels[to])
        if place == NONE or self._game._IS_MARKS[place] or self._game._VIEWERS[place]:
            return None
        reserved = Counter(self._draws)
        for other, due in self._due.items():
            reserved.update(() if self._game._IS_MARKS[other] else due)
        fitting = (card for index, card in enumerate(cards) if self._may_swap(place, cards, index, len(cards) - 1))
        free = sorted((Counter(fitting) - reserved).elements())
        if self._plan.deck_area and place == self._plan.deck_area.first and self._draws:
            if self._whole_deck is None:
                self._whole_deck = not free
            if self._whole_deck or not self._game._IS_HAND[to]:
                return self._index(place, cards, self._draws.pop(0), len(cards) - 1, DECK)
        if not free:
            raise ValueError("too few cards are left for what is not named; name fewer cards, or all of them")
        return self._index(place, cards, free[below(self._game, len(free))], len(cards) - 1, "the deal")

    def _index(self, place: int, cards: list[int], card: int, target: int, label: str) -> int:
        """Where a copy of the card lies, at `target` or below, that can take the place of the one at `target`."""
        indices = [at for at in range(target + 1) if cards[at] == card and self._may_swap(place, cards, at, target)]
        if not indices:
            raise ValueError(f"{label}: {self._plan.deck.names[card]} cannot come there in this game")
        return indices[below(self._game, len(indices))]

    def _may_swap(self, place: int, cards: list[int], one: int, other: int) -> bool:
        """Whether two cards could have lain the other way round, for all that the seats know."""
        game = self._game
        if place == NONE or not game._KEEPS_ORDER[place] or cards[one] == cards[other]:
            return True
        if game._VIEWERS[place]:
            return False
        return all(
            (game._masks[row, token_at(game, place, at)] & game._COPIES[card]).any()
            for row in range(rows_kept(game) if self._plan.takes_notes else 0)
            for at, card in ((one, cards[other]), (other, cards[one]))
        )

    def finish(self) -> None:
        """Checks that all named cards were dealt, and stacks the deck for the draws to come."""
        for place, due in self._due.items():
            if due:
                size = self._sizes[place]
                raise ValueError(f"{self._labels[place]} must have {size - len(due)} cards, not {size}")
        if self._plan.deck_area:
            place = self._plan.deck_area.first
            cards, start = list(Place(self._game, place, place)), self._game._START[place]
            for depth, card in enumerate(self._draws, 1):
                index = self._index(place, cards, card, len(cards) - depth, DECK)
                cards[index], cards[-depth] = cards[-depth], cards[index]
            self._game._cards[start : start + len(cards)] = cards


def start_of(plan: Plan, reset: Callable[[Any], None]) -> Start:
    def arrange(game: Table, named: Named) -> None:
        dealer = _Dealer(plan, game, named)
        earlier = DEALER.set(dealer)
        try:
            reset(game)
        finally:
            DEALER.reset(earlier)
        dealer.finish()

    layout = tuple(area.name for area in plan.areas if area not in (plan.hands, plan.deck_area))
    return Start(arrange, hands=plan.hands is not None, layout=layout, deck=plan.deck_area is not None)
