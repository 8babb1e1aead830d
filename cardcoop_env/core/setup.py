"""A game with its player count, variants and options, all checked."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from cardcoop_env import imports
from cardcoop_env.arguments import is_whole
from cardcoop_env.compiler.records import Array, dtype_of
from cardcoop_env.core.encoding import Encoding
from cardcoop_env.declare.axes import Symmetry
from cardcoop_env.declare.fields import OPEN_HANDS, Layout
from cardcoop_env.declare.moves import action_dtype
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.registry import reference_to, spec


class UnplayableError(ValueError):
    """Players, variants and options that are each valid, and cannot be played together."""


class Setup:
    """A game with its player count, variants and options, all checked. Every `env` and `batch` has one as `setup`.

    For example, `Setup("rummy_4x4", num_players=3, variants=["jokers"], hand_size=5)`.

    Args:
        game: A game's or a task's name, a spec, or `module:SPEC`.
        num_players: The default is the game's own.
        variants: Their names, or one string that joins them with "+".
        **options: The game's options, and `max_steps`. None leaves one at its default.

    Attributes:
        spec (GameSpec): The game's description.
        name (str): The game's name.
        players (int): The player count.
        variants (tuple[str, ...]): The variants in force, in the spec's order.
        options (dict[str, Any]): Every option's value, defaults included.

    Raises:
        ValueError: For an unknown name or a value out of range.
        UnplayableError: For settings that cannot be played together.
    """

    def __init__(
        self, game: str | GameSpec, num_players: int | None = None, variants: Iterable[str] | None = (), **options: Any
    ) -> None:
        self.spec = spec(game)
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
        known = self.spec.all_options
        for name in given:
            if name not in known:
                raise ValueError(f"{self.name} has no option {name!r}; choose from {_listed(known)}")
        chosen = {name: known[name].checked(name, value) for name, value in given.items() if value is not None}
        sources = {name: f"{name}={value}" for name, value in chosen.items()}
        for variant in self.variants:
            for name, value in self.spec.variants[variant].sets.items():
                if name in self.spec.undone_by(variant) and name not in chosen:
                    preset = f"the task's {name}={self.spec.presets[name]}"
                    raise UnplayableError(f"{self.spec.task}: {variant} sets {name}={value}, against {preset}")
                if chosen.setdefault(name, value) != value:
                    raise UnplayableError(f"{self.name}: {variant} sets {name}={value}, against {sources[name]}")
                sources[name] = variant
        resolved: dict[str, Any] = {}
        for name, option in known.items():
            if name not in chosen and callable(option.default):
                chosen[name] = option.checked(name, option.default(self.players, resolved))
            resolved[name] = chosen.get(name, option.default)
        return resolved

    @property
    def variant_name(self) -> str:
        """The variants joined with "+", or "base" if there are none."""
        return "+".join(self.variants) or "base"

    @property
    def keywords(self) -> dict[str, Any]:
        """What `make` or `make_batch` needs, after the game's name, to play this setup."""
        return {"num_players": self.players, "variants": list(self.variants), **self.options}

    @cached_property
    def for_seats(self) -> "Setup":
        """The same with each secret option at its default, which is all that an agent may be told."""
        secrets = {name: None for name, option in self.spec.options.items() if option.secret}
        return Setup(self.spec, **self.keywords | secrets) if secrets else self

    @property
    def num_actions(self) -> int:
        """The size of the action space."""
        return len(self.spec.moves)

    @property
    def action_dtype(self) -> np.dtype[Any]:
        """The smallest NumPy type that holds any action."""
        return action_dtype(self.num_actions)

    @property
    def open_seats(self) -> int:
        """How many other seats' hands an observation shows, which is 0 without `open_hands`."""
        return self.players - 1 if self.options.get(OPEN_HANDS) else 0

    @cached_property
    def layout(self) -> Layout:
        """Where each field lies in the observation vector."""
        return Layout(self.spec.observation, self.open_seats)

    @cached_property
    def encoding(self) -> Encoding:
        """The encoder behind `encode`. Its `size` is the number of inputs."""
        return Encoding(self.layout)

    def encode(self, observations: Array) -> Array:
        """An observation, or any array of them, as float32 network inputs.

        A flag or a count is one input from 0 to 1. A card, a seat or a category is one-hot.
        """
        return self.encoding(observations)

    @property
    def symmetries(self) -> list[Symmetry]:
        """The game's declared symmetries that hold under these settings."""
        return [one for one in self.spec.symmetries if one.holds(self.players, self.variants, self.options)]

    @property
    def layout_hash(self) -> str:
        """A digest of the fields and the moves' names, which a stored policy is checked against."""
        parts = [(part.name, part.shape, part.field.low, part.field.high) for part in self.layout.parts]
        return hashlib.sha256(repr((parts, self.spec.move_names)).encode()).hexdigest()[:16]

    def vector_space(self) -> spaces.Box:
        """The space of the int8 observation vector."""
        return spaces.Box(self.layout.low, self.layout.high, dtype=np.int8)

    def observation_space(self) -> spaces.Dict:
        """The space of an environment's observations: the vector and the action mask."""
        mask = spaces.Box(0, 1, (self.num_actions,), np.int8)
        return spaces.Dict([("observation", self.vector_space()), ("action_mask", mask)])

    @property
    def hidden_size(self) -> int:
        """The number of elements of `state()` that come before the observations."""
        return len(self.spec.deck) + len(self.spec.places.secrets) if self.spec.places else 0

    def observations_in(self, states: Array) -> Array:
        """Every seat's observation in rows of `state()`, as a view of shape (games, players, size)."""
        size = self.layout.size
        return states[:, -self.players * size :].reshape(len(states), self.players, size)

    def state_space(self) -> spaces.Box:
        """The space of one game's `state()`."""
        places, hidden = self.spec.places, np.full(self.hidden_size, 127, np.int8)
        hidden[: len(self.spec.deck)] = len(places.names(self.players)) if places else 0
        low, high = (np.tile(bound, self.players) for bound in (self.layout.low, self.layout.high))
        return spaces.Box(np.concatenate([0 * hidden, low]), np.concatenate([hidden, high]), dtype=np.int8)

    @cached_property
    def template(self) -> Array:
        """The record that each deal starts from: the settings, and zero everywhere else."""
        template = np.zeros(1, dtype_of(self.spec.state))
        template["players"] = self.players
        for name, option in self.spec.all_options.items():
            if not option.load:
                template[name] = option.choices.index(self.options[name]) if option.choices else self.options[name]
        for variant in set(self.variants).intersection(template.dtype.names or ()) - set(self.options):
            template[variant] = 1
        self.spec.prepare(template[0], self.options)
        return template

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (reference_to(self.spec), self.keywords)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Setup":
        return self

    def __repr__(self) -> str:
        return f"<Setup {self.spec.full_name}, {self.players} players, {self.variant_name}>"


def _restore(reference: str, keywords: dict[str, Any]) -> Setup:
    return Setup(imports.load(reference) if imports.is_reference(reference) else reference, **keywords)


def _listed(choices: Iterable[object]) -> str:
    return ", ".join(map(str, choices))
