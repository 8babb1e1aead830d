"""Where a game's places and counters lie in its record."""

import ast
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Annotated, Any

import numpy as np

from cardcoop_env.compiler.comprehensions import syntax_of
from cardcoop_env.compiler.fingerprints import CallGraph
from cardcoop_env.compiler.lists import LONGEST_LIST
from cardcoop_env.compiler.records import Array, Int, Row
from cardcoop_env.declare.axes import CARD, SEAT, Axis, Deck, seats
from cardcoop_env.declare.places.kinds import Counter, Declared, FaceDown, Hands, Marks, PlaceKind, declared_in
from cardcoop_env.declare.places.notes import SUMMARIES
from cardcoop_env.declare.places.table import NONE

Short = Annotated[int, "i2"]
CLAIMS_PER_SEAT = 10
_CLAIMING = {"announce_any", "announce_count"}
_NOTED = {"fill", "show", "show_slot", "show_all", "announce_none", "announce_slots", *_CLAIMING}
# The methods that can leave a seat with something to remember, and the index of the argument that says where or who.
_DESTINATION = dict.fromkeys(["move", "move_slot", "show", "show_slot"], 1)
_DESTINATION |= dict.fromkeys(["move_all", "draw", "deal", "show_all"], 0)


@dataclass(frozen=True)
class Area:
    """One declaration's places, which are numbered from `first`."""

    name: str
    kind: PlaceKind
    by: Axis | None
    first: int
    room: int

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + (len(self.by) if self.by else 1))

    @property
    def is_hidden(self) -> bool:
        return self.kind.seen_by != "everyone"

    @property
    def singular(self) -> str:
        """The name of one of its places."""
        return self.name.removesuffix("s") if self.by else self.name

    @property
    def size_name(self) -> str:
        return f"{self.singular}_sizes" if self.by else f"{self.name}_size"


@dataclass(frozen=True)
class Tally:
    """A counter, with its axes as this game has them."""

    name: str
    kind: Counter
    by: Axis | None
    of: Axis | None

    @property
    def values(self) -> tuple[int, ...]:
        """All that it may hold. For a seat, that is at the largest table."""
        kind = self.kind
        named = self.of.numbers if self.of else range(len(kind.names))
        return (*[NONE] * kind.optional, *(named or range(kind.low, kind.high + 1)))

    @property
    def holds_seat(self) -> bool:
        return self.of is not None and self.of.name == SEAT


