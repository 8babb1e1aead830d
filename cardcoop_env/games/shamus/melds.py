"""Sets and runs, worked out on sets of cards.

The table is two sets of cards: those in runs and those in sets. Runs that touch take the same extensions as one long
run, so nothing more needs keeping. `owed` is the set of the one card that a deep take must meld, or else empty.
"""

from cardcoop_env.authoring import ACES, DECK, KING, QUEEN, count, rank_of, rule, same_rank

SUIT_SIZE, SHORTEST_MELD = 13, 3
THREE_IN_A_ROW = 0b111
ACE_IN_SET, ACE_IN_RUN = 15, 1  # points
RUN_STARTS = DECK & ~(ACES << QUEEN | ACES << KING)
# For each binary digit of a card's score in a run, the cards that have it.
ONES, TWOS, FOURS, EIGHTS = (
    sum(ACES << rank for rank in range(13) if min(rank + 1, 10) & digit) for digit in (1, 2, 4, 8)
)


@rule
def score(in_runs: int, in_sets: int) -> int:
    cards = in_runs | in_sets
    plain = count(cards & ONES) + 2 * count(cards & TWOS) + 4 * count(cards & FOURS) + 8 * count(cards & EIGHTS)
    return plain + (ACE_IN_SET - ACE_IN_RUN) * count(in_sets & ACES)


@rule
def beside(cards: int) -> int:
    """The cards one rank from these in the same suit. The ace is low."""
    return (cards & ~(ACES << KING)) << 1 | (cards & ~ACES) >> 1


@rule
def next_suit(cards: int) -> int:
    """The same ranks, each one suit on, with clubs after spades."""
    return (cards & DECK >> SUIT_SIZE) << SUIT_SIZE | cards >> 3 * SUIT_SIZE


@rule
def run_starts(cards: int) -> int:
    """The lowest card of every three in a row."""
    return cards & cards >> 1 & cards >> 2 & RUN_STARTS


@rule
def fit_for_runs(cards: int, runs: int) -> int:
    """Those of the cards that can go into runs together, new or on the table."""
    starts = run_starts(cards | runs)
    return cards & (starts | starts << 1 | starts << 2)


@rule
def three_of_a_rank(cards: int) -> int:
    """At least one card of each rank that is there three times or more."""
    one_on, two_on, three_on = cards >> SUIT_SIZE, cards >> 2 * SUIT_SIZE, cards >> 3 * SUIT_SIZE
    return cards & (one_on & (two_on | three_on) | two_on & three_on)


@rule
def fit_for_sets(cards: int, sets: int) -> int:
    return cards & same_rank(three_of_a_rank(cards | sets))


@rule
def run_choices(hand: int, runs: int, owed: int) -> int:
    """The cards that name a legal move into a run: see `laid_in_run`."""
    ends, starts = hand & beside(runs), run_starts(hand)
    singles, pairs = ends & owed if owed else ends, ends & beside(owed)
    triples = starts & (owed | owed >> 1 | owed >> 2) if owed else starts
    held = count(hand)  # a card must be left to discard
    return (singles if held > 1 else 0) | (pairs if held > 2 else 0) | (triples if held > SHORTEST_MELD else 0)


@rule
def laid_in_run(card: int, runs: int, owed: int) -> int:
    """The card extends a run, with the owed card if that comes next. Otherwise it is the lowest of a new three."""
    named = 1 << card
    extends = named & beside(runs) != 0 and owed & ~(named | beside(named)) == 0
    return named | owed if extends else THREE_IN_A_ROW << card


@rule
def set_choices(hand: int, sets: int, owed: int) -> int:
    """The cards that name a legal move into a set: see `laid_in_set`."""
    fourths, left_out = hand & same_rank(sets), next_suit(hand & next_suit(hand & next_suit(hand)))
    if owed:
        fourths &= owed
        left_out &= same_rank(owed) ^ owed
    return (fourths if count(hand) > 1 else 0) | (left_out if count(hand) > SHORTEST_MELD else 0)


@rule
def laid_in_set(card: int, sets: int) -> int:
    """The card completes its rank's set. If there is none, the other three cards of the rank make one."""
    rank = ACES << rank_of(card)
    return 1 << card if rank & sets else rank ^ 1 << card


@rule
def can_meld(owed: int, hand: int, runs: int, sets: int) -> bool:
    return run_choices(hand, runs, owed) | set_choices(hand, sets, owed) != 0
