"""What each legal move would do, worked out from the observation and the mask alone.

Learned policies score moves by these facts, which spares them rediscovering each card's part in the rules. A team
defines the record class `Facts`, of floats, and `describe_moves(seen, legal, facts)`, which fills `facts[action]`,
zeroed beforehand, for each legal action.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from cardcoop_agents.inputs import checked_inputs, loop_over_rows
from cardcoop_agents.teams import facts_of
from cardcoop_env import Array, GameSpec, Setup
from cardcoop_env.authoring import Float, Row, dtype_of, local_record, members, rule
from cardcoop_env.kernels import annotations_of, driver

Record_co = TypeVar("Record_co", covariant=True)


class ByAction(Protocol[Record_co]):
    def __getitem__(self, action: int, /) -> Record_co: ...


class Moves(NamedTuple):
    """The legal moves of a batch, in order of row and then of action."""

    rows: Array
    actions: Array
    facts: Array  # (moves, facts) of float32
    largest: Array  # (rows, facts): each fact's largest value among the row's moves


class NoFacts:
    """For a game whose team has none. A policy then tells moves apart by their embeddings alone."""

    nothing: Float


@rule
def _describe_nothing(seen: Any, legal: Row, facts: ByAction[NoFacts]) -> None:
    pass


def fact_names(game: str) -> list[str]:
    return list(annotations_of(getattr(facts_of(game), "Facts", NoFacts)))


@cache
def _driver_for(spec: GameSpec) -> tuple[Callable[..., Any], np.dtype[Any]]:
    module = facts_of(spec.name)
    describe_moves = getattr(module, "describe_moves", _describe_nothing)
    kind = dtype_of(getattr(module, "Facts", NoFacts))

    @rule
    def describe(
        seen: Any, legal: Row, row: int, by_action: Array, listed: Array, rows: Array, actions: Array, facts: Array
    ) -> None:
        for word in range(len(legal)):
            for bit in members(legal[word]):
                by_action[64 * word + bit] = local_record(kind)
        describe_moves(seen, legal, by_action)
        for word in range(len(legal)):
            for bit in members(legal[word]):
                move, action = listed[0], 64 * word + bit
                rows[move], actions[move], facts[move] = row, action, by_action[action]
                listed[0] += 1

    return loop_over_rows(spec, describe), kind


@driver()
def _raise_to_largest(rows: Array, facts: Array, largest: Array) -> None:
    for move in range(len(rows)):
        for fact in range(facts.shape[1]):
            largest[rows[move], fact] = max(largest[rows[move], fact], facts[move, fact])


def legal_moves_with_facts(setup: Setup, observation: Array, mask: Array) -> Moves:
    observation, mask = checked_inputs(setup, observation, mask)
    describe_all, kind = _driver_for(setup.spec)
    total = np.count_nonzero(mask)
    rows, actions, facts = np.empty(total, np.int64), np.empty(total, np.int64), np.empty(total, kind)
    describe_all(observation, mask, np.zeros(setup.num_actions, kind), np.zeros(1, np.int64), rows, actions, facts)
    values = np.frombuffer(facts, np.float32).reshape(total, kind.itemsize // 4)
    largest = np.full((len(mask), values.shape[1]), -np.inf, np.float32)
    _raise_to_largest(rows, values, largest)
    return Moves(rows, actions, values, largest)
