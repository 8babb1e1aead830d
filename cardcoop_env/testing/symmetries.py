"""Proves each declared symmetry by play: relabelled cards and moves must lead to relabelled positions."""

import numpy as np

from cardcoop_env.core.deals import observed
from cardcoop_env.core.relabel import group_of
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.axes import CARD, Symmetry
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.seeds import Purpose, key_for
from cardcoop_env.testing.positions import Skipped, expect, naming, played, setups_of
from cardcoop_env.testing.twins import Table, following, relabelled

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
                with naming(f"the symmetry {symmetry.name!r}, {name}, seed {seed}"):
                    left -= prove(setup, symmetry, seed, left)
    if unproved:
        return Skipped(f"These hold in no setting that was played, so they were not checked: {'; '.join(unproved)}.")
    return None if spec.symmetries else Skipped("It declares none.")


def prove(setup: Setup, symmetry: Symmetry, seed: int, most: int) -> int:
    """Plays one game beside its twin, and says for how many steps."""
    group, cards = group_of(setup), symmetry.by_name.get(CARD, ())
    label, actions = np.array([group.label_of(symmetry.by_name)]), played(setup, seed).history[:most]
    game, twin = Table(setup, key_for(seed, Purpose.DEALS)), Table(setup, 0)
    draws = game.advance(None)
    first = symmetry.first_draws([relabelled(draw, cards) for draw in draws]) if symmetry.first_draws else None
    twin.advance(None, following(draws, cards, first))
    for index, action in enumerate([*actions, None]):
        for field in "seat", "outcome", "winners":
            expect(game.game[field] == twin.game[field], f"after {index} moves the twin has another {field}")
        for seat in range(setup.players):
            (seen, mask), (twins_seen, twins_mask) = (observed(setup, one.records, seat) for one in (game, twin))
            true_actions = group.renumber(seen, mask, label)[0].tolist()
            for element in np.flatnonzero(seen != twins_seen):
                part = setup.layout.parts[setup.layout.part_at[element]]
                expect(False, f"after {index} moves the twin's `{part.name}` is not the relabelled one")
            expect(np.array_equal(mask, twins_mask), f"after {index} moves the twin has other legal moves")
            if seat == game.game.seat and action is not None:
                twins_action = true_actions.index(action)
        if action is not None:
            twin.advance(twins_action, following(game.advance(action), cards))
    return len(actions)
