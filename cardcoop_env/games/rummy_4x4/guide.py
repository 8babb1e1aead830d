"""The rules of 4x4 Rummy, for the people at one table."""

from cardcoop_env.authoring import RANK_NAMES, Options
from cardcoop_env.games.common import counted, paragraphs, who_sees_hands


def guide(players: int, variants: tuple[str, ...], options: Options, timed: bool) -> str:
    left, highest = options["may_leave"], options["highest_rank"]
    goal = f"a removal leaves at most {counted(left, 'card')} on the grid" if left else "the grid is empty"
    return paragraphs(
        f"You win together the moment {goal}. You lose if the grid is full at the end of a turn, or when nobody has a "
        "card left.",
        players > 1 and who_sees_hands(options),
        "On your turn, place one card on an empty cell that shares a side with a card. If that makes a series, you may "
        "remove it. Then you draw a card, while the deck lasts.",
        "A series is 3 or 4 cards side by side in a row or a column, all of one rank or of consecutive ranks in order, "
        "rising or falling. Suits do not matter.",
        "An ace is low (A 2 3) or high (Q K A), never both (K A 2)."
        if highest == len(RANK_NAMES)
        else f"The deck has only the lowest {highest} ranks, and an ace is 1.",
        "A series that you remove must contain the card that you placed. You may take one from its row, one from its "
        "column, both or neither, and you may take three cards of a four.",
        "jokers" in variants
        and "A joker stands for any rank, and may stand for different ones in its row and its column. A removal that "
        "empties the grid may not contain one.",
    )
