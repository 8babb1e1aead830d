"""An agent over any function from a prompt to a reply, such as a language model."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from cardcoop_agents.interface import Turn
from cardcoop_agents.random import RandomAgent
from cardcoop_env import IllegalActionError, Setup
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.position import Position, describe_view

INSTRUCTION = "End your reply with a line that holds only the name of one legal move."


class TextAgent:
    """Each prompt stands alone: the rules, the seat's view and the legal moves.

    An invalid reply is counted in `invalid_replies`, by slot, and the function is asked again with the reason. After
    `attempts` of them the move is a random one.
    """

    imagines = True  # the text is made from a resampled game, so the true one never reaches this class
    repeatable = False  # replies may cost money, so no game is played again just to check it

    def __init__(self, reply: Callable[[str], str], setup: Setup, seed: int = 0, attempts: int = 2) -> None:
        self.reply, self.setup, self.attempts = reply, setup, attempts
        self.invalid_replies: Counter[int] = Counter()
        self._fallback = RandomAgent(setup, seed)

    def act(self, turn: Turn) -> Array:
        if turn.imagined is None:
            raise ValueError(
                "a text agent needs turn.imagined; build its turns with cardcoop_agents.turn_in(env, agent)"
            )
        actions = self._fallback.act(turn)
        for row, slot in enumerate(np.asarray(turn.slot).tolist()):
            position = Position(self.setup, turn.imagined, row)
            view = describe_view(self.setup.spec, position.view(int(turn.seat[row])))
            prompt = f"{self.setup.spec.words.rules}\n\n{view}\n\n{INSTRUCTION}"
            for _ in range(self.attempts):
                reply = self.reply(prompt)
                try:
                    actions[row] = _move_in(reply, position)
                    break
                except IllegalActionError:
                    self.invalid_replies[slot] += 1
                    prompt += f"\n\nYour reply did not end with a legal move. {INSTRUCTION}"
        return actions


def _move_in(reply: object, position: Position) -> int:
    """The move on the reply's last line, without the quotes, emphasis or full stop that models add."""
    lines = [line.strip(" \t`*\"'.") for line in reply.splitlines()] if isinstance(reply, str) else []
    action = position.parse_action(next(filter(None, reversed(lines)), ""))
    if action not in position.legal_actions():
        raise position.refusal(action)
    return action
