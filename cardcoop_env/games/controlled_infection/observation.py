"""What a seat of Controlled Infection knows, and how the rest is drawn anew."""

from typing import Annotated

from cardcoop_env.authoring import (
    CARDS,
    CARDS_AND_JOKERS,
    CLUBS,
    DECK,
    JOKER,
    JOKERS,
    SPADES,
    SUITS,
    Axis,
    Field,
    Places,
    Row,
    below,
    copy_field,
    count,
    deal,
    has,
    left_of,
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
from cardcoop_env.games.controlled_infection.cases import ROGUE, UNDRAWN, drawers_in, drew, possible_drawers
from cardcoop_env.games.controlled_infection.ring import REGIONS, doctor_of
from cardcoop_env.games.controlled_infection.rules import MAX_PLAYERS, TOKENS, Infection, deck_of

MAX_HOSPITALS = 8
SEATS, BY_TOKEN = seats(MAX_PLAYERS), Axis("token", TOKENS)
WHO_DREW = Axis("drawer", [*SEATS.labels, "rogue", "nobody"])
VARIANTS = Axis("variant", ("extra_hospital", "no_doctors"))


class Observation:
    hand: Annotated[
        Row, Field.flags("Your cards. The last two are the doctors from clubs and from spades.", CARDS_AND_JOKERS)
    ]
    discarded: Annotated[Row, Field.flags("Cards played or discarded, doctors aside.", CARDS)]
    deck_sizes: Annotated[Row, Field.count("Cards in each region's deck.", 13, SUITS)]
    open_regions: Annotated[Row, Field.flags("The regions that have not closed.", SUITS)]
    tokens: Annotated[Row, Field.flags("The region of each seat's token, then of each rogue.", BY_TOKEN, SUITS)]
    shown: Annotated[
        Row,
        Field.one_of(
            "The card that each token last used, 52 for a doctor, or -1.",
            CARDS.only(range(JOKER + 1)),
            BY_TOKEN,
            none=-1,
        ),
    ]
    hand_sizes: Annotated[Row, Field.count("Cards in each seat's hand.", 10, SEATS)]
    tallies: Annotated[
        Row, Field.count("By seat and deck: cards drawn, less cards of its suit played or discarded.", 6, SEATS, SUITS)
    ]
    doctors_played: Annotated[Row, Field.count("Doctors that each seat has played.", 2, SEATS)]
    doctor_drawers: Annotated[
        Row,
        Field.flags(
            "Who may have drawn the doctor of clubs, and of spades: 4 seats, a rogue, nobody.",
            SUITS.only([CLUBS, SPADES]),
            WHO_DREW,
        ),
    ]
    infected: Annotated[Row, Field.flags("Seats infected at the latest check.", SEATS)]
    face_up: Annotated[int, Field.count("Face-up hospitals.", MAX_HOSPITALS + 1)]
    face_down: Annotated[int, Field.count("Face-down hospitals.", MAX_HOSPITALS + 1)]
    to_move: Annotated[int, Field.one_of("The seat to move.", SEATS)]
    first_seat: Annotated[int, Field.one_of("Where `player_0` sits, who plays and draws first.", SEATS)]
    players: Annotated[int, Field.count("The number of players.", MAX_PLAYERS, low=1)]
    variants: Annotated[Row, Field.flags("`extra_hospital`, `no_doctors`.", VARIANTS)]
    open_hands: Annotated[Row, Field.flags("Each other seat's cards.", other_seats(MAX_PLAYERS), CARDS_AND_JOKERS)]


@rule
def cases_for(game: Infection, seat: int) -> int:
    """The public cases, narrowed by the hands that the seat sees."""
    cases = game.cases
    for region in (CLUBS, SPADES):
        drawer = game.drawer[region]
        cases &= drew(drawer, region) if game.open_hands else inverted_if(drawer != seat, drew(seat, region))
    return cases


@rule
def inverted_if(condition: bool, cases: int) -> int:
    """Without a branch, which could not be predicted."""
    return cases ^ -int(condition)


@rule
def seen_from(game: Infection, viewer: int, seats: int) -> int:
    """A set of seats, renumbered from the viewer. Members that are not seats stay."""
    everyone = (1 << game.players) - 1
    twice_round = seats & everyone | (seats & everyone) << game.players
    return twice_round >> viewer & everyone | seats & ~everyone


@rule
def observe(game: Infection, seat: int, seen: Observation) -> None:
    write_bits(seen.hand, game.hands[seat])
    write_bits(seen.discarded, game.discarded & DECK)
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
    clubs, spades = drawers_in(case)
    return hiding_places(game, clubs, CLUBS) * hiding_places(game, spades, SPADES)


@rule
def pick_case(game: Infection, cases: int) -> int:
    """In proportion to the deals that fit it."""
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
def doctors_held(game: Infection, seat: int, case: int) -> int:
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
def redraw_doctors(game: Infection, seat: int) -> None:
    case = pick_case(game, cases_for(game, seat))
    game.drawer[CLUBS], game.drawer[SPADES] = drawers_in(case)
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


@rule
def locate(game: Infection, where: Row) -> None:
    put(where, game.decks, 1)
    put(where, game.discarded, 2)
    for seat in range(game.players):
        put(where, game.hands[seat], 3 + seat)


PLACES = Places(locate, ("deck", "discarded"))
