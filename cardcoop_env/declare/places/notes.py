"""What the seats remember of the cards that they cannot see.

Each card in a hidden place is a *token*, which everybody can follow from place to place. For each token, a *mask* is
the set of the cards that it may be. Take a hand of three tokens, and the cards A to E:

    at first                      ABCDE  ABCDE  ABCDE
    the holder shows C            ABDE   ABDE   C         and no token elsewhere may be C
    and announces no A            BDE    BDE    C
    and discards one face down    BCDE   BCDE             the discard is BCDE too, so C is one of these three

A deal fits if it gives each token a different card of its mask. Masks change only by what was seen, so they hold
nothing hidden. In a mask, the copies of a card have their own numbers, which are the note-taker's own bookkeeping.

There is a row of masks for the public, and one for each seat. A seat knows what the public does, and what it sees now.
Only when a seat first has something of its own to remember are the seats' rows filled in, and kept from then on.

In a place that keeps an order, the tokens lie as the cards do. In any other, nobody can tell which of them leaves.
"""

from typing import Any

from cardcoop_env.compiler.bits import count, has, lowest, members
from cardcoop_env.compiler.buffers import local_record
from cardcoop_env.compiler.errors import RulesError
from cardcoop_env.compiler.jit import compiled_form, subroutine, trusted
from cardcoop_env.compiler.objects import compiled_class
from cardcoop_env.compiler.records import Array
from cardcoop_env.declare.places import claims
from cardcoop_env.declare.places.table import (
    NONE,
    Table,
    all_seats,
    bit,
    card_at,
    count_among,
    includes,
    insert_into,
    listed_at,
    remove_from,
    sees,
    size_of,
    unsigned,
    viewers,
    widened,
)

UNFORESEEN = "a card was hidden by a call that cardcoop did not find; call `move`, `draw` and `show` by those names"
PUBLIC = 0  # seat n's row of masks is n + 1
# After each step, a place's masks are summed up for observations: the cards known to be in it, those that it may hold
# besides, and those of its claims.
KNOWN, POSSIBLE, CLAIMED, SUMMARIES = range(4)


@trusted
def keeps_private_notes(game: Table) -> bool:
    return game._NOTE_ROWS > 1 and game._private_notes != 0


@trusted
def rows_kept(game: Table) -> int:
    return 1 + game.players if keeps_private_notes(game) else 1


@trusted
def row_of(game: Table, seat: int) -> int:
    return 1 + seat if keeps_private_notes(game) else PUBLIC


@trusted
def is_among(game: Table, row: int, seats: int) -> bool:
    return seats == all_seats(game) if row == PUBLIC else has(seats, row - 1)


@trusted
def token_at(game: Table, place: int, index: int) -> int:
    return widened(game._tokens[unsigned(game._TOKEN_START[unsigned(place)] + index)])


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
def _doubt(game: Table, row: int, token: int, card: int) -> int:
    """0 if the token must be the card, -1 if it cannot be, and otherwise the size of its mask."""
    copies = size = 0
    for word in range(game._WORDS):
        copies += count(game._masks[row, token, word] & game._COPIES[card, word])
        size += count(game._masks[row, token, word])
    return -1 if copies == 0 else 0 if copies == size else size


@subroutine
def _narrowest(game: Table, row: int, place: int, start: int, stop: int, card: int, copies: Array) -> int:
    """Of several tokens that may be the card, the one to take for it. Adds the copies that it may be to a set.

    The others inherit its mask, so that no possible deal is ruled out.
    """
    chosen, least = NONE, game._CARDS + 1
    for at in range(start, stop):
        doubt = _doubt(game, row, token_at(game, place, at), card)
        if 0 <= doubt < least:
            chosen, least = token_at(game, place, at), doubt
    for at in range(start, stop if least else start):
        token = token_at(game, place, at)
        for word in range(game._WORDS if _doubt(game, row, token, card) > 0 else 0):
            copies[word] |= game._masks[row, token, word] & game._COPIES[card, word]
            game._masks[row, token, word] |= game._masks[row, chosen, word]
    return chosen


