"""The secret rules: the grammar's sentences that make a fair game, each meaning once, as tables for compiled code.

A rule is a number. Each tier starts at a multiple of 64, so that a word of a set of rules holds a single tier; the
numbers between tiers are unused.
"""

import hashlib
from math import ceil

import numpy as np

from cardcoop_env.authoring import ACES, Array, members
from cardcoop_env.games.eleusis import grammar

TIERS = ("easy", "medium", "hard")
SPLITS = ("all", "train", "test")
LEAST_SHARE, MOST_SHARE, LEAST_FOLLOWERS = 0.15, 0.70, 3
TEST_EVERY = 5
RULES_A_WORD = 64

_SENTENCES, _ACCEPTED = grammar.all_sentences()
_LAST_CARDS = np.bitwise_or.reduce(_ACCEPTED, axis=1)


def _fair_sentences() -> Array:
    followers = np.bitwise_count(_ACCEPTED)
    share = followers.sum(axis=1) / (52 * 51)
    balanced = (share >= LEAST_SHARE) & (share <= MOST_SHARE) & (followers.min(axis=1) >= LEAST_FOLLOWERS)
    # A mainline that could never leave a rank would allow three more cards at most, and so only three guesses.
    after_rank = np.bitwise_or.reduce(_ACCEPTED.reshape(-1, 4, 13), axis=1)
    return np.flatnonzero(balanced & (after_rank & ~(ACES << np.arange(13))).all(axis=1))


def _fingerprints() -> Array:
    """By [last card, sentence]: 64 bits for what is accepted. Their sums compare sentences over many last cards."""
    salts = np.frombuffer(hashlib.shake_128(b"eleusis").digest(8 * 52), "<u8")[:, None] | np.uint64(1)
    mixed = np.ascontiguousarray(_ACCEPTED.T, np.uint64) * salts
    return np.asarray((mixed ^ mixed >> np.uint64(32)) * salts)


def _right_guesses() -> dict[int, Array]:
    """Each rule's sentence, with all the sentences that are right guesses for it. Its own is the first of them."""
    fair, fingerprints, found = _fair_sentences(), _fingerprints(), {}
    for last_cards in np.unique(_LAST_CARDS[fair]):
        meanings = fingerprints[list(members(last_cards))].sum(axis=0)
        for sentence in fair[_LAST_CARDS[fair] == last_cards].tolist():
            right = (meanings == meanings[sentence]).nonzero()[0]
            if right[0] == sentence:
                found[sentence] = right
    return found


def rule_set(flags: Array) -> Array:
    """Packs a last axis of flags, one for each rule number, into `WORDS` words."""
    return np.ascontiguousarray(np.packbits(flags, axis=-1, bitorder="little")).view("<i8")


_RIGHT = _right_guesses()
_CHOSEN = np.array(sorted(_RIGHT))
_BY_TIER = np.split(_CHOSEN, np.searchsorted(_SENTENCES[_CHOSEN, 0], [grammar.BOTH, grammar.IF]))

FIRST_WORD = np.cumsum([0, *(ceil(len(tier) / RULES_A_WORD) for tier in _BY_TIER)])  # of each tier, and then the end
WORDS = int(FIRST_WORD[-1])
RULE_NUMBERS = RULES_A_WORD * WORDS

# By [split, tier]: how many rules may be drawn, and which. By split: the set of them.
POOL_SIZES = np.zeros((len(SPLITS), len(TIERS)), np.int64)
POOLS = np.zeros((*POOL_SIZES.shape, max(map(len, _BY_TIER))), np.int16)
_SENTENCE_OF, _IN_SPLIT = np.zeros(RULE_NUMBERS, np.int64), np.zeros((len(SPLITS), RULE_NUMBERS), bool)
for _tier, _sentences in enumerate(_BY_TIER):
    _rules = RULES_A_WORD * FIRST_WORD[_tier] + np.arange(len(_sentences))
    _held_out = np.arange(len(_rules)) % TEST_EVERY == TEST_EVERY - 1
    _SENTENCE_OF[_rules] = _sentences
    for _split, _pool in enumerate([_rules, _rules[~_held_out], _rules[_held_out]]):
        POOL_SIZES[_split, _tier], POOLS[_split, _tier, : len(_pool)] = len(_pool), _pool
        _IN_SPLIT[_split, _pool] = True
SPLIT_RULES = rule_set(_IN_SPLIT)

# By rule: its (form, first, second), the cards that it accepts after some card, and how many after each.
WORDING = _SENTENCES[_SENTENCE_OF].astype(np.int8)
LAST_CARDS = _LAST_CARDS[_SENTENCE_OF]
FOLLOWERS = np.bitwise_count(_ACCEPTED[_SENTENCE_OF])


def pool_of(tier: str, split: str) -> list[int]:
    pool = SPLITS.index(split), TIERS.index(tier)
    return [int(secret) for secret in POOLS[pool][: POOL_SIZES[pool]]]


def accepting_rules() -> Array:
    """By [last card, new card]: the set of rules that accept the pair."""
    accepted = np.ascontiguousarray(_ACCEPTED[_SENTENCE_OF].T)
    return np.stack([rule_set(accepted & 1 << card != 0) for card in range(52)], axis=1)


def solved_rules() -> tuple[Array, Array]:
    """`(starts, rules)`: sentence n is a right guess for `rules[starts[n] : starts[n + 1]]`."""
    rules = np.flatnonzero(_IN_SPLIT[0])
    right = [_RIGHT[sentence] for sentence in _SENTENCE_OF[rules].tolist()]
    guesses = np.concatenate(right)
    order = np.argsort(guesses, kind="stable")
    starts = np.searchsorted(guesses[order], np.arange(len(_SENTENCES) + 1))
    return starts.astype(np.int32), np.repeat(rules, list(map(len, right)))[order].astype(np.int16)
