"""All that the rest of the project knows about a game."""

import logging
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property, partial
from typing import Any, Literal, SupportsIndex

from cardcoop_env.declare.axes import Deck, Symmetry
from cardcoop_env.declare.cards import STANDARD_DECK
from cardcoop_env.declare.checks import check_spec, naming_faults
from cardcoop_env.declare.compiled_parts import STEPS, Measure, Places, Rules, Score, no_progress
from cardcoop_env.declare.completion import as_written, complete
from cardcoop_env.declare.options import Dial, Option, Options, Variant
from cardcoop_env.declare.places.plan import Plan
from cardcoop_env.declare.start import Start

View = dict[str, Any]
"""What a seat or a spectator knows of a game, as JSON-ready data."""
NO_PROGRESS = (
    "has neither a `score` nor a `progress`, so search and the shaped reward cannot tell a near miss from a rout. "
    "Search may then play like random, and make the game look far harder than it is."
)


@dataclass(frozen=True)
class Words:
    """A game's text and data for people, in plain Python. What is left out is made from the observation's fields.

    Attributes:
        rules: Enough for a language model to play, under any settings. People read it too, unless there is a `guide`.
        view: `view(game, seat, options)` gives what the seat knows. A seat of None is a spectator, who sees everything.
        describe: `describe(view)` gives that as text.
        name_move: `name_move(game, action)` gives a fuller name for a legal move, or None.
        guide: `guide(players, variants, options, timed)` gives the rules for people, as they are at one table, with a
            paragraph to a line. `timed` says whether the table plays against the game's `clock`.
        consequences: `consequences(before, after)` gives the log a sentence for each thing that followed from a step,
            and that `last_move` leaves out. The two views are one reader's, and list no legal moves.
    """

    rules: str = ""
    view: Callable[[Any, int | None, Options], View] | None = None
    describe: Callable[[View], str] | None = None
    name_move: Callable[[Any, int], str | None] = lambda game, action: None
    guide: Callable[[int, tuple[str, ...], Options, bool], str] | None = None
    consequences: Callable[[View, View], list[str]] = lambda before, after: []


@dataclass(frozen=True)
class Chronicle:
    """What a story game's written account adds to the players' moves and words.

    Each function gives plain text, from spectators' views that list no legal moves.

    Attributes:
        opening: The first paragraph.
        chapter: The heading under which the next move goes.
        prompt: From the views before and after a move, the question that it answers.
        consequences: From the same views, a sentence for each thing that followed from the move.
        closing: The last paragraphs.
        uneventful: The names of moves that are left out unless they are narrated.
        naming: From the mover's view, what the coming move brings in, such as "entry 3", or None. The first line of the
            move's narration becomes its name.
    """

    opening: Callable[[View], str] = lambda view: ""
    chapter: Callable[[View], str] = lambda view: "The story"
    prompt: Callable[[View, View], str] = lambda before, after: ""
    consequences: Callable[[View, View], list[str]] = lambda before, after: []
    closing: Callable[[View], list[str]] = lambda view: []
    uneventful: frozenset[str] = frozenset()
    naming: Callable[[View], str | None] = lambda view: None


@dataclass(frozen=True)
class Clock:
    """How people may play against real time, at the table in the browser. No environment has a clock.

    Attributes:
        seconds: The time allowed.
        meaning: A sentence for the players.
        judge: `judge(game)` gives the outcome when time is up, and whether the team has won.
        sets: Options' values that lift the limit which otherwise stands in for the clock.
        looks: The verbs of the moves that show something for a moment.
        unaided: `unaided(view, looking)` takes out of a seat's view what a person must remember. `looking` says whether
            such a moment still lasts.
    """

    seconds: int
    meaning: str
    judge: Callable[[Any], tuple[int, bool]]
    sets: Options = field(default_factory=dict)
    looks: frozenset[str] = frozenset()
    unaided: Callable[[View, bool], View] = lambda view, looking: view


