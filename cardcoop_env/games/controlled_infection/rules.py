"""The rules of Controlled Infection."""

from typing import Annotated

import numpy as np

from cardcoop_env.authoring import (
    ACE,
    ACES,
    CLUBS,
    DECK,
    JACK,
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
    members,
    rank_of,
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

MAX_PLAYERS = TOKENS = REGIONS = 4  # a region has its suit's number; tokens are the seats, then the rogues
ALL_REGIONS = (1 << REGIONS) - 1
SUITED = DECK & ~ACES
DECKS_EMPTY, NO_HOSPITAL = 1, 2

# Actions.
CARD, DOCTOR_TO = 0, 52

_DOCTORS = np.array([1 << JOKER, 0, 0, 2 << JOKER])
_DECKS = np.array([whole_suit(region) for region in range(REGIONS)]) | _DOCTORS
_PACES = [rank_of(card) + 1 if card < JOKER and rank_of(card) < JACK else 0 for card in range(JOKER + 2)]
# By the cards from 2 to king left in a deck and a place in it: the rank there, or ACE past them, where a doctor lies.
_RANK_AT = np.array([([*members(ranks << 1)] + [ACE] * 16)[:16] for ranks in range(1 << 12)], np.uint8)


def _walks(open_regions: int, start: int) -> list[int]:
    ring = sorted({start, *members(open_regions)}, key=lambda region: (region - start) % REGIONS)
    return [ring[paces % len(ring)] for paces in _PACES]


_WALKS = np.array([[_walks(ring, start) for start in range(REGIONS)] for ring in range(ALL_REGIONS + 1)], np.int8)


class Infection(Game):
    hospitals: Int
    open_hands: Int
    extra_hospital: Int
    no_doctors: Int

    decks: Int  # all four together
    hands: Annotated[Row, "i8", MAX_PLAYERS]
    discarded: Int
    stocked: Int  # the regions whose deck has a card
    open_regions: Int
    face_up: Int
    face_down: Int
    rounds: Int
    infected: Int  # the seats infected at the latest check
    last_seat: Int
    last_action: Int
    cases: Int  # see cases.py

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
        draw(game, seat, 2)
    move_rogues(game)


@rule
def set_out(game: Infection) -> None:
    game.decks = SUITED if game.no_doctors else SUITED | JOKERS
    game.cases = 0 if game.no_doctors else BOTH_UNDRAWN
    game.stocked = game.open_regions = ALL_REGIONS
    game.face_up = game.hospitals + game.extra_hospital
    game.last_seat = -1
    for region in range(REGIONS):
        game.region[region], game.shown[region], game.drawer[region] = region, NO_CARD, UNDRAWN
        game.deck_sizes[region] = count(deck_of(game, region))


@rule
def doctor_of(region: int) -> int:
    """The region's doctor as a set, which is empty for a red region."""
    return int(_DOCTORS[region])


@rule
def deck_of(game: Infection, region: int) -> int:
    return game.decks & int(_DECKS[region])


@rule
def card_at(game: Infection, region: int, place: int) -> int:
    """The card at a place in the deck, counting from its lowest. Looking it up is faster than `nth`."""
    rank = int(_RANK_AT[game.decks >> 13 * region + 1 & 0xFFF, place & 15])
    return lowest(doctor_of(region)) if rank == ACE else 13 * region + rank


@rule
def first_from(regions: int, start: int) -> int:
    """The first of these regions, going clockwise from `start` itself, which may be REGIONS."""
    return (start + lowest((regions | regions << REGIONS) >> start)) & 3


@rule
def walk(open_regions: int, start: int, card: int) -> int:
    """Where the card takes a token. Face cards and doctors count as 0."""
    return int(_WALKS[open_regions, start, card])


@rule
def tokens_in(game: Infection, region: int) -> int:
    tokens = 0
    for token in range(TOKENS):
        tokens += 1 if game.region[token] == region else 0
    return tokens


@rule
def legal_moves(game: Infection) -> None:
    hand = game.hands[game.seat]
    allow_each(game, CARD, hand & DECK | (game.open_regions if hand & JOKERS else 0) << DOCTOR_TO)


@rule
def step(game: Infection, action: int) -> None:
    game.last_seat, game.last_action = game.seat, action
    if action >= DOCTOR_TO:
        play_doctor(game, game.seat, action - DOCTOR_TO)
    else:
        play_card(game, game.seat, action - CARD)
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
    return card_at(game, region, below(game, game.deck_sizes[region]))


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
    game.infected = 0
    for seat in range(game.players):
        if discard_infections(game, seat):
            game.infected |= 1 << seat
            cure(game)
            if game.outcome != PLAYING:
                return
    if game.infected == 0:
        game.face_up, game.face_down = game.face_up + game.face_down, 0
    if game.open_regions != game.stocked:
        game.open_regions = game.stocked
        for token in range(TOKENS):
            game.region[token] = first_from(game.open_regions, game.region[token])
    move_rogues(game)


@rule
def discard_infections(game: Infection, seat: int) -> bool:
    """Says whether the seat was infected."""
    hand, sick = game.hands[seat], 0
    for suit in range(REGIONS):
        cards = hand & whole_suit(suit)
        sick |= cards if cards & (cards - 1) else 0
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
    return (1 - count(game.decks) / (48 if game.no_doctors else 50)) * (0.5 + 0.5 * health)


@rule
def hospitals_left(game: Infection) -> float:
    return game.face_up + game.face_down
