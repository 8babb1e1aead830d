"""Where Magic Rabbit's doves start and may go. `doves` is the set of their piles, the owl's and lovebirds' included."""

from cardcoop_env.authoring import has, rule

PILES = 9
ROW = (1 << PILES) - 1
MAX_DOVES = 5


def _piles_numbered(*numbers: int) -> int:
    return sum(1 << (number - 1) for number in numbers)


PLAIN_START, LOVEBIRDS_START, OWL_START = _piles_numbered(1, 5), _piles_numbered(4, 5), _piles_numbered(9)
FOURTH_START, FIFTH_START = _piles_numbered(3), _piles_numbered(7)


@rule
def starting_doves(number: int, lovebirds: int) -> int:
    doves = (LOVEBIRDS_START if lovebirds else PLAIN_START) | OWL_START
    return doves | (FOURTH_START if number >= 4 else 0) | (FIFTH_START if number == 5 else 0)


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
