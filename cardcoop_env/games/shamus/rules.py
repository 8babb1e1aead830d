"""The rules of Shamus. Even seats play Uno and odd seats play Rummy."""

from typing import Annotated

from cardcoop_env.authoring import (
    ACES,
    DECK,
    NO_CARD,
    Game,
    Int,
    Row,
    allow,
    allow_each,
    count,
    deal,
    deal_hands,
    has,
    left_of,
    lose,
    members,
    pick,
    rank_of,
    rule,
    suit_of,
    whole_suit,
    win,
)
from cardcoop_env.games.common import Small
from cardcoop_env.games.shamus import melds

MAX_PLAYERS = 4
HAND_SIZE, CIRCLE_SIZE = 6, 10
MOST_DROPPED = 2  # Circle cards after one turn
SENIOR_POINTS_A_SEAT, JUNIOR_POINTS_A_SEAT = 25, 50
PENALTY_CARDS = ACES << 1 | ACES << 3  # the 2s and the 4s
UNO_TURN, UNO_DRAWN, RUMMY_DRAW, RUMMY_OWING, RUMMY_MELD = range(5)
SENIOR, JUNIOR, CIRCLE_OUT, SENIOR_GONE = 1, 2, 3, 4
IN_RUN, IN_SET = 1, 2

# Actions. By the phase, a card is played, taken from the pile or discarded.
CARD, RUN, SET, DRAW, PASS = 0, 52, 104, 156, 157


class Shamus(Game):
    circle_turns: Small
    open_hands: Small
    senior_only: Small

    stock: Int
    circle: Int
    hands: Annotated[Row, "i8", MAX_PLAYERS]
    discards: Int
    runs: Int
    sets: Int
    owed: Int  # as a set: the deepest card of a take from the pile, until it is melded
    last_cards: Int  # those that the last move showed

    points: Annotated[int, "i2"]
    senior_gone: Small
    turns_left: Small  # before the Circle is gone
    phase: Small
    drawn: Small  # the card that the Uno player has just drawn

    last_action: Annotated[int, "i2"]
    last_seat: Small
    last_phase: Small
    dropped: Small  # how many Circle cards fell after the last move
    penalty: Small  # the cards drawn as a penalty after the last move

    pile: Annotated[Row, "i1", 52]  # the discards, from the bottom
    height: Annotated[Row, "i1", 52]  # by card: its place in the pile, counted from 1
    melded: Annotated[Row, "i1", 52]  # by card: IN_RUN or IN_SET


@rule
def reset(game: Shamus) -> None:
    game.stock = deal_hands(game, game.hands, DECK, HAND_SIZE)
    lay_circle(game)


@rule
def lay_circle(game: Shamus) -> None:
    """The rest of the set-up."""
    game.circle = deal(game, game.stock, CIRCLE_SIZE)
    game.stock ^= game.circle
    upcard = pick(game, game.stock)
    game.stock ^= 1 << upcard
    put_on_pile(game, upcard)
    game.turns_left, game.drawn, game.last_seat = game.circle_turns, NO_CARD, -1
    start_uno_turn(game)


@rule
def plays_rummy(seat: int) -> int:
    return seat & 1


@rule
def uno_hands(game: Shamus) -> int:
    return game.hands[0] | game.hands[2]


@rule
def rummy_hands(game: Shamus) -> int:
    return game.hands[1] | game.hands[3]


@rule
def top_card(game: Shamus) -> int:
    return game.pile[count(game.discards) - 1] if game.discards else NO_CARD


@rule
def matching(card: int) -> int:
    return whole_suit(suit_of(card)) | ACES << rank_of(card)


@rule
def put_on_pile(game: Shamus, card: int) -> None:
    game.pile[count(game.discards)] = card
    game.discards |= 1 << card
    game.height[card] = count(game.discards)


@rule
def takeable(game: Shamus) -> int:
    """The top discard, and each deeper one that could be melded at once."""
    hand, place = game.hands[game.seat], count(game.discards) - 1
    everything = hand | game.discards
    allowed = 1 << game.pile[place]
    hand |= allowed
    # Only these could be melded even with the whole pile, so the search stops at the deepest of them.
    candidates = (melds.fit_for_runs(everything, game.runs) | melds.fit_for_sets(everything, game.sets)) & ~hand
    while candidates & ~hand:
        place -= 1
        deepest = 1 << game.pile[place]
        hand |= deepest
        if deepest & candidates and melds.can_meld(deepest, hand, game.runs, game.sets):
            allowed |= deepest
    return allowed


@rule
def legal_moves(game: Shamus) -> None:
    hand = game.hands[game.seat]
    if game.phase == UNO_TURN:
        allow_each(game, CARD, hand & matching(top_card(game)))
        allow(game, DRAW, game.stock != 0)
        allow(game, PASS, game.stock == 0)
    elif game.phase == UNO_DRAWN:
        allow_each(game, CARD, 1 << game.drawn & matching(top_card(game)))
        allow(game, PASS, True)
    elif game.phase == RUMMY_DRAW:
        allow_each(game, CARD, takeable(game))
        allow(game, DRAW, game.stock != 0)
    else:
        allow_each(game, RUN, melds.run_choices(hand, game.runs, game.owed))
        allow_each(game, SET, melds.set_choices(hand, game.sets, game.owed))
        allow_each(game, CARD, 0 if game.owed else hand)


