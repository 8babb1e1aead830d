"""Claims: public facts that a place holds at least so many, and at most so many, of some set of cards."""

from cardcoop_env.compiler.jit import subroutine, trusted
from cardcoop_env.compiler.records import Array
from cardcoop_env.declare.places.table import NONE, Table, count_among, includes, size_of

PLACE, LEAST, MOST = range(3)  # the columns of `_claim_terms`


@subroutine
def _drop(game: Table, claim: int) -> None:
    game._claims -= 1
    for at in range(claim, game._claims + 1):
        later = min(at + 1, game._claims)
        for column in range(3):
            game._claim_terms[at, column] = game._claim_terms[later, column] * (at < later)
        for word in range(game._WORDS):
            game._claim_sets[at, word] = game._claim_sets[later, word] * (at < later)


@subroutine
def add(game: Table, place: int, cards: Array, least: int, most: int) -> None:
    """Adds a claim, or tightens the one about the same cards. When there is no room, the oldest is forgotten."""
    for claim in range(game._claims):
        terms = game._claim_terms[claim]
        if terms[PLACE] == place and all(game._claim_sets[claim, word] == cards[word] for word in range(game._WORDS)):
            terms[LEAST], terms[MOST] = max(least, terms[LEAST]), min(most, terms[MOST])
            return
    if game._claims == len(game._claim_terms):
        _drop(game, 0)
    terms = game._claim_terms[game._claims]
    terms[PLACE], terms[LEAST], terms[MOST] = place, least, most
    for word in range(game._WORDS):
        game._claim_sets[game._claims, word] = cards[word]
    game._claims += 1


@trusted
def after_move(game: Table, place: int, to: int, card: int) -> None:
    """Adjusts the claims for a card that is about to move. It is `NONE` unless everybody sees it."""
    for claim in range(game._claims - 1 if to != place else -1, -1, -1):
        terms = game._claim_terms[claim]
        surely = card != NONE and includes(game._claim_sets[claim], card)
        maybe = surely or card == NONE
        if terms[PLACE] == to:
            terms[LEAST] += surely
            terms[MOST] += maybe
        elif terms[PLACE] == place:
            terms[LEAST], terms[MOST] = (
                max(0, terms[LEAST] - maybe),
                min(terms[MOST] - surely, size_of(game, place) - 1),
            )
            if terms[LEAST] == 0 and terms[MOST] == size_of(game, place) - 1:
                _drop(game, claim)


@trusted
def shortfall(game: Table) -> int:
    """By how many cards the table breaks the claims."""
    total = 0
    for claim in range(game._claims):
        terms = game._claim_terms[claim]
        held = count_among(game, terms[PLACE], game._claim_sets[claim])
        total += max(0, terms[LEAST] - held, held - terms[MOST])
    return total
