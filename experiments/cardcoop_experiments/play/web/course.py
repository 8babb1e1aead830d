"""A game from its deal to its latest move, and what each seat is shown of it. All of that is made from its views."""

import re
import threading
from typing import Any

from cardcoop_env import Setup
from cardcoop_env.authoring import player_name
from cardcoop_env.declare.cards import CARD_NAMES
from cardcoop_env.declare.spec import View
from cardcoop_env.present.escaping import lines_of
from cardcoop_env.present.match import DescribedMatch
from cardcoop_env.present.story import Story
from cardcoop_env.present.text import describe_plainly, last_move_in_full, verdict
from cardcoop_env.replay import PERSON, Ending, Replay, ending_of
from cardcoop_experiments.play.web import limits
from cardcoop_experiments.play.web.clicks import clickable_moves
from cardcoop_experiments.play.web.scenery import as_data, scene_of

Data = dict[str, Any]


class Course:
    """A seat of None is a spectator, who sees everything. `secret` says that the host fixed a secret option."""

    def __init__(self, replay: Replay, secret: bool = False) -> None:
        self.replay, self.positions = replay, []
        for match in replay.positions():
            self.positions.append(match.position())
        self.match, self.setup = match, match.setup
        # The options cannot show a secret that was fixed at its default value, so the caller is asked as well.
        self.has_secret = secret or self.setup.options != self.setup.for_seats.options
        self._logs: dict[int | None, list[Data]] = {}
        self._names: list[dict[str, str]] = [{}]
        self._telling = threading.RLock()  # a replay may be read by several threads

    def extend(self, replay: Replay, match: DescribedMatch | None = None) -> None:
        """Takes a later record of the same game and, if that has a further move, the match after it."""
        self.replay = replay
        if match:
            self.match = match
            self.positions.append(match.position())

    @property
    def moves(self) -> int:
        return len(self.positions) - 1

    @property
    def clocked(self) -> bool:
        return bool(self.replay.playtest and self.replay.playtest.clock)

    def viewer(self, seat: int | None, ended: bool = False) -> int | None:
        """Whose view a link to this seat shows. A watch link has no seat.

        The spectator's view holds the host's secret, which outlives the game. So no link ever shows that view of a
        game that has one, and a watch link follows the first seat.
        """
        if self.has_secret:
            return 0 if seat is None else seat
        return None if ended else seat

    @property
    def ending(self) -> Ending | None:
        playtest = self.replay.playtest
        return ending_of(self.positions[-1], self.clocked and bool(playtest and playtest.status == "finished"))

    def about(self) -> Data:
        """What does not change. Labels are left out, since they could sway those who test them."""
        spec, playtest = self.setup.spec, self.replay.playtest
        lifted = spec.clock.sets if spec.clock and self.clocked else {}
        changes = [f"{name}: {spec.variants[name].meaning}" for name in self.setup.variants]
        changes += [
            f"{name} is {value}: {spec.all_options[name].meaning}"
            for name, value in changed_options(self.setup.for_seats).items()
            if name not in lifted and not spec.all_options[name].load
        ]
        seats = self.replay.seats or [""] * self.setup.players
        return {
            "title": spec.title,
            "kind": spec.kind,
            "standard_deck": spec.deck.names == CARD_NAMES,
            "rules": spec.words.rules,
            "changes": [*changes, *([spec.clock.meaning] if spec.clock and self.clocked else [])],
            "players": [
                {"person": who == PERSON, "name": (playtest and playtest.names[seat]) or who}
                for seat, who in enumerate(seats)
            ],
        }

    def follows_look(self, at: int) -> bool:
        """Whether the move that led here shows something for a moment, as one may under the clock."""
        spec, history = self.setup.spec, self.match.history
        return bool(spec.clock and self.clocked and at and spec.moves[history[at - 1]].verb in spec.clock.looks)

    def _view(self, at: int, seat: int | None, looking: bool = False) -> View:
        view, clock = self.positions[at].view(seat, with_moves=False), self.setup.spec.clock
        return clock.unaided(view, looking) if clock and self.clocked and seat is not None else view

    def sees_look(self, seat: int) -> bool:
        return self.follows_look(self.moves) and self._view(self.moves, seat, True) != self._view(self.moves, seat)

    def frame(self, at: int, seat: int | None, may_move: bool = False, looking: bool = False) -> Data:
        """The position after `at` moves."""
        position, view = self.positions[at], self._view(at, seat, looking)
        ending = self.ending if at == self.moves else None
        if ending and not view["outcome"]:
            reason = f"{ending.outcome} when the clock ran out" if ending.winners else "the clock ran out"
            view |= {**ending._asdict(), "to_move": None, "end_reason": reason}
        if isinstance(self.match, Story):
            told = [entry for entry in self.log(at, seat) if entry["words"]]
            story = [{"seat": entry["seat"], "move": entry["move"], "text": entry["words"]} for entry in told[-1:]]
            view |= {"story": story, "names": self._names_at(at)}
        scene = scene_of(self.setup, view)
        legal = position.legal_actions() if may_move and seat == view["to_move"] else []
        names = {action: self._with_names(position.action_name(action), at) for action in legal}
        moves = clickable_moves(self.setup.spec, scene, names) if legal else []
        if set(self.replay.seats) != {PERSON}:  # among people alone, a warning would hand them the agents' convention
            moves = [move | {"warning": view.get("move_warnings", {}).get(move["name"])} for move in moves]
        return {
            "at": at,
            "scene": as_data(scene),
            "moves": moves,
            "naming": self._naming(at) if legal else None,
            "ending": ending and {**ending._asdict(), "verdict": verdict(self.setup.spec, view)},
        }

    def _naming(self, at: int) -> str | None:
        position = self.positions[at]
        is_story = isinstance(self.match, Story)
        return self.setup.spec.chronicle.naming(position.view(int(position.game.seat))) if is_story else None

    def _names_at(self, at: int) -> dict[str, str]:
        with self._telling:
            for index in range(len(self._names) - 1, at):
                names = self._names[-1]
                if named := self._naming(index):
                    first_line = "".join(lines_of(self.replay.narration.get(index, ""))[:1])
                    names = {**names, named: first_line[: limits.NAME_LENGTH]}
                self._names.append(names)
            return self._names[at]

    def _with_names(self, text: str, at: int) -> str:
        names = {label: name for label, name in self._names_at(at).items() if name}
        pattern = "|".join(rf"\b{re.escape(label)}\b" for label in names)
        return re.sub(pattern, lambda found: f"{found[0]} ({names[found[0]]})", text) if names else text

    def log(self, at: int, seat: int | None) -> list[Data]:
        """An entry for each of the first `at` moves. One that is `unfinished` is told again, whole, by the next."""
        with self._telling:
            log = self._logs.setdefault(seat, [])
            while len(log) < at:
                log.append(self._entry(len(log), seat))
            return log[:at]

    def _entry(self, index: int, seat: int | None) -> Data:
        mover, after = int(self.positions[index].game.seat), self._view(index + 1, seat)
        # A move's name may hold a card that only its mover saw. A story's moves are public.
        move = self.replay.moves[index] if seat in (None, mover) or isinstance(self.match, Story) else ""
        entry = {"seat": mover, "text": last_move_in_full(after), "words": self.replay.narration.get(index, "")}
        if isinstance(self.match, Story):
            before, chronicler = self._view(index, seat), self.setup.spec.chronicle
            return entry | {
                "text": f"{player_name(mover)}: {self._with_names(move, index + 1)}",
                "move": move,
                "chapter": chronicler.chapter(before),
                "notes": [*filter(None, [chronicler.prompt(before, after)]), *chronicler.consequences(before, after)],
            }
        if not entry["text"]:
            describe = self.setup.spec.words.describe or describe_plainly
            earlier = describe(self._view(index, seat)).splitlines()
            news = [line for line in describe(after).splitlines() if line not in earlier]
            text = f"{player_name(mover)}: {move}" if move else f"{player_name(mover)} moved"
            return entry | {"text": text, "notes": [] if move else news}
        return entry | {"unfinished": bool(after.get("mid_move")) and not after["outcome"]}


def changed_options(setup: Setup) -> Data:
    """Those that differ from what the players and the variants alone would give."""
    usual: Data = {}
    earlier: Data = {}
    for name, option in setup.spec.all_options.items():
        usual[name] = option.default(setup.players, earlier) if callable(option.default) else option.default
        earlier[name] = setup.options[name]
    for variant in setup.variants:
        usual |= setup.spec.variants[variant].sets
    return {name: value for name, value in setup.options.items() if value != usual[name]}
