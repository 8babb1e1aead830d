"""What each legal move would do, worked out from the observation and the mask alone.

Learned policies score moves by these facts, which spares them rediscovering each card's part in the rules. A team
defines the record class `Facts`, of floats, and `describe_moves(seen, legal, facts)`, which fills `facts[action]`,
zeroed beforehand, for each legal action.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from cardcoop_agents.inputs import checked_inputs
from cardcoop_agents.teams import facts_of
from cardcoop_env import Array, GameSpec, Setup
from cardcoop_env.authoring import Float, Row, dtype_of, local_ints, local_record, members, rule
from cardcoop_env.declare.fields import Layout
from cardcoop_env.declare.game import MOVE_WORDS
from cardcoop_env.kernels import annotations_of, driver, load_mask, load_record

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
    describe_moves, kind = (
        getattr(module, "describe_moves", _describe_nothing),
        dtype_of(getattr(module, "Facts", NoFacts)),
    )
    sight, moves = dtype_of(spec.observation), len(spec.moves)
    least = Layout(spec.observation).size

    @driver(spec.checked)
    def describe_all(
        observations: Array, masks: Array, by_action: Array, rows: Array, actions: Array, facts: Array
    ) -> None:
        listed = 0
        for row in range(len(observations)):
            seen, legal = local_record(sight), local_ints(MOVE_WORDS)
            load_record(seen, observations, row, least)
            load_mask(legal, masks, row, moves)
            for word in range(MOVE_WORDS):
                for bit in members(legal[word]):
                    by_action[64 * word + bit] = local_record(kind)
            describe_moves(seen, legal, by_action)
            for word in range(MOVE_WORDS):
                for bit in members(legal[word]):
                    rows[listed], actions[listed] = row, 64 * word + bit
                    facts[listed] = by_action[64 * word + bit]
                    listed += 1

    return describe_all, kind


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
    describe_all(observation, mask, np.zeros(setup.num_actions, kind), rows, actions, facts)
    values = np.frombuffer(facts, np.float32).reshape(total, kind.itemsize // 4)
    largest = np.full((len(mask), values.shape[1]), -np.inf, np.float32)
    _raise_to_largest(rows, values, largest)
    return Moves(rows, actions, values, largest)
