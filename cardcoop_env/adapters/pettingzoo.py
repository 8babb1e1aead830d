"""One game as a PettingZoo environment, with the AEC or the Parallel API.

Both make their own checks, since PettingZoo's wrappers are slow and their illegal-move penalty breaks a shared reward.
"""

import copy
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import BaseWrapper
from pettingzoo.utils.env import AECIterable

from cardcoop_env.adapters.spaces import LegalDiscrete, never_empty
from cardcoop_env.arguments import checked_switch, is_shaped
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.game_arrays import scores_of
from cardcoop_env.core.inputs import Inputs
from cardcoop_env.core.match import Match
from cardcoop_env.core.position import IllegalActionError
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.game import PLAYING, TRUNCATED
from cardcoop_env.declare.spec import GameSpec, warn_if_no_progress
from cardcoop_env.files import FilePath
from cardcoop_env.present.match import DescribedMatch
from cardcoop_env.present.story import Story

if TYPE_CHECKING:
    from cardcoop_env.present.window import Window

BySeat = dict[str, Any]


class _InfoWithDefaults(dict[str, Any]):
    """An info in which `won` and `outcome` read as 0, but are not listed."""

    def __missing__(self, key: str) -> int:
        return {"won": 0, "outcome": PLAYING}[key]


class _Movers(AECIterable):
    """What `agent_iter` gives. A generator is faster than PettingZoo's iterator."""

    def __iter__(self) -> Iterator[str]:
        env, left = self.env, self.max_iter
        while env.agents and left > 0:
            left -= 1
            yield env.agent_selection


