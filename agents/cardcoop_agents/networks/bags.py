"""Summing rows of weights by the bag. On a CPU this is several times faster than torch's `embedding_bag`."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy import uint64
from torch import Tensor, nn

from cardcoop_agents.networks.clues import CLUE_BITS, Bags
from cardcoop_env import Array
from cardcoop_env.authoring import rule
from cardcoop_env.kernels import add_scaled, assume_no_aliasing, driver

SEEDED = 3 << 16  # weights of a table that are drawn from the run's own stream


@cache
def _loops(width: int) -> tuple[Callable[..., None], Callable[..., None]]:
    @driver()
    def gather(rows: Array, weights: Array, starts: Array, table: Array, sums: Array) -> None:
        assume_no_aliasing()
        for bag in range(len(sums)):
            for entry in range(uint64(starts[bag]), uint64(starts[bag + 1])):
                add_scaled(sums, bag, table, rows[entry], weights[entry], width)

    @driver()
    def scatter(rows: Array, weights: Array, starts: Array, table: Array, sums: Array) -> None:
        assume_no_aliasing()
        for bag in range(len(sums)):
            for entry in range(uint64(starts[bag]), uint64(starts[bag + 1])):
                add_scaled(table, rows[entry], sums, bag, weights[entry], width)

    return gather, scatter


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: Tensor, bags: Bags) -> Tensor:
        context.bags, context.shape = bags, table.shape
        sums = table.new_zeros(len(bags.starts) - 1, table.shape[1])
        _loops(table.shape[1])[0](*bags, table.detach().numpy(), sums.numpy())
        return sums

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, None]:
        table = slopes.new_zeros(context.shape)
        _loops(table.shape[1])[1](*context.bags, table.numpy(), slopes.contiguous().numpy())
        return table, None


@rule
def shared_row(clue: Any, most: int) -> Any:
    return 1 + clue % most


@driver()
def _look_up(clues: Array, rows_of: Array, known: Array, learning: bool) -> None:
    """Writes each clue's row in its place. `known[0]` counts the clues that follow it there, in their rows' order."""
    most = len(known) - 1
    for index in range(len(clues)):
        clue = clues[index]
        if rows_of[clue] == 0 and learning:
            if known[0] == most:
                rows_of[clue] = shared_row(clue, most)
            else:
                known[0] += 1
                known[known[0]], rows_of[clue] = clue, known[0]
        clues[index] = rows_of[clue]


def _normal(rows: int, width: int) -> Tensor:
    """Rows past `SEEDED` weights have a stream of their own, so that adding rows leaves a seed's run as it is."""
    first = torch.randn(min(rows, SEEDED // width), width)
    apart = torch.Generator().manual_seed((torch.initial_seed() + rows) % 2**63)
    return torch.cat([first, torch.randn(rows - len(first), width, generator=apart)])


class BagSums(nn.Module):
    """In training a clue gets the next free row when it is first met, or shares one if none is free.

    In play, a clue that was never met has row 0, which is zeros.
    """

    def __init__(self, rows: int, width: int, spread: float) -> None:
        super().__init__()
        self.table = nn.Parameter(spread * _normal(rows, width))
        self.table.data[0] = 0
        self.set_extra_state(torch.zeros(rows, dtype=torch.int32))

    def get_extra_state(self) -> Tensor:
        return torch.tensor(self._known)

    def set_extra_state(self, state: Tensor) -> None:
        self._known, self._rows_of = state.cpu().numpy().astype(np.int32), np.zeros(1 << CLUE_BITS, np.uint16)
        self._rows_of[self._known[1 : self.rows_in_use]] = np.arange(1, self.rows_in_use)

    def _save_to_state_dict(self, destination: dict[str, Any], prefix: str, keep_vars: bool) -> None:
        super()._save_to_state_dict(destination, prefix, keep_vars)
        sharing = np.setdiff1d(np.flatnonzero(self._rows_of), self._known[1 : self.rows_in_use], assume_unique=True)
        destination[f"{prefix}sharing"] = torch.tensor(sharing, dtype=torch.int32)

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        """It takes the stored number of rows, on which the shared ones depend. Rows that were left out are zeros."""
        rows, table = len(state[f"{prefix}_extra_state"]), state[f"{prefix}table"]
        self.table.data = self.table.new_zeros(rows, self.table.shape[1])
        state[f"{prefix}table"] = nn.functional.pad(table, (0, 0, 0, rows - len(table)))
        listed = state.pop(f"{prefix}sharing", None)
        super()._load_from_state_dict(state, prefix, *rest)
        if listed is not None:
            self._share(listed.cpu().numpy())
        elif self.rows_in_use == rows and not self.training:
            # Without the list any clue may have been trained on a shared row. Training meets its own again.
            self._share(np.flatnonzero(self._rows_of == 0))

    def _share(self, clues: Array) -> None:
        self._rows_of[clues] = shared_row(clues, len(self._known) - 1)

    @property
    def rows_in_use(self) -> int:
        return 1 + int(self._known[0])

    def look_up(self, bags: Bags) -> None:
        """Turns the bags' clues into rows, which is what `forward` takes."""
        _look_up(bags.clues[: bags.starts[-1]], self._rows_of, self._known, self.training)

    def forward(self, bags: Bags) -> Tensor:
        if self.table.is_cpu:
            sums: Tensor = _Sums.apply(self.table, bags)  # type: ignore[no-untyped-call]
            return sums
        return self.by_torch(bags)

    def by_torch(self, bags: Bags) -> Tensor:
        parts = bags.clues[: bags.starts[-1]].astype(int), bags.weights[: bags.starts[-1]], bags.starts[:-1]
        rows, weights, starts = (torch.as_tensor(part, device=self.table.device) for part in parts)
        return nn.functional.embedding_bag(rows, self.table, starts, mode="sum", per_sample_weights=weights)
