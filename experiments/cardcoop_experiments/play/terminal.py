"""People and agents at one table, in the terminal."""

import re
import sys
from collections.abc import Sequence
from contextlib import suppress

from cardcoop_agents import Agent, make_agent, turn_in
from cardcoop_agents.lookup import BuiltIn, default_agent, is_built_in
from cardcoop_env import Setup
from cardcoop_env.declare.spec import View
from cardcoop_env.engine import Match, move_of
from cardcoop_env.files import KeptFile
from cardcoop_env.present.story import Story
from cardcoop_env.present.text import last_move_in_full, news
from cardcoop_env.replay import PERSON, Replay
from cardcoop_experiments.play.screen import QUIT, Menu, show, table_text

CLEAR_SCREEN = "\033[2J\033[3J\033[H"
SAY = re.compile(r"say\b:?\s*(.*)", re.IGNORECASE | re.DOTALL)
HELP = """\
Type a move's number, or enough of its name to tell it from the others.
hint: what an agent would do in your place. rules: how the game is played. quit: save the game and stop."""
STORY_HELP = "\nsay TEXT: attach words to your next move. story: all that has been told so far."


def seats_for(setup: Setup, humans: Sequence[int], agent: str | None, saved: Sequence[str]) -> list[str]:
    """Who plays each seat: as the user says now, or else as a saved game has it."""
    for seat in set(humans) - set(range(setup.players)):
        raise ValueError(f"--human must be a seat from 0 to {setup.players - 1}, not {seat}")
    if agent == PERSON:
        raise ValueError(f"give people's seats with --human, or write ./{PERSON} for a training folder")
    people = humans or [seat for seat, who in enumerate(saved) if who == PERSON] or [0]

    def partner(seat: int) -> str:
        earlier = next((who for who in [*saved[seat:], *saved] if who != PERSON), None)
        if earlier and not is_built_in(earlier):  # a file must never make us load what it names
            raise ValueError(f"this game was played with the agent {earlier!r}; name it again with --agent")
        return BuiltIn(earlier or default_agent(setup.name))

    return [PERSON if seat in people else agent or partner(seat) for seat in range(setup.players)]


def ask_who_plays(match: Match) -> list[int]:
    """For a file that does not record its seats. It gives none if the user quits."""
    names, mover = match.possible_agents, match.agent_selection
    if len(names) == 1 or match.over:
        return [0]
    question = f"The file does not say who played. Name the people, of {' '.join(names)}, or press Enter for {mover}> "
    with suppress(EOFError, KeyboardInterrupt):
        while (typed := input(question).strip().lower()) not in QUIT:
            if set(people := typed.replace(",", " ").split() or [mover]) <= set(names):
                return [names.index(name) for name in people]
    return []


