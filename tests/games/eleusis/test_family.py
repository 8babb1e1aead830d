"""The family's stated properties, from plain tests of ranks and suits that share no code with the grammar."""

import hashlib
from functools import cache

import numpy as np
import pytest

from cardcoop_env.games.eleusis import family, grammar, knowledge, rules
from cardcoop_env.games.eleusis.words import rules_of, steps_of

TIERS = ["easy", "medium", "hard"]
RANK, SUIT = np.arange(52) % 13 + 1, np.arange(52) // 13  # of the new card, along a row
LAST_RANK, LAST_SUIT = RANK[:, None], SUIT[:, None]
RED, LAST_RED = np.isin(SUIT, [1, 2]), np.isin(LAST_SUIT, [1, 2])
UP = (RANK - LAST_RANK) % 13
DIFFERENT = ~np.eye(52, dtype=bool)
PLAIN_TESTS = {
    "red": RED,
    "black": ~RED,
    **{name: np.equal(SUIT, suit) for suit, name in enumerate(["club", "diamond", "heart", "spade"])},
    "odd": RANK % 2 == 1,
    "even": RANK % 2 == 0,
    "low": RANK < 8,
    "high": RANK > 7,
    "face": RANK >= 11,
    "number": RANK <= 10,
    "same colour": RED == LAST_RED,
    "other colour": RED != LAST_RED,
    "same suit": SUIT == LAST_SUIT,
    "other suit": SUIT != LAST_SUIT,
    "next suit": (LAST_SUIT + 1) % 4 == SUIT,
    "previous suit": (SUIT + 1) % 4 == LAST_SUIT,
    "same parity": (RANK + LAST_RANK) % 2 == 0,
    "other parity": (RANK + LAST_RANK) % 2 == 1,
    "same half": (RANK < 8) == (LAST_RANK < 8),
    "other half": (RANK < 8) != (LAST_RANK < 8),
    "same rank": RANK == LAST_RANK,
    "one apart": np.isin(UP, [1, 12]),
    "higher": RANK > LAST_RANK,
    "lower": RANK < LAST_RANK,
    "no higher": RANK <= LAST_RANK,
    "no lower": RANK >= LAST_RANK,
    "up to three above": np.isin(UP, [1, 2, 3]),
    "up to three below": np.isin(UP, [10, 11, 12]),
    "up to six above": np.isin(UP, range(1, 7)),
    "up to six below": np.isin(UP, range(7, 13)),
}


def pairs_of(steps):
    """By [last card, new card]: whether the sentence that these moves spell accepts the pair."""
    form, tests = steps[0].removeprefix("guess "), [PLAIN_TESTS[step.removeprefix("test ")] for step in steps[1:]]
    if form.startswith("if last is "):
        return np.where(PLAIN_TESTS[form.split()[-1]][:, None], *tests) & DIFFERENT
    return (tests[0] | tests[1] if form == "either" else tests[0] & tests[-1]) & DIFFERENT


def leaves_every_rank(pairs):
    return (pairs & (RANK != LAST_RANK)).any(axis=2).reshape(-1, 4, 13).any(axis=1).all(axis=1)


@cache
def sentences():
    forms = ["both", "either", "if last is red", "if last is odd", "if last is low"]
    tests = [f"test {name}" for name in PLAIN_TESTS]
    spelled = [["guess one test", test] for test in tests]
    spelled += [[f"guess {form}", first, second] for form in forms for first in tests for second in tests]
    return spelled, np.array([pairs_of(steps) for steps in spelled])


@cache
def right_guesses():
    """For each fair sentence, the numbers of all the sentences that agree with it wherever play can go."""
    pairs = sentences()[1]
    packed, followers, last_cards = np.packbits(pairs, axis=-1), pairs.sum(axis=2), pairs.any(axis=1)
    shares = followers.sum(axis=1) / (52 * 51)
    fair = (shares >= 0.15) & (shares <= 0.70) & (followers >= 3).all(axis=1)
    fair &= leaves_every_rank(pairs)
    right = {}
    for lasts in np.unique(last_cards[fair], axis=0):
        meanings, alike = [rows.tobytes() for rows in packed[:, lasts]], {}
        for number, meaning in enumerate(meanings):
            alike.setdefault(meaning, []).append(number)
        right |= {number: alike[meanings[number]] for number in np.flatnonzero(fair & (last_cards == lasts).all(1))}
    return right


