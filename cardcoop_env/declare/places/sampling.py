"""Deals the cards that a seat cannot see, uniformly among the ways that give each *spot* a card of its mask.

Spots with the same mask form a group, and the narrowest group is dealt first. How many cards a group can choose from
depends on what the earlier ones took, which would favour some deals. So each draw is made from a fixed number of
lots, at least as many as there can be cards, and a blank lot fails the attempt. Every deal that fits then has the same
chance. Where masks are nested or apart, there are no blanks.
"""

from typing import Annotated, Any

import numpy as np

from cardcoop_env.compiler.bits import count, lowest, members
from cardcoop_env.compiler.buffers import local_record
from cardcoop_env.compiler.jit import subroutine, trusted
from cardcoop_env.compiler.lists import local_list
from cardcoop_env.compiler.records import Array, Int, Row, dtype_of
from cardcoop_env.declare.places.table import NONE, Table, bit, includes, put_in, sees, size_of, sorted_index, widened
from cardcoop_env.declare.streams import below


class Deal:
    """Scratch space. The spots are the cards that the seat does not see, in the order of their places."""

    spots: int
    cards: Row  # by spot: the copy that it is dealt
    masks: Array
    group: Row  # by spot: the first spot of its group, or NONE if its card is certain
    open_cards: Array  # the set of the cards that the groups share
    groups: int
    leaders: Row  # by group, in the order of dealing: its first spot
    sizes: Row
    lots: Row


def scratch_dtypes(cards: int, words: int) -> dict[str, np.dtype[Any]]:
    """The constants `_DEAL` and `_SET`."""
    one_set = Annotated[Row, "i8", words]
    deal = {"spots": Int, "groups": Int, "masks": Annotated[Row, "i8", (cards, words)], "open_cards": one_set}
    deal |= dict.fromkeys(["cards", "group", "leaders", "sizes", "lots"], Annotated[Row, "i2", cards])
    records = {"_DEAL": deal, "_SET": {"words": one_set}}
    return {name: dtype_of(type(name, (), {"__annotations__": fields})) for name, fields in records.items()}


@trusted
def _size(game: Table, deal: Deal, spot: int) -> int:
    return sum(count(deal.masks[spot, word]) for word in range(game._WORDS))


@trusted
def _settle_certain(game: Table, deal: Deal) -> None:
    """Deals each spot that has one card to choose from, and takes those out of the other masks."""
    taken = local_record(game._SET).words
    for spot in range(deal.spots):
        certain = _size(game, deal, spot) == 1
        deal.group[spot] = NONE if certain else spot
        for word in range(game._WORDS):
            if certain and deal.masks[spot, word]:
                deal.cards[spot] = 64 * word + lowest(deal.masks[spot, word])
                taken[word] |= deal.masks[spot, word]
    for spot in range(deal.spots):
        for word in range(0 if deal.group[spot] == NONE else game._WORDS):
            deal.masks[spot, word] &= ~taken[word]
            deal.open_cards[word] |= deal.masks[spot, word]


@trusted
def _join_group(game: Table, deal: Deal, spot: int) -> None:
    for group in range(deal.groups):
        leader = deal.leaders[group]
        if all(deal.masks[leader, word] == deal.masks[spot, word] for word in range(game._WORDS)):
            deal.group[spot] = leader
            deal.sizes[group] += 1
            return
    group = deal.groups
    while group > 0 and _size(game, deal, deal.leaders[group - 1]) > _size(game, deal, spot):
        deal.leaders[group], deal.sizes[group] = deal.leaders[group - 1], deal.sizes[group - 1]
        group -= 1
    deal.leaders[group], deal.sizes[group] = spot, 1
    deal.groups += 1


@trusted
def _most_left(game: Table, deal: Deal, group: int) -> int:
    """The most cards of a group's mask that the earlier groups can leave."""
    own, elsewhere = deal.masks[deal.leaders[group]], local_record(game._SET).words
    each = together = 0  # what they must take from it, judged one by one and as a whole
    for earlier in range(group):
        outside = 0
        for word in range(game._WORDS):
            cards = deal.masks[deal.leaders[earlier], word] & ~own[word]
            outside += count(cards)
            together -= count(cards & ~elsewhere[word])
            elsewhere[word] |= cards
        each += max(0, deal.sizes[earlier] - outside)
        together += deal.sizes[earlier]
    return _size(game, deal, deal.leaders[group]) - max(each, together)


@subroutine
def prepare(game: Table, deal: Deal) -> None:
    """Forms the groups, once the spots have their masks."""
    _settle_certain(game, deal)
    for spot in range(deal.spots):
        if deal.group[spot] != NONE:
            _join_group(game, deal, spot)
    for group in range(deal.groups):
        deal.lots[group] = _most_left(game, deal, group)


@trusted
def _list(game: Table, words: Array, taken: Array, cards: Array) -> int:
    length = 0
    for word in range(game._WORDS):
        for member in members(words[word] & ~taken[word]):
            cards[length] = 64 * word + member
            length += 1
    return length


@subroutine
def attempt(game: Table, deal: Deal) -> bool:
    """Tries once to deal every group, and says whether it did."""
    taken, cards = local_record(game._SET).words, local_list()
    for group in range(deal.groups):
        leader, lots = deal.leaders[group], widened(deal.lots[group])
        left = _list(game, deal.masks[leader], taken, cards)
        for spot in range(leader, deal.spots):
            if deal.group[spot] == leader:
                lot = below(game, lots)
                if lot >= left:
                    return False
                card, left, lots = cards[lot], left - 1, lots - 1
                deal.cards[spot], cards[lot] = card, cards[left]
                taken[card >> 6] |= bit(card)
    return True


@subroutine
def deal_anyhow(game: Table, deal: Deal) -> None:
    """Deals the groups' cards with no regard to the masks."""
    cards = local_list()
    left = _list(game, deal.open_cards, local_record(game._SET).words, cards)
    for spot in range(deal.spots):
        if deal.group[spot] != NONE:
            lot, left = below(game, left), left - 1
            deal.cards[spot], cards[lot] = cards[lot], cards[left]


@trusted
def is_misdealt(deal: Deal, spot: int) -> int:
    return 0 if includes(deal.masks[spot], deal.cards[spot]) else 1


@subroutine
def lay_out(game: Table, seat: int, deal: Deal) -> None:
    """Puts the dealt cards in their places."""
    spot = 0
    for place in range(game._PLACES):
        if not sees(game, seat, place):
            size, game._sizes[place] = size_of(game, place), 0
            for word in range(game._WORDS):
                game._sets[place, word] = 0
            for index in range(size):
                card = game._FIRST_COPY[deal.cards[spot + index]]
                put_in(game, place, index if game._KEEPS_ORDER[place] else sorted_index(game, place, card), card)
            spot += size
