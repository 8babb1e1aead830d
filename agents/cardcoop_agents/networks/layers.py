"""The symmetric network's layers, as torch defines them. `cpu_layers.py` has the form of each for a CPU.

The legal moves of position n are the rows from `starts[n]` up to `starts[n + 1]`.
"""

import numpy as np
import torch
from torch import Tensor, nn

from cardcoop_agents.networks import cpu_layers
from cardcoop_agents.networks.fused import Fused
from cardcoop_env import Array


def position_of_each_move(starts: Array) -> Array:
    return np.arange(len(starts) - 1).repeat(np.diff(starts))


def _gate_positions(embedded: Tensor, linear: nn.Linear, gate: nn.Linear) -> tuple[Tensor]:
    positions = embedded.relu()
    return (positions + linear(positions) * gate(positions),)


def _score_moves(
    embedded: Tensor,
    positions: Tensor,
    starts: Array,
    gate: nn.Linear,
    shift: nn.Linear,
    from_move: nn.Linear,
    from_summary: nn.Linear,
    score: nn.Linear,
) -> tuple[Tensor, Tensor]:
    """Each move's score, and a summary of each position and its moves."""
    rows = torch.as_tensor(position_of_each_move(starts), device=embedded.device)
    moves = (embedded * gate(positions)[rows] + shift(positions)[rows]).relu()
    sums = moves.new_zeros(len(positions), moves.shape[1]).index_add(0, rows, moves)
    summaries = torch.cat([positions, sums * rows.bincount()[:, None].float().rsqrt()], 1)
    return score((from_move(moves) + from_summary(summaries)[rows]).relu())[:, 0], summaries


def _score_positions(embedded: Tensor, summaries: Tensor, from_summary: nn.Linear, score: nn.Linear) -> tuple[Tensor]:
    return (score((embedded + from_summary(summaries)).relu())[:, 0],)


gate_positions = Fused(_gate_positions, cpu_layers.gate_positions)
score_moves = Fused(_score_moves, cpu_layers.score_moves)
score_positions = Fused(_score_positions, cpu_layers.score_positions)
