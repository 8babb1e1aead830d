"""A game from its deal to its latest move: each position, and each seat's log, which is made from its own views."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from cardcoop_env.authoring import player_name
from cardcoop_env.declare.spec import View
from cardcoop_env.engine import Position
from cardcoop_env.present.match import DescribedMatch
from cardcoop_env.present.story import Story, name_in, with_names
from cardcoop_env.present.text import describe_table, last_move_in_full, news
from cardcoop_env.replay import Replay


class History:
    """`at` always counts moves, so position 0 is the deal. A seat of None is a spectator, who sees everything."""

    def __init__(self, replay: Replay) -> None:
        self.replay, self.positions = replay, []
        for match in replay.positions():
            self.positions.append(match.position())
        self.match, self.setup = match, match.setup
        self.clock = self.setup.spec.clock if replay.playtest and replay.playtest.clock else None
        # Every message to a page needs these for earlier moves too.
        self._entry, self.naming = cache(self._make_entry), cache(self._find_naming)

    def advance(self, replay: Replay, match: DescribedMatch, positions: Sequence[Position]) -> None:
        """Takes a newer record of the game, the match that it leads to, and the position after each new move."""
        self.replay, self.match = replay, match
        self.positions += positions

    @property
    def length(self) -> int:
        return len(self.positions) - 1

    def mover_at(self, at: int) -> int:
        return int(self.positions[at].game.seat)

    def has_move(self, at: int, seat: int | None, steps: Sequence[int], words: str) -> bool:
        """Whether this seat took just these steps, with these words, from position `at`."""
        span = range(at, at + len(steps))
        if at < 0 or span.stop > self.length or any(self.mover_at(index) != seat for index in span):
            return False
        told = self.replay.narration.get(at, "")
        return self.match.history[at : span.stop] == list(steps) and told.strip() == words.strip()

    @property
    def players(self) -> list[str]:
        """What to call each seat: its person's name if the host gave one. Namesakes are told apart by their seats."""
        given = self.replay.playtest.names if self.replay.playtest else [""] * self.setup.players
        return [
            f"{name} ({seat})" if name and given.count(name) > 1 else name or player_name(seat)
            for seat, name in enumerate(given)
        ]

    def view(self, at: int, seat: int | None, looking: bool = False) -> View:
        return self.view_of(self.positions[at], seat, looking)

    def view_of(self, position: Position, seat: int | None, looking: bool = False) -> View:
        """Against the clock it lacks what people must remember, unless they are `looking` at it just now."""
        view = position.view(seat, with_moves=False)
        return self.clock.unaided(view, looking) if self.clock and seat is not None else view

    def follows_look(self, at: int) -> bool:
        """Whether the move that led here shows something for only a moment, as one may against the clock."""
        return bool(self.clock and at and self.setup.spec.moves[self.match.history[at - 1]].verb in self.clock.looks)

    def passages(self, start: int, stop: int) -> list[View]:
        """The narrated moves between two positions, in the form of a view's `story`."""
        return [
            {"seat": self.mover_at(at), "move": with_names(self.replay.moves[at], self.names(at)), "text": text}
            for at in range(start, stop)
            if (text := self.replay.narration.get(at))
        ]

    def log_lines(self, at: int, seat: int) -> list[str]:
        """The move that led to this position, as text for the terminal."""
        before, after = self.view(at - 1, seat), self.view(at, seat)
        return news(self.setup.spec, before | {"story": []}, after | {"story": self.passages(at - 1, at)})

    def log_entries(self, start: int, stop: int, seat: int | None) -> list[dict[str, Any]]:
        """An entry for each move between two positions, for a page. `LogEntry` in types.js describes them."""
        return [self._entry(at, seat) for at in range(start, stop)]

    def _make_entry(self, at: int, seat: int | None) -> dict[str, Any]:
        spec, is_story = self.setup.spec, isinstance(self.match, Story)
        mover, before, after = self.mover_at(at), self.view(at, seat), self.view(at + 1, seat)
        # A move's name may hold a card that only its mover saw. A story's moves are public.
        move = self.replay.moves[at] if seat in (None, mover) or is_story else ""
        entry = {"seat": mover, "text": last_move_in_full(after), "words": self.replay.narration.get(at, "")}
        if is_story:
            chronicler = spec.chronicle
            return entry | {
                "text": f"{player_name(mover)}: {with_names(move, self.names(at + 1))}",
                "chapter": chronicler.chapter(before),
                "notes": [*filter(None, [chronicler.prompt(before, after)]), *chronicler.consequences(before, after)],
            }
        notes = spec.words.consequences(before, after)
        if not entry["text"]:  # the game has no words for its moves, so others are told what changed in their view
            earlier = describe_table(spec, before).splitlines()
            changed = [line for line in describe_table(spec, after).splitlines() if line not in earlier]
            text = f"{player_name(mover)}: {move}" if move else f"{player_name(mover)} moved"
            return entry | {"text": text, "notes": notes if move else [*changed, *notes]}
        return entry | {"notes": notes, "unfinished": bool(after.get("mid_move")) and not after["outcome"]}

    def _find_naming(self, at: int) -> str | None:
        """In a story, the thing that the coming move's narration will name, such as "entry 1"."""
        if not isinstance(self.match, Story):
            return None
        return self.setup.spec.chronicle.naming(self.positions[at].view(self.mover_at(at)))

    def names(self, stop: int) -> dict[str, str]:
        """What the players had called each thing by position `stop`."""
        named = ((thing, self.replay.narration.get(at, "")) for at in range(stop) if (thing := self.naming(at)))
        return {thing: name_in(text) for thing, text in named}

    def chronicle(self) -> str:
        assert isinstance(self.match, Story)
        return self.match.clone().chronicle(self.players)
