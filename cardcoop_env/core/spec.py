"""All that the rest of the project knows about a game."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal

import numpy as np

View = dict[str, Any]
Options = Mapping[str, Any]


def is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


@dataclass(frozen=True)
class Option:
    """A setting, held in the record's field of the same name.

    It is a whole number from `low` to `high`, a switch (a bool default), one of `choices` (held as its index), or
    whatever JSON-ready data `load` makes of the user's value (held by the spec's `prepare`).
    """

    meaning: str
    default: Any
    low: int = 0
    high: int = 1
    choices: tuple[str, ...] = ()
    load: Callable[[Any], Any] | None = None
    # A default that depends on other settings is a function of (players, the options before this one).
    default_text: str = ""

    @property
    def allowed(self) -> str:
        if self.load:
            return "a file"
        if self.choices:
            return "one of " + ", ".join(self.choices)
        return "true or false" if isinstance(self.default, bool) else f"a whole number from {self.low} to {self.high}"

    def checked(self, name: str, value: Any) -> Any:
        if self.load:
            return self.load(value)
        if self.choices:
            if isinstance(value, str) and value in self.choices:
                return value
        elif isinstance(self.default, bool):
            if isinstance(value, bool | np.bool_):
                return bool(value)
        elif is_whole(value) and self.low <= value <= self.high:
            return int(value)
        raise ValueError(f"option {name} must be {self.allowed}, not {value!r}")


OPEN_HANDS_OPTION = Option("Show every hand to every seat, to model table talk.", False)


@dataclass(frozen=True)
class Variant:
    """A named preset. It gives options the values in `sets`, and turns on the record's field of its name, if any."""

    label: Literal["easier", "harder"] | None
    meaning: str
    sets: Options = field(default_factory=dict)
    players: tuple[int, ...] | None = None  # None: every count that the game has


@dataclass(frozen=True)
class Measure:
    """A second yardstick, which still separates variants when a team nearly always wins."""

    name: str
    of: Callable[[Any], float]  # compiled, on a finished game
    wins_only: bool = False


@dataclass(frozen=True)
class Rules:
    """The compiled functions, each on one record."""

    reset: Callable[[Any], None]
    legal_moves: Callable[[Any], None]
    step: Callable[[Any, int], None]
    observe: Callable[[Any, int, Any], None]
    resample: Callable[[Any, int], None]
    progress: Callable[[Any, int], float]


@dataclass(frozen=True)
class Words:
    """The uncompiled side: names, data and text for people."""

    rules: str  # enough for a newcomer or a language model to play
    moves: tuple[str, ...]  # each action's name, whatever the position
    view: Callable[[Any, int | None, Options], View]  # a seat of None is a spectator, who sees everything
    describe: Callable[[View], str]
    places: Callable[[Any], dict[str, int]]  # the set of cards in each place; the same places all game long
    name_move: Callable[[Any, int], str | None] = lambda game, action: None  # a fuller name for a legal move
    secrets: Callable[[Any], list[int]] = lambda game: []  # hidden state other than cards, each 0 to 127


@dataclass(frozen=True, eq=False)
class GameSpec:
    name: str
    title: str
    version: int
    kind: Literal["cooperative", "competitive", "story"]
    players: tuple[int, ...]
    default_players: int
    options: Mapping[str, Option]
    variants: Mapping[str, Variant]
    outcomes: Mapping[int, str]
    max_steps: int
    state: type
    observation: type
    rules: Rules
    words: Words
    measure: Measure
    # Why these players, variants and options cannot be played together, or None.
    refusal: Callable[[int, tuple[str, ...], Options], str | None] = lambda players, variants, options: None
    # Writes options that `load` made into the record.
    prepare: Callable[[Any, Options], None] = lambda game, options: None

    def __repr__(self) -> str:
        return f"<GameSpec {self.name} v{self.version}>"
