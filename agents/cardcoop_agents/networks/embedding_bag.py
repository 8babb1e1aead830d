"""An embedding bag for hashed features. On a CPU it is several times faster than torch's."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy import uint64
from torch import Tensor, nn

from cardcoop_agents.networks.features import FEATURE_BITS, Bags
from cardcoop_env import Array
from cardcoop_env.authoring import rule
from cardcoop_env.kernels import add_scaled, assume_no_aliasing, driver

SEEDED = 3 << 16  # this many of a table's first weights are drawn from torch's global random stream


@cache
def _sum_loop(width: int, backward: bool) -> Callable[..., None]:
    @driver()
    def add_rows(rows: Array, weights: Array, offsets: Array, table: Array, sums: Array) -> None:
        assume_no_aliasing()
        for bag in range(len(sums)):
            for entry in range(uint64(offsets[bag]), uint64(offsets[bag + 1])):
                if backward:
                    add_scaled(table, rows[entry], sums, bag, weights[entry], width)
                else:
                    add_scaled(sums, bag, table, rows[entry], weights[entry], width)

    return add_rows


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: Tensor, bags: Bags) -> Tensor:
        context.bags, context.shape = bags, table.shape
        sums = table.new_zeros(len(bags.offsets) - 1, table.shape[1])
        _sum_loop(table.shape[1], backward=False)(*bags, table.detach().numpy(), sums.numpy())
        return sums

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        table = gradient.new_zeros(context.shape)
        _sum_loop(table.shape[1], backward=True)(*context.bags, table.numpy(), gradient.contiguous().numpy())
        return table, None


@rule
def shared_row(feature: Any, most: int) -> Any:
    return 1 + feature % most


@driver()
def _look_up(features: Array, rows_of: Array, known: Array, learning: bool) -> None:
    """Replaces each feature by its row. `known[n]` is the feature that owns row n, and `known[0]` is their number."""
    most = len(known) - 1
    for index in range(len(features)):
        feature = features[index]
        if rows_of[feature] == 0 and learning:
            if known[0] == most:
                rows_of[feature] = shared_row(feature, most)
            else:
                known[0] += 1
                known[known[0]], rows_of[feature] = feature, known[0]
        features[index] = rows_of[feature]


def _normal(rows: int, width: int) -> Tensor:
    """Later rows have a random stream of their own, so that a table's size does not change a seed's other weights."""
    first = torch.randn(min(rows, SEEDED // width), width)
    apart = torch.Generator().manual_seed((torch.initial_seed() + rows) % 2**63)
    return torch.cat([first, torch.randn(rows - len(first), width, generator=apart)])


class EmbeddingBag(nn.Module):
    """Sums one row of weights for each feature of a bag.

    In training a feature gets the next free row when it is first met, or shares one if none is free. In play, a
    feature that was never met has row 0, which is zeros.
    """

    def __init__(self, rows: int, width: int, std: float) -> None:
        super().__init__()
        self.table = nn.Parameter(std * _normal(rows, width))
        self.table.data[0] = 0
        self.set_extra_state(torch.zeros(rows, dtype=torch.int32))

    def get_extra_state(self) -> Tensor:
        return torch.tensor(self._known)

    def set_extra_state(self, state: Tensor) -> None:
        self._known, self._rows_of = state.cpu().numpy().astype(np.int32), np.zeros(1 << FEATURE_BITS, np.uint16)
        self._rows_of[self._known[1 : self.rows_in_use]] = np.arange(1, self.rows_in_use)

    def _save_to_state_dict(self, destination: dict[str, Any], prefix: str, keep_vars: bool) -> None:
        super()._save_to_state_dict(destination, prefix, keep_vars)
        sharing = np.setdiff1d(np.flatnonzero(self._rows_of), self._known[1 : self.rows_in_use], assume_unique=True)
        destination[f"{prefix}sharing"] = torch.tensor(sharing, dtype=torch.int32)

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        """Takes on the stored number of rows, since it decides which are shared. Rows that were left out are zeros."""
        rows, table = len(state[f"{prefix}_extra_state"]), state[f"{prefix}table"]
        self.table.data = self.table.new_zeros(rows, self.table.shape[1])
        state[f"{prefix}table"] = nn.functional.pad(table, (0, 0, 0, rows - len(table)))
        sharing = state.pop(f"{prefix}sharing").cpu().numpy()
        super()._load_from_state_dict(state, prefix, *rest)
        self._rows_of[sharing] = shared_row(sharing, rows - 1)

    @property
    def rows_in_use(self) -> int:
        return 1 + int(self._known[0])

    def look_up(self, bags: Bags) -> None:
        """Replaces the bags' features by their rows, which is what `forward` takes."""
        _look_up(bags.indices[: bags.offsets[-1]], self._rows_of, self._known, self.training)

    def forward(self, bags: Bags) -> Tensor:
        if self.table.is_cpu:
            sums: Tensor = _Sums.apply(self.table, bags)  # type: ignore[no-untyped-call]
            return sums
        return self.by_torch(bags)

    def by_torch(self, bags: Bags) -> Tensor:
        parts = bags.indices[: bags.offsets[-1]].astype(int), bags.weights[: bags.offsets[-1]], bags.offsets[:-1]
        rows, weights, offsets = (torch.as_tensor(part, device=self.table.device) for part in parts)
        return nn.functional.embedding_bag(rows, self.table, offsets, mode="sum", per_sample_weights=weights)
