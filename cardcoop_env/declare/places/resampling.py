"""The `resample` that follows from a game's places.

A sample must fit the seat's masks, the public claims, and the way that the game goes on or has ended. Deals are drawn
until one does, which is exactly uniform. If they are very rare, a Metropolis walk finds one instead: it swaps two cards
at a time, and favours swaps that break less. All deals that break nothing are equally likely on that walk too.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from cardcoop_env.compiler.bits import has, members
from cardcoop_env.compiler.buffers import local_ints, local_record
from cardcoop_env.compiler.errors import RulesError
from cardcoop_env.compiler.jit import rule, subroutine, trusted
from cardcoop_env.compiler.records import Array
from cardcoop_env.declare.game import PLAYING, TRUNCATED, clear_moves, count_moves, scale
from cardcoop_env.declare.places import claims, notes, sampling
from cardcoop_env.declare.places.notes import PUBLIC, certain_card, token_at
from cardcoop_env.declare.places.observation import counter_access
from cardcoop_env.declare.places.plan import Plan, Tally
from cardcoop_env.declare.places.sampling import Deal
from cardcoop_env.declare.places.table import (
    FORGOTTEN,
    NONE,
    Table,
    add_copy,
    all_seats,
    card_at,
    sees,
    size_of,
    viewers,
)
from cardcoop_env.declare.streams import below, branch, random_bits

ATTEMPTS = 2000
WALKS, SWAPS_PER_SPOT = 10_000, 100
Redraw = Callable[..., None]


@trusted
def _hidden_from(game: Table, seats: int, words: Array) -> int:
    """Makes the set of the cards in the hidden places that none of these seats sees, and says how many they are."""
    total = 0
    for place in range(game._HIDDEN):
        if not viewers(game, place) & seats:
            total += size_of(game, place)
            for word in range(game._WORDS):
                words[word] |= game._sets[place, word] if game._NO_COPIES else 0
                for member in members(0 if game._NO_COPIES else game._sets[place, word]):
                    add_copy(game, words, game._FIRST_COPY[64 * word + member])
    return total


@trusted
def _spots_without_notes(game: Table, seat: int, deal: Deal) -> None:
    unseen = local_record(game._SET).words
    deal.spots = _hidden_from(game, 1 << seat, unseen)
    for spot in range(deal.spots):
        _copy_set(game, deal.masks[spot], unseen)


@subroutine
def _spots_by_notes(game: Table, seat: int, deal: Deal) -> None:
    _tidy_notes(game, seat, deal.masks)
    unseen, masks = local_record(game._SET).words, game._masks[notes.row_of(game, seat)]
    _hidden_from(game, 1 << seat, unseen)
    for place in range(game._HIDDEN):
        for index in range(0 if sees(game, seat, place) else size_of(game, place)):
            for word in range(game._WORDS):  # with copies, the seat has a row of its own, which leaves out what it sees
                deal.masks[deal.spots, word] = masks[token_at(game, place, index), word] & (
                    unseen[word] if game._NO_COPIES else -1
                )
            deal.spots += 1


@trusted
def _tidy_notes(game: Table, seat: int, scratch: Array) -> None:
    """Numbers the tokens as they lie, and sorts those of places with no order. The old order could tell of the past."""
    for turn in range(2 if notes.keeps_private_notes(game) else 1):
        masks, token = game._masks[(1 + seat) * turn], 0
        for place in range(game._HIDDEN):
            first = token
            for index in range(size_of(game, place)):
                mask, at = masks[token_at(game, place, index)], token
                while at > first and not game._KEEPS_ORDER[place] and _precedes(game, mask, scratch[at - 1]):
                    _copy_set(game, scratch[at], scratch[at - 1])
                    at -= 1
                _copy_set(game, scratch[at], mask)
                token += 1
        for at in range(game._CARDS):
            for word in range(game._WORDS):
                masks[at, word] = scratch[at, word] if at < token else 0
    token = 0
    for place in range(game._HIDDEN):
        for index in range(size_of(game, place)):
            scratch[token, 0] = game._seen_by[token_at(game, place, index)]
            game._tokens[game._TOKEN_START[place] + index] = token
            token += 1
    for at in range(game._CARDS):
        game._seen_by[at], game._pool[at] = scratch[at, 0] if at < token else 0, 0


@trusted
def _precedes(game: Table, words: Array, other: Array) -> bool:
    for word in range(game._WORDS):
        if words[word] != other[word]:
            return bool(words[word] < other[word])
    return False


@trusted
def _copy_set(game: Table, target: Array, source: Array) -> None:
    for word in range(game._WORDS):
        target[word] = source[word]


@subroutine
def _imagine_notes(game: Table, viewer: int) -> None:
    """Replaces what the other seats remember by what is public, what they see, and the slots that they were shown."""
    for seat in range(game.players if notes.keeps_private_notes(game) else 0):
        if seat != viewer:
            _copy_public_notes(game, 1 + seat)
            notes.look_around(game, seat)
            for place in range(game._HIDDEN):
                for index in range(size_of(game, place) if game._KEEPS_ORDER[place] else 0):
                    if has(game._seen_by[token_at(game, place, index)], seat) and not sees(game, seat, place):
                        notes.learn(game, 1 + seat, place, index, card_at(game, place, index))
            for place in range(game._HIDDEN):
                notes.summarise(game, 1 + seat, place)


@trusted
def _copy_public_notes(game: Table, row: int) -> None:
    """The masks are widened to whole sets of copies, and to the sample's own cards, so that the sample fits them."""
    masks, hidden = game._masks[row], local_record(game._SET).words
    _hidden_from(game, 0, hidden)
    for token in range(game._CARDS):
        _copy_set(game, masks[token], game._masks[PUBLIC, token])
        for word in range(0 if game._NO_COPIES else game._WORDS):
            for member in members(game._masks[PUBLIC, token, word]):
                for other in range(game._WORDS):
                    masks[token, other] |= game._COPIES[64 * word + member, other]
    for place in range(game._HIDDEN):
        shared = local_record(game._SET).words
        for index in range(size_of(game, place)):
            mask, card = masks[token_at(game, place, index)], card_at(game, place, index)
            for word in range(game._WORDS):
                mask[word] = (mask[word] | game._COPIES[card, word] * game._KEEPS_ORDER[place]) & hidden[word]
                shared[word] |= (mask[word] | game._COPIES[card, word]) & hidden[word]
        for index in range(0 if game._KEEPS_ORDER[place] else size_of(game, place)):
            if certain_card(game, row, token_at(game, place, index)) == NONE:
                _copy_set(game, masks[token_at(game, place, index)], shared)