@rule
def step(game: Shamus, action: int) -> None:
    game.last_seat, game.last_phase, game.last_action = game.seat, game.phase, action
    game.last_cards = game.penalty = game.dropped = 0
    game.drawn = NO_CARD
    if action == DRAW:
        draw(game)
    elif action == PASS:
        end_uno_turn(game)
    elif action >= SET:
        meld(game, 0, melds.laid_in_set(action - SET, game.sets))
    elif action >= RUN:
        meld(game, melds.laid_in_run(action - RUN, game.runs, game.owed), 0)
    elif game.phase == RUMMY_DRAW:
        take(game, action - CARD)
    elif game.phase == RUMMY_MELD:
        discard(game, action - CARD)
    else:
        play(game, action - CARD)


@rule
def draw(game: Shamus) -> None:
    card = pick(game, game.stock)
    game.stock ^= 1 << card
    game.hands[game.seat] |= 1 << card
    if game.phase == UNO_TURN:
        game.drawn, game.phase = card, UNO_DRAWN
    else:
        game.phase = RUMMY_MELD


@rule
def shed(game: Shamus, card: int) -> None:
    game.hands[game.seat] ^= 1 << card
    game.last_cards = 1 << card
    put_on_pile(game, card)


@rule
def play(game: Shamus, card: int) -> None:
    shed(game, card)
    if senior_is_reached(game):
        win(game, SENIOR)
    else:
        end_uno_turn(game)


@rule
def take(game: Shamus, deepest: int) -> None:
    cards = 0
    for place in range(game.height[deepest] - 1, count(game.discards)):
        cards |= 1 << game.pile[place]
        game.height[game.pile[place]] = 0
    game.discards ^= cards
    game.hands[game.seat] |= cards
    game.last_cards = cards
    game.owed = 1 << deepest if count(cards) > 1 else 0
    game.phase = RUMMY_OWING if game.owed else RUMMY_MELD


@rule
def meld(game: Shamus, in_run: int, in_set: int) -> None:
    game.last_cards = in_run | in_set
    game.hands[game.seat] ^= in_run | in_set
    game.runs |= in_run
    game.sets |= in_set
    for card in members(in_run | in_set):
        game.melded[card] = IN_RUN if in_run else IN_SET
    game.points += melds.score(in_run, in_set)
    game.owed, game.phase = 0, RUMMY_MELD
    if senior_is_reached(game):
        win(game, SENIOR)


@rule
def discard(game: Shamus, card: int) -> None:
    shed(game, card)
    if junior_is_reached(game):
        win(game, JUNIOR)
    else:
        game.seat = left_of(game, game.seat, 1)
        start_uno_turn(game)


@rule
def senior_is_reached(game: Shamus) -> bool:
    emptied = uno_hands(game) == 0
    return emptied and not game.senior_gone and game.points >= SENIOR_POINTS_A_SEAT * game.players


@rule
def junior_is_reached(game: Shamus) -> bool:
    emptied = rummy_hands(game) == 0
    return emptied and not game.senior_only and game.points >= JUNIOR_POINTS_A_SEAT * game.players


@rule
def start_uno_turn(game: Shamus) -> None:
    game.phase = UNO_TURN
    top = top_card(game)
    if game.hands[game.seat] == 0:
        end_uno_turn(game)
    elif has(PENALTY_CARDS, top) and game.stock:
        draw_penalty(game, rank_of(top) + 1)
        start_rummy_turn(game)


@rule
def draw_penalty(game: Shamus, number: int) -> None:
    game.penalty = min(number, count(game.stock))
    cards = deal(game, game.stock, game.penalty)
    game.stock ^= cards
    game.hands[game.seat] |= cards
    compare_with_circle(game)


@rule
def end_uno_turn(game: Shamus) -> None:
    last_uno_seat = game.players - 2
    if game.seat == last_uno_seat:
        count_down(game)
    start_rummy_turn(game)


@rule
def start_rummy_turn(game: Shamus) -> None:
    game.seat, game.phase = game.seat + 1, RUMMY_DRAW


@rule
def count_down(game: Shamus) -> None:
    """One card falls. With `circle_turns`, none or two do, until there is a card for each turn left."""
    game.turns_left -= 1
    while count(game.circle) > game.turns_left and game.dropped < MOST_DROPPED:
        card = pick(game, game.circle)
        game.circle ^= 1 << card
        put_on_pile(game, card)
        game.dropped += 1
    if game.circle:
        compare_with_circle(game)
    else:
        lose(game, CIRCLE_OUT)


@rule
def compare_with_circle(game: Shamus) -> None:
    game.senior_gone |= max(count(game.hands[0]), count(game.hands[2])) > count(game.circle)
    if game.senior_only and game.senior_gone:
        lose(game, SENIOR_GONE)


@rule
def progress(game: Shamus, seat: int) -> float:
    """How near the nearer goal is. Short of a win it is at most a half, since a near miss still loses."""
    if game.winners:
        return 1.0
    uno_shed = max(1 - count(uno_hands(game)) / (HAND_SIZE * game.players / 2), 0.0)
    senior = (min(game.points / (SENIOR_POINTS_A_SEAT * game.players), 1.0) + uno_shed) / 2
    rummy_shed = game.players / (game.players + count(rummy_hands(game)))
    junior = min(game.points / (JUNIOR_POINTS_A_SEAT * game.players), 1.0) * (1 + rummy_shed) / 2
    return max(0.0 if game.senior_gone else senior, 0.0 if game.senior_only else junior) / 2


@rule
def circle_cards_left(game: Shamus) -> float:
    return count(game.circle)
