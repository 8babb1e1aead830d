"""Arrays of game records: dealing them, and reading off what each seat observes and where every card is."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cardcoop_env.compiler.records import Array, plain_dtype
from cardcoop_env.compiler.threads import run_in_slices
from cardcoop_env.core.drivers import MOVER, drivers_for
from cardcoop_env.core.relabel import group_of
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.start import Named, parts_of
from cardcoop_env.declare.streams import branch


def rows_of(games: Array, rows: Array) -> Array:
    """A copy of some records. They move as plain bytes, which NumPy copies many times faster."""
    copied: Array = games.view(np.dtype((np.void, games.itemsize)))[rows].view(games.dtype)
    return copied


def dealt(setup: Setup, key: int, slots: range, number: int = 0, chosen: Mapping[str, Any] | None = None) -> Array:
    """These slots' `number`-th games, starting from any cards that `chosen` names."""
    games = np.zeros(len(slots), setup.template.dtype)
    if not chosen:
        drivers_for(setup.spec).deal(games, setup.template, key, slots.start, number)
        return games
    spec = setup.spec
    if not spec.start:
        raise ValueError(f"{spec.name} cannot start from named cards, since its spec has no `start`")
    for row, slot in enumerate(slots):
        game = setup.template.astype(plain_dtype(spec.state))[0]
        game.stream = branch(branch(key, slot), number)
        try:
            spec.start.arrange(game, Named(parts_of(chosen, spec.start), spec.deck, setup.players))
        except ValueError as error:
            raise ValueError(f"{spec.name} cannot be dealt so: {error}") from None
        drivers_for(spec).offer(game)
        games[row] = game
    return games


def observed(setup: Setup, games: Array, viewer: int = MOVER) -> tuple[Array, Array]:
    """One seat's observation and mask in each game."""
    observations = np.empty((len(games), setup.layout.size), np.int8)
    masks = np.empty((len(games), setup.num_actions), np.int8)
    drivers_for(setup.spec).observe(games, viewer, observations, masks)
    return observations, masks


def survey(setup: Setup, games: Array, labels: Array | None, states: Array, threads: int = 1) -> Array:
    """Fills rows with each card's place, if they are wide enough, and then with every seat's observation."""
    hidden = states.shape[1] - setup.players * setup.layout.size
    observations = states[:, hidden:].reshape(len(games), setup.players, setup.layout.size)
    run_in_slices(drivers_for(setup.spec).survey, len(games), threads, games, states[:, :hidden], observations)
    if labels is not None:
        for seat in range(setup.players):
            group_of(setup).relabel(observations[:, seat], labels[:, seat])
    return states


def states_of(setup: Setup, games: Array, labels: Array | None = None) -> Array:
    size = setup.hidden_size + setup.players * setup.layout.size
    return survey(setup, games, labels, np.empty((len(games), size), np.int8))


def scores_of(setup: Setup, games: Array) -> tuple[Array, Array]:
    """Each seat's progress, and the game's secondary measure."""
    progress, measures = np.empty((len(games), setup.players)), np.empty(len(games))
    drivers_for(setup.spec).score(games, progress, measures)
    return progress, measures
