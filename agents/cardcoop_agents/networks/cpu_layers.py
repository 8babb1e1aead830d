"""The layers of `layers.py` and their gradients, for a CPU. `fused.py` says what each takes and returns."""

from collections.abc import Callable
from functools import cache

import numpy as np

from cardcoop_agents.networks.fused import Linear, Pass
from cardcoop_env import Array
from cardcoop_env.kernels import (
    assume_no_aliasing,
    driver,
    load_vector,
    store_vector,
    vector_sum,
    where_positive,
    zero_vector,
)

Loops = tuple[Callable[..., None], Callable[..., None]]  # forward and backward


def gate_positions(embedded: Array, linear: Linear, gate: Linear) -> Pass:
    positions = np.maximum(embedded, 0)
    values, gates = linear(positions), gate(positions)

    def backward(d_gated: Array) -> list[Array]:
        d_positions = linear.backward(d_gated * gates, plus=d_gated)
        d_positions = gate.backward(d_gated * values, plus=d_positions)
        return [d_positions * (embedded > 0)]

    return [positions + values * gates], backward


def score_moves(
    embedded: Array,
    positions: Array,
    starts: Array,
    gate: Linear,
    shift: Linear,
    from_move: Linear,
    from_summary: Linear,
    score: Linear,
) -> Pass:
    (moves, pools), gating_backward = _gate_moves(embedded, gate(positions), shift(positions), starts)
    summaries = np.concatenate([positions, pools], 1)
    (scores,), scoring_backward = _score(from_move(moves), from_summary(summaries), score, starts)

    def backward(d_scores: Array, d_summaries: Array) -> list[Array]:
        d_from_move, d_from_summary = scoring_backward(d_scores)
        d_summaries = from_summary.backward(d_from_summary, plus=d_summaries)
        d_positions, d_pools = d_summaries[:, : positions.shape[1]], d_summaries[:, positions.shape[1] :]
        d_embedded, d_gates, d_shifts = gating_backward(from_move.backward(d_from_move), d_pools)
        return [d_embedded, shift.backward(d_shifts, plus=gate.backward(d_gates, plus=d_positions))]

    return [scores, summaries], backward


def score_positions(embedded: Array, summaries: Array, from_summary: Linear, score: Linear) -> Pass:
    scores, scoring_backward = _score(embedded, from_summary(summaries), score, np.arange(len(summaries) + 1))

    def backward(d_scores: Array) -> list[Array]:
        d_embedded, d_from_summary = scoring_backward(d_scores)
        return [d_embedded, from_summary.backward(d_from_summary)]

    return scores, backward


def _gate_moves(embedded: Array, gates: Array, shifts: Array, starts: Array) -> Pass:
    """Each move, gated and shifted by its position, and a pool of each position's moves."""
    forward_loop, backward_loop = _gating_loops(embedded.shape[1])
    moves, pools = np.empty_like(embedded), np.empty_like(gates)
    forward_loop(starts, embedded, gates, shifts, moves, pools)

    def backward(d_moves: Array, d_pools: Array) -> list[Array]:
        gradients = [np.empty_like(one) for one in (embedded, gates, shifts)]
        backward_loop(starts, embedded, gates, moves, d_moves, d_pools, *gradients)
        return gradients

    return [moves, pools], backward


@cache
def _gating_loops(width: int) -> Loops:
    @driver()
    def forward(starts: Array, embedded: Array, gates: Array, shifts: Array, moves: Array, pools: Array) -> None:
        assume_no_aliasing()
        for row in range(len(gates)):
            gate, shift, pool = load_vector(gates, row, width), load_vector(shifts, row, width), zero_vector(width)
            for move in range(starts[row], starts[row + 1]):
                gated = load_vector(embedded, move, width) * gate + shift
                gated = where_positive(gated, gated)
                store_vector(moves, move, gated)
                pool = pool + gated
            store_vector(pools, row, pool * (1 / np.sqrt(starts[row + 1] - starts[row])))

    @driver()
    def backward(
        starts: Array,
        embedded: Array,
        gates: Array,
        moves: Array,
        d_moves: Array,
        d_pools: Array,
        d_embedded: Array,
        d_gates: Array,
        d_shifts: Array,
    ) -> None:
        assume_no_aliasing()
        for row in range(len(gates)):
            d_pool = load_vector(d_pools, row, width) * (1 / np.sqrt(starts[row + 1] - starts[row]))
            d_gate, d_shift = zero_vector(width), zero_vector(width)
            for move in range(starts[row], starts[row + 1]):
                d_gated = where_positive(load_vector(moves, move, width), load_vector(d_moves, move, width) + d_pool)
                store_vector(d_embedded, move, d_gated * load_vector(gates, row, width))
                d_gate, d_shift = d_gate + d_gated * load_vector(embedded, move, width), d_shift + d_gated
            store_vector(d_gates, row, d_gate)
            store_vector(d_shifts, row, d_shift)

    return forward, backward


def _score(moves: Array, positions: Array, score: Linear, starts: Array) -> Pass:
    """Each move's score, from a hidden layer that is the sum of its own part and its position's."""
    forward_loop, backward_loop = _scoring_loops(moves.shape[1])
    scores = np.empty(len(moves), np.float32)
    forward_loop(starts, moves, positions, score.weight, scores)

    def backward(d_scores: Array) -> list[Array]:
        d_moves, d_positions, d_weight = map(np.empty_like, (moves, positions, score.weight))
        backward_loop(starts, moves, positions, score.weight, d_scores, d_moves, d_positions, d_weight)
        score.keep_gradients(d_weight, d_scores[:, None])
        return [d_moves, d_positions]

    return [scores if score.bias is None else scores + score.bias], backward


@cache
def _scoring_loops(width: int) -> Loops:
    @driver()
    def forward(starts: Array, moves: Array, positions: Array, weight: Array, scores: Array) -> None:
        assume_no_aliasing()
        for row in range(len(positions)):
            for move in range(starts[row], starts[row + 1]):
                hidden = load_vector(moves, move, width) + load_vector(positions, row, width)
                scores[move] = vector_sum(where_positive(hidden, hidden) * load_vector(weight, 0, width))

    @driver()
    def backward(
        starts: Array,
        moves: Array,
        positions: Array,
        weight: Array,
        d_scores: Array,
        d_moves: Array,
        d_positions: Array,
        d_weight: Array,
    ) -> None:
        assume_no_aliasing()
        d_weight_sum = zero_vector(width)
        for row in range(len(positions)):
            d_position = zero_vector(width)
            for move in range(starts[row], starts[row + 1]):
                hidden = load_vector(moves, move, width) + load_vector(positions, row, width)
                d_hidden = where_positive(hidden, d_scores[move] * load_vector(weight, 0, width))
                store_vector(d_moves, move, d_hidden)
                d_position = d_position + d_hidden
                d_weight_sum = d_weight_sum + d_scores[move] * where_positive(hidden, hidden)
            store_vector(d_positions, row, d_position)
        store_vector(d_weight, 0, d_weight_sum)

    return forward, backward
