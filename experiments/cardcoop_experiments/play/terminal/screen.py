"""What the terminal prints: a table, and a menu of moves."""

import math
import re
import shutil
import sys
import textwrap
from contextlib import suppress

from cardcoop_env import GameSpec, IllegalActionError
from cardcoop_env.declare.spec import View
from cardcoop_env.engine import Match
from cardcoop_env.present.escaping import harmless
from cardcoop_env.present.text import describe_view
from cardcoop_env.present.typed_moves import moves_meant

QUIT = ("quit", "q", "exit")
_MENU_NUMBER = re.compile(r"#?(\d{1,9})[.)]?")
_MOST_IN_ONE_COLUMN = 10
_MOST_OFFERED = 8


def show(text: str) -> None:
    """Prints text without its control characters, which a saved game's narration could use on the terminal."""
    encoding = sys.stdout.encoding or "utf-8"
    print(harmless(text).encode(encoding, "backslashreplace").decode(encoding))


def table_text(spec: GameSpec, view: View) -> str:
    """A view without the story, the last move and the legal moves, which the log and the menu give."""
    return describe_view(spec, {**view, "last_move": None, "legal_moves": []})


class Menu:
    """The legal moves of the seat to move, numbered."""

    def __init__(self, view: View) -> None:
        self._view, names = view, view["legal_moves"]
        # Where the moves are "bid 0", "bid 1" and so on, a typed 1 must not bid 0.
        from_zero = len(names) > 1 and all(name.split()[-1] == str(number) for number, name in enumerate(names))
        self._names: dict[int, str] = dict(enumerate(names, 0 if from_zero else 1))

    def text(self) -> str:
        entries = [f"{number:>4}. {name}{self._given_names(name)}" for number, name in self._names.items()]
        return "\n".join([*_in_columns(entries), *self._warnings()])

    def _given_names(self, move: str) -> str:
        """What the players have called the things that a move mentions."""
        names = self._view.get("names", {}).items()
        brief = (textwrap.wrap(name, 40) for thing, name in names if f" {thing} " in f" {move} ")
        return "".join(f' ("{lines[0]}{"..." * (len(lines) > 1)}")' for lines in brief if lines)

    def _warnings(self) -> list[str]:
        moves_of: dict[str, list[int]] = {}
        for number, name in self._names.items():
            if warning := self._view.get("move_warnings", {}).get(name):
                moves_of.setdefault(warning, []).append(number)
        return [f"Note on {self._listed(numbers)}: {warning}" for warning, numbers in moves_of.items()]

    def _listed(self, numbers: list[int]) -> str:
        return f"{numbers[0]}, {self._names[numbers[0]]}" if len(numbers) == 1 else ", ".join(map(str, numbers))

    def actions_for(self, match: Match, typed: str) -> tuple[int, ...]:
        """The steps of the move that a person typed. A ValueError tells them what to type instead."""
        if number := _MENU_NUMBER.fullmatch(typed):
            if name := self._names.get(int(number[1])):
                return (match.parse_action(name),)
        elif len(readings := moves_meant(match, typed)) == 1:
            return readings[0].actions
        elif readings:
            more = f"; or {len(readings) - _MOST_OFFERED} more" if len(readings) > _MOST_OFFERED else ""
            offered = "; ".join(reading.name for reading in readings[:_MOST_OFFERED])
            raise ValueError(f"That could be: {offered}{more}. Type more of the one that you mean.")
        numbers = f"from {min(self._names)} to {max(self._names)}"
        with suppress(IllegalActionError):
            raise ValueError(f"You cannot {match.action_name(match.parse_action(typed))} now. Choose {numbers}.")
        raise ValueError(f"'{typed}' is not one of the moves that you have now. Give a number {numbers}, or a name.")


def _in_columns(entries: list[str]) -> list[str]:
    """A long menu would push the table off a screen. Output for a file or a program keeps one move to a line."""
    if len(entries) <= _MOST_IN_ONE_COLUMN or not sys.stdout.isatty():
        return entries
    width = max(map(len, entries)) + 1
    rows = math.ceil(len(entries) / max(1, shutil.get_terminal_size().columns // width))
    return ["".join(entry.ljust(width) for entry in entries[row::rows]).rstrip() for row in range(rows)]
