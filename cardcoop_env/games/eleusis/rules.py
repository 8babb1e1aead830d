"""The rules of Eleusis."""

from typing import Annotated

from cardcoop_env.authoring import (
    DECK,
    NO_CARD,
    Game,
    Int,
    Row,
    allow_each,
    below,
    count,
    deal_hands,
    has,
    left_of,
    lose,
    members,
    pick,
    rule,
    win,
)
from cardcoop_env.games.common import Small
from cardcoop_env.games.eleusis.family import LAST_CARDS, POOL_SIZES, POOLS, TIERS, WORDING
from cardcoop_env.games.eleusis.grammar import NO_FORM, NUM_FORMS, NUM_TESTS, ONE_TEST, accepted_after

MAX_PLAYERS, HAND_SIZE = 6, 7
MAX_DECK = 51 - 2 * HAND_SIZE  # with two players
MAX_GUESSES = MAX_PLAYERS * (HAND_SIZE - 1)  # one for each accepted card that leaves its player a hand
MAX_MAINLINE = MAX_GUESSES + 2
NUM_TIERS = len(TIERS)
NO_TEST = -1
ALL_FORMS, ALL_TESTS = (1 << NUM_FORMS) - 1, (1 << NUM_TESTS) - 1
PLAYING, CHOOSING_FORM, FIRST_TEST, SECOND_TEST = range(4)
RIGHT_GUESS, EMPTY_HAND, DECK_OUT = 1, 2, 3

# Actions. Choosing `NO_FORM` declines to guess.
CARD, FORM = 0, 52
TEST = FORM + NUM_FORMS


class Eleusis(Game):
    rules: Small  # 0 for every tier, or 1 + the only one
    split: Small
    deck_size: Small
    open_hands: Small
    secret_is_given: Small  # by the option `rule`; dealing clears this, so that the game is like any other

    secret: Annotated[int, "i2"]
    deck: Int  # with any cards that `deck_size` sets aside, which nobody sees either
    hands: Annotated[Row, "i8", MAX_PLAYERS]
    draws_left: Small
    last_card: Small
    length: Small  # of the mainline
    guesses: Small  # wrong ones

    phase: Small
    turns: Small
    last_seat: Small
    last_action: Small

    guess: Annotated[Row, "i1", 3]  # the form and tests spelled so far; a right guess stays here
    mainline: Annotated[Row, "i1", MAX_MAINLINE]
    sidelines: Annotated[Row, "i1", 52]  # for a rejected card, the mainline's length at the time
    wrong_guesses: Annotated[Row, "i1", (MAX_GUESSES, 3)]


@rule
def reset(game: Eleusis) -> None:
    choose_secret(game)
    deal_around(game, pick(game, LAST_CARDS[game.secret]), DECK)


@rule
def choose_secret(game: Eleusis) -> None:
    if game.secret_is_given:
        game.secret_is_given = 0
    else:
        tier = game.rules - 1 if game.rules else below(game, NUM_TIERS)
        game.secret = int(POOLS[game.split, tier, below(game, POOL_SIZES[game.split, tier])])


@rule
def deal_around(game: Eleusis, starter: int, cards: int) -> None:
    start_mainline(game, starter)
    game.deck = deal_hands(game, game.hands, cards ^ 1 << starter, HAND_SIZE)
    game.draws_left = min(count(game.deck), game.deck_size)


@rule
def start_mainline(game: Eleusis, starter: int) -> None:
    for place in range(MAX_MAINLINE):
        game.mainline[place] = NO_CARD
    extend_mainline(game, starter)
    clear_guess(game)
    game.last_seat = -1


@rule
def extend_mainline(game: Eleusis, card: int) -> None:
    game.mainline[game.length] = game.last_card = card
    game.length += 1


@rule
def clear_guess(game: Eleusis) -> None:
    game.guess[0], game.guess[1], game.guess[2] = NO_FORM, NO_TEST, NO_TEST


@rule
def may_follow(secret: int, last: int) -> int:
    """The cards that a rule of the family accepts after `last`."""
    return accepted_after(int(WORDING[secret, 0]), int(WORDING[secret, 1]), int(WORDING[secret, 2]), last)


@rule
def is_right(secret: int, form: int, first: int, second: int) -> bool:
    """Whether a guess agrees with the rule after every card that can end the mainline."""
    for last in members(LAST_CARDS[secret]):
        if accepted_after(form, first, second, last) != may_follow(secret, last):
            break
    else:
        return True
    return False


@rule
def legal_moves(game: Eleusis) -> None:
    hand = game.hands[game.seat]
    allow_each(game, CARD, hand if game.phase == PLAYING else 0)
    allow_each(game, FORM, ALL_FORMS if game.phase == CHOOSING_FORM else 0)
    allow_each(game, TEST, ALL_TESTS if game.phase >= FIRST_TEST else 0)


@rule
def step(game: Eleusis, action: int) -> None:
    game.last_seat, game.last_action = game.seat, action
    if action < FORM:
        play(game, action - CARD)
    elif action == FORM + NO_FORM:
        end_turn(game)
    elif action < TEST:
        game.guess[0], game.phase = action - FORM, FIRST_TEST
    else:
        name_test(game, action - TEST)


@rule
def play(game: Eleusis, card: int) -> None:
    game.turns += 1
    game.hands[game.seat] ^= 1 << card
    if has(may_follow(game.secret, game.last_card), card):
        accept(game, card)
    else:
        reject(game, card)


@rule
def accept(game: Eleusis, card: int) -> None:
    extend_mainline(game, card)
    if game.hands[game.seat] == 0:
        win(game, EMPTY_HAND)
    else:
        game.phase = CHOOSING_FORM


@rule
def reject(game: Eleusis, card: int) -> None:
    game.sidelines[card] = game.length
    if game.draws_left == 0:
        lose(game, DECK_OUT)
        return
    drawn = 1 << pick(game, game.deck)
    game.deck ^= drawn
    game.draws_left -= 1
    game.hands[game.seat] |= drawn
    end_turn(game)


@rule
def name_test(game: Eleusis, test: int) -> None:
    if game.phase == FIRST_TEST:
        game.guess[1] = test
    if game.phase == FIRST_TEST and game.guess[0] != ONE_TEST:
        game.phase = SECOND_TEST
    else:
        game.guess[2] = test
        judge_guess(game)


@rule
def judge_guess(game: Eleusis) -> None:
    if is_right(game.secret, game.guess[0], game.guess[1], game.guess[2]):
        game.phase = PLAYING
        win(game, RIGHT_GUESS)
        return
    for part in range(3):
        game.wrong_guesses[game.guesses, part] = game.guess[part]
    game.guesses += 1
    clear_guess(game)
    end_turn(game)


@rule
def end_turn(game: Eleusis) -> None:
    game.phase = PLAYING
    game.seat = left_of(game, game.seat, 1)


@rule
def progress(game: Eleusis, seat: int) -> float:
    """Accepted cards, each a chance to guess, as a share of the most that a win can take."""
    if game.outcome == RIGHT_GUESS or game.outcome == EMPTY_HAND:
        return 1.0
    return 0.0 if game.outcome == DECK_OUT else (game.length - 1) / (game.players * (HAND_SIZE - 1) + 1)
