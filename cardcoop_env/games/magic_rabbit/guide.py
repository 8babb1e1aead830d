"""The rules of Magic Rabbit, for the people at one table."""

from cardcoop_env.authoring import Options
from cardcoop_env.games.common import counted, paragraphs

VARIANTS = {
    "lazy_doves": "A dove moves only to a neighbouring pile.",
    "lovebirds": "The two lovebirds stay neighbours: one moves by hopping over the other.",
    "owl": "The owl counts as a dove, and no dove may be next to it.",
    "joker_rabbit": "One rabbit shows as a joker, and counts as the missing number.",
}


def guide(players: int, variants: tuple[str, ...], options: Options, timed: bool) -> str:
    rabbits = "fall from 9 to 1" if "reversed_rabbits" in variants else "do the same"
    limit = "the clock runs out" if timed else f"the team has used its {counted(options['max_turns'], 'turn')}"
    look = "show one rabbit to everybody but yourself" if "show_others" in variants else "look in secret at one rabbit"
    return paragraphs(
        "Nine piles lie in a row. Each has a hat, which is a face-up spade, and a rabbit, which is a face-down heart. "
        "Both run from the ace, which is 1, to 9.",
        f"You win together if the hats rise from 1 to 9 along the row, and the rabbits {rabbits}, when {limit}. "
        "Players do not talk.",
        f"On your turn do one thing, touching no pile that has a dove: {look}, swap two hats, or swap two whole piles. "
        "Everybody sees what you did.",
        "After a look you may move one dove onto the pile that you looked at. Doves move at no other time."
        if "doves_follow_looks" in variants
        else "Then you may move one dove to a pile that has none.",
        *(text for variant, text in VARIANTS.items() if variant in variants),
        "A rabbit shows only while it is looked at, so remember it."
        if timed
        else "The table remembers the rabbits that you have seen.",
        "While the hats are in order, you may stop the clock in place of a turn. That ends the game, and the row is "
        "judged as it lies.",
        not (timed or options["hide_claims"]) and _claims(variants),
    )


def _claims(variants: tuple[str, ...]) -> str:
    after_a_look = (
        " Covering a rabbit that only you have seen, on a pile that has its own hat, claims that this hat is right."
        if "doves_follow_looks" in variants
        else " Leaving the doves after a look claims that the rabbit's hat is right."
    )
    return (
        "The table also marks claims. They are a way to signal, may be false, and are no part of the rules. Swapping "
        "the hat of a rabbit that you have seen claims that its new hat is right, and swapping its pile claims that "
        f"its new place is right.{'' if 'show_others' in variants else after_a_look}"
    )