@subroutine
def _identify(game: Table, row: int, place: int, start: int, stop: int, card: int, index: int) -> None:
    """Notes that one of a place's tokens from `start` to `stop` is the card, and makes that the one at `index`."""
    masks, alike, chosen, differences = game._masks[unsigned(row)], game._COPIES[unsigned(card)], NONE, 0
    for word in range(game._WORDS):
        union, common = 0, -1
        for at in range(start, stop):
            token = token_at(game, place, at)
            fits = -1 if sum(masks[token, part] & alike[part] != 0 for part in range(game._WORDS)) else 0
            union, common = union | masks[token, word] & fits, common & (masks[token, word] | ~fits)
            chosen = token if fits else chosen
        differences |= union ^ common
    if chosen == NONE:  # only the public's row can be so, in a sample that was drawn by a seat's
        return
    copies = local_record(game._SET).words
    if differences:
        chosen = _narrowest(game, row, place, start, stop, card, copies)
    for word in range(game._WORDS):
        copies[word] |= masks[chosen, word] & game._COPIES[card, word]
    copy = card if game._NO_COPIES else _choose_copy(game, row, copies)
    for word in range(game._WORDS):
        alone = bit(copy) if word == copy >> 6 else 0
        for token in range(game._tokens_made):
            masks[token, word] &= ~alone
        for other in range(game._HIDDEN):
            game._summaries[row, other, POSSIBLE, word] &= ~alone
        masks[chosen, word] = masks[token_at(game, place, index), word]
        masks[token_at(game, place, index), word] = alone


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
    """Notes that the token at `index` is the card or, in a place with no order, that some token is."""
    start, stop = (index, index + 1) if game._KEEPS_ORDER[place] else (0, size_of(game, place))
    _identify(game, row, place, start, stop, card, index)


@subroutine
def _look_at(game: Table, row: int, place: int) -> None:
    for index in range(size_of(game, place)):
        stop = index + 1 if game._KEEPS_ORDER[place] else size_of(game, place)
        _identify(game, row, place, index, stop, card_at(game, place, index), index)


@trusted
def look_around(game: Table, seat: int) -> None:
    """Adds to a seat's row all that it sees."""
    for place in range(game._HIDDEN):
        if sees(game, seat, place):
            _look_at(game, 1 + seat, place)


def _is_single(bits: int) -> bool:
    return count(bits) <= 1


@compiled_form(_is_single)
def _compiled_is_single(bits: int) -> bool:
    return bits & (bits - 1) == 0


@subroutine
def summarise(game: Table, row: int, place: int) -> None:
    summary = game._summaries[row, place]
    for word in range(game._WORDS):
        known = possible = claimed = 0
        for index in range(size_of(game, place)):
            token = token_at(game, place, index)
            mask = game._masks[row, token, word]
            is_known = (
                _is_single(mask) if game._WORDS == 1 and game._NO_COPIES else certain_card(game, row, token) != NONE
            )
            known |= mask if is_known else 0
            possible |= 0 if is_known else mask
        for claim in range(game._claims):
            terms = game._claim_terms[claim]
            claimed |= game._claim_sets[claim, word] * ((terms[claims.PLACE] == place) & (terms[claims.LEAST] > 0))
        summary[KNOWN, word], summary[POSSIBLE, word], summary[CLAIMED, word] = known, possible, claimed


@subroutine
def _keep_private_notes(game: Table) -> None:
    if game._NOTE_ROWS == 1:
        raise RulesError(UNFORESEEN)
    if not game._private_notes:
        game._private_notes, game._changed = 1, -1
        for seat in range(game.players):
            for token in range(game._CARDS):
                for word in range(game._WORDS):
                    game._masks[1 + seat, token, word] = game._masks[PUBLIC, token, word]
            look_around(game, seat)


@trusted
def _new_token(game: Table) -> int:
    """The pool lists the unused tokens after the used ones. Each is stored against its index, so that zeros will do."""
    game._tokens_used += 1
    game._tokens_made = max(game._tokens_made, game._tokens_used)
    return widened(game._pool[game._tokens_used - 1]) ^ (game._tokens_used - 1)


@subroutine
def _hide(game: Table, card: int) -> int:
    """A token for a card that leaves a public place."""
    token = _new_token(game)
    for row in range(rows_kept(game)):
        copy = card
        while not game._NO_COPIES and game._NEXT_COPY[copy] != NONE:
            if not any(includes(game._masks[row, other], copy) for other in range(game._CARDS)):
                break
            copy = game._NEXT_COPY[copy]
        game._masks[row, token, copy >> 6] = bit(copy)
    return token


@trusted
def _retire(game: Table, token: int) -> None:
    for row in range(rows_kept(game)):
        for word in range(game._WORDS):
            game._masks[row, token, word] = 0
    game._tokens_used -= 1
    game._pool[game._tokens_used], game._seen_by[token] = token ^ game._tokens_used, 0


@subroutine
def _watch(game: Table, place: int, index: int, card: int, to: int, witnesses: int, alone: bool) -> None:
    """Notes what each row learns, or can no longer tell, as a card leaves a hidden place."""
    if witnesses != all_seats(game) and witnesses & ~viewers(game, to):
        _keep_private_notes(game)
    for row in range(rows_kept(game)):
        if is_among(game, row, witnesses):
            learn(game, row, place, index, card)
        elif alone and not game._KEEPS_ORDER[place]:
            mix(game, row, place)