class CardEnv(DescribedMatch, AECEnv):
    """One game as a PettingZoo AEC environment. Make one with `make`, which explains the arguments.

    It also has the rest of `AECEnv`, such as `agents`, `rewards`, `terminations` and `truncations`.

    Attributes:
        setup (Setup): The game and its settings.
        possible_agents (list[str]): "player_0", "player_1" and so on.
        agent_selection (str): The agent to move.
        infos: Each agent's `won` and `outcome`. The outcome is 0 during play, -1 if truncated, and otherwise a key of
            `spec.outcomes`.
        history (list[int]): The actions taken so far, without any relabelling.
        deal_seed (int | None): The seed of this game, also if the system chose it. It is None for a resampled game.
    """

    render_modes: ClassVar[list[str]] = ["ansi", "human", "rgb_array"]
    infos: dict[str, dict[str, Any]]

    def __init__(
        self, setup: Setup, render_mode: str | None = None, reward: str = "sparse", relabel: bool = False
    ) -> None:
        if render_mode not in (None, *self.render_modes):
            raise ValueError(f"render_mode must be None or one of {', '.join(self.render_modes)}, not {render_mode!r}")
        super().__init__(setup, relabel)
        self.render_mode, self._shaped = render_mode, is_shaped(reward)
        if self._shaped:
            warn_if_no_progress(setup.spec)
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
        """Each agent's `observation_space`."""
        return {agent: self.setup.observation_space() for agent in self.possible_agents}

    @cached_property
    def action_spaces(self) -> dict[str, "spaces.Discrete[np.int64]"]:
        """Each agent's `action_space`."""
        return {agent: spaces.Discrete(self.setup.num_actions) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> spaces.Dict:
        """A `Dict` of the int8 vectors "observation" and "action_mask". It is alike for all seats."""
        return self.observation_spaces[self.possible_agents[self._seat_of(agent)]]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        """A `Discrete` space with an action for each of the spec's moves. Pass its `sample` the mask."""
        return self.action_spaces[self.possible_agents[self._seat_of(agent)]]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Deals a new game.

        Args:
            seed: With a seed, it deals that seed's first game. Without, it deals the next.
            options: Its keys "hands", "deck" and "layout" name cards to start from, such as
                `{"hands": [["2C", "3C"], None]}`. The rest is dealt from the seed.
        """
        restarts = seed is None and self._outcome[0] != PLAYING
        super().reset(seed, options)
        if restarts:
            # SuperSuit merges these infos into the last step's, so listing `won` would erase the last game's result.
            # Other resets must list every key, since TorchRL makes its specs from them.
            self.infos = {agent: _InfoWithDefaults() for agent in self.agents}

    def _begin(self) -> None:
        super()._begin()
        self._render_if_human()

    def _rewind(self) -> None:
        super()._rewind()
        self.agents = agents = list(self.possible_agents)
        self.rewards, self.terminations = dict.fromkeys(agents, 0.0), dict.fromkeys(agents, False)
        self._cumulative_rewards, self.truncations = self.rewards.copy(), self.terminations.copy()
        self._clear_infos()

    def _clear_infos(self) -> None:
        self.infos = {agent: {"won": 0, "outcome": PLAYING} for agent in self.agents}

    def agent_iter(self, max_iter: int = 2**63) -> AECIterable:
        """Yields `agent_selection` until every agent has left, or `max_iter` times."""
        return _Movers(self, max_iter)

    def step(self, action: Any) -> None:
        """Makes a move for `agent_selection`. Once the game is over, each agent steps with None to leave.

        Raises:
            IllegalActionError: If the action is not legal. The game is then unchanged.
        """
        if not self.agents:
            self._raise_game_over()
        if self._outcome[0] != PLAYING:
            if action is not None:
                raise IllegalActionError(
                    f"the game is over, so {self.agent_selection} may only give None, not {action!r}"
                )
            self._leave()
            return
        self._move(self._checked(action))
        if self.render_mode:
            self._render_if_human()

    def _leave(self) -> None:
        """PettingZoo's `_was_dead_step`, for a game that ends for all agents at once."""
        agent, agents = self.agent_selection, self.agents
        agents.remove(agent)
        del self.terminations[agent], self.truncations[agent], self.infos[agent]
        del self.rewards[agent], self._cumulative_rewards[agent]
        self._clear_rewards()
        self.agent_selection = agents[0] if agents else self.possible_agents[self._seat[0]]

    def _move(self, action: int) -> None:
        mover, before = self.agent_selection, self._progress() if self._shaped else None
        Match._move(self, action)
        self._cumulative_rewards[mover] = 0.0
        if len(self.history) == 1:
            self._clear_infos()
        if before is not None or self._outcome[0] != PLAYING:
            self._set_rewards(before)

    def undo(self) -> None:
        """Takes back the last move, also once the game is over. Made again, the move turns up the same cards."""
        super().undo()
        self._render_if_human()

    def _progress(self) -> Array:
        return scores_of(self.setup, self._games)[0].ravel()

    def _set_rewards(self, progress_before: Array | None) -> None:
        outcome, winners = self._outcome[0], self._games["winners"].item()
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
        """For `agent_selection`: its observation, its reward since it last moved, terminated, truncated and info."""
        if not self.agents:
            self._raise_game_over()
        agent = self.agent_selection
        seen = self.observe(agent) if observe else None
        terminated, truncated = self.terminations[agent], self.truncations[agent]
        return seen, self._cumulative_rewards[agent], terminated, truncated, self.infos[agent]

    def _raise_game_over(self) -> None:
        self._require_reset()
        raise RuntimeError("the game is over and every seat has left; call reset()")

    def _render_if_human(self) -> None:
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | Array | None:
        """Shows the view of the seat to move, so that rendering gives away nothing to the agent about to act."""
        if self.render_mode is None:
            return None
        self._require_reset()
        if self.render_mode == "ansi":
            return self.describe(self.agent_selection)
        if self.render_mode == "rgb_array":
            return np.array(self.picture(self.agent_selection))
        from cardcoop_env.present.window import Window

        self._window = self._window or Window()
        self._window.show(self.picture(self.agent_selection))
        return None

    def close(self) -> None:
        """Closes the window of `render_mode="human"`, if one is open."""
        if self._window:
            self._window.close()
            self._window = None

    def save_replay(self, path: FilePath, overwrite: bool = False) -> None:
        """Saves the game so far, for `cardcoop replay` or `Replay.load`. Only `overwrite` replaces a file."""
        from cardcoop_env.replay import Replay

        Replay.of(self).save(path, overwrite)

    def resample(self, agent: str, seed: int | None = None) -> Self:
        """A copy in which all that this agent cannot know is drawn anew, later draws and deals included.

        The result depends only on what the agent knows and on the seed. It has no `history`, and so no replay.
        """
        other = super().resample(agent, seed)
        if not self.over:  # shaped rewards may reflect hidden cards
            other.rewards, other._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        return other


class StoryEnv(Story, CardEnv):
    """What `make` gives for a story game: a `CardEnv` whose moves may carry words."""


class MaskInInfo(BaseWrapper):
    """What `make` gives with `mask_in_info=True`: observations are float32 vectors, and the mask is in the info."""

    def __init__(self, env: AECEnv, scale: bool = True, encode: bool = False) -> None:
        super().__init__(env)
        self._arguments, self._inputs = (scale, encode), Inputs(env.setup, scale, encode)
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
        is_mover = agent == self.env.agent_selection
        mask = self.env.observe(agent)["action_mask"] if is_mover else np.zeros(self.env.setup.num_actions, np.int8)
        if agent not in self._masks or not np.array_equal(mask, self._masks[agent]):
            self._masks[agent] = mask
        return self._masks[agent]

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        seen, reward, terminated, truncated, info = self.env.last(observe)
        info = type(info)(info, action_mask=self._mask(self.env.agent_selection))
        return self._inputs(seen["observation"]) if observe else None, reward, terminated, truncated, info

    def clone(self) -> Self:
        return type(self)(self.env.clone(), *self._arguments)

    __copy__ = clone

    def resample(self, agent: str, seed: int | None = None) -> Self:
        return type(self)(self.env.resample(agent, seed), *self._arguments)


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
    """Makes one game as a PettingZoo AEC environment. Call its `reset` first.

    Args:
        game: A game's or a task's name, a spec, or `module:SPEC`.
        render_mode: None, "ansi", "rgb_array" or "human".
        reward: "sparse" pays each winner 1 at the end. "shaped" adds each move's change in the game's progress, which
            may reflect hidden cards.
        relabel: Whether each seat plays each game under a random symmetry of its own, as in Other-Play.
        mask_in_info: Whether an observation is a plain float32 vector, with the mask in `info["action_mask"]`.
        scale: With `mask_in_info`, whether that vector is scaled from 0 to 1. By default it is.
        encode: With `mask_in_info`, whether that vector is `setup.encode`'s.
        **settings: `num_players`, `variants` and the game's options, as for `Setup`.
    """
    env = make_from(Setup(game, **settings), render_mode, reward, relabel)
    if checked_switch("mask_in_info", mask_in_info):
        return MaskInInfo(env, True if scale is None else scale, encode)
    if scale is not None or encode:
        raise ValueError("scale and encode are for the plain observation that mask_in_info=True gives")
    return env


def make_from(setup: Setup, render_mode: str | None = None, reward: str = "sparse", relabel: bool = False) -> CardEnv:
    """`make` for a `Setup` that you already have."""
    return (StoryEnv if setup.spec.kind == "story" else CardEnv)(setup, render_mode, reward, relabel)


class ParallelCardEnv(ParallelEnv):
    """One game with PettingZoo's Parallel API. Every seat acts in every step, and only the mover's action counts.

    `info["to_move"]` marks the mover. A waiting seat's mask allows action 0 alone.

    Args:
        game: A game's or a task's name, a spec, or `module:SPEC`.
        **settings: The keywords of `make`.

    Attributes:
        aec_env (CardEnv): The game itself, with its views, replays and move names.
    """

    def __init__(self, game: str | GameSpec, **settings: Any) -> None:
        self.aec_env: CardEnv = make(game, **settings)
        self.metadata = {**self.aec_env.metadata, "is_parallelizable": True}
        self.possible_agents, self.render_mode = self.aec_env.possible_agents, self.aec_env.render_mode
        self.agents: list[str] = []
        self.observation_spaces, self.state_space = self.aec_env.observation_spaces, self.aec_env.state_space
        self.action_spaces = {agent: LegalDiscrete(self.aec_env.setup.num_actions) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.aec_env.observation_space(agent)

    def action_space(self, agent: str) -> LegalDiscrete:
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
            self.action_spaces[agent] = LegalDiscrete(len(mask), self.action_spaces[agent].np_random)
            self.action_spaces[agent].mask = mask
