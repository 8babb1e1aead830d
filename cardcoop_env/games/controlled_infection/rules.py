"""The rules of Controlled Infection."""

from typing import Annotated

from cardcoop_env.authoring import (
    ACES,
    CLUBS,
    DECK,
    DIAMONDS,
    HEARTS,
    JOKER,
    JOKERS,
    NO_CARD,
    PLAYING,
    SPADES,
    Game,
    Int,
    Row,
    allow_each,
    below,
    count,
    lose,
    lowest,
    rule,
    suit_of,
    whole_suit,
    win,
)
from cardcoop_env.games.controlled_infection.cases import (
    BOTH_UNDRAWN,
    ROGUE,
    UNDRAWN,
    drew,
    drew_at_least,
    if_drawn_now,
)
from cardcoop_env.games.controlled_infection.ring import ALL_REGIONS, REGIONS, card_at, cards_of, first_from, walk

MAX_PLAYERS = TOKENS = 4  # tokens are the seats, then the rogues
OPENING_DRAW = 2
SUITED = DECK & ~ACES
DECKS_EMPTY, NO_HOSPITAL = 1, 2

# Actions.
CARD, DOCTOR_TO = 0, 52

Small = Annotated[int, "i1"]  # a short record is copied faster


class Infection(Game):
    hospitals: Small
    open_hands: Small
    start_opposite: Small
    closing_moves_all: Small
    extra_hospital: Small
    no_doctors: Small

    decks: Int  # all four together
    hands: Annotated[Row, "i8", MAX_PLAYERS]
    discarded: Int
    cases: Int  # see cases.py
    clubs_first: Int  # the cases in which the doctor last played can have been that of clubs

    stocked: Small  # the regions whose deck has a card
    open_regions: Small
    face_up: Small
    face_down: Small
    rounds: Small
    infected: Small  # the seats infected at the latest check
    last_seat: Small
    last_action: Small

    deck_sizes: Annotated[Row, "i1", REGIONS]  # these sizes are kept because counting is slow
    hand_sizes: Annotated[Row, "i1", MAX_PLAYERS]
    region: Annotated[Row, "i1", TOKENS]
    shown: Annotated[Row, "i1", TOKENS]  # the card that each token last moved by, JOKER for either doctor
    doctors_played: Annotated[Row, "i1", MAX_PLAYERS]
    drawer: Annotated[Row, "i1", REGIONS]  # who really drew each region's doctor
    # By [seat, region]: cards drawn from that deck, less the cards of its suit played or discarded.
    tally: Annotated[Row, "i1", (MAX_PLAYERS, REGIONS)]


@rule
def reset(game: Infection) -> None:
    set_out(game)
    for seat in range(game.players):
        draw(game, seat, OPENING_DRAW)
    move_rogues(game)


@rule
def whole_deck(game: Infection) -> int:
    return SUITED if game.no_doctors else SUITED | JOKERS


@rule
def set_out(game: Infection) -> None:
    game.decks = whole_deck(game)
    game.cases = 0 if game.no_doctors else BOTH_UNDRAWN
    game.stocked = game.open_regions = ALL_REGIONS
    game.face_up = game.hospitals + game.extra_hospital
    game.last_seat = -1
    for region in range(REGIONS):
        game.region[region], game.shown[region], game.drawer[region] = region, NO_CARD, UNDRAWN
        game.deck_sizes[region] = count(deck_of(game, region))
    if game.start_opposite:
        game.region[1], game.region[2] = HEARTS, DIAMONDS


@rule
def deck_of(game: Infection, region: int) -> int:
    return game.decks & cards_of(region)


@rule
def tokens_in(game: Infection, region: int) -> int:
    tokens = 0
    for token in range(TOKENS):
        tokens += 1 if game.region[token] == region else 0
    return tokens


@rule
def legal_moves(game: Infection) -> None:
    hand = game.hands[game.seat]
    allow_each(game, CARD, hand & DECK)
    allow_each(game, DOCTOR_TO, game.open_regions if hand & JOKERS else 0)


@rule
def step(game: Infection, action: int) -> None:
    game.last_seat, game.last_action = game.seat, action
    if action >= DOCTOR_TO:
        play_doctor(game, game.seat, action - DOCTOR_TO)
    else:
        play_card(game, game.seat, action - CARD)
    pass_turn(game)


@rule
def pass_turn(game: Infection) -> None:
    """To the next seat that has a card, through whole rounds if nobody has one."""
    seat = game.seat + 1
    while game.outcome == PLAYING:
        if seat == game.players:
            finish_round(game)
            seat = 0
        elif game.hands[seat]:
            game.seat = seat
            return
        else:
            seat += 1


@rule
def play_card(game: Infection, seat: int, card: int) -> None:
    discard(game, seat, suit_of(card), 1 << card, 1)
    game.region[seat] = walk(game.open_regions, game.region[seat], card)
    game.shown[seat] = card


@rule
def play_doctor(game: Infection, seat: int, region: int) -> None:
    doctor = 1 << lowest(game.hands[seat] & JOKERS)
    game.hands[seat] ^= doctor
    game.hand_sizes[seat] -= 1
    game.discarded |= doctor
    game.doctors_played[seat] += 1
    game.cases &= drew_at_least(seat, game.doctors_played[seat])
    game.clubs_first = game.cases & drew(seat, CLUBS)
    game.region[seat], game.shown[seat] = region, JOKER


