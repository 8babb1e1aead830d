"""The casual team: a model of players who know what to aim for, and make mistakes. It is not fitted to people.

A team's `casual.py` defines `DEFAULT_SKILL` and the rule `choose_casually(seen, legal, weights, mind) -> action`, which
may change `seen`, its own copy. It may define `Memory`, a subclass of `Mind`. A team without one keeps to its script,
and each seat misjudges the script's weights in its own way for a whole game.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from cardcoop_agents.inputs import checked_inputs, loop_over_rows
from cardcoop_agents.mistakes import Mind, misjudgement
from cardcoop_agents.teams import casual_of, script_of
from cardcoop_agents.teams.scripted import NoWeights, required_script, weights_class, weights_record
from cardcoop_env import Array, GameSpec, Setup
from cardcoop_env.authoring import Row, dtype_of, local_record, rule
from cardcoop_env.declare.streams import branch
from cardcoop_env.engine import Turn
from cardcoop_env.seeds import Purpose, key_for

UNCALIBRATED_SKILL = 0.5
WEIGHT_ERROR = 3.0  # at a skill of 0, as a multiple of the weight


def has_casual_team(game: str) -> bool:
    return bool(casual_of(game) or (script_of(game) and weights_class(game) is not NoWeights))


def default_skill(game: str) -> float:
    return float(getattr(casual_of(game), "DEFAULT_SKILL", UNCALIBRATED_SKILL))


@cache
def _driver_for(spec: GameSpec) -> Callable[..., Any]:
    choose, team, memory = required_script(spec.name).choose, casual_of(spec.name), _memory_of(spec.name)

    @rule
    def by_script(seen: Any, legal: Row, weights: Any, mind: Mind) -> Any:
        return choose(seen, legal, weights)

    choose_casually, misjudges_weights = (team.choose_casually, False) if team else (by_script, True)

    @rule
    def decide(seen: Any, legal: Row, row: int, turn: Turn, state: tuple[Any, ...], actions: Array) -> None:
        key, carelessness, games, minds, weights = state
        slot = turn.slot[row]
        if turn.first[row] or games[slot] == 0:
            games[slot] += 1
            for seat in range(minds.shape[1]):
                minds[slot, seat] = local_record(memory)
                minds[slot, seat].carelessness = carelessness
                minds[slot, seat].seed = branch(branch(branch(key, slot), games[slot]), seat)
        mind = minds[slot, turn.seat[row]]
        if misjudges_weights:
            true, misjudged = weights[:1].view(np.float32), weights[1:].view(np.float32)
            for index in range(len(true)):
                misjudged[index] = true[index] * (1 + misjudgement(mind, index, WEIGHT_ERROR))
        actions[row] = choose_casually(seen, legal, weights[1], mind)

    return loop_over_rows(spec, decide)


def _memory_of(game: str) -> np.dtype[Any]:
    return dtype_of(getattr(casual_of(game), "Memory", Mind))


class CasualAgent:
    """At a skill of 1 it is the scripted team. Each seat of each slot has a mind and a random stream of its own."""

    has_memory = True

    def __init__(self, setup: Setup, seed: int = 0, skill: float | None = None) -> None:
        if not has_casual_team(setup.name) and not (setup.spec.kind == "story" and script_of(setup.name)):
            raise ValueError(f"{setup.name} has no casual team, which needs a scripted one with `Weights`")
        skill = default_skill(setup.name) if skill is None else skill
        if isinstance(skill, bool) or not isinstance(skill, int | float | np.number) or not 0 <= skill <= 1:
            raise ValueError(f"the skill must be a number from 0 to 1, not {skill!r}")
        self.setup, self.skill, self._key = setup, float(skill), key_for(seed, Purpose.AGENTS)
        self._weights = weights_record(setup.name).repeat(2)  # the team's, and a copy for a seat to misjudge
        self._games, self._minds = np.zeros(0, np.int64), np.zeros((0, setup.players), _memory_of(setup.name))

    def act(self, turn: Turn) -> Array:
        observations, masks = checked_inputs(self.setup, turn.observation, turn.action_mask)
        slots, seats, first = (np.ascontiguousarray(part, np.int64) for part in (turn.slot, turn.seat, turn.first))
        fits = slots.shape == seats.shape == first.shape == masks.shape[:1]
        if not fits or (slots < 0).any() or not ((seats >= 0) & (seats < self.setup.players)).all():
            raise ValueError("expected for each row a slot of 0 or more, a seat of this game, and `first`")
        if (missing := slots.max(initial=-1) + 1 - len(self._games)) > 0:
            self._games = np.pad(self._games, (0, missing))
            self._minds, earlier = np.zeros((len(self._games), self.setup.players), self._minds.dtype), self._minds
            self._minds[: len(earlier)] = earlier
        turn, actions = Turn(observations, masks, slots, seats, first), np.empty(len(masks), np.int64)
        state = self._key, 1 - self.skill, self._games, self._minds, self._weights
        _driver_for(self.setup.spec)(observations, masks, turn, state, actions)
        return actions
