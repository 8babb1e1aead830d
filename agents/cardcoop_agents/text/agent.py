"""Puts each decision into words, and asks until the reply is a move."""

import asyncio
import math
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cardcoop_agents.random import RandomAgent
from cardcoop_agents.text.calls import Caller, Reply, side_by_side
from cardcoop_agents.text.ledger import Account, CallForbidden, Ledger, ledgers_for, ledgers_here
from cardcoop_agents.text.reading import InvalidReplyError, Reader
from cardcoop_agents.text.stopping import Stop
from cardcoop_agents.text.transcript import append, as_line, key_of, require_writable
from cardcoop_env import Array, Setup
from cardcoop_env.arguments import checked_count, is_whole
from cardcoop_env.engine import Position, Turn
from cardcoop_env.files import FilePath
from cardcoop_env.present.text import describe_view

# Small models go on reciting the rules unless the prompt ends with the choices and a way to begin.
REQUEST = 'Choose one of {}. Which do you choose? Say "I choose" followed by one of those moves.'


class _Decision(NamedTuple):
    place: dict[str, Any]  # the transcript's fields that say which decision this is
    slot: int
    situation: str
    names: dict[int, str]
    reader: Reader


class TextAgent:
    """An agent over any function from a prompt to a reply, such as a language model.

    Each prompt stands alone: the rules, the seat's view and the legal moves.

    Args:
        reply: A plain or an async function from a prompt to a reply.
        setup: The game and its settings.
        seed: The seed of the random moves that stand in for invalid replies.
        attempts: The most replies for one decision. After an invalid one, or None, the function is asked again with the
            reason. If all are invalid, the move is a random one.
        concurrency: The most calls at once. A game has one at a time.
        retries: How many more times the function is called if it raises, before play stops. An HTTP error that cannot
            pass, such as a 401, stops play at once.
        backoff: The seconds before the first retry, which double each time. An HTTP `Retry-After` is honoured.
        model: A name for the model and its settings. An evaluation reuses the saved replies of the same name.
        transcript: A file to which replies are added, in place of the run's. It needs `model`.
        loop: The event loop for async calls. The default is one that lasts as long as the process.

    Attributes:
        invalid_replies (Counter[int]): The number of invalid replies so far, by slot.
    """

    imagines = True  # the text is made from a resampled game, so the true one never reaches this class
    repeatable = False  # replies may cost money, so no game is played again just to check it

    def __init__(
        self,
        reply: Reply,
        setup: Setup,
        seed: int = 0,
        attempts: int = 2,
        *,
        concurrency: int = 8,
        retries: int = 5,
        backoff: float = 2.0,
        model: str | None = None,
        transcript: FilePath | None = None,
        loop: asyncio.AbstractEventLoop | None = None,
    ) -> None:
        if not callable(reply):
            raise ValueError(f"a text agent needs a function from a prompt to a reply, not {reply!r}")
        if not is_whole(retries) or retries < 0:
            raise ValueError(f"retries must be a whole number of 0 or more, not {retries!r}")
        if not isinstance(backoff, int | float) or not 0 <= backoff < math.inf:
            raise ValueError(f"backoff must be a number of seconds, 0 or more, not {backoff!r}")
        if model is not None and not isinstance(model, str):
            raise ValueError(f"model must be a name, not a {type(model).__name__}")
        if transcript is not None and not model:
            raise ValueError('a transcript needs model="NAME", so that no other model is given its replies')
        self.reply, self.setup, self.model = reply, setup, model
        self.attempts, self.concurrency = checked_count("attempts", attempts), checked_count("concurrency", concurrency)
        self.transcript = None if transcript is None else Path(transcript).expanduser().resolve()
        self.invalid_replies: Counter[int] = Counter()
        self._caller, self._fallback = Caller(retries, backoff, loop), RandomAgent(setup, seed)
        self._made_in, self._own_ledger = Account(ledgers_here(), model).ledgers, Ledger()

    def act(self, turn: Turn) -> Array:
        """Asks for a move in each row of the turn, which must have `imagined`."""
        if turn.imagined is None:
            raise ValueError(
                "a text agent needs turn.imagined: give any agent that wraps it `imagines = True`, and outside an "
                "evaluation build turns with cardcoop_agents.turn_in(env, agent)"
            )
        if turn.imagined["relabelled_by"].any():
            raise ValueError("a text agent cannot play under relabel=True, since its prompts name the true cards")
        account = Account(ledgers_for(turn.imagined.dtype, self._made_in) or (self._own_ledger,), self.model)
        self._caller.require_free_loop()
        path = self.transcript or account.transcript
        saved = account.saved_in(path) if path else {}
        actions, slots = self._fallback.act(turn), np.asarray(turn.slot).tolist()
        decisions = [
            self._decision(Position(self.setup, turn.imagined, row), int(turn.seat[row]), slot, account)
            for row, slot in enumerate(slots)
        ]
        tasks = [partial(self._decide, decision, account, saved, path) for decision in decisions]
        stop = account.block.stop if account.block else None
        for row, (action, invalid) in enumerate(side_by_side(tasks, self.concurrency, stop)):
            if action is not None:
                actions[row] = action
            if invalid:
                self.invalid_replies[slots[row]] += invalid
        return actions

    def _decision(self, position: Position, seat: int, slot: int, account: Account) -> _Decision:
        setup, step, block = self.setup, int(position.game.steps), account.block
        place = {
            "model": self.model,
            "game": setup.name,
            "players": setup.players,
            "variant": setup.variant_name,
            "team": block.team if block else [],
            "evaluation": block.evaluation if block else None,
            "deal": block.deals.start + slot if block else None,
            "step": step,
            "seat": seat,
            "repeat": block.repeat_of(self.model, slot, step) if block else 0,
        }
        situation = f"{setup.spec.words.rules}\n\n{describe_view(setup.spec, position.view(seat))}"
        names = dict(zip(position.legal_actions(), position.legal_names(), strict=True))
        return _Decision(place, slot, situation, names, Reader.at(position))

    def _decide(
        self, decision: _Decision, account: Account, saved: dict[bytes, str], path: Path | None, stop: Stop
    ) -> tuple[int | None, int]:
        """The move, if any reply gave one, and the number of invalid replies."""
        request, complaint = REQUEST.format(", ".join(f'"{name}"' for name in decision.names.values())), ""
        for invalid in range(self.attempts):
            prompt = f"{decision.situation}\n\n{complaint}{request}"
            question = {**decision.place, "attempt": invalid + 1, "prompt": prompt}
            known = saved.get(key_of(question)) if saved else None
            reply = self._call(prompt, account, path, stop) if known is None else known
            try:
                action, problem = decision.reader.move_in(reply), None
            except InvalidReplyError as error:
                action, problem = None, str(error)
            if path and known is None:
                move = None if action is None else decision.names[action]
                append(path, as_line({**question, "reply": reply, "move": move, "problem": problem}))
            account.add_reply(decision.slot, action is not None)
            if action is not None:
                return action, invalid
            complaint = f"Your last reply was invalid: {problem}. "
        return None, self.attempts

    def _call(self, prompt: str, account: Account, path: Path | None, stop: Stop) -> str:
        if not account.may_call:
            raise CallForbidden
        if path:
            require_writable(path)
        return self._caller.text_from(self.reply, prompt, stop)
