"""Runs a game's compiled team, which reads only its observation and mask.

A team defines the rule `choose(seen, legal, weights) -> action`, and may define the record class `Weights`. Weights
that `cardcoop tune` found lie beside it in `weights.json`; the others are the class's defaults.
"""

import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np

from cardcoop_agents.inputs import checked_inputs, loop_over_rows
from cardcoop_agents.teams import file_of, script_of
from cardcoop_env import Array, GameSpec, Setup
from cardcoop_env.authoring import Float, Row, dtype_of, rule
from cardcoop_env.engine import Turn
from cardcoop_env.kernels import annotations_of


class NoWeights:
    unused: Float = 0.0  # a record needs a field


def weights_class(game: str) -> type:
    declared: type = getattr(script_of(game), "Weights", NoWeights)
    return declared


def weights_of(game: str) -> dict[str, float]:
    declared, tuned = weights_class(game), file_of(game, "weights.json")
    weights = {name: float(getattr(declared, name)) for name in annotations_of(declared)}
    return weights | (json.loads(tuned.read_text("utf-8-sig"))["weights"] if tuned else {})


def weights_record(game: str, changes: Mapping[str, float] | None = None) -> Array:
    record = np.zeros(1, dtype_of(weights_class(game)))
    for name, value in {**weights_of(game), **(changes or {})}.items():
        record[name] = value
    return record


def required_script(game: str) -> Any:
    if not (script := script_of(game)):
        raise ValueError(f"{game} has no scripted team; use random, search, a training folder, or module:factory")
    return script


@cache
def _driver_for(spec: GameSpec) -> Callable[..., Any]:
    choose = required_script(spec.name).choose

    @rule
    def decide(seen: Any, legal: Row, row: int, weights: Array, actions: Array) -> None:
        actions[row] = choose(seen, legal, weights[0])

    return loop_over_rows(spec, decide)


class ScriptedAgent:
    def __init__(self, setup: Setup, seed: int = 0, weights: Mapping[str, float] | None = None) -> None:
        required_script(setup.name)
        self.setup, self._weights = setup, weights_record(setup.name, weights)

    def act(self, turn: Turn) -> Array:
        observations, masks = checked_inputs(self.setup, turn.observation, turn.action_mask)
        actions = np.empty(len(masks), np.int64)
        _driver_for(self.setup.spec)(observations, masks, self._weights, actions)
        return actions
