"""Tests each declared symmetry by playing a game beside its twin, which has the relabelled cards and moves."""

import numpy as np

from cardcoop_env.core.game_arrays import observations_of
from cardcoop_env.core.relabel import group_of
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.axes import CARD, Symmetry
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.seeds import Purpose, key_for
from cardcoop_env.testing.errors import Skipped, error_context, expect
from cardcoop_env.testing.positions import played, setups_of
from cardcoop_env.testing.traced_game import TracedGame, relabelled, replaying

STEPS_IN_EACH_SETUP, STEPS_BY_DEFAULT = 60, 600


def symmetries(spec: GameSpec, seed: int) -> str | None:
    """Under each declared symmetry, relabelled moves lead to relabelled positions."""
    games = [(name, setup, STEPS_IN_EACH_SETUP) for name, setup in setups_of(spec).items()]
    unproved = [symmetry.name for symmetry in spec.symmetries]
    for name, setup, steps in [*games, ("default settings", Setup(spec), STEPS_BY_DEFAULT)]:
        for symmetry in setup.symmetries:
            left, unproved = steps, [other for other in unproved if other != symmetry.name]
            while left > 0:
                seed += 1
                with error_context(f"the symmetry {symmetry.name!r}, {name}, seed {seed}"):
                    left -= prove(setup, symmetry, seed, left)
    if unproved:
        return Skipped(f"These hold in no setting that was played, so they were not checked: {'; '.join(unproved)}.")
    return None if spec.symmetries else Skipped("It declares none.")


def prove(setup: Setup, symmetry: Symmetry, seed: int, most: int) -> int:
    """Plays one game beside its twin, and says for how many steps."""
    group, cards = group_of(setup), symmetry.by_name.get(CARD, ())
    permutation, actions = np.array([group.index_of(symmetry.by_name)]), played(setup, seed).history[:most]
    game, twin = TracedGame(setup, key_for(seed, Purpose.DEALS)), TracedGame(setup, 0)
    draws = game.advance(None)
    first = symmetry.first_draws([relabelled(draw, cards) for draw in draws]) if symmetry.first_draws else None
    twin.advance(None, replaying(draws, cards, first))
    for index, action in enumerate([*actions, None]):
        for field in "seat", "outcome", "winners":
            expect(game.game[field] == twin.game[field], f"after {index} moves the twin has another {field}")
        for seat in range(setup.players):
            (seen, mask), (twins_seen, twins_mask) = (observations_of(setup, one.records, seat) for one in (game, twin))
            true_actions = group.relabel_with_masks(seen, mask, permutation)[0].tolist()
            for element in np.flatnonzero(seen != twins_seen).tolist():
                name = setup.layout.field_at(element)
                expect(False, f"after {index} moves the twin's `{name}` is not the relabelled one")
            expect(np.array_equal(mask, twins_mask), f"after {index} moves the twin has other legal moves")
            if seat == game.game.seat and action is not None:
                twins_action = true_actions.index(action)
        if action is not None:
            twin.advance(twins_action, replaying(game.advance(action), cards))
    return len(actions)
