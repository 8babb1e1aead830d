"""The view of a game of places: what a seat sees and remembers of each, and the last move as it saw it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cardcoop_env.compiler.bits import members
from cardcoop_env.core.views import player_name, view_key
from cardcoop_env.declare.axes import CARD, SEAT, Axis, Thing
from cardcoop_env.declare.places.claims import LEAST, MOST, PLACE
from cardcoop_env.declare.places.kinds import FaceDown
from cardcoop_env.declare.places.notes import PUBLIC, token_at
from cardcoop_env.declare.places.observation import card_known, ruled_out
from cardcoop_env.declare.places.place import Place
from cardcoop_env.declare.places.plan import Area, Plan, Tally
from cardcoop_env.declare.places.table import FORGOTTEN, NONE, Table, sees
from cardcoop_env.declare.spec import GameSpec, View


def view_of_places(spec: GameSpec, plan: Plan, game: Table, seat: int | None) -> View:
    reader, view = _Reader(plan, game, seat), View()
    for area in plan.areas:
        view |= reader.area(area)
    view |= {view_key(tally.name): reader.tally(tally) for tally in plan.tallies}
    return view | {"last_move": _last_move(spec, game, seat) if game.steps else None}


def _last_move(spec: GameSpec, game: Table, seat: int | None) -> str:
    move, mover = spec.moves[game._last_action], int(game._last_seat)
    blind = game._blind & (FORGOTTEN if seat is None else 1 << seat)

    def label(thing: Thing) -> str:
        if blind and (move.secret or thing.kind == CARD):
            return f"a hidden {thing.kind}"
        return player_name((mover + thing.number) % game.players) if thing.kind == SEAT else thing.label

    if move.things and move.verb.count("{") == len(move.things):
        return f"{player_name(mover)}: {move.verb.format(*map(label, move.things))}"
    return f"{player_name(mover)}: {move.verb if blind else move.name}"


class _Reader:
    def __init__(self, plan: Plan, game: Table, seat: int | None) -> None:
        self._plan, self._game, self._seat, self._names = plan, game, seat, plan.deck.names

    def _along(self, by: Axis | None, value: Callable[[int], Any]) -> Any:
        """A list by seat, a dict by the labels of another axis, or one value."""
        if by is None:
            return value(0)
        if by.name == SEAT:
            return [value(seat) for seat in range(self._game.players)]
        return {thing.label: value(thing.number) for thing in by}

    def area(self, area: Area) -> View:
        parts: dict[str, Callable[[int], Any]] = {view_key(area.name): self._cards}
        if area.is_hidden:
            parts[area.size_name] = lambda place: int(self._game._sizes[place])
        if area.is_hidden and self._plan.takes_notes:
            parts[f"{area.name}_known"] = self._known
            if area.kind.slots:
                parts[f"{area.name}_possible"] = self._possible
            else:
                parts[f"{area.name}_ruled_out"] = self._ruled_out
            if self._plan.takes_claims and not isinstance(area.kind, FaceDown):
                parts[f"{area.name}_claims"] = self._claims
        return {key: self._along(area.by, lambda at: part(area.first + at)) for key, part in parts.items()}  # noqa: B023

    def _sees(self, place: int) -> bool:
        return self._seat is None or sees(self._game, self._seat, place)

    def _named(self, words: Any) -> list[str]:
        cards = {self._game._FIRST_COPY[64 * word + bit] for word, bits in enumerate(words) for bit in members(bits)}
        return [self._names[card] for card in sorted(cards)]

    def _cards(self, place: int) -> list[str] | None:
        return [self._names[card] for card in Place(self._game, place, place)] if self._sees(place) else None

    def _known(self, place: int) -> list[str | None]:
        """For a place that the seat does not see: an entry for each card, which is None unless it remembers that."""
        if self._seat is None or self._sees(place):
            return []
        cards = [card_known(self._game, self._seat, place, index) for index in range(self._game._sizes[place])]
        cards = cards if self._game._KEEPS_ORDER[place] else sorted(cards)
        return [None if card == NONE else self._names[card] for card in cards]

    def _possible(self, place: int) -> list[list[str]]:
        tokens = (token_at(self._game, place, index) for index in range(self._game._sizes[place]))
        return [self._named(self._game._masks[PUBLIC, token]) for token in tokens]

    def _ruled_out(self, place: int) -> list[str]:
        words = np.zeros(self._plan.words, np.int64)
        if self._seat is not None:
            ruled_out(self._game, self._seat, place, words)
        return self._named(words)

    def _claims(self, place: int) -> list[View]:
        game = self._game
        return [
            {"least": int(terms[LEAST]), "most": int(terms[MOST]), "of": self._named(cards)}
            for terms, cards in zip(game._claim_terms[: game._claims], game._claim_sets, strict=False)
            if terms[PLACE] == place
        ]

    def tally(self, tally: Tally) -> Any:
        stored, kind = getattr(self._game, tally.name), tally.kind

        def in_words(index: int) -> Any:
            value = int(stored[index] if tally.by else stored)
            seen = kind.seen_by == "everyone" or self._seat is None or (kind.seen_by, index) == ("holder", self._seat)
            if not seen or (kind.optional and value == NONE):
                return None
            if tally.of:
                return player_name(value) if tally.holds_seat else tally.of.labels[value]
            return kind.names[value] if kind.names else value

        return self._along(tally.by, in_words)
