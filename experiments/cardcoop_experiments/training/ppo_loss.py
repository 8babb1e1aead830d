"""Sampling and PPO's loss, for scores of legal moves alone.

The moves of position n are those from `starts[n]` up to `starts[n + 1]`, and each position has a softmax of its own.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cardcoop_agents.networks.fused import Fused, Pass
from cardcoop_agents.networks.layers import position_of_each_move
from cardcoop_env import Array
from cardcoop_env.authoring import rule
from cardcoop_env.kernels import driver

CLIP = 0.2


class Choices(NamedTuple):
    starts: Array
    moves: Array  # the one that was drawn in each position
    log_probs: Array  # of those moves, when they were drawn


class Targets(NamedTuple):
    advantages: Array
    returns: Array
    value_weight: float
    entropy_weight: float


def sample_moves(scores: Tensor, starts: Array) -> Choices:
    positions = len(starts) - 1
    choices = Choices(starts, np.empty(positions, np.int64), np.empty(positions, np.float32))
    _sample(scores.cpu().numpy(), torch.rand(positions).numpy(), np.empty(len(scores), np.float32), choices)
    return choices


def _loss_by_torch(scores: Tensor, values: Tensor, choices: Choices, targets: Targets) -> tuple[Tensor, ...]:
    """The loss, and for logging its value loss and its entropy, which have no gradients."""
    parts = position_of_each_move(choices.starts), choices.moves, choices.log_probs, targets.advantages, targets.returns
    rows, chosen, old_log_probs, advantages, returns = (torch.as_tensor(part, device=scores.device) for part in parts)
    zeros = torch.zeros_like(values)
    shifted = scores - zeros.scatter_reduce(0, rows, scores.detach(), "amax", include_self=False)[rows]
    log_probs = shifted - zeros.index_add(0, rows, shifted.exp()).log()[rows]
    ratios = (log_probs[chosen] - old_log_probs).exp()
    surrogate = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()
    value_loss = (values - returns).square().mean()
    entropy = -(log_probs.exp() * log_probs).sum() / len(values)
    loss = targets.value_weight * value_loss - surrogate - targets.entropy_weight * entropy
    return loss, value_loss.detach(), entropy.detach()


def _loss_on_cpu(scores: Array, values: Array, choices: Choices, targets: Targets) -> Pass:
    probs, d_scores, d_values = map(np.empty_like, (scores, scores, values))
    means = _loss(scores, values, choices, targets, probs, d_scores, d_values)
    return [np.array(mean, np.float32) for mean in means], lambda d_loss, *_: [d_loss * d_scores, d_loss * d_values]


ppo_loss = Fused(_loss_by_torch, _loss_on_cpu)


@rule
def _softmax(scores: Array, start: int, stop: int, probs: Array) -> float:
    """Writes one position's probabilities, and returns by how much its scores exceed their logarithms."""
    best, total = scores[start], np.float32(0)
    for move in range(start, stop):
        best = max(best, scores[move])
    for move in range(start, stop):
        probs[move] = np.exp(scores[move] - best)
        total += probs[move]
    for move in range(start, stop):
        probs[move] /= total
    return float(best + np.log(total))


@driver()
def _sample(scores: Array, uniform: Array, probs: Array, choices: Choices) -> None:
    for row in range(len(uniform)):
        start, stop, left = choices.starts[row], choices.starts[row + 1], 1.0 - uniform[row]
        excess = _softmax(scores, start, stop, probs)
        move = start
        while move + 1 < stop and left > probs[move]:
            move, left = move + 1, left - probs[move]
        choices.moves[row], choices.log_probs[row] = move, scores[move] - excess


@driver()
def _loss(
    scores: Array, values: Array, choices: Choices, targets: Targets, probs: Array, d_scores: Array, d_values: Array
) -> tuple[float, float, float]:
    """Also writes the loss's gradients, which take little more."""
    advantages, returns, value_weight, entropy_weight = targets
    surrogate, value_loss, mean_entropy, share = 0.0, 0.0, 0.0, 1 / len(values)
    for row in range(len(values)):
        start, stop, chosen = choices.starts[row], choices.starts[row + 1], choices.moves[row]
        excess, entropy = _softmax(scores, start, stop, probs), 0.0
        for move in range(start, stop):
            entropy -= probs[move] * (scores[move] - excess)
        ratio = np.exp(scores[chosen] - excess - choices.log_probs[row])
        clipped = min(ratio, 1 + CLIP) if advantages[row] > 0 else max(ratio, 1 - CLIP)
        surrogate += share * clipped * advantages[row]
        value_loss += share * (values[row] - returns[row]) ** 2
        mean_entropy += share * entropy

        d_chosen = -ratio * advantages[row] if clipped == ratio else 0.0  # by the chosen move's log-probability
        for move in range(start, stop):
            d_scores[move] = share * probs[move] * (entropy_weight * (scores[move] - excess + entropy) - d_chosen)
        d_scores[chosen] += share * d_chosen
        d_values[row] = share * value_weight * 2 * (values[row] - returns[row])
    return value_weight * value_loss - surrogate - entropy_weight * mean_entropy, value_loss, mean_entropy
