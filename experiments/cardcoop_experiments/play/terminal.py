"""People and agents at one table, in the terminal."""

import sys
from collections.abc import Sequence
from contextlib import suppress

from cardcoop_agents import Agent, make_agent, turn_in
from cardcoop_agents.lookup import BuiltIn, default_agent, is_built_in
from cardcoop_env import IllegalActionError, Setup
from cardcoop_env.core.batch import checked_actions
from cardcoop_env.core.match import Match
from cardcoop_env.core.story import Story
from cardcoop_env.files import KeptFile
from cardcoop_env.replay import PERSON, Replay

QUIT = ("quit", "q", "exit")
CLEAR_SCREEN = "\033[2J\033[3J\033[H"


def show(text: str) -> None:
    """Prints text without its control characters, which a saved game's narration could use on the terminal."""
    print("".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text))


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
        self._news: dict[str, list[str]] = {human: [] for human in self.humans}

    def run(self) -> None:
        """Plays until the game ends or somebody quits. The game is saved however this ends."""
        try:
            while not self.env.over:
                action = self._ask_person() if self.env.agent_selection in self.humans else self._ask_agent()
                if action is None:
                    return
                self.env.step(action)
                for human, news in self._news.items():
                    news.append(self.env.view(human)["last_move"])
            show("\n" + self.env.describe(None))
        except (EOFError, KeyboardInterrupt):
            print()
        finally:
            self._save()
            chronicle = f" and its chronicle to {self.story.path}" if self.story else ""
            print(f"Saved the game to {self.replay.path}{chronicle}")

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
        chosen = agent.act(turn_in(self.env, agent, first))
        return int(checked_actions(self.env.setup, self.env.records(), chosen)[0])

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
        env, mover = self.env, self.env.agent_selection
        self._hand_over(mover)
        view = env.view(mover)
        names, legal = view["legal_moves"], env.position().legal_actions()
        earlier, self._news[mover] = self._news[mover][:-1], []
        show("\n".join(["", *(f"  {move}" for move in earlier if move)]))
        show(self._text_for(mover))
        show("\n".join(f"{number:>4}. {name}" for number, name in enumerate(names, 1)))
        commands = "hint, rules, quit" + (", say TEXT" if self.story else "")
        while True:
            self._save()  # the terminal may close while it waits
            typed = input(f"{mover}: a move's number or name ({commands})> ").strip()
            word, _, rest = typed.partition(" ")
            try:
                if typed.lower() in QUIT:
                    return None
                if typed.lower() in ("hint", "h", "?"):
                    advice = self._choice_of(make_agent(self.adviser, env.setup), first=True)
                    show(f"The {self.adviser} agent would choose: {env.action_name(advice)}")
                elif typed.lower() == "rules":
                    show(env.setup.spec.words.rules)
                elif isinstance(env, Story) and word.lower() == "say":
                    env.narrate(f"{env.narration.get(len(env.history), '')}\n{rest}".strip())
                    show("Those words will go with your next move.")
                elif typed.removesuffix(".").isdecimal() and 1 <= int(typed.removesuffix(".")) <= len(legal):
                    return legal[int(typed.removesuffix(".")) - 1]
                elif (action := env.parse_action(typed)) in legal:
                    return action
                else:
                    show(f"You cannot {env.action_name(action)} now. Choose from 1 to {len(legal)}.")
            except IllegalActionError:
                show(f"{typed!r} is not one of the moves. Give a number from 1 to {len(legal)}, or a move's name.")
            except ValueError as error:
                show(str(error))

    def _text_for(self, mover: str) -> str:
        """The seat's view without its list of moves, which is shown numbered."""
        return "\n".join(line for line in self.env.describe(mover).splitlines() if not line.startswith("Legal moves: "))
