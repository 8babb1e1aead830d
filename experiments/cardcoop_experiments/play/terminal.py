"""People and agents at one table, in the terminal."""

import sys
from pathlib import Path

from cardcoop_agents import Agent, make_agent, turn_in
from cardcoop_env import CardEnv, IllegalActionError
from cardcoop_env.core.batch import checked_actions
from cardcoop_env.core.position import player_name
from cardcoop_env.files import write_atomically

CLEAR_SCREEN = "\033[2J\033[3J\033[H"


def show(text: str) -> None:
    """Prints text without its control characters, which a saved game's narration could use on the terminal."""
    print("".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text))


class TerminalGame:
    def __init__(self, env: CardEnv, humans: set[int], agent: str, replay: Path, story: Path | None) -> None:
        for seat in humans - set(range(env.setup.players)):
            raise ValueError(f"--human must be a seat from 0 to {env.setup.players - 1}, not {seat}")
        self.env, self.replay, self.story = env, replay, story
        self.humans = [player_name(seat) for seat in sorted(humans)]
        self.agent, self.adviser = make_agent(agent, env.setup), make_agent("scripted", env.setup)
        self._agent_has_moved = False
        self._at_keyboard: str | None = None
        self._news: dict[str, list[str]] = {human: [] for human in self.humans}

    def run(self) -> None:
        """Plays until the game ends or somebody quits. The game is saved however this ends."""
        try:
            while self.env.view(None)["outcome"] is None:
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
            print(f"Saved the game to {self.replay}" + (f" and its chronicle to {self.story}" if self.story else ""))

    def _save(self) -> None:
        self.env.save_replay(self.replay, overwrite=True)
        if self.story:
            write_atomically(self.story, self.env.chronicle())

    def _choice_of(self, agent: Agent, first: bool = False) -> int:
        chosen = agent.act(turn_in(self.env, agent, first))
        return int(checked_actions(self.env.setup, self.env.records(), chosen)[0])

    def _ask_agent(self) -> int:
        first, self._agent_has_moved = not self._agent_has_moved, True
        return self._choice_of(self.agent, first)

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
                if typed.lower() in ("quit", "q", "exit"):
                    return None
                if typed.lower() in ("hint", "h", "?"):
                    show(f"The scripted agent would choose: {env.action_name(self._choice_of(self.adviser))}")
                elif typed.lower() == "rules":
                    show(env.setup.spec.words.rules)
                elif self.story and word.lower() == "say":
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
