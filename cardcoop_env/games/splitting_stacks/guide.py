"""The rules of Splitting Stacks, for the people at one table."""

from cardcoop_env.authoring import Options
from cardcoop_env.games.common import counted, paragraphs, who_sees_hands


def guide(players: int, variants: tuple[str, ...], options: Options, timed: bool) -> str:
    roles = "Monochrome plays the same colour as the top card, and Alternating the other colour."
    if players > 2:
        roles += " Upward plays one rank higher, and Downward one rank lower, in any colour."
    rotators = "a jack, a queen or a king" if "royal_rotation" in variants else "a jack"
    aside = " The fourth role waits aside, after the last seat." if players == 3 else ""
    new_top = "the card that the old one began with" if options["split_opens_other_end"] else "the same card"
    return paragraphs(
        "You win together the moment every hand is empty, and lose after two full rounds in which nobody drew or "
        f"played. {who_sees_hands(options)}",
        "On your turn, first draw any number of cards, and then play any number. If you played one, you may then give "
        f"each teammate one card. No draw or gift may take a hand above {counted(options['hand_limit'], 'card')}.",
        "A card goes on a stack whose top card is one rank away. The ace lies between the king and the 2.",
        f"Your role, which is shown by your name, narrows this. {roles}",
        f"Playing {rotators} at once moves every role one seat on.{aside}",
        f"A stack splits at every {'fifth' if 'late_split' in variants else 'fourth'} card, which makes one more place "
        f"to play. The new stack is topped by {new_top}. Under each stack is how many more cards will split it.",
    )
