"""Claims: a digest of the public history of Magic Rabbit, so that a convention needs no memory.

A seat that has seen a rabbit and singles it out is taken to claim that its hat, or its place, is right. No rule
depends on a claim, and a claim may be false.
"""

from cardcoop_env.authoring import rule


@rule
def singled_out(pair: int, sighted: int, claimed: int, matching: int) -> int:
    """The pile, as a set, about which a swap makes a claim. The sets describe the row after the swap.

    `sighted` is the rabbits that the mover has seen, and `matching` the piles whose hat bears their own number.
    """
    candidates = pair & sighted & ~claimed
    completes_a_claimed_pile = pair & claimed & matching != 0
    return 0 if (candidates == pair) | completes_a_claimed_pile else candidates
