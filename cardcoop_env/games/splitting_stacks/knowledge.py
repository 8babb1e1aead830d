"""What the seats of Splitting Stacks know of the cards that they gave away, and samples that fit it.

A card is *tracked* by a seat that has given it away and not seen it since. Which hands can hold it depends on the gifts
between the other seats, whose cards the seat did not see. So the record logs every *transfer* of a card (a draw, a play
or a gift), and a sample goes through that log again, choosing a card for each unseen gift.

A branch on the kind of transfer is unpredictable and so slow, which is why most loops treat all kinds alike.
"""

from typing import Annotated

from cardcoop_env.authoring import (
    DECK,
    NO_CARD,
    Int,
    Row,
    below,
    count,
    deal,
    dtype_of,
    has,
    left_of,
    local_ints,
    local_record,
    lowest,
    nth,
    pick,
    places_from,
    random_bits,
    rule,
)
from cardcoop_env.games.common import all_hands
from cardcoop_env.games.splitting_stacks import rules
from cardcoop_env.games.splitting_stacks.rules import CARD, CHOOSING_GIFT, DRAW, MAX_PLAYERS, STACK, Stacks

MAX_TRANSFERS = 5 * 50  # at most 50 cards are not starters; each is drawn, then played, which allows three gifts
OUTSIDE = MAX_PLAYERS  # a source or a target that is no seat's hand: the deck, or the stacks
HOLDERS = OUTSIDE + 1
ALL_SEATS = (1 << MAX_PLAYERS) - 1
# The log has a byte for each transfer, since a batch slows down as its records grow. A draw is `FIRST_DRAW + seat`, a
# play is its card, and a gift is `places * GIFT + card`, for the seat that many places left of whoever played last.
FIRST_DRAW, GIFT = 52, 64
SHORTEST_BACKTRACK, MOST_DOUBLINGS = 4, 6  # the longest backtrack goes back to the deal


class Knowledge(Stacks):
    given: Annotated[Row, "i8", MAX_PLAYERS]  # each seat's gifts that it knows to be with their receivers, or played
    transfers: Int
    log: Annotated[Row, "u1", MAX_TRANSFERS]
    played_by: Annotated[Row, "i1", 52]


class History:
    """The transfers as one seat saw them."""

    source: Annotated[Row, "u1", MAX_TRANSFERS]
    target: Annotated[Row, "u1", MAX_TRANSFERS]
    card: Annotated[Row, "i1", MAX_TRANSFERS]  # NO_CARD for a draw, and for an unseen gift until one is chosen
    unseen: Annotated[Row, "i1", MAX_TRANSFERS]  # whether it is a gift between two other seats
    hand_size: Annotated[Row, "i1", MAX_TRANSFERS]  # the source's, before the transfer
    tracked: Annotated[Row, "i8", MAX_TRANSFERS + 1]  # before each transfer, and after the last
    # For an unseen gift: the cards that could stay with the giver, or go, and still turn up where they did.
    may_stay: Annotated[Row, "i8", MAX_TRANSFERS]
    may_go: Annotated[Row, "i8", MAX_TRANSFERS]


HISTORY = dtype_of(History)


@rule
def step(game: Knowledge, action: int) -> None:
    if action == DRAW:
        append_to_log(game, FIRST_DRAW + game.seat)
    elif game.phase == CHOOSING_GIFT:
        note_gift(game, action - CARD)
    elif action < STACK:
        game.played_by[action - CARD] = game.seat
        append_to_log(game, action - CARD)
    rules.step(game, action)


@rule
def note_gift(game: Knowledge, card: int) -> None:
    """Only the receiver sees which card leaves the giver's hand. The others are no longer sure of any gift in it."""
    for seat in range(MAX_PLAYERS):
        game.given[seat] &= ~(1 << card if seat == game.receiver else game.hands[game.seat])
    game.given[game.seat] |= 1 << card
    append_to_log(game, places_from(game, game.seat, game.receiver) * GIFT + card)


@rule
def append_to_log(game: Knowledge, entry: int) -> None:
    game.log[game.transfers] = entry
    game.transfers += 1


@rule
def read_transfer(game: Knowledge, index: int, last_source: int) -> tuple[int, int, int]:
    """Its source, its target and its card, given the source of the transfer before it. A draw has NO_CARD."""
    places, subject = game.log[index] // GIFT, game.log[index] % GIFT
    player, receiver = game.played_by[min(subject, FIRST_DRAW - 1)], left_of(game, last_source, places)
    source, target, card = player, OUTSIDE, subject
    if subject >= FIRST_DRAW:
        source, target, card = OUTSIDE, subject - FIRST_DRAW, NO_CARD
    return (last_source if places else source), (receiver if places else target), card


@rule
def resample(game: Knowledge, seat: int) -> None:
    if game.open_hands:
        return
    history, held = local_record(HISTORY), local_ints(HOLDERS)
    read_log(game, seat, history)
    look_ahead(game, seat, history)
    route_own_gifts(game, history, held)
    deal_the_rest(game, seat, held)
    name_other_gifts(game, seat, history)
    remember_gifts(game, history)


@rule
def transfer_at(history: History, index: int) -> tuple[int, int, int]:
    return history.source[index], history.target[index], history.card[index]


@rule
def as_set(card: int) -> int:
    return 0 if card == NO_CARD else 1 << card


