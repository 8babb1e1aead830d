"""The seats of The Quiet Year see everything but the cards to come, and those that a short game sets aside."""

from cardcoop_env.authoring import rule
from cardcoop_env.games.quiet_year.rules import Year, shorten


@rule
def resample(game: Year, seat: int) -> None:
    if game.short_game:
        game.deck |= game.set_aside
        shorten(game)
