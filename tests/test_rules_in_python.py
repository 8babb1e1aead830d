"""The ordinary Python that rules may use, and what they are told to write in place of the rest."""

import random

import numpy as np
import pytest

from cardcoop_env import RulesError
from cardcoop_env import authoring as a
from cardcoop_env.compiler.jit import driver
from cardcoop_env.declare.verbs import numbered

DECK = a.Deck("abcdefg", suits="xyz", ranks="123")
ODD = DECK.cards.only([1, 3, 6])
PASS, SWAP = a.Verb("pass"), a.Verb("swap {} for {} with {}", ODD, DECK.ranks, a.other_seats(3))
MOVES = numbered([PASS, SWAP])
POINTS, NAMED = [1, 2], {1: 2}


def compiled(function, *arguments):
    @driver(checked=True)
    def run(arguments):
        return function(*arguments)

    return run(arguments)


@a.rule
def reductions(cards, limit):
    return (
        any(card > limit for card in cards),
        all(any(other > card for other in cards) for card in cards if card < limit),
        sum(card * other for card in cards for other in range(card)),
        sum(1 for limit in range(limit)),
        min(card - limit for card in cards),
        max(cards, key=lambda card: (DECK.rank_of(card), -card)),
        min((card for card in cards if card > limit), default=-1),
        sum(DECK.of_suit(2)) + sum(DECK.of_rank(1)),
    )


@pytest.mark.parametrize("limit", [0, 3, 9])
def test_generators_give_what_python_does(limit):
    cards = np.array([4, 1, 5, 2])
    assert compiled(reductions, cards, limit) == reductions(cards, limit)
    with pytest.raises(RulesError, match="`min` was given nothing"):
        compiled(reductions, cards[:0], limit)


@a.rule
def swap(card, rank, ahead):
    action = SWAP(card, rank, ahead)
    return action, action in SWAP, action == PASS, SWAP.of(action)


def test_a_verb_numbers_its_moves_as_they_are_named():
    action, *rest = compiled(swap, 6, 1, 2)
    assert MOVES[action].name == "swap g for 2 with seat +2" and rest == [True, False, (6, 1, 2)]
    with pytest.raises(RulesError, match="not on its axis"):
        compiled(swap, 2, 1, 2)


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda cards: len([card for card in cards]), "use a generator"),  # noqa: C416
        (lambda cards: len(tuple(cards)), "a tuple must be written out"),
        (lambda cards: {1: 2, 2: 3}[cards[0]], "Index scratch space by number"),
        (lambda cards: POINTS[cards[0]], "make it a tuple or an array"),
        (lambda cards: NAMED[cards[0]], "make it a tuple or an array"),
        (lambda cards: sorted(cards)[0], "use `min` or `max`"),
        (lambda cards: random.choices(cards), r"`below\(game, n\)`"),
    ],
)
def test_an_error_says_what_to_write_instead(function, advice):
    with pytest.raises(RulesError, match=f"line .*{advice}"):
        compiled(a.rule(function), np.arange(1, 3))
