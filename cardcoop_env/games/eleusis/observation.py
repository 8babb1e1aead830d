"""What a seat of Eleusis knows, and how the rest is drawn anew."""

from typing import Annotated

from cardcoop_env.core.bits import count, members
from cardcoop_env.core.buffers import copy_field, local_ints, write_bits, write_row
from cardcoop_env.core.game import left_of, places_from
from cardcoop_env.core.hands import redeal_other_hands
from cardcoop_env.core.jit import rule
from cardcoop_env.core.layout import Field
from cardcoop_env.core.records import Row
from cardcoop_env.core.streams import random_bits
from cardcoop_env.games.eleusis.evidence import WEIGHTS, drop, fill_with_pool, keep_fitting
from cardcoop_env.games.eleusis.family import WORDS
from cardcoop_env.games.eleusis.grammar import NUM_TESTS
from cardcoop_env.games.eleusis.rules import (
    HAND_SIZE,
    MAX_GUESSES,
    MAX_MAINLINE,
    MAX_PLAYERS,
    NUM_TIERS,
    RIGHT_GUESS,
    Eleusis,
    is_right,
)


class Observation:
    hand: Annotated[Row, Field("Your cards.", shape=(52,))]
    mainline: Annotated[Row, Field("The starter and the accepted cards in order, then -1.", 51, (MAX_MAINLINE,), -1)]
    sidelines: Annotated[
        Row, Field("For a rejected card: how long the mainline then was. Else 0.", MAX_MAINLINE - 1, (52,))
    ]
    wrong_guesses: Annotated[
        Row, Field("Each one's form, first test and second test, then zeros.", NUM_TESTS - 1, (MAX_GUESSES, 3))
    ]
    guess: Annotated[Row, Field("The guess so far: its form or 0, and each test or -1.", NUM_TESTS - 1, (3,), -1)]
    last_card: Annotated[int, Field("The end of the mainline.", 51)]
    phase: Annotated[Row, Field("Playing, choosing a form, the first test, the second test.", shape=(4,))]
    hand_sizes: Annotated[Row, Field("Cards in each seat's hand.", HAND_SIZE, (MAX_PLAYERS,))]
    to_move: Annotated[int, Field("The seat to move.", MAX_PLAYERS - 1)]
    deck_size: Annotated[int, Field("Cards in the deck.", 51 - 2 * HAND_SIZE)]
    players: Annotated[int, Field("The number of players.", MAX_PLAYERS, low=2)]
    rules: Annotated[int, Field("The option `rules`: 0 all, 1 easy, 2 medium, 3 hard.", NUM_TIERS)]
    open_hands: Annotated[Row, Field("Each other seat's cards.", shape=(MAX_PLAYERS - 1, 52))]


@rule
def observe(game: Eleusis, seat: int, seen: Observation) -> None:
    write_bits(seen.hand, game.hands[seat])
    copy_field(seen.mainline, game.mainline)
    copy_field(seen.sidelines, game.sidelines)
    copy_field(seen.wrong_guesses, game.wrong_guesses)
    copy_field(seen.guess, game.guess)
    for places in range(game.players):
        hand = game.hands[left_of(game, seat, places)]
        seen.hand_sizes[places] = count(hand)
        if game.open_hands and places:
            write_row(seen.open_hands, places - 1, hand)
    seen.phase[game.phase] = 1
    seen.last_card, seen.deck_size = game.last_card, count(game.deck)
    seen.to_move = places_from(game, seat, game.seat)
    seen.players, seen.rules = game.players, game.rules


@rule
def redraw_secret(game: Eleusis) -> None:
    possible, total = local_ints(WORDS), 0
    fill_with_pool(possible, game.rules, game.split)
    keep_fitting(possible, game.mainline, game.sidelines, game.wrong_guesses)
    form, first, second = game.guess[0], game.guess[1], game.guess[2]
    for word in range(WORDS):
        for bit in members(possible[word]):
            if game.outcome != RIGHT_GUESS or is_right(64 * word + bit, form, first, second):
                total += WEIGHTS[game.split, 64 * word + bit]
            else:
                drop(possible, 64 * word + bit)
    ticket = random_bits(game) % total
    for word in range(WORDS):
        for bit in members(possible[word]):
            ticket -= WEIGHTS[game.split, 64 * word + bit]
            if ticket < 0:
                game.secret = 64 * word + bit
                return


@rule
def resample(game: Eleusis, seat: int) -> None:
    redraw_secret(game)
    if not game.open_hands:
        game.deck = redeal_other_hands(game, game.hands, game.deck, seat)
