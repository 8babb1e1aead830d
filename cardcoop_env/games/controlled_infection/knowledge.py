"""What the seats of Controlled Infection can deduce about the hands, and samples that fit it.

Everyone sees which deck a card is drawn from, so the suits in a hand are public but for the doctors. A *case* is one
answer to both "who drew the doctor of clubs?" and "who drew that of spades?". The record keeps the set of cases that
fit all that has happened in public, which is empty in a game without doctors. For example, a seat that draws two cards
from clubs and is not infected must have drawn that deck's doctor, and every other case is dropped.

One step can hold whole rounds, so the rules report each event as it happens, to the `note_` functions here.
"""

from typing import Annotated

import numpy as np

from cardcoop_env.authoring import (
    CLUBS,
    DECK,
    JOKER,
    JOKERS,
    SPADES,
    Int,
    Row,
    below,
    count,
    deal,
    has,
    members,
    rule,
    whole_suit,
)
from cardcoop_env.games.controlled_infection.table import MAX_PLAYERS, REGIONS, Table, deck_of, doctor_of

ROGUE, UNDRAWN = 4, 5  # the drawers that are not seats
DRAWERS = 6
STRIDE = 8  # a case's number is STRIDE * (the drawer in clubs) + (the drawer in spades)
BOTH_UNDRAWN = 1 << STRIDE * UNDRAWN + UNDRAWN

_DREW = np.zeros((REGIONS, DRAWERS), np.int64)
for _clubs, _spades in np.ndindex(DRAWERS, DRAWERS):
    _DREW[[CLUBS, SPADES], [_clubs, _spades]] |= 1 << STRIDE * _clubs + _spades


class Knowledge(Table):
    doctors_played: Annotated[Row, "i1", MAX_PLAYERS]
    drawer: Annotated[Row, "i1", REGIONS]  # who really drew each region's doctor
    # By [seat, region]: cards drawn from that deck, less the cards of its suit played or discarded.
    tally: Annotated[Row, "i1", (MAX_PLAYERS, REGIONS)]
    cases: Int
    clubs_first: Int  # the cases in which the doctor last played can have been that of clubs


@rule
def drew(drawer: int, region: int) -> int:
    """The cases in which this drawer drew the region's doctor. A red region has none."""
    return int(_DREW[region, drawer])


@rule
def if_drawn_now(cases: int, drawer: int, region: int) -> int:
    """What the cases become if the card just taken from the region was its doctor: UNDRAWN turns into the drawer."""
    return (cases & drew(UNDRAWN, region)) >> (STRIDE if region == CLUBS else 1) * (UNDRAWN - drawer)


@rule
def note_set_up(game: Knowledge) -> None:
    game.cases = 0 if game.no_doctors else BOTH_UNDRAWN
    for region in range(REGIONS):
        game.drawer[region] = UNDRAWN


@rule
def note_draw(game: Knowledge, seat: int, region: int, card: int) -> None:
    """To the other seats, the card may or may not be the doctor."""
    game.tally[seat, region] += 1
    game.clubs_first &= game.cases
    game.clubs_first |= if_drawn_now(game.clubs_first, seat, region)
    game.cases |= if_drawn_now(game.cases, seat, region)
    if card >= JOKER:
        game.drawer[region] = seat
    note_deck(game, region)


@rule
def note_rogue_card(game: Knowledge, region: int, card: int) -> None:
    if card >= JOKER:
        game.drawer[region] = ROGUE
        game.cases = if_drawn_now(game.cases, ROGUE, region)
    note_deck(game, region)


@rule
def note_deck(game: Knowledge, region: int) -> None:
    """Once a deck is empty, somebody must have drawn its doctor."""
    if not has(game.stocked, region):
        game.cases &= ~drew(UNDRAWN, region)


@rule
def note_doctor_played(game: Knowledge, seat: int) -> None:
    """The doctors are alike, so the first that a seat plays may come from either deck."""
    game.doctors_played[seat] += 1
    clubs, spades = drew(seat, CLUBS), drew(seat, SPADES)
    game.cases &= clubs | spades if game.doctors_played[seat] == 1 else clubs & spades
    game.clubs_first = game.cases & clubs


