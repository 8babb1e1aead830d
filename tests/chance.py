"""The deal's random stream in plain Python, so that a referee can turn up the same cards as the compiled game."""

import numpy as np

CARDS = [rank + suit for suit in "CDHS" for rank in "A23456789TJQK"] + ["JK1", "JK2"]
GOLDEN = 0x9E3779B97F4A7C15


def split_mix(state):
    state %= 2**64
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
    return state ^ state >> 31


def place_of(item):
    return CARDS.index(item) if isinstance(item, str) else item


class Chance:
    """Piles are collections of card names, or of numbers below 64. Nothing here removes what it picks."""

    def __init__(self, seed, slot=0, number=0):
        key = int(np.random.SeedSequence(seed, spawn_key=(0,)).generate_state(1, np.uint64)[0])
        self.state = split_mix(split_mix(key + (slot + 1) * GOLDEN) + (number + 1) * GOLDEN)

    def bits(self):
        self.state += GOLDEN
        return split_mix(self.state)

    def below(self, limit):
        """A number from 0 to `limit` - 1."""
        return self.bits() % 2**32 * limit // 2**32

    def pick(self, pile):
        """One card of the pile."""
        return sorted(pile, key=place_of)[self.below(len(pile))]

    def deal(self, pile, number):
        """A set of `number` cards of the pile."""
        rest = {place_of(item): item for item in pile}
        leave = 2 * number > len(rest)
        stop_at = number if leave else len(rest) - number
        while len(rest) > stop_at:
            bits = self.bits()
            for digit in range(10):
                if len(rest) > stop_at:
                    rest.pop(bits // 64**digit % 64, None)
        return set(rest.values()) if leave else set(pile) - set(rest.values())
