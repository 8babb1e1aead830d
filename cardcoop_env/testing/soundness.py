"""The rules stay within their arrays and bounds, keep their cards, and heed their variants."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cardcoop_env.adapters.pettingzoo import CardEnv
from cardcoop_env.compiler.jit import COMPILED
from cardcoop_env.core.batch import Batch, Step
from cardcoop_env.core.game_arrays import scores_of
from cardcoop_env.core.partners import make_partners
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.turn import Turn
from cardcoop_env.declare.spec import NO_PROGRESS, GameSpec
from cardcoop_env.testing.errors import Skipped, error_context, expect
from cardcoop_env.testing.positions import playable, samples, setups_of

GAMES, STEPS = 128, 400


def _play(setup: Setup, seed: int, steps: int) -> Iterator[tuple[Batch, Step]]:
    """Yields a batch and its step. Half its games are played at random, and half by the game's team."""
    batch, slots = Batch(setup, GAMES, seed, reward="shaped"), np.arange(GAMES)
    (team,), step = make_partners(None, setup, seed), batch.reset()
    for _ in range(steps):
        team_actions = team.act(Turn(step.observation, step.action_mask, slots, step.seat, step.outcome != 0))
        step = batch.step(np.where(slots % 2, team_actions, batch.random_actions()))
        yield batch, step


def bounds(spec: GameSpec, seed: int) -> str | None:
    """In every setting, the rules keep within their arrays, and observations within their bounds."""
    endings = set()
    for name, setup in setups_of(spec if spec.checked else replace(spec, checked=True)).items():
        with error_context(name):
            for index, (batch, step) in enumerate(_play(setup, seed, STEPS)):
                expect(np.isfinite(step.reward).all(), "`progress` is not a finite number")
                endings |= set(step.outcome.tolist())
                if index % 20 == 0:
                    expect((batch.state() >= batch.state_space.low).all(), "`locate` writes a negative number")
                    batch.resample(index).observe()
                if len(ended := np.flatnonzero(step.outcome)):
                    measures = scores_of(setup, batch.records(ended, final=True))[1]
                    expect(np.isfinite(measures).all(), "the measure is not a finite number")
    if not COMPILED:
        return Skipped("Under NUMBA_DISABLE_JIT, negative indices, shifts and narrow stores were not checked.")
    unseen = [name for code, name in spec.outcomes.items() if code not in endings]
    remarks = [f"No game of this check ended in: {', '.join(unseen)}."] * bool(unseen)
    return " ".join(remarks + [f"It {NO_PROGRESS}"] * spec.lacks_progress) or None


class _PlaceRecorder:
    """Stands in for the array that `locate` fills, and refuses a card's second place."""

    def __init__(self, spec: GameSpec) -> None:
        self.names, self.places = spec.deck.names, dict[int, int]()

    def __getitem__(self, card: int) -> int:
        return self.places.get(card, 0)

    def __setitem__(self, card: int, place: int) -> None:
        if card < len(self.names) and place:
            expect(self.places.setdefault(int(card), place) == place, f"the card {self.names[card]} is in two places")


def cards_in_play(env: CardEnv) -> list[str]:
    spec, recorder = env.setup.spec, _PlaceRecorder(env.setup.spec)
    assert spec.places
    spec.places.locate(env.position().game, recorder)
    return sorted(spec.deck.names[card] for card in recorder.places)


def cards(spec: GameSpec, seed: int) -> str | None:
    """Every card is in one place, and neither play nor resampling makes or loses one."""
    if not spec.places:
        return Skipped("It has no `places`, so this was not checked.")
    at_first: list[str] = []
    for index, (context, env) in enumerate(samples(spec, seed, most=6)):
        with error_context(context):
            at_first = at_first if env.history else cards_in_play(env)
            resampled = env.resample(env.possible_agents[index % env.setup.players], index)
            for doing, now in ("play", cards_in_play(env)), ("resampling", cards_in_play(resampled)):
                expect(
                    now == at_first, f"{doing} has made or lost {' '.join(sorted({*now} ^ {*at_first})) or 'a copy'}"
                )
    return None


def variants(spec: GameSpec, seed: int) -> str | None:
    """Each variant plays otherwise than the base game."""
    ruled_out = [name for name in spec.variants if spec.undone_by(name)]
    if len(ruled_out) == len(spec.variants):
        return Skipped("It has none.")
    for name in (name for name in spec.variants if name not in ruled_out):
        tries = (playable(spec, players, [name]) for players in (spec.default_players, *spec.players))
        pairs = [(setup, Setup(spec, setup.players)) for setup in filter(None, tries)]
        expect(pairs, f"the variant {name} is refused at every player count")
        expect(
            any(_play_differently(*pair, seed) for pair in pairs), f"the variant {name} changed no game that was played"
        )
    return f"The task rules out {', '.join(ruled_out)}." if ruled_out else None


def _play_differently(one: Setup, other: Setup, seed: int) -> bool:
    if one.layout.size != other.layout.size:
        return True
    steps = zip(_play(one, seed, 5 * STEPS), _play(other, seed, 5 * STEPS), strict=True)
    return any(not all(map(np.array_equal, first, second)) for (_, first), (_, second) in steps)