class TerminalGame:
    def __init__(self, env: Match, seats: list[str], replay: KeptFile, story: KeptFile | None) -> None:
        self.env, self.seats, self.replay, self.story = env, seats, replay, story
        self.humans = [name for name, who in zip(env.possible_agents, seats, strict=True) if who == PERSON]
        self.agents = {who: make_agent(who, env.setup) for who in seats if who != PERSON}
        has_script = default_agent(env.setup.name) == "scripted" or env.setup.spec.kind == "story"
        self.adviser = default_agent(env.setup.name) if has_script else BuiltIn("search")
        self._have_moved: set[str] = set()
        self._at_keyboard: str | None = None
        self._typed_ahead: list[int] = []
        self._views = {human: env.view(human) for human in self.humans}
        self._news = {human: self._opening(view) for human, view in self._views.items()}

    def _opening(self, view: View) -> list[str]:
        """Where a resumed game left off, or what happened in the deal."""
        story = self.env.so_far().splitlines() if isinstance(self.env, Story) else []
        unfinished = view.get("mid_move") and view["outcome"] is None
        return [*story, *([f"Last move: {last_move_in_full(view)}"] if view["last_move"] and not unfinished else [])]

    def run(self) -> None:
        """Plays until the game ends or somebody quits. The game is saved however this ends."""
        try:
            while not self.env.over:
                action = self._ask_person() if self.env.agent_selection in self.humans else self._ask_agent()
                if action is None:
                    return
                self.env.step(action)
                for human, before in self._views.items():
                    self._views[human] = self.env.view(human)
                    self._news[human] += news(self.env.setup.spec, before, self._views[human])
            self._tell(self._at_keyboard or self.humans[0])
            show(table_text(self.env.setup.spec, self.env.view(None)))
        except (EOFError, KeyboardInterrupt):
            print()
        finally:
            self._save()
            chronicle = f" and its chronicle to {self.story.path}" if self.story else ""
            show(f"Saved the game to {self.replay.path}{chronicle}")

    def _contents(self) -> list[tuple[KeptFile, str]]:
        told = [(self.story, self.env.chronicle())] if self.story and isinstance(self.env, Story) else []
        return [(self.replay, Replay.of(self.env, self.seats).as_text()), *told]

    def take_as_saved(self) -> None:
        """For a resumed game, so that a terminal that makes no move never writes."""
        for file, content in self._contents():
            file.take_as_saved(content)

    def _save(self) -> None:
        for file, content in self._contents():
            before = file.path
            file.save(content)
            if file.path != before:
                show(f"{before} has been changed from elsewhere, so this game goes on in {file.path}")

    def _choice_of(self, agent: Agent, first: bool = False) -> int:
        return move_of(agent, self.env, turn_in(self.env, agent, first))

    def _ask_agent(self) -> int:
        who = self.seats[self.env.possible_agents.index(self.env.agent_selection)]
        first = who not in self._have_moved
        self._have_moved.add(who)
        return self._choice_of(self.agents[who], first)

    def _hand_over(self, mover: str) -> None:
        if len(self.humans) > 1 and mover != self._at_keyboard and sys.stdout.isatty() and not self.story:
            self._save()
            input(f"{CLEAR_SCREEN}Pass the keyboard to {mover}, then press Enter. ")
        self._at_keyboard = mover

    def _ask_person(self) -> int | None:
        """A legal action, or None to quit."""
        if self._typed_ahead:
            return self._typed_ahead.pop(0)
        env, mover = self.env, self.env.agent_selection
        self._hand_over(mover)
        view = self._views[mover]
        self._tell(mover)
        show(table_text(env.setup.spec, view))
        menu = Menu(view)
        show(menu.text())
        commands = "hint, rules, quit" + (", say TEXT, story" if self.story else "")
        while True:
            self._save()  # the terminal may close while it waits
            typed = input(f"{mover}: a move's number or name ({commands})> ").strip()
            if typed.lower().rstrip(".!") in QUIT:
                return None
            try:
                if answer := self._answer(typed):
                    show(answer)
                else:
                    action, *self._typed_ahead = menu.actions_for(env, typed)
                    return action
            except ValueError as error:
                show(str(error))

    def _tell(self, human: str) -> None:
        """Prints what this person has not been told. People who tell a story share one screen, and so one log."""
        show("\n".join(["", *(f"  {line}" for line in self._news[human])]))
        self._news |= {reader: [] for reader in (self.humans if self.story else [human])}

    def _answer(self, typed: str) -> str | None:
        """The reply, if this is a command."""
        env, command = self.env, typed.lower().rstrip(".!")
        if command in ("hint", "h", "?"):
            advice = self._choice_of(make_agent(self.adviser, env.setup), first=True)
            return f"The {self.adviser} agent would choose: {env.action_name(advice)}"
        if command == "rules":
            return env.setup.spec.words.rules or "This game has no written rules."
        if command == "help":
            return HELP + (STORY_HELP if self.story else "")
        if isinstance(env, Story) and command == "story":
            return env.so_far() or "Nothing has been told yet."
        if isinstance(env, Story) and (said := SAY.fullmatch(typed)):
            if not said[1]:
                return "Put your words after it, as in: say The river froze."
            env.narrate(f"{env.narration.get(len(env.history), '')}\n{said[1]}".strip())
            return "Those words will go with your next move."
        return None