@dataclass(frozen=True, eq=False, kw_only=True)
class GameSpec:
    """A whole game. It is checked when it is made, and a mistake raises a `ValueError`.

    Attributes:
        name: Letters, digits and underscores.
        players: The player counts that it is for.
        state: The subclass of `Game` that declares its record, with its places and counters.
        observation: The class that declares an observation, with a `Field` in each annotation. The default
            follows from the places.
        rules: Its compiled functions.
        moves: Verbs or moves, in the order of their action numbers: up to 1,024 moves in all. The spec keeps `Move`s.
        outcomes: A name for each ending, by a number from 1 to 127.
        stuck: The outcome with which the game is lost when the seat to move has no legal move.
        score: How well the team is doing, from which `progress` and the measure follow.
        title: Its name for people. The default is made from `name`.
        version: Raise it whenever a seed and a list of actions would play out differently.
        kind: A cooperative team wins or loses together, competitive seats win apart, and a story has no score.
        default_players: The usual player count. The default is the first of `players`.
        options: Its settings, by name.
        variants: Its variants, by name.
        dial: The option that sets its difficulty.
        tasks: Presets of its options for comparing learners, by name. The task "small" is then played as `GAME-small`.
        max_steps: The default number of moves after which a game is truncated.
        deck: Its cards.
        places: Where the cards can be, for a game whose state declares no places.
        symmetries: Permutations that leave the game the same.
        start: How to deal around cards that a user names. The default follows from the places.
        measure: A second score beside winning. The default is the `score`, or else the number of moves.
        words: Its rules as text, its views and fuller names for its moves.
        picture: `picture(view)` gives a `Scene`.
        chronicle: What a story game's written account adds.
        clock: How people may play it against real time.
        checked: Whether compiled code checks every index and bound.
        refusal: `refusal(players, variants, options)` says why these cannot be played together, or gives None.
        prepare: `prepare(game, options)` writes into the record the options that have a `load`.
        plan: Where the places and counters lie, if the state declares any. It is not an argument.
        task: The task's name, if this spec is a task: the game with other defaults. It is not an argument.
        presets: The defaults that the task changes. It is not an argument.
    """

    name: str
    players: tuple[int, ...]
    state: type
    observation: type = object
    rules: Rules
    moves: Sequence[Any]
    outcomes: Mapping[int, str]
    stuck: int = 0
    score: Score | None = None
    title: str = ""
    version: int = 0
    kind: Literal["cooperative", "competitive", "story"] = "cooperative"
    default_players: int = 0
    options: Mapping[str, Option] = field(default_factory=dict)
    variants: Mapping[str, Variant] = field(default_factory=dict)
    dial: Dial | None = None
    tasks: Mapping[str, Options] = field(default_factory=dict)
    max_steps: int = 10_000
    deck: Deck = STANDARD_DECK
    places: Places | None = None
    symmetries: Sequence[Symmetry] = ()
    start: Start | None = None
    measure: Measure = STEPS
    words: Words = field(default_factory=Words)
    picture: Callable[[View], Any] | None = None
    chronicle: Chronicle = field(default_factory=Chronicle)
    clock: Clock | None = None
    checked: bool = True
    refusal: Callable[[int, tuple[str, ...], Options], str | None] = lambda players, variants, options: None
    prepare: Callable[[Any, Options], None] = lambda game, options: None

    # Each part that was derived, with what the author wrote. `replace` can then derive anew.
    _written: tuple[tuple[Any, Any], ...] = ()

    plan: Plan | None = field(default=None, init=False)
    task: str = field(default="", init=False)
    presets: Options = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        with naming_faults(self):
            vars(self).update(complete(self))
            check_spec(self)
        object.__setattr__(self, "title", self.title or self.name.replace("_", " ").title())
        object.__setattr__(self, "default_players", self.default_players or self.players[0])

    @cached_property
    def move_names(self) -> tuple[str, ...]:
        """Each action's plain name."""
        return tuple(move.name for move in self.moves)

    @cached_property
    def all_options(self) -> dict[str, Option]:
        """The game's own options, and `max_steps`."""
        limit = Option("Steps after which the game is truncated, which is not a win.", self.max_steps, 1, 1_000_000_000)
        return {**self.options, "max_steps": limit}

    @property
    def full_name(self) -> str:
        """The task's name if it is a task, and otherwise the game's."""
        return self.task or self.name

    @property
    def lacks_progress(self) -> bool:
        """Whether it has something to win, but neither a `score` nor a `progress`."""
        return self.kind != "story" and self.rules.progress is no_progress

    def as_task(self, task: str, presets: Options) -> "GameSpec":
        """The same game under a task's name, with `presets` as its options' defaults."""
        options = dict(self.options)
        for name, value in presets.items():
            options[name] = replace(options[name], default=options[name].checked(name, value), default_text="")
        preset = copy(self)  # `replace` would run the checks, which refuse a variant that sets only the new defaults
        vars(preset).pop("all_options", None)
        vars(preset).update(task=task, options=options, presets=dict(presets))
        return preset

    def undone_by(self, variant: str) -> list[str]:
        """The names of the task's presets to which the variant gives another value."""
        return [name for name, value in self.variants[variant].sets.items() if self.presets.get(name, value) != value]

    @property
    def written_state(self) -> type:
        """The author's own class, of which `state` may be a subclass."""
        written: type = as_written(self).state
        return written

    def __copy__(self) -> "GameSpec":
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """Derived rules cannot be pickled, so the other process derives them again."""
        if not self._written:
            return super().__reduce_ex__(protocol)
        written = vars(as_written(self)) | {"_written": ()}
        return partial(GameSpec, **{part.name: written[part.name] for part in fields(self) if part.init}), ()

    def __deepcopy__(self, memo: dict[int, Any]) -> "GameSpec":
        return self

    def __repr__(self) -> str:
        return f"<GameSpec {self.full_name} v{self.version}>"


@cache
def warn_if_no_progress(spec: GameSpec) -> None:
    """For whatever relies on `progress`. It logs once for each game."""
    if spec.lacks_progress:
        logging.getLogger(__name__).warning("%s %s", spec.name, NO_PROGRESS)
