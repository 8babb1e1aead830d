"""Replays: a game as a small JSON file of its settings, its seed and its moves by name."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cardcoop_env import files
from cardcoop_env.compiler.bits import members
from cardcoop_env.core.match import Match
from cardcoop_env.core.position import Position, outcome_name
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.start import DECK, HANDS, LAYOUT, OPTIONS
from cardcoop_env.present.match import DescribedMatch
from cardcoop_env.present.story import Story, new_match
from cardcoop_env.registry import games, spec

MAX_BYTES = 16 << 20
PERSON = "person"
NEW_IN_FORMAT_2 = ("start", "seats", "playtest")


class Ending(NamedTuple):
    """How a game ended.

    Attributes:
        outcome: The ending's name.
        winners: The seats that won.
    """

    outcome: str
    winners: list[int]


class Playtest(BaseModel):
    """How a game went at the table in the browser.

    Attributes:
        opened: When the table was set, in ISO 8601.
        names: For each seat, what the host called its person, or "".
        pace: The seconds that an agent waits before a move.
        clock: The seconds allowed, if it was played against the game's real clock.
        drawn_from: The variants among which this one was drawn at random.
        seconds: For each move, the time from the start of play.
        hints: The indices of the moves before which the mover was shown a hint.
        status: Whether the game is going on, was finished or was abandoned.
        outcome: The name of a finished game's ending.
        winners: The seats that won.
        left_by: The seat whose person left an abandoned game, if one did.
    """

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)

    opened: str
    names: list[str]
    pace: float = Field(ge=0)
    clock: int | None = Field(default=None, gt=0)
    drawn_from: list[str] = []
    seconds: list[Annotated[float, Field(ge=0)]] = []
    hints: list[int] = []
    status: Literal["playing", "finished", "abandoned"] = "playing"
    outcome: str | None = None
    winners: list[int] = []
    left_by: int | None = Field(default=None, ge=0)


class Replay(BaseModel):
    """A game as its settings, its seed and its moves by name. `env.save_replay(path)` writes one as JSON.

    Attributes:
        format: The file's format. Format 2 adds `start`, `seats` and `playtest`, and format 3 the playtest's `left_by`.
        game: The game's name.
        version: The game's version.
        players: The player count.
        variants: The variants in force.
        options: Every option's value.
        seed: The seed of the deal.
        slot: The slot of a batch that has this deal.
        deal: Which of that slot's games it is, counted from 0.
        start: The hands, the layout or the order of the draws that were named.
        seats: Who plays each seat: "person", or an agent's name.
        moves: The moves' names, in order.
        narration: A story game's words, by the index of the move that they go with.
        playtest: How it went, if it was played in the browser.
    """

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)

    format: Literal[1, 2, 3]
    game: str
    version: int
    players: int
    variants: list[str]
    options: dict[str, Any]
    seed: int = Field(ge=0)
    slot: int = Field(default=0, ge=0)
    deal: int = Field(default=0, ge=0)
    start: dict[str, Any] = {}
    seats: list[str] = []
    moves: list[str]
    narration: dict[int, str] = {}
    playtest: Playtest | None = None

    @classmethod
    def of(cls, match: Match, seats: list[str] | None = None) -> Self:
        """The replay of an environment's game so far. `seats` says who plays each seat."""
        if match.deal_seed is None:
            raise ValueError("only a game dealt by reset() has a replay; a resampled one follows from no seed")
        retraced, names = Match(match.setup), []
        retraced.reset_to(match.deal_seed, match.deal_slot, match.deal_number, match.named_cards)
        for action in match.history:
            names.append(retraced.action_name(action))
            retraced.step(action)
        return cls(
            format=2 if match.named_cards or seats else 1,
            game=match.setup.name,
            version=match.setup.spec.version,
            players=match.setup.players,
            variants=list(match.setup.variants),
            options=match.setup.options,
            seed=match.deal_seed,
            slot=match.deal_slot,
            deal=match.deal_number,
            start=match.named_cards,
            seats=seats or [],
            moves=names,
            narration=match.narration if isinstance(match, Story) else {},
        )

    def as_text(self) -> str:
        """The file's content."""
        # A file has the oldest format that can hold it, so that earlier releases open it if they can.
        unused: dict[str, Any] = {key: True for key in NEW_IN_FORMAT_2 if not getattr(self, key)}
        if self.playtest and self.playtest.left_by is not None:
            return self.model_copy(update={"format": 3}).model_dump_json(indent=1, exclude=unused) + "\n"
        return self.model_dump_json(indent=1, exclude={"playtest": {"left_by"}} | unused) + "\n"

    def save(self, path: files.FilePath, overwrite: bool = False) -> None:
        """Writes the file. One that exists is replaced only with `overwrite=True`."""
        files.save(path, self.as_text(), overwrite)

    @classmethod
    def load(cls, path: files.FilePath) -> Self:
        """Reads a file and plays it through, so that any fault is reported at once."""
        path = Path(path).expanduser()
        try:
            replay = cls.parse(files.read_at_most(path, MAX_BYTES))
            replay.final_position()
        except ValueError as error:
            raise ValueError(f"cannot replay {path}: {error}") from None
        return replay

    @classmethod
    def parse(cls, content: bytes) -> Self:
        """Checks a file's form, but not its settings or its moves."""
        try:
            return cls.model_validate_json(content.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise ValueError("it is not UTF-8 text; save it as UTF-8") from None
        except ValidationError as error:
            raise ValueError(_first_fault(error)) from None

    def positions(self) -> Iterator[DescribedMatch]:
        """Yields the game after the deal and after each move. It is the same object each time, so clone any to keep."""
        if self.game not in games():  # a file must never make us import what it names
            raise ValueError(
                f"it is of the unknown game {self.game!r}; install or register it, or name it as module:SPEC"
            )
        if self.version != (current := spec(self.game).version):
            raise ValueError(f"it is of {self.game} version {self.version}, and this release plays version {current}")
        if clashing := {"self", "game", "num_players", "variants"} & set(self.options):
            raise ValueError(f"{min(clashing)} is not an option")
        match = new_match(Setup(self.game, self.players, self.variants, **self.options))
        if self.narration and not isinstance(match, Story):
            raise ValueError(f"{self.game} takes no narration")
        if stray := set(self.narration) - set(range(len(self.moves) + 1)):
            raise ValueError(f"there is narration for move {min(stray) + 1}, and only {len(self.moves)} moves")
        if len(self.seats) not in (0, self.players):
            raise ValueError(f"seats must say who plays each of the {self.players} seats")
        if unknown := set(self.start) - set(OPTIONS):
            raise ValueError(f"start holds {HANDS}, a {DECK} or a {LAYOUT}, not {min(unknown)}")
        match.reset_to(self.seed, self.slot, self.deal, self.start)
        yield match
        for index in range(len(self.moves) + 1):
            try:
                if isinstance(match, Story) and index in self.narration:
                    match.narrate(self.narration[index])
                if index == len(self.moves):
                    break
                match.step(match.parse_action(self.moves[index]))
            except (ValueError, RuntimeError) as error:
                raise ValueError(f"move {index + 1} ({''.join(self.moves[index : index + 1])!r}): {error}") from None
            yield match
        if self.playtest:
            self._check_playtest(self.playtest, match.position())

    def _check_playtest(self, playtest: Playtest, last: Position) -> None:
        if not len(self.seats) == len(playtest.names) == self.players or len(playtest.seconds) != len(self.moves):
            raise ValueError("a playtest needs seats, a name for each, and seconds for each move")
        if not set(playtest.hints) <= set(range(len(self.moves) + 1)):
            raise ValueError("a playtest's hints must be indices of its moves")
        if playtest.left_by is not None and (playtest.status != "abandoned" or playtest.left_by >= self.players):
            raise ValueError("a playtest's left_by must be a seat of a game that was abandoned")
        if playtest.clock and not last.setup.spec.clock:
            raise ValueError(f"{self.game} has no clock")
        finished = playtest.status == "finished"
        ending = ending_of(last, time_is_up=finished and bool(playtest.clock))
        if finished != bool(ending) or (playtest.outcome, playtest.winners) != (ending or (None, [])):
            raise ValueError("the playtest's outcome is not the one that its moves lead to")

    def final_position(self) -> DescribedMatch:
        """The game after its last move, ready to be played on."""
        *_, match = self.positions()
        return match


def ending_of(position: Position, time_is_up: bool = False) -> Ending | None:
    """How the game has ended, by its rules or else by its real clock."""
    game, declared = position.game, position.setup.spec
    if outcome := outcome_name(declared, game.outcome):
        return Ending(outcome, list(members(game.winners)))
    if time_is_up and declared.clock:
        number, won = declared.clock.judge(game)
        return Ending(declared.outcomes[number], list(range(position.setup.players)) if won else [])
    return None


def _first_fault(error: ValidationError) -> str:
    faults = error.errors()
    if any(fault["loc"] == ("format",) and fault["type"] == "literal_error" for fault in faults):
        return "it is not in replay format 1, 2 or 3, which are those that this release reads"
    where, message = faults[0]["loc"], faults[0]["msg"]
    if where[:1] == ("moves",) and len(where) > 1:
        return f"move {int(where[1]) + 1}: {message}"
    return f"{'.'.join(map(str, where))}: {message}" if where else message