class Plan:
    """A game's places and counters, and what it must remember of them.

    Args:
        state: The author's class.
        deck: The game's cards.
        players: The most seats that it has.
        rules: The author's rules.
    """

    def __init__(self, state: type, deck: Deck, players: int, rules: Iterable[Callable[..., Any]]) -> None:
        if len(deck) > LONGEST_LIST:
            raise ValueError(f"places hold up to {LONGEST_LIST:,} cards, and its deck has {len(deck):,}")
        self.state, self.deck, self.players = state, deck, players
        self.cards, self.words = deck.cards.distinct(), -(-len(deck) // 64)
        self.areas: list[Area] = []
        self.tallies: list[Tally] = []
        declared = declared_in(state)
        for name in sorted(declared, key=lambda name: declared[name].seen_by == "everyone"):
            self._add(name, declared[name])
        self.places = sum(len(area.numbers) for area in self.areas)
        self.hidden_places = sum(len(area.numbers) for area in self.areas if area.is_hidden)
        self.areas.sort(key=lambda area: list(declared).index(area.name))
        self.tallies.sort(key=lambda tally: list(declared).index(tally.name))
        self.deck_area = next((area for area in self.areas if isinstance(area.kind, FaceDown) and not area.by), None)
        self.hands = next((area for area in self.areas if isinstance(area.kind, Hands)), None)

        graph = CallGraph(rules)
        self.fills_itself = any(_fills_a_place(function) for function in graph.functions if _is_authors(function))
        hides = any(self._may_hide_a_card(function) for function in graph.functions if _is_authors(function))
        self.takes_notes = hides or not _NOTED.isdisjoint(graph.names)
        # What a seat sees does not say which copies are left, so with copies each keeps its own account.
        self.note_rows = 1 + players * (hides or len(self.cards) < len(deck))
        self.takes_claims = not _CLAIMING.isdisjoint(graph.names)
        if self.areas and not self.deck_area and not self.fills_itself:
            raise ValueError("its cards have nowhere to start; declare a deck, as in `deck = FaceDown()`")

    def _add(self, name: str, kind: Declared) -> None:
        by = self._resolved(kind.by)
        if isinstance(kind, Counter):
            self.tallies.append(Tally(name, kind, by, self._resolved(kind.of)))
        elif isinstance(kind, PlaceKind):
            if by and by.numbers != tuple(range(len(by))):
                raise ValueError(f"the places of {name} need an axis whose things are numbered from 0, with no gaps")
            first = self.areas[-1].numbers.stop if self.areas else 0
            self.areas.append(Area(name, kind, by, first, min(kind.size or len(self.deck), len(self.deck))))

    def _resolved(self, axis: Axis | None) -> Axis | None:
        if axis is None:
            return None
        return seats(self.players) if axis.name == SEAT else axis.distinct() if axis.name == CARD else axis

    def _may_hide_a_card(self, function: Callable[..., Any]) -> bool:
        """Whether a rule might hide a card that somebody saw. It says no only where the source makes that plain."""
        if not (tree := syntax_of(function)):
            return not set(_DESTINATION).isdisjoint(function.__code__.co_names)
        return not all(self._hides_nothing(*call) for call in _method_calls(tree, _DESTINATION))

    def _hides_nothing(self, method: ast.Attribute, call: ast.Call) -> bool:
        given = call.args[_DESTINATION[method.attr] :]
        if method.attr.startswith("show"):
            return not given and not call.keywords
        source, to = self._area_named(method.value), self._area_named(given[0]) if given else None
        if to and not to.is_hidden:
            return True
        plain = len(given) == (2 if method.attr == "deal" else 1) and not call.keywords  # and so not `openly`
        return method.attr in ("draw", "deal") and plain and source is not None and isinstance(source.kind, FaceDown)

    def _area_named(self, node: ast.expr) -> Area | None:
        """The area of an expression such as `game.deck` or `game.piles[pile]`."""
        node = node.value if isinstance(node, ast.Subscript) else node
        return next((area for area in self.areas if isinstance(node, ast.Attribute) and area.name == node.attr), None)

    @property
    def hidden_tallies(self) -> list[Tally]:
        return [tally for tally in self.tallies if tally.kind.seen_by != "everyone"]

    def area_of(self, place: int) -> Area:
        return next(area for area in self.areas if place in area.numbers)

    @property
    def fields(self) -> dict[str, Any]:
        """The annotations that it adds to the record. `Table` says what they hold."""
        cards, words, places = len(self.deck), self.words, max(self.places, 1)
        hidden, small = max(self.hidden_places, 1), "u1" if cards < 256 else "u2"
        fields: dict[str, Any] = {}
        for tally in self.tallies:
            element = "i1" if max(tally.values) < 128 else "i2"
            fields[tally.name] = Annotated[Row, element, max(tally.by.numbers) + 1] if tally.by else Int
        fields |= dict.fromkeys(["_last_action", "_last_seat", "_judged", "_next_seat"], Short) | {"_blind": Int}
        fields |= {"_sets": Annotated[Row, "i8", (places, words)], "_sizes": Annotated[Row, small, places]}
        if self.takes_notes:
            claims = CLAIMS_PER_SEAT * self.players if self.takes_claims else 1
            fields["_changed"] = Int
            fields |= dict.fromkeys(["_private_notes", "_tokens_used", "_tokens_made", "_claims"], Short)
            fields["_tokens"] = Annotated[Row, small, self._starts(lambda area: area.is_hidden)[-1] + 1]
            fields["_pool"] = Annotated[Row, small, cards]
            fields["_summaries"] = Annotated[Row, "i8", (self.note_rows, hidden, SUMMARIES, words)]
            fields["_seen_by"] = Annotated[Row, "i1" if self.players < 8 else "i8", cards]
            fields["_masks"] = Annotated[Row, "i8", (self.note_rows, cards, words)]
            fields["_claim_terms"] = Annotated[Row, "i2", (claims, 3)]
            fields["_claim_sets"] = Annotated[Row, "i8", (claims, words)]
        fields["_cards"] = Annotated[Row, small, self._starts(lambda area: area.kind.keeps_order)[-1] + 1]
        return fields

    def _starts(self, included: Callable[[Area], bool]) -> list[int]:
        """Where each place's stretch starts in an array for some of the places, and then its whole length."""
        return [0, *accumulate(area.room * included(area) for area in map(self.area_of, range(self.places)))]

    @property
    def constants(self) -> dict[str, Any]:
        """The constants that `Table` lists."""
        names, areas = self.deck.names, [self.area_of(place) for place in range(self.places)]
        copies = [[copy for copy, other in enumerate(names) if other == name] for name in names]
        by_place = {
            "_START": self._starts(lambda area: area.kind.keeps_order),
            "_TOKEN_START": self._starts(lambda area: area.is_hidden),
            "_ROOM": [area.room for area in areas],
            "_VIEWERS": [_viewers(area, place - area.first) for place, area in enumerate(areas)],
            "_IS_HAND": [isinstance(area.kind, Hands) for area in areas],
            "_IS_MARKS": [isinstance(area.kind, Marks) for area in areas],
            "_KEEPS_ORDER": [area.kind.keeps_order for area in areas],
        }
        return {
            "_CARDS": len(names),
            "_WORDS": self.words,
            "_PLACES": self.places,
            "_HIDDEN": self.hidden_places,
            "_NOTE_ROWS": self.note_rows,
            "_COLUMNS": len(self.cards),
            "_NO_COPIES": len(self.cards) == len(names),
            **{name: np.array(values or [0], np.int64) for name, values in by_place.items()},
            "_FIRST_COPY": np.array([alike[0] for alike in copies]),
            "_NEXT_COPY": np.array([[*alike, NONE][alike.index(card) + 1] for card, alike in enumerate(copies)]),
            "_COPIES": np.array([self.as_words(alike) for alike in copies]),
            "_COLUMN": np.array([self.cards.numbers.index(alike[0]) for alike in copies]),
        }

    def as_words(self, cards: Sequence[int]) -> Array:
        return np.packbits(np.isin(np.arange(64 * self.words), cards), bitorder="little").view(np.int64)


def _viewers(area: Area, holder: int) -> int:
    return {"everyone": -1, "nobody": 0, "holder": 1 << holder, "others": ~(1 << holder)}[area.kind.seen_by]


def _is_authors(function: Callable[..., Any]) -> bool:
    return not function.__module__.startswith("cardcoop_env.")


def _fills_a_place(function: Callable[..., Any]) -> bool:
    """An array has a `fill` too, which is given a number."""
    if not (tree := syntax_of(function)):
        return "fill" in function.__code__.co_names
    given = (argument for _, call in _method_calls(tree, ["fill"]) for argument in (*call.args, *call.keywords))
    return any(not isinstance(argument, ast.Constant | ast.UnaryOp) for argument in given)


def _method_calls(tree: ast.AST, names: Container[str]) -> Iterator[tuple[ast.Attribute, ast.Call]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in names:
            yield node.func, node
