"""A game from its deal to its latest move: each position, and each seat's log, which is made from its own views."""

import re
from functools import cache
from typing import Any

from cardcoop_env.authoring import player_name
from cardcoop_env.declare.spec import View
from cardcoop_env.present.escaping import lines_of
from cardcoop_env.present.match import DescribedMatch
from cardcoop_env.present.story import Story
from cardcoop_env.present.text import describe_plainly, last_move_in_full, news
from cardcoop_env.replay import Replay

NAME_LENGTH = 40  # of what a story's players call a thing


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

    def advance(self, replay: Replay, match: DescribedMatch) -> None:
        """Takes a newer record of the game, with at most one more move, and the match that it leads to."""
        self.replay, self.match = replay, match
        self.positions[len(replay.moves) :] = [match.position()]

    @property
    def length(self) -> int:
        return len(self.positions) - 1

    def mover_at(self, at: int) -> int:
        return int(self.positions[at].game.seat)

    def view(self, at: int, seat: int | None, looking: bool = False) -> View:
        """Against the clock it lacks what people must remember, unless they are `looking` at it just now."""
        view = self.positions[at].view(seat, with_moves=False)
        return self.clock.unaided(view, looking) if self.clock and seat is not None else view

    def follows_look(self, at: int) -> bool:
        """Whether the move that led here shows something for only a moment, as one may against the clock."""
        return bool(self.clock and at and self.setup.spec.moves[self.match.history[at - 1]].verb in self.clock.looks)

    def passages(self, start: int, stop: int) -> list[View]:
        """The narrated moves between two positions, in the form of a view's `story`."""
        return [
            {"seat": self.mover_at(at), "move": self.replay.moves[at], "text": text}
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
        mover, after = self.mover_at(at), self.view(at + 1, seat)
        # A move's name may hold a card that only its mover saw. A story's moves are public.
        move = self.replay.moves[at] if seat in (None, mover) or is_story else ""
        entry = {"seat": mover, "text": last_move_in_full(after), "words": self.replay.narration.get(at, "")}
        if is_story:
            before, chronicler = self.view(at, seat), spec.chronicle
            return entry | {
                "text": f"{player_name(mover)}: {with_names(move, self.names(at + 1))}",
                "chapter": chronicler.chapter(before),
                "notes": [*filter(None, [chronicler.prompt(before, after)]), *chronicler.consequences(before, after)],
            }
        if not entry["text"]:  # the game has no words for its moves, so others are told what changed in their view
            describe = spec.words.describe or describe_plainly
            earlier = describe(self.view(at, seat)).splitlines()
            changed = [line for line in describe(after).splitlines() if line not in earlier]
            text = f"{player_name(mover)}: {move}" if move else f"{player_name(mover)} moved"
            return entry | {"text": text, "notes": [] if move else changed}
        return entry | {"unfinished": bool(after.get("mid_move")) and not after["outcome"]}

    def _find_naming(self, at: int) -> str | None:
        """In a story, the thing that the coming move's narration will name, such as "entry 1"."""
        if not isinstance(self.match, Story):
            return None
        return self.setup.spec.chronicle.naming(self.positions[at].view(self.mover_at(at)))

    def names(self, stop: int) -> dict[str, str]:
        """What the players had called each thing by position `stop`."""
        named = ((thing, self.replay.narration.get(at, "")) for at in range(stop) if (thing := self.naming(at)))
        return {thing: "".join(lines_of(text)[:1])[:NAME_LENGTH] for thing, text in named}


def with_names(text: str, names: dict[str, str]) -> str:
    """Turns "make entry 1 the abundance" into "make entry 1 (Salt) the abundance"."""
    pattern = "|".join(rf"\b{re.escape(thing)}\b" for thing, name in names.items() if name)
    return re.sub(pattern, lambda found: f"{found[0]} ({names[found[0]]})", text) if pattern else text
