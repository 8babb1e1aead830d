"""The rules of Splitting Stacks."""

from typing import Annotated

from cardcoop_env.authoring import (
    ACE,
    ALL_RANKS,
    BLACK,
    DECK,
    JACK,
    KING,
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
    local_ints,
    lose,
    lowest,
    pick,
    rank_of,
    ranks_in,
    rule,
    win,
    with_ranks,
)
from cardcoop_env.games.common import Small, all_hands

MAX_PLAYERS = 4
# Five starters split after 3 cards each, and the other 32 cards make 8 more splits. Only `new_stack_counts_from_one`
# could ask for more, and then the table is full.
MAX_STACKS = 18
MONOCHROME, ALTERNATING, UPWARD, DOWNWARD = range(4)
DRAWING, PLAYING, PLACING, GIVING, CHOOSING_GIFT = range(5)
HANDS_EMPTY, STUCK = 1, 2

# Actions. A card is played, or given if a receiver has just been named.
CARD, STACK = 0, 52
DRAW, END_TURN, GIVE_TO = range(STACK + MAX_STACKS, STACK + MAX_STACKS + 3)


class Stacks(Game):
    hand_size: Small
    hand_limit: Small
    deck_reserve: Small
    open_hands: Small
    split_opens_other_end: Small
    new_stack_counts_from_one: Small
    starter_not_counted: Small
    two_stacks: Small
    late_split: Small
    royal_rotation: Small

    deck: Int
    draws_left: Int  # the deck's cards, less its reserve
    hands: Annotated[Row, "i8", MAX_PLAYERS]
    played: Int
    tops: Int  # the cards in `top`, as a set
    stacks: Int
    top: Annotated[Row, "i1", MAX_STACKS]
    until_split: Annotated[Row, "i1", MAX_STACKS]
    other_end: Annotated[Row, "i1", MAX_STACKS]  # the card that each stack began with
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
        starter = pick(game, game.deck)
        game.deck ^= 1 << starter
        game.played |= 1 << starter
        open_stack(game, stack, starter, 0 if game.starter_not_counted else 1)
    game.tops = game.played
    game.draws_left = max(count(game.deck) - game.deck_reserve, 0)
    for seat in range(MAX_PLAYERS):
        game.role[seat] = seat
    game.shown = NO_CARD
    game.last_seat = -1


@rule
def open_stack(game: Stacks, stack: int, card: int, counted: int) -> None:
    """`counted` cards count toward its split already."""
    game.top[stack] = game.other_end[stack] = card
    game.until_split[stack] = split_height(game) - counted


@rule
def split_height(game: Stacks) -> int:
    return 5 if game.late_split else 4


@rule
def has_room(game: Stacks, seat: int) -> bool:
    return count(game.hands[seat]) < game.hand_limit


@rule
def one_higher(cards: int) -> int:
    """Every card that is one rank above one of these, the ace being above the king."""
    ranks = ranks_in(cards)
    return with_ranks((ranks << 1 | ranks >> (KING - ACE)) & ALL_RANKS)


@rule
def one_lower(cards: int) -> int:
    ranks = ranks_in(cards)
    return with_ranks((ranks >> 1 | ranks << (KING - ACE)) & ALL_RANKS)


@rule
def beside(cards: int) -> int:
    return one_higher(cards) | one_lower(cards)


@rule
def playable_on(tops: int, role: int) -> int:
    """The cards that a player with this role may put on one of these top cards."""
    beside_red, beside_black = beside(tops & RED), beside(tops & BLACK)
    playable = local_ints(MAX_PLAYERS)  # looking the role up is faster than branching on it
    playable[MONOCHROME] = beside_red & RED | beside_black & BLACK
    playable[ALTERNATING] = beside_red & BLACK | beside_black & RED
    playable[UPWARD], playable[DOWNWARD] = one_higher(tops), one_lower(tops)
    return playable[role]


@rule
def playable_under(card: int, role: int) -> int:
    """The top cards that would take this card."""
    reverse = DOWNWARD if role == UPWARD else UPWARD if role == DOWNWARD else role
    return playable_on(1 << card, reverse)


@rule
def stacks_taking(game: Stacks, card: int) -> int:
    bases = playable_under(card, game.role[game.seat])
    stacks = 0
    for stack in range(game.stacks):
        stacks |= (1 if has(bases, game.top[stack]) else 0) << stack
    return stacks


@rule
def open_receivers(game: Stacks) -> int:
    """The teammates who may still be given a card, counted from the next seat as 0."""
    receivers = 0
    for places in range(1, game.players):
        seat = left_of(game, game.seat, places)
        is_open = has_room(game, seat) & (not has(game.served, seat))
        receivers |= (1 if is_open else 0) << (places - 1)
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
            allow(game, DRAW, (game.draws_left > 0) & has_room(game, game.seat))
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
        name_receiver(game, left_of(game, game.seat, action - GIVE_TO + 1))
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
    game.draws_left -= 1
    game.busy = 1


@rule
def show(game: Stacks, card: int) -> None:
    """The first half of a play. The second is skipped when only one stack takes the card."""
    game.hands[game.seat] ^= 1 << card
    game.played |= 1 << card
    game.shown, game.phase, game.busy = card, PLACING, 1
    stacks = stacks_taking(game, card)
    if count(stacks) == 1:
        place(game, lowest(stacks))


@rule
def place(game: Stacks, stack: int) -> None:
    card, game.shown, game.phase = game.shown, NO_CARD, PLAYING
    game.last_action = STACK + stack
    game.top[stack] = card
    game.until_split[stack] -= 1
    if game.until_split[stack] == 0:
        split(game, stack)
    game.tops = top_cards(game)
    if rank_of(card) == JACK or (game.royal_rotation and rank_of(card) > JACK):
        rotate_roles(game)
    if all_hands(game.hands) == 0:
        game.turns += 1
        win(game, HANDS_EMPTY)
    elif game.hands[game.seat] == 0:
        end_turn(game)


@rule
def split(game: Stacks, stack: int) -> None:
    game.until_split[stack] = split_height(game)
    if game.stacks < MAX_STACKS:
        card = game.other_end[stack] if game.split_opens_other_end else game.top[stack]
        open_stack(game, game.stacks, card, 1 if game.new_stack_counts_from_one else 0)
        game.stacks += 1


@rule
def top_cards(game: Stacks) -> int:
    tops = 0
    for stack in range(game.stacks):
        tops |= 1 << game.top[stack]
    return tops


@rule
def rotate_roles(game: Stacks) -> None:
    last = 1 if game.players == 2 else MAX_PLAYERS - 1
    passed_on = game.role[last]
    for seat in range(last, 0, -1):
        game.role[seat] = game.role[seat - 1]
    game.role[0] = passed_on


@rule
def name_receiver(game: Stacks, seat: int) -> None:
    """The first half of a gift."""
    game.receiver, game.phase = seat, CHOOSING_GIFT


@rule
def give(game: Stacks, card: int) -> None:
    giver, receiver = game.seat, game.receiver
    game.hands[giver] ^= 1 << card
    game.hands[receiver] |= 1 << card
    game.served |= 1 << receiver
    game.last_action = CARD  # which card it was is not public
    game.phase = GIVING
    if game.hands[giver] == 0 or open_receivers(game) == 0:
        end_turn(game)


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
        if game.hands[game.seat] or game.draws_left:
            return


@rule
def progress(game: Stacks, seat: int) -> float:
    """Cards shed. Drawing is neutral, since the team often has to."""
    return 1.0 if game.outcome == HANDS_EMPTY else (count(game.played) - 3) / 52
