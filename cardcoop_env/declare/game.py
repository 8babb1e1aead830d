"""What every game's record starts with, and how rules use it to offer moves, pass the turn and end the game."""

from typing import Annotated

from cardcoop_env.compiler.bits import count, nth, signed
from cardcoop_env.compiler.jit import compiled_form, rule
from cardcoop_env.compiler.records import Int, Row

MOVE_WORDS = 4
MAX_MOVES = 64 * MOVE_WORDS
PLAYING, TRUNCATED = 0, -1


class Game:
    legal: Annotated[Row, "i8", MOVE_WORDS]  # the set of moves open to the seat to move
    seat: Int
    outcome: Int  # PLAYING, TRUNCATED, or one of the game's own endings, which count from 1
    steps: Int
    max_steps: Int
    players: Int
    stream: Int
    winners: Int  # a set of seats


@rule
def left_of(game: Game, seat: int, places: int) -> int:
    """The seat `places` clockwise from `seat`, for 0 <= places <= players."""
    ahead = seat + places
    return ahead - game.players if ahead >= game.players else ahead


@rule
def places_from(game: Game, viewer: int, seat: int) -> int:
    """How far clockwise of the viewer a seat is: the number under which observations list it."""
    return seat - viewer if seat >= viewer else seat - viewer + game.players


@rule
def win(game: Game, outcome: int) -> None:
    """Ends the game with every seat a winner."""
    win_for(game, outcome, (1 << game.players) - 1)


@rule
def win_for(game: Game, outcome: int, seats: int) -> None:
    game.outcome, game.winners = outcome, seats


@rule
def lose(game: Game, outcome: int) -> None:
    game.outcome = outcome


def allow_each(game: Game, first: int, choices: int) -> None:
    """Makes move `first + n` legal for each n in the set `choices`."""
    for word in range(MOVE_WORDS):
        game.legal[word] |= signed(int(choices) << int(first) >> 64 * word)


@compiled_form(allow_each)
def _allow_each(game: Game, first: int, choices: int) -> None:
    game.legal[first >> 6] |= choices << (first & 63)
    if first < MAX_MOVES - 64:
        game.legal[(first >> 6) + 1] |= choices >> 1 >> (63 - (first & 63))


@rule
def allow(game: Game, move: int, condition: bool) -> None:
    """Makes the move legal if the condition holds."""
    allow_each(game, move, 1 if condition else 0)


@rule
def is_legal(legal: Row, move: int) -> bool:
    return (legal[move >> 6] >> (move & 63)) & 1 != 0


def legal_among(legal: Row, first: int, number: int) -> int:
    """The set of n below `number`, itself below 63, for which move `first + n` is legal."""
    return sum(1 << choice for choice in range(number) if is_legal(legal, first + choice))


@compiled_form(legal_among)
def _legal_among(legal: Row, first: int, number: int) -> int:
    word, shift = first >> 6, first & 63
    moves = legal[word] >> shift
    if shift + number > 64:
        moves = moves & ((1 << (64 - shift)) - 1) | legal[word + 1] << (64 - shift)
    return moves & ((1 << number) - 1)


@rule
def count_moves(legal: Row, words: int) -> int:
    total = 0
    for word in range(words):
        total += count(legal[word])
    return total


@rule
def random_move(legal: Row, words: int, bits: int) -> int:
    """The legal move that some random bits choose, all being equally likely. They lie in the first `words` words."""
    index = scale(bits, count_moves(legal, words))
    first, chosen, passed, before = 0, legal[0], 0, 0
    for word in range(1, words):
        passed += count(legal[word - 1])
        later = index >= passed
        first = 64 * word if later else first
        chosen = legal[word] if later else chosen
        before = passed if later else before
    return first + nth(chosen, index - before)


@rule
def scale(bits: int, limit: int) -> int:
    """Turns random bits into a number below `limit`, which is under 2**31."""
    return (bits & 0xFFFFFFFF) * limit >> 32


@rule
def clear_moves(game: Game) -> None:
    for word in range(MOVE_WORDS):
        game.legal[word] = 0


@rule
def close_step(game: Game, mover: int) -> bool:
    """The bookkeeping after a move. Says whether the game goes on, and so needs its legal moves worked out."""
    clear_moves(game)
    game.steps += 1
    if game.outcome != PLAYING:
        game.seat = mover
    elif game.steps >= game.max_steps:
        game.outcome = TRUNCATED
    return game.outcome == PLAYING
