"""A game's settings: options, the variants that preset them, and the dial that sets its difficulty."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from cardcoop_env.arguments import is_whole

Options = Mapping[str, Any]
Label = Literal["easier", "harder"] | None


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
    loads: str = "a file"  # what `load` takes
    # A default that depends on other settings is a function of (players, the options before this one).
    default_text: str = ""
    ours: bool = False  # whether the game's source knows nothing of it
    reading: bool = False  # whether it is another way to read the source, under which labels are judged too
    secret: bool = False  # whether its value is kept from agents and from resampled games

    @property
    def is_switch(self) -> bool:
        return isinstance(self.default, bool)

    @property
    def allowed(self) -> str:
        if self.load:
            return self.loads
        if self.choices:
            return "one of " + ", ".join(self.choices)
        return "true or false" if self.is_switch else f"a whole number from {self.low} to {self.high}"

    def checked(self, name: str, value: Any) -> Any:
        if self.load:
            return self.load(value)
        if self.choices:
            if isinstance(value, str) and value in self.choices:
                return value
        elif self.is_switch:
            if isinstance(value, bool | np.bool_):
                return bool(value)
        elif is_whole(value) and self.low <= value <= self.high:
            return int(value)
        raise ValueError(f"option {name} must be {self.allowed}, not {value!r}")


OPEN_HANDS_OPTION = Option("Show every hand to every seat, to model table talk.", False)


@dataclass(frozen=True)
class Variant:
    """A named preset. It gives options the values in `sets`, and turns on the record's field of its name, if any."""

    label: Label
    meaning: str
    sets: Options = field(default_factory=dict)
    players: tuple[int, ...] | None = None  # None: every count that the game has


@dataclass(frozen=True)
class Dial:
    """The whole-number option that sets how hard the game is, and its useful values from easiest to hardest."""

    option: str
    values: range
