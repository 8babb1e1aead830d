"""The parts of a spec that are compiled: its rules, its score and measure, and where its cards are."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from cardcoop_env.compiler.jit import rule
from cardcoop_env.declare.game import Game
from cardcoop_env.declare.options import Option


@rule
def no_progress(game: Game, seat: int) -> float:
    return 0.0


@rule
def no_judge(game: Game) -> None:
    pass


@rule
def unwritten(*arguments: Any) -> None:
    """Stands for an `observe` or a `resample` that is left to the game's places."""


@rule
def steps_taken(game: Game) -> float:
    return game.steps


@dataclass(frozen=True)
class Measure:
    """A second score beside winning, which still separates variants when a team nearly always wins.

    Attributes:
        name: What it counts, such as "cards left".
        of: The rule `of(game)`, which gives it for a finished game.
        wins_only: Whether the benchmark counts it only in games that were won.
        better: Whether "higher" or "lower" is better for the team. With that, it can judge a label where no team wins.
    """

    name: str
    of: Callable[[Any], float]
    wins_only: bool = False
    better: Literal["higher", "lower"] | None = None

    def __post_init__(self) -> None:
        if self.better not in ("higher", "lower", None):
            raise ValueError(f'a measure is better "higher" or "lower", not {self.better!r}')


STEPS = Measure("steps", steps_taken)


@dataclass(frozen=True)
class Score:
    """How well the team is doing. It gives a game its `progress` and its measure, unless the spec has its own.

    For example, `Score("cards left", cards_left, best=0, worst=98)` or `Score("tasks done", done, best="tasks")`.

    Attributes:
        name: What it counts.
        of: The rule `of(game)`, which gives it at any point of a game, and may look at hidden cards.
        best: The score of a win, or the name of the option that holds it. Progress is then 1.
        worst: Likewise, the score at which progress is 0.
    """

    name: str
    of: Callable[[Any], float]
    best: float | str
    worst: float | str = 0

    def as_measure(self, options: Mapping[str, Option]) -> Measure:
        """An end of the score that an option holds is taken at that option's highest."""
        highest = {name: option.high for name, option in options.items()}  # the spec's checks refuse any other name
        best, worst = (highest.get(end, 0) if isinstance(end, str) else end for end in (self.best, self.worst))
        return Measure(self.name, self.of, better="higher" if best > worst else "lower")

    def as_progress(self) -> Callable[[Any, int], float]:
        """The rule `progress(game, seat)`."""
        of, best, worst = self.of, _reader(self.best), _reader(self.worst)

        @rule
        def progress(game: Game, seat: int) -> float:
            span = best(game) - worst(game)
            return (of(game) - worst(game)) / span if span else 1.0

        return progress


def _reader(value: Any) -> Callable[[Any], float]:
    @rule
    def number(game: Any) -> float:
        return float(value)

    @rule
    def option(game: Any) -> float:
        return float(game[value])

    return option if isinstance(value, str) else number


@dataclass(frozen=True)
class Rules:
    """A game's compiled functions. Each is marked with `@rule`, and takes one game's record.

    A game of places needs only the first three.

    Attributes:
        reset: `reset(game)` deals. It must not leave a finished game.
        legal_moves: `legal_moves(game)` allows one or more moves for the seat to move.
        step: `step(game, action)` makes a legal move, and sets the next seat or ends the game.
        observe: `observe(game, seat, seen)` fills a zeroed observation with what the seat knows.
        resample: `resample(game, seat)` draws anew all that the seat cannot know.
        progress: `progress(game, seat)` says how near the seat is to winning, from about 0 to 1. It gives the shaped
            reward and guides search, and may look at hidden cards. The default follows from the spec's `score`.
        judge: In a game of places, `judge(game)` runs after each step that leaves the game going. It may end the game
            by a rule about hidden cards, and must change nothing else. Every sample then gets the same verdict.
    """

    reset: Callable[[Any], None]
    legal_moves: Callable[[Any], None]
    step: Callable[[Any, int], None]
    observe: Callable[[Any, int, Any], None] = unwritten
    resample: Callable[[Any, int], None] = unwritten
    progress: Callable[[Any, int], float] = no_progress
    judge: Callable[[Any], None] = no_judge


@dataclass(frozen=True)
class Places:
    """Where the cards can be. This gives `state()` its hidden part, and lets `cardcoop check` count the cards.

    Places count from 1: first the shared ones, and then each seat's in turn. A card at 0 is not in the game.

    Attributes:
        locate: The rule `locate(game, where)`, which sets `where[card]` to each card's place. After the deck's cards,
            it sets one element from 0 to 127 for each of the `secrets`.
        shared: The names of the places that belong to no seat.
        per_seat: The names of each seat's places, with `{}` for the seat.
        secrets: The names of any hidden values other than cards.
    """

    locate: Callable[[Any, Any], None]
    shared: tuple[str, ...]
    per_seat: tuple[str, ...] = ("player_{}",)
    secrets: tuple[str, ...] = ()

    def names(self, players: int) -> list[str]:
        """The names of all places in a game for so many players, from place 1 on."""
        return [*self.shared, *(name.format(seat) for seat in range(players) for name in self.per_seat)]
