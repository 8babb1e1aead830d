"""PettingZoo's other convention: a plain Box observation, with the mask in the info."""

from typing import Any, Self

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils import BaseWrapper

from cardcoop_env.compiler.records import Array
from cardcoop_env.core.inputs import Inputs


class MaskInInfo(BaseWrapper):  # type: ignore[misc]
    def __init__(self, env: AECEnv, scale: bool = True, encode: bool = False) -> None:
        super().__init__(env)
        self._form, self._inputs = (scale, encode), Inputs(env.setup, scale, encode)
        self._masks: dict[str, Array] = {}
        self.observation_spaces = {agent: self._inputs.space() for agent in env.possible_agents}

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def observe(self, agent: str) -> Array:
        return self._inputs(self.env.observe(agent)["observation"])

    @property
    def infos(self) -> dict[str, dict[str, Any]]:
        return {agent: type(info)(info, action_mask=self._mask(agent)) for agent, info in self.env.infos.items()}

    def _mask(self, agent: str) -> Array:
        """The same array while it is unchanged, since PettingZoo's test compares infos with `==`."""
        moves = agent == self.env.agent_selection
        mask = self.env.observe(agent)["action_mask"] if moves else np.zeros(self.env.setup.num_actions, np.int8)
        if agent not in self._masks or not np.array_equal(mask, self._masks[agent]):
            self._masks[agent] = mask
        return self._masks[agent]

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        seen, reward, terminated, truncated, info = self.env.last(observe)
        info = type(info)(info, action_mask=self._mask(self.env.agent_selection))
        return self._inputs(seen["observation"]) if observe else None, reward, terminated, truncated, info

    def clone(self) -> Self:
        return type(self)(self.env.clone(), *self._form)

    __copy__ = clone

    def resample(self, agent: str, seed: int | None = None) -> Self:
        return type(self)(self.env.resample(agent, seed), *self._form)
