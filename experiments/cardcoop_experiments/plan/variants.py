"""Variants and option values as a designer writes them: `a+b`, `harder:max_turns=22`, `all` and `18..24`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, product
from math import prod
from typing import Any

from cardcoop_env import GameSpec, Setup

ALL = "all"
MAX_SETTINGS = 4096  # of one sweep, or of one game's variants


def parse_value(text: str) -> Any:
    text = text.strip()
    return int(text) if re.fullmatch(r"-?\d{1,18}", text) else {"true": True, "false": False}.get(text.lower(), text)


def values_of(spec: GameSpec, name: str, given: Any) -> list[Any]:
    """What a sweep of an option goes through. A file's name or a sentence is one value, whatever it holds."""
    if isinstance(given, list | tuple | range):
        values = list(given[: MAX_SETTINGS + 1])
    elif isinstance(given, str) and not spec.all_options[name].load:
        values = [value for part in given.split(",") for value in _run_of_values(name, part)]
    else:
        values = [given]
    if not 1 <= len(values) <= MAX_SETTINGS:
        raise ValueError(f"a sweep of {name} must have from 1 to {MAX_SETTINGS:,} values")
    return [value for index, value in enumerate(values) if value not in values[:index]]


def _run_of_values(name: str, text: str) -> list[Any]:
    if ".." not in text:
        return [parse_value(text)]
    first, last = map(parse_value, text.split("..", 1))
    if type(first) is not int or type(last) is not int:
        raise ValueError(f"a range is two whole numbers, as in {name}=18..24, not {text!r}")
    direction = 1 if last >= first else -1
    return list(range(first, last + direction, direction)[: MAX_SETTINGS + 1])


def whole_numbers(name: str, text: str) -> list[int]:
    """Written as a sweep is."""
    values = [value for part in text.split(",") for value in _run_of_values(name, part)]
    if not all(type(value) is int and value >= 0 for value in values):
        raise ValueError(f"{name} takes whole numbers, as in 1..5 or 1,4,7, not {text!r}")
    return values


def settings_of(spec: GameSpec, options: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Every combination of the options' values."""
    swept = [values_of(spec, name, given) for name, given in options.items()]
    if prod(map(len, swept)) > MAX_SETTINGS:
        raise ValueError(f"a sweep may have {MAX_SETTINGS:,} settings, and this one has {prod(map(len, swept)):,}")
    return [dict(zip(options, values, strict=True)) for values in product(*swept)]


def changed_options(setup: Setup) -> dict[str, Any]:
    """The options that differ from what the players and the variants alone would give."""
    defaults = {name: option.default for name, option in setup.spec.all_options.items()}
    usual = {name: one(setup.players, setup.options) if callable(one) else one for name, one in defaults.items()}
    for variant in setup.variants:
        usual |= setup.spec.variants[variant].sets
    return {name: value for name, value in setup.options.items() if value != usual[name]}


def as_text(options: Mapping[str, Any], between: str = " ") -> str:
    return between.join(f"{name}={value}" for name, value in options.items())


@dataclass(frozen=True)
class Change:
    """What is compared with a base game: some of the game's variants, and options of one's own."""

    variants: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    label: str | None = None  # in place of the variants' own

    @classmethod
    def parse(cls, text: str) -> "Change":
        label, rest = None, text.strip()
        if labelled := re.fullmatch(r"(\w+)\s*:(.*)", rest):
            label, rest = labelled[1].lower(), labelled[2]
            if label not in ("easier", "harder"):
                raise ValueError(f"a variant's label is easier or harder, as in harder:max_turns=22, not {text!r}")
        parts = [[word.strip() for word in part.partition("=")] for part in rest.split("+")]
        options = {name: parse_value(value) for name, equals, value in parts if equals}
        if len(options) < sum(bool(equals) for _, equals, _ in parts):
            raise ValueError(f"the variant {text!r} sets an option twice")
        return cls(tuple(name for name, equals, _ in parts if not equals and name != "base"), options, label)

    def fits(self, spec: GameSpec) -> bool:
        return set(self.variants) <= {ALL, *spec.variants} and set(self.options) <= set(spec.all_options)

    def spelled_out(self, spec: GameSpec) -> Iterator["Change"]:
        """One for each combination that `all` or a sweep stands for."""
        extras = [name for name in spec.variants if name not in self.variants] if ALL in self.variants else []
        settings = settings_of(spec, self.options)
        if len(settings) * 2 ** len(extras) > MAX_SETTINGS:
            raise ValueError(
                f"{spec.name} has more than {MAX_SETTINGS:,} such combinations; name the ones that you want"
            )
        for size in range(len(extras) + 1):
            for chosen, options in product(combinations(extras, size), settings):
                names = tuple(name for name in spec.variants if name in (*self.variants, *chosen))
                yield Change(names, options, self.label)

    @property
    def name(self) -> str:
        return "+".join(filter(None, [*self.variants, as_text(self.options, "+")])) or "base"

    def sets(self, spec: GameSpec) -> set[str]:
        return {*self.options, *(option for name in self.variants for option in spec.variants[name].sets)}

    def joined(self, other: "Change") -> "Change":
        """Both at once. Where they set the same option, the other's value stands."""
        return Change(tuple(dict.fromkeys((*self.variants, *other.variants))), {**self.options, **other.options})

    def applied(self, spec: GameSpec, players: int, options: Mapping[str, Any]) -> Setup:
        return Setup(spec, players, self.variants, **{**options, **self.options})
