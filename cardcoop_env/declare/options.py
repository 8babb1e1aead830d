"""A game's settings: options, the variants that preset them, and the dial that sets its difficulty."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from cardcoop_env.arguments import is_whole

Options = Mapping[str, Any]
"""The value of each option, by its name."""
Label = Literal["easier", "harder"] | None


@dataclass(frozen=True)
class Option:
    """A setting of a game, which rules read from the record's field of the same name.

    It is a switch if its default is a bool, a choice if it has `choices`, data if it has `load`, and otherwise a whole
    number.

    Attributes:
        meaning: A sentence for the game's page.
        default: A value, or a function of the player count and a dict of the options declared before this one.
        low: A number's lowest value.
        high: A number's highest value.
        choices: The names that it may take. The record holds the index of the chosen one.
        load: Turns the user's value into JSON-ready data, which the spec's `prepare` writes into the record.
        loads: What `load` takes, in words.
        default_text: What a default that is a function gives, in words.
        ours: Whether the game's source lacks this option.
        reading: Whether this switch is another way to read the source. Labels are judged under it too.
        secret: Whether its value is kept from agents and from resampled games.
    """

    meaning: str
    default: Any
    low: int = 0
    high: int = 1
    choices: tuple[str, ...] = ()
    load: Callable[[Any], Any] | None = None
    loads: str = "a file"
    default_text: str = ""
    ours: bool = False
    reading: bool = False
    secret: bool = False

    @property
    def is_switch(self) -> bool:
        """Whether it is true or false."""
        return isinstance(self.default, bool)

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        if self.load:
            return self.loads
        if self.choices:
            return "one of " + ", ".join(self.choices)
        return "true or false" if self.is_switch else f"a whole number from {self.low} to {self.high}"

    def checked(self, name: str, value: Any) -> Any:
        """A user's value as the option holds it. It raises a `ValueError` for one that is not allowed."""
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
"""The usual option to declare as `open_hands`, for an observation whose last field has that name."""


@dataclass(frozen=True)
class Variant:
    """A named change to the rules. It turns on the record's field of its name, if there is one.

    Attributes:
        label: Whether it is meant to be "easier" or "harder", which the benchmark tests, or None.
        meaning: A sentence for the game's page.
        sets: The values that it gives to options.
        players: The player counts that it is for. None is all that the game has.
    """

    label: Label
    meaning: str
    sets: Options = field(default_factory=dict)
    players: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Dial:
    """The option that sets how hard the game is.

    Attributes:
        option: The name of a whole-number option.
        values: Its useful values, from easiest to hardest.
    """

    option: str
    values: range
