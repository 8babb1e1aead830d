"""How a check reports a fault, or that it could not be made."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class ContractError(ValueError):
    """A game fails one of the checks. The message says how, and in which settings and position."""


class Skipped(str):
    """A check's remark on why it could not be made."""


def expect(condition: Any, fault: str) -> None:
    if not condition:
        raise ContractError(fault)


@contextmanager
def error_context(context: str) -> Iterator[None]:
    """Adds the settings and the position to the message of any `ValueError` raised inside."""
    try:
        yield
    except ValueError as error:
        raise ContractError(f"{error} [{context}]") from error
