"""From an agent's decision to games that it can plan on."""

import numpy as np

from cardcoop_env.arguments import checked_count
from cardcoop_env.compiler.records import Array, dtype_of
from cardcoop_env.core.batch import Batch
from cardcoop_env.core.game_arrays import observations_of, resample_games, take_rows
from cardcoop_env.core.relabel import group_of
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.turn import Turn
from cardcoop_env.declare.game import PLAYING


def imagined_games(setup: Setup, turn: Turn) -> Array:
    """`turn.imagined`, once it is known to be safe for compiled code."""
    if turn.imagined is None:
        raise ValueError(
            "this needs turn.imagined: give the agent `imagines = True`, and outside an evaluation build its turns "
            "with cardcoop_agents.turn_in(env, agent)"
        )
    games, dtype = np.ascontiguousarray(turn.imagined), dtype_of(setup.spec.state)
    if games.dtype != dtype or games.shape != np.shape(turn.seat) or (games["players"] != setup.players).any():
        raise ValueError(f"turn.imagined does not hold a game of {setup!r} for each row of the turn")
    if (games["outcome"] != PLAYING).any():
        raise ValueError("turn.imagined holds a finished game, in which there is nothing to decide")
    return games.view(dtype)


def _relabelled_actions(setup: Setup, games: Array) -> tuple[Array, Array]:
    """The true action behind each of the movers' own, and their masks."""
    observations, masks = observations_of(setup, games)
    return group_of(setup).relabel_with_masks(observations, masks, games["relabelled_by"] - 1), masks


def own_actions(setup: Setup, games: Array, actions: Array) -> Array:
    """True actions in imagined games, as their movers number them. Only `relabel` makes a difference."""
    if not games["relabelled_by"].any():
        return actions
    true_actions, masks = _relabelled_actions(setup, games)
    own: Array = ((true_actions == actions[:, None]) & (masks != 0)).argmax(axis=1)
    return own


def own_scores(setup: Setup, games: Array, scores: Array) -> Array:
    """Scores of the true actions in imagined games, in the order in which their movers number the actions."""
    if not games["relabelled_by"].any():
        return scores
    true_actions, masks = _relabelled_actions(setup, games)
    return np.where(masks, np.take_along_axis(scores, true_actions.astype(np.int64), 1), scores.min())


def resampled(setup: Setup, games: Array, samples: int, key: int) -> Array:
    """Resampled records, from each mover's view. Row `i * samples + k` is the k-th sample of the i-th game."""
    drawn = take_rows(games, np.arange(len(games)).repeat(samples))
    resample_games(setup, drawn, drawn["seat"], key, np.arange(len(drawn)))
    return drawn


def imagine(setup: Setup, turn: Turn, samples: int, seed: int | None = None) -> Batch:
    """A batch of games that fit what each mover of a turn knows, for an agent to plan on.

    Row `i * samples + k` is the k-th sample for the turn's i-th decision. Its mover has the same observation and mask
    as in the turn. All else is drawn anew, so nothing in the batch comes from the true game's hidden cards. Under
    `relabel` the mover keeps its own labels, and the other seats' are drawn anew too.

    Args:
        setup: The one that the agent's factory was given.
        turn: What `act` was given. The agent must have `imagines = True`.
        samples: How many games to draw for each decision.
        seed: The same seed gives the same samples. None takes one from the system.
    """
    games, samples = imagined_games(setup, turn), checked_count("samples", samples)
    relabel = bool(games["relabelled_by"].any())
    permutations = np.repeat(games["relabelled_by"][:, None] - 1, setup.players, axis=1) if relabel else None
    decisions = Batch.of_games(setup, games, permutations)
    return decisions.take(np.repeat(np.arange(len(games)), samples)).resample(seed)
