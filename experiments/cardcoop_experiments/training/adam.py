"""Adam's update of one tensor. `step` counts the updates, and `mean` and `square` are the gradient's moments."""

from typing import Any

import numpy as np
from torch import Tensor
from torch.optim.adam import adam

from cardcoop_env import Array
from cardcoop_env.kernels import assume_no_aliasing, driver

BETA1, BETA2, EPSILON = 0.9, 0.99, 1e-6


def by_torch(weight: Tensor, gradient: Tensor, mean: Tensor, square: Tensor, step: Tensor, rate: float) -> None:
    plain: dict[str, Any] = {"weight_decay": 0, "amsgrad": False, "maximize": False}
    adam([weight], [gradient], [mean], [square], [], [step], lr=rate, beta1=BETA1, beta2=BETA2, eps=EPSILON, **plain)


def on_cpu(weight: Array, gradient: Array, mean: Array, square: Array, step: Array, rate: float) -> None:
    step[()] = steps = float(step) + 1
    _update(weight.reshape(-1), gradient.reshape(-1), mean.reshape(-1), square.reshape(-1), steps, rate)


@driver()
def _update(weight: Array, gradient: Array, mean: Array, square: Array, steps: float, rate: float) -> None:
    assume_no_aliasing()
    unbias = np.sqrt(1 - BETA2**steps)
    size, epsilon = np.float32(rate * unbias / (1 - BETA1**steps)), np.float32(EPSILON * unbias)
    for at in range(len(weight)):
        mean[at] += np.float32(1 - BETA1) * (gradient[at] - mean[at])
        square[at] += np.float32(1 - BETA2) * (gradient[at] * gradient[at] - square[at])
        weight[at] -= size * mean[at] / (np.sqrt(square[at]) + epsilon)
