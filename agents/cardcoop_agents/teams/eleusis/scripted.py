"""An Eleusis team: work out the rules still possible, play a card that divides them, and guess at every chance."""

from cardcoop_agents.mistakes import MIND, Mind, misjudgement
from cardcoop_agents.teams.eleusis.facts import (
    WHOLE_FAMILY,
    find_possible,
    keep_spelled,
    mass_accepting,
    mass_cramped,
    mass_of,
    next_part,
)
from cardcoop_env.authoring import Float, Row, legal_among, local_ints, local_record, lowest, members, rule
from cardcoop_env.games.eleusis.family import WORDING, WORDS
from cardcoop_env.games.eleusis.grammar import sentence_number
from cardcoop_env.games.eleusis.knowledge import SOLVED, SOLVED_STARTS, WEIGHTS, holds, rule_at
from cardcoop_env.games.eleusis.observation import Observation
from cardcoop_env.games.eleusis.rules import CARD, FORM, PLAYING, TEST

GUESSES_WEIGHED = 32
CARD_ERROR = 0.5  # by how much a casual seat misjudges a card's worth, at worst; the topic is the card


class Weights:
    """What a card's chances are worth, beside how evenly it divides the rules."""

    accepted: Float = 0.1
    accepted_with_deck_low: Float = 3.0
    cramps: Float = -0.4


@rule
def best_card(seen: Observation, cards: int, possible: Row, weights: Weights, mind: Mind) -> int:
    total = mass_of(possible)
    accepted = weights.accepted + weights.accepted_with_deck_low / (seen.deck_size + 1)
    best, choice = -1e9, lowest(cards)
    for card in members(cards):
        share = mass_accepting(possible, seen.last_card, card) / total
        worth = share * (1 - share + accepted) + weights.cramps * mass_cramped(possible, seen.last_card, card) / total
        worth += misjudgement(mind, card, CARD_ERROR)
        if worth > best:
            best, choice = worth, card
    return choice


@rule
def weight_solved(candidate: int, possible: Row) -> int:
    """A rule's wording may be a right guess for other rules too."""
    sentence = sentence_number(int(WORDING[candidate, 0]), int(WORDING[candidate, 1]), int(WORDING[candidate, 2]))
    weight = 0
    for entry in range(SOLVED_STARTS[sentence], SOLVED_STARTS[sentence + 1]):
        solved = int(SOLVED[entry])
        weight += WEIGHTS[WHOLE_FAMILY, solved] * holds(possible, solved)
    return weight


@rule
def best_guess(seen: Observation, possible: Row) -> int:
    """Of the simplest possible rules that the guess so far can still spell, the one most likely to be right."""
    candidates = local_ints(WORDS)
    for word in range(WORDS):
        candidates[word] = possible[word]
    keep_spelled(seen, candidates)
    best, choice, weighed = 0, 0, 0
    for word in range(WORDS):
        for bit in members(candidates[word]):
            weight = weight_solved(rule_at(word, bit), possible)
            if weight > best:
                best, choice = weight, rule_at(word, bit)
            weighed += 1
            if weighed == GUESSES_WEIGHED:
                return choice
    return choice


@rule
def best_move(seen: Observation, legal: Row, possible: Row, weights: Weights, mind: Mind) -> int:
    if seen.phase[PLAYING]:
        return CARD + best_card(seen, legal_among(legal, CARD, 52), possible, weights, mind)
    part = next_part(seen)
    return (TEST if part else FORM) + int(WORDING[best_guess(seen, possible), part])


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    possible = local_ints(WORDS)
    find_possible(seen, possible)
    return best_move(seen, legal, possible, weights, local_record(MIND))
