"""An embedding bag for hashed features. On a CPU it is several times faster than torch's."""

from collections.abc import Callable, Mapping
from functools import cache
from math import gcd
from typing import Any

import numpy as np
import torch
from numpy import uint64
from torch import Tensor, nn

from cardcoop_agents.networks.features import FEATURE_BITS, Bags
from cardcoop_agents.networks.fused import Fused, Pass
from cardcoop_env import Array
from cardcoop_env.authoring import rule
from cardcoop_env.kernels import assume_no_aliasing, driver, load_vector, store_vector, vector_sum, zero_vector

SEEDED = 3 << 16  # this many of a table's first weights are drawn from torch's global random stream
IN_REGISTERS = 32  # a sum of more floats than this does not fit in a processor's registers, so it is taken in parts
EPSILON = 1e-5  # added to a variance
SCALES = "_scales"


@cache
def _sum_loops(width: int, is_normed: bool) -> tuple[Callable[..., None], Callable[..., None]]:
    part, share = gcd(width, IN_REGISTERS), np.float32(1 / width)

    @driver()
    def forward(rows: Array, weights: Array, offsets: Array, table: Array, sums: Array, scales: Array) -> None:
        assume_no_aliasing()
        for bag in range(len(sums)):
            for column in range(0, width, part):
                total, columns = zero_vector(part), table[:, column:]
                for entry in range(uint64(offsets[bag]), uint64(offsets[bag + 1])):
                    total = total + weights[entry] * load_vector(columns, rows[entry], part)
                store_vector(sums[:, column:], bag, total)
        for bag in range(len(sums) if is_normed else 0):
            whole = load_vector(sums, bag, width)
            centred = whole - vector_sum(whole) * share
            scales[bag] = np.float32(1) / np.sqrt(vector_sum(centred * centred) * share + np.float32(EPSILON))
            store_vector(sums, bag, centred * scales[bag])

    @driver()
    def backward(
        rows: Array, weights: Array, offsets: Array, sums: Array, scales: Array, d_sums: Array, d_table: Array
    ) -> None:
        assume_no_aliasing()
        for bag in range(len(sums)):
            d_total = load_vector(d_sums, bag, width)
            if is_normed:
                normed = load_vector(sums, bag, width)
                along = vector_sum(d_total * normed) * share
                d_total = (d_total - vector_sum(d_total) * share - along * normed) * scales[bag]
            for entry in range(uint64(offsets[bag]), uint64(offsets[bag + 1])):
                store_vector(d_table, rows[entry], load_vector(d_table, rows[entry], width) + weights[entry] * d_total)

    return forward, backward


def _sums_by_torch(table: Tensor, bags: Bags, is_normed: bool) -> tuple[Tensor]:
    parts = bags.indices[: bags.offsets[-1]].astype(int), bags.weights[: bags.offsets[-1]], bags.offsets[:-1]
    rows, weights, offsets = (torch.as_tensor(part, device=table.device) for part in parts)
    sums = nn.functional.embedding_bag(rows, table, offsets, mode="sum", per_sample_weights=weights)
    return (nn.functional.layer_norm(sums, sums.shape[1:], eps=EPSILON) if is_normed else sums,)


def _sums_on_cpu(table: Array, bags: Bags, is_normed: bool) -> Pass:
    count, width = len(bags.offsets) - 1, table.shape[1]
    sums, scales = np.empty((count, width), np.float32), np.empty(count, np.float32)
    forward_loop, backward_loop = _sum_loops(width, is_normed)
    forward_loop(*bags, table, sums, scales)

    def backward(d_sums: Array) -> list[Array]:
        backward_loop(*bags, sums, scales, d_sums, d_table := np.zeros_like(table))
        return [d_table]

    return [sums], backward


sum_bags = Fused(_sums_by_torch, _sums_on_cpu)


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


@driver()
def _merge(bags: Bags, entries: Array) -> None:
    """Leaves a row only once in a bag, with the sum of its weights. `entries[row]` is where it was last written."""
    assume_no_aliasing()
    start = end = 0
    for bag in range(1, len(bags.offsets)):
        first, stop = end, bags.offsets[bag]
        for index in range(uint64(start), uint64(stop)):
            row, weight = bags.indices[index], bags.weights[index]
            is_new = entries[row] < first
            bags.indices[uint64(end)], bags.weights[uint64(end)] = row, 0
            entries[row] = entry = end if is_new else entries[row]
            bags.weights[uint64(entry)] += weight
            end += is_new
        start, bags.offsets[bag] = stop, end


def _normal(rows: int, width: int) -> Tensor:
    """Later rows have a random stream of their own, so that a table's size does not change a seed's other weights."""
    first = torch.randn(min(rows, SEEDED // width), width)
    apart = torch.Generator().manual_seed((torch.initial_seed() + rows) % 2**63)
    return torch.cat([first, torch.randn(rows - len(first), width, generator=apart)])


class EmbeddingBag(nn.Module):
    """Sums one row of weights for each feature of a bag, and normalises the sum if it `is_normed`.

    In training a feature gets the next free row when it is first met, or shares one if none is free. In play, a
    feature that was never met has row 0, which is zeros.
    """

    def __init__(self, rows: int, width: int, std: float, is_normed: bool = False) -> None:
        super().__init__()
        self._is_normed = is_normed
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

    def merge(self, bags: Bags) -> None:
        """After `look_up`, shortens bags that hold a row several times. Their sums stay the same."""
        _merge(bags, np.full(len(self._known), -1))

    def forward(self, bags: Bags) -> Tensor:
        return sum_bags(self.table, bags, self._is_normed)[0]


def stored_weights(network: nn.Module, in_bytes: bool = False) -> dict[str, Tensor]:
    """The weights as a policy holds them: in float16, and without the rows that no feature has.

    With `in_bytes`, a table is stored as int8, and each of its rows has a scale.
    """
    weights = network.state_dict()
    for name, part in network.named_modules():
        if isinstance(part, EmbeddingBag):
            weights[f"{name}.table"] = table = part.table.detach()[: part.rows_in_use]
            if in_bytes:
                scales = (table.abs().amax(1, keepdim=True) / 127).clamp(min=1e-4).half()
                weights[f"{name}.table"] = (table / scales).round().clamp(-127, 127).to(torch.int8)
                weights[f"{name}.table{SCALES}"] = scales
    return {name: one.half() if one.is_floating_point() and one.ndim else one for name, one in weights.items()}


def weights_from_stored(stored: Mapping[str, Array]) -> dict[str, Tensor]:
    weights = {name: torch.tensor(array) for name, array in stored.items()}
    for name in [name for name in weights if name.endswith(SCALES)]:
        weights[name.removesuffix(SCALES)] = weights[name.removesuffix(SCALES)] * weights.pop(name).float()
    return weights
