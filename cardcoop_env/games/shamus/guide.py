"""The rules of Shamus, for the people at one table."""

from cardcoop_env.authoring import Options
from cardcoop_env.games.common import paragraphs, who_sees_hands
from cardcoop_env.games.shamus.rules import CIRCLE_SIZE, JUNIOR_POINTS_A_SEAT, SENIOR_POINTS_A_SEAT


def guide(players: int, variants: tuple[str, ...], options: Options, timed: bool) -> str:
    every, turns = "every" if players == 4 else "the", options["circle_turns"]
    senior_only = "senior_only" in variants
    return paragraphs(
        "Partners play two games on one discard pile, Uno and Rummy. Yours is shown by your name. "
        + who_sees_hands(options),
        f"You win together by reaching {'Senior' if senior_only else 'Senior or Junior'} before the last of the "
        "Circle's ten face-down cards has fallen onto the pile.",
        f"Senior: {SENIOR_POINTS_A_SEAT * players} points are melded, and {every} Uno hand is empty. Once an Uno hand "
        f"holds more cards than the Circle, {'you have lost' if senior_only else 'Senior is gone for good'}.",
        not senior_only
        and f"Junior: {JUNIOR_POINTS_A_SEAT * players} points are melded, and a discard leaves {every} Rummy hand "
        "empty.",
        "On an Uno turn, play one card of the top discard's suit or rank, or draw one card, which you may then play. "
        f"After {'the second' if players == 4 else 'the'} Uno player's turn, a card falls from the Circle.",
        turns != CIRCLE_SIZE
        and f"Here the Circle lasts {turns} turns: at first "
        + ("no card falls." if turns > CIRCLE_SIZE else "two cards fall at a time."),
        "If an Uno turn starts on a 2 or a 4, the player draws that many cards and loses the turn, and no card falls.",
        "On a Rummy turn, first draw from the stock or take the top discard. You may take a deeper discard, with all "
        "above it, if you meld it at once. Then meld as you like, always keeping a card, and discard one.",
        "A meld is three cards of one rank, or three of one suit in order, the ace being low. You may add to any meld "
        "on the table. Melded cards score their number, face cards 10, and an ace 15 in a set or 1 in a run.",
    )
