"""One game behind PettingZoo's Parallel API: every seat acts in every step, and only the mover's action counts."""

import copy
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from cardcoop_env.adapters.aec import CardEnv, make
from cardcoop_env.adapters.mask_in_info import MaskInInfo
from cardcoop_env.adapters.spaces import LegalActions, never_empty
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.position import IllegalActionError
from cardcoop_env.declare.spec import GameSpec

BySeat = dict[str, Any]


class ParallelCardEnv(ParallelEnv):  # type: ignore[misc]
    """Takes the keywords of `make`. `aec_env` is the game itself, with its views, replays and move names."""

    def __init__(self, game: str | GameSpec, **settings: Any) -> None:
        self.aec_env: CardEnv = make(game, **settings)
        self.metadata = {**self.aec_env.metadata, "is_parallelizable": True}
        self.possible_agents, self.render_mode = self.aec_env.possible_agents, self.aec_env.render_mode
        self.agents: list[str] = []
        self.observation_spaces, self.state_space = self.aec_env.observation_spaces, self.aec_env.state_space
        self.action_spaces = {agent: LegalActions(self.aec_env.setup.num_actions) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.aec_env.observation_space(agent)

    def action_space(self, agent: str) -> LegalActions:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[BySeat, BySeat]:
        self.aec_env.reset(seed, options)
        self.agents = list(self.possible_agents)
        return self._observe()

    def step(self, actions: Mapping[str, Any]) -> tuple[BySeat, BySeat, BySeat, BySeat, BySeat]:
        game = self.aec_env
        if game.over:
            raise RuntimeError("the game is over; call reset()")
        if game.agent_selection not in actions:
            raise IllegalActionError(f"{game.agent_selection} is to move, and was given no action")
        game.step(actions[game.agent_selection])
        if game.over:
            self.agents = []
        observations, infos = self._observe()
        return observations, dict(game.rewards), dict(game.terminations), dict(game.truncations), infos

    def _observe(self) -> tuple[BySeat, BySeat]:
        game, mover = self.aec_env, self.aec_env.agent_selection if self.agents else None
        observations = {agent: game.observe(agent) for agent in self.possible_agents}
        infos: BySeat = {agent: type(info)(info, to_move=agent == mover) for agent, info in game.infos.items()}
        for agent, holder in (infos if isinstance(game, MaskInInfo) else observations).items():
            if agent != mover:
                holder["action_mask"] = never_empty(np.zeros_like(holder["action_mask"])).astype(np.int8)
            self.action_spaces[agent].mask = holder["action_mask"].copy()
        return observations, infos

    def state(self) -> Array:
        return self.aec_env.state()

    def render(self) -> str | Array | None:
        return self.aec_env.render()

    def close(self) -> None:
        self.aec_env.close()

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_masks": {agent: space.mask for agent, space in self.action_spaces.items()}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        for agent, mask in self.__dict__.pop("_masks").items():
            self.action_spaces[agent] = LegalActions(len(mask), self.action_spaces[agent].np_random)
            self.action_spaces[agent].mask = mask
