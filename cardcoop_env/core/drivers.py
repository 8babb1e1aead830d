"""The drivers: compiled loops that run any game's rules over an array of records. Each is compiled on first use.

Numba compiles a closure's variables in as constants, so each loop is defined inside a method that has first put the
game's rules into local variables.

A driver trusts the shapes of its arrays. Only `step` and `validate` check that actions are legal. The loops that serve
a single environment keep the GIL, so that two threads cannot be inside one game.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy import int64, uint64

from cardcoop_env.compiler.bits import has
from cardcoop_env.compiler.buffers import (
    assume_no_aliasing,
    close_row,
    elements_of,
    is_within,
    local_ints,
    local_record,
    open_row,
    store_mask,
    store_record,
)
from cardcoop_env.compiler.checks import raiser, require
from cardcoop_env.compiler.jit import COMPILED, driver, entry_point, is_trusted, rule
from cardcoop_env.compiler.records import Array, Row, dtype_of
from cardcoop_env.declare.fields import Layout
from cardcoop_env.declare.game import (
    PLAYING,
    TRUNCATED,
    Game,
    clear_moves,
    close_step,
    has_moves,
    is_legal,
    random_move,
    words_for,
)
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.declare.streams import branch

MOVER = -1  # in place of a viewer's seat: whichever seat is to move
DEAL, WAIT = -1, -2  # in place of an action for `advance`: start a new game, or make no move

Loop = Callable[..., Any]


@rule
def _locate_nothing(game: Game, where: Row) -> None:
    pass


def _observation_writer(spec: GameSpec) -> Loop:
    """Makes the rule that writes a seat's observation into a row, with its bounds checked if the spec asks."""
    observe, dtype, min_size = spec.rules.observe, dtype_of(spec.observation), Layout(spec.observation).size
    widest = Layout(spec.observation, max(spec.players) - 1)
    low, high, part_at, fail = widest.low, widest.high, widest.part_at, raiser(widest.bounds_errors)

    @rule
    def write_observation(game: Game, seat: int, rows: Array, row: int) -> None:
        seen = open_row(rows, row, dtype, min_size)
        observe(game, seat, seen)
        close_row(rows, row, seen)

    @rule
    def write_checked_observation(game: Game, seat: int, rows: Array, row: int) -> None:
        seen = local_record(dtype)
        observe(game, seat, seen)
        elements, width = elements_of(seen), rows.shape[1]
        for element in range(min_size if is_within(seen, low, high, min_size) else 0, len(elements)):
            if element >= width:
                require(elements[element] == 0, "`observe` writes to a row of `open_hands` that is not in this game")
            elif not low[element] <= elements[element] <= high[element]:
                fail(part_at[element])
        store_record(seen, rows, row, min_size)

    # The `observe` that follows from places checks the counters itself, and can put nothing else out of bounds.
    return write_checked_observation if spec.checked and not is_trusted(observe) else write_observation


