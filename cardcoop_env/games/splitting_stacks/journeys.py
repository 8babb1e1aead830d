"""The log of a game's draws, plays and gifts, which resampling retells. No rule depends on it.

A journey takes one byte, since a batch slows down as its records grow. A draw is `FIRST_DRAW + seat`, a play is its
card, and a gift is `places * GIFT + card`, for the seat that many places to the left of whoever played last.
"""

from typing import Annotated

from cardcoop_env.authoring import NO_CARD, Game, Int, Row, left_of, places_from, rule

MAX_JOURNEYS = 5 * 50  # at most 50 cards are not starters; each is drawn once and played once, which allows three gifts
OUTSIDE = 4  # where a journey starts or ends that is no seat's hand: the deck, or the stacks
FIRST_DRAW, GIFT = 52, 64


class Logged(Game):
    journeys: Int
    journey: Annotated[Row, "u1", MAX_JOURNEYS]
    played_by: Annotated[Row, "i1", 52]


@rule
def _log(game: Logged, entry: int) -> None:
    game.journey[game.journeys] = entry
    game.journeys += 1


@rule
def log_draw(game: Logged) -> None:
    _log(game, FIRST_DRAW + game.seat)


@rule
def log_play(game: Logged, card: int) -> None:
    game.played_by[card] = game.seat
    _log(game, card)


@rule
def log_gift(game: Logged, receiver: int, card: int) -> None:
    _log(game, places_from(game, game.seat, receiver) * GIFT + card)


@rule
def replace_gift(game: Logged, index: int, card: int) -> None:
    game.journey[index] = game.journey[index] // GIFT * GIFT + card


@rule
def read_journey(game: Logged, index: int, last_source: int) -> tuple[int, int, int]:
    """Its source, its target and its card, given the source of the journey before it. A draw has NO_CARD."""
    places, subject = game.journey[index] // GIFT, game.journey[index] % GIFT
    if places:
        return last_source, left_of(game, last_source, places), subject
    if subject >= FIRST_DRAW:
        return OUTSIDE, subject - FIRST_DRAW, NO_CARD
    return game.played_by[subject], OUTSIDE, subject
