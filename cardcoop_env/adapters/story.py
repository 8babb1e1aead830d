"""A story game as a PettingZoo AEC environment: moves may carry words, and the game can be saved as a chronicle."""

import os
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, Self

from cardcoop_env.adapters.aec import CardEnv
from cardcoop_env.core.game import PLAYING
from cardcoop_env.core.position import player_name
from cardcoop_env.core.prose import lines_of, markdown, markdown_quote, one_line
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.spec import View

MAX_NARRATION = 4_000


class Passage(NamedTuple):
    """One move, as the chronicle tells it."""

    chapter: str
    seat: int
    move: str
    prompt: str
    text: str
    consequences: tuple[str, ...]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class StoryEnv(CardEnv):
    """A `CardEnv` with `narrate`, `narration`, `chronicle` and `save_chronicle`.

    The game's `chronicle` module supplies the headings, and what the game itself adds to the story.
    """

    def __init__(self, setup: Setup, render_mode: str | None = None, reward: str = "sparse") -> None:
        super().__init__(setup, render_mode, reward)
        # One for each move. A resampled game keeps them, although its `history` starts afresh.
        self._passages: list[Passage] = []
        self._coming_text = ""

    @property
    def _chronicler(self) -> ModuleType:
        return import_module(f"cardcoop_env.games.{self.setup.name}.chronicle")

    def _deal(self, key: int, number: int) -> None:
        self._passages, self._coming_text = [], ""
        super()._deal(key, number)

    def narrate(self, text: str) -> None:
        """Attaches up to 4,000 characters to the coming move, in place of any attached before."""
        self._need_game()
        if self._outcome.item() != PLAYING:
            raise RuntimeError("the game is over, so there is no move to narrate; call reset()")
        if not isinstance(text, str):
            raise ValueError(f"a narration must be a str, not {type(text).__name__}")
        if len(text) > MAX_NARRATION:
            raise ValueError(f"a narration may have {MAX_NARRATION:,} characters, and this one has {len(text):,}")
        self._coming_text = text if text.strip() else ""

    @property
    def narration(self) -> dict[int, str]:
        """The words of each narrated move, the coming one too, by its index in `history`. It is a copy."""
        in_history = self._passages[len(self._passages) - len(self.history) :]
        texts = [*(passage.text for passage in in_history), self._coming_text]
        return {index: text for index, text in enumerate(texts) if text}

    def step(self, action: Any) -> None:
        if not self.agents or self._outcome.item() != PLAYING:
            super().step(action)
            return
        position = self.position()
        # The window is drawn only once the move's words are in the story.
        render_mode, self.render_mode = self.render_mode, None
        try:
            super().step(action)
        finally:
            self.render_mode = render_mode
        view, options, chronicler = self.setup.spec.words.view, self.setup.options, self._chronicler
        before, after = view(position.game, None, options), view(self.position().game, None, options)
        passage = Passage(
            chapter=chronicler.chapter(before),
            seat=int(position.game.seat),
            move=position.action_name(self.history[-1]),
            prompt=chronicler.prompt(before, after),
            text=self._coming_text,
            consequences=tuple(chronicler.consequences(before, after)),
        )
        self._passages.append(passage)
        self._coming_text = ""
        if render_mode == "human":
            self.render()

    def view(self, agent: str | None) -> View:
        """What that seat knows, with every narrated move under `story`."""
        story = [
            {"chapter": told.chapter, "seat": told.seat, "move": told.move, "prompt": told.prompt, "text": told.text}
            for told in self._passages
            if told.text
        ]
        return {**super().view(agent), "story": story}

    def describe(self, agent: str | None) -> str:
        """The story so far, and then the position. Players' words are marked, so that none can pass for the game's."""
        position, lines = super().describe(agent), []
        for told in self._passages:
            if told.text:
                prompt = f" ({one_line(told.prompt)})" if told.prompt else ""
                lines.append(f"{told.chapter}. {player_name(told.seat)}: {told.move}{prompt}")
                lines += [f"  > {line}" for line in lines_of(told.text)]
        return "\n".join(["The story so far:", *lines, "", position]) if lines else position

    def chronicle(self) -> str:
        """The game so far as Markdown, in which players' and oracles' words are plain text."""
        view, chronicler, chapter = self.view(None), self._chronicler, None
        blocks = [f"# {self.setup.spec.title}", markdown(chronicler.opening(view))]
        for passage in self._passages:
            if passage.chapter != chapter:
                chapter = passage.chapter
                blocks.append(f"## {markdown(chapter)}")
            if passage.text or passage.move not in chronicler.UNEVENTFUL:
                blocks.append(f"**{player_name(passage.seat)}**: {markdown(passage.move)}")
            blocks += [markdown(passage.prompt), markdown_quote(passage.text), *map(markdown, passage.consequences)]
        if closing := chronicler.closing(view):
            blocks += [f"## {markdown(chronicler.chapter(view))}", *map(markdown, closing)]
        if view["outcome"]:
            blocks.append(f"*Game over: {view['outcome']}.*")
        return "\n\n".join(filter(None, blocks)) + "\n"

    def save_chronicle(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Writes `chronicle()` as UTF-8. A file that exists is replaced only with `overwrite=True`."""
        text = self.chronicle()
        try:
            with Path(path).expanduser().open("w" if overwrite else "x", encoding="utf-8") as file:
                file.write(text)
        except FileExistsError:
            raise FileExistsError(f"{path} exists; choose another name, or pass overwrite=True") from None
