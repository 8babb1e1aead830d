"""What a seat of Concensus knows, and how the rest is drawn anew."""

from typing import Annotated

from cardcoop_env.authoring import (
    CARDS,
    NO_CARD,
    SUITS,
    Field,
    Places,
    Row,
    below,
    count,
    deal,
    has,
    left_of,
    local_ints,
    members,
    other_seats,
    places_from,
    put,
    rule,
    seats,
    whole_suit,
    write_bits,
    write_row,
)
from cardcoop_env.games.concensus.rules import (
    DECK_SIZE,
    MAX_DEALS,
    MAX_HAND,
    MAX_PLAYERS,
    NO_BID,
    NOBODY,
    STARTING_LIVES,
    SUITS_IN_DECK,
    Table,
    void_of,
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
def voids_seen_by(game: Table, seat: int) -> int:
    """The voids with the seats counted from this one."""
    all_seats = void_of(game.players, 0)
    twice_round = game.voids | (game.voids << all_seats)
    return (twice_round >> void_of(seat, 0)) & ((1 << all_seats) - 1)


@rule
def observe(game: Table, seat: int, seen: Observation) -> None:
    # Seats are renumbered before anything is written, since each write makes the compiler read `players` again.
    players, winning_seat = game.players, game.winning_seat
    winning_seat = NOBODY if winning_seat == NOBODY else places_from(game, seat, winning_seat)
    leader, dealer = places_from(game, seat, game.leader), places_from(game, seat, game.dealer)
    to_move, trump, led_suit = places_from(game, seat, game.seat), game.trump, game.led_suit
    write_bits(seen.hand, game.hands[seat])
    write_bits(seen.gone, game.played | (1 << game.upcard))
    write_bits(seen.voids, voids_seen_by(game, seat))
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
        for places in range(1, game.players):
            write_row(seen.open_hands, places - 1, game.hands[left_of(game, seat, places)])


@rule
def ruled_out(voids: int, seat: int) -> int:
    """The cards of the suits that the seat has failed to follow."""
    cards = 0
    for suit in range(SUITS_IN_DECK):
        cards |= whole_suit(suit) * has(voids, void_of(seat, suit))
    return cards


@rule
def resample(game: Table, seat: int) -> None:
    """Uniform over the deals that fit the voids, by rejection. The true deal fits, so some try is accepted."""
    if game.open_hands:
        return
    others = ((1 << game.players) - 1) ^ (1 << seat)
    unseen, sizes, fitting = game.stock, local_ints(MAX_PLAYERS), local_ints(MAX_PLAYERS)
    for other in members(others):
        unseen |= game.hands[other]
        sizes[other] = count(game.hands[other])
    for other in members(others):
        fitting[other] = unseen & ~ruled_out(game.voids, other)
    while not try_dealing(game, others, unseen, sizes, fitting):
        pass


@rule
def try_dealing(game: Table, others: int, unseen: int, sizes: Row, fitting: Row) -> bool:
    """Deals each seat in turn from the cards left that fit it, starting with the seats that fewest fit.

    That alone would favour deals which leave later seats few hands to choose from. So the try goes on only with the
    chance (hands that the seat could get) / (a bound on that number which is the same in every try).
    """
    game.stock, waiting = unseen, others
    while waiting:
        holder = tightest(waiting, fitting)
        most = count(fitting[holder])
        for earlier in members(others ^ waiting):
            most -= max(sizes[earlier] - count(fitting[earlier] & ~fitting[holder]), 0)
        pile = game.stock & fitting[holder]
        for taken in range(sizes[holder] if count(pile) < most else 0):
            if below(game, most - taken) >= count(pile) - taken:
                return False
        game.hands[holder] = deal(game, pile, sizes[holder])
        game.stock ^= game.hands[holder]
        waiting ^= 1 << holder
    return True


@rule
def tightest(seats: int, fitting: Row) -> int:
    fewest, choice = DECK_SIZE, 0
    for seat in members(seats):
        if count(fitting[seat]) < fewest:
            fewest, choice = count(fitting[seat]), seat
    return choice


@rule
def locate(game: Table, where: Row) -> None:
    trick = 0
    for seat in range(game.players):
        put(where, game.hands[seat], FIRST_HAND + seat)
        trick |= 0 if game.trick[seat] == NO_CARD else 1 << game.trick[seat]
    put(where, game.stock, STOCK)
    put(where, 1 << game.upcard, UPCARD)
    put(where, trick, TRICK)
    put(where, game.played & ~trick, TAKEN)


PLACES = Places(locate, ("stock", "upcard", "trick", "taken"))
