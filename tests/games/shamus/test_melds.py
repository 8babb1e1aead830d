"""The short list of meld moves reaches just the tables that melds of any length do. Cards are (suit, rank) here."""

import itertools
import random

from cardcoop_env.compiler.bits import members
from cardcoop_env.games.shamus import melds


def bits(cards):
    return sum(1 << 13 * suit + rank for suit, rank in cards)


def is_run(cards):
    suit, low = min(cards)
    return len(cards) >= 3 and cards == {(suit, low + place) for place in range(len(cards))}


def is_set(cards):
    return len(cards) >= 3 and len({rank for _, rank in cards}) == 1


def tables_by_the_rules(hand, table, owed):
    found = set() if owed else {tuple(bits(set().union(*filter(kind, table))) for kind in (is_run, is_set))}
    for size in range(1, len(hand)):
        for laid in map(set, itertools.combinations(hand, size)):
            for base in [set(), *table] if owed <= laid else []:
                if is_run(base | laid) or is_set(base | laid):
                    others = [meld for meld in table if meld != base]
                    found |= tables_by_the_rules(hand - laid, [*others, base | laid], set())
    return found


def tables_by_moves(hand, runs, sets, owed):
    found = set() if owed else {(runs, sets)}
    for card in members(melds.run_choices(hand, runs, owed)):
        laid = melds.laid_in_run(card, runs, owed)
        found |= tables_by_moves(hand ^ laid, runs | laid, sets, 0)
    for card in members(melds.set_choices(hand, sets, owed)):
        laid = melds.laid_in_set(card, sets)
        found |= tables_by_moves(hand ^ laid, runs, sets | laid, 0)
    return found


def test_every_meld_is_reachable_and_no_other():
    chance = random.Random(0)
    for _ in range(600):
        low, suit = chance.randrange(13), chance.randrange(4)
        ranks = [(low + place) % 13 for place in range(7)]
        start = min(chance.choice(ranks), 10)
        run = {(suit, start + place) for place in range(3)}
        rank = chance.choice([rank for rank in ranks if (suit, rank) not in run])
        trio = {(other, rank) for other in chance.sample(range(4), 3)}
        run, trio = (meld if chance.random() < 0.7 else set() for meld in (run, trio))
        near = {(suit, rank) for rank in ranks} | set(itertools.product(range(4), [rank, chance.choice(ranks)]))
        pool = sorted(near - run - trio)
        hand = chance.sample(pool, min(chance.randint(2, 6), len(pool)))
        for owed in set(), {hand[0]}:
            expected = tables_by_the_rules(set(hand), [meld for meld in (run, trio) if meld], owed)
            assert tables_by_moves(bits(hand), bits(run), bits(trio), bits(owed)) == expected
