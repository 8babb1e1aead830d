"""What a seat of Controlled Infection knows, and how the rest is drawn anew."""

from typing import Annotated

from cardcoop_env.core.bits import count, members
from cardcoop_env.core.buffers import copy_field, write_bits, write_row
from cardcoop_env.core.cards import CLUBS, DECK, JOKER, JOKERS, SPADES, whole_suit
from cardcoop_env.core.game import left_of, places_from
from cardcoop_env.core.jit import rule
from cardcoop_env.core.layout import Field
from cardcoop_env.core.records import Row
from cardcoop_env.core.streams import below, deal
from cardcoop_env.games.controlled_infection.cases import DRAWERS, ROGUE, UNDRAWN, drew, possible_drawers
from cardcoop_env.games.controlled_infection.rules import (
    MAX_PLAYERS,
    REGIONS,
    TOKENS,
    Infection,
    deck_of,
    doctor_of,
)

MAX_HOSPITALS = 8


class Observation:
    hand: Annotated[Row, Field("Your cards. The last two are the doctors from clubs and from spades.", shape=(54,))]
    discarded: Annotated[Row, Field("Cards played or discarded, doctors aside.", shape=(52,))]
    deck_sizes: Annotated[Row, Field("Cards in each region's deck.", 13, (REGIONS,))]
    open_regions: Annotated[Row, Field("The regions that have not closed.", shape=(REGIONS,))]
    tokens: Annotated[Row, Field("The region of each seat's token, then of each rogue.", shape=(TOKENS, REGIONS))]
    shown: Annotated[Row, Field("The card that each token last used, 52 for a doctor, or -1.", JOKER, (TOKENS,), -1)]
    hand_sizes: Annotated[Row, Field("Cards in each seat's hand.", 10, (MAX_PLAYERS,))]
    tallies: Annotated[
        Row,
        Field("By seat and deck: cards drawn, less cards of its suit played or discarded.", 6, (MAX_PLAYERS, REGIONS)),
    ]
    doctors_played: Annotated[Row, Field("Doctors that each seat has played.", 2, (MAX_PLAYERS,))]
    doctor_drawers: Annotated[
        Row, Field("Who may have drawn the doctor of clubs, and of spades: 4 seats, a rogue, nobody.", 1, (2, DRAWERS))
    ]
    infected: Annotated[Row, Field("Seats infected at the latest check.", shape=(MAX_PLAYERS,))]
    face_up: Annotated[int, Field("Face-up hospitals.", MAX_HOSPITALS + 1)]
    face_down: Annotated[int, Field("Face-down hospitals.", MAX_HOSPITALS + 1)]
    to_move: Annotated[int, Field("The seat to move.", 3)]
    first_seat: Annotated[int, Field("Where `player_0` sits, who plays and draws first.", 3)]
    players: Annotated[int, Field("The number of players.", MAX_PLAYERS, low=1)]
    variants: Annotated[Row, Field("`extra_hospital`, `no_doctors`.", shape=(2,))]
    open_hands: Annotated[Row, Field("Each other seat's cards.", shape=(MAX_PLAYERS - 1, 54))]


@rule
def cases_for(game: Infection, seat: int) -> int:
    """The public cases, narrowed by the hands that the seat sees."""
    cases = game.cases
    for region in (CLUBS, SPADES):
        drawer = game.drawer[region]
        # The cases in which the seat drew it, or all the others: a branch on which could not be predicted.
        cases &= drew(drawer, region) if game.open_hands else drew(seat, region) ^ -int(drawer != seat)
    return cases


@rule
def seen_from(game: Infection, viewer: int, seats: int) -> int:
    """A set of seats, renumbered from the viewer. Members that are not seats stay."""
    everyone = (1 << game.players) - 1
    return ((seats & everyone) * (everyone + 2)) >> viewer & everyone | seats & ~everyone


@rule
def observe(game: Infection, seat: int, seen: Observation) -> None:
    write_bits(seen.hand, game.hands[seat])
    write_bits(seen.discarded, game.discarded)
    write_bits(seen.open_regions, game.open_regions)
    copy_field(seen.deck_sizes, game.deck_sizes)
    for places in range(TOKENS):
        token = left_of(game, seat, places) if places < game.players else places
        write_row(seen.tokens, places, 1 << int(game.region[token]))
        seen.shown[places] = game.shown[token]
        seen.hand_sizes[places] = game.hand_sizes[token]
        seen.doctors_played[places] = game.doctors_played[token]
        tally = game.tally[token, 0], game.tally[token, 1], game.tally[token, 2], game.tally[token, 3]
        for region in range(REGIONS):  # read before any is written, the four are copied as one
            seen.tallies[places, region] = tally[region]
    if game.open_hands:
        for places in range(1, game.players):
            write_row(seen.open_hands, places - 1, game.hands[left_of(game, seat, places)])
    cases = cases_for(game, seat)
    write_row(seen.doctor_drawers, 0, seen_from(game, seat, possible_drawers(cases, CLUBS)))
    write_row(seen.doctor_drawers, 1, seen_from(game, seat, possible_drawers(cases, SPADES)))
    write_bits(seen.infected, seen_from(game, seat, game.infected))
    seen.face_up, seen.face_down = game.face_up, game.face_down
    seen.to_move, seen.first_seat = places_from(game, seat, game.seat), places_from(game, seat, 0)
    seen.players = game.players
    write_bits(seen.variants, game.extra_hospital | game.no_doctors << 1)


@rule
def hiding_places(game: Infection, drawer: int, region: int) -> int:
    """How many of the region's cards could be its doctor, if this drawer has it."""
    if drawer == UNDRAWN:
        return count(deck_of(game, region))
    return 1 if drawer == ROGUE else game.tally[drawer, region]


@rule
def likelihood(game: Infection, case: int) -> int:
    return hiding_places(game, case >> 3, CLUBS) * hiding_places(game, case & 7, SPADES)


@rule
def redraw_doctors(game: Infection, seat: int) -> None:
    """Picks a case in proportion to the deals that fit it, and puts the doctors where it says."""
    cases, total = cases_for(game, seat), 0
    for case in members(cases):
        total += likelihood(game, case)
    ticket = below(game, total)
    for case in members(cases):
        if ticket >= 0:
            game.drawer[CLUBS], game.drawer[SPADES] = case >> 3, case & 7
        ticket -= likelihood(game, case)
    unplaced = JOKERS & ~game.hands[seat]
    game.decks &= DECK
    for region in (CLUBS, SPADES):
        game.decks |= doctor_of(region) if game.drawer[region] == UNDRAWN else 0
    for other in range(game.players):
        if other != seat:
            doctors = 0
            for region in (CLUBS, SPADES):
                doctors |= doctor_of(region) if game.drawer[region] == other else 0
            for _ in range(game.doctors_played[other]):
                doctors &= doctors - 1
            game.hands[other] = game.hands[other] & DECK | doctors
            unplaced &= ~doctors
    game.discarded = game.discarded & DECK | unplaced & ~game.decks


@rule
def resample(game: Infection, seat: int) -> None:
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
