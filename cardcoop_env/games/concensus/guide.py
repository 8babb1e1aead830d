"""The rules of Concensus, for the people at one table."""

from cardcoop_env.authoring import Options
from cardcoop_env.games.common import counted, paragraphs, who_sees_hands
from cardcoop_env.games.concensus.rules import STARTING_LIVES


def guide(players: int, variants: tuple[str, ...], options: Options, timed: bool) -> str:
    return paragraphs(
        "You play a series of deals, and try to make every player take exactly as many tricks as they bid. "
        + who_sees_hands(options),
        f"The first deal has {counted(options['hand_size'], 'card')} each. After an exact deal everybody gets one card "
        "fewer, and after a missed deal the size stays. You win together by making the one-card deal, and lose if "
        f"that takes more than {counted(options['max_deals'], 'deal')}.",
        "lives" in variants
        and f"You start with {STARTING_LIVES} lives. An exact deal gains one, a missed deal costs one, and you lose "
        "when none is left.",
        "In each deal one card is turned up, and its suit is trump. From the dealer's left, each player bids a number "
        "of tricks, at most as many as are still unclaimed. The dealer must bid the rest.",
        "The dealer's left leads. Follow the suit led if you can, and otherwise play any card. The highest trump takes "
        "the trick, or else the highest card of the suit led. Aces are high. Whoever takes a trick leads the next.",
        "A deal is missed, and ends at once, when anybody takes more tricks than they bid.",
    )
