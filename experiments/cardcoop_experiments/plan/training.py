"""Which teams a benchmark will train, and for how long. `difficulty/trained.py` trains them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from cardcoop_env import GameSpec, Setup, UnplayableError
from cardcoop_env.arguments import is_whole
from cardcoop_experiments.plan.dial_search import playable_settings
from cardcoop_experiments.plan.variants import Change
from cardcoop_experiments.store.records import game_identity

USUAL_MINUTES, MOST_MINUTES = 2.0, 100_000  # for each seed
SEEDS, MOST_SEEDS = (1, 2, 3), 100
MOST_VARIANTS = 40
PLAYING_SHARE = 0.3  # the CPU time for playing the teams, as a share of that for training them
INSTALL = "in a clone of cardcoop, run: pip install '.[train]'"


def can_train() -> bool:
    return all(map(find_spec, ("torch", "stable_baselines3", "sb3_contrib", "tensorboard")))


def require_train_extra() -> None:
    if not can_train():
        raise ValueError(f"training needs the train extra; {INSTALL}")


def by_search(spec: GameSpec) -> str:
    """The note for a game with no team, for which none is trained."""
    limits = f"none is trained for a sweep without --train, or for over {MOST_VARIANTS} variants"
    return f"{spec.name} has no team, so search plays it; {limits if can_train() else f'to train teams, {INSTALL}'}"


def checked_seeds(seeds: Sequence[int]) -> tuple[int, ...]:
    if not all(is_whole(seed) and seed >= 0 for seed in seeds):
        raise ValueError(f"training seeds are whole numbers from 0 on, not {list(seeds)!r}")
    if len(distinct := tuple(map(int, dict.fromkeys(seeds or SEEDS)))) > MOST_SEEDS:
        raise ValueError(f"a run may have {MOST_SEEDS} training seeds, not {len(distinct):,}")
    return distinct


@dataclass(frozen=True, eq=False)
class Training:
    """A team for a base game and one for each of its variants, on each training seed.

    Attributes:
        minutes: The CPU time for each seed, all variants together.
        games: The deals that each team then plays. With None, as many as `PLAYING_SHARE` allows.
        max_games: How far an unsettled comparison may go on.
        target: The win rate to turn the dial to. With None it is turned only if the win rate saturates.
    """

    spec: GameSpec
    players: int
    changes: Sequence[Change]
    options: Mapping[str, Any]
    minutes: float
    seeds: tuple[int, ...]
    games: int | None = None
    max_games: int = 0
    target: float | None = None

    def __post_init__(self) -> None:
        if not 0 < self.minutes <= MOST_MINUTES:
            raise ValueError(f"the minutes of training must be above 0 and at most {MOST_MINUTES:,}")
        if len(self.changes) > MOST_VARIANTS:
            raise ValueError(f"teams can be trained for {MOST_VARIANTS} variants of a game, not {len(self.changes):,}")
        require_train_extra()

    @classmethod
    def of_playable(
        cls, spec: GameSpec, players: int, changes: Sequence[Change], options: Mapping[str, Any], *rest: Any
    ) -> "Training":
        """Leaves out the variants that cannot be played with the options."""
        playable = []
        for change in changes:
            with suppress(UnplayableError):
                playable += [change] if change.applied(spec, players, options) else []
        return cls(spec, players, playable, options, *rest)

    def setups(self, setting: Mapping[str, int]) -> list[Setup]:
        """The base game and then each variant, with the dial at this setting. An empty one leaves it as it stands."""
        spec, players, options = self.spec, self.players, {**self.options, **setting}
        return [Setup(spec, players, **options), *(change.applied(spec, players, options) for change in self.changes)]

    def dial_values(self) -> list[int]:
        """Those at which all can be played, from easiest to hardest. A dial that is fixed already has none."""
        dial, fixed = self.spec.dial, {*self.options, *(name for one in self.changes for name in one.sets(self.spec))}
        if not dial or dial.option in fixed:
            return []
        return list(playable_settings(dial, lambda setting: self.setups(setting)[0]))

    @property
    def cpu_minutes(self) -> float:
        return self.minutes * len(self.seeds) * (1 + PLAYING_SHARE)

    def identity_parts(self) -> list[object]:
        setups = [[setup.spec.full_name, setup.keywords, game_identity(setup)] for setup in self.setups({})]
        return [setups, self.minutes, self.seeds, self.games, self.max_games, self.target]
