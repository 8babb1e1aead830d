"""What a seat of Concensus observes, and where every card is."""

from typing import Annotated

from cardcoop_env.authoring import (
    CARDS,
    NO_CARD,
    SUITS,
    Field,
    Places,
    Row,
    left_of,
    other_seats,
    places_from,
    put,
    rule,
    seats,
    write_bits,
)
from cardcoop_env.games.common import seen_from, show_other_hands
from cardcoop_env.games.concensus.knowledge import Knowledge
from cardcoop_env.games.concensus.rules import (
    MAX_DEALS,
    MAX_HAND,
    MAX_PLAYERS,
    NO_BID,
    NOBODY,
    STARTING_LIVES,
    SUITS_IN_DECK,
)

SEATS = seats(MAX_PLAYERS)
STOCK, UPCARD, TRICK, TAKEN, FIRST_HAND = range(1, 6)  # as in `PLACES`


class Observation:
    hand: Annotated[Row, Field.flags("Your cards.", CARDS)]
    gone: Annotated[Row, Field.flags("The upcard, and the cards played in this deal, this trick included.", CARDS)]
    voids: Annotated[Row, Field.flags("At 4 * seat + suit: the seat has failed to follow it.", SEATS, SUITS, flat=True)]
    trump: Annotated[Row, Field.flags("The trump suit: clubs, diamonds, hearts, spades.", SUITS)]
    led_suit: Annotated[Row, Field.flags("The suit led to this trick, if any.", SUITS)]
    bids: Annotated[Row, Field.count("Each seat's bid, or -1.", MAX_HAND, SEATS, low=-1)]
    tricks: Annotated[Row, Field.count("The tricks that each seat has taken.", MAX_HAND, SEATS)]
    trick: Annotated[Row, Field.one_of("Each seat's card in this trick, or -1.", CARDS, SEATS, none=-1)]
    last_trick: Annotated[
        Row, Field.one_of("Each seat's card in the last finished trick, or -1.", CARDS, SEATS, none=-1)
    ]
    winning_seat: Annotated[int, Field.one_of("The seat whose card is the best of this trick, or -1.", SEATS, none=-1)]
    leader: Annotated[int, Field.one_of("The seat that leads this trick, or will lead the first.", SEATS)]
    dealer: Annotated[int, Field.one_of("The dealer's seat.", SEATS)]
    to_move: Annotated[int, Field.one_of("The seat to move.", SEATS)]
    unbid: Annotated[int, Field.count("Tricks that no bid has claimed. It is 0 once the bidding is over.", MAX_HAND)]
    tricks_left: Annotated[int, Field.count("Tricks still to be taken, this one included.", MAX_HAND)]
    deal_size: Annotated[
        int, Field.count("Cards dealt to each player, which is the exact deals still needed.", MAX_HAND)
    ]
    deals_left: Annotated[int, Field.count("Deals still allowed, this one included.", MAX_DEALS)]
    lives_left: Annotated[int, Field.count("The team's lives, or 0 without `lives`.", STARTING_LIVES + MAX_HAND)]
    players: Annotated[int, Field.count("The number of players.", MAX_PLAYERS, low=3)]
    lives: Annotated[int, Field.flags("The variant `lives`.")]
    open_hands: Annotated[Row, Field.flags("Each other seat's cards.", other_seats(MAX_PLAYERS), CARDS)]


@rule
def observe(game: Knowledge, seat: int, seen: Observation) -> None:
    # Seats are renumbered before anything is written, since each write makes the compiler read `players` again.
    players, winning_seat = game.players, game.winning_seat
    winning_seat = NOBODY if winning_seat == NOBODY else places_from(game, seat, winning_seat)
    leader, dealer = places_from(game, seat, game.leader), places_from(game, seat, game.dealer)
    to_move, trump, led_suit = places_from(game, seat, game.seat), game.trump, game.led_suit
    write_bits(seen.hand, game.hands[seat])
    write_bits(seen.gone, game.played | (1 << game.upcard))
    write_bits(seen.voids, seen_from(game, seat, game.voids, SUITS_IN_DECK))
    for suit in range(SUITS_IN_DECK):
        seen.trump[suit], seen.led_suit[suit] = suit == trump, suit == led_suit
    for places in range(MAX_PLAYERS):
        seen.bids[places], seen.trick[places], seen.last_trick[places] = NO_BID, NO_CARD, NO_CARD
    for places in range(MAX_PLAYERS):  # a constant count lets the loop be unrolled
        if places == players:
            break
        other = left_of(game, seat, places)
        seen.bids[places], seen.tricks[places] = game.bids[other], game.tricks[other]
        seen.trick[places], seen.last_trick[places] = game.trick[other], game.last_trick[other]
    seen.winning_seat, seen.leader, seen.dealer, seen.to_move = winning_seat, leader, dealer, to_move
    seen.unbid, seen.tricks_left, seen.deal_size = game.unbid, game.tricks_left, game.deal_size
    seen.deals_left, seen.lives_left = game.max_deals - game.deals, game.lives_left
    seen.players, seen.lives = players, game.lives
    if game.open_hands:
        show_other_hands(game, game.hands, seat, seen.open_hands)


@rule
def locate(game: Knowledge, where: Row) -> None:
    trick = 0
    for seat in range(game.players):
        put(where, game.hands[seat], FIRST_HAND + seat)
        trick |= 0 if game.trick[seat] == NO_CARD else 1 << game.trick[seat]
    put(where, game.stock, STOCK)
    put(where, 1 << game.upcard, UPCARD)
    put(where, trick, TRICK)
    put(where, game.played & ~trick, TAKEN)


PLACES = Places(locate, ("stock", "upcard", "trick", "taken"))
