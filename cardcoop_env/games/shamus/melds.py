"""Sets and runs, worked out on sets of cards.

The table is two sets of cards: those in runs and those in sets. Runs that touch take the same extensions as one long
run, so nothing more needs keeping. A meld is laid as three cards and then extended, and each such move is named by one
card. `owed` holds the deepest card of a take from the pile until that is melded, and is otherwise empty.
"""

from cardcoop_env.authoring import ACES, KING, SPADES, count, has, rule, same_rank, whole_suit
from cardcoop_env.games.common import ranks_in_suit, sums_by_ranks

KINGS = ACES << KING
SHORTEST_MELD = 3
ACE_IN_RUN, ACE_IN_SET, FACE_POINTS = 1, 15, 10
_POINTS = sums_by_ranks([ACE_IN_RUN, *range(2, 11), FACE_POINTS, FACE_POINTS, FACE_POINTS])


@rule
def score(in_runs: int, in_sets: int) -> int:
    points = (ACE_IN_SET - ACE_IN_RUN) * count(in_sets & ACES)
    for suit in range(4):
        points += int(_POINTS[ranks_in_suit(in_runs | in_sets, suit)])
    return points


@rule
def above(cards: int) -> int:
    """The cards one rank higher in the same suit. The ace is low, so nothing is above a king."""
    return (cards & ~KINGS) << 1


@rule
def under(cards: int) -> int:
    return (cards & ~ACES) >> 1


@rule
def beside(cards: int) -> int:
    return above(cards) | under(cards)


@rule
def next_suit(cards: int) -> int:
    """The same ranks, each one suit on, with clubs after spades."""
    return (cards & ~whole_suit(SPADES)) << 13 | ranks_in_suit(cards, SPADES)


@rule
def run_starts(cards: int) -> int:
    """The lowest card of every three in a row."""
    return cards & under(cards) & under(under(cards))


@rule
def runs_from(starts: int) -> int:
    """Three cards in a row from each of these."""
    return starts | above(starts) | above(above(starts))


@rule
def fourth_cards(cards: int) -> int:
    """Every card, held or not, whose rank is among these in all three other suits."""
    return next_suit(cards) & next_suit(next_suit(cards)) & next_suit(next_suit(next_suit(cards)))


@rule
def fit_for_runs(cards: int, runs: int) -> int:
    """Those of the cards that can go into runs together, new or on the table."""
    return cards & runs_from(run_starts(cards | runs))


@rule
def fit_for_sets(cards: int, sets: int) -> int:
    return cards & same_rank(fourth_cards(cards | sets))


@rule
def keeping_a_card(hand: int, laid: int, choices: int) -> int:
    """The choices, which each lay this many cards, or none of them if that would leave nothing to discard."""
    return choices if count(hand) > laid else 0


@rule
def run_choices(hand: int, runs: int, owed: int) -> int:
    """A card extends a run, alone or with the owed card next to it, or is the lowest of a new run."""
    extensions, new_runs = hand & beside(runs), run_starts(hand)
    with_owed = keeping_a_card(hand, 2, extensions & beside(owed))
    if owed:
        extensions &= owed
        new_runs &= owed | under(owed) | under(under(owed))
    return keeping_a_card(hand, 1, extensions) | with_owed | keeping_a_card(hand, SHORTEST_MELD, new_runs)


@rule
def laid_in_run(card: int, runs: int, owed: int) -> int:
    """The cards laid by one of the `run_choices`. It extends a run if it can."""
    named = 1 << card
    reaches_owed = owed == 0 or owed & (named | beside(named)) != 0
    return named | owed if has(beside(runs), card) and reaches_owed else runs_from(named)


@rule
def set_choices(hand: int, sets: int, owed: int) -> int:
    """A card extends its rank's set. A new set is named by the card of its rank that it leaves out."""
    extensions, new_sets = hand & same_rank(sets), fourth_cards(hand)
    if owed:
        extensions &= owed
        new_sets &= same_rank(owed) & ~owed
    return keeping_a_card(hand, 1, extensions) | keeping_a_card(hand, SHORTEST_MELD, new_sets)


@rule
def laid_in_set(card: int, sets: int) -> int:
    """The cards laid by one of the `set_choices`."""
    named = 1 << card
    return named if same_rank(named) & sets else same_rank(named) & ~named


@rule
def can_meld(owed: int, hand: int, runs: int, sets: int) -> bool:
    return run_choices(hand, runs, owed) | set_choices(hand, sets, owed) != 0
