"""What a seat of Splitting Stacks knows, and how the rest is drawn anew."""

from typing import Annotated

from cardcoop_env.core.bits import count, members
from cardcoop_env.core.buffers import copy_field, write_bits, write_row
from cardcoop_env.core.game import left_of, places_from
from cardcoop_env.core.jit import rule
from cardcoop_env.core.layout import Field
from cardcoop_env.core.records import Row
from cardcoop_env.core.streams import deal
from cardcoop_env.games.splitting_stacks.rules import CHOOSING_GIFT, MAX_PLAYERS, MAX_STACKS, Stacks

MAX_HAND = 12


class Observation:
    hand: Annotated[Row, Field("Your cards.", shape=(52,))]
    played: Annotated[Row, Field("Cards on the stacks, covered or not, and a card waiting for its stack.", shape=(52,))]
    given: Annotated[Row, Field("For a card that you gave and know to be held still: the holder's seat.", 3, (52,))]
    top: Annotated[Row, Field("Each stack's top card, or -1 where there is no stack.", 51, (MAX_STACKS,), low=-1)]
    until_split: Annotated[Row, Field("Cards that each stack needs to split.", 5, (MAX_STACKS,))]
    roles: Annotated[Row, Field("Each seat's role: monochrome, alternating, upward, downward.", shape=(4, 4))]
    hand_sizes: Annotated[Row, Field("Cards in each seat's hand.", MAX_HAND, (MAX_PLAYERS,))]
    phase: Annotated[Row, Field("Drawing, playing, choosing a stack, giving, choosing a gift.", shape=(5,))]
    shown: Annotated[int, Field("The card waiting for its stack, or -1.", 51, low=-1)]
    receiver: Annotated[int, Field("The seat that a gift is being chosen for, or -1.", 3, low=-1)]
    served: Annotated[Row, Field("Seats given a card this turn.", shape=(MAX_PLAYERS,))]
    to_move: Annotated[int, Field("The seat to move.", 3)]
    deck_size: Annotated[int, Field("Cards in the deck.", 48)]
    idle_turns: Annotated[int, Field("Finished turns in a row with no draw and no play.", 2 * MAX_PLAYERS)]
    busy: Annotated[int, Field("Whether the seat to move has drawn or played this turn.")]
    first_seat: Annotated[int, Field("Where `player_0` sits, to whom a waiting role goes.", 3)]
    players: Annotated[int, Field("The number of players.", MAX_PLAYERS, low=2)]
    hand_limit: Annotated[int, Field("The option `hand_limit`.", MAX_HAND, low=1)]
    variants: Annotated[Row, Field("`two_stacks`, `late_split`, `royal_rotation`.", shape=(3,))]
    open_hands: Annotated[Row, Field("Each other seat's cards.", shape=(MAX_PLAYERS - 1, 52))]


@rule
def observe(game: Stacks, seat: int, seen: Observation) -> None:
    write_bits(seen.hand, game.hands[seat])
    write_bits(seen.played, game.played)
    copy_field(seen.top, game.top)
    copy_field(seen.until_split, game.until_split)
    for places in range(game.players):
        other = left_of(game, seat, places)
        seen.roles[places, game.role[other]] = 1
        seen.hand_sizes[places] = count(game.hands[other])
        seen.served[places] = game.served >> other & 1
        for card in members(game.given[seat, other]):
            seen.given[card] = places
        if game.open_hands and places:
            write_row(seen.open_hands, places - 1, game.hands[other])
    seen.phase[game.phase] = 1
    seen.shown = game.shown
    seen.receiver = places_from(game, seat, game.receiver) if game.phase == CHOOSING_GIFT else -1
    seen.to_move = places_from(game, seat, game.seat)
    seen.deck_size = count(game.deck)
    seen.idle_turns, seen.busy = game.idle_turns, game.busy
    seen.first_seat = places_from(game, seat, 0)
    seen.players, seen.hand_limit = game.players, game.hand_limit
    write_bits(seen.variants, game.two_stacks | game.late_split << 1 | game.royal_rotation << 2)


@rule
def resample(game: Stacks, seat: int) -> None:
    if game.open_hands:
        return
    for other in range(game.players):
        if other != seat:
            game.deck |= game.hands[other] & ~game.given[seat, other]
    for places in range(1, game.players):
        holder = left_of(game, seat, places)
        known = game.given[seat, holder]
        dealt = deal(game, game.deck, count(game.hands[holder] & ~known))
        game.hands[holder] = known | dealt
        game.deck ^= dealt
        # What the others remember giving is drawn to fit the new hand.
        for giver in range(game.players):
            if giver != seat:
                game.given[giver, holder] = deal(game, dealt, min(game.gifts[giver, holder], count(dealt)))
                dealt ^= game.given[giver, holder]
