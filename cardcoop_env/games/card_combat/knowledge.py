"""What the seats of Card Combat can count, and samples of the hands that fit it.

A *lot* is the cards that last entered the deck together: at the deal, or when the discards were shuffled. Every draw is
from the newest lot and every play is public, so everyone can count how many cards of each lot a seat holds.
"""

from typing import Annotated

from cardcoop_env.authoring import Row, count, deal, rule
from cardcoop_env.games.card_combat import rules
from cardcoop_env.games.card_combat.rules import Combat
from cardcoop_env.games.common import all_hands

MAX_LOTS = 16  # after the start, cards are discarded only when a character falls, which happens 14 times at most


class Knowledge(Combat):
    lots: Annotated[Row, "i8", MAX_LOTS]  # the newest is `lots[rebuilds]`


@rule
def reset(game: Knowledge) -> None:
    rules.reset(game)
    note_shuffle(game)


@rule
def step(game: Knowledge, action: int) -> None:
    rebuilds = game.rebuilds
    rules.step(game, action)
    if game.rebuilds > rebuilds:
        note_shuffle(game)


@rule
def note_shuffle(game: Knowledge) -> None:
    for lot in range(game.rebuilds):
        game.lots[lot] &= ~game.shuffled
    game.lots[game.rebuilds] = game.shuffled


@rule
def held_by_others(game: Knowledge, seat: int) -> int:
    return all_hands(game.hands) ^ game.hands[seat]


@rule
def known_to_be_held(game: Knowledge, seat: int) -> int:
    """An unseen card that cannot be in the draw pile is in somebody's hand."""
    return held_by_others(game, seat) & ~(game.lots[game.rebuilds] if game.deck else 0)


@rule
def resample(game: Knowledge, seat: int) -> None:
    unseen = game.deck | held_by_others(game, seat)
    for number in range(game.rebuilds + 1):
        lot = game.lots[number]
        for other in range(game.players):
            if other != seat:
                dealt = deal(game, unseen & lot, count(game.hands[other] & lot))
                game.hands[other] = game.hands[other] & ~lot | dealt
                unseen ^= dealt
    game.deck = unseen
