"""Dealing hands: from the deck, around cards that a user named, and again when a game is resampled."""

from cardcoop_env.compiler.bits import count, signed
from cardcoop_env.compiler.jit import rule
from cardcoop_env.compiler.records import Row
from cardcoop_env.declare.game import Game, left_of
from cardcoop_env.declare.start import HANDS, Named
from cardcoop_env.declare.streams import deal


@rule
def deal_hands(game: Game, hands: Row, deck: int, size: int) -> int:
    """Deals `size` cards of the set `deck` to each seat whose set in `hands` is empty. Returns the rest."""
    for seat in range(game.players):
        if hands[seat] == 0:
            hands[seat] = deal(game, deck, size)
            deck ^= hands[seat]
    return deck


def deal_named_hands(game: Game, hands: Row, deck: int, size: int, named: Named) -> int:
    """`deal_hands` for a `Start`: it uses the hands that were named, and deals no card named so far."""
    for seat, hand in enumerate(named.by_seat(HANDS, size, deck)):
        hands[seat] = signed(hand or 0)
    return deal_hands(game, hands, deck & signed(~named.taken), size)


@rule
def redeal_other_hands(game: Game, hands: Row, deck: int, seat: int) -> int:
    """For `resample`: mixes every hand but the seat's into the deck, and deals them again.

    Each hand keeps its size. Returns the deck that is left.
    """
    for places in range(1, game.players):
        deck |= hands[left_of(game, seat, places)]
    for places in range(1, game.players):
        holder = left_of(game, seat, places)
        hands[holder] = deal(game, deck, count(hands[holder]))
        deck ^= hands[holder]
    return deck
