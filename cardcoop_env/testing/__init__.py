"""The contract that every game keeps, as checks that run on anyone's game. `cardcoop check` prints them."""

import traceback
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.registry import spec
from cardcoop_env.testing import chance, interface, secrecy, soundness, symmetries
from cardcoop_env.testing.positions import ContractError, Skipped

__all__ = ["CHECKS", "ContractError", "Result", "check_game", "run_checks"]

Check = Callable[[GameSpec, int], str | None]
"""Takes a game and a seed, raises on a fault, and may return a remark or a `Skipped`. Its docstring is its claim."""

CHECKS: tuple[Check, ...] = (
    chance.chance,
    soundness.bounds,
    soundness.cards,
    soundness.variants,
    interface.api,
    interface.copies,
    interface.words,
    secrecy.leaks,
    secrecy.resampling,
    symmetries.symmetries,
)


class Result(NamedTuple):
    claim: str
    fault: str | None = None
    remark: str | None = None

    @property
    def verdict(self) -> str:
        return "FAILED" if self.fault is not None else "skipped" if isinstance(self.remark, Skipped) else "ok"


def run_checks(game: str | GameSpec, seed: int = 0) -> Iterator[Result]:
    """Stops after a fault of chance or bounds, which would mislead or crash the other checks."""
    for check in CHECKS:
        claim = str(check.__doc__)
        try:
            yield Result(claim, remark=check(spec(game), seed))
        except Exception as error:
            yield Result(claim, str(error) if isinstance(error, ValueError) else _placed(error))
            if check in (chance.chance, soundness.bounds):
                return


def _placed(error: Exception) -> str:
    last = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({last.filename}, line {last.lineno})"


def check_game(game: str | GameSpec, seed: int = 0) -> None:
    """For a test suite: raises at the first fault."""
    for check in CHECKS:
        check(spec(game), seed)
