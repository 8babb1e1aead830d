"""Observations as float32 vectors, which the adapters hand out.

Libraries store what their wrappers compute in the type of the space, so an int8 space would round it.
"""

import numpy as np
from gymnasium import spaces

from cardcoop_env.arguments import checked_switch
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.setup import Setup


class Inputs:
    """Call it on int8 observations to get float32 vectors.

    Args:
        setup: The game and its settings.
        scale: Whether each element is scaled from 0 to 1, or keeps its number.
        encode: Whether to give `setup.encode`'s inputs, in which cards and categories are one-hot.
    """

    def __init__(self, setup: Setup, scale: bool, encode: bool = False) -> None:
        self._setup, self._scale, self._encode = setup, checked_switch("scale", scale), checked_switch("encode", encode)
        if encode and not scale:
            raise ValueError("encode=True gives inputs from 0 to 1, so it cannot go with scale=False")

    def __call__(self, observations: Array) -> Array:
        if self._encode:
            return self._setup.encode(observations)
        return self._setup.layout.scaled(observations) if self._scale else np.asarray(observations).astype(np.float32)

    def space(self) -> spaces.Box:
        """The space of one vector."""
        if self._encode:
            return spaces.Box(0, 1, (self._setup.encoding.size,), np.float32)
        return spaces.Box(self(self._setup.layout.low), self(self._setup.layout.high), dtype=np.float32)


class StateInputs:
    """`Inputs` for rows of `batch.state()`. With `encode`, each card's place is one-hot."""

    def __init__(self, setup: Setup, scale: bool, encode: bool = False) -> None:
        self._setup, self._observations = setup, Inputs(setup, scale, encode)
        self._highest = setup.state_space().high[: setup.hidden_size].astype(np.float32)
        self._divisors = self._highest if scale else np.ones_like(self._highest)
        places = setup.spec.places if encode else None
        self._one_hot_cards = len(setup.spec.deck) if places else 0
        # A card at place 0 is not in the game, and sets no input.
        self._inputs_by_place = np.eye(1 + (len(places.names(setup.players)) if places else 0), dtype=np.float32)[:, 1:]

    def __call__(self, states: Array) -> Array:
        cards, hidden, games = self._one_hot_cards, self._setup.hidden_size, len(states)
        parts = (
            self._inputs_by_place.take(states[:, :cards], axis=0).reshape(games, -1),
            states[:, cards:hidden] / self._divisors[cards:],
            self._observations(self._setup.observations_in(states)).reshape(games, -1),
        )
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def space(self) -> spaces.Box:
        seen, cards, players = self._observations.space(), self._one_hot_cards, self._setup.players
        hidden = np.append(np.ones(cards * self._inputs_by_place.shape[1]), (self._highest / self._divisors)[cards:])
        low = np.concatenate([0 * hidden, np.tile(seen.low, players)], dtype=np.float32)
        return spaces.Box(low, np.concatenate([hidden, np.tile(seen.high, players)], dtype=np.float32))
