"""Which teams a benchmark will train, and for how long. `difficulty/trained.py` trains them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np

from cardcoop_env import GameSpec, Setup, UnplayableError
from cardcoop_env.arguments import is_whole
from cardcoop_env.declare.fields import OPEN_HANDS
from cardcoop_experiments.plan.dial_search import playable_settings
from cardcoop_experiments.plan.variants import Change
from cardcoop_experiments.store.records import game_identity

USUAL_MINUTES, MAX_MINUTES = 1.5, 100_000  # for each seed
SEEDS, MOST_SEEDS = (1, 2, 3), 100
VERDICT_SEEDS = (*SEEDS, 4)  # with three, a lone variant's sure interval is 1.7 times as wide
MOST_VARIANTS, COMBINATIONS = 40, 64
PLAYING_SHARE = 0.3  # the CPU time for playing the teams, as a share of that for training them
INSTALL = "in a clone of cardcoop, run: pip install '.[train]'"


def can_train() -> bool:
    return all(map(find_spec, ("torch", "stable_baselines3", "sb3_contrib", "tensorboard")))


def require_train_extra() -> None:
    if not can_train():
        raise ValueError(f"training needs the train extra; {INSTALL}")


def obstacle(spec: GameSpec, changes: Sequence[Change]) -> str:
    """Why no teams can be trained for these variants, if there is a reason."""
    if len(changes) > MOST_VARIANTS:
        return f"teams can be trained for {MOST_VARIANTS} variants of a game, not {len(changes):,}"
    for change in changes:
        if OPEN_HANDS in change.sets(spec):
            return f"{change.name} changes the observation's size, so its team cannot share a start with the others"
    return "" if can_train() else f"to train teams, {INSTALL}"


def by_search(spec: GameSpec, changes: Sequence[Change]) -> str:
    """The note for a game with no team, for which none is trained."""
    return (
        f"{spec.name} has no team, so search plays it; {obstacle(spec, changes) or 'a sweep is trained with --train'}"
    )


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
        if not 0 < self.minutes <= MAX_MINUTES:
            raise ValueError(f"the minutes of training must be above 0 and at most {MAX_MINUTES:,}")
        if reason := obstacle(self.spec, self.changes):
            raise ValueError(reason)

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

    def balanced_mix(self, setting: Mapping[str, int]) -> list[Setup]:
        """Combinations of the variants, with each variant in half of them, as far as it goes with the others.

        In an even mix of the single variants, all but one would play any rule the base game's way. A team that started
        there would favour the base game.
        """
        chance, options = np.random.default_rng(0), {**self.options, **setting}
        is_in = chance.permuted(np.tile(np.arange(COMBINATIONS) % 2, (len(self.changes), 1)), axis=1)
        mix = []
        for chosen in is_in.T:
            combined, setup = Change(), Setup(self.spec, self.players, **options)
            for index in chance.permutation(np.flatnonzero(chosen)):
                with suppress(UnplayableError):
                    larger = combined.joined(self.changes[index])
                    combined, setup = larger, larger.applied(self.spec, self.players, options)
            mix.append(setup)
        return mix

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
