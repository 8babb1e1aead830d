"""Deals the cards that a seat cannot see, uniformly among the ways that give each *spot* a card of its mask.

Spots with the same mask form a group. A group gets every card that no other may have, and draws the rest from those
that it shares, the narrowest group first. How many it can choose from depends on what the earlier ones took, which
would favour some deals. So each draw is made from a fixed number of lots, at least as many as there can be cards, and a
blank lot fails the attempt. Every deal that fits then has the same chance. Where masks are nested or apart, there are
no blanks.
"""

from typing import Annotated, Any

import numpy as np

from cardcoop_env.compiler.bits import count, lowest, members
from cardcoop_env.compiler.buffers import local_record
from cardcoop_env.compiler.jit import subroutine, trusted
from cardcoop_env.compiler.lists import local_list
from cardcoop_env.compiler.records import Array, Int, Row, dtype_of
from cardcoop_env.declare.places.table import (
    NONE,
    Table,
    add_copy,
    bit,
    includes,
    sees,
    size_of,
    widened,
)
from cardcoop_env.declare.streams import below


class Deal:
    """Scratch space. The spots are the cards that the seat does not see, in the order of their places."""

    spots: int
    cards: Row  # by spot: the copy that it is dealt
    masks: Array
    group: Row  # by spot: the first spot of its group, or NONE if its card is certain
    open_cards: Array  # the set of the cards that are not certain
    shared: Array  # those of them that several groups may have
    groups: int
    leaders: Row  # by group, in the order of dealing: its first spot
    sizes: Row
    draws: Row  # how many of its cards are shared ones
    lots: Row


def scratch_dtypes(cards: int, words: int) -> dict[str, np.dtype[Any]]:
    """The constants `_DEAL` and `_SET`."""
    one_set = Annotated[Row, "i8", words]
    deal = {"spots": Int, "groups": Int, "masks": Annotated[Row, "i8", (cards, words)], "open_cards": one_set}
    deal["shared"] = one_set
    deal |= dict.fromkeys(["cards", "group", "leaders", "sizes", "draws", "lots"], Annotated[Row, "i2", cards])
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


@trusted
def _join_group(game: Table, deal: Deal, spot: int) -> None:
    for group in range(deal.groups):
        leader = deal.leaders[group]
        if all(deal.masks[leader, word] == deal.masks[spot, word] for word in range(game._WORDS)):
            deal.group[spot] = leader
            deal.sizes[group] += 1
            return
    deal.leaders[deal.groups], deal.sizes[deal.groups] = spot, 1
    deal.groups += 1
    for word in range(game._WORDS):
        deal.shared[word] |= deal.masks[spot, word] & deal.open_cards[word]
        deal.open_cards[word] |= deal.masks[spot, word]


@trusted
def _choices(game: Table, deal: Deal, group: int) -> int:
    return sum(count(deal.masks[deal.leaders[group], word] & deal.shared[word]) for word in range(game._WORDS))


@trusted
def _most_left(game: Table, deal: Deal, group: int) -> int:
    """The most cards of a group's choices that the earlier groups can leave."""
    own, elsewhere = deal.masks[deal.leaders[group]], local_record(game._SET).words
    each = together = 0  # what they must take from it, judged one by one and as a whole
    for earlier in range(group):
        outside = 0
        for word in range(game._WORDS):
            cards = deal.masks[deal.leaders[earlier], word] & deal.shared[word] & ~own[word]
            outside += count(cards)
            together -= count(cards & ~elsewhere[word])
            elsewhere[word] |= cards
        each += max(0, deal.draws[earlier] - outside)
        together += deal.draws[earlier]
    return _choices(game, deal, group) - max(each, together)


@subroutine
def prepare(game: Table, deal: Deal) -> None:
    """Forms the groups, once the spots have their masks."""
    _settle_certain(game, deal)
    for spot in range(deal.spots):
        if deal.group[spot] != NONE:
            _join_group(game, deal, spot)
    for group in range(1, deal.groups):
        while group > 0 and _choices(game, deal, group - 1) > _choices(game, deal, group):
            for row in deal.leaders, deal.sizes:
                row[group - 1], row[group] = row[group], row[group - 1]
            group -= 1
    for group in range(deal.groups):
        unshared = _size(game, deal, deal.leaders[group]) - _choices(game, deal, group)
        deal.draws[group] = deal.sizes[group] - unshared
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
    gone, own, shared = local_record(game._SET).words, local_list(), local_list()
    for word in range(game._WORDS):
        gone[word] = ~deal.shared[word]
    for group in range(deal.groups):
        leader, lots, draws = deal.leaders[group], widened(deal.lots[group]), widened(deal.draws[group])
        own_left, left = (
            _list(game, deal.masks[leader], deal.shared, own),
            _list(game, deal.masks[leader], gone, shared),
        )
        for spot in range(leader, deal.spots):
            if deal.group[spot] != leader:
                continue
            index = below(game, own_left + draws) if own_left else 0
            if index < own_left:
                own_left -= 1
                deal.cards[spot], own[index] = own[index], own[own_left]
                continue
            lot = below(game, lots)
            if lot >= left:
                return False
            card, left, lots, draws = shared[lot], left - 1, lots - 1, draws - 1
            deal.cards[spot], shared[lot] = card, shared[left]
            gone[card >> 6] |= bit(card)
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
    for place in range(game._HIDDEN):
        if not sees(game, seat, place):
            for word in range(game._WORDS):
                game._sets[place, word] = 0
            for index in range(size_of(game, place)):
                card = game._FIRST_COPY[deal.cards[spot]]
                add_copy(game, game._sets[place], card)
                if game._KEEPS_ORDER[place]:
                    game._cards[game._START[place] + index] = card
                spot += 1
