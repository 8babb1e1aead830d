"""The rules of Portraits, for the people at one table."""

from cardcoop_env.authoring import Options
from cardcoop_env.games.common import paragraphs


def guide(players: int, variants: tuple[str, ...], options: Options, timed: bool) -> str:
    mixed = " An asset, but not a portrait, may be bought with any mix of suits." if "any_suit" in variants else ""
    exchange = (
        "In place of a transaction you may exchange an asset for one of the same rank in a teammate's line. That takes "
        "your whole turn, and counts as no transaction."
        if "costly_swaps" in variants
        else "Before your transaction you may, up to five times, exchange an asset for one of the same rank in a "
        "teammate's line."
    )
    return paragraphs(
        "Jacks, queens and kings are portraits, and all other cards are assets. You win together once all twelve "
        "portraits are in the vault. Each player has a face-up line of five assets.",
        "On your turn make one transaction: buy a card from either market, or swap one of your assets for one of the "
        "same rank in the public market. You may pass only if you can do neither.",
        f"To buy a card, give up assets of its suit that are together worth more than it.{mixed} Numbers are worth "
        "their number, a jack 11, a queen 12 and a king 13. An ace pays as 11 and is bought as 1.",
        players > 1 and exchange,
        "Assets go to your line, and portraits to the vault. The public market is then refilled, and then your line. A "
        "portrait that is drawn for your line goes to the private market, where anybody may buy it.",
        f"You lose if a portrait is drawn for a line while the private market holds {options['private_limit']}, or "
        "after two full rounds with no transaction.",
    )
