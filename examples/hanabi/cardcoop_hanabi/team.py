"""A Hanabi team that remembers nothing beyond its observation. Seats count clockwise from the mover, who is 0.

Its conventions:
- A seat with nothing better to do discards its chop: the oldest card that no hint has pointed at.
- A hint asks its holder to play, next turn, the newest card pointed at that could be playable.
- It asks nothing if it shows a card to be playable anyway, or if it names the number of a chop that could be the last
  of its kind. That is a warning to keep the card.
"""

from typing import NamedTuple

from cardcoop_env.authoring import (
    Float,
    Row,
    count,
    has,
    highest,
    legal_among,
    local_ints,
    lowest,
    members,
    read_row,
    rule,
)
from cardcoop_hanabi.cards import COLOURS, EVERY_CARD, TOP, of_colour, of_number
from cardcoop_hanabi.observation import Observation, cards_allowed
from cardcoop_hanabi.rules import (
    ACTIONS,
    DISCARD,
    HINT_COLOUR,
    HINT_NUMBER,
    HINTED_COLOUR,
    HINTED_NUMBER,
    MAX_HAND,
    MAX_PLAYERS,
    PLAY,
    colour_hint,
    number_hint,
)

NEVER = -1000.0


class Weights:
    """What each thing adds to a move's worth. Playing a card that is sure to fit is worth 1."""

    hint: Float = -0.3
    last_token: Float = -0.1
    brings_play: Float = 0.6
    holder_is_busy: Float = -0.2
    saves_last_copy: Float = 1.4
    saves_useful_card: Float = 0.1
    marks_useful_card: Float = 0.1
    marks_dead_card: Float = -0.1
    narrows: Float = 0.02
    discard_per_token: Float = -0.02
    discard_late: Float = -0.5
    discard_last_copy: Float = -0.5
    misplay: Float = -3.0


class Board(NamedTuple):
    """Sets of cards, as everyone can work them out."""

    left: int  # in the deck and the hands
    playable: int
    useful: int  # playable now or later
    critical: int  # useful, and the last copy


@rule
def less_one(pile: int, copies: int) -> int:
    return pile ^ 1 << highest(pile & copies) if pile & copies else pile


@rule
def read_board(seen: Observation) -> Board:
    left, playable, useful, critical = EVERY_CARD, 0, 0, 0
    for colour in range(COLOURS):
        playable |= of_colour(colour) & of_number(seen.fireworks[colour] + 1)
        reachable = True
        for number in range(1, TOP + 1):
            copies, is_played = of_colour(colour) & of_number(number), number <= seen.fireworks[colour]
            for _ in range(seen.discards[colour, number - 1] + is_played):
                left = less_one(left, copies)
            if not is_played:
                reachable = reachable and left & copies != 0
                useful |= copies if reachable else 0
                critical |= copies if reachable and count(left & copies) == 1 else 0
    return Board(left, playable, useful, critical)


@rule
def card_at(seen: Observation, seat: int, place: int) -> int:
    """The copies of another seat's card, or no cards for an empty place."""
    colour = seen.colours[seat - 1, place]
    return of_colour(colour - 1) & of_number(seen.numbers[seat - 1, place]) if colour else 0


@rule
def read_hints(seen: Observation, board: Board, seat: int, known: Row) -> None:
    """Fills `known` with the cards that each of the seat's places could hold."""
    colours, numbers = read_row(seen.possible_colours, seat), read_row(seen.possible_numbers, seat)
    for place in range(MAX_HAND):
        known[place] = cards_allowed(colours, numbers, place) & board.left


@rule
def surely(known: Row, cards: int) -> int:
    """The places that must hold one of these cards."""
    places = 0
    for place in range(MAX_HAND):
        places |= (known[place] != 0 and known[place] & ~cards == 0) << place
    return places


@rule
def maybe(known: Row, cards: int) -> int:
    places = 0
    for place in range(MAX_HAND):
        places |= (known[place] & cards != 0) << place
    return places


@rule
def holding(seen: Observation, seat: int, cards: int) -> int:
    places = 0
    for place in range(MAX_HAND):
        places |= (card_at(seen, seat, place) & cards != 0) << place
    return places


@rule
def marked(seen: Observation, seat: int) -> int:
    return read_row(seen.told_colour, seat) | read_row(seen.told_number, seat)


@rule
def oldest(places: int) -> int:
    return places & -places


@rule
def asked_by(seen: Observation, board: Board, seat: int, known: Row, pointed: int, is_number: bool) -> int:
    """The set of at most one place that a hint asks the seat to play. `known` includes the hint."""
    # Whether a card had this very hint before does not show afterwards, so neither side counts that.
    earlier = marked(seen, seat) & ~pointed | read_row(seen.told_colour if is_number else seen.told_number, seat)
    chop = oldest(maybe(known, EVERY_CARD) & ~earlier)
    is_warning = is_number and chop & pointed & maybe(known, board.critical & ~board.playable) != 0
    candidates = pointed & maybe(known, board.playable)
    if is_warning or not candidates or pointed & surely(known, board.playable):
        return 0
    return 1 << highest(candidates & ~earlier if candidates & ~earlier else candidates)


