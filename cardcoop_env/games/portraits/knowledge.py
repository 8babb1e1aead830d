"""The seats of Portraits see everything but the order of the draw pile, so they have nothing to deduce."""

from cardcoop_env.authoring import rule
from cardcoop_env.games.portraits.rules import Portraits


@rule
def resample(game: Portraits, seat: int) -> None:
    """A card is chosen only as it is drawn, so the new random stream that a sample gets is all that it needs."""
