"""The rules of Splitting Stacks."""

from typing import Annotated

from cardcoop_env.authoring import (
    ALL_RANKS,
    BLACK,
    DECK,
    JACK,
    NO_CARD,
    RED,
    Game,
    Int,
    Row,
    allow,
    allow_each,
    count,
    deal_hands,
    has,
    left_of,
    lose,
    lowest,
    pick,
    rank_of,
    ranks_in,
    rule,
    win,
    with_ranks,
)

MAX_PLAYERS = 4
MAX_STACKS = 18  # five starters split after 3 cards each, and the other 32 cards make 8 more splits
MAX_JOURNEYS = 5 * 50  # a card is drawn once and played once, and a play allows three gifts
OUTSIDE = MAX_PLAYERS  # where a journey starts or ends that is no hand: the deck, or the stacks
MONOCHROME, ALTERNATING, UPWARD, DOWNWARD = range(4)
DRAWING, PLAYING, PLACING, GIVING, CHOOSING_GIFT = range(5)
HANDS_EMPTY, STUCK = 1, 2

# Actions. A card is played, or given if a receiver has just been named.
CARD, STACK = 0, 52
DRAW, END_TURN, GIVE_TO = range(STACK + MAX_STACKS, STACK + MAX_STACKS + 3)


class Stacks(Game):
    hand_size: Int
    hand_limit: Int
    open_hands: Int
    two_stacks: Int
    late_split: Int
    royal_rotation: Int

    deck: Int
    hands: Annotated[Row, "i8", MAX_PLAYERS]
    played: Int
    tops: Int
    stacks: Int
    top: Annotated[Row, "i1", MAX_STACKS]
    until_split: Annotated[Row, "i1", MAX_STACKS]
    role: Annotated[Row, "i1", MAX_PLAYERS]  # with three players, the last one is waiting aside

    phase: Int
    shown: Int  # the card that is waiting for its stack
    receiver: Int
    served: Int  # the seats given a card this turn
    idle_turns: Int  # since anybody drew or played
    busy: Int  # whether the seat to move has drawn or played
    turns: Int
    last_seat: Int
    last_action: Int

    given: Annotated[Row, "i8", (MAX_PLAYERS, MAX_PLAYERS)]  # by [giver, holder]: gifts known to be held still
    # Every draw, play and gift so far, as (from, to, card). A draw's card is left out.
    journeys: Int
    journey: Annotated[Row, "i1", (MAX_JOURNEYS, 3)]


@rule
def reset(game: Stacks) -> None:
    game.deck = deal_hands(game, game.hands, DECK, game.hand_size)
    start_stacks(game)


@rule
def start_stacks(game: Stacks) -> None:
    game.stacks = 2 if game.two_stacks else game.players + 1
    for stack in range(MAX_STACKS):
        game.top[stack] = NO_CARD
    for stack in range(game.stacks):
        game.top[stack] = starter = pick(game, game.deck)
        game.until_split[stack] = split_height(game) - 1
        game.deck ^= 1 << starter
    game.tops = game.played = DECK ^ game.deck ^ held_cards(game)
    for seat in range(MAX_PLAYERS):
        game.role[seat] = seat
    game.shown = NO_CARD
    game.last_seat = -1


@rule
def split_height(game: Stacks) -> int:
    return 5 if game.late_split else 4


@rule
def held_cards(game: Stacks) -> int:
    return game.hands[0] | game.hands[1] | game.hands[2] | game.hands[3]


@rule
def one_higher(cards: int) -> int:
    """Every card that is one rank above one of these, the ace being above the king."""
    ranks = ranks_in(cards)
    return with_ranks((ranks << 1 | ranks >> 12) & ALL_RANKS)


@rule
def one_lower(cards: int) -> int:
    ranks = ranks_in(cards)
    return with_ranks((ranks >> 1 | ranks << 12) & ALL_RANKS)


@rule
def playable_on(tops: int, role: int) -> int:
    """The cards that a player with this role may put on one of these top cards."""
    if role == UPWARD:
        return one_higher(tops)
    if role == DOWNWARD:
        return one_lower(tops)
    beside_red = one_higher(tops & RED) | one_lower(tops & RED)
    beside_black = one_higher(tops & BLACK) | one_lower(tops & BLACK)
    return beside_red & RED | beside_black & BLACK if role == MONOCHROME else beside_red & BLACK | beside_black & RED


@rule
def playable_under(card: int, role: int) -> int:
    """The top cards that would take this card."""
    return playable_on(1 << card, UPWARD + DOWNWARD - role if role >= UPWARD else role)


@rule
def stacks_taking(game: Stacks, card: int) -> int:
    bases = playable_under(card, game.role[game.seat])
    stacks = 0
    for stack in range(game.stacks):
        stacks |= (bases >> game.top[stack] & 1) << stack
    return stacks


