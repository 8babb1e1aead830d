"""Summing rows of weights by the bag. On a CPU this is several times faster than torch's `embedding_bag`."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from llvmlite import ir
from numpy import uint64
from torch import Tensor, nn

from cardcoop_agents.learned.clues import CLUE_BITS, Bags
from cardcoop_env.compiler.buffers import arguments_are_apart
from cardcoop_env.compiler.intrinsics import Call, emits, nothing
from cardcoop_env.compiler.jit import driver
from cardcoop_env.compiler.records import Array


def _add_scaled(target: Array, row: int, source: Array, other_row: int, weight: float, width: int) -> None:
    """`width` is a constant, so that compiled code holds a row in vector registers."""
    target[row] += weight * source[other_row]


@emits(_add_scaled, nothing)
def _emit_add_scaled(call: Call) -> None:
    builder, width = call.builder, call.types[5].literal_value
    lanes = ir.VectorType(ir.FloatType(), width)
    target, source = (call.typed(call.address(at, row=at + 1), 0, lanes) for at in (0, 2))
    weight = builder.insert_element(lanes(None), call.values[4], ir.IntType(32)(0))
    weights = builder.shuffle_vector(weight, weight, ir.VectorType(ir.IntType(32), width)(None))
    scaled = builder.fmul(weights, builder.load(source, align=4), flags=["contract"])
    builder.store(builder.fadd(builder.load(target, align=4), scaled, flags=["contract"]), target, align=4)


@cache
def _loops(width: int) -> tuple[Callable[..., None], Callable[..., None]]:
    @driver()
    def gather(rows: Array, weights: Array, starts: Array, table: Array, sums: Array) -> None:
        arguments_are_apart()
        for bag in range(len(sums)):
            for entry in range(uint64(starts[bag]), uint64(starts[bag + 1])):
                _add_scaled(sums, bag, table, rows[entry], weights[entry], width)

    @driver()
    def scatter(rows: Array, weights: Array, starts: Array, table: Array, sums: Array) -> None:
        arguments_are_apart()
        for bag in range(len(sums)):
            for entry in range(uint64(starts[bag]), uint64(starts[bag + 1])):
                _add_scaled(table, rows[entry], sums, bag, weights[entry], width)

    return gather, scatter


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: Tensor, bags: Bags) -> Tensor:
        context.bags, context.shape = bags, table.shape
        sums = torch.zeros(len(bags.starts) - 1, table.shape[1])
        _loops(table.shape[1])[0](*bags, table.detach().numpy(), sums.numpy())
        return sums

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, None]:
        table = torch.zeros(context.shape)
        _loops(table.shape[1])[1](*context.bags, table.numpy(), slopes.contiguous().numpy())
        return table, None


@driver()
def _look_up(clues: Array, rows_of: Array, known: Array, learning: bool) -> None:
    """Writes each clue's row in its place. `known[0]` counts the clues that follow it there, in their rows' order."""
    most = len(known) - 1
    for index in range(len(clues)):
        clue = clues[index]
        if rows_of[clue] == 0:
            if known[0] == most:
                rows_of[clue] = 1 + clue % most
            elif learning:
                known[0] += 1
                known[known[0]], rows_of[clue] = clue, known[0]
        clues[index] = rows_of[clue]


class BagSums(nn.Module):
    """In training a clue gets the next free row when it is first met, or shares one if none is free.

    In play, a clue that was never met has row 0, which is zeros.
    """

    def __init__(self, rows: int, width: int, spread: float) -> None:
        super().__init__()
        self.table = nn.Parameter(spread * torch.randn(rows, width))
        self.table.data[0] = 0
        self.set_extra_state(torch.zeros(rows))

    def get_extra_state(self) -> Tensor:
        return torch.tensor(self._known)

    def set_extra_state(self, state: Tensor) -> None:
        self._known, self._rows_of = state.cpu().numpy().astype(np.int32), np.zeros(1 << CLUE_BITS, np.uint16)
        self._rows_of[self._known[1 : self.rows_in_use]] = np.arange(1, self.rows_in_use)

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
