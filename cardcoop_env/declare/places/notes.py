"""What the seats remember of the cards that they cannot see.

Each card in play is a *token*, which everybody can follow from place to place. For each token, a *mask* is the set of
the cards that it may be. Take a hand of three tokens, and the cards A to E:

    at first                      ABCDE  ABCDE  ABCDE
    the holder shows C            ABDE   ABDE   C         and no token elsewhere may be C
    and announces no A            BDE    BDE    C
    and discards one face down    BCDE   BCDE             the discard is BCDE too, so C is one of these three

A deal fits if it gives each token a different card of its mask. Masks change only by what was seen, so they hold
nothing hidden. In a mask, the copies of a card have their own numbers, which are the note-taker's own bookkeeping.

There is a row of masks for the public, and one for each seat. A seat knows what the public does, and what it sees now.
Only when a seat first has something of its own to remember are the seats' rows filled in, and kept from then on.
"""

from typing import Any

from cardcoop_env.compiler.bits import count, has, lowest, members
from cardcoop_env.compiler.buffers import local_record
from cardcoop_env.compiler.errors import RulesError
from cardcoop_env.compiler.jit import subroutine, trusted
from cardcoop_env.compiler.objects import compiled_class
from cardcoop_env.compiler.records import Array
from cardcoop_env.declare.places import claims
from cardcoop_env.declare.places.table import (
    NONE,
    Table,
    all_seats,
    bit,
    card_at,
    includes,
    insert_into,
    is_public,
    remove_from,
    sees,
    size_of,
    viewers,
    widened,
)

PUBLIC = 0  # seat n's row of masks is n + 1


@trusted
def rows_kept(game: Table) -> int:
    return 1 + game.players if game._private_notes else 1


@trusted
def row_of(game: Table, seat: int) -> int:
    return 1 + seat if game._private_notes else PUBLIC


@trusted
def is_among(game: Table, row: int, seats: int) -> bool:
    return seats == all_seats(game) if row == PUBLIC else has(seats, row - 1)


@trusted
def token_at(game: Table, place: int, index: int) -> int:
    return widened(game._tokens[game._START[place] + index])


@trusted
def is_followed(game: Table, place: int) -> bool:
    """Whether a place's tokens lie as its cards do. Otherwise nobody can tell which of them leaves."""
    return game._KEEPS_ORDER[place] != 0 or is_public(game, place)


@trusted
def certain_card(game: Table, row: int, token: int) -> int:
    """The card that a token must be, or `NONE`."""
    card = NONE
    for word in range(game._WORDS):
        if game._masks[row, token, word]:
            card = game._FIRST_COPY[64 * word + lowest(game._masks[row, token, word])]
    if card == NONE:
        return NONE
    others = 0
    for word in range(game._WORDS):
        others |= game._masks[row, token, word] & ~game._COPIES[card, word]
    return NONE if others else card


@subroutine
def mix(game: Table, row: int, place: int) -> None:
    """Each token of a place may now be what any of them could."""
    for word in range(game._WORDS):
        union = 0
        for index in range(size_of(game, place)):
            union |= game._masks[row, token_at(game, place, index), word]
        for index in range(size_of(game, place)):
            game._masks[row, token_at(game, place, index), word] = union


@trusted
def swap_masks(game: Table, row: int, token: int, other: int) -> None:
    for word in range(game._WORDS):
        kept = game._masks[row, token, word]
        game._masks[row, token, word] = game._masks[row, other, word]
        game._masks[row, other, word] = kept


@trusted
def _doubt(game: Table, row: int, token: int, card: int) -> int:
    """0 if the token must be the card, -1 if it cannot be, and otherwise the size of its mask."""
    copies = size = 0
    for word in range(game._WORDS):
        copies += count(game._masks[row, token, word] & game._COPIES[card, word])
        size += count(game._masks[row, token, word])
    return -1 if copies == 0 else 0 if copies == size else size


