"""The rules of The Quiet Year, for the people at one table."""

from cardcoop_env.authoring import Options
from cardcoop_env.games.common import paragraphs
from cardcoop_env.games.quiet_year.words import DEEP_FOREST, QUIET_YEAR


def guide(players: int, variants: tuple[str, ...], options: Options, timed: bool) -> str:
    forest = "deep_forest" in variants
    setting = DEEP_FOREST if forest else QUIET_YEAR
    return paragraphs(
        "Together you tell one year in the life of a community, and draw its map. There is no score and nobody wins. "
        "Any move may carry words of your own, which everybody reads. They are the story.",
        f"First each player names a resource. The first player puts one among the {setting.lists[0]}, and the others "
        f"become {setting.lists[1]}.",
        "Then each turn is a week. The suits are the seasons, from spring: hearts, diamonds, clubs and spades. You "
        "draw a card, choose one of its options and answer it. Then every project's die drops by one, unless it was "
        "placed this week, and at zero the project is finished.",
        f"Then take one action. You may {setting.discover}, and place it on the map. You may {setting.discuss}, in "
        "which each player speaks once. Or you may start a project of 1 to 6 weeks and place it, if one of the six "
        "dice is free.",
        "Last, each other player may take a contempt token, to show silent disagreement, or give one back. The tokens "
        "have no other effect.",
        "short_game" not in variants
        and f"The {'queen' if forest else 'king'} of diamonds discards the next two cards, and gives two actions.",
        "The king of spades ends the game at once.",
    )