@rule
def read_log(game: Knowledge, seat: int, history: History) -> None:
    """Copies the log without the cards that the seat did not see. A sample draws on this copy, so it cannot leak."""
    source, tracked, others = 0, 0, ALL_SEATS ^ (1 << seat)
    for index in range(game.transfers):
        source, target, card = read_transfer(game, index, source)
        history.unseen[index] = has(others, source) & has(others, target)
        card = NO_CARD if history.unseen[index] else card
        history.source[index], history.target[index], history.card[index] = source, target, card
        is_own_gift = (source == seat) & (target != OUTSIDE)
        tracked = tracked & ~as_set(card) | is_own_gift * as_set(card)
        history.tracked[index + 1] = tracked


@rule
def look_ahead(game: Knowledge, seat: int, history: History) -> None:
    """Goes back from the end, to find which cards each unseen gift could have been, given where they later showed."""
    sizes, may_hold = local_ints(HOLDERS), local_ints(HOLDERS)
    for other in range(game.players):
        sizes[other], may_hold[other] = count(game.hands[other]), DECK
    sizes[OUTSIDE] = count(DECK & ~all_hands(game.hands))
    for index in range(game.transfers - 1, -1, -1):
        source, target, card = transfer_at(history, index)
        sizes[source] += 1
        sizes[target] -= 1
        history.hand_size[index] = sizes[source]
        may_stay, may_go, shown = may_hold[source], may_hold[target], as_set(card) * (source != seat)
        history.may_stay[index], history.may_go[index] = may_stay, may_go
        for other in range(MAX_PLAYERS):
            may_hold[other] &= ~shown
        may_hold[source] = may_stay | (may_go if history.unseen[index] else shown)


@rule
def route_own_gifts(game: Knowledge, history: History, held: Row) -> None:
    """Chooses for each unseen gift a tracked card or NO_CARD, and leaves in `held` where the tracked cards end.

    The true route is one, and backtracking from a dead end may go back to the deal, so some try succeeds.
    """
    index = 0
    while index < game.transfers:
        source, target, card = transfer_at(history, index)
        untracked = history.hand_size[index] - count(held[source])
        if history.unseen[index]:
            fits = choose_gift(game, history, index, held[source], untracked)
        else:
            fits = untracked > 0 or has(held[source], card)
        if fits:
            moved = as_set(history.card[index])
            held[source] &= ~moved
            held[target] |= moved & history.tracked[index + 1]
            index += 1
        else:
            index = backtrack(game, history, index, held)


@rule
def choose_gift(game: Knowledge, history: History, index: int, held: int, untracked: int) -> bool:
    """Any of the giver's cards that can go is as likely as another. Says whether there is one."""
    must_go, can_go = held & ~history.may_stay[index], held & history.may_go[index]
    if must_go:
        history.card[index] = lowest(must_go)
        return count(must_go) == 1
    if count(can_go) + untracked == 0:
        return False
    ticket = below(game, count(can_go) + untracked)
    history.card[index] = nth(can_go, ticket) if ticket < count(can_go) else NO_CARD
    return True


@rule
def backtrack(game: Knowledge, history: History, dead_end: int, held: Row) -> int:
    """Undoes some transfers, and returns where to go on from. Twice as many is half as likely.

    Most dead ends have a recent cause. Starting afresh each time would multiply the chances of all of them.
    """
    restart = max(dead_end - (SHORTEST_BACKTRACK << min(lowest(random_bits(game)), MOST_DOUBLINGS)), 0)
    for index in range(dead_end - 1, restart - 1, -1):
        source, target, card = transfer_at(history, index)
        held[target] &= ~as_set(card)
        held[source] |= as_set(card) & history.tracked[index]
    return restart


@rule
def deal_the_rest(game: Knowledge, seat: int, held: Row) -> None:
    for other in range(game.players):
        game.deck |= 0 if other == seat else game.hands[other]
    for other in range(game.players):
        game.deck &= ~held[other]
    for other in range(game.players):
        if other != seat:
            dealt = deal(game, game.deck, count(game.hands[other]) - count(held[other]))
            game.hands[other] = held[other] | dealt
            game.deck ^= dealt


@rule
def name_other_gifts(game: Knowledge, seat: int, history: History) -> None:
    """Goes back from the new hands, and gives each remaining transfer a card that its receiver then had."""
    hands = local_ints(HOLDERS)
    for other in range(game.players):
        hands[other] = game.hands[other]
    for index in range(game.transfers - 1, -1, -1):
        source, target, card = transfer_at(history, index)
        if card == NO_CARD and target != seat:
            history.card[index] = card = pick(game, hands[target] & ~history.tracked[index])
        if history.unseen[index]:
            game.log[index] = game.log[index] // GIFT * GIFT + card
        hands[target] &= ~as_set(card)
        hands[source] |= as_set(card)


@rule
def remember_gifts(game: Knowledge, history: History) -> None:
    """Works out again which gifts each seat is sure of: those that stayed, with a holder who gave to no third seat."""
    moved_later, later_receivers, sure_of = 0, local_ints(HOLDERS), local_ints(HOLDERS)
    for index in range(game.transfers - 1, -1, -1):
        source, target, card = transfer_at(history, index)
        third_seats = later_receivers[target] & ALL_SEATS & ~(1 << source)
        is_sure = (target != OUTSIDE) & (third_seats == 0)
        sure_of[source] |= is_sure * (as_set(card) & ~moved_later)
        later_receivers[source] |= 1 << target
        moved_later |= as_set(card)
    for giver in range(MAX_PLAYERS):
        game.given[giver] = sure_of[giver]
