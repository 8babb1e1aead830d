"""Matrix products in compiled loops. At a network's small sizes, a library takes long to set each one up."""

from collections.abc import Callable
from functools import cache
from math import gcd

import numpy as np

from cardcoop_env import Array
from cardcoop_env.authoring import rule
from cardcoop_env.kernels import driver, load_vector, store_vector

BLOCK = 16  # four rows of this many columns fill a processor's registers
STRETCH = 128  # this many rows of each matrix fit in a processor's cache


@cache
def product_rule(block: int) -> Callable[[Array, Array, Array], None]:
    """A rule that adds `left @ right` to `total`, which is a whole number of blocks wide. `left` may be transposed."""

    @rule
    def add_product(total: Array, left: Array, right: Array) -> None:
        last = len(total) - 1
        for top in range(0, len(total), 4):
            rows = top, min(top + 1, last), min(top + 2, last), min(top + 3, last)
            factors = left[rows[0]], left[rows[1]], left[rows[2]], left[rows[3]]
            for column in range(0, total.shape[1], block):
                totals, rights = total[:, column:], right[:, column:]
                first, second = load_vector(totals, rows[0], block), load_vector(totals, rows[1], block)
                third, fourth = load_vector(totals, rows[2], block), load_vector(totals, rows[3], block)
                for inner in range(len(right)):
                    vector = load_vector(rights, inner, block)
                    first, second = first + factors[0][inner] * vector, second + factors[1][inner] * vector
                    third, fourth = third + factors[2][inner] * vector, fourth + factors[3][inner] * vector
                store_vector(totals, rows[0], first)
                store_vector(totals, rows[1], second)
                store_vector(totals, rows[2], third)
                store_vector(totals, rows[3], fourth)

    return add_product


@cache
def _product_loop(block: int) -> Callable[[Array, Array, Array, Array], None]:
    add = product_rule(block)

    @driver()
    def loop(total: Array, left: Array, right: Array, addend: Array) -> None:
        for top in range(0, len(total), STRETCH):
            rows = total[top : top + STRETCH]
            for row in range(len(rows)):
                for column in range(0, total.shape[1], block):
                    first = load_vector(addend[:, column:], min(top + row, len(addend) - 1), block)
                    store_vector(rows[:, column:], row, first)
            for start in range(0, len(right), STRETCH):
                add(rows, left[top : top + STRETCH, start : start + STRETCH], right[start : start + STRETCH])

    return loop


def product(left: Array, right: Array, plus: Array | None = None) -> Array:
    """`left @ right + plus`, in float32. `plus` is a matrix of the product's shape, or of a single row."""
    total = np.empty((len(left), columns := right.shape[1]), np.float32)
    addend = np.zeros((1, columns), np.float32) if plus is None else np.ascontiguousarray(plus)
    _product_loop(gcd(columns, BLOCK))(total, left, np.ascontiguousarray(right), addend)
    return total
