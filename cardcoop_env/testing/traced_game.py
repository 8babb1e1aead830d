"""Runs a game's rules as plain Python, so that each random draw can be recorded, or forced to a chosen result."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from types import ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from cardcoop_env.compiler.bits import count, members, signed
from cardcoop_env.compiler.records import Array, dtype_of, plain_dtype
from cardcoop_env.core.drivers import drivers_for
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare import streams
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.testing.errors import ContractError

_DRAWS = {name: getattr(streams, name) for name in ("pick", "deal", "take_from", "below", "random_bits")}


class NoTwinError(ContractError):
    """What a game drew cannot be drawn, relabelled, in its twin."""


class Draw(NamedTuple):
    call: str
    pile: int
    result: int


def advance_uncompiled(setup: Setup, game: Any, key: int, action: int | None) -> None:
    """Deals the key's first game or, given an action, makes that move. It runs as Python, so draws can be patched."""
    drivers = drivers_for(setup.spec)
    with np.errstate(over="ignore"):
        if action is None:
            drivers.new_game(game, key, 0, 0)
        if action is None or drivers.apply_move(game, action):
            drivers.update_legal(game)


@cache
def _callers(spec: GameSpec) -> list[tuple[ModuleType, str]]:
    """Each module that has imported a draw, with its name. A game's modules are all loaded once its spec exists."""
    return [
        (module, name)
        for module in list(sys.modules.values())
        for name, call in _DRAWS.items()
        if getattr(module, "__dict__", {}).get(name) is call
    ]


class TracedGame:
    """One game whose calls of `pick`, `deal` and the other draws are intercepted."""

    def __init__(self, setup: Setup, key: int) -> None:
        self.setup, self._key = setup, key
        self._games = setup.template.astype(plain_dtype(setup.spec.state))
        self.game: Any = self._games[0]
        self._drawing = False
        self._callers = _callers(setup.spec)

    @property
    def records(self) -> Array:
        return self._games.astype(dtype_of(self.setup.spec.state))

    def advance(self, action: int | None, force: Callable[[Draw, int], int] | None = None) -> list[Draw]:
        """Deals or, given an action, makes that move, and returns the draws. `force(draw, n)` gives the n-th."""
        draws: list[Draw] = []
        with self._intercepted(draws, force):
            advance_uncompiled(self.setup, self.game, self._key, action)
        return draws

    @contextmanager
    def _intercepted(self, draws: list[Draw], force: Callable[[Draw, int], int] | None) -> Iterator[None]:
        with ExitStack() as stack:
            for module, name in self._callers:
                stack.enter_context(patch.object(module, name, partial(self._draw, name, draws, force)))
            yield

    def _draw(self, call: str, draws: list[Draw], force: Any, game: Any, *arguments: Any) -> int:
        if self._drawing:
            return int(_DRAWS[call](game, *arguments))
        self._drawing = True
        try:
            own = Draw(call, int(arguments[0]) if call in ("pick", "deal") else 0, 0)
            result = _forced(call, arguments, force(own, len(draws))) if force else _DRAWS[call](game, *arguments)
        finally:
            self._drawing = False
        draws.append(own._replace(result=int(result)))
        return int(result)


def _forced(call: str, arguments: Sequence[Any], result: int) -> int:
    if call == "take_from":
        pack, remaining = arguments
        if result in (cards := [int(pack[place]) for place in range(remaining)]):
            pack[cards.index(result)] = cards[-1]
            return result
    elif (
        call == "random_bits"
        or (call == "below" and result < arguments[0])
        or (call == "pick" and int(arguments[0]) >> result & 1)
        or (call == "deal" and not result & ~int(arguments[0]) and count(result) == arguments[1])
    ):
        return result
    raise NoTwinError(f"a call of `{call}` cannot give the relabelled card")


def relabelled(draw: Draw, cards: Sequence[int], twins_pile: int | None = None) -> int:
    """A draw's result, with each card n as `cards[n]`.

    If the twin draws from the very same set, though relabelling would change it, that set holds no cards, and the
    result stays.
    """

    def each(bits: int) -> int:
        return signed(sum(1 << (cards[card] if card < len(cards) else card) for card in members(bits)))

    if draw.call in ("below", "random_bits") or twins_pile == draw.pile != each(draw.pile):
        return draw.result
    return each(draw.result) if draw.call == "deal" else cards[draw.result] if draw.result < len(cards) else draw.result


def replaying(
    draws: Sequence[Draw], cards: Sequence[int], results: Sequence[int] | None = None
) -> Callable[[Draw, int], int]:
    """A `force` for `TracedGame.advance`: the same draws with their cards relabelled, or else the `results`."""

    def force(own: Draw, index: int) -> int:
        if index >= len(draws) or draws[index].call != own.call:
            raise NoTwinError("the two games do not draw alike")
        return results[index] if results else relabelled(draws[index], cards, own.pile)

    return force
