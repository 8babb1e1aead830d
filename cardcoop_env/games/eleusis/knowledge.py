"""Which secret rules fit all that the seats of Eleusis have seen, and samples of the rule and the hands.

A set of rules is a row of `WORDS` integers, with a bit for each rule.
"""

import numpy as np

from cardcoop_env.authoring import (
    DECK,
    Row,
    count,
    has,
    local_ints,
    members,
    random_bits,
    read_bits,
    redeal_other_hands,
    rule,
)
from cardcoop_env.games.eleusis import family
from cardcoop_env.games.eleusis.family import FIRST_WORD, RULES_A_WORD, SPLIT_RULES, WORDS
from cardcoop_env.games.eleusis.grammar import NO_FORM, NUM_FORMS, sentence_number
from cardcoop_env.games.eleusis.rules import MAX_GUESSES, MAX_MAINLINE, RIGHT_GUESS, Eleusis, is_right

ACCEPTING = family.accepting_rules()  # must stay under 1 MB, or Numba will not cache its readers
SOLVED_STARTS, SOLVED = family.solved_rules()
TIER_OF_WORD = np.repeat(np.arange(len(family.TIERS)), np.diff(FIRST_WORD))
# By [split, rule]: in proportion to the chance of drawing the rule, and then any one of its starters.
WEIGHTS = (1 << 40) // (family.POOL_SIZES[:, TIER_OF_WORD.repeat(RULES_A_WORD)] * np.bitwise_count(family.LAST_CARDS))
_USUAL_WEIGHTS = (1 << 40) // (family.POOL_SIZES[:, TIER_OF_WORD] * 52)  # by [split, word]
_ANY_STARTER = family.rule_set(family.LAST_CARDS == DECK)
_STARTING_WITH = family.rule_set(family.LAST_CARDS >> np.arange(52)[:, None] & 1 != 0)


@rule
def rule_at(word: int, bit: int) -> int:
    return RULES_A_WORD * word + bit


@rule
def place_of(secret: int) -> tuple[int, int]:
    """Its word and its bit. Dividing by `RULES_A_WORD` would be slower, since it allows for a sign."""
    return secret >> 6, secret & RULES_A_WORD - 1


@rule
def holds(rules: Row, secret: int) -> bool:
    word, bit = place_of(secret)
    return has(rules[word], bit)


@rule
def drop(rules: Row, secret: int) -> None:
    word, bit = place_of(secret)
    rules[word] ^= (rules[word] >> bit & 1) << bit  # a plain `1 << 63` would not fit an int64 without the JIT


@rule
def fill_with_pool(rules: Row, tier_option: int, split: int) -> None:
    """The rules that a game with these options can draw."""
    for word in range(WORDS):
        rules[word] = SPLIT_RULES[split, word] if tier_option == 0 or tier_option == TIER_OF_WORD[word] + 1 else 0


@rule
def keep_fitting(rules: Row, mainline: Row, sidelines: Row, wrong_guesses: Row) -> None:
    """Drops the rules that the starter, a card's verdict or a wrong guess excludes."""
    for word in range(WORDS):
        rules[word] &= _STARTING_WITH[mainline[0], word]
    for place in range(1, MAX_MAINLINE):
        last, card = mainline[place - 1], mainline[place]
        if card < 0:
            break
        for word in range(WORDS):
            rules[word] &= ACCEPTING[last, card, word]
    for card in members(read_bits(sidelines)):
        last = mainline[sidelines[card] - 1]
        for word in range(WORDS):
            rules[word] &= ~ACCEPTING[last, card, word]
    for guess in range(MAX_GUESSES):
        if not NO_FORM < wrong_guesses[guess, 0] < NUM_FORMS:  # an impossible observation may hold no real form
            break
        sentence = sentence_number(wrong_guesses[guess, 0], wrong_guesses[guess, 1], wrong_guesses[guess, 2])
        for entry in range(SOLVED_STARTS[sentence], SOLVED_STARTS[sentence + 1]):
            drop(rules, int(SOLVED[entry]))


@rule
def keep_solved_by(rules: Row, guess: Row) -> None:
    for word in range(WORDS):
        for bit in members(rules[word]):
            if not is_right(rule_at(word, bit), guess[0], guess[1], guess[2]):
                drop(rules, rule_at(word, bit))


@rule
def weight_in(rules: Row, word: int, split: int) -> int:
    """Most rules allow any starter and so weigh the same, and those are counted at once."""
    weight = count(rules[word] & _ANY_STARTER[word]) * int(_USUAL_WEIGHTS[split, word])
    for bit in members(rules[word] & ~_ANY_STARTER[word]):
        weight += WEIGHTS[split, rule_at(word, bit)]
    return weight


@rule
def redraw_secret(game: Eleusis) -> None:
    possible, weights, total = local_ints(WORDS), local_ints(WORDS), 0
    fill_with_pool(possible, game.rules, game.split)
    keep_fitting(possible, game.mainline, game.sidelines, game.wrong_guesses)
    if game.outcome == RIGHT_GUESS:
        keep_solved_by(possible, game.guess)
    for word in range(WORDS):
        weights[word] = weight_in(possible, word, game.split)
        total += weights[word]
    ticket, word = random_bits(game) % total, 0
    while ticket >= weights[word]:
        ticket, word = ticket - weights[word], word + 1
    for bit in members(possible[word]):
        ticket -= WEIGHTS[game.split, rule_at(word, bit)]
        if ticket < 0:
            game.secret = rule_at(word, bit)
            return


@rule
def resample(game: Eleusis, seat: int) -> None:
    redraw_secret(game)
    if not game.open_hands:
        game.deck = redeal_other_hands(game, game.hands, game.deck, seat)
