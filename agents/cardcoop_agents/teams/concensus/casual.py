"""A casual Concensus team: it forgets gathered cards and shown voids, overlooks cards, and misjudges bids and plays."""

from cardcoop_agents.mistakes import Mind, rethink, slips_among
from cardcoop_agents.teams.concensus.scripted import Weights, choose_among
from cardcoop_env.authoring import NO_CARD, Int, Row, lowest, read_bits, rule, suit_of, write_bits
from cardcoop_env.games.concensus.knowledge import void_of
from cardcoop_env.games.concensus.observation import Observation
from cardcoop_env.games.concensus.rules import BID, CARD, DECK_SIZE, MAX_HAND

DEFAULT_SKILL = 0.44

# Chances at a skill of 0, each time that the seat plays a card.
FORGETTING, OVERLOOKING = 0.6, 0.2

# Topics, after those of the moves.
OVERLOOKED_CARD = BID + MAX_HAND + 1
FORGOTTEN_CARD = OVERLOOKED_CARD + DECK_SIZE
FORGOTTEN_VOID = FORGOTTEN_CARD + DECK_SIZE


class Memory(Mind):
    upcard: Int  # this and the next two are bit sets, which last for one deal
    forgotten_cards: Int
    forgotten_voids: Int
    last_led_suit: Int


@rule
def cards_in_trick(seen: Observation) -> int:
    cards = 0
    for seat in range(seen.players):
        cards |= 0 if seen.trick[seat] == NO_CARD else 1 << int(seen.trick[seat])
    return cards


@rule
def forget(seen: Observation, mind: Memory) -> None:
    """Takes what is forgotten out of the observation. The upcard and this trick still lie on the table."""
    earlier, voids = read_bits(seen.gone) & ~cards_in_trick(seen), read_bits(seen.voids)
    if seen.tricks_left == seen.deal_size:  # the first trick, to which every seat plays
        mind.upcard, mind.forgotten_cards, mind.forgotten_voids = earlier, 0, 0
        return
    mind.forgotten_cards |= slips_among(mind, FORGOTTEN_CARD, earlier & ~mind.upcard, FORGETTING)
    for seat in range(seen.players):
        if suit_of(int(seen.last_trick[seat])) != mind.last_led_suit:  # the seat has just shown its void again
            mind.forgotten_voids &= ~(1 << void_of(seat, mind.last_led_suit))
    mind.forgotten_voids |= slips_among(mind, FORGOTTEN_VOID, voids, FORGETTING)
    write_bits(seen.gone, read_bits(seen.gone) & ~mind.forgotten_cards)
    write_bits(seen.voids, voids & ~mind.forgotten_voids)


@rule
def noticed_among(moves: int, mind: Memory) -> int:
    noticed = moves & ~slips_among(mind, OVERLOOKED_CARD - CARD, moves, OVERLOOKING)
    return noticed if noticed else moves


@rule
def choose_casually(seen: Observation, legal: Row, weights: Weights, mind: Memory) -> int:
    rethink(mind)
    if legal[0] >> BID:
        return choose_among(seen, legal[0], weights, mind)
    forget(seen, mind)
    move, led_suit = choose_among(seen, noticed_among(legal[0], mind), weights, mind), read_bits(seen.led_suit)
    mind.last_led_suit = lowest(led_suit) if led_suit else suit_of(move - CARD)
    return move
