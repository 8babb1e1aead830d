"""Accounts for what text agents are asked, wherever they sit in a user's agent."""

import copy
import hashlib
import json
import threading
from collections import Counter
from collections.abc import Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Self
from weakref import WeakSet

import numpy as np

from cardcoop_agents.text.stopping import Stop
from cardcoop_agents.text.transcript import saved_replies
from cardcoop_env import Setup
from cardcoop_env.engine import Turn

Nested = tuple["Ledger", ...]  # from the outermost to the innermost

_NESTED: ContextVar[Nested] = ContextVar("ledgers", default=())
_open: list[Nested] = []  # in every thread
_marking: WeakSet["Ledger"] = WeakSet()
_lock = threading.Lock()


class CallForbidden(BaseException):
    """Raised in place of a call under `may_call=False`. It is no `Exception`, so that a wrapper does not hide it."""


class Ledger:
    """While it is open, text agents report to it and to the ledgers around it. It may be entered again later.

    Replies go to the innermost `transcript`, unless the agent has its own. If any of the ledgers has `may_call=False`,
    only saved replies are used.
    """

    def __init__(self, transcript: Path | None = None, *, may_call: bool = True) -> None:
        self.transcript, self.may_call = transcript, may_call
        self.models: list[str | None] = []  # of the text agents that were made or asked
        self.replies = self.invalid_replies = 0  # saved ones count too
        self._mark: np.dtype[np.void] | None = None
        self._nested: Nested = (self,)
        self._saved: dict[Path, dict[bytes, str]] = {}

    def __enter__(self) -> Self:
        nested: Nested = (*_NESTED.get(), self)
        self._nested = nested
        _NESTED.set(nested)
        with _lock:
            _open.append(nested)
        return self

    def __exit__(self, *error: object) -> None:
        nested = _NESTED.get()
        _NESTED.set(nested[:-1])
        with _lock:
            _open.remove(nested)

    def marked(self, turn: Turn) -> Turn:
        """The same turn, which leads a text agent to this ledger from any thread, however many others are open.

        The mark is a dtype object of this ledger's own, since that stays with the games when a wrapper slices them.
        """
        if turn.imagined is None:
            return turn
        if self._mark is None or self._mark != turn.imagined.dtype:
            self._mark = copy.copy(turn.imagined.dtype)
            with _lock:
                _marking.add(self)
        return turn._replace(imagined=turn.imagined.view(self._mark))


class BlockLedger(Ledger):
    """The ledger of one block of an evaluation's deals, which were drawn with `key`."""

    def __init__(self, setup: Setup, team: Sequence[object], deals: range, key: int) -> None:
        super().__init__()
        self.team, self.deals = [member if isinstance(member, str) else None for member in team], deals
        parts = [setup.name, setup.spec.version, setup.keywords, self.team, key]
        self.evaluation = hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:16]
        self.invalid_by_deal = np.zeros(len(deals), np.int32)
        self.stop = Stop()  # through the ledger it reaches a wrapper's own threads
        self._asked: Counter[tuple[str | None, int, int]] = Counter()

    def repeat_of(self, model: str | None, slot: int, step: int) -> int:
        """How often the model has been given this decision before, as by a wrapper that takes a vote."""
        with _lock:
            self._asked[model, slot, step] += 1
            return self._asked[model, slot, step] - 1


class Account:
    """One text agent's view of the ledgers that it reports to."""

    def __init__(self, ledgers: Nested, model: str | None) -> None:
        self.ledgers, inner_first = tuple(dict.fromkeys(ledgers)), ledgers[::-1]
        self.transcript = next((ledger.transcript for ledger in inner_first if ledger.transcript), None)
        self.block = next((ledger for ledger in inner_first if isinstance(ledger, BlockLedger)), None)
        with _lock:
            for ledger in self.ledgers:
                if model not in ledger.models:
                    ledger.models.append(model)

    @property
    def may_call(self) -> bool:
        return all(ledger.may_call for ledger in self.ledgers)

    def saved_in(self, path: Path) -> dict[bytes, str]:
        """Outside an evaluation nothing tells games apart, so the file is checked and no reply is reused."""
        block, read = self.block, (self.block or self.ledgers[-1])._saved
        if path not in read:
            read[path] = saved_replies(path, block.evaluation, block.deals) if block else saved_replies(path)
        return read[path]

    def add_reply(self, slot: int, is_valid: bool) -> None:
        with _lock:
            for ledger in self.ledgers:
                ledger.replies += 1
                ledger.invalid_replies += not is_valid
            if self.block and not is_valid:
                # The total stays right even if a wrapper makes up slots of its own.
                self.block.invalid_by_deal[slot % len(self.block.deals)] += 1


def _candidates(made_in: Nested) -> list[Nested]:
    """The ledgers that a wrapper's own thread may belong to. Context variables do not reach such a thread."""
    with _lock:
        innermost = {nested for nested in _open if not any(other[:-1] == nested for other in _open)}
    at_home = [nested for nested in innermost if made_in and made_in[-1] in nested]
    # A ledger that marks its turns knows that an unmarked one is a bystander's.
    return at_home or [nested for nested in innermost if nested[-1]._mark is None]


def ledgers_here() -> Nested:
    """The ledgers of an agent that is being made."""
    if nested := _NESTED.get():
        return nested
    candidates = _candidates(())
    return candidates[0] if len(candidates) == 1 else ()


def ledgers_for(mark: np.dtype[np.void], made_in: Nested) -> Nested:
    """The ledgers of an agent that is given games of this dtype."""
    with _lock:
        owner = next((ledger for ledger in _marking if ledger._mark is mark), None)
    nested = _NESTED.get()
    if owner and owner not in nested:
        return owner._nested
    if nested:
        return nested
    candidates = _candidates(made_in)
    if len(candidates) > 1:
        raise ValueError(
            "a text agent was asked from a thread of its own while several games are in play, and cannot tell which "
            "is its own; call it through contextvars.copy_context().run"
        )
    return candidates[0] if candidates else ()
