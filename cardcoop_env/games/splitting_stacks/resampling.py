"""Drawing anew what a seat of Splitting Stacks does not know.

A card that the seat gave away is somewhere among the other hands until the seat sees it again. Which ones can hold it
depends on the gifts between them, whose cards the seat did not see. So a sample retells the game's journeys, choosing
a card for each such gift. A followed card is one that the seat has given and not seen since.
"""

from cardcoop_env.authoring import NO_CARD, Row, below, count, deal, has, local_ints, lowest, nth, pick, rule
from cardcoop_env.games.splitting_stacks.rules import MAX_JOURNEYS, MAX_PLAYERS, OUTSIDE, Stacks, note_journey

HOLDERS = MAX_PLAYERS + 1


@rule
def resample(game: Stacks, seat: int) -> None:
    if game.open_hands:
        return
    followed, sizes, held = local_ints(MAX_JOURNEYS), local_ints(MAX_JOURNEYS), local_ints(HOLDERS)
    may_stay, may_go = local_ints(MAX_JOURNEYS), local_ints(MAX_JOURNEYS)
    still_followed = follow_own_gifts(game, seat, followed)
    look_ahead(game, seat, sizes, may_stay, may_go)
    route_own_gifts(game, seat, followed, sizes, may_stay, may_go, held)
    for other in range(game.players):
        game.deck |= 0 if other == seat else game.hands[other] & ~still_followed
    for other in range(game.players):
        if other != seat:
            dealt = deal(game, game.deck, count(game.hands[other]) - count(held[other]))
            game.hands[other] = held[other] | dealt
            game.deck ^= dealt
    name_other_gifts(game, seat, followed)
    retell(game)


@rule
def journey_at(game: Stacks, index: int) -> tuple[int, int, int]:
    return int(game.journey[index, 0]), int(game.journey[index, 1]), int(game.journey[index, 2])


@rule
def is_unseen_gift(source: int, target: int, seat: int) -> bool:
    return source not in (seat, OUTSIDE) and target not in (seat, OUTSIDE)


@rule
def follow_own_gifts(game: Stacks, seat: int, followed: Row) -> int:
    """Lists the followed cards before each journey, and returns those after the last."""
    cards = 0
    for index in range(game.journeys):
        source, target, card = journey_at(game, index)
        followed[index] = cards
        if source == seat and target != OUTSIDE:
            cards |= 1 << card
        elif source != OUTSIDE and not is_unseen_gift(source, target, seat):
            cards &= ~(1 << card)
    return cards


@rule
def look_ahead(game: Stacks, seat: int, sizes_before: Row, may_stay: Row, may_go: Row) -> None:
    """For each journey: its source's hand size, and the cards that could stay or go and still turn up where they did."""
    sizes, may_hold = local_ints(HOLDERS), local_ints(HOLDERS)
    for other in range(game.players):
        sizes[other], may_hold[other] = count(game.hands[other]), ~0
    for index in range(game.journeys - 1, -1, -1):
        source, target, card = journey_at(game, index)
        sizes[source] += 1
        sizes[target] -= 1
        sizes_before[index] = sizes[source]
        if is_unseen_gift(source, target, seat):
            may_stay[index], may_go[index] = may_hold[source], may_hold[target]
            may_hold[source] |= may_hold[target]
        elif source not in (seat, OUTSIDE):
            for other in range(game.players):
                may_hold[other] &= ~(1 << card)
            may_hold[source] |= 1 << card


@rule
def route_own_gifts(game: Stacks, seat: int, followed: Row, sizes: Row, may_stay: Row, may_go: Row, held: Row) -> None:
    """Chooses for each unseen gift a followed card or NO_CARD, and leaves in `held` where the followed cards end.

    At a dead end it goes back to the last time that no card was followed. The true route is one, so some try succeeds.
    """
    index = restart = 0
    while index < game.journeys:
        source, target, card = journey_at(game, index)
        restart = restart if followed[index] else index
        fits, others = True, sizes[index] - count(held[source])
        if source == seat:
            held[target] |= 1 << card
        elif is_unseen_gift(source, target, seat):
            must_go, can_go = held[source] & ~may_stay[index], held[source] & may_go[index]
            fits = count(must_go) <= 1 and count(can_go) + others > 0
            ticket = below(game, max(count(can_go) + others, 1))
            card = lowest(must_go) if must_go else nth(can_go, ticket) if ticket < count(can_go) else NO_CARD
            game.journey[index, 2] = card
            if card != NO_CARD:
                held[source] ^= 1 << card
                held[target] |= 1 << card
        elif source != OUTSIDE:
            fits = has(held[source], card) or others > 0
            held[source] &= ~(1 << card)
        index = index + 1 if fits else restart
        for holder in range(0 if fits else HOLDERS):
            held[holder] = 0


@rule
def name_other_gifts(game: Stacks, seat: int, followed: Row) -> None:
    """Goes back from the new hands, and gives each remaining gift a card that its receiver then had."""
    hands = local_ints(HOLDERS)
    for other in range(game.players):
        hands[other] = game.hands[other]
    for index in range(game.journeys - 1, -1, -1):
        source, target, card = journey_at(game, index)
        if card == NO_CARD and target != seat:
            card = pick(game, hands[target] & ~followed[index])
            game.journey[index, 2] = NO_CARD if source == OUTSIDE else card
        if card != NO_CARD:
            hands[target] &= ~(1 << card)
            hands[source] |= 1 << card


@rule
def retell(game: Stacks) -> None:
    """Works out again what every seat remembers giving."""
    for giver in range(MAX_PLAYERS):
        for holder in range(MAX_PLAYERS):
            game.given[giver, holder] = 0
    journeys, game.journeys = game.journeys, 0
    for index in range(journeys):
        source, target, card = journey_at(game, index)
        note_journey(game, source, target, card)
