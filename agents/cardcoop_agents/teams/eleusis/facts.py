"""What the rules still possible say about each move of Eleusis.

They are taken from the whole family, since a seat's observation does not show the split.
"""

from math import log2

import numpy as np

from cardcoop_agents.teams.facts import ByAction
from cardcoop_env.authoring import Float, Row, count, legal_among, local_floats, local_ints, members, rule
from cardcoop_env.games.eleusis.family import FIRST_WORD, FOLLOWERS, POOL_SIZES, WORDING, WORDS, rule_set
from cardcoop_env.games.eleusis.grammar import NO_FORM, NUM_FORMS, NUM_TESTS
from cardcoop_env.games.eleusis.knowledge import ACCEPTING, TIER_OF_WORD, fill_with_pool, keep_fitting
from cardcoop_env.games.eleusis.observation import Observation
from cardcoop_env.games.eleusis.rules import CARD, CHOOSING_FORM, FORM, NO_TEST, NUM_TIERS, PLAYING, TEST

WHOLE_FAMILY = 0
_PRIOR = 1 / POOL_SIZES[WHOLE_FAMILY]  # the chance of any one rule of each tier
# `WORDED[part, value]` is the set of rules that have that value as their form (part 0) or as a test (1 and 2).
WORDED = rule_set(WORDING.T[:, None, :] == np.arange(NUM_TESTS)[:, None])
FEW_FOLLOWERS = 8
_CRAMPED = rule_set(FOLLOWERS.T <= FEW_FOLLOWERS)  # for each card, the rules that let few cards follow it


class Facts:
    """Shares weigh each rule still possible by its chance of being drawn."""

    plays: Float
    declines: Float
    spells: Float
    accepted: Float  # the share that accepts the card
    doubt: Float  # 1 if that share is a half, 0 if the verdict is certain
    accepted_by_easy: Float  # the part of that share that comes from rules of one test
    cramps: Float  # the share that accepts the card and then lets few follow it
    empties_hand: Float  # the chance of winning that way at once
    ends_deck: Float  # the chance of losing at once
    kept: Float  # the share that is still spelled after this step of a guess
    keeps_any: Float
    kept_rules: Float  # their number, in bits
    kept_each: Float  # their mean share
    kept_each_bits: Float
    possible_rules: Float  # in bits
    hand_cards: Float
    deck_cards: Float


@rule
def find_possible(seen: Observation, possible: Row) -> None:
    fill_with_pool(possible, seen.rules, WHOLE_FAMILY)
    keep_fitting(possible, seen.mainline, seen.sidelines, seen.wrong_guesses)


@rule
def next_part(seen: Observation) -> int:
    """Which part of a guess is being chosen: 0 for the form, and then 1 and 2 for the tests."""
    return 0 if seen.guess[0] == NO_FORM else 1 if seen.guess[1] == NO_TEST else 2


@rule
def keep_spelled(seen: Observation, rules: Row) -> None:
    """Keeps the rules whose wording starts with the guess so far."""
    for part in range(next_part(seen)):
        for word in range(WORDS):
            rules[word] &= WORDED[part, seen.guess[part], word]


@rule
def mass_of(rules: Row) -> float:
    mass = 0.0
    for tier in range(NUM_TIERS):
        number = 0
        for word in range(FIRST_WORD[tier], FIRST_WORD[tier + 1]):
            number += count(rules[word])
        mass += number * _PRIOR[tier]
    return max(mass, 1e-9)


@rule
def mass_accepting(rules: Row, last: int, card: int) -> float:
    accepting = local_ints(WORDS)
    for word in range(WORDS):
        accepting[word] = rules[word] & ACCEPTING[last, card, word]
    return mass_of(accepting)


@rule
def mass_cramped(rules: Row, last: int, card: int) -> float:
    cramped = local_ints(WORDS)
    for word in range(WORDS):
        cramped[word] = rules[word] & ACCEPTING[last, card, word] & _CRAMPED[card, word]
    return mass_of(cramped)


@rule
def describe_plays(seen: Observation, cards: int, possible: Row, facts: ByAction[Facts]) -> None:
    total = mass_of(possible)
    for card in members(cards):
        move, share = facts[CARD + card], mass_accepting(possible, seen.last_card, card) / total
        move.plays, move.accepted, move.doubt = 1, share, 4 * share * (1 - share)
        move.accepted_by_easy = count(possible[0] & ACCEPTING[seen.last_card, card, 0]) * _PRIOR[0] / total
        move.cramps = mass_cramped(possible, seen.last_card, card) / total
        move.empties_hand = share if seen.hand_sizes[0] == 1 else 0
        move.ends_deck = 1 - share if seen.deck_size == 0 else 0


@rule
def describe_steps(seen: Observation, first: int, choices: int, possible: Row, facts: ByAction[Facts]) -> None:
    total, part = mass_of(possible), next_part(seen)
    keep_spelled(seen, possible)
    numbers, shares = local_ints(NUM_TESTS), local_floats(NUM_TESTS)
    for word in range(WORDS):
        if possible[word]:
            each = _PRIOR[TIER_OF_WORD[word]] / total
            for choice in members(choices):
                number = count(possible[word] & WORDED[part, choice, word])
                numbers[choice] += number
                shares[choice] += number * each
    for choice in members(choices):
        move = facts[first + choice]
        move.spells = 1
        if numbers[choice]:
            move.keeps_any, move.kept, move.kept_rules = 1, shares[choice], log2(numbers[choice])
            move.kept_each = shares[choice] / numbers[choice]
            move.kept_each_bits = log2(move.kept_each)


@rule
def describe_moves(seen: Observation, legal: Row, facts: ByAction[Facts]) -> None:
    possible, number = local_ints(WORDS), 0
    find_possible(seen, possible)
    for word in range(WORDS):
        number += count(possible[word])
    if seen.phase[PLAYING]:
        first, choices = CARD, legal_among(legal, CARD, 52)
        describe_plays(seen, choices, possible, facts)
    elif seen.phase[CHOOSING_FORM]:
        first, choices = FORM, legal_among(legal, FORM, NUM_FORMS)
        describe_steps(seen, first, choices & ~(1 << NO_FORM), possible, facts)
        facts[FORM + NO_FORM].declines = 1
    else:
        first, choices = TEST, legal_among(legal, TEST, NUM_TESTS)
        describe_steps(seen, first, choices, possible, facts)
    bits = log2(max(number, 1))
    for choice in members(choices):
        move = facts[first + choice]
        move.possible_rules, move.hand_cards, move.deck_cards = bits, seen.hand_sizes[0], seen.deck_size
