"""What a seat of Splitting Stacks observes, and where every card is."""

from typing import Annotated

from cardcoop_env.authoring import (
    CARDS,
    Axis,
    Field,
    Places,
    Row,
    copy_field,
    count,
    has,
    left_of,
    members,
    other_seats,
    places_from,
    put,
    rule,
    seats,
    write_bits,
    write_row,
)
from cardcoop_env.games.splitting_stacks.knowledge import Knowledge
from cardcoop_env.games.splitting_stacks.rules import CHOOSING_GIFT, MAX_PLAYERS, MAX_STACKS

MAX_HAND = 12
SEATS, OTHER_SEATS, STACKS = seats(MAX_PLAYERS), other_seats(MAX_PLAYERS), Axis("stack", MAX_STACKS)
ROLES = Axis("role", ("monochrome", "alternating", "upward", "downward"))
PHASES = Axis("phase", ("drawing", "playing", "choosing a stack", "giving", "choosing a gift"))
VARIANTS = Axis("variant", ("two_stacks", "late_split", "royal_rotation"))
TWO_STACKS, LATE_SPLIT, ROYAL_ROTATION = range(len(VARIANTS))


class Observation:
    hand: Annotated[Row, Field.flags("Your cards.", CARDS)]
    played: Annotated[Row, Field.flags("Cards on the stacks, covered or not, and a card waiting for its stack.", CARDS)]
    given: Annotated[
        Row,
        Field.one_of(
            "For a card that you gave and know to be held still: the holder's seat.",
            OTHER_SEATS,
            CARDS,
            first=1,
            none=0,
        ),
    ]
    top: Annotated[Row, Field.one_of("Each stack's top card, or -1 where there is no stack.", CARDS, STACKS, none=-1)]
    until_split: Annotated[Row, Field.count("Cards that each stack needs to split.", 5, STACKS)]
    roles: Annotated[Row, Field.flags("Each seat's role: monochrome, alternating, upward, downward.", SEATS, ROLES)]
    hand_sizes: Annotated[Row, Field.count("Cards in each seat's hand.", MAX_HAND, SEATS)]
    phase: Annotated[Row, Field.flags("Drawing, playing, choosing a stack, giving, choosing a gift.", PHASES)]
    shown: Annotated[int, Field.one_of("The card waiting for its stack, or -1.", CARDS, none=-1)]
    receiver: Annotated[int, Field.one_of("The seat that a gift is being chosen for, or -1.", SEATS, none=-1)]
    served: Annotated[Row, Field.flags("Seats given a card this turn.", SEATS)]
    to_move: Annotated[int, Field.one_of("The seat to move.", SEATS)]
    deck_size: Annotated[int, Field.count("Cards in the deck that may still be drawn.", 48)]
    idle_turns: Annotated[int, Field.count("Finished turns in a row with no draw and no play.", 2 * MAX_PLAYERS)]
    busy: Annotated[int, Field.flags("Whether the seat to move has drawn or played this turn.")]
    first_seat: Annotated[int, Field.one_of("Where `player_0` sits, to whom a waiting role goes.", SEATS)]
    players: Annotated[int, Field.count("The number of players.", MAX_PLAYERS, low=2)]
    hand_limit: Annotated[int, Field.count("The option `hand_limit`.", MAX_HAND, low=1)]
    variants: Annotated[Row, Field.flags("`two_stacks`, `late_split`, `royal_rotation`.", VARIANTS)]
    open_hands: Annotated[Row, Field.flags("Each other seat's cards.", OTHER_SEATS, CARDS)]


@rule
def observe(game: Knowledge, seat: int, seen: Observation) -> None:
    write_bits(seen.hand, game.hands[seat])
    write_bits(seen.played, game.played)
    copy_field(seen.top, game.top)
    copy_field(seen.until_split, game.until_split)
    for places in range(game.players):
        other = left_of(game, seat, places)
        seen.roles[places, game.role[other]] = 1
        seen.hand_sizes[places] = count(game.hands[other])
        seen.served[places] = has(game.served, other)
        for card in members(game.given[seat] & game.hands[other]):
            seen.given[card] = places
        if game.open_hands and places:
            write_row(seen.open_hands, places - 1, game.hands[other])
    seen.phase[game.phase] = 1
    seen.shown = game.shown
    seen.receiver = places_from(game, seat, game.receiver) if game.phase == CHOOSING_GIFT else -1
    seen.to_move = places_from(game, seat, game.seat)
    seen.deck_size = game.draws_left
    seen.idle_turns, seen.busy = game.idle_turns, game.busy
    seen.first_seat = places_from(game, seat, 0)
    seen.players, seen.hand_limit = game.players, game.hand_limit
    seen.variants[TWO_STACKS] = game.two_stacks
    seen.variants[LATE_SPLIT] = game.late_split
    seen.variants[ROYAL_ROTATION] = game.royal_rotation


@rule
def locate(game: Knowledge, where: Row) -> None:
    put(where, game.deck, 1)
    put(where, game.tops, 2)
    put(where, game.played & ~game.tops, 3)
    for seat in range(game.players):
        put(where, game.hands[seat], 4 + seat)


PLACES = Places(locate, ("deck", "top of a stack", "otherwise played"))
