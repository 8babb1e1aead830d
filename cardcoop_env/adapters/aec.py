"""One game as a PettingZoo AEC environment.

It makes its own checks, since PettingZoo's wrappers are slow and their illegal-move penalty breaks a shared reward.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from cardcoop_env.adapters.mask_in_info import MaskInInfo
from cardcoop_env.arguments import checked_switch, is_shaped
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.deals import scores_of
from cardcoop_env.core.match import Match
from cardcoop_env.core.position import IllegalActionError
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.game import PLAYING, TRUNCATED
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.files import FilePath
from cardcoop_env.present.match import DescribedMatch
from cardcoop_env.present.story import Story

if TYPE_CHECKING:
    from cardcoop_env.present.window import Window


class _NoResultYet(dict[str, Any]):
    """An info in which `won` and `outcome` read as 0, but are not listed."""

    def __missing__(self, key: str) -> int:
        return {"won": 0, "outcome": PLAYING}[key]


class CardEnv(DescribedMatch, AECEnv):
    """See `make`."""

    render_modes: ClassVar[list[str]] = ["ansi", "human", "rgb_array"]
    infos: dict[str, dict[str, Any]]

    def __init__(
        self, setup: Setup, render_mode: str | None = None, reward: str = "sparse", relabel: bool = False
    ) -> None:
        if render_mode not in (None, *self.render_modes):
            raise ValueError(f"render_mode must be None or one of {', '.join(self.render_modes)}, not {render_mode!r}")
        super().__init__(setup, relabel)
        self.render_mode, self._shaped = render_mode, is_shaped(reward)
        self.metadata = {
            "name": f"{setup.name}_v{setup.spec.version}",
            "render_modes": list(self.render_modes),
            "render_fps": 2,
            "is_parallelizable": False,
        }
        self.agents: list[str] = []
        self._window: Window | None = None

    @cached_property
    def observation_spaces(self) -> dict[str, spaces.Dict]:
        return {agent: self.setup.observation_space() for agent in self.possible_agents}

    @cached_property
    def action_spaces(self) -> dict[str, "spaces.Discrete[np.int64]"]:
        return {agent: spaces.Discrete(self.setup.num_actions) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[self.possible_agents[self._seat_of(agent)]]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[self.possible_agents[self._seat_of(agent)]]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        restarts = seed is None and self._outcome.item() != PLAYING
        super().reset(seed, options)
        if restarts:
            # SuperSuit lays these infos over the last step's, which hold the result. Other resets must list every
            # key, since TorchRL makes its specs from them.
            self.infos = {agent: _NoResultYet() for agent in self.agents}

    def _begin(self) -> None:
        super()._begin()
        self._show_to_people()

    def _rewind(self) -> None:
        super()._rewind()
        self.agents = list(self.possible_agents)
        self._skip_agent_selection = None
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._list_no_result()

    def _list_no_result(self) -> None:
        self.infos = {agent: {"won": 0, "outcome": PLAYING} for agent in self.agents}

    def step(self, action: Any) -> None:
        if not self.agents:
            self._refuse_after_the_end()
        if self._outcome.item() != PLAYING:
            if action is not None:
                raise IllegalActionError(
                    f"the game is over, so {self.agent_selection} may only give None, not {action!r}"
                )
            self._was_dead_step(None)
            return
        self._move(self._checked(action))
        if self.render_mode:
            self._show_to_people()

    def _move(self, action: int) -> None:
        mover, before = self.agent_selection, self._progress() if self._shaped else None
        Match._move(self, action)
        self._cumulative_rewards[mover] = 0.0
        if len(self.history) == 1:
            self._list_no_result()
        if before is not None or self._outcome.item() != PLAYING:
            self._pay(before)

    def undo(self) -> None:
        super().undo()
        self._show_to_people()

    def _progress(self) -> Array:
        return scores_of(self.setup, self._games)[0].ravel()

    def _pay(self, progress_before: Array | None) -> None:
        outcome, winners = self._outcome.item(), self._games["winners"].item()
        gains = [0.0] * len(self.agents) if progress_before is None else (self._progress() - progress_before).tolist()
        self.rewards = {agent: gains[seat] + (winners >> seat & 1) for agent, seat in self._seats.items()}
        self._accumulate_rewards()
        if outcome != PLAYING:
            self.terminations = dict.fromkeys(self.agents, outcome != TRUNCATED)
            self.truncations = dict.fromkeys(self.agents, outcome == TRUNCATED)
            self.infos = {
                agent: {"won": winners >> seat & 1, "outcome": outcome} for agent, seat in self._seats.items()
            }

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, int]]:
        if not self.agents:
            self._refuse_after_the_end()
        agent = self.agent_selection
        seen = self.observe(agent) if observe else None
        return (
            seen,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def _refuse_after_the_end(self) -> None:
        self._need_game()
        raise RuntimeError("the game is over and every seat has left; call reset()")

    def _show_to_people(self) -> None:
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | Array | None:
        """Shows the view of the seat to move, so that rendering gives away nothing to the agent about to act."""
        if self.render_mode is None:
            return None
        self._need_game()
        if self.render_mode == "ansi":
            return self.describe(self.agent_selection)
        if self.render_mode == "rgb_array":
            return np.array(self.picture(self.agent_selection))
        from cardcoop_env.present.window import Window

        self._window = self._window or Window()
        self._window.show(self.picture(self.agent_selection))
        return None

    def close(self) -> None:
        if self._window:
            self._window.close()
            self._window = None

    def save_replay(self, path: FilePath, overwrite: bool = False) -> None:
        """Saves the game so far, for `cardcoop replay` or `cardcoop_env.replay.Replay.load`."""
        from cardcoop_env.replay import Replay

        Replay.of(self).save(path, overwrite)

    def resample(self, agent: str, seed: int | None = None) -> Self:
        other = super().resample(agent, seed)
        if not self.over:  # shaped rewards may reflect hidden cards
            other.rewards, other._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        return other


class StoryEnv(Story, CardEnv):
    """A `CardEnv` with `narrate`, `narration`, `chronicle` and `save_chronicle`."""


def make(
    game: str | GameSpec,
    *,
    render_mode: str | None = None,
    reward: str = "sparse",
    relabel: bool = False,
    mask_in_info: bool = False,
    scale: bool | None = None,
    encode: bool = False,
    **settings: Any,
) -> CardEnv:
    """One game as a PettingZoo AEC environment. `settings` are `num_players`, `variants` and the game's options.

    With `mask_in_info` an observation is a plain float32 vector, from 0 to 1 unless `scale` is False.
    `encode` makes it `setup.encode`'s.
    """
    env = make_from(Setup(game, **settings), render_mode, reward, relabel)
    if checked_switch("mask_in_info", mask_in_info):
        return MaskInInfo(env, True if scale is None else scale, encode)
    if scale is not None or encode:
        raise ValueError("scale and encode are for the plain observation that mask_in_info=True gives")
    return env


def make_from(setup: Setup, render_mode: str | None = None, reward: str = "sparse", relabel: bool = False) -> CardEnv:
    return (StoryEnv if setup.spec.kind == "story" else CardEnv)(setup, render_mode, reward, relabel)