@rule
def asked_of(seen: Observation, board: Board, seat: int, known: Row) -> int:
    """The places that the seat has been asked to play since its last turn."""
    places = 0
    for giver in range(seat + 1, seen.players):
        kind = seen.last_kind[giver]
        if kind >= HINTED_COLOUR and seen.last_holder[giver] == seat + 1:
            places |= asked_by(seen, board, seat, known, read_row(seen.last_places, giver), kind == HINTED_NUMBER)
    return places


@rule
def hint_worth(
    seen: Observation, board: Board, action: int, plays: Row, coming: int, known: Row, weights: Weights
) -> float:
    """`plays` has the places that each seat means to play already, and `coming` the cards in them."""
    is_number = action >= HINT_NUMBER
    seat, subject = number_hint(action) if is_number else colour_hint(action)
    named = of_number(subject) if is_number else of_colour(subject)
    pointed, worth = holding(seen, seat, named), weights.hint + weights.last_token * (seen.hints_left == 1)
    read_hints(seen, board, seat, known)
    is_idle = not plays[seat] and not surely(known, ~board.useful)
    for place in range(MAX_HAND):
        before = count(known[place])
        known[place] &= named if has(pointed, place) else ~named
        worth += weights.narrows * (1 - count(known[place]) / max(before, 1)) * (before > 0)

    asked, fresh_plays = asked_by(seen, board, seat, known, pointed, is_number), 0
    if asked & ~holding(seen, seat, board.playable & ~coming):
        return NEVER / 2
    for place in members((asked | surely(known, board.playable)) & ~plays[seat]):
        fresh_plays += card_at(seen, seat, place) & coming == 0
        coming |= card_at(seen, seat, place)
    if fresh_plays:
        worth += weights.brings_play + weights.holder_is_busy * (plays[seat] != 0)

    unmarked, useful = maybe(known, EVERY_CARD) & ~marked(seen, seat), holding(seen, seat, board.useful)
    worth += weights.marks_useful_card * count(pointed & unmarked & useful)
    worth += weights.marks_dead_card * count(pointed & unmarked & ~useful & maybe(known, board.useful))
    chop = oldest(unmarked)
    if seat == 1 and is_idle and (fresh_plays or chop & pointed):
        worth += weights.saves_last_copy * (chop & holding(seen, seat, board.critical) != 0)
        worth += weights.saves_useful_card * (chop & useful != 0)
    return worth


@rule
def chance(possible: int, cards: int) -> float:
    return count(possible & cards) / max(count(possible), 1)


@rule
def play_worth(seen: Observation, board: Board, possible: int, is_asked: bool, weights: Weights) -> float:
    fits = chance(possible, board.playable)
    if is_asked and fits > 0:
        return 1.01  # ahead of a sure card, which will still be sure next turn
    if fits < 1 and seen.lives_left == 1:
        return NEVER
    return fits if seen.deck_size == 0 else fits + weights.misplay * (1 - fits)


@rule
def card_to_discard(seen: Observation, board: Board, own: Row) -> int:
    dead, unmarked = surely(own, ~board.useful), maybe(own, EVERY_CARD) & ~marked(seen, 0)
    if dead or unmarked:
        return lowest(dead if dead else unmarked)
    safest = 0
    for place in members(maybe(own, EVERY_CARD)):
        if chance(own[place], board.critical) < chance(own[safest], board.critical):
            safest = place
    return safest


@rule
def discard_worth(seen: Observation, board: Board, possible: int, weights: Weights) -> float:
    worth = weights.discard_per_token * seen.hints_left + weights.discard_last_copy * chance(possible, board.critical)
    return worth + weights.discard_late * (seen.deck_size <= seen.players + 2)


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    board, own, known, plays = read_board(seen), local_ints(MAX_HAND), local_ints(MAX_HAND), local_ints(MAX_PLAYERS)
    unseen, coming = board.left, 0
    for seat in range(1, seen.players):
        read_hints(seen, board, seat, known)
        plays[seat] = surely(known, board.playable) | asked_of(seen, board, seat, known)
        for place in range(MAX_HAND):
            unseen = less_one(unseen, card_at(seen, seat, place))
            coming |= card_at(seen, seat, place) if has(plays[seat], place) else 0
    read_hints(seen, board, 0, own)
    asked = asked_of(seen, board, 0, own)  # before using what only this seat sees
    for place in range(MAX_HAND):
        own[place] &= unseen

    moves, spare = legal_among(legal, 0, ACTIONS), card_to_discard(seen, board, own)
    best, choice = 2 * NEVER, lowest(moves)
    for action in members(moves):
        if action >= HINT_COLOUR:
            worth = hint_worth(seen, board, action, plays, coming, known, weights)
        elif action >= PLAY:
            worth = play_worth(seen, board, own[action - PLAY], has(asked, action - PLAY), weights)
        else:
            worth = discard_worth(seen, board, own[spare], weights) if action == DISCARD + spare else NEVER
        if worth > best:
            best, choice = worth, action
    return choice
