"""The cards that the seats of 4x4 Rummy can count, and samples of the hands that they do not see."""

from typing import Annotated

from cardcoop_env.authoring import Row, members, redeal_other_hands, rule
from cardcoop_env.games.rummy_4x4 import rules
from cardcoop_env.games.rummy_4x4.grid import CORNERS, WILD, rank_number
from cardcoop_env.games.rummy_4x4.rules import REMOVE, Rummy


class Knowledge(Rummy):
    unplayed: Annotated[Row, "i1", WILD]  # cards of each rank in the deck and the hands, aces first


@rule
def reset(game: Knowledge) -> None:
    rules.reset(game)
    note_set_up(game)


@rule
def note_set_up(game: Knowledge) -> None:
    for rank in range(WILD - 1):
        game.unplayed[rank] = 4 if rank < game.highest_rank else 0
    game.unplayed[WILD - 1] = 2 * game.jokers
    for corner in members(CORNERS):
        game.unplayed[game.ranks[corner] - 1] -= 1


@rule
def step(game: Knowledge, action: int) -> None:
    rules.step(game, action)
    if action < REMOVE:
        game.unplayed[rank_number(game.last_card) - 1] -= 1


@rule
def resample(game: Rummy, seat: int) -> None:
    if not game.open_hands:
        game.deck = redeal_other_hands(game, game.hands, game.deck, seat)
