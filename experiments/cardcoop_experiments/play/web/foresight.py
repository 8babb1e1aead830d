"""What a step will do, as far as its mover can know: whether they may take it back, and whether it ends the game.

Both are tried on resampled games, in which all that the mover cannot know is drawn anew.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cardcoop_env.authoring import Clock
from cardcoop_env.present.match import DescribedMatch
from cardcoop_experiments.play.game import after_step

SAMPLES = 8


class Attempt(NamedTuple):
    """The steps of one move, tried on a copy of the match. Nobody else may see them until the move is `whole`."""

    steps: tuple[int, ...]
    match: DescribedMatch
    whole: bool


def prepare(match: DescribedMatch) -> None:
    """A game's first resampling may have to compile it, which must not hold up a move or run down a clock."""
    match.resample(match.agent_selection, 0)


def attempt(match: DescribedMatch, steps: Sequence[int], clock: Clock | None = None) -> Attempt:
    """It stops at the first step that is final. To refuse a later one as illegal would tell what that step showed."""
    for count, action in enumerate(steps, 1):
        before, match = match, after_step(match, action)
        if not _can_take_back(before, action, match, clock):
            return Attempt(tuple(steps[:count]), match, whole=True)
    return Attempt(tuple(steps), match, whole=False)


def _can_take_back(before: DescribedMatch, action: int, after: DescribedMatch, clock: Clock | None) -> bool:
    """The game must say so, since samples can miss a secret. They catch a game that says so wrongly."""
    mover = before.agent_selection
    if after.over or after.agent_selection != mover:
        return False
    if clock and before.setup.spec.moves[action].verb in clock.looks:
        return False  # a person may have forgotten what their seat knows
    view = after.view(mover)
    shown = clock.unaided(view, False) if clock else view
    declared = shown.get("can_take_back") or shown.get("mid_move") == "choosing"
    return bool(declared) and all(sample.view(mover) == view for sample in _samples_after(before, action))


def ends_the_game(match: DescribedMatch, action: int) -> bool:
    """Only a move that names no thing is tried. To mark a card or a guess so would do the player's thinking."""
    return not match.setup.spec.moves[action].things and all(sample.over for sample in _samples_after(match, action))


def _samples_after(match: DescribedMatch, action: int) -> Iterator[DescribedMatch]:
    for seed in range(SAMPLES):
        sample = match.resample(match.agent_selection, seed)
        sample.step(action)
        yield sample
