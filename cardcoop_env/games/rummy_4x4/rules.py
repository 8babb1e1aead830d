"""The rules of 4x4 Rummy."""

from typing import Annotated

from cardcoop_env.authoring import (
    ACES,
    JOKERS,
    NO_CARD,
    Game,
    Int,
    Row,
    allow_each,
    count,
    deal_hands,
    left_of,
    lose,
    members,
    nth,
    pick,
    rule,
    win,
)
from cardcoop_env.games.rummy_4x4.grid import (
    CELLS,
    CORNERS,
    EMPTY,
    WHOLE_GRID,
    cells_taken,
    open_cells,
    rank_number,
    removals_after,
)

MAX_PLAYERS = 4
MAX_HAND = 6
NO_CELL = -1
TABLE_EMPTY, GRID_FULL, OUT_OF_CARDS = 1, 2, 3

# Actions. A placement is PLACE + CELLS * (the card's index in the sorted hand) + its cell.
PLACE, REMOVE = 0, CELLS * MAX_HAND


class Rummy(Game):
    hand_size: Int
    open_hands: Int
    set_aside: Int
    may_leave: Int
    highest_rank: Int
    jokers: Int

    deck: Int  # its last `set_aside` cards are never drawn
    hands: Annotated[Row, "i8", MAX_PLAYERS]
    on_table: Int  # a set of cards
    removed: Int
    table: Int  # the occupied cells
    grid: Annotated[Row, "i1", CELLS]  # each occupied cell's card
    ranks: Annotated[Row, "i1", CELLS]

    removals: Int  # the choices of the seat to move, or none while it has yet to place a card
    turns: Int
    last_cells: Annotated[Row, "i1", MAX_PLAYERS]  # where each seat last placed a card
    last_seat: Int
    last_card: Int
    last_removed: Int


@rule
def reset(game: Rummy) -> None:
    game.deck = deal_hands(game, game.hands, whole_deck(game), game.hand_size)
    lay_corners(game)


@rule
def whole_deck(game: Rummy) -> int:
    cards = ACES * ((1 << game.highest_rank) - 1)  # each suit's cards follow its ace
    return cards | JOKERS if game.jokers else cards


@rule
def lay_corners(game: Rummy) -> None:
    for corner in members(CORNERS):
        lay(game, draw(game), corner)
    for seat in range(MAX_PLAYERS):
        game.last_cells[seat] = NO_CELL
    game.last_card = NO_CARD


@rule
def left_to_draw(game: Rummy) -> int:
    return count(game.deck) - game.set_aside


@rule
def draw(game: Rummy) -> int:
    card = pick(game, game.deck)
    game.deck ^= 1 << card
    return card


@rule
def lay(game: Rummy, card: int, cell: int) -> None:
    game.grid[cell], game.ranks[cell] = card, rank_number(card)
    game.table |= 1 << cell
    game.on_table |= 1 << card


@rule
def legal_moves(game: Rummy) -> None:
    if game.removals:
        allow_each(game, REMOVE, game.removals)
    else:
        cells, held = open_cells(game.table), count(game.hands[game.seat])
        for index in range(MAX_HAND):
            allow_each(game, PLACE + CELLS * index, cells if index < held else 0)


@rule
def step(game: Rummy, action: int) -> None:
    if action >= REMOVE:
        remove(game, action - REMOVE)
    else:
        place(game, card_placed_by(game, action), (action - PLACE) % CELLS)
    if not game.removals:
        end_turn(game)


@rule
def card_placed_by(game: Rummy, action: int) -> int:
    return nth(game.hands[game.seat], (action - PLACE) // CELLS)


@rule
def place(game: Rummy, card: int, cell: int) -> None:
    game.hands[game.seat] ^= 1 << card
    lay(game, card, cell)
    game.last_cells[game.seat] = cell
    game.last_seat, game.last_card, game.last_removed = game.seat, card, 0
    removals = removals_after(game.ranks, game.table, cell, game.on_table & JOKERS != 0)
    game.removals = removals if removals > 1 else 0  # no step is needed if taking nothing is the only choice


@rule
def remove(game: Rummy, removal: int) -> None:
    cells = cells_taken(game.last_cells[game.seat], removal)
    for cell in members(cells):
        game.last_removed |= 1 << game.grid[cell]
        game.ranks[cell] = EMPTY
    game.table ^= cells
    game.on_table ^= game.last_removed
    game.removed |= game.last_removed
    game.removals = 0


@rule
def end_turn(game: Rummy) -> None:
    game.turns += 1
    if game.last_removed and count(game.table) <= game.may_leave:
        win(game, TABLE_EMPTY)
    elif game.table == WHOLE_GRID:
        lose(game, GRID_FULL)
    else:
        if left_to_draw(game):
            game.hands[game.seat] |= 1 << draw(game)
        game.seat = left_of(game, game.seat, 1)
        if game.hands[game.seat] == 0:  # hands run out in turn order, so this one is empty only if all are
            lose(game, OUT_OF_CARDS)


@rule
def progress(game: Rummy, seat: int) -> float:
    """Empty cells. The last removal is worth more than all the others, since a nearly empty table still loses."""
    return 1.0 if game.outcome == TABLE_EMPTY else (CELLS - count(game.table)) / (2 * CELLS)
