"""What a seat of 4x4 Rummy observes, and where every card is."""

from typing import Annotated

from cardcoop_env.authoring import (
    RANK_NAMES,
    Axis,
    Field,
    Places,
    Row,
    copy_field,
    count,
    left_of,
    members,
    other_seats,
    places_from,
    put,
    rule,
    seats,
    write_bits,
)
from cardcoop_env.games.rummy_4x4.grid import CELLS, rank_number
from cardcoop_env.games.rummy_4x4.knowledge import Knowledge
from cardcoop_env.games.rummy_4x4.rules import MAX_HAND, MAX_PLAYERS, Rummy, left_to_draw

SEATS, HAND, NUMBERS = seats(MAX_PLAYERS), Axis("place", MAX_HAND), Axis("rank", [*RANK_NAMES, "joker"])
COLUMNS = "abcd"
GRID = Axis("cell", [f"{column}{row}" for row in range(1, 5) for column in COLUMNS])


class Observation:
    grid: Annotated[Row, Field.one_of("The rank in each cell, in reading order.", NUMBERS, GRID, first=1, none=0)]
    occupied: Annotated[Row, Field.flags("The cells that hold a card.", GRID)]
    hand: Annotated[
        Row,
        Field.one_of("The ranks of your cards, in the order that actions number them.", NUMBERS, HAND, first=1, none=0),
    ]
    unseen: Annotated[Row, Field.count("Cards of each rank, 1 to 14, in the deck and the other hands.", 4, NUMBERS)]
    hand_sizes: Annotated[Row, Field.count("Cards in each seat's hand.", MAX_HAND, SEATS)]
    last_cells: Annotated[Row, Field.one_of("Where each seat last placed a card, or -1.", GRID, SEATS, none=-1)]
    removing: Annotated[int, Field.flags("Whether the seat to move has placed its card and is choosing a removal.")]
    to_move: Annotated[int, Field.one_of("The seat to move.", SEATS)]
    deck_size: Annotated[int, Field.count("Cards left to draw.", 49)]
    players: Annotated[int, Field.count("The number of players.", MAX_PLAYERS, low=1)]
    hand_size: Annotated[int, Field.count("The option `hand_size`, which `small_hands` sets.", MAX_HAND, low=1)]
    jokers: Annotated[int, Field.flags("The variant `jokers`.")]
    open_hands: Annotated[
        Row,
        Field.one_of("The ranks of each other seat's cards.", NUMBERS, other_seats(MAX_PLAYERS), HAND, first=1, none=0),
    ]


@rule
def observe(game: Knowledge, seat: int, seen: Observation) -> None:
    copy_field(seen.grid, game.ranks)
    write_bits(seen.occupied, game.table)
    copy_field(seen.unseen, game.unplayed)
    for index, card in enumerate(members(game.hands[seat])):
        seen.hand[index] = rank_number(card)
        seen.unseen[rank_number(card) - 1] -= 1
    for places in range(MAX_PLAYERS):
        other = left_of(game, seat, places) if places < game.players else places
        seen.hand_sizes[places] = count(game.hands[other])
        seen.last_cells[places] = game.last_cells[other]
    if game.open_hands:
        for places in range(1, game.players):
            for index, card in enumerate(members(game.hands[left_of(game, seat, places)])):
                seen.open_hands[places - 1, index] = rank_number(card)
    seen.removing = game.removals != 0
    seen.to_move = places_from(game, seat, game.seat)
    seen.deck_size = left_to_draw(game)
    seen.players, seen.hand_size, seen.jokers = game.players, game.hand_size, game.jokers


@rule
def locate(game: Rummy, where: Row) -> None:
    put(where, game.deck, 1)
    put(where, game.removed, 2)
    for seat in range(game.players):
        put(where, game.hands[seat], 3 + CELLS + seat)
    for cell in members(game.table):
        where[game.grid[cell]] = 3 + cell


PLACES = Places(locate, ("deck", "removed", *GRID.labels))