def whole_family():
    return [steps for tier in TIERS for steps in rules_of(tier)]


def numbered_rules():
    """Each rule's own number, and its sentence's."""
    secrets = [secret for tier in range(3) for secret in family.POOLS[0, tier, : family.POOL_SIZES[0, tier]].tolist()]
    return [(secret, grammar.sentence_number(*family.WORDING[secret].tolist())) for secret in secrets]


def test_the_family_is_the_first_wording_of_each_fair_meaning():
    firsts = sorted(number for number, right in right_guesses().items() if right[0] == number)
    assert whole_family() == [sentences()[0][number] for number in firsts]


def test_there_are_2000_fair_rules_that_play_can_tell_apart():
    pairs = np.array([pairs_of(steps) for steps in whole_family()])
    assert len({(accepted & accepted.any(axis=0)[:, None]).tobytes() for accepted in pairs}) == len(pairs) >= 2000
    shares = pairs.sum(axis=(1, 2)) / (52 * 51)
    assert 0.15 <= shares.min() <= shares.max() <= 0.70
    assert pairs.sum(axis=2).min() >= 3
    assert leaves_every_rank(pairs).all()


def test_the_family_is_that_of_this_version():
    assert [len(rules_of(tier)) for tier in TIERS] == [25, 366, 2065]
    assert hashlib.sha256(repr(whole_family()).encode()).hexdigest()[:16] == "e70f44cd68017b0d"


def test_the_tiers_go_by_size():
    forms = [{steps[0].split()[1] for steps in rules_of(tier)} for tier in TIERS]
    assert forms == [{"one"}, {"both", "either"}, {"if"}]


@pytest.mark.parametrize("tier", TIERS)
def test_every_fifth_rule_of_a_tier_is_held_out(tier):
    listed = rules_of(tier)
    assert rules_of(tier, "test") == listed[4::5]
    assert rules_of(tier, "train") == [steps for index, steps in enumerate(listed) if index % 5 != 4]


def test_the_classics_are_in_the_family():
    classics = [
        RED != LAST_RED,
        (SUIT - LAST_SUIT) % 4 == 1,
        RANK % 2 != LAST_RANK % 2,
        (RANK <= 7) != (LAST_RANK <= 7),
        (UP >= 1) & (UP <= 3),
        np.where(LAST_RANK % 2 == 1, RED, ~RED),
        (SUIT == LAST_SUIT) | (RANK == LAST_RANK),
        np.where(LAST_RED, RANK >= LAST_RANK, RANK <= LAST_RANK),
    ]
    meanings = {pairs_of(steps).tobytes() for steps in whole_family()}
    assert all((classic & DIFFERENT).tobytes() in meanings for classic in classics)


def test_each_rule_has_a_sentence_of_its_own():
    english = {
        tuple(steps_of(*family.WORDING[secret].tolist())): grammar.in_english(*family.WORDING[secret].tolist())
        for secret, _ in numbered_rules()
    }
    assert len(set(english.values())) == len(whole_family())
    assert english["guess if last is odd", "test red", "test black"] == (
        "If the last card is odd, the card must be red; otherwise black."
    )


def test_the_tables_judge_cards_as_the_sentences_do():
    secrets, numbers = np.array(numbered_rules()).T
    accepting = np.unpackbits(knowledge.ACCEPTING.view(np.uint8), axis=-1, bitorder="little")
    assert np.array_equal(accepting[:, :, secrets].transpose(2, 0, 1), sentences()[1][numbers])
    assert knowledge.ACCEPTING.nbytes < 10**6  # or Numba could not cache the code that reads it
    for secret, number in numbered_rules()[::13]:
        rows = (sentences()[1][number] << np.arange(52)).sum(axis=1)
        assert [rules.may_follow(secret, last) for last in range(52)] == rows.tolist()


def test_the_tables_judge_guesses_by_meaning():
    guesses = np.repeat(np.arange(len(sentences()[0])), np.diff(knowledge.SOLVED_STARTS))
    expected = {(guess, secret) for secret, number in numbered_rules() for guess in right_guesses()[number]}
    assert set(zip(guesses.tolist(), knowledge.SOLVED.tolist(), strict=True)) == expected
    wordings = grammar.all_sentences()[0].tolist()
    for secret, number in numbered_rules()[::400]:
        assert [n for n, parts in enumerate(wordings) if rules.is_right(secret, *parts)] == right_guesses()[number]
