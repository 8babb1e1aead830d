"""Casual players of Shamus: they overlook cards, misjudge moves, and forget what the others played and took."""

from cardcoop_agents.mistakes import Mind, rethink, slips, slips_among
from cardcoop_agents.teams.shamus.facts import after_meld, holding_of
from cardcoop_agents.teams.shamus.scripted import DRAWING, Weights, best_move
from cardcoop_env.authoring import Row, legal_among, local_ints, members, read_bits, rule
from cardcoop_env.declare.game import MOVE_WORDS
from cardcoop_env.games.shamus.observation import Observation
from cardcoop_env.games.shamus.rules import CARD, RUMMY_DRAW, RUMMY_MELD, RUN, SET, UNO_TURN

DEFAULT_SKILL = 0.82
OVERLOOKING, FORGETTING = 0.1, 0.6  # the chances at a skill of 0

# Topics, after those that `best_move` misjudges.
A_CARD = DRAWING + 1
A_TAKEN_CARD = A_CARD + 52
A_SUIT = A_TAKEN_CARD + 52


@rule
def forget(seen: Observation, mind: Mind) -> None:
    """Forgets taken cards and shown suits. The script reads only the suits of the nearer Uno seat."""
    for card in members(read_bits(seen.taken)):
        if slips(mind, A_TAKEN_CARD + card, FORGETTING):
            seen.taken[card] = 0
    for suit in range(4):
        if slips(mind, A_SUIT + suit, FORGETTING):
            seen.suits_played[0, suit] = seen.suits_drawn_on[0, suit] = 0


@rule
def strike_out(moves: Row, action: int) -> None:
    word, bit = action // 64, action % 64
    moves[word] ^= (moves[word] >> bit & 1) << bit


@rule
def strike_out_overlooked(seen: Observation, moves: Row, mind: Mind) -> None:
    """No seat overlooks the top discard, a card that it has just drawn, or the meld that it took a card for."""
    if seen.phase[UNO_TURN] or seen.phase[RUMMY_DRAW]:
        for card in members(slips_among(mind, A_CARD, legal_among(moves, CARD, 52), OVERLOOKING)):
            if card != seen.top:
                strike_out(moves, CARD + card)
    elif seen.phase[RUMMY_MELD]:
        holding = holding_of(seen)
        missed = slips_among(mind, A_CARD, holding.hand, OVERLOOKING)
        for first in (RUN, SET):
            for card in members(legal_among(moves, first, 52)):
                if missed & ~after_meld(seen, holding, first + card).hand:
                    strike_out(moves, first + card)


@rule
def choose_casually(seen: Observation, legal: Row, weights: Weights, mind: Mind) -> int:
    if seen.phase[UNO_TURN] or seen.phase[RUMMY_DRAW]:
        rethink(mind)
    forget(seen, mind)
    noticed = local_ints(MOVE_WORDS)
    for word in range(MOVE_WORDS):
        noticed[word] = legal[word]
    strike_out_overlooked(seen, noticed, mind)
    return best_move(seen, noticed, weights, mind)
