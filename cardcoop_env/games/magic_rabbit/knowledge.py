"""What the seats of Magic Rabbit have seen and claimed, and samples of the rabbits that they do not know.

Claims sum up the public history, so that a convention needs no memory. A seat that has seen a rabbit and singles it out
is taken to claim that its hat, or its place, is right. No rule depends on a claim, and a claim may be false.
"""

from typing import Annotated

from cardcoop_env.authoring import PLAYING, Int, Row, count, highest, left_of, lowest, members, pick, rule
from cardcoop_env.games.magic_rabbit import rules
from cardcoop_env.games.magic_rabbit.doves import PILES, ROW, exchanged
from cardcoop_env.games.magic_rabbit.rules import (
    LOOK,
    MAX_PLAYERS,
    SORTED,
    STOP,
    SWAP_HATS,
    SWAP_PILES,
    TOUCHED,
    Rabbits,
)


class Knowledge(Rabbits):
    hide_claims: Int

    hat_mover: Annotated[Row, "i1", PILES]  # 1 + the seat that last changed this rabbit's hat, or 0
    pile_mover: Annotated[Row, "i1", PILES]

    # Sets of piles.
    looked: Annotated[Row, "i8", MAX_PLAYERS]
    sighted: Annotated[Row, "i8", MAX_PLAYERS]  # differs from `looked` under show_others
    hat_claims: Int
    place_claims: Int


@rule
def reset(game: Knowledge) -> None:
    """Everybody sees the piles that are laid in order."""
    rules.reset(game)
    for seat in range(game.players):
        game.looked[seat] = game.sighted[seat] = ROW & ~rules.scrambled_piles(game)


@rule
def step(game: Knowledge, action: int) -> None:
    mover = game.seat
    rules.step(game, action)
    if action < SWAP_HATS:
        note_look(game, mover, int(TOUCHED[action]))
    elif action < SWAP_PILES:
        note_hat_swap(game, mover, int(TOUCHED[action]))
    elif action < STOP:
        note_pile_swap(game, mover, int(TOUCHED[action]))
    elif action > STOP and game.last_deed < SWAP_HATS and not (game.show_others or game.hide_claims):
        game.hat_claims |= approved_hat(game, mover) & ~game.place_claims


@rule
def note_look(game: Knowledge, looker: int, pile: int) -> None:
    game.looked[looker] |= pile
    if game.show_others:
        for seat in range(game.players):
            game.sighted[seat] |= 0 if seat == looker else pile
    else:
        game.sighted[looker] |= pile


@rule
def note_hat_swap(game: Knowledge, mover: int, pair: int) -> None:
    game.hat_mover[lowest(pair)] = game.hat_mover[highest(pair)] = mover + 1
    game.hat_claims &= ~pair
    game.hat_claims |= claim_of(game, mover, pair)


@rule
def note_pile_swap(game: Knowledge, mover: int, pair: int) -> None:
    """All that is known of a rabbit moves with it."""
    left, right = lowest(pair), highest(pair)
    for seat in range(MAX_PLAYERS):
        game.looked[seat] = exchanged(game.looked[seat], pair)
        game.sighted[seat] = exchanged(game.sighted[seat], pair)
    game.hat_mover[left], game.hat_mover[right] = game.hat_mover[right], game.hat_mover[left]
    game.pile_mover[left] = game.pile_mover[right] = mover + 1
    game.hat_claims = exchanged(game.hat_claims, pair)
    game.place_claims &= ~pair
    game.place_claims |= claim_of(game, mover, pair)


@rule
def approved_hat(game: Knowledge, looker: int) -> int:
    """The pile, as a set, whose hat is claimed by what a looker has just done with the doves."""
    if not game.doves_follow_looks:
        return 0 if game.flown_to else 1 << (game.last_deed - LOOK)
    approved = game.flown_to & game.matching
    for places in range(1, game.players):  # so that a dove can still cross a wrong pile, led by a second looker
        approved &= ~game.sighted[left_of(game, looker, places)]
    return approved


@rule
def claim_of(game: Knowledge, mover: int, pair: int) -> int:
    claimed = game.hat_claims | game.place_claims
    return 0 if game.hide_claims else singled_out(pair, game.sighted[mover], claimed, game.matching)


@rule
def singled_out(pair: int, sighted: int, claimed: int, matching: int) -> int:
    """The pile, as a set, about which a swap makes a claim. The sets describe the row after the swap.

    `sighted` is the rabbits that the mover has seen, and `matching` the piles whose hat bears their own number.
    """
    candidates = pair & sighted & ~claimed
    completes_a_claimed_pile = pair & claimed & matching != 0
    return 0 if (candidates == pair) | completes_a_claimed_pile else candidates


@rule
def known_to(game: Knowledge, seat: int) -> tuple[int, int]:
    """The piles whose number the seat knows, and the joker's pile if it knows that. Eight numbers tell all."""
    numbers = game.sighted[seat] & ~game.joker
    return (ROW, game.joker) if count(numbers) >= PILES - 1 else (numbers, game.joker & game.sighted[seat])


@rule
def resample(game: Knowledge, seat: int) -> None:
    """Other seats remember which rabbits they saw, not the numbers, so their memories fit the new row as they are."""
    sighted, homes = game.sighted[seat], ROW
    numbers = sighted & ~game.joker
    for pile in members(numbers):
        homes ^= 1 << rules.home_of(game.rabbit[pile], game.reversed_rabbits)
    if game.joker & ~sighted:
        game.joker = 1 << pick(game, ROW & ~sighted)
    # The verdict is public: a win gives away every number, and a loss rules out the sorted row.
    if game.outcome != SORTED:
        rules.deal_rabbits(game, ROW & ~numbers, homes)
        while game.outcome > PLAYING and rules.is_sorted(game):
            rules.deal_rabbits(game, ROW & ~numbers, homes)


@rule
def progress(game: Knowledge, seat: int) -> float:
    """A quarter each for the rabbits looked at, under their own hat and on their own pile. A win adds the rest."""
    if game.outcome == SORTED:
        return 1.0
    done = count(game.looked[0] | game.looked[1] | game.looked[2] | game.looked[3]) + count(rules.rabbits_at_home(game))
    for pile in range(PILES):
        done += game.hat[pile] == rules.home_of(game.rabbit[pile], game.reversed_rabbits) + 1
    return done / (4 * PILES)