@trusted
def _touch(game: Table, place: int) -> None:
    game._changed |= bit(place)  # two places may share a bit, which only costs a summary


@compiled_class("game")
class Notes:
    """Keeps the masks up to date. `game._notes` is one, or a `NoNotes`. Rules tell it only of hidden places."""

    def __init__(self, game: Table) -> None:
        self.game = game

    @subroutine
    def bring_in(self, place: int, start: int, cards: Array) -> None:
        """The set of `cards` has come into the game, shuffled, and lies in a place from `start` up."""
        game = self.game
        if not game._NO_COPIES:
            game._private_notes = 1
        for index in range(start, size_of(game, place)):
            token = game._tokens[game._TOKEN_START[place] + index] = _new_token(game)
            for row in range(rows_kept(game)):
                for word in range(game._WORDS):
                    game._masks[row, token, word] = cards[word]
        _touch(game, place)

    @trusted
    def before_move(self, source: Any, index: int, card: int, to: Any, at: int, witnesses: int, alone: bool) -> None:
        """The card at `index` of a `Place` is about to go to index `at` of another, in sight of the `witnesses`.

        It is not `alone` if all the others follow it, so that it does not matter which token it is.
        """
        game, public = self.game, witnesses == all_seats(self.game)
        if source.is_hidden:
            index = index if source.keeps_order else len(source) - 1
            # The usual draw needs no note: whoever sees the card goes on seeing it.
            if public or keeps_private_notes(game) or not source.keeps_order or witnesses & ~viewers(game, to.number):
                _watch(game, source.number, index, card, to.number, witnesses, alone)
            token = token_at(game, source.number, index)
            remove_from(game._tokens, game._TOKEN_START[source.number], len(source), index)
            _touch(game, source.number)
        else:
            token = _hide(game, card)
        if game._claims:
            claims.after_move(game, source.number, to.number, card if public else NONE)
        if to.is_hidden:
            size = len(to) - (to.number == source.number)
            insert_into(game._tokens, game._TOKEN_START[to.number], size, at if to.keeps_order else size, token)
            game._seen_by[token] = game._seen_by[token] | witnesses if to.keeps_order else 0
            _touch(game, to.number)
        else:
            _retire(game, token)

    @subroutine
    def shuffled(self, place: int) -> None:
        for row in range(rows_kept(self.game)):
            mix(self.game, row, place)
        for index in range(size_of(self.game, place)):
            self.game._seen_by[token_at(self.game, place, index)] = 0
        _touch(self.game, place)

    @subroutine
    def shown(self, place: int, index: int, card: int, seats: int) -> None:
        """These seats are shown a card, which lies at `index` if there is an order. `NONE` is the whole place."""
        game = self.game
        if seats != all_seats(game):
            _keep_private_notes(game)
        for row in range(rows_kept(game)):
            if is_among(game, row, seats) and card == NONE:
                _look_at(game, row, place)
            elif is_among(game, row, seats):
                learn(game, row, place, index, card)
        for at in range(size_of(game, place) if game._KEEPS_ORDER[place] else 0):
            if card == NONE or at == index:
                game._seen_by[token_at(game, place, at)] |= seats
        _touch(game, place)

    @subroutine
    def sorted_out(self, place: int, cards: Array) -> None:
        """Everybody learns which of a place's cards are in a set. With no order, that must be all or none."""
        game, inside = self.game, count_among(self.game, place, cards) > 0
        for row in range(rows_kept(game)):
            for index in range(size_of(game, place)):
                inside = includes(cards, listed_at(game, place, index)) if game._KEEPS_ORDER[place] else inside
                for word in range(game._WORDS):
                    game._masks[row, token_at(game, place, index), word] &= cards[word] if inside else ~cards[word]
        _touch(game, place)

    @trusted
    def claimed(self, place: int, cards: Array, least: int, most: int) -> None:
        claims.add(self.game, place, cards, least, most)
        _touch(self.game, place)

    @trusted
    def sum_up(self) -> None:
        """Brings the summaries up to date, at the end of a step."""
        game = self.game
        for first in members(game._changed):
            for place in range(first, game._HIDDEN, 64):
                for row in range(rows_kept(game)):
                    summarise(game, row, place)
        game._changed = 0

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
    def before_move(self, source: Any, index: int, card: int, to: Any, at: int, witnesses: int, alone: bool) -> None:
        if to.is_hidden and witnesses & ~viewers(self.game, to.number):
            raise RulesError(UNFORESEEN)

    @trusted
    def shuffled(self, place: int) -> None:
        pass

    @trusted
    def sum_up(self) -> None:
        pass

    @trusted
    def known_card(self, seat: int, place: int, index: int) -> int:
        return NONE