@subroutine
def _identify(game: Table, row: int, place: int, start: int, stop: int, card: int, index: int) -> None:
    """Notes that one of a place's tokens from `start` to `stop` is the card, and makes that the one at `index`.

    If several could be, the narrowest is taken. The others inherit its mask, so that no possible deal is ruled out.
    """
    chosen, least = NONE, game._CARDS + 1
    for at in range(start, stop):
        doubt = _doubt(game, row, token_at(game, place, at), card)
        if 0 <= doubt < least:
            chosen, least = token_at(game, place, at), doubt
    if chosen == NONE:  # only the public's row can be so, in a sample that was drawn by a seat's
        return
    candidates = local_record(game._SET).words
    for at in range(start, stop):
        token = token_at(game, place, at)
        if token == chosen or (least > 0 and _doubt(game, row, token, card) > 0):
            for word in range(game._WORDS):
                candidates[word] |= game._masks[row, token, word] & game._COPIES[card, word]
                game._masks[row, token, word] |= game._masks[row, chosen, word]
    copy = card if game._NO_COPIES else _choose_copy(game, row, candidates)
    for token in range(game._CARDS):
        game._masks[row, token, copy >> 6] &= ~bit(copy)
    for word in range(game._WORDS):
        game._masks[row, chosen, word] = bit(copy) if word == copy >> 6 else 0
    swap_masks(game, row, chosen, token_at(game, place, index))


@trusted
def _choose_copy(game: Table, row: int, candidates: Array) -> int:
    """The copy that the fewest tokens may be. Those may then be any of the other candidates instead."""
    chosen, fewest = NONE, game._CARDS + 1
    for word in range(game._WORDS):
        for member in members(candidates[word]):
            tokens = 0
            for token in range(game._CARDS):
                tokens += has(game._masks[row, token, word], member)
            if tokens < fewest:
                chosen, fewest = 64 * word + member, tokens
    for token in range(game._CARDS):
        if includes(game._masks[row, token], chosen):
            for word in range(game._WORDS):
                game._masks[row, token, word] |= candidates[word]
    return chosen


@trusted
def learn(game: Table, row: int, place: int, index: int, card: int) -> None:
    """Notes that the token at `index` is the card or, where tokens are not followed, that some token is."""
    followed = is_followed(game, place)
    _identify(game, row, place, index if followed else 0, index + 1 if followed else size_of(game, place), card, index)


@subroutine
def look_at(game: Table, row: int, place: int) -> None:
    size = size_of(game, place)
    for index in range(size):
        stop = index + 1 if is_followed(game, place) else size
        _identify(game, row, place, index, stop, card_at(game, place, index), index)


@subroutine
def look_around(game: Table, seat: int) -> None:
    """Adds to a seat's row all that it sees."""
    for place in range(game._PLACES):
        if sees(game, seat, place) and not game._IS_MARKS[place]:
            look_at(game, 1 + seat, place)


@subroutine
def _keep_private_notes(game: Table) -> None:
    if not game._private_notes:
        game._private_notes = 1
        for seat in range(game.players):
            for token in range(game._CARDS):
                for word in range(game._WORDS):
                    game._masks[1 + seat, token, word] = game._masks[PUBLIC, token, word]
            look_around(game, seat)


