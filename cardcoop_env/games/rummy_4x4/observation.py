"""What a seat of 4x4 Rummy knows, and how the rest is drawn anew."""

from typing import Annotated

from cardcoop_env.core.bits import count, members
from cardcoop_env.core.buffers import copy_field, write_bits
from cardcoop_env.core.game import left_of, places_from
from cardcoop_env.core.hands import redeal_other_hands
from cardcoop_env.core.jit import rule
from cardcoop_env.core.layout import Field
from cardcoop_env.core.records import Row
from cardcoop_env.games.rummy_4x4.grid import CELLS, WILD, rank_number
from cardcoop_env.games.rummy_4x4.rules import MAX_HAND, MAX_PLAYERS, Rummy


class Observation:
    grid: Annotated[Row, Field("The rank in each cell, in reading order.", WILD, (CELLS,))]
    occupied: Annotated[Row, Field("The cells that hold a card.", shape=(CELLS,))]
    hand: Annotated[Row, Field("The ranks of your cards, in the order that actions number them.", WILD, (MAX_HAND,))]
    unseen: Annotated[Row, Field("Cards of each rank, 1 to 14, in the deck and the other hands.", 4, (WILD,))]
    hand_sizes: Annotated[Row, Field("Cards in each seat's hand.", MAX_HAND, (MAX_PLAYERS,))]
    last_cells: Annotated[Row, Field("Where each seat last placed a card, or -1.", CELLS - 1, (MAX_PLAYERS,), low=-1)]
    removing: Annotated[int, Field("Whether the seat to move has placed its card and is choosing a removal.")]
    to_move: Annotated[int, Field("The seat to move.", MAX_PLAYERS - 1)]
    deck_size: Annotated[int, Field("Cards in the deck.", 49)]
    players: Annotated[int, Field("The number of players.", MAX_PLAYERS, low=1)]
    hand_size: Annotated[int, Field("The option `hand_size`, which `small_hands` sets.", MAX_HAND, low=1)]
    jokers: Annotated[int, Field("The variant `jokers`.")]
    open_hands: Annotated[Row, Field("The ranks of each other seat's cards.", WILD, (MAX_PLAYERS - 1, MAX_HAND))]


@rule
def observe(game: Rummy, seat: int, seen: Observation) -> None:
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
    seen.deck_size = count(game.deck)
    seen.players, seen.hand_size, seen.jokers = game.players, game.hand_size, game.jokers


@rule
def resample(game: Rummy, seat: int) -> None:
    if not game.open_hands:
        game.deck = redeal_other_hands(game, game.hands, game.deck, seat)
