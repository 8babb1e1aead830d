"""What a seat of Portraits observes, and where every card is."""

from typing import Annotated

from cardcoop_env.authoring import (
    CARDS,
    FACES,
    JACK,
    NO_CARD,
    SUITS,
    Axis,
    Field,
    Places,
    Row,
    count,
    left_of,
    members,
    places_from,
    put,
    rule,
    seats,
    write_bits,
)
from cardcoop_env.games.common import all_hands, ranks_in_suit
from cardcoop_env.games.portraits.payments import LINE_SIZE, worth_in
from cardcoop_env.games.portraits.rules import MAX_EXCHANGES, MAX_PLAYERS, Portraits

SEATS, LINE = seats(MAX_PLAYERS), Axis("place", LINE_SIZE)
VARIANTS = Axis("variant", ("any_suit", "costly_swaps"))
FACES_IN_SUIT = 3
WHOLE_COURT = (1 << FACES_IN_SUIT) - 1


class Observation:
    line: Annotated[Row, Field.flags("Your assets.", CARDS)]
    teammates: Annotated[Row, Field.flags("The assets in all other lines.", CARDS)]
    markets: Annotated[Row, Field.flags("The cards in either market.", CARDS)]
    draw_pile: Annotated[Row, Field.flags("The cards in the draw pile.", CARDS)]
    private: Annotated[
        Row, Field.flags("Portraits in the private market: JC, QC, KC, JD and so on.", CARDS.only(members(FACES)))
    ]
    lines: Annotated[
        Row, Field.one_of("Each seat's assets by place, or -1.", CARDS, SEATS, LINE, none=-1, high=48, in_order=True)
    ]
    worth: Annotated[Row, Field.count("What your assets of each suit pay.", 45, SUITS)]
    wanted: Annotated[int, Field.one_of("The card that is waiting to be paid for, or -1.", CARDS, none=-1)]
    exchanges: Annotated[int, Field.count("Exchanges made this turn.", MAX_EXCHANGES)]
    idle_turns: Annotated[int, Field.count("Finished turns since the last market transaction.", 2 * MAX_PLAYERS)]
    vault_size: Annotated[int, Field.count("Portraits in the vault.", 12)]
    to_move: Annotated[int, Field.one_of("The seat to move.", SEATS)]
    players: Annotated[int, Field.count("The number of players.", MAX_PLAYERS, low=1)]
    variants: Annotated[Row, Field.flags("`any_suit`, `costly_swaps`.", VARIANTS)]


@rule
def pack_portraits(cards: int) -> int:
    """A set of portraits as a set of numbers below 12."""
    packed = 0
    for suit in range(4):
        packed |= ranks_in_suit(cards, suit) >> JACK << FACES_IN_SUIT * suit
    return packed


@rule
def unpack_portraits(packed: int) -> int:
    cards = 0
    for suit in range(4):
        cards |= (packed >> FACES_IN_SUIT * suit & WHOLE_COURT) << 13 * suit + JACK
    return cards


@rule
def observe(game: Portraits, seat: int, seen: Observation) -> None:
    line = game.lines[seat]
    write_bits(seen.line, line)
    write_bits(seen.teammates, all_hands(game.lines) ^ line)
    write_bits(seen.markets, game.public | game.private)
    write_bits(seen.draw_pile, game.draw_pile)
    write_bits(seen.private, pack_portraits(game.private))
    for places in range(MAX_PLAYERS):
        for place in range(LINE_SIZE):
            seen.lines[places, place] = NO_CARD
    for places in range(game.players):
        for place, card in enumerate(members(game.lines[left_of(game, seat, places)])):
            seen.lines[places, place] = card
    for suit in range(4):
        seen.worth[suit] = worth_in(line, suit)
    seen.wanted, seen.exchanges, seen.idle_turns = game.wanted, game.exchanges, game.idle_turns
    seen.vault_size = count(game.vault)
    seen.to_move, seen.players = places_from(game, seat, game.seat), game.players
    seen.variants[0], seen.variants[1] = game.any_suit, game.costly_swaps


@rule
def locate(game: Portraits, where: Row) -> None:
    put(where, game.draw_pile, 1)
    put(where, game.discards, 2)
    put(where, game.public, 3)
    put(where, game.private, 4)
    put(where, game.vault, 5)
    for seat in range(game.players):
        put(where, game.lines[seat], 6 + seat)


PLACES = Places(locate, ("draw pile", "discards", "public market", "private market", "vault"))
