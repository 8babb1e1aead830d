"""What a seat of Eleusis observes, and where every card is."""

from typing import Annotated

from cardcoop_env.authoring import (
    CARDS,
    STANDARD_DECK,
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
    read_bits,
    rule,
    seats,
    write_bits,
)
from cardcoop_env.games.common import show_other_hands
from cardcoop_env.games.eleusis.family import WORDING
from cardcoop_env.games.eleusis.grammar import NUM_TESTS
from cardcoop_env.games.eleusis.rules import (
    HAND_SIZE,
    MAX_DECK,
    MAX_GUESSES,
    MAX_MAINLINE,
    MAX_PLAYERS,
    NUM_TIERS,
    Eleusis,
)

AFTER_THE_CARDS = len(STANDARD_DECK)
SEATS, GUESSES, MAINLINE = seats(MAX_PLAYERS), Axis("guess", MAX_GUESSES), Axis("place", MAX_MAINLINE)
PARTS = Axis("part", ("form", "first test", "second test"))
PHASES = Axis("phase", ("playing", "choosing a form", "choosing the first test", "choosing the second test"))


class Observation:
    hand: Annotated[Row, Field.flags("Your cards.", CARDS)]
    mainline: Annotated[
        Row,
        Field.one_of("The starter and the accepted cards in order, then -1.", CARDS, MAINLINE, none=-1, sequence=True),
    ]
    sidelines: Annotated[
        Row,
        Field.one_of(
            "For a rejected card: how long the mainline then was. Else 0.",
            MAINLINE.only(range(MAX_MAINLINE - 1)),
            CARDS,
            first=1,
            none=0,
        ),
    ]
    wrong_guesses: Annotated[
        Row, Field.category("Each one's form, first test and second test, then zeros.", NUM_TESTS - 1, GUESSES, PARTS)
    ]
    guess: Annotated[
        Row,
        Field.category("The guess so far: its form or 0, and each test or -1.", NUM_TESTS - 1, PARTS, low=-1, none=-1),
    ]
    last_card: Annotated[int, Field.one_of("The end of the mainline.", CARDS)]
    phase: Annotated[Row, Field.flags("Playing, choosing a form, the first test, the second test.", PHASES)]
    hand_sizes: Annotated[Row, Field.count("Cards in each seat's hand.", HAND_SIZE, SEATS)]
    to_move: Annotated[int, Field.one_of("The seat to move.", SEATS)]
    deck_size: Annotated[int, Field.count("Cards in the deck.", MAX_DECK)]
    players: Annotated[int, Field.count("The number of players.", MAX_PLAYERS, low=2)]
    rules: Annotated[int, Field.category("The option `rules`: 0 all, 1 easy, 2 medium, 3 hard.", NUM_TIERS)]
    open_hands: Annotated[Row, Field.flags("Each other seat's cards.", other_seats(MAX_PLAYERS), CARDS)]


@rule
def observe(game: Eleusis, seat: int, seen: Observation) -> None:
    write_bits(seen.hand, game.hands[seat])
    copy_field(seen.mainline, game.mainline)
    copy_field(seen.sidelines, game.sidelines)
    copy_field(seen.wrong_guesses, game.wrong_guesses)
    copy_field(seen.guess, game.guess)
    for places in range(MAX_PLAYERS):  # a loop of fixed length is unrolled
        if places < game.players:
            seen.hand_sizes[places] = count(game.hands[left_of(game, seat, places)])
    if game.open_hands:
        show_other_hands(game, game.hands, seat, seen.open_hands)
    seen.phase[game.phase] = 1
    seen.last_card, seen.deck_size = game.last_card, game.draws_left
    seen.to_move = places_from(game, seat, game.seat)
    seen.players, seen.rules = game.players, game.rules


@rule
def locate(game: Eleusis, where: Row) -> None:
    put(where, game.deck, 1)
    put(where, read_bits(game.sidelines), 3)
    for seat in range(game.players):
        put(where, game.hands[seat], 4 + seat)
    for place in range(game.length):
        where[game.mainline[place]] = 2
    for part in range(3):
        where[AFTER_THE_CARDS + part] = WORDING[game.secret, part]


PLACES = Places(locate, ("deck", "mainline", "sidelines"), secrets=PARTS.labels)