@rule
def discard(game: Infection, seat: int, suit: int, cards: int, number: int) -> None:
    game.hands[seat] ^= cards
    game.hand_sizes[seat] -= number
    game.discarded |= cards
    game.tally[seat, suit] -= number
    game.cases &= ~(drew(seat, suit) * (game.tally[seat, suit] == 0))


@rule
def top_card(game: Infection, region: int) -> int:
    return card_at(game.decks, region, below(game, game.deck_sizes[region]))


@rule
def take_card(game: Infection, drawer: int, region: int, card: int) -> None:
    """The team wins if no deck has another."""
    size = game.deck_sizes[region]
    game.deck_sizes[region] = size - 1
    game.decks ^= 1 << card
    doctor_drawn = if_drawn_now(game.cases, drawer, region)
    if drawer != ROGUE:
        game.cases |= doctor_drawn
    if card >= JOKER:
        game.drawer[region] = drawer
        if drawer == ROGUE:
            game.cases = doctor_drawn
    if size == 1:
        game.stocked ^= 1 << region
        game.cases &= ~drew(UNDRAWN, region)
        if game.stocked == 0:
            win(game, DECKS_EMPTY)


@rule
def take_into_hand(game: Infection, seat: int, region: int, card: int) -> None:
    game.clubs_first &= game.cases
    game.clubs_first |= if_drawn_now(game.clubs_first, seat, region)
    take_card(game, seat, region, card)
    game.hands[seat] |= 1 << card
    game.hand_sizes[seat] += 1
    game.tally[seat, region] += 1


@rule
def move_rogues(game: Infection) -> None:
    """The start of a round."""
    game.rounds += 1
    for rogue in range(game.players, TOKENS):
        region = first_from(game.stocked, game.region[rogue])
        card = top_card(game, region)
        take_card(game, ROGUE, region, card)
        game.discarded |= 1 << card
        game.shown[rogue] = min(card, JOKER)
        if game.outcome != PLAYING:
            return
        game.region[rogue] = walk(game.open_regions, game.region[rogue], card)


@rule
def draw(game: Infection, seat: int, number: int) -> None:
    start = int(game.region[seat])
    for _ in range(number):
        region = first_from(game.stocked, start)
        take_into_hand(game, seat, region, top_card(game, region))
        if game.outcome != PLAYING:
            return
        start = region + 1


@rule
def finish_round(game: Infection) -> None:
    """All that happens between the last card played in one round and the first in the next."""
    for seat in range(game.players):
        draw(game, seat, tokens_in(game, game.region[seat]))
        if game.outcome != PLAYING:
            return
    treat_infections(game)
    if game.outcome != PLAYING:
        return
    if game.open_regions != game.stocked:
        close_empty_regions(game)
    move_rogues(game)


@rule
def treat_infections(game: Infection) -> None:
    game.infected = 0
    for seat in range(game.players):
        if discard_infections(game, seat):
            game.infected |= 1 << seat
            cure(game)
            if game.outcome != PLAYING:
                return
    if game.infected == 0:
        game.face_up, game.face_down = game.face_up + game.face_down, 0


@rule
def close_empty_regions(game: Infection) -> None:
    game.open_regions = game.stocked
    for token in range(TOKENS):
        start = game.region[token] + 1 if game.closing_moves_all else game.region[token]
        game.region[token] = first_from(game.open_regions, start)


@rule
def two_or_more(cards: int) -> bool:
    return cards & (cards - 1) != 0


@rule
def discard_infections(game: Infection, seat: int) -> bool:
    """Says whether the seat was infected."""
    hand, sick = game.hands[seat], 0
    for suit in range(REGIONS):
        cards = hand & whole_suit(suit)
        sick |= cards if two_or_more(cards) else 0
    if sick:
        for suit in range(REGIONS):
            cards, held = sick & whole_suit(suit), game.tally[seat, suit] - (game.drawer[suit] == seat)
            discard(game, seat, suit, cards, held * (cards != 0))
    # A card from a black deck that should have been discarded, and was not, is that deck's doctor.
    for suit in (CLUBS, SPADES):
        if game.tally[seat, suit] > (0 if sick & whole_suit(suit) else 1):
            game.cases &= drew(seat, suit)
    return sick != 0


@rule
def cure(game: Infection) -> None:
    if game.face_up:
        game.face_up -= 1
        game.face_down += 1
    elif game.face_down:
        game.face_down -= 1
    else:
        lose(game, NO_HOSPITAL)


@rule
def progress(game: Infection, seat: int) -> float:
    """The share of the decks that is gone, discounted for the cures that the team can no longer afford."""
    if game.outcome == DECKS_EMPTY:
        return 1.0
    cures = 2 * game.face_up + game.face_down + (0 if game.outcome == NO_HOSPITAL else 1)
    health = cures / (2 * (game.hospitals + game.extra_hospital) + 1)
    return (1 - count(game.decks) / count(whole_deck(game))) * (0.5 + 0.5 * health)


@rule
def hospitals_left(game: Infection) -> float:
    return game.face_up + game.face_down
