"""One game's record as plain data: its legal moves, their names, and each seat's view."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardcoop_env.arguments import is_whole
from cardcoop_env.compiler.bits import members
from cardcoop_env.compiler.records import Array, plain_dtype
from cardcoop_env.core.game_arrays import copy_of, observations_of, states_of
from cardcoop_env.core.place_views import view_of_places
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.views import fields_in_words, player_name
from cardcoop_env.declare.game import PLAYING, TRUNCATED, is_legal
from cardcoop_env.declare.moves import normalized
from cardcoop_env.declare.spec import GameSpec, View, Words

_INT64 = np.dtype(np.int64)


class IllegalActionError(ValueError):
    """An action that the seat to move may not take. The game is unchanged."""


def outcome_name(spec: GameSpec, outcome: int) -> str | None:
    """The name of an outcome's number: one of the spec's, "truncated", or None while the game goes on."""
    return {PLAYING: None, TRUNCATED: "truncated", **spec.outcomes}[outcome]


@cache
def actions_by_fixed_name(spec: GameSpec) -> dict[str, int]:
    """It is empty for a game in which a move's name can depend on the position."""
    fixed = spec.words.name_move is Words.name_move
    return {name: action for action, name in enumerate(spec.move_names)} if fixed else {}


@cache
def _meanings(spec: GameSpec) -> dict[str | None, frozenset[int]]:
    """The actions that each name has been found to mean, in any position of this game."""
    return {}


class Position:
    """A copy of one game's true state, from `env.position()` or `batch.position(row)`. It is not for agents.

    Args:
        setup: The game and its settings.
        games: An array of records.
        row: The record to copy.
        true_actions: Under `relabel=True`, the true action behind each of the mover's own.

    Attributes:
        game (Any): The record, whose fields read as attributes, such as `game.seat`.
    """

    def __init__(self, setup: Setup, games: Array, row: int = 0, true_actions: Array | None = None) -> None:
        self.setup, self.words, self.records = setup, setup.spec.words, copy_of(games[row : row + 1])
        self.game: Any = self.records.astype(plain_dtype(setup.spec.state))[0]
        self._true_actions = true_actions

    def legal_actions(self) -> list[int]:
        """The mover's legal actions, in rising order."""
        legal = [64 * word + bit for word, bits in enumerate(self.game.legal) for bit in members(bits)]
        return legal if self._true_actions is None else np.flatnonzero(np.isin(self._true_actions, legal)).tolist()

    def legal_names(self) -> list[str]:
        """The names of `legal_actions()`."""
        return [self.action_name(action) for action in self.legal_actions()]

    def true_action(self, action: int) -> int:
        """The action that the rules get for one of the mover's. They differ only under `relabel=True`."""
        return int(action if self._true_actions is None else self._true_actions[action])

    def action_name(self, action: int) -> str:
        """The move in words. A legal move may have a fuller name than the one in the spec."""
        if not is_whole(action) or not 0 <= action < self.setup.num_actions:
            raise ValueError(f"an action is a whole number from 0 to {self.setup.num_actions - 1}, not {action!r}")
        move = self.true_action(action)
        full_name = self.words.name_move(self.game, move) if is_legal(self.game.legal, move) else None
        return full_name or self.setup.spec.move_names[move]

    def parse_action(self, text: str) -> int:
        """The action of that name, in any letter case or spacing. It need not be legal."""
        key = normalized(text) if isinstance(text, str) else None
        # Naming every move is slow, so the actions that have had this name before are tried first.
        meanings = _meanings(self.setup.spec)
        for action in meanings.get(key, ()):
            if is_legal(self.game.legal, self.true_action(action)) and normalized(self.action_name(action)) == key:
                return action
        plain = (self.setup.spec.move_names[self.true_action(action)] for action in range(self.setup.num_actions))
        names = [*enumerate(plain), *zip(self.legal_actions(), self.legal_names(), strict=True)]
        actions = {normalized(name): action for action, name in names}
        if key not in actions:
            raise IllegalActionError(f"no move is called {text!r}; {self._choices()}")
        meanings[key] = meanings.get(key, frozenset()) | {actions[key]}
        return actions[key]

    def illegal_action(self, action: Any, where: str = "") -> IllegalActionError:
        """The error to raise for an action that cannot be taken here. Its message starts with `where`."""
        mover = player_name(self.game.seat)
        if is_whole(action) and 0 <= action < self.setup.num_actions:
            return IllegalActionError(
                f"{where}{mover} may not take {action} ({self.action_name(action)}); {self._choices()}"
            )
        return IllegalActionError(
            f"{where}{mover} gave {action!r}, which is not a whole number from 0 to {self.setup.num_actions - 1}; "
            + self._choices()
        )

    def _choices(self) -> str:
        listed = ", ".join(f"{action} ({self.action_name(action)})" for action in self.legal_actions())
        return f"the legal moves are {listed}" if listed else "the game is over"

    def view(self, seat: int | None, with_moves: bool = True) -> View:
        """What a seat knows, or for None a spectator. Without `with_moves`, `legal_moves` is left empty."""
        game = self.game
        return {
            "game": self.setup.name,
            "players": self.setup.players,
            "variants": list(self.setup.variants),
            "seat": seat,
            "to_move": int(game.seat) if game.outcome == PLAYING else None,
            "outcome": outcome_name(self.setup.spec, game.outcome),
            "winners": list(members(game.winners)),
            "legal_moves": self.legal_names() if with_moves and seat in (None, game.seat) else [],
            "last_move": None,
            **(self.words.view(game, seat, self.setup.options) if self.words.view else self._plain_view(seat)),
        }

    def _plain_view(self, seat: int | None) -> View:
        """For a game with no view of its own. A spectator sees what the mover does, and where every card is."""
        if self.setup.spec.plan:
            return view_of_places(self.setup.spec, self.setup.spec.plan, self.game, seat)
        viewer = int(self.game.seat) if seat is None else seat
        seen = fields_in_words(self.setup, observations_of(self.setup, self.records, viewer)[0][0], viewer)
        return {**seen, "all_cards": self.places() if seat is None and self.setup.spec.places else None}

    def places(self) -> dict[str, list[str]]:
        """The names of the cards in each place."""
        spec, where = self.setup.spec, states_of(self.setup, self.records)[0]
        return {
            place: [name for name, at in zip(spec.deck.names, where, strict=False) if at == number]
            for number, place in enumerate(spec.places.names(self.setup.players) if spec.places else [], 1)
        }


def checked_actions(setup: Setup, games: Array, actions: ArrayLike) -> Array:
    """The actions as an int64 array with one for each game. It does not check that they are legal."""
    if (
        type(actions) is np.ndarray
        and actions.dtype is _INT64
        and actions.shape == games.shape
        and actions.flags.c_contiguous
    ):
        return actions
    array = np.asarray(actions)
    if array.shape != games.shape:
        raise IllegalActionError(f"expected {len(games)} actions, one for each game, not the shape {array.shape}")
    # A list is checked item by item, since NumPy would turn True into 1, and all into floats if one is a float.
    if array.dtype.kind not in "iu" or isinstance(actions, list | tuple):
        for row, action in enumerate(actions if isinstance(actions, list | tuple) else array.tolist()):
            if not is_whole(action) or not 0 <= action < setup.num_actions:
                raise Position(setup, games, row).illegal_action(action, f"game {row}: ")
    return np.ascontiguousarray(array, np.int64)
