"""A story game in progress: moves may carry words, and the game can be saved as a chronicle."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from cardcoop_env import files
from cardcoop_env.compiler.records import dtype_of
from cardcoop_env.core.position import Position
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.views import player_name
from cardcoop_env.declare.spec import View
from cardcoop_env.present.escaping import lines_of, markdown, markdown_quote, one_line, quoted
from cardcoop_env.present.match import DescribedMatch

MAX_NARRATION = 4_000
NAME_LENGTH = 40  # of what the players call a thing, where it is quoted in a move


class Passage(NamedTuple):
    """One move, as the chronicle tells it."""

    chapter: str
    seat: int
    move: str
    prompt: str
    text: str
    consequences: tuple[str, ...]
    naming: str | None  # what the text gives a name to, if anything

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class Story(DescribedMatch):
    """A match with `narrate`, `narration`, `chronicle` and `save_chronicle`. Moves are put into words on request."""

    def _begin(self) -> None:
        self._texts: dict[int, str] = {}  # by the move's index in `history`
        self._prologue: list[Passage] = []  # the moves before a resampling
        self._passages: list[Passage] = []  # a cache, for the first moves of `history`
        super()._begin()

    def narrate(self, text: str) -> None:
        """Attaches up to 4,000 characters to the coming move, in place of any attached before."""
        if self.over:
            raise RuntimeError("the game is over, so there is no move to narrate; call reset()")
        if not isinstance(text, str):
            raise ValueError(f"a narration must be a str, not {type(text).__name__}")
        if len(text) > MAX_NARRATION:
            raise ValueError(f"a narration may have {MAX_NARRATION:,} characters, and this one has {len(text):,}")
        self._texts[len(self.history)] = text if text.strip() else ""

    @property
    def narration(self) -> dict[int, str]:
        """The words of each narrated move, the coming one too, by its index in `history`. It is a copy."""
        return {index: text for index, text in self._texts.items() if text} if self._keys else {}

    def undo(self) -> None:
        """Takes back the last move. Its narration stays attached to the coming one."""
        if self.history:
            self._texts.pop(len(self.history), None)
            del self._passages[len(self.history) - 1 :]
        super().undo()

    def resample(self, agent: str, seed: int | None = None) -> Self:
        """A copy in which all that this seat cannot know is drawn anew. It keeps the story so far."""
        self._require_reset()
        passages, other = self._all_passages(), super().resample(agent, seed)
        other._prologue, other._passages, other._texts = passages, [], {0: self._texts.get(len(self.history), "")}
        return other

    def _all_passages(self) -> list[Passage]:
        """Every move so far as a passage. Moves that are not yet in the cache are replayed to get their views."""
        if len(self._passages) < len(self.history):
            chronicle, games = self.setup.spec.chronicle, self._origin.astype(dtype_of(self.setup.spec.state))
            for action in self.history[: len(self._passages)]:
                self._drivers.step(games, np.array([action]))
            after = (position := Position(self.setup, games)).view(None, with_moves=False)
            for index, action in list(enumerate(self.history))[len(self._passages) :]:
                before, name = after, position.action_name(action)
                self._drivers.step(games, np.array([action]))
                after = (position := Position(self.setup, games)).view(None, with_moves=False)
                move = chronicle.chapter(before), before["to_move"], name
                words = chronicle.prompt(before, after), self._texts.get(index, "")
                naming = chronicle.naming({**before, "legal_moves": [name]})
                consequences = tuple(chronicle.consequences(before, after))
                self._passages.append(Passage(*move, *words, consequences, naming))
        return [*self._prologue, *self._passages]

    def _passages_if_narrated(self) -> list[Passage]:
        """`_all_passages`, or none if nobody has narrated, which spares the replaying."""
        self._require_reset()
        narrated = self.narration or any(passage.text for passage in self._prologue)
        return self._all_passages() if narrated else []

    def view(self, agent: str | None) -> View:
        """What that seat knows, with every narrated move under `story`, and what they have named under `names`."""
        passages = self._passages_if_narrated()
        keys = "chapter", "seat", "move", "prompt", "text"
        story = [{key: getattr(passage, key) for key in keys} for passage in passages if passage.text]
        latest = {passage.naming: passage.text for passage in passages if passage.naming}
        names = {thing: lines_of(text)[0] for thing, text in latest.items() if text}
        return {**super().view(agent), "story": story, **({"names": names} if names else {})}

    def so_far(self) -> str:
        """Every narrated move with its words, as text. It is empty if there is none."""
        lines = []
        for passage in self._passages_if_narrated():
            if passage.text:
                prompt = f" ({one_line(passage.prompt)})" if passage.prompt else ""
                lines.append(f"{passage.chapter}. {player_name(passage.seat)}: {passage.move}{prompt}")
                lines += quoted(passage.text)
        return "\n".join(["The story so far:", *lines]) if lines else ""

    def describe(self, agent: str | None) -> str:
        """The story so far, and then the position."""
        return "\n\n".join(filter(None, (self.so_far(), super().describe(agent))))

    def chronicle(self, players: Sequence[str] = ()) -> str:
        """The game so far as Markdown, in which players' and oracles' words are plain text.

        Given a name for each of the `players`, it calls them by those, and things by what the players named them.
        """
        names: dict[str, str] = {}
        view, chronicle, chapter = self.view(None), self.setup.spec.chronicle, None
        blocks = [f"# {self.setup.spec.title}", markdown(chronicle.opening(view))]
        for passage in self._all_passages():
            if passage.chapter != chapter:
                chapter = passage.chapter
                blocks.append(f"## {markdown(chapter)}")
            if players and passage.naming:
                names[passage.naming] = name_in(passage.text)
            if passage.text or passage.move not in chronicle.uneventful:
                teller = player_name(passage.seat)
                teller = markdown(players[passage.seat]) if players and players[passage.seat] != teller else teller
                blocks.append(f"**{teller}**: {markdown(with_names(passage.move, names))}")
            blocks += [markdown(passage.prompt), markdown_quote(passage.text), *map(markdown, passage.consequences)]
        if closing := chronicle.closing(view):
            blocks += [f"## {markdown(chronicle.chapter(view))}", *map(markdown, closing)]
        if view["outcome"]:
            blocks.append(f"*Game over: {view['outcome']}.*")
        return "\n\n".join(filter(None, blocks)) + "\n"

    def save_chronicle(self, path: files.FilePath, *, overwrite: bool = False) -> None:
        """Writes `chronicle()` as UTF-8. A file that exists is replaced only with `overwrite=True`."""
        files.save(path, self.chronicle(), overwrite)


def name_in(narration: str) -> str:
    """The name that a narration gives to what its move brings in."""
    return "".join(lines_of(narration)[:1])[:NAME_LENGTH]


def with_names(text: str, names: Mapping[str, str]) -> str:
    """Turns "make entry 1 the abundance" into "make entry 1 (Salt) the abundance"."""
    pattern = "|".join(rf"\b{re.escape(thing)}\b" for thing, name in names.items() if name)
    return re.sub(pattern, lambda found: f"{found[0]} ({names[found[0]]})", text) if pattern else text


def new_match(setup: Setup) -> DescribedMatch:
    return Story(setup) if setup.spec.kind == "story" else DescribedMatch(setup)
