"""The contract that every game keeps, as checks that run on anyone's game. `cardcoop check` prints them."""

import traceback
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.registry import spec
from cardcoop_env.testing import chance, interface, secrecy, soundness, symmetries
from cardcoop_env.testing.errors import ContractError, Skipped

__all__ = ["CHECKS", "ContractError", "Result", "check_game", "run_checks"]

Check = Callable[[GameSpec, int], str | None]
"""`check(spec, seed)` raises on a fault, and may return a remark or a `Skipped`. Its docstring is its claim."""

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
"""Every check, in the order that they run. Each is called as `check(spec, seed)`, and raises on a fault."""


class Result(NamedTuple):
    """What one check found.

    Attributes:
        claim: What the check tests, as a sentence.
        fault: What is wrong, or None.
        remark: Anything else to know, such as why the check could not be made.
    """

    claim: str
    fault: str | None = None
    remark: str | None = None

    @property
    def verdict(self) -> str:
        """One of "ok", "skipped" and "FAILED"."""
        return "FAILED" if self.fault is not None else "skipped" if isinstance(self.remark, Skipped) else "ok"


def run_checks(game: str | GameSpec, seed: int = 0) -> Iterator[Result]:
    """Runs the checks on a game, and yields each one's result without raising.

    It stops after a fault of chance or bounds, which would mislead or crash the other checks.

    Args:
        game: A game's or a task's name, a spec, or `module:SPEC`.
        seed: The seed of the games that are played.
    """
    for check in CHECKS:
        claim = str(check.__doc__)
        try:
            yield Result(claim, remark=check(spec(game), seed))
        except Exception as error:
            yield Result(claim, str(error) if isinstance(error, ValueError) else _with_location(error))
            if check in (chance.chance, soundness.bounds):
                return


def _with_location(error: Exception) -> str:
    last = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({last.filename}, line {last.lineno})"


def check_game(game: str | GameSpec, seed: int = 0) -> None:
    """Runs the checks on a game, and raises at the first fault. Call it from your own test suite.

    Args:
        game: A game's or a task's name, a spec, or `module:SPEC`.
        seed: The seed of the games that are played.

    Raises:
        ContractError: If the game fails a check.
    """
    for check in CHECKS:
        check(spec(game), seed)
