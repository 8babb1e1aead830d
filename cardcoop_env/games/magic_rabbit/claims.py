"""Claims: a digest of the public history of Magic Rabbit, so that a convention needs no memory.

A seat that has seen a rabbit and singles it out is taken to claim that its hat, or its place, is right. No rule
depends on a claim, and a claim may be false.
"""

from cardcoop_env.authoring import Int, left_of, rule
from cardcoop_env.games.magic_rabbit.doves import exchanged
from cardcoop_env.games.magic_rabbit.rules import LOOK, STOP, SWAP_HATS, SWAP_PILES, TOUCHED, Rabbits


class ClaimedRabbits(Rabbits):
    hide_claims: Int
    hat_claims: Int  # sets of piles
    place_claims: Int


@rule
def update_claims(game: ClaimedRabbits, mover: int, action: int) -> None:
    """Follows a move that the rules have just made."""
    if action > STOP:
        if game.last_deed < SWAP_HATS and not game.show_others:
            game.hat_claims |= approved_hat(game, mover) & ~game.place_claims
    elif SWAP_HATS <= action < SWAP_PILES:
        pair = int(TOUCHED[action])
        game.hat_claims &= ~pair
        game.hat_claims |= claim_of(game, mover, pair)
    elif SWAP_PILES <= action < STOP:
        pair = int(TOUCHED[action])
        game.hat_claims = exchanged(game.hat_claims, pair)
        game.place_claims &= ~pair
        game.place_claims |= claim_of(game, mover, pair)


@rule
def approved_hat(game: ClaimedRabbits, looker: int) -> int:
    """The pile, as a set, whose hat is claimed by what a looker has just done with the doves."""
    if not game.doves_follow_looks:
        return 0 if game.flown_to else 1 << (game.last_deed - LOOK)
    approved = game.flown_to & game.matching
    for places in range(1, game.players):  # so that a dove can still cross a wrong pile, led by a second looker
        approved &= ~game.sighted[left_of(game, looker, places)]
    return approved


@rule
def claim_of(game: ClaimedRabbits, mover: int, pair: int) -> int:
    return singled_out(pair, game.sighted[mover], game.hat_claims | game.place_claims, game.matching)


@rule
def singled_out(pair: int, sighted: int, claimed: int, matching: int) -> int:
    """The pile, as a set, about which a swap makes a claim. The sets describe the row after the swap.

    `sighted` is the rabbits that the mover has seen, and `matching` the piles whose hat bears their own number.
    """
    candidates = pair & sighted & ~claimed
    completes_a_claimed_pile = pair & claimed & matching != 0
    return 0 if (candidates == pair) | completes_a_claimed_pile else candidates
