"""Resampling hands of which a seat knows nothing but their sizes."""

from cardcoop_env.core.bits import count
from cardcoop_env.core.game import Game, left_of
from cardcoop_env.core.jit import rule
from cardcoop_env.core.records import Row
from cardcoop_env.core.streams import deal


@rule
def redeal_other_hands(game: Game, hands: Row, deck: int, seat: int) -> int:
    """Mixes every hand but the seat's into the deck and deals them again. Returns the deck that is left."""
    for places in range(1, game.players):
        deck |= hands[left_of(game, seat, places)]
    for places in range(1, game.players):
        holder = left_of(game, seat, places)
        hands[holder] = deal(game, deck, count(hands[holder]))
        deck ^= hands[holder]
    return deck
