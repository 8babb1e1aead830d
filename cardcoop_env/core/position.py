"""One game's record in words: move names, views, text and the critic's state vector."""

import re
from typing import Any

import numpy as np

from cardcoop_env.core.bits import members
from cardcoop_env.core.cards import CARD_NAMES
from cardcoop_env.core.game import PLAYING, TRUNCATED, is_legal
from cardcoop_env.core.records import Array, plain_dtype
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.spec import GameSpec, View, is_whole


class IllegalActionError(ValueError):
    """An action that the seat to move may not take. The game is unchanged."""


def player_name(seat: int) -> str:
    return f"player_{seat}"


def outcome_name(spec: GameSpec, outcome: int) -> str | None:
    return {PLAYING: None, TRUNCATED: "truncated", **spec.outcomes}[outcome]


def _squeezed(text: str) -> str:
    return "".join(re.sub(r"\b10(?=[cdhs]\b)", "t", text.casefold()).split())  # pictures show TH as 10H


class Position:
    """A copy of one row of an array of records."""

    def __init__(self, setup: Setup, games: Array, row: int = 0) -> None:
        self.setup, self.words = setup, setup.spec.words
        self.game: Any = games[row : row + 1].astype(plain_dtype(setup.spec.state))[0]

    def legal_actions(self) -> list[int]:
        return [64 * word + bit for word, bits in enumerate(self.game.legal) for bit in members(bits)]

    def legal_names(self) -> list[str]:
        return [self.action_name(action) for action in self.legal_actions()]

    def action_name(self, action: int) -> str:
        if not is_whole(action) or not 0 <= action < len(self.words.moves):
            raise ValueError(f"an action is a whole number from 0 to {len(self.words.moves) - 1}, not {action!r}")
        fuller = self.words.name_move(self.game, int(action)) if is_legal(self.game.legal, int(action)) else None
        return fuller or self.words.moves[action]

    def parse_action(self, text: str) -> int:
        """The action of that name, in any letter case or spacing. It need not be legal."""
        names = [*enumerate(self.words.moves), *zip(self.legal_actions(), self.legal_names(), strict=True)]
        actions = {_squeezed(name): action for action, name in names}
        if not isinstance(text, str) or _squeezed(text) not in actions:
            raise IllegalActionError(f"no move is called {text!r}; {self._choices()}")
        return actions[_squeezed(text)]

    def refusal(self, action: Any, where: str = "") -> IllegalActionError:
        """The error for an action that cannot be taken here."""
        mover = player_name(self.game.seat)
        if is_whole(action) and 0 <= action < len(self.words.moves):
            return IllegalActionError(
                f"{where}{mover} may not take {action} ({self.action_name(action)}); {self._choices()}"
            )
        return IllegalActionError(
            f"{where}{mover} gave {action!r}, which is not a whole number from 0 to {len(self.words.moves) - 1}; "
            + self._choices()
        )

    def _choices(self) -> str:
        listed = ", ".join(f"{action} ({self.action_name(action)})" for action in self.legal_actions())
        return f"the legal moves are {listed}" if listed else "the game is over"

    def view(self, seat: int | None) -> View:
        game = self.game
        return {
            "game": self.setup.name,
            "players": self.setup.players,
            "variants": list(self.setup.variants),
            "seat": seat,
            "to_move": int(game.seat) if game.outcome == PLAYING else None,
            "outcome": outcome_name(self.setup.spec, game.outcome),
            "winners": list(members(game.winners)),
            "legal_moves": self.legal_names() if seat in (None, game.seat) else [],
            **self.words.view(game, seat, self.setup.options),
        }

    def card_places(self) -> Array:
        """For each of the 54 cards, 1 + the index of its place, or 0 if it is not in this game."""
        places = np.zeros(len(CARD_NAMES), np.int8)
        for index, cards in enumerate(self.words.places(self.game).values()):
            places[list(members(cards))] = index + 1
        return places


def describe_view(spec: GameSpec, view: View) -> str:
    """A view as text. It is made from the view alone, so it cannot tell more."""
    who = "You are watching." if view["seat"] is None else f"You are {player_name(view['seat'])}."
    lines = [f"{', '.join([spec.title, *view['variants']])}. Players: {view['players']}. {who}"]
    lines.append(spec.words.describe(view))
    if view["last_move"]:
        lines.append(f"Last move: {view['last_move']}")
    if view["outcome"] is None:
        lines.append(f"To move: {player_name(view['to_move'])}")
    else:
        winners = ", ".join(map(player_name, view["winners"])) or "none"
        lines.append(f"Game over: {view['outcome']}." + (f" Winners: {winners}." if spec.kind != "story" else ""))
    if view["legal_moves"]:
        lines.append(f"Legal moves: {'; '.join(view['legal_moves'])}")
    return "\n".join(lines)
