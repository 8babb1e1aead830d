"""Turns played games into episodes: each is what one seat saw, did and earned in one game.

Only the moves are kept while the agents play. The games are then dealt again and replayed a few at a time, so memory
does not hold a whole block's observations, and nothing that an agent does to its `Turn` reaches the dataset.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cardcoop_env.compiler.records import Array
from cardcoop_env.core.drivers import drivers_for
from cardcoop_env.core.game_arrays import as_bytes, concatenated, deal_games, observations_of, scores_of, take_rows
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.game import PLAYING, TRUNCATED
from cardcoop_env.seeds import Purpose, key_for

MOVES_AT_ONCE = 8192


class _PlayedGames(NamedTuple):
    """Some games, with all their moves in one array."""

    deals: range
    openings: Array  # each game's first record
    steps: Array
    moves: Array


class Episodes(NamedTuple):
    """Episodes, concatenated. One of n steps has n + 1 rows of `observations` and `infos`, and n of the others.

    Attributes:
        steps: Each episode's number of moves.
        observations: What the seat observed before each of its moves, and at the end.
        actions: Its moves.
        rewards: What it earned from each move until its next.
        terminations: Whether the game then ended by its rules.
        truncations: Whether the game then reached `max_steps`.
        infos: `action_mask`, `seat`, `won`, `outcome`, `deal` and `move`, beside each observation.
    """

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
    """Records moves, to make episodes of later. Pass it to `play_deals` as `on_moves`, with the same deals and seed."""

    def __init__(self, setup: Setup, deals: range, seed: int) -> None:
        self.setup, self.deals, self.seed = setup, deals, seed
        self._steps: list[tuple[Array, Array]] = []

    def __call__(self, deals: Array, actions: Array) -> None:
        self._steps.append(((deals - self.deals.start).astype(np.int32), actions.astype(self.setup.action_dtype)))

    def episodes(self, shaped: bool, one_seat: bool) -> Iterator[Episodes]:
        """Yields the episodes of a few games at a time. With `one_seat`, only those of seat `deal % players`."""
        lengths = np.bincount(np.concatenate([rows for rows, _ in self._steps]), minlength=len(self.deals))
        moves, indices = np.empty(lengths.sum(), self.setup.action_dtype), _starts(lengths)
        for rows, actions in self._steps:
            moves[indices[rows]] = actions
            indices[rows] += 1
        openings = deal_games(self.setup, key_for(self.seed, Purpose.DEALS), self.deals)
        return _in_chunks(self.setup, _PlayedGames(self.deals, openings, lengths, moves), shaped, one_seat)


def episodes_of_games(
    setup: Setup, first: int, openings: Sequence[Array], histories: Sequence[Sequence[int]], shaped: bool
) -> Iterator[Episodes]:
    """The episodes of games that are given by their first records and their actions, and are numbered from `first`.

    A game that was left unfinished counts as truncated.
    """
    records = concatenated(openings)
    lengths, moves = np.array(list(map(len, histories))), np.concatenate(histories).astype(setup.action_dtype)
    return _in_chunks(setup, _PlayedGames(range(first, first + len(lengths)), records, lengths, moves), shaped, False)


def _in_chunks(setup: Setup, played: _PlayedGames, shaped: bool, one_seat: bool) -> Iterator[Episodes]:
    for chunk in _chunks(played):
        if len((episodes := _episodes_of(setup, chunk, shaped, one_seat)).steps):
            yield episodes


def _chunks(played: _PlayedGames) -> Iterator[_PlayedGames]:
    starts = _starts(played.steps)
    firsts = np.unique(starts // MOVES_AT_ONCE, return_index=True)[1]
    for first, stop in pairwise([*firsts.tolist(), len(starts)]):
        steps = played.steps[first:stop]
        moves = played.moves[starts[first] :][: steps.sum()]
        yield _PlayedGames(played.deals[first:stop], played.openings[first:stop], steps, moves)


def _replayed(setup: Setup, played: _PlayedGames) -> Array:
    """The record before each move, and after those the record at each game's end."""
    longest_first = np.argsort(-played.steps)  # so that the unfinished games are always the first rows
    games = take_rows(played.openings, longest_first)
    step, moves, starts = drivers_for(setup.spec).step, played.moves.astype(np.int64), _starts(played.steps)
    raw = as_bytes(games)
    records, indices = np.empty(len(moves) + len(games), raw.dtype), starts[longest_first]
    for unfinished in (len(games) - np.cumsum(np.bincount(played.steps))[:-1]).tolist():
        indices = indices[:unfinished]
        records[indices] = raw[:unfinished]
        if step(games[:unfinished], moves[indices]) >= 0:
            raise ValueError(f"{setup.name} plays out differently from the same deal and moves; run `cardcoop check`")
        indices += 1
    games["outcome"][games["outcome"] == PLAYING] = TRUNCATED
    records[len(moves) + longest_first] = raw
    return records.view(games.dtype)


def _episodes_of(setup: Setup, played: _PlayedGames, shaped: bool, one_seat: bool) -> Episodes:
    """An episode for each seat that moved, by deal and then by seat. With `one_seat`, only seat deal % players."""
    records, players, first_deal = _replayed(setup, played), setup.players, played.deals.start
    game_of = np.repeat(np.arange(len(played.deals)), played.steps)
    movers = records["seat"][: len(game_of)]
    kept = np.flatnonzero(movers == (first_deal + game_of) % players) if one_seat else np.arange(len(movers))
    owners = (game_of * players + movers)[kept]
    decisions = kept[np.argsort(owners, kind="stable")]
    owners, steps = np.unique(owners, return_counts=True)
    games, seats = np.divmod(owners, players)

    seen = take_rows(records, np.insert(decisions, np.cumsum(steps), len(game_of) + games))
    viewers, ends = np.repeat(seats, steps + 1), np.cumsum(steps + 1) - 1
    observations, masks = observations_of(setup, seen)
    for seat in range(players):
        rows = ends[seats == seat]
        observations[rows], masks[rows] = observations_of(setup, take_rows(seen, rows), seat)
    masks[ends] = 0

    won = (seen["outcome"] != PLAYING) & (seen["winners"] >> viewers & 1 == 1)
    firsts, returns = ends - steps, won.astype(np.float64)
    if shaped:
        returns += scores_of(setup, seen)[0][np.arange(len(seen)), viewers]
        # What is earned before a seat's first move is paid with that move.
        openings = take_rows(records, _starts(played.steps)[games])
        returns[firsts] = scores_of(setup, openings)[0][np.arange(len(games)), seats]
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
    actions, rewards = played.moves[decisions].astype(np.int64), returns[after] - returns[after - 1]
    terminations, truncations = outcomes[after] > PLAYING, outcomes[after] == TRUNCATED
    return Episodes(steps, observations, actions, rewards, terminations, truncations, infos)
