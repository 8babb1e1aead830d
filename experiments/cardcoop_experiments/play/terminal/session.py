"""A game in the terminal: it shows each person their view, and reads their moves and commands."""

import re
import sys
from functools import cache, partial

from cardcoop_agents import make_agent
from cardcoop_agents.lookup import unfinished_training
from cardcoop_env.authoring import player_name
from cardcoop_env.engine import Match
from cardcoop_env.files import KeptFile
from cardcoop_env.present.story import Story
from cardcoop_env.present.text import guide_for, last_move_in_full
from cardcoop_env.replay import PERSON, Replay
from cardcoop_experiments.play.game import Game
from cardcoop_experiments.play.history import History
from cardcoop_experiments.play.terminal.screen import QUIT, Menu, show, table_text

CLEAR_SCREEN = "\033[2J\033[3J\033[H"
SAY = re.compile(r"say\b:?\s*(.*)", re.IGNORECASE | re.DOTALL)
HELP = """\
Type a move's number, or enough of its name to tell it from the others.
hint: what an agent would do in your place. rules: how the game is played. quit: save the game and stop."""
STORY_HELP = "\nsay TEXT: attach words to your next move. story: all that has been told so far."


class Session:
    """It plays on from `match`. Only a story has a `chronicle`."""

    def __init__(self, match: Match, seats: list[str], file: KeptFile, chronicle: KeptFile | None) -> None:
        self.file, self.chronicle, self.spec = file, chronicle, match.setup.spec
        self.history, agent_named = History(Replay.of(match, seats)), cache(partial(make_agent, setup=match.setup))
        self.game = Game(self.history, file.path, self._save, lambda seat: agent_named(seats[seat]))
        self._at_keyboard: int | None = None
        self._typed_ahead: list[int] = []
        notes = [f"Note: {note}." for who in set(seats) - {PERSON} if (note := unfinished_training(who))]
        self._unread = {seat: [*notes, *_opening(match, seat)] for seat in self.game.people}

    def run(self, already_saved: bool) -> None:
        """Plays until the game ends or somebody quits. The game is saved however this ends."""
        game, history = self.game, self.history
        if already_saved:  # so that a terminal that makes no move never writes
            for file, content in self._contents(history.replay, history.match):
                file.take_as_saved(content)
        try:
            self._save(history.replay, history.match)
            while not history.match.over:
                action = self._ask_person() if game.mover in game.people else game.agent_action()
                if action is None:
                    return
                game.step(action)
                for seat, lines in self._unread.items():
                    lines += history.log_lines(history.length, seat)
            self._show_log(game.people[0] if self._at_keyboard is None else self._at_keyboard)
            show(table_text(self.spec, history.match.view(None)))
        except (EOFError, KeyboardInterrupt):
            print()
        finally:
            if summary := game.reply_summary():
                show(summary)
            self._save(history.replay, history.match)
            chronicle = f" and its chronicle to {self.chronicle.path}" if self.chronicle else ""
            show(f"Saved the game to {self.file.path}{chronicle}")

    def _contents(self, replay: Replay, match: Match) -> list[tuple[KeptFile, str]]:
        story = [(self.chronicle, match.chronicle())] if self.chronicle and isinstance(match, Story) else []
        return [(self.file, replay.as_text()), *story]

    def _save(self, replay: Replay, match: Match) -> None:
        for file, content in self._contents(replay, match):
            before = file.path
            file.save(content)
            if file.path != before:
                show(f"{before} has been changed from elsewhere, so this game goes on in {file.path}")

    def _hand_over(self, seat: int) -> None:
        if len(self.game.people) > 1 and seat != self._at_keyboard and sys.stdout.isatty() and not self.chronicle:
            input(f"{CLEAR_SCREEN}Pass the keyboard to {player_name(seat)}, then press Enter. ")
        self._at_keyboard = seat

    def _ask_person(self) -> int | None:
        """A legal action, or None to quit."""
        if self._typed_ahead:
            return self._typed_ahead.pop(0)
        seat, mover = self.game.mover, player_name(self.game.mover)
        self._hand_over(seat)
        self._show_log(seat)
        view = self.history.match.view(mover)
        show(table_text(self.spec, view))
        menu = Menu(view)
        show(menu.text())
        commands = "hint, rules, quit" + (", say TEXT, story" if self.chronicle else "")
        while True:
            typed = input(f"{mover}: a move's number or name ({commands})> ").strip()
            if typed.lower().rstrip(".!") in QUIT:
                return None
            try:
                if answer := self._answer(typed):
                    show(answer)
                else:
                    action, *self._typed_ahead = menu.actions_for(self.history.match, typed)
                    return action
            except ValueError as error:
                show(str(error))

    def _show_log(self, seat: int) -> None:
        """Prints what this person has not been told. People who tell a story share one screen, and so one log."""
        show("\n".join(["", *(f"  {line}" for line in self._unread[seat])]))
        self._unread |= {reader: [] for reader in (self.game.people if self.chronicle else [seat])}

    def _answer(self, typed: str) -> str | None:
        """The reply, if this is a command."""
        match, command = self.history.match, typed.lower().rstrip(".!")
        if command in ("hint", "h", "?"):
            return f"The {self.game.adviser} agent would choose: {match.action_name(self.game.hint(match))}"
        if command == "rules":
            return guide_for(match.setup)
        if command == "help":
            return HELP + (STORY_HELP if self.chronicle else "")
        if isinstance(match, Story) and command == "story":
            return match.so_far() or "Nothing has been told yet."
        if isinstance(match, Story) and (said := SAY.fullmatch(typed)):
            if not said[1]:
                return "Put your words after it, as in: say The river froze."
            self.game.narrate(f"{match.narration.get(self.history.length, '')}\n{said[1]}".strip())
            return "Those words will go with your next move."
        return None


def _opening(match: Match, seat: int) -> list[str]:
    """Where a resumed game left off, or what happened in the deal."""
    view, story = match.view(player_name(seat)), match.so_far().splitlines() if isinstance(match, Story) else []
    unfinished = view.get("mid_move") and view["outcome"] is None
    return [*story, f"Last move: {last_move_in_full(view)}"] if view["last_move"] and not unfinished else story