@rule
def note_discards(game: Knowledge, seat: int, suit: int, number: int) -> None:
    """A seat that has shown every card that it drew from a deck did not draw that deck's doctor."""
    game.tally[seat, suit] -= number
    had_doctor = drew(seat, suit)
    game.cases &= ~(had_doctor if game.tally[seat, suit] == 0 else 0)


@rule
def note_infection_check(game: Knowledge, seat: int, discards: int) -> None:
    """The check leaves a seat one card of a suit, or none if it discards that suit. One more must be the doctor."""
    if discards:
        for suit in range(REGIONS):
            note_discards(game, seat, suit, count(discards & whole_suit(suit)))
    for suit in (CLUBS, SPADES):
        if game.tally[seat, suit] > (0 if discards & whole_suit(suit) else 1):
            game.cases &= drew(seat, suit)


@rule
def cases_for(game: Knowledge, seat: int) -> int:
    """The public cases, narrowed by the hands that the seat sees."""
    cases = game.cases
    for region in (CLUBS, SPADES):
        drawer = game.drawer[region]
        truth, not_this_seat = drew(drawer, region), ~drew(seat, region)
        cases &= truth if game.open_hands | (drawer == seat) else not_this_seat
    return cases


@rule
def possible_drawers(cases: int, region: int) -> int:
    """Who may have drawn a black region's doctor."""
    drawers = 0
    for drawer in range(DRAWERS):
        drawers |= 1 << drawer if cases & drew(drawer, region) else 0
    return drawers


@rule
def hiding_places(game: Knowledge, drawer: int, region: int) -> int:
    """How many of the region's cards could be its doctor, if this drawer has it."""
    if drawer == UNDRAWN:
        return count(deck_of(game, region))
    return 1 if drawer == ROGUE else game.tally[drawer, region]


@rule
def likelihood(game: Knowledge, case: int) -> int:
    return hiding_places(game, case // STRIDE, CLUBS) * hiding_places(game, case % STRIDE, SPADES)


@rule
def pick_case(game: Knowledge, cases: int) -> int:
    """Picks each case in proportion to the number of deals that fit it."""
    total = chosen = 0
    for case in members(cases):
        total += likelihood(game, case)
    ticket = below(game, total)
    for case in members(cases):
        if ticket >= 0:
            chosen = case
        ticket -= likelihood(game, case)
    return chosen


@rule
def doctors_held(game: Knowledge, seat: int, case: int) -> int:
    """A seat that has drawn both and played one cannot have played a doctor that it had yet to draw."""
    drawn = 0
    for region in (CLUBS, SPADES):
        drawn |= doctor_of(region) if game.drawer[region] == seat else 0
    if game.doctors_played[seat] == 0:
        return drawn
    if game.doctors_played[seat] == count(drawn):
        return 0
    return doctor_of(SPADES if has(game.clubs_first, case) else CLUBS)


@rule
def redraw_doctors(game: Knowledge, seat: int) -> None:
    case = pick_case(game, cases_for(game, seat))
    game.drawer[CLUBS], game.drawer[SPADES] = case // STRIDE, case % STRIDE
    unplaced = JOKERS & ~game.hands[seat]
    game.decks &= DECK
    for region in (CLUBS, SPADES):
        game.decks |= doctor_of(region) if game.drawer[region] == UNDRAWN else 0
    for other in range(game.players):
        if other != seat:
            doctors = doctors_held(game, other, case)
            game.hands[other] = game.hands[other] & DECK | doctors
            unplaced &= ~doctors
    game.discarded = game.discarded & DECK | unplaced & ~game.decks


@rule
def resample(game: Knowledge, seat: int) -> None:
    if game.open_hands:
        return
    if not game.no_doctors:
        redraw_doctors(game, seat)
    for other in range(game.players):
        if other != seat:
            game.decks |= game.hands[other] & DECK
            game.hands[other] &= JOKERS
    for other in range(game.players):
        if other != seat:
            for suit in range(REGIONS):
                held = game.tally[other, suit] - (1 if game.drawer[suit] == other else 0)
                dealt = deal(game, game.decks & whole_suit(suit), held)
                game.hands[other] |= dealt
                game.decks ^= dealt