@trusted
def _nothing_to_imagine(game: Table, viewer: int) -> None:
    pass


@trusted
def _no_shortfall(game: Table) -> int:
    return 0


@trusted
def _redraw_nothing(game: Table, seat: int, key: int) -> None:
    pass


def _and_redraw(earlier: Redraw, tally: Tally) -> Redraw:
    """Adds a counter to a rule that draws hidden counters from a key."""
    write, values = counter_access(tally)[1], np.array(tally.values)
    indices, by_seat = np.array(tally.by.numbers if tally.by else [0]), tally.kind.by_seat
    is_private, holds_seat, optional = tally.kind.seen_by == "holder", tally.holds_seat, tally.kind.optional

    @trusted
    def redraw(game: Table, seat: int, key: int) -> None:
        earlier(game, seat, branch(key, 0))
        choices = game.players + optional if holds_seat else len(values)
        for row in range(game.players if by_seat else len(indices)):
            if not (is_private and row == seat):
                write(game, indices[row], values[scale(branch(key, 1 + row), choices)])

    return redraw


def _misfit_rule(legal_moves: Callable[[Any], None], judge: Callable[[Any], None], stuck: int, words: int) -> Any:
    @rule
    def misfit(game: Table) -> int:
        """How far the cards are from making the game go on, or end, as it really does."""
        outcome, winners, seat, legal = game.outcome, game.winners, game.seat, local_ints(words)
        if outcome != PLAYING and not game._judged:
            return 0
        for word in range(words):
            legal[word] = game.legal[word]
        game.outcome, game.winners = PLAYING, 0
        if game._judged:
            game.seat = game._next_seat
            judge(game)
        if game.outcome != PLAYING or outcome == TRUNCATED:
            distance = int(game.outcome != max(outcome, PLAYING) or game.winners != winners)
        else:
            clear_moves(game)
            legal_moves(game)
            moves = count_moves(game.legal, words)
            distance = int(moves == 0) if outcome == PLAYING else moves if outcome == stuck else 1
        game.outcome, game.winners, game.seat = outcome, winners, seat
        for word in range(words):
            game.legal[word] = legal[word]
        return distance

    return misfit


