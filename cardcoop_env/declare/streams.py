"""Random streams (SplitMix64), and drawing cards with them.

A face-down pile is a set with no order: a card is chosen at the moment it is drawn. That is the same game as one
shuffled beforehand, and it leaves no order to store, to leak or to resample.
"""

import numpy as np
from numpy import uint64

from cardcoop_env.compiler.bits import count, nth, signed
from cardcoop_env.compiler.checks import require
from cardcoop_env.compiler.jit import compiled_form, rule
from cardcoop_env.compiler.records import Row
from cardcoop_env.declare.game import Game, scale

_GOLDEN = signed(0x9E3779B97F4A7C15)
_WORD = (1 << 64) - 1


def _skip(stream: int, places: int) -> int:
    return signed(int(stream) + int(places) * _GOLDEN)


@compiled_form(_skip)
def _compiled_skip(stream: int, places: int) -> int:
    return int(np.int64(uint64(stream) + uint64(places) * uint64(_GOLDEN)))


def _mix(stream: int) -> int:
    word = int(stream) & _WORD
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & _WORD
    word = (word ^ word >> 27) * 0x94D049BB133111EB & _WORD
    return signed(word ^ word >> 31)


@compiled_form(_mix)
def _compiled_mix(stream: int) -> int:
    word = uint64(stream)
    word = (word ^ word >> uint64(30)) * uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> uint64(27)) * uint64(0x94D049BB133111EB)
    return int(np.int64(word ^ word >> uint64(31)))


@rule
def branch(key: int, index: int) -> int:
    """Derives the `index`-th independent stream from a key. The result is another key, or 64 random bits."""
    return _mix(_skip(key, index + 1))


@rule
def random_bits(game: Game) -> int:
    """64 random bits from the game's stream."""
    game.stream = _skip(game.stream, 1)
    return _mix(game.stream)


@rule
def below(game: Game, limit: int) -> int:
    """A random number from 0 to `limit` - 1."""
    require(limit > 0, "`below` needs a limit of 1 or more")
    return scale(random_bits(game), limit)


@rule
def pick(game: Game, pile: int) -> int:
    """A random member of a set that is not empty. The caller removes it."""
    require(pile != 0, "`pick` was asked for a card of an empty pile")
    return nth(pile, below(game, count(pile)))


@rule
def take_from(game: Game, pack: Row, remaining: int) -> int:
    """Takes one of a list's first `remaining` cards at random, and fills the gap with the last of them.

    This is for decks of more than 64 cards, which no set can hold, and is the fastest way to deal most of a deck.
    """
    require(remaining > 0, "`take_from` was asked for a card of an empty pack")
    place = below(game, remaining)
    card, pack[place] = pack[place], pack[remaining - 1]
    return card


@rule
def deal(game: Game, pile: int, number: int) -> int:
    """A random subset of `number` members, which the pile must have. The caller removes them."""
    require(0 <= number <= count(pile), "`deal` was asked for more cards than the pile has")
    # Rejection sampling is fast while most members remain. To deal over half the pile, it draws those to leave.
    leave = 2 * number > count(pile)
    wanted = count(pile) - number if leave else number
    rest = pile
    while wanted > 0:
        bits = random_bits(game)
        for _ in range(10):
            place = bits & 63
            bits >>= 6
            hit = (rest >> place) & (1 if wanted > 0 else 0)
            rest ^= hit << place
            wanted -= hit
    return rest if leave else pile ^ rest
