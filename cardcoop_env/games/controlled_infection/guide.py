"""The rules of Controlled Infection, for the people at one table."""

from cardcoop_env.authoring import Options
from cardcoop_env.games.common import paragraphs, who_sees_hands
from cardcoop_env.games.controlled_infection.table import TOKENS


def guide(players: int, variants: tuple[str, ...], options: Options, timed: bool) -> str:
    doctors, rogues = "no_doctors" not in variants, TOKENS - players
    movers = "every token moves" if options["closing_moves_all"] else "its tokens move"
    return paragraphs(
        "Four regions form a ring: clubs, diamonds, hearts and spades. Each has a deck of its suit, without the ace. "
        "You win together the moment the last deck is empty.",
        players > 1
        and f"{who_sees_hands(options)} Everybody sees which deck each card is drawn from: by a player's name, "
        "'drew CD' means one card from clubs and one from diamonds.",
        "On your turn, play a card and walk your token that many regions clockwise. A face card counts as 0.",
        doctors
        and "Each black deck also holds a joker, which is a doctor. It has no suit, and takes you to any open region.",
        rogues
        and "A grey token is a rogue. As a round begins, it discards a card from its region's deck and walks by it.",
        "When all have played, each player draws one card for each token in their region, their own included. The "
        "first comes from that region, and each further one from the next deck clockwise.",
        "Whoever then holds two or more cards of a suit is infected, discards them, and needs a cure. A cure turns a "
        "face-up hospital face down, or else removes a face-down one. You lose if no hospital is left for a cure. "
        "After a round with no infection, all hospitals turn face up.",
        f"A region with an empty deck closes at the end of the round. Then {movers} on to the next open region, and "
        "walks no longer count it.",
    )
