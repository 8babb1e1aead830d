"""Drawing anew what a seat of Splitting Stacks does not know.

A card that the seat gave away is somewhere among the other hands until the seat sees it again. Which ones can hold it
depends on the gifts between them, whose cards the seat did not see. So a sample retells the game's journeys, choosing
a card for each such gift. A followed card is one that the seat has given and not seen since.
"""

from typing import Annotated

from cardcoop_env.authoring import (
    DECK,
    NO_CARD,
    Row,
    below,
    count,
    deal,
    dtype_of,
    has,
    local_ints,
    local_record,
    lowest,
    nth,
    pick,
    random_bits,
    rule,
)
from cardcoop_env.games.splitting_stacks.journeys import MAX_JOURNEYS, OUTSIDE, read_journey, replace_gift
from cardcoop_env.games.splitting_stacks.rules import MAX_PLAYERS, Stacks

HOLDERS = OUTSIDE + 1
SHORTEST_RETREAT, MOST_DOUBLINGS = 4, 6  # the longest retreat goes back to the deal


class Story:
    """The journeys as one seat saw them."""

    source: Annotated[Row, "i1", MAX_JOURNEYS]
    target: Annotated[Row, "i1", MAX_JOURNEYS]
    card: Annotated[Row, "i1", MAX_JOURNEYS]  # NO_CARD for a draw, and for an unseen gift until one is chosen
    unseen: Annotated[Row, "i1", MAX_JOURNEYS]  # whether it is a gift between two other seats
    hand_size: Annotated[Row, "i1", MAX_JOURNEYS]  # the source's, before the journey
    followed: Annotated[Row, "i8", MAX_JOURNEYS + 1]  # before each journey, and after the last
    # For an unseen gift: the cards that could stay with the giver, or go, and still turn up where they did.
    may_stay: Annotated[Row, "i8", MAX_JOURNEYS]
    may_go: Annotated[Row, "i8", MAX_JOURNEYS]


STORY = dtype_of(Story)


@rule
def resample(game: Stacks, seat: int) -> None:
    if game.open_hands:
        return
    story, held = local_record(STORY), local_ints(HOLDERS)
    recall(game, seat, story)
    look_ahead(game, seat, story)
    route_own_gifts(game, seat, story, held)
    deal_the_rest(game, seat, held)
    name_other_gifts(game, seat, story)
    remember_gifts(game, story)


@rule
def journey_at(story: Story, index: int) -> tuple[int, int, int]:
    return story.source[index], story.target[index], story.card[index]


@rule
def as_set(card: int) -> int:
    return 0 if card == NO_CARD else 1 << card


@rule
def recall(game: Stacks, seat: int, story: Story) -> None:
    """The only reading of the log. It leaves out the cards that the seat did not see."""
    source = followed = 0
    for index in range(game.journeys):
        source, target, card = read_journey(game, index, source)
        story.unseen[index] = source not in (seat, OUTSIDE) and target not in (seat, OUTSIDE)
        card = NO_CARD if story.unseen[index] else card
        story.source[index], story.target[index], story.card[index] = source, target, card
        followed = followed | as_set(card) if source == seat and target != OUTSIDE else followed & ~as_set(card)
        story.followed[index + 1] = followed


@rule
def look_ahead(game: Stacks, seat: int, story: Story) -> None:
    sizes, may_hold = local_ints(HOLDERS), local_ints(HOLDERS)
    for other in range(game.players):
        sizes[other], may_hold[other] = count(game.hands[other]), DECK
    for index in range(game.journeys - 1, -1, -1):
        source, target, card = journey_at(story, index)
        sizes[source] += 1
        sizes[target] -= 1
        story.hand_size[index] = sizes[source]
        if story.unseen[index]:
            story.may_stay[index], story.may_go[index] = may_hold[source], may_hold[target]
            may_hold[source] |= may_hold[target]
        elif source not in (seat, OUTSIDE):
            for other in range(game.players):
                may_hold[other] &= ~(1 << card)
            may_hold[source] |= 1 << card


@rule
def route_own_gifts(game: Stacks, seat: int, story: Story, held: Row) -> None:
    """Chooses for each unseen gift a followed card or NO_CARD, and leaves in `held` where the followed cards end.

    The true route is one, and a retreat from a dead end may go back to the deal, so some try succeeds.
    """
    index = 0
    while index < game.journeys:
        source, target, card = journey_at(story, index)
        strangers = story.hand_size[index] - count(held[source])  # the source's cards that are not followed
        if story.unseen[index]:
            fits = choose_gift(game, story, index, held[source], strangers)
        else:
            fits = source in (seat, OUTSIDE) or has(held[source], card) or strangers > 0
        if fits:
            moved = as_set(story.card[index])
            held[source] &= ~moved
            held[target] |= moved & story.followed[index + 1]
            index += 1
        else:
            index = retreat(game, story, index, held)


@rule
def choose_gift(game: Stacks, story: Story, index: int, held: int, strangers: int) -> bool:
    """Any of the giver's cards that can go is as likely as another. Says whether there is one."""
    must_go, can_go = held & ~story.may_stay[index], held & story.may_go[index]
    if must_go:
        story.card[index] = lowest(must_go)
        return count(must_go) == 1
    if count(can_go) + strangers == 0:
        return False
    ticket = below(game, count(can_go) + strangers)
    story.card[index] = nth(can_go, ticket) if ticket < count(can_go) else NO_CARD
    return True


@rule
def retreat(game: Stacks, story: Story, dead_end: int, held: Row) -> int:
    """Undoes some journeys, and returns where to go on from. Twice as many is half as likely.

    Most dead ends have a recent cause. Starting afresh each time would multiply the chances of all of them.
    """
    restart = max(dead_end - (SHORTEST_RETREAT << min(lowest(random_bits(game)), MOST_DOUBLINGS)), 0)
    for index in range(dead_end - 1, restart - 1, -1):
        source, target, card = journey_at(story, index)
        held[target] &= ~as_set(card)
        held[source] |= as_set(card) & story.followed[index]
    return restart


@rule
def deal_the_rest(game: Stacks, seat: int, held: Row) -> None:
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
def name_other_gifts(game: Stacks, seat: int, story: Story) -> None:
    """Goes back from the new hands, and gives each remaining journey a card that its receiver then had."""
    hands = local_ints(HOLDERS)
    for other in range(game.players):
        hands[other] = game.hands[other]
    for index in range(game.journeys - 1, -1, -1):
        source, target, card = journey_at(story, index)
        if card == NO_CARD and target != seat:
            story.card[index] = card = pick(game, hands[target] & ~story.followed[index])
        if story.unseen[index]:
            replace_gift(game, index, card)
        hands[target] &= ~as_set(card)
        hands[source] |= as_set(card)


@rule
def remember_gifts(game: Stacks, story: Story) -> None:
    """Works out again which gifts each seat is sure of: those that stayed, with a holder who gave to no third seat."""
    moved_later, later_receivers = 0, local_ints(HOLDERS)
    for giver in range(MAX_PLAYERS):
        game.given[giver] = 0
    for index in range(game.journeys - 1, -1, -1):
        source, target, card = journey_at(story, index)
        if OUTSIDE not in (source, target):
            if not has(moved_later, card) and later_receivers[target] & ~(1 << source) == 0:
                game.given[source] |= 1 << card
            later_receivers[source] |= 1 << target
        moved_later |= as_set(card)
