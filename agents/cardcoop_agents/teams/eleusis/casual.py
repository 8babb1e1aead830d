"""Casual players of Eleusis: they fail to think of some rules, overlook evidence, and misjudge which card to try."""

from cardcoop_agents.mistakes import Mind, rethink, slips, slips_among
from cardcoop_agents.teams.eleusis.facts import WORDED, find_possible
from cardcoop_agents.teams.eleusis.scripted import Weights, best_move
from cardcoop_env.authoring import Int, Row, local_ints, members, read_bits, rule
from cardcoop_env.games.eleusis.family import WORDS
from cardcoop_env.games.eleusis.grammar import NO_FORM, NUM_TESTS
from cardcoop_env.games.eleusis.observation import Observation
from cardcoop_env.games.eleusis.rules import CHOOSING_FORM, FORM, MAX_GUESSES, PLAYING

DEFAULT_SKILL = 0.32
MISSING_A_TEST, OVERLOOKING, FORGETTING = 1.0, 1.0, 1.0  # the chances at a skill of 0

# Topics, after the cards that `best_move` misjudges.
A_REJECTED_CARD = 52
A_TEST = A_REJECTED_CARD + 52
A_GUESS = A_TEST + NUM_TESTS


class Memory(Mind):
    has_begun: Int
    blind_spots: Int  # the set of tests that never occur to this seat in this game


@rule
def overlook_sidelines(seen: Observation, mind: Mind) -> None:
    for card in members(read_bits(seen.sidelines)):
        if slips(mind, A_REJECTED_CARD + card, OVERLOOKING):
            seen.sidelines[card] = 0


@rule
def forget_guesses(seen: Observation, mind: Mind) -> None:
    """Wrong guesses leave no card on the table. Those remembered move up, since the list ends at its first gap."""
    kept = 0
    for guess in range(MAX_GUESSES):
        form = seen.wrong_guesses[guess, 0]
        if form == NO_FORM:
            break
        seen.wrong_guesses[guess, 0] = NO_FORM
        if not slips(mind, A_GUESS + guess, FORGETTING):
            seen.wrong_guesses[kept, 0] = form
            for part in (1, 2):
                seen.wrong_guesses[kept, part] = seen.wrong_guesses[guess, part]
            kept += 1


@rule
def drop_unimagined(possible: Row, mind: Memory) -> None:
    for test in members(mind.blind_spots):
        for word in range(WORDS):
            possible[word] &= ~(WORDED[1, test, word] | WORDED[2, test, word])


@rule
def is_empty(rules: Row) -> bool:
    found = 0
    for word in range(WORDS):
        found |= rules[word]
    return found == 0


@rule
def choose_casually(seen: Observation, legal: Row, weights: Weights, mind: Memory) -> int:
    if not mind.has_begun:
        mind.has_begun = 1
        mind.blind_spots = slips_among(mind, A_TEST, (1 << NUM_TESTS) - 1, MISSING_A_TEST)
    if seen.phase[PLAYING]:  # a card and the guess that it earns are one move
        rethink(mind)
    overlook_sidelines(seen, mind)
    forget_guesses(seen, mind)
    possible = local_ints(WORDS)
    find_possible(seen, possible)
    drop_unimagined(possible, mind)
    if seen.phase[CHOOSING_FORM] and is_empty(possible):
        return FORM + NO_FORM
    return best_move(seen, legal, possible, weights, mind)
