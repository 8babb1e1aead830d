"""A game with its player count, variants and options, all checked."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from cardcoop_env.core.catalogue import games, spec
from cardcoop_env.core.layout import OPEN_HANDS, Layout
from cardcoop_env.core.records import Array, dtype_of
from cardcoop_env.core.spec import GameSpec, Option, is_whole


class UnplayableError(ValueError):
    """Players, variants and options that are each valid, and cannot be played together."""


class Setup:
    """`Setup("rummy_4x4", num_players=3, variants=["jokers"], hand_size=5)`."""

    def __init__(
        self, game: str | GameSpec, num_players: int | None = None, variants: Iterable[str] | None = (), **options: Any
    ) -> None:
        self.spec = game if isinstance(game, GameSpec) else spec(game)
        self.name = self.spec.name
        self.players = self._checked_players(num_players)
        self.variants = self._checked_variants(variants or ())
        self.options = self._resolved(options)
        if reason := self.spec.refusal(self.players, self.variants, self.options):
            raise UnplayableError(f"{self.name}: {reason}")

    def _checked_players(self, players: int | None) -> int:
        if players is None:
            return self.spec.default_players
        if not is_whole(players) or players not in self.spec.players:
            raise ValueError(f"{self.name} is for {_listed(self.spec.players)} players, not {players!r}")
        return int(players)

    def _checked_variants(self, variants: Iterable[str]) -> tuple[str, ...]:
        if not isinstance(variants, Iterable):
            raise ValueError(f"variants must be a list of names, not {variants!r}")
        names = variants.split("+") if isinstance(variants, str) else list(variants)
        for name in names:
            if name not in ("base", *self.spec.variants):
                raise ValueError(
                    f"{self.name} has no variant {name!r}; choose from {_listed(['base', *self.spec.variants])}"
                )
        chosen = tuple(name for name in self.spec.variants if name in names)
        for name in chosen:
            if self.players not in (allowed := self.spec.variants[name].players or self.spec.players):
                raise UnplayableError(f"{self.name}: {name} is for {_listed(allowed)} players, not {self.players}")
        return chosen

    def _resolved(self, given: dict[str, Any]) -> dict[str, Any]:
        known = options_of(self.spec)
        for name in given:
            if name not in known:
                raise ValueError(f"{self.name} has no option {name!r}; choose from {_listed(known)}")
        chosen = {name: known[name].checked(name, value) for name, value in given.items() if value is not None}
        sources = {name: f"{name}={value}" for name, value in chosen.items()}
        for variant in self.variants:
            for name, value in self.spec.variants[variant].sets.items():
                if chosen.setdefault(name, value) != value:
                    raise UnplayableError(f"{self.name}: {variant} sets {name}={value}, against {sources[name]}")
                sources[name] = variant
        resolved: dict[str, Any] = {}
        for name, option in known.items():
            default = option.default(self.players, resolved) if callable(option.default) else option.default
            resolved[name] = chosen.get(name, default)
        return resolved

    @property
    def variant_name(self) -> str:
        return "+".join(self.variants) or "base"

    @property
    def keywords(self) -> dict[str, Any]:
        """What `make` or `make_batch` needs, after the game's name, to play this setup."""
        return {"num_players": self.players, "variants": list(self.variants), **self.options}

    @property
    def num_actions(self) -> int:
        return len(self.spec.words.moves)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.spec.observation, self.players - 1 if self.options.get(OPEN_HANDS) else 0)

    @property
    def layout_hash(self) -> str:
        """Changes whenever a policy's inputs or outputs would mean something else."""
        parts = [(part.name, part.shape, part.field.low, part.field.high) for part in self.layout.parts]
        return hashlib.sha256(repr((parts, self.spec.words.moves)).encode()).hexdigest()[:16]

    def vector_space(self) -> spaces.Box:
        return spaces.Box(self.layout.low, self.layout.high, dtype=np.int8)

    def observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (self.num_actions,), np.int8)
        return spaces.Dict([("observation", self.vector_space()), ("action_mask", mask)])

    @cached_property
    def template(self) -> Array:
        """The record that each deal starts from: the settings, and zero everywhere else."""
        template = np.zeros(1, dtype_of(self.spec.state))
        template["players"] = self.players
        for name, option in options_of(self.spec).items():
            if not option.load:
                template[name] = option.choices.index(self.options[name]) if option.choices else self.options[name]
        for variant in set(self.variants).intersection(template.dtype.names or ()) - set(self.options):
            template[variant] = 1
        self.spec.prepare(template[0], self.options)
        return template

    def __reduce__(self) -> tuple[Any, ...]:
        listed = self.name in games() and spec(self.name) is self.spec
        return _restore, (self.name if listed else self.spec, self.keywords)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Setup":
        return self

    def __repr__(self) -> str:
        return f"<Setup {self.name}, {self.players} players, {self.variant_name}>"


def options_of(game: GameSpec) -> dict[str, Option]:
    """The game's own options, and the one that all games have."""
    limit = Option("Steps after which the game is truncated, which is not a win.", game.max_steps, 1, 1_000_000_000)
    return {**game.options, "max_steps": limit}


def _restore(game: str | GameSpec, keywords: dict[str, Any]) -> Setup:
    return Setup(game, **keywords)


def _listed(choices: Iterable[object]) -> str:
    return ", ".join(map(str, choices))
