"""The language of secret rules and of guesses. A sentence is a form and two tests; a lone test is given twice."""

from typing import NamedTuple

import numpy as np

from cardcoop_env.authoring import CLUBS, DIAMONDS, HEARTS, SPADES, Array, rule


class Test(NamedTuple):
    name: str
    phrase: str  # completes "The card must be ..."
    passes: Array  # by new card, or by [last card, new card]


_CARDS = np.arange(52, dtype=np.int64)
_SUIT, _RANK = _CARDS // 13, _CARDS % 13 + 1
_RED, _ODD, _LOW, _FACE = (_SUIT == DIAMONDS) | (_SUIT == HEARTS), _RANK % 2 == 1, _RANK <= 7, _RANK > 10
_SUIT_STEP, _RISE = (_SUIT - _SUIT[:, None]) % 4, _RANK - _RANK[:, None]
_ABOVE, _BELOW = _RISE % 13, -_RISE % 13


def _same(trait: Array) -> Array:
    return np.equal.outer(trait, trait)


TESTS = (
    Test("red", "red", _RED),
    Test("black", "black", ~_RED),
    Test("club", "a club", _SUIT == CLUBS),
    Test("diamond", "a diamond", _SUIT == DIAMONDS),
    Test("heart", "a heart", _SUIT == HEARTS),
    Test("spade", "a spade", _SUIT == SPADES),
    Test("odd", "odd", _ODD),
    Test("even", "even", ~_ODD),
    Test("low", "low (A-7)", _LOW),
    Test("high", "high (8-K)", ~_LOW),
    Test("face", "a face card", _FACE),
    Test("number", "a number card (A-10)", ~_FACE),
    Test("same colour", "of the last card's colour", _same(_RED)),
    Test("other colour", "of a different colour from the last card", ~_same(_RED)),
    Test("same suit", "of the last card's suit", _SUIT_STEP == 0),
    Test("other suit", "of a different suit from the last card", _SUIT_STEP != 0),
    Test("next suit", "of the next suit in the cycle C-D-H-S", _SUIT_STEP == 1),
    Test("previous suit", "of the previous suit in the cycle C-D-H-S", _SUIT_STEP == 3),
    Test("same parity", "of the last card's parity", _same(_ODD)),
    Test("other parity", "of a different parity from the last card", ~_same(_ODD)),
    Test("same half", "in the last card's half (A-7, 8-K)", _same(_LOW)),
    Test("other half", "in a different half (A-7, 8-K) from the last card", ~_same(_LOW)),
    Test("same rank", "of the last card's rank", _RISE == 0),
    Test("one apart", "one rank from the last card (wrapping)", (_ABOVE == 1) | (_BELOW == 1)),
    Test("higher", "higher than the last card", _RISE > 0),
    Test("lower", "lower than the last card", _RISE < 0),
    Test("no higher", "no higher than the last card", _RISE <= 0),
    Test("no lower", "no lower than the last card", _RISE >= 0),
    Test("up to three above", "1 to 3 ranks above the last card (wrapping)", (_ABOVE >= 1) & (_ABOVE <= 3)),
    Test("up to three below", "1 to 3 ranks below the last card (wrapping)", (_BELOW >= 1) & (_BELOW <= 3)),
    Test("up to six above", "1 to 6 ranks above the last card (wrapping)", (_ABOVE >= 1) & (_ABOVE <= 6)),
    Test("up to six below", "1 to 6 ranks below the last card (wrapping)", (_BELOW >= 1) & (_BELOW <= 6)),
)
CONDITIONS = tuple(test for test in TESTS if test.name in ("red", "odd", "low"))
NUM_TESTS = len(TESTS)

# Forms. `IF + n` asks condition n of the last card.
NO_FORM, ONE_TEST, BOTH, EITHER, IF = range(5)
NUM_FORMS = IF + len(CONDITIONS)


def _card_sets(flags: Array) -> Array:
    return np.asarray((flags << _CARDS).sum(axis=-1))


# By [test, last card]: the other cards that pass.
_PASSING = np.array([_card_sets(test.passes & ~_same(_CARDS)) for test in TESTS])
# By [form, last card, test]: all cards if passing that test alone is enough, or else none. It spares a branch.
_ENOUGH = np.zeros((NUM_FORMS, 52, 2), np.int8)
_ENOUGH[EITHER] = -1
_ENOUGH[IF:] = [np.where(np.stack([test.passes, ~test.passes], axis=-1), -1, 0) for test in CONDITIONS]


@rule
def accepted_after(form: int, first: int, second: int, last: int) -> int:
    """The cards that a sentence lets follow `last`."""
    one, other = int(_PASSING[first, last]), int(_PASSING[second, last])
    return one & other | one & int(_ENOUGH[form, last, 0]) | other & int(_ENOUGH[form, last, 1])


@rule
def sentence_number(form: int, first: int, second: int) -> int:
    """A sentence's place in `all_sentences`."""
    return first if form == ONE_TEST else NUM_TESTS + ((form - BOTH) * NUM_TESTS + first) * NUM_TESTS + second


def all_sentences() -> tuple[Array, Array]:
    """Every (form, first, second) in order, and `accepted_after` by [sentence, last card]."""
    tests, forms = np.arange(NUM_TESTS), np.arange(BOTH, NUM_FORMS)
    lone = np.stack([np.full(NUM_TESTS, ONE_TEST), tests, tests], axis=-1)
    joined = np.stack(np.meshgrid(forms, tests, tests, indexing="ij"), axis=-1).reshape(-1, 3)
    one, other = _PASSING[:, None], _PASSING[None, :]
    by_form = [_PASSING, one & other, one | other, *(np.where(test.passes, one, other) for test in CONDITIONS)]
    return np.concatenate([lone, joined]), np.concatenate([rows.reshape(-1, 52) for rows in by_form])


def in_english(form: int, first: int, second: int) -> str:
    one, other = TESTS[first].phrase, TESTS[second].phrase
    if form >= IF:
        return f"If the last card is {CONDITIONS[form - IF].phrase}, the card must be {one}; otherwise {other}."
    demand = {ONE_TEST: one, BOTH: f"both {one} and {other}", EITHER: f"{one}, or {other}"}[form]
    return f"The card must be {demand}."
