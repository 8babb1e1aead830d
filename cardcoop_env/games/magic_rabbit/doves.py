"""Where Magic Rabbit's doves start and may go. `doves` is the set of their piles, the owl's and lovebirds' included."""

from cardcoop_env.authoring import has, rule

PILES = 9
ROW = (1 << PILES) - 1
MAX_DOVES = 5
OWL_START, LOVEBIRDS_START = 1 << 8, 1 << 3 | 1 << 4


@rule
def starting_doves(number: int, lovebirds: int) -> int:
    doves = (LOVEBIRDS_START if lovebirds else 1 << 0 | 1 << 4) | OWL_START
    return doves | (1 << 2 if number >= 4 else 0) | (1 << 6 if number == 5 else 0)


@rule
def beside(piles: int) -> int:
    return (piles << 1 | piles >> 1) & ROW


@rule
def perches(pile: int, doves: int, owl: int, lovebirds: int, lazy: int) -> int:
    """The piles to which the dove on `pile` may move."""
    dove = 1 << pile
    allowed = ROW & ~doves & ~beside(doves ^ dove if dove == owl else owl)
    allowed &= beside(lovebirds ^ dove) if has(lovebirds, pile) else ROW
    return allowed & (beside(dove) if lazy else ROW)


@rule
def exchanged(piles: int, pair: int) -> int:
    """A set of piles, once what lies on the two piles of `pair` has changed places."""
    inside = piles & pair
    return piles ^ (pair if (inside != 0) & (inside != pair) else 0)
