"""The compiled loops that run any game's rules over an array of records. Each is compiled on first use.

Nothing here checks bounds: callers pass arrays of the right shapes, and `step` or `first_illegal` vets the actions.
"""

from functools import cache

from numpy import int64, uint64

from cardcoop_env.core.bits import count, has, nth
from cardcoop_env.core.buffers import arguments_are_apart, close_row, local_ints, open_row, store_mask
from cardcoop_env.core.game import MOVE_WORDS, PLAYING, TRUNCATED, clear_moves, close_step, is_legal
from cardcoop_env.core.jit import driver
from cardcoop_env.core.layout import Layout
from cardcoop_env.core.records import Array, dtype_of
from cardcoop_env.core.spec import GameSpec
from cardcoop_env.core.streams import branch, scale

MOVER = -1  # as a viewer: whichever seat is to move
DEAL, WAIT = -1, -2  # as actions for `advance`


class Drivers:
    def __init__(self, spec: GameSpec) -> None:
        rules = spec.rules
        reset, legal_moves, play = rules.reset, rules.legal_moves, rules.step
        show, redraw, progress, measure = rules.observe, rules.resample, rules.progress, spec.measure.of
        sight, moves = dtype_of(spec.observation), len(spec.words.moves)
        words, least = (moves + 63) // 64, Layout(spec.observation).size
        compiled = driver(reset, legal_moves, play, show, redraw, progress, measure, sight, dtype_of(spec.state), moves)

        @compiled
        def deal(games: Array, template: Array, key: int, first_slot: int, number: int) -> None:
            """Starts, in each row, the `number`-th game of a slot."""
            for row in range(len(games)):
                games[row] = template[0]
                game = games[row]
                game.stream = branch(branch(key, first_slot + row), number)
                reset(game)
                legal_moves(game)

        @compiled
        def step(games: Array, actions: Array) -> int:
            """Moves in every game and returns -1, or changes nothing and returns a row whose move is illegal."""
            for row in range(len(games)):
                if not (0 <= actions[row] < moves and is_legal(games[row].legal, actions[row])):
                    return row
            for row in range(len(games)):
                game = games[row]
                mover = game.seat
                play(game, actions[row])
                if close_step(game, mover):
                    legal_moves(game)
            return -1

        @compiled
        def observe(games: Array, viewer: int, observations: Array, masks: Array) -> None:
            for row in range(len(games)):
                game = games[row]
                seat = game.seat if viewer == MOVER else viewer
                seen = open_row(observations, row, sight, least)
                show(game, seat, seen)
                close_row(observations, row, seen)
                if seat == game.seat:
                    store_mask(masks, row, game.legal, moves)
                else:
                    store_mask(masks, row, local_ints(MOVE_WORDS), moves)

        @compiled
        def resample(games: Array, viewer: int, key: int, branches: Array) -> None:
            for row in range(len(games)):
                game = games[row]
                game.stream = branch(key, branches[row])
                redraw(game, game.seat if viewer == MOVER else viewer)
                clear_moves(game)
                if game.outcome == PLAYING:
                    legal_moves(game)

        @compiled
        def score(games: Array, progresses: Array, measures: Array) -> None:
            for row in range(len(games)):
                measures[row] = measure(games[row])
                for seat in range(games[row].players):
                    progresses[row, seat] = progress(games[row], seat)

        @compiled
        def advance(
            start: int,
            stop: int,
            actions: Array,
            key: int,
            shaped: bool,
            games: Array,
            templates: Array,
            deals: Array,
            final_viewers: Array,
            held_final: Array,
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
            """A batch step in one pass: move, reward, restart and observe. The small outputs come zeroed."""
            arguments_are_apart()
            for row in range(uint64(start), uint64(stop)):  # unsigned, so that no index is checked for wrapping round
                game, action = games[row], actions[row]
                if action >= 0:
                    if shaped:
                        for seat in range(game.players):
                            rewards[row, seat] -= progress(game, seat)
                    mover = game.seat
                    play(game, action)
                    close_step(game, mover)
                    if shaped:
                        for seat in range(game.players):
                            rewards[row, seat] += progress(game, seat)
                if game.outcome != PLAYING:
                    for seat in range(game.players):
                        won[row, seat] = has(game.winners, seat)
                        rewards[row, seat] += won[row, seat]
                    seen = open_row(final_observations, row, sight, least)
                    show(game, game.seat if final_viewers[row] == MOVER else final_viewers[row], seen)
                    close_row(final_observations, row, seen)
                    outcomes[row], held_final[row] = game.outcome, True
                    terminated[row], truncated[row] = game.outcome > PLAYING, game.outcome == TRUNCATED
                elif held_final[row]:
                    close_row(final_observations, row, open_row(final_observations, row, sight, least))
                    held_final[row] = False
                if game.outcome != PLAYING or action == DEAL:
                    games[row] = templates[(int64(row) + deals[row]) % len(templates)]
                    game.stream = branch(branch(key, int(int64(row))), deals[row])
                    deals[row] += 1
                    reset(game)
                legal_moves(game)
                seen = open_row(observations, row, sight, least)
                show(game, game.seat, seen)
                close_row(observations, row, seen)
                store_mask(masks, row, game.legal, moves)
                for word in range(words):
                    legal[row, word] = game.legal[word]
                seats[row] = game.seat

        @driver(moves)
        def first_illegal(legal: Array, actions: Array) -> int:
            for row in range(len(actions)):
                action = actions[row]
                if not (0 <= action < moves and has(legal[row, action >> 6], action & 63)):
                    return row
            return -1

        @driver(moves)
        def sample(start: int, stop: int, legal: Array, key: int, number: int, actions: Array) -> None:
            """The `number`-th uniformly random legal move for each row."""
            stream = branch(key, number)
            for row in range(uint64(start), uint64(stop)):
                total = 0
                for word in range(words):
                    total += count(legal[row, word])
                index = scale(branch(stream, int(int64(row))), total)
                first, chosen, passed, before = 0, legal[row, 0], 0, 0
                for word in range(1, words):
                    passed += count(legal[row, word - 1])
                    later = index >= passed
                    first = 64 * word if later else first
                    chosen = legal[row, word] if later else chosen
                    before = passed if later else before
                actions[row] = first + nth(chosen, index - before)

        self.deal, self.step, self.observe, self.resample, self.score = deal, step, observe, resample, score
        self.advance, self.first_illegal, self.sample = advance, first_illegal, sample


@cache
def drivers_for(spec: GameSpec) -> Drivers:
    return Drivers(spec)