@rule
def open_receivers(game: Stacks) -> int:
    """The teammates who may still be given a card, counted from the next seat as 0."""
    receivers = 0
    for places in range(1, game.players):
        seat = left_of(game, game.seat, places)
        if count(game.hands[seat]) < game.hand_limit and not has(game.served, seat):
            receivers |= 1 << (places - 1)
    return receivers


@rule
def legal_moves(game: Stacks) -> None:
    hand = game.hands[game.seat]
    if game.phase == PLACING:
        allow_each(game, STACK, stacks_taking(game, game.shown))
    elif game.phase == CHOOSING_GIFT:
        allow_each(game, CARD, hand)
    else:
        allow(game, END_TURN, True)
        if game.phase == DRAWING:
            allow(game, DRAW, game.deck != 0 and count(hand) < game.hand_limit)
        else:
            allow_each(game, GIVE_TO, open_receivers(game))
        if game.phase != GIVING:
            allow_each(game, CARD, hand & playable_on(game.tops, game.role[game.seat]))


@rule
def step(game: Stacks, action: int) -> None:
    game.last_seat, game.last_action = game.seat, action
    if action == DRAW:
        draw(game)
    elif action == END_TURN:
        end_turn(game)
    elif action >= GIVE_TO:
        game.receiver = left_of(game, game.seat, action - GIVE_TO + 1)
        game.phase = CHOOSING_GIFT
    elif action >= STACK:
        place(game, action - STACK)
    elif game.phase == CHOOSING_GIFT:
        give(game, action - CARD)
    else:
        show(game, action - CARD)


@rule
def draw(game: Stacks) -> None:
    card = 1 << pick(game, game.deck)
    game.deck ^= card
    game.hands[game.seat] |= card
    note_journey(game, OUTSIDE, game.seat, NO_CARD)
    game.busy = 1


@rule
def show(game: Stacks, card: int) -> None:
    """The first half of a play. The second is skipped when only one stack takes the card."""
    game.hands[game.seat] ^= 1 << card
    note_journey(game, game.seat, OUTSIDE, card)
    game.played |= 1 << card
    game.shown, game.phase, game.busy = card, PLACING, 1
    stacks = stacks_taking(game, card)
    if stacks & (stacks - 1) == 0:
        place(game, lowest(stacks))


@rule
def place(game: Stacks, stack: int) -> None:
    card, game.shown, game.phase = game.shown, NO_CARD, PLAYING
    game.last_action = STACK + stack
    game.top[stack] = card
    game.until_split[stack] -= 1
    if game.until_split[stack] == 0:
        game.top[game.stacks] = card
        game.until_split[stack] = game.until_split[game.stacks] = split_height(game)
        game.stacks += 1
    tops = 0
    for other in range(game.stacks):
        tops |= 1 << game.top[other]
    game.tops = tops
    if rank_of(card) == JACK or (game.royal_rotation and rank_of(card) > JACK):
        rotate_roles(game)
    if held_cards(game) == 0:
        game.turns += 1
        win(game, HANDS_EMPTY)
    elif game.hands[game.seat] == 0:
        end_turn(game)


@rule
def rotate_roles(game: Stacks) -> None:
    last = 1 if game.players == 2 else 3
    passed_on = game.role[last]
    for seat in range(last, 0, -1):
        game.role[seat] = game.role[seat - 1]
    game.role[0] = passed_on


@rule
def give(game: Stacks, card: int) -> None:
    giver, receiver = game.seat, game.receiver
    game.hands[giver] ^= 1 << card
    game.hands[receiver] |= 1 << card
    note_journey(game, giver, receiver, card)
    game.served |= 1 << receiver
    game.last_action = CARD  # which card it was is not public
    game.phase = GIVING
    if game.hands[giver] == 0 or open_receivers(game) == 0:
        end_turn(game)


@rule
def note_journey(game: Stacks, source: int, target: int, card: int) -> None:
    game.journey[game.journeys, 0], game.journey[game.journeys, 1], game.journey[game.journeys, 2] = (
        source,
        target,
        card,
    )
    game.journeys += 1
    if source == OUTSIDE:
        return
    for giver in range(MAX_PLAYERS):
        sees_the_card = target in (OUTSIDE, giver)
        game.given[giver, source] &= ~(1 << card) if sees_the_card else 0
    if target != OUTSIDE:
        game.given[source, target] |= 1 << card


@rule
def end_turn(game: Stacks) -> None:
    """Moves on to the next seat that holds a card or can draw one."""
    while True:
        game.idle_turns = 0 if game.busy else game.idle_turns + 1
        game.turns += 1
        game.phase, game.served, game.busy = DRAWING, 0, 0
        if game.idle_turns == 2 * game.players:
            lose(game, STUCK)
            return
        game.seat = left_of(game, game.seat, 1)
        if game.hands[game.seat] | game.deck:
            return


@rule
def progress(game: Stacks, seat: int) -> float:
    """Cards shed. Drawing is neutral, since the team often has to."""
    return 1.0 if game.outcome == HANDS_EMPTY else (count(game.played) - 3) / 52


@rule
def turns_taken(game: Stacks) -> float:
    return game.turns
