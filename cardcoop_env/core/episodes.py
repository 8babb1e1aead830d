"""Turns played games into episodes: each is what one seat saw, did and earned in one game.

Only the moves are kept while the agents play. The games are then dealt again and replayed a few at a time, so memory
does not hold a whole block's observations, and nothing that an agent does to its `Turn` reaches the dataset.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cardcoop_env.compiler.records import Array
from cardcoop_env.core.deals import dealt, observed, rows_of, scores_of
from cardcoop_env.core.drivers import drivers_for
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.game import PLAYING, TRUNCATED
from cardcoop_env.seeds import Purpose, key_for

MOVES_AT_ONCE = 8192


class Played(NamedTuple):
    """Some games, with their moves end to end."""

    deals: range
    steps: Array
    moves: Array


class Episodes(NamedTuple):
    """Episodes end to end. One of n `steps` has n + 1 rows of `observations` and `infos`, and n of the others."""

    steps: Array
    observations: Array
    actions: Array
    rewards: Array
    terminations: Array
    truncations: Array
    infos: dict[str, Array]


def _starts(lengths: Array) -> Array:
    starts: Array = np.cumsum(lengths) - lengths
    return starts


class MoveLog:
    """Give it to `play_deals` as `on_moves`, and then ask it for the episodes."""

    def __init__(self, setup: Setup, deals: range, seed: int) -> None:
        self.setup, self.deals, self.seed = setup, deals, seed
        self._steps: list[tuple[Array, Array]] = []

    def __call__(self, deals: Array, actions: Array) -> None:
        self._steps.append(((deals - self.deals.start).astype(np.int32), actions.astype(np.uint8)))

    def episodes(self, shaped: bool, one_seat: bool) -> Iterator[Episodes]:
        """A few games' at a time. With `one_seat` each game gives only that of seat `deal % players`."""
        lengths = np.bincount(np.concatenate([rows for rows, _ in self._steps]), minlength=len(self.deals))
        moves, places = np.empty(lengths.sum(), np.uint8), _starts(lengths)
        for rows, actions in self._steps:
            moves[places[rows]] = actions
            places[rows] += 1
        for piece in _in_pieces(Played(self.deals, lengths, moves)):
            if len((episodes := _episodes_of(self.setup, piece, self.seed, shaped, one_seat)).steps):
                yield episodes


def _in_pieces(played: Played) -> Iterator[Played]:
    starts = _starts(played.steps)
    firsts = np.unique(starts // MOVES_AT_ONCE, return_index=True)[1]
    for first, stop in pairwise([*firsts.tolist(), len(starts)]):
        steps = played.steps[first:stop]
        yield Played(played.deals[first:stop], steps, played.moves[starts[first] :][: steps.sum()])


def _replayed(setup: Setup, played: Played, seed: int) -> Array:
    """The record before each move, and after those the record at each game's end."""
    longest_first = np.argsort(-played.steps)  # so that the games still going are always the first rows
    games = rows_of(dealt(setup, key_for(seed, Purpose.DEALS), played.deals), longest_first)
    step, moves, starts = drivers_for(setup.spec).step, played.moves.astype(np.int64), _starts(played.steps)
    as_bytes = games.view(np.dtype((np.void, games.itemsize)))
    records, places = np.empty(len(moves) + len(games), as_bytes.dtype), starts[longest_first]
    for going in (len(games) - np.cumsum(np.bincount(played.steps))[:-1]).tolist():
        places = places[:going]
        records[places] = as_bytes[:going]
        if step(games[:going], moves[places]) >= 0:
            raise ValueError(f"{setup.name} plays out differently from the same deal and moves; run `cardcoop check`")
        places += 1
    records[len(moves) + longest_first] = as_bytes
    return records.view(games.dtype)


def _episodes_of(setup: Setup, played: Played, seed: int, shaped: bool, one_seat: bool) -> Episodes:
    """An episode for each seat that moved, by deal and then by seat. With `one_seat`, only seat deal % players."""
    records, players, first_deal = _replayed(setup, played, seed), setup.players, played.deals.start
    game_of = np.repeat(np.arange(len(played.deals)), played.steps)
    movers = records["seat"][: len(game_of)]
    kept = np.flatnonzero(movers == (first_deal + game_of) % players) if one_seat else np.arange(len(movers))
    owners = (game_of * players + movers)[kept]
    decisions = kept[np.argsort(owners, kind="stable")]
    owners, steps = np.unique(owners, return_counts=True)
    games, seats = np.divmod(owners, players)

    seen = rows_of(records, np.insert(decisions, np.cumsum(steps), len(game_of) + games))
    viewers, ends = np.repeat(seats, steps + 1), np.cumsum(steps + 1) - 1
    observations, masks = observed(setup, seen)
    for seat in range(players):
        rows = ends[seats == seat]
        observations[rows], masks[rows] = observed(setup, rows_of(seen, rows), seat)

    won = (seen["outcome"] != PLAYING) & (seen["winners"] >> viewers & 1 == 1)
    firsts, earned = ends - steps, won.astype(np.float64)
    if shaped:
        earned += scores_of(setup, seen)[0][np.arange(len(seen)), viewers]
        # What is earned before a seat's first move is paid with that move.
        openings = rows_of(records, _starts(played.steps)[games])
        earned[firsts] = scores_of(setup, openings)[0][np.arange(len(games)), seats]
    after = np.delete(np.arange(len(seen)), firsts)
    outcomes = seen["outcome"].astype(np.int64)
    infos = {
        "action_mask": masks,
        "seat": viewers,
        "won": won,
        "outcome": outcomes,
        "deal": np.repeat(first_deal + games, steps + 1),
        "move": seen["steps"].astype(np.int64),
    }
    actions, rewards = played.moves[decisions].astype(np.int64), earned[after] - earned[after - 1]
    terminations, truncations = outcomes[after] > PLAYING, outcomes[after] == TRUNCATED
    return Episodes(steps, observations, actions, rewards, terminations, truncations, infos)
