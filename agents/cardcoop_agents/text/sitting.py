"""Tells text agents which games they are playing, and where a run keeps its transcript.

A factory is given neither, and may wrap its text agent in anything, so both travel in context variables.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from cardcoop_agents.text.transcript import saved_replies
from cardcoop_env import Setup

Value = TypeVar("Value")


@dataclass
class Sitting:
    """The play of one block of deals. Outside an evaluation nothing tells games apart, so no reply is reused."""

    evaluation: str | None = None  # a digest of the setup, the team and the seed
    team: Sequence[str | None] = ()
    deals: range = range(0)
    asked: Counter[tuple[object, ...]] = field(default_factory=Counter)
    _replies: dict[Path, dict[bytes, str]] = field(default_factory=dict)

    def replies_in(self, path: Path) -> dict[bytes, str]:
        if path not in self._replies:
            self._replies[path] = saved_replies(path, self.evaluation, self.deals)
        return self._replies[path]


SITTING: ContextVar[Sitting | None] = ContextVar("sitting", default=None)
RUNS_TRANSCRIPT: ContextVar[Path | None] = ContextVar("transcript", default=None)


@contextmanager
def holding(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def sitting_at(setup: Setup, team: Sequence[object], deals: range, key: int) -> Iterator[None]:
    """`key` is the one that these deals were drawn with."""
    names = [member if isinstance(member, str) else None for member in team]
    whole = json.dumps([setup.name, setup.spec.version, setup.keywords, names, key], sort_keys=True, default=repr)
    with holding(SITTING, Sitting(hashlib.sha256(whole.encode()).hexdigest()[:16], names, deals)):
        yield
