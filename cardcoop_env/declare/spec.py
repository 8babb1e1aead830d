"""All that the rest of the project knows about a game."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from cardcoop_env.compiler.jit import rule
from cardcoop_env.declare.axes import Deck, Symmetry
from cardcoop_env.declare.cards import STANDARD_DECK
from cardcoop_env.declare.checks import check_spec
from cardcoop_env.declare.game import Game
from cardcoop_env.declare.moves import Move
from cardcoop_env.declare.options import Dial, Option, Options, Variant
from cardcoop_env.declare.start import Start

View = dict[str, Any]


@rule
def no_progress(game: Game, seat: int) -> float:
    return 0.0


@rule
def steps_taken(game: Game) -> float:
    return game.steps


@dataclass(frozen=True)
class Measure:
    """A second yardstick, which still separates variants when a team nearly always wins."""

    name: str
    of: Callable[[Any], float]  # compiled, on a finished game
    wins_only: bool = False


@dataclass(frozen=True)
class Rules:
    """The compiled functions, each on one record."""

    reset: Callable[[Any], None]
    legal_moves: Callable[[Any], None]
    step: Callable[[Any, int], None]
    observe: Callable[[Any, int, Any], None]
    resample: Callable[[Any, int], None]
    progress: Callable[[Any, int], float] = no_progress


@dataclass(frozen=True)
class Places:
    """Where the cards can be. Places count from 1: the shared ones, and then each seat's in turn.

    The compiled `locate(game, where)` sets `where[card]` for each card in the game, and after the deck's cards, one
    element from 0 to 127 for each of the `secrets`: hidden state other than cards.
    """

    locate: Callable[[Any, Any], None]
    shared: tuple[str, ...]
    per_seat: tuple[str, ...] = ("player_{}",)
    secrets: tuple[str, ...] = ()

    def names(self, players: int) -> list[str]:
        return [*self.shared, *(name.format(seat) for seat in range(players) for name in self.per_seat)]


@dataclass(frozen=True)
class Words:
    """The uncompiled side: data and text for people. What is left out is made from the observation's fields."""

    rules: str = ""  # enough for a newcomer or a language model to play
    view: Callable[[Any, int | None, Options], View] | None = None  # a seat of None is a spectator, who sees everything
    describe: Callable[[View], str] | None = None
    name_move: Callable[[Any, int], str | None] = lambda game, action: None  # a fuller name for a legal move


@dataclass(frozen=True)
class Chronicle:
    """What a story game adds to its players' moves and words: plain text, from spectators' views with no moves."""

    opening: Callable[[View], str] = lambda view: ""
    chapter: Callable[[View], str] = lambda view: "The story"
    prompt: Callable[[View, View], str] = lambda before, after: ""  # the words that a move answers
    consequences: Callable[[View, View], list[str]] = lambda before, after: []
    closing: Callable[[View], list[str]] = lambda view: []
    uneventful: frozenset[str] = frozenset()  # moves that are left out unless they carry words
    # From the mover's view: what the coming move brings in, such as "entry 3". Its words' first line is the name.
    naming: Callable[[View], str | None] = lambda view: None


@dataclass(frozen=True)
class Clock:
    """How people may play against real time, at the table in the browser. No environment has a clock."""

    seconds: int
    meaning: str
    judge: Callable[[Any], tuple[int, bool]]  # from the record when time is up: the outcome, and whether all win
    sets: Options = field(default_factory=dict)  # lifts the limit that otherwise stands in for the clock
    looks: frozenset[str] = frozenset()  # the verbs of moves that show something for a moment
    # A seat's view without what it must remember for itself, given whether such a moment still lasts.
    unaided: Callable[[View, bool], View] = lambda view, looking: view


@dataclass(frozen=True, eq=False, kw_only=True)
class GameSpec:
    """A whole game. It is checked when it is made."""

    name: str
    players: tuple[int, ...]
    state: type
    observation: type
    rules: Rules
    moves: Sequence[Move]
    outcomes: Mapping[int, str]
    title: str = ""
    version: int = 0
    kind: Literal["cooperative", "competitive", "story"] = "cooperative"
    default_players: int = 0  # the first of `players`, if not given
    options: Mapping[str, Option] = field(default_factory=dict)
    variants: Mapping[str, Variant] = field(default_factory=dict)
    dial: Dial | None = None
    max_steps: int = 10_000
    deck: Deck = STANDARD_DECK
    places: Places | None = None
    symmetries: Sequence[Symmetry] = ()
    start: Start | None = None
    measure: Measure = field(default_factory=lambda: Measure("steps", steps_taken))
    words: Words = field(default_factory=Words)
    picture: Callable[[View], Any] | None = None  # gives a Scene
    chronicle: Chronicle = field(default_factory=Chronicle)
    clock: Clock | None = None
    checked: bool = True  # whether compiled code checks every index and bound
    # Why these players, variants and options cannot be played together, or None.
    refusal: Callable[[int, tuple[str, ...], Options], str | None] = lambda players, variants, options: None
    # Writes options that `load` made into the record.
    prepare: Callable[[Any, Options], None] = lambda game, options: None

    task: str = field(default="", init=False)  # its name, if this is a task of the game
    presets: Options = field(default_factory=dict, init=False)  # the defaults that the task changes

    def __post_init__(self) -> None:
        check_spec(self)
        object.__setattr__(self, "title", self.title or self.name.replace("_", " ").title())
        object.__setattr__(self, "default_players", self.default_players or self.players[0])

    @cached_property
    def move_names(self) -> tuple[str, ...]:
        return tuple(move.name for move in self.moves)

    @cached_property
    def all_options(self) -> dict[str, Option]:
        """The game's own options, and the one that all games have."""
        limit = Option("Steps after which the game is truncated, which is not a win.", self.max_steps, 1, 1_000_000_000)
        return {**self.options, "max_steps": limit}

    @property
    def full_name(self) -> str:
        return self.task or self.name

    def as_task(self, task: str, presets: Options) -> "GameSpec":
        """The same game with other defaults."""
        options = dict(self.options)
        for name, value in presets.items():
            options[name] = replace(options[name], default=options[name].checked(name, value), default_text="")
        preset = copy(self)  # and not `replace`, whose checks would find fault with a variant that sets the same
        vars(preset).pop("all_options", None)
        vars(preset).update(task=task, options=options, presets=dict(presets))
        return preset

    def undone_by(self, variant: str) -> list[str]:
        """The task's presets to which the variant gives another value."""
        return [name for name, value in self.variants[variant].sets.items() if self.presets.get(name, value) != value]

    def __deepcopy__(self, memo: dict[int, Any]) -> "GameSpec":
        return self

    def __repr__(self) -> str:
        return f"<GameSpec {self.full_name} v{self.version}>"
