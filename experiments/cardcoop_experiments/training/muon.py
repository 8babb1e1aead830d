"""Muon's update of one matrix: momentum, with every singular value then taken near to 1 by Newton-Schulz iteration.

torch's own Muon works in bfloat16, which many CPUs are slow at.
"""

import numpy as np
from torch import Tensor

from cardcoop_agents.networks.products import BLOCK, product_rule
from cardcoop_env import Array
from cardcoop_env.authoring import rule
from cardcoop_env.kernels import driver

MOMENTUM = 0.9
LINEAR, CUBIC, FIFTH = 3.4445, -4.7750, 2.0315  # Keller Jordan's quintic
ROUNDS = 4
_add_product = product_rule(BLOCK)


def by_torch(weight: Tensor, gradient: Tensor, momentum: Tensor, rate: float) -> None:
    nesterov = gradient.lerp(momentum.lerp_(gradient, 1 - MOMENTUM), MOMENTUM)
    is_wide = weight.shape[0] < weight.shape[1]
    tall = (nesterov.T if is_wide else nesterov) / (nesterov.square().sum().sqrt() + 1e-12)
    for _ in range(ROUNDS):
        square = tall.T @ tall
        tall = LINEAR * tall + tall @ (CUBIC * square + FIFTH * square @ square)
    weight.sub_(tall.T if is_wide else tall, alpha=rate)


def on_cpu(weight: Array, gradient: Array, momentum: Array, rate: float) -> None:
    if weight.shape[0] < weight.shape[1]:
        weight, gradient, momentum = weight.T, gradient.T, momentum.T
    rows, columns = weight.shape
    columns += -columns % BLOCK  # columns of zeros stay zeros
    talls, squares = np.zeros((2, rows, columns), np.float32), np.empty((2, columns, columns), np.float32)
    _update(weight, gradient, momentum, rate, talls, squares)


@driver()
def _update(weight: Array, gradient: Array, momentum: Array, rate: float, talls: Array, squares: Array) -> None:
    tall, spare, square, factor, sum_of_squares = talls[0], talls[1], squares[0], squares[1], 0.0
    for at in np.ndindex(weight.shape):
        momentum[at] += (1 - MOMENTUM) * (gradient[at] - momentum[at])
        spare[at] = gradient[at] + MOMENTUM * (momentum[at] - gradient[at])
        sum_of_squares += spare[at] ** 2
    _copy(spare, tall, 1 / (np.sqrt(sum_of_squares) + 1e-12))
    for _ in range(ROUNDS):
        _clear(square)
        _add_gram(square, tall)
        _copy(square, factor, CUBIC / FIFTH)
        _add_gram(factor, square)
        _copy(factor, square, FIFTH)
        _copy(tall, spare, LINEAR)
        _add_product(spare, tall, square)
        tall, spare = spare, tall
    for at in np.ndindex(weight.shape):
        weight[at] -= rate * tall[at]


@rule
def _clear(matrix: Array) -> None:
    for row in range(len(matrix)):
        for column in range(matrix.shape[1]):
            matrix[row, column] = 0


@rule
def _copy(source: Array, target: Array, scale: float) -> None:
    for row in range(len(source)):
        for column in range(source.shape[1]):
            target[row, column] = np.float32(scale) * source[row, column]


@rule
def _add_gram(total: Array, matrix: Array) -> None:
    """Adds `matrix.T @ matrix` to a symmetric total. Blocks above the diagonal are copied from those below it."""
    for start in range(0, len(total), BLOCK):
        stop = start + BLOCK
        _add_product(total[start:, start:stop], matrix.T[start:], matrix[:, start:stop])
        _copy(total[stop:, start:stop].T, total[start:stop, stop:], 1.0)