@compiled_class("game")
class Notes:
    """Keeps the masks up to date. `game._notes` is one, or a `NoNotes`."""

    def __init__(self, game: Table) -> None:
        self.game = game

    @subroutine
    def bring_in(self, place: int, start: int, cards: Array) -> None:
        """The set of `cards` has come into the game, shuffled, and lies in a place from `start` up."""
        game = self.game
        if not game._NO_COPIES:  # what a seat sees does not say which copies are left, so each keeps its own account
            game._private_notes = 1
        in_play = 0
        for other in range(game._PLACES):
            in_play += 0 if game._IS_MARKS[other] else size_of(game, other)
        first = in_play - size_of(game, place)
        for index in range(start, size_of(game, place)):
            game._tokens[game._START[place] + index] = first + index
        for row in range(rows_kept(game)):
            for word in range(game._WORDS):
                for token in range(first + start, in_play):
                    game._masks[row, token, word] = cards[word]

    @subroutine
    def before_move(self, place: int, index: int, card: int, to: int, at: int, witnesses: int) -> None:
        """The card at `index` of a place is about to go to index `at` of another, in sight of the `witnesses`."""
        game = self.game
        followed, public = is_followed(game, place), witnesses == all_seats(game)
        if not public and witnesses & ~viewers(game, to):
            _keep_private_notes(game)
        index = index if followed else size_of(game, place) - 1
        if not is_public(game, place):
            for row in range(rows_kept(game)):
                if is_among(game, row, witnesses):
                    learn(game, row, place, index, card)
                elif not followed:
                    mix(game, row, place)
        claims.after_move(game, place, to, card if public else NONE)
        token, size = token_at(game, place, index), size_of(game, to) - (to == place)
        remove_from(game._tokens, game._START[place], size_of(game, place), index)
        insert_into(game._tokens, game._START[to], size, at if is_followed(game, to) else size, token)
        game._seen_by[token] = game._seen_by[token] | witnesses if game._KEEPS_ORDER[to] else 0

    @trusted
    def shuffled(self, place: int) -> None:
        for row in range(rows_kept(self.game)):
            mix(self.game, row, place)
        for index in range(size_of(self.game, place)):
            self.game._seen_by[token_at(self.game, place, index)] = 0

    @subroutine
    def shown(self, place: int, index: int, seats: int) -> None:
        """These seats are shown the card at an index, or with `NONE` the whole place."""
        game = self.game
        if seats != all_seats(game):
            _keep_private_notes(game)
        for row in range(rows_kept(game)):
            if is_among(game, row, seats) and index == NONE:
                look_at(game, row, place)
            elif is_among(game, row, seats):  # where tokens are not followed, the index would give the hand away
                learn(game, row, place, index if is_followed(game, place) else 0, card_at(game, place, index))
        for at in range(size_of(game, place) if game._KEEPS_ORDER[place] else 0):
            if index == NONE or at == index:
                game._seen_by[token_at(game, place, at)] |= seats

    @subroutine
    def sorted_out(self, place: int, cards: Array) -> None:
        """Everybody learns which of a place's cards are in a set."""
        game = self.game
        for index in range(size_of(game, place)):
            inside, token = includes(cards, card_at(game, place, index)), token_at(game, place, index)
            for row in range(rows_kept(game)):
                for word in range(game._WORDS):
                    game._masks[row, token, word] &= cards[word] if inside else ~cards[word]

    @trusted
    def claimed(self, place: int, cards: Array, least: int, most: int) -> None:
        claims.add(self.game, place, cards, least, most)

    @trusted
    def known_card(self, seat: int, place: int, index: int) -> int:
        """The card that a seat knows one of a place's tokens to be, or `NONE`."""
        return certain_card(self.game, row_of(self.game, seat), token_at(self.game, place, index))


@compiled_class("game")
class NoNotes:
    """For a game in which no card that was seen is ever hidden again. Its record is much smaller."""

    def __init__(self, game: Table) -> None:
        self.game = game

    @trusted
    def bring_in(self, place: int, start: int, cards: Any) -> None:
        pass

    @trusted
    def before_move(self, place: int, index: int, card: int, to: int, at: int, witnesses: int) -> None:
        if witnesses & ~viewers(self.game, to):
            raise RulesError("a card was hidden again in a game that takes no notes; write the place as `game.name`")

    @trusted
    def shuffled(self, place: int) -> None:
        pass

    @trusted
    def known_card(self, seat: int, place: int, index: int) -> int:
        return NONE
