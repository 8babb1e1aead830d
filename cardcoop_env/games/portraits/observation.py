"""What a seat of Portraits knows: everything but the order of the draw pile."""

from typing import Annotated

from cardcoop_env.core.bits import count, lowest
from cardcoop_env.core.buffers import write_bits
from cardcoop_env.core.cards import NO_CARD
from cardcoop_env.core.game import left_of, places_from
from cardcoop_env.core.jit import rule
from cardcoop_env.core.layout import Field
from cardcoop_env.core.records import Row
from cardcoop_env.games.portraits.rules import LINE_SIZE, MAX_EXCHANGES, MAX_PLAYERS, Portraits, in_lines, worth_in


class Observation:
    line: Annotated[Row, Field("Your assets.", shape=(52,))]
    teammates: Annotated[Row, Field("The assets in all other lines.", shape=(52,))]
    markets: Annotated[Row, Field("The cards in either market.", shape=(52,))]
    draw_pile: Annotated[Row, Field("The cards in the draw pile.", shape=(52,))]
    private: Annotated[Row, Field("Portraits in the private market: JC, QC, KC, JD and so on.", shape=(12,))]
    lines: Annotated[Row, Field("Each seat's assets by place, or -1.", 48, (MAX_PLAYERS, LINE_SIZE), low=-1)]
    worth: Annotated[Row, Field("What your assets of each suit pay.", 45, (4,))]
    wanted: Annotated[int, Field("The card that is waiting to be paid for, or -1.", 51, low=-1)]
    exchanges: Annotated[int, Field("Exchanges made this turn.", MAX_EXCHANGES)]
    idle_turns: Annotated[int, Field("Finished turns since the last market transaction.", 2 * MAX_PLAYERS)]
    vault_size: Annotated[int, Field("Portraits in the vault.", 12)]
    to_move: Annotated[int, Field("The seat to move.", MAX_PLAYERS - 1)]
    players: Annotated[int, Field("The number of players.", MAX_PLAYERS, low=1)]
    variants: Annotated[Row, Field("`any_suit`, `costly_swaps`.", shape=(2,))]


@rule
def pack_portraits(cards: int) -> int:
    """A set of portraits as a set of numbers below 12."""
    return cards >> 10 & 0o7 | cards >> 20 & 0o70 | cards >> 30 & 0o700 | cards >> 40 & 0o7000


@rule
def unpack_portraits(packed: int) -> int:
    return (packed & 0o7) << 10 | (packed & 0o70) << 20 | (packed & 0o700) << 30 | (packed & 0o7000) << 40


@rule
def observe(game: Portraits, seat: int, seen: Observation) -> None:
    line = game.lines[seat]
    write_bits(seen.line, line)
    write_bits(seen.teammates, in_lines(game) ^ line)
    write_bits(seen.markets, game.public | game.private)
    write_bits(seen.draw_pile, game.draw_pile)
    write_bits(seen.private, pack_portraits(game.private))
    for places in range(MAX_PLAYERS):
        for place in range(LINE_SIZE):
            seen.lines[places, place] = NO_CARD
    for places in range(game.players):
        cards = game.lines[left_of(game, seat, places)]
        for place in range(LINE_SIZE):  # a constant count lets the loop be unrolled
            seen.lines[places, place] = lowest(cards) if cards else NO_CARD
            cards &= cards - 1
    for suit in range(4):
        seen.worth[suit] = worth_in(line, suit)
    seen.wanted, seen.exchanges, seen.idle_turns = game.wanted, game.exchanges, game.idle_turns
    seen.vault_size = count(game.vault)
    seen.to_move, seen.players = places_from(game, seat, game.seat), game.players
    seen.variants[0], seen.variants[1] = game.any_suit, game.costly_swaps


@rule
def resample(game: Portraits, seat: int) -> None:
    """The draw pile's order lies in the stream alone, and the stream has been replaced already."""