def resample_of(
    plan: Plan, legal_moves: Callable[[Any], None], judge: Callable[[Any], None], stuck: int, words: int, veiled: Array
) -> Callable[[Any, int], None]:
    """The rule `resample`. `words` is the length of the record's `legal`."""
    misfit, attempts = _misfit_rule(legal_moves, judge, stuck, words), ATTEMPTS
    find_spots = _spots_by_notes if plan.takes_notes else _spots_without_notes
    imagine = _imagine_notes if plan.takes_notes else _nothing_to_imagine
    shortfall = claims.shortfall if plan.takes_notes else _no_shortfall
    redraw: Redraw = _redraw_nothing
    for tally in plan.hidden_tallies:
        redraw = _and_redraw(redraw, tally)

    @rule
    def faults(game: Table, seat: int, deal: Deal, key: int) -> int:
        sampling.lay_out(game, seat, deal)
        redraw(game, seat, key)
        return shortfall(game) + int(misfit(game))

    @rule
    def walk(game: Table, seat: int, deal: Deal) -> None:
        sampling.deal_anyhow(game, deal)
        key, found, spots = random_bits(game), 1 << 20, max(deal.spots, 1)
        for number in range(WALKS):
            # A swap that adds a fault is taken once in 2**strictness. That varies from walk to walk, since a lax walk
            # does not hold on to a deal that fits, and a strict one gets stuck.
            strictness = 5 + number % 8
            for _ in range(SWAPS_PER_SPOT * (spots + 10)):
                one, other, new_key = below(game, spots), below(game, spots), random_bits(game)
                if deal.spots == 0 or deal.group[one] == NONE or deal.group[other] == NONE:
                    other = one
                before = sampling.is_misdealt(deal, one) + sampling.is_misdealt(deal, other)
                deal.cards[one], deal.cards[other] = deal.cards[other], deal.cards[one]
                after = sampling.is_misdealt(deal, one) + sampling.is_misdealt(deal, other)
                new_key = new_key if one == other else key
                if _accepts(game, strictness * (after - before)):
                    now = faults(game, seat, deal, new_key)
                    if _accepts(game, strictness * (now - found)):
                        key, found = new_key, now
                        continue
                deal.cards[one], deal.cards[other] = deal.cards[other], deal.cards[one]
            if found == 0 and not any(sampling.is_misdealt(deal, spot) for spot in range(deal.spots)):
                faults(game, seat, deal, key)
                return
        raise RulesError("no deal fits what a seat knows; `judge` and `legal_moves` must change no card or counter")

    @rule
    def resample(game: Table, seat: int) -> None:
        deal = local_record(game._DEAL)
        find_spots(game, seat, deal)
        sampling.prepare(game, deal)
        for _ in range(attempts):
            if sampling.attempt(game, deal) and faults(game, seat, deal, random_bits(game)) == 0:
                break
        else:
            walk(game, seat, deal)
        imagine(game, seat)
        if has(game._blind, seat):
            game._last_action, game._blind = veiled[game._last_action], all_seats(game) | FORGOTTEN

    return resample


@trusted
def _accepts(game: Table, halvings: int) -> bool:
    """True once in 2**halvings."""
    return halvings <= 0 or (halvings < 63 and random_bits(game) & (1 << halvings) - 1 == 0)
