"""A batch's slots as the sub-environments that a vector environment's `get_attr`, `set_attr` and `call` reach."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces

from cardcoop_env.core.learner_batch import RENDER_MODES, LearnerBatch
from cardcoop_env.present.text import describe_view

METHODS = ("action_masks", "configure", "render")
METADATA: Mapping[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 2}


def render_sub_env(learner: LearnerBatch, row: int) -> Any:
    """The learner's view of a slot's game, in its render mode."""
    if learner.render_mode is None:
        return None
    if learner.render_mode == "ansi":
        return describe_view(learner.setup.spec, learner.view(row))
    from cardcoop_env.present.picture import picture_of

    return np.array(picture_of(learner.setup.spec, learner.view(row)))


class SubEnvs:
    def __init__(self, learner: LearnerBatch) -> None:
        self._learner = learner

    def get(self, name: str, rows: Sequence[int]) -> list[Any]:
        learner = self._learner
        if name in METHODS:
            return [partial(self._call_one, name, row) for row in rows]
        if name in learner.setup.keywords:
            return [learner.settings(row)[name] for row in rows]
        shared = {
            "metadata": dict(METADATA),
            "render_mode": learner.render_mode,
            "observation_space": learner.observation_space,
            "action_space": spaces.Discrete(learner.setup.num_actions),
        }
        if name not in shared:
            known = ", ".join([*learner.setup.keywords, *shared, *METHODS])
            raise AttributeError(f"a batch's games have no attribute {name}; they have {known}")
        return [shared[name]] * len(rows)

    def set(self, name: str, rows: Sequence[int], values: Sequence[Any]) -> None:
        if name not in (settings := self._learner.setup.keywords):
            known = ", ".join(setting for setting in settings if setting not in ("num_players", "open_hands"))
            raise AttributeError(f"{name} cannot be set on a batch's games; choose from {known}")
        changes = {id(value): {name: value} for value in values}  # slots that share a change go on sharing partners
        self._learner.configure({row: changes[id(value)] for row, value in zip(rows, values, strict=True)})

    def call(self, name: str, rows: Sequence[int], /, *arguments: Any, **keywords: Any) -> list[Any]:
        if name not in METHODS:
            raise AttributeError(f"the methods of a batch's games are {', '.join(METHODS)}, not {name}")
        results: list[Any] = getattr(self, f"_{name}")(rows, *arguments, **keywords)
        return results

    def _call_one(self, name: str, row: int, /, *arguments: Any, **keywords: Any) -> Any:
        return self.call(name, [row], *arguments, **keywords)[0]

    def _action_masks(self, rows: Sequence[int]) -> list[Any]:
        return list(self._learner.action_masks()[rows])

    def _configure(self, rows: Sequence[int], /, **settings: Any) -> list[None]:
        self._learner.configure(dict.fromkeys(rows, settings))
        return [None] * len(rows)

    def _render(self, rows: Sequence[int]) -> list[Any]:
        return [render_sub_env(self._learner, row) for row in rows]
