"""The rules of Eleusis, for the people at one table."""

from cardcoop_env.authoring import Options
from cardcoop_env.games.common import paragraphs, who_sees_hands
from cardcoop_env.games.eleusis.grammar import TESTS

SHAPES = {
    "easy": "one test of the new card",
    "medium": "two tests, of which the new card must pass both or either",
    "hard": "one test if the last card is red, odd or low, and another test otherwise",
}


def guide(players: int, variants: tuple[str, ...], options: Options, timed: bool) -> str:
    shapes = SHAPES.values() if options["rules"] == "all" else [SHAPES[options["rules"]]]
    return paragraphs(
        "A secret rule says which card may follow the last card of the mainline. You win together on a right guess of "
        "the rule, or when anybody's hand is empty. You lose when somebody must draw from an empty deck. "
        + who_sees_hands(options),
        "On your turn, play a card. If the rule accepts it, it extends the mainline and you may guess. If not, it goes "
        "below the mainline and you draw a card. A wrong guess is public, and costs nothing.",
        f"The rule is {'; or '.join(shapes)}.",
        "To guess, choose the rule's form and then its one or two tests. A guess is right, however it is worded, if it "
        "accepts the same cards as the rule.",
        "Ranks run from the ace, which is 1, to the king, which is 13. Where they wrap, the ace follows the king. "
        "These are the tests, each with what the new card must be.",
        *(f"{test.name.capitalize()}: {test.phrase}." for test in TESTS),
    )
