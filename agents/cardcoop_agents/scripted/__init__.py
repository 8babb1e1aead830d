"""Compiled teams, one module per game, that read only their observation and mask.

A module defines `choose(seen, legal, weights) -> action` and the record class `Weights`. Weights that were found by
`cardcoop tune` lie beside it in `<game>.json`; the others are the class's defaults.
"""

import json
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from importlib.resources import files
from types import ModuleType
from typing import Any

import numpy as np

from cardcoop_agents.inputs import checked_inputs
from cardcoop_agents.interface import Turn
from cardcoop_env import Setup
from cardcoop_env.core.buffers import arguments_are_apart, load_mask, load_record, local_ints, local_record
from cardcoop_env.core.game import MOVE_WORDS
from cardcoop_env.core.jit import driver
from cardcoop_env.core.layout import Layout
from cardcoop_env.core.records import Array, annotations_of, dtype_of
from cardcoop_env.core.spec import GameSpec


def team_of(game: str) -> ModuleType:
    return import_module(f"{__name__}.{game}")


def weights_of(game: str) -> dict[str, float]:
    declared = team_of(game).Weights
    weights = {name: float(getattr(declared, name)) for name in annotations_of(declared)}
    tuned = files(__name__) / f"{game}.json"
    return weights | (json.loads(tuned.read_text("utf-8"))["weights"] if tuned.is_file() else {})


def weights_record(game: str, changes: Mapping[str, float] | None = None) -> Array:
    record = np.zeros(1, dtype_of(team_of(game).Weights))
    for name, value in {**weights_of(game), **(changes or {})}.items():
        record[name] = value
    return record


@cache
def _driver_for(spec: GameSpec) -> Callable[..., Any]:
    choose, sight, moves = team_of(spec.name).choose, dtype_of(spec.observation), len(spec.words.moves)
    least = Layout(spec.observation).size

    @driver(choose, sight, moves)
    def choose_all(observations: Array, masks: Array, weights: Array, actions: Array) -> None:
        arguments_are_apart()
        for row in range(len(observations)):
            seen, legal = local_record(sight), local_ints(MOVE_WORDS)
            load_record(seen, observations, row, least)
            load_mask(legal, masks, row, moves)
            actions[row] = choose(seen, legal, weights[0])

    return choose_all


class ScriptedAgent:
    def __init__(self, setup: Setup, seed: int = 0, weights: Mapping[str, float] | None = None) -> None:
        self.setup, self._weights = setup, weights_record(setup.name, weights)

    def act(self, turn: Turn) -> Array:
        observations, masks = checked_inputs(self.setup, turn.observation, turn.action_mask)
        actions = np.empty(len(masks), np.int64)
        _driver_for(self.setup.spec)(observations, masks, self._weights, actions)
        return actions