class Drivers:
    """One game's compiled loops, and the rules that they are built from.

    `new_game`, `apply_move`, `update_legal` and `write_observation` are the game's `reset`, `step`, `legal_moves` and
    `observe`, with the bookkeeping and checks that all games share.
    """

    def __init__(self, spec: GameSpec) -> None:
        self.spec, self.moves = spec, len(spec.moves)
        self.mask_words = (self.moves + 63) // 64
        reset, legal_moves, step, moves = spec.rules.reset, spec.rules.legal_moves, spec.rules.step, self.moves
        endings = np.isin(np.arange(128), [PLAYING, *spec.outcomes])
        words, stuck = words_for(moves), spec.stuck
        unused = np.packbits(np.arange(64 * words) >= moves, bitorder="little").view(np.int64)

        @rule
        def new_game(game: Game, key: int, slot: int, number: int) -> None:
            game.stream = branch(branch(key, slot), number)
            reset(game)
            require(game.outcome == PLAYING, "`reset` has left a finished game; deal again instead")

        @rule
        def apply_move(game: Game, action: int) -> bool:
            """Says whether the game goes on."""
            mover = game.seat
            step(game, action)
            require(0 <= game.outcome < 128 and endings[game.outcome], "the `outcome` is not among the spec's outcomes")
            return close_step(game, mover)

        @rule
        def list_moves(game: Game) -> None:
            require(0 <= game.seat < game.players, "the `seat` to move is not a seat of this game")
            legal_moves(game)
            for word in range(words):
                require(game.legal[word] & unused[word] == 0, "`legal_moves` allows a move beyond the spec's `moves`")

        @rule
        def update_legal(game: Game) -> None:
            list_moves(game)
            require(
                has_moves(game),
                "`legal_moves` allows no move, though the game goes on; if that ends the game, give the spec `stuck`",
            )

        @rule
        def apply_move_unless_stuck(game: Game, action: int) -> bool:
            mover = game.seat
            if apply_move(game, action):
                list_moves(game)
                if not has_moves(game):
                    game.outcome, game.seat = stuck, mover
            return game.outcome == PLAYING

        @rule
        def update_legal_once(game: Game) -> None:
            """Lists the moves, unless `apply_move_unless_stuck` has just done so."""
            if not has_moves(game):
                update_legal(game)

        self.new_game = new_game
        self.apply_move = apply_move_unless_stuck if stuck else apply_move
        self.update_legal = update_legal_once if stuck else update_legal
        self.write_observation = _observation_writer(spec)

    @cached_property
    def deal(self) -> Loop:
        new_game, update_legal = self.new_game, self.update_legal

        @driver(self.spec.checked, releases_gil=False)
        def deal(games: Array, template: Array, key: int, first_slot: int, number: int) -> None:
            """Starts, in each row, the `number`-th game of a slot."""
            for row in range(len(games)):
                games[row] = template[0]
                new_game(games[row], key, first_slot + row, number)
                update_legal(games[row])

        return deal

    @cached_property
    def step(self) -> Loop:
        apply_move, update_legal, moves = self.apply_move, self.update_legal, self.moves

        @driver(self.spec.checked, releases_gil=False)
        def step(games: Array, actions: Array) -> int:
            """Moves in every game and returns -1, or changes nothing and returns a row whose move is illegal."""
            for row in range(len(games)):
                if not (0 <= actions[row] < moves and is_legal(games[row].legal, actions[row])):
                    return row
            for row in range(len(games)):
                if apply_move(games[row], actions[row]):
                    update_legal(games[row])
            return -1

        return step

    @cached_property
    def step_one(self) -> Loop:
        """For a single environment, whose arrays always have these types."""
        return entry_point(self.step, np.empty(1, dtype_of(self.spec.state)), np.empty(1, int64))

    @cached_property
    def _write_with_mask(self) -> Loop:
        write_observation, moves = self.write_observation, self.moves
        words = words_for(moves)

        @rule
        def write_with_mask(game: Game, seat: int, observations: Array, masks: Array, row: int) -> None:
            write_observation(game, seat, observations, row)
            if seat == game.seat:
                store_mask(masks, row, game.legal, moves)
            else:
                store_mask(masks, row, local_ints(words), moves)

        return write_with_mask

    @cached_property
    def observe(self) -> Loop:
        write_with_mask = self._write_with_mask

        @driver(self.spec.checked, releases_gil=False)
        def observe(games: Array, viewer: int, observations: Array, masks: Array) -> None:
            for row in range(len(games)):
                write_with_mask(games[row], games[row].seat if viewer == MOVER else viewer, observations, masks, row)

        return observe

    @cached_property
    def observe_one(self) -> Loop:
        write_with_mask = self._write_with_mask

        @driver(self.spec.checked, releases_gil=False)
        def observe_one(games: Array, seat: int, observation: Array, mask: Array) -> None:
            """For a single environment. Python makes two vectors much faster than it takes them out of arrays."""
            write_with_mask(games[0], seat, observation[None], mask[None], 0)

        return entry_point(observe_one, np.empty(1, dtype_of(self.spec.state)), 0, *np.empty((2, 1), np.int8))

    @cached_property
    def read_hidden(self) -> Loop:
        places, cards = self.spec.places, len(self.spec.deck)
        locate, size = (places.locate, cards + len(places.secrets)) if places else (_locate_nothing, 1)
        shared, per_seat = (len(places.shared), len(places.per_seat)) if places else (0, 0)
        padded_size = size if self.spec.checked else -(-size // 16) * 16  # a multiple of 16 bytes stays in registers
        locations = np.dtype((np.record, [("where", "i1" if COMPILED else "i8", (padded_size,))]))

        @rule
        def read_hidden(game: Game, hidden: Array, row: int) -> None:
            """Writes each card's place, and then the other secrets, into a row."""
            found = local_record(locations)
            locate(game, found.where)
            store_record(found, hidden, row, size)
            for card in range(min(cards, size)):
                known = 0 <= found.where[card] <= shared + per_seat * game.players
                require(known, "`locate` puts a card in a place beyond the spec's `places`")

        return read_hidden

    @cached_property
    def observe_all(self) -> Loop:
        write_observation, read_hidden = self.write_observation, self.read_hidden

        @driver(self.spec.checked)
        def observe_all(start: int, stop: int, games: Array, hidden: Array, observations: Array) -> None:
            """Writes every seat's observation and, if `hidden` has columns, each card's place."""
            assume_no_aliasing()
            for row in range(uint64(start), uint64(stop)):
                game = games[row]
                if hidden.shape[1]:
                    read_hidden(game, hidden, row)
                for seat in range(game.players):
                    write_observation(game, seat, observations[row], seat)

        return observe_all

    @cached_property
    def resample(self) -> Loop:
        resample_game, update_legal = self.spec.rules.resample, self.update_legal

        @driver(self.spec.checked, releases_gil=False)
        def resample(games: Array, viewers: Array, key: int, sample_ids: Array) -> None:
            for row in range(len(games)):
                game = games[row]
                game.stream = branch(key, sample_ids[row])
                resample_game(game, viewers[row])
                game.relabelled_by = 0
                clear_moves(game)
                if game.outcome == PLAYING:
                    update_legal(game)

        return resample

    @cached_property
    def play_randomly(self) -> Loop:
        apply_move, update_legal, mask_words = self.apply_move, self.update_legal, self.mask_words

        @driver(self.spec.checked)
        def play_randomly(start: int, stop: int, games: Array, key: int) -> None:
            """Plays each game to its end with uniformly random moves, and observes nothing."""
            for row in range(uint64(start), uint64(stop)):
                game, stream = games[row], branch(key, int(int64(row)))
                while game.outcome == PLAYING:
                    if apply_move(game, random_move(game.legal, mask_words, branch(stream, game.steps))):
                        update_legal(game)

        return play_randomly

    @cached_property
    def score(self) -> Loop:
        progress, measure = self.spec.rules.progress, self.spec.measure.of

        @driver(self.spec.checked, releases_gil=False)
        def score(games: Array, progresses: Array, measures: Array) -> None:
            for row in range(len(games)):
                measures[row] = measure(games[row])
                for seat in range(games[row].players):
                    progresses[row, seat] = progress(games[row], seat)

        return score

    @cached_property
    def advance(self) -> Loop:
        new_game, apply_move, update_legal = self.new_game, self.apply_move, self.update_legal
        write_observation, progress = self.write_observation, self.spec.rules.progress
        moves, mask_words = self.moves, self.mask_words

        @driver(self.spec.checked)
        def advance(
            start: int,
            stop: int,
            actions: Array,
            key: int,
            shaped: bool,
            games: Array,
            templates: Array,
            deals: Array,
            finals: Array,
            finished: Array,
            legal: Array,
            observations: Array,
            masks: Array,
            seats: Array,
            rewards: Array,
            won: Array,
            terminated: Array,
            truncated: Array,
            final_observations: Array,
            outcomes: Array,
        ) -> None:
            """One batch step: moves, pays, restarts and observes. Rewards, flags and outcomes must be zero on entry."""
            assume_no_aliasing()
            for row in range(uint64(start), uint64(stop)):  # unsigned, so that Numba does not test for a negative index
                game, action = games[row], actions[row]
                if action >= 0:
                    if shaped:
                        for seat in range(game.players):
                            rewards[row, seat] -= progress(game, seat)
                    apply_move(game, action)
                    if shaped:
                        for seat in range(game.players):
                            rewards[row, seat] += progress(game, seat)
                if game.outcome != PLAYING and action != DEAL:
                    for seat in range(game.players):
                        won[row, seat] = has(game.winners, seat)
                        rewards[row, seat] += won[row, seat]
                    write_observation(game, game.seat, final_observations, row)
                    finals[row], finished[row], outcomes[row] = game, True, game.outcome
                    terminated[row], truncated[row] = game.outcome > PLAYING, game.outcome == TRUNCATED
                elif finished[row]:
                    for element in range(final_observations.shape[1]):
                        final_observations[row, element] = 0
                    finished[row] = False
                if game.outcome != PLAYING or action == DEAL:
                    games[row] = templates[(int64(row) + deals[row]) % len(templates)]
                    new_game(game, key, int(int64(row)), deals[row])
                    deals[row] += 1
                update_legal(game)
                write_observation(game, game.seat, observations, row)
                store_mask(masks, row, game.legal, moves)
                for word in range(mask_words):
                    legal[row, word] = game.legal[word]
                seats[row] = game.seat

        return advance

    @cached_property
    def validate(self) -> Loop:
        moves = self.moves

        @driver()
        def validate(legal: Array, actions: Array, validated: Array) -> int:
            """Returns a row whose action is illegal, or -1. It copies them, so that no thread can change one later."""
            for row in range(len(actions)):
                action = actions[row]
                if not (0 <= action < moves and has(legal[row, action >> 6], action & 63)):
                    return row
                validated[row] = action
            return -1

        return validate

    @cached_property
    def random_actions(self) -> Loop:
        mask_words = self.mask_words

        @driver()
        def random_actions(start: int, stop: int, legal: Array, key: int, number: int, actions: Array) -> None:
            """The `number`-th uniformly random legal move for each row."""
            stream = branch(key, number)
            for row in range(uint64(start), uint64(stop)):
                actions[row] = random_move(legal[row], mask_words, branch(stream, int(int64(row))))

        return random_actions


@cache
def drivers_for(spec: GameSpec) -> Drivers:
    """A game's compiled loops, and rules such as `apply_move` and `update_legal` for loops of your own to call."""
    return Drivers(spec)
