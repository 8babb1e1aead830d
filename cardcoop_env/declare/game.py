"""What every game's record starts with, and how rules use it to offer moves, pass the turn and end the game."""

from typing import Annotated, SupportsInt

from cardcoop_env.compiler.bits import count, nth, signed
from cardcoop_env.compiler.jit import compiled_form, rule
from cardcoop_env.compiler.records import Int, Row

MOVE_WORDS = 4  # in `legal`, unless a game's moves need more
MAX_MOVES = 1024
PLAYING = 0
"""The `outcome` of a game that has not ended."""
TRUNCATED = -1


class Game:
    """The base class of a game's state, which is one fixed-size NumPy record.

    A subclass adds its own fields as annotations. A deal starts from a record that is zero except for `players`,
    `max_steps`, the options and the variants.

    Attributes:
        legal: The set of the legal moves, in 64-bit words. Add to it with `allow` and `allow_each`.
        seat: The seat to move, which the rules set.
        outcome: `PLAYING`, -1 if the game was truncated, or a key of the spec's `outcomes`.
        steps: The number of moves made. The engine counts them.
        max_steps: The number of moves after which the game is truncated.
        players: The number of seats.
        stream: The state of the game's random number generator.
        winners: The set of the seats that have won.
        relabelled_by: 0, except in an agent's `turn.imagined` under `relabel`, where it tells the mover's labels.
    """

    legal: Annotated[Row, "i8", MOVE_WORDS]
    seat: Int
    outcome: Int
    steps: Int
    max_steps: Int
    players: Int
    stream: Int
    winners: Int
    relabelled_by: Int


def words_for(moves: int) -> int:
    """The length of `legal` in a game of so many moves."""
    return max(MOVE_WORDS, -(-moves // 64))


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
    """Ends the game with this key of the spec's `outcomes`, and with every seat a winner."""
    win_for(game, outcome, (1 << game.players) - 1)


@rule
def win_for(game: Game, outcome: int, seats: int) -> None:
    """Ends the game with this key of the spec's `outcomes`, and with the bit set `seats` as its winners."""
    game.outcome, game.winners = outcome, seats


@rule
def lose(game: Game, outcome: int) -> None:
    """Ends the game with this key of the spec's `outcomes`, and with no winner."""
    game.outcome = outcome


def allow_each(game: Game, first: int, choices: int) -> None:
    """Makes move `first + n` legal for each n in the set `choices`."""
    for word in range(len(game.legal)):
        game.legal[word] |= signed(int(choices) << int(first) >> 64 * word)


@compiled_form(allow_each)
def _allow_each(game: Game, first: int, choices: int) -> None:
    game.legal[first >> 6] |= choices << (first & 63)
    if first < 64 * (len(game.legal) - 1):
        game.legal[(first >> 6) + 1] |= choices >> 1 >> (63 - (first & 63))


@rule
def allow(game: Game, move: SupportsInt, condition: bool = True) -> None:
    """Makes the move legal if the condition holds, as in `allow(game, PLAY(card, pile), fits)`."""
    game.legal[int(move) >> 6] |= _bit(int(move) & 63, 1 if condition else 0)


def _bit(index: int, value: int) -> int:
    return signed(value << int(index))


@compiled_form(_bit)
def _compiled_bit(index: int, value: int) -> int:
    return value << index


@rule
def is_legal(legal: Row, move: int) -> bool:
    """Whether a move is in a set of legal moves, such as `game.legal`."""
    return (legal[move >> 6] >> (move & 63)) & 1 != 0


def legal_among(legal: Row, first: int, number: int) -> int:
    """The set of each n below `number` for which move `first + n` is legal. `number` must be below 63."""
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
def has_moves(game: Game) -> bool:
    moves = 0
    for word in range(len(game.legal)):
        moves |= game.legal[word]
    return moves != 0


@rule
def random_move(legal: Row, words: int, bits: int) -> int:
    """A uniformly random legal move, chosen by `bits`. All moves lie in the first `words` words of `legal`."""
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
    for word in range(len(game.legal)):
        game.legal[word] = 0


@rule
def close_step(game: Game, mover: int) -> bool:
    """Counts a move, and truncates the game at its limit. Returns whether the game goes on."""
    clear_moves(game)
    game.steps += 1
    if game.outcome != PLAYING:
        game.seat = mover
    elif game.steps >= game.max_steps:
        game.outcome = TRUNCATED
    return game.outcome == PLAYING
