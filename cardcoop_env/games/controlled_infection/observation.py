"""What a seat of Controlled Infection observes, and where every card is."""

from typing import Annotated

from cardcoop_env.authoring import (
    CARDS,
    CARDS_AND_JOKERS,
    CLUBS,
    DECK,
    JOKER,
    SPADES,
    SUITS,
    Axis,
    Field,
    Places,
    Row,
    copy_field,
    count,
    left_of,
    other_seats,
    places_from,
    put,
    rule,
    seats,
    write_bits,
    write_row,
)
from cardcoop_env.games.common import seen_from, show_other_hands
from cardcoop_env.games.controlled_infection.knowledge import Knowledge, cases_for, possible_drawers
from cardcoop_env.games.controlled_infection.table import MAX_PLAYERS, REGIONS, TOKENS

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
def observe(game: Knowledge, seat: int, seen: Observation) -> None:
    write_bits(seen.hand, game.hands[seat])
    write_bits(seen.discarded, game.discarded & DECK)
    write_bits(seen.open_regions, game.open_regions)
    copy_field(seen.deck_sizes, game.deck_sizes)
    for places in range(TOKENS):
        token = left_of(game, seat, places) if places < game.players else places
        write_row(seen.tokens, places, 1 << int(game.region[token]))
        seen.shown[places] = game.shown[token]
        seen.hand_sizes[places] = count(game.hands[token])
        seen.doctors_played[places] = game.doctors_played[token]
        tally = game.tally[token, 0], game.tally[token, 1], game.tally[token, 2], game.tally[token, 3]
        for region in range(REGIONS):  # reading all four first lets the compiler copy them at once
            seen.tallies[places, region] = tally[region]
    if game.open_hands:
        show_other_hands(game, game.hands, seat, seen.open_hands)
    cases = cases_for(game, seat)
    write_row(seen.doctor_drawers, 0, seen_from(game, seat, possible_drawers(cases, CLUBS), 1))
    write_row(seen.doctor_drawers, 1, seen_from(game, seat, possible_drawers(cases, SPADES), 1))
    write_bits(seen.infected, seen_from(game, seat, game.infected, 1))
    seen.face_up, seen.face_down = game.face_up, game.face_down
    seen.to_move, seen.first_seat = places_from(game, seat, game.seat), places_from(game, seat, 0)
    seen.players = game.players
    write_bits(seen.variants, game.extra_hospital | game.no_doctors << 1)


@rule
def locate(game: Knowledge, where: Row) -> None:
    put(where, game.decks, 1)
    put(where, game.discarded, 2)
    for seat in range(game.players):
        put(where, game.hands[seat], 3 + seat)


PLACES = Places(locate, ("deck", "discarded"))
