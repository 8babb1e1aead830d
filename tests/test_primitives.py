"""The compiled form of each primitive against plain Python."""

from collections import Counter
from typing import Annotated

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from cardcoop_env.compiler.bits import count, highest, lowest, members, nth
from cardcoop_env.compiler.buffers import load_mask, local_ints, read_bits, store_mask, write_bits
from cardcoop_env.compiler.jit import driver, rule
from cardcoop_env.compiler.records import Int, Row, dtype_of
from cardcoop_env.compiler.vectors import load_vector, store_vector, vector_sum, where_positive, zero_vector
from cardcoop_env.declare.cards import rank_of, suit_of
from cardcoop_env.declare.game import Game, allow_each, legal_among
from cardcoop_env.declare.streams import deal, pick

words = st.integers(-(2**63), 2**63 - 1)


class Flags:
    cards: Annotated[Row, "i1", 52]
    guard: Annotated[int, "i1"]


@numba.njit
def survey(bits):
    listed = [member for member in members(bits)]  # noqa: C416
    return count(bits), lowest(bits), highest(bits), listed, [nth(bits, index) for index in range(len(listed))]


@numba.njit
def through_a_field(flags, bits):
    write_bits(flags[0].cards, bits)
    return read_bits(flags[0].cards)


@numba.njit
def through_a_mask(games, first, choices, masks):
    allow_each(games[0], first, choices)
    store_mask(masks, 0, games[0].legal, 203)
    legal = local_ints(4)
    load_mask(legal, masks, 0, 203)
    return legal_among(legal, first, 54)


@numba.njit
def draws(games, pile, number, times):
    return [deal(games[0], pile, number) if number else 1 << pick(games[0], pile) for _ in range(times)]


@settings(max_examples=200)
@given(words)
def test_bit_sets(bits):
    expected = [place for place in range(64) if bits >> place & 1]
    assert survey(bits) == (len(expected), min(expected, default=64), max(expected, default=-1), expected, expected)


@given(words)
def test_a_field_holds_a_set_and_nothing_spills(bits):
    flags = np.zeros(1, dtype_of(Flags))
    assert through_a_field(flags, bits) == bits % 2**52
    assert (flags["cards"][0].tolist(), flags["guard"][0]) == ([bits >> place & 1 for place in range(52)], 0)


@settings(max_examples=200)
@given(st.integers(0, 149), st.integers(0, 2**54 - 1))
def test_moves_cross_word_boundaries(first, choices):
    masks = np.full((2, 203), 7, np.int8)
    assert through_a_mask(np.zeros(1, dtype_of(Game)), first, choices, masks) == choices
    assert masks.tolist() == [[choices << first >> move & 1 for move in range(203)], [7] * 203]


@pytest.mark.parametrize(("number", "subsets"), [(0, 6), (2, 15), (4, 15)])
def test_draws_are_uniform(number, subsets):
    pile = sum(1 << card for card in (0, 7, 8, 30, 51, 53))
    drawn = Counter(draws(np.zeros(1, dtype_of(Game)), pile, number, 30_000))
    assert len(drawn) == subsets
    assert all(cards & ~pile == 0 and cards.bit_count() == max(number, 1) for cards in drawn)
    assert chisquare(list(drawn.values())).pvalue > 0.001


def test_suits_and_ranks():
    assert [(suit_of(card), rank_of(card)) for card in range(54)] == [divmod(card, 13) for card in range(54)]


def test_a_field_that_numpy_would_hide_is_refused():
    class Hidden:
        size: Int

    with pytest.raises(TypeError, match="size"):
        dtype_of(Hidden)


@rule
def _sum_of(first, second=10, third=100):
    print("first is", first)
    return first + second + third


@pytest.mark.parametrize("checked", [False, True])
def test_a_rule_takes_keywords_and_defaults_and_may_print(checked, capsys):
    assert driver(checked)(lambda number: _sum_of(number, third=1000))(1) == 1011
    assert capsys.readouterr().out == "first is 1\n"


def vector_arithmetic(rows):
    first, second = load_vector(rows, 0, 3), load_vector(rows, 1, 3)
    store_vector(rows, 2, where_positive(first, 2 * second - first * second + zero_vector(3) + 0.5))
    return vector_sum(1 - second)


@pytest.mark.parametrize("form", [vector_arithmetic, numba.njit(vector_arithmetic)])
def test_vectors_work_element_by_element(form):
    rows = np.array([[3, 0, -1], [4, 5, 6], [9, 9, 9], [9, 9, 9]], np.float32)
    assert (form(rows), rows[2:].tolist()) == (-12, [[-3.5, 0, 0], [9, 9, 9]])
