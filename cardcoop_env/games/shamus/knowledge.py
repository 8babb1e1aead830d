"""What the seats of Shamus remember of the play, and samples of what they have not seen."""

from typing import Annotated

from cardcoop_env.authoring import NO_CARD, Int, Row, count, deal, left_of, pick, rule, suit_of
from cardcoop_env.games.shamus import rules
from cardcoop_env.games.shamus.melds import can_meld
from cardcoop_env.games.shamus.rules import CARD, DRAW, RUMMY_DRAW, RUN, UNO_TURN, Shamus, plays_rummy, top_card


class Knowledge(Shamus):
    taken: Int  # every card ever taken from the pile, which all have seen
    # By [Uno player, suit]: the cards played, and the top cards on which the player chose to draw.
    suits_played: Annotated[Row, "i1", (2, 4)]
    suits_drawn_on: Annotated[Row, "i1", (2, 4)]


@rule
def pair_of(seat: int) -> int:
    """0 for the first seat of its role, and 1 for the second."""
    return seat >> 1


@rule
def step(game: Knowledge, action: int) -> None:
    if game.phase == UNO_TURN and action == DRAW:
        game.suits_drawn_on[pair_of(game.seat), suit_of(top_card(game))] += 1
    elif not plays_rummy(game.seat) and action < RUN:
        game.suits_played[pair_of(game.seat), suit_of(action - CARD)] += 1
    rules.step(game, action)
    game.taken |= game.last_cards if game.last_phase == RUMMY_DRAW else 0


@rule
def redeal_hand(game: Knowledge, holder: int) -> None:
    """Deals the hand's unseen cards from the stock, into which they have been put."""
    known, unseen = game.hands[holder] & game.taken, count(game.hands[holder] & ~game.taken)
    dealt = deal(game, game.stock, unseen)
    if holder == game.seat:
        # A deep take has shown that the hand can meld the deepest card.
        while game.owed and not can_meld(game.owed, known | dealt, game.runs, game.sets):
            dealt = deal(game, game.stock, unseen)
        if game.drawn != NO_CARD:
            game.drawn = pick(game, dealt)
    game.hands[holder] = known | dealt
    game.stock ^= dealt


@rule
def resample(game: Knowledge, seat: int) -> None:
    game.stock |= game.circle
    if not game.open_hands:
        for other in range(game.players):
            if other != seat:
                game.stock |= game.hands[other] & ~game.taken
        # The mover's hand alone can have a condition to meet, so dealing it first keeps the result uniform.
        for places in range(game.players):
            holder = left_of(game, game.seat, places)
            if holder != seat:
                redeal_hand(game, holder)
    game.circle = deal(game, game.stock, count(game.circle))
    game.stock ^= game.circle
