"""One game as a PettingZoo AEC environment.

It makes its own checks, since PettingZoo's wrappers are slow and their illegal-move penalty breaks a shared reward.
"""

import copy
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from cardcoop_env.core.batch import is_shaped
from cardcoop_env.core.cards import CARD_NAMES
from cardcoop_env.core.drivers import drivers_for
from cardcoop_env.core.game import PLAYING, TRUNCATED
from cardcoop_env.core.position import IllegalActionError, Position, describe_view, player_name
from cardcoop_env.core.records import Array, dtype_of
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.spec import View, is_whole
from cardcoop_env.core.streams import Purpose, key_for

if TYPE_CHECKING:
    from PIL.Image import Image

    from cardcoop_env.render.window import Window


class CardEnv(AECEnv):
    """See `cardcoop_env.make`."""

    render_modes: ClassVar[list[str]] = ["ansi", "human", "rgb_array"]

    def __init__(self, setup: Setup, render_mode: str | None = None, reward: str = "sparse") -> None:
        if render_mode not in (None, *self.render_modes):
            raise ValueError(f"render_mode must be None or one of {', '.join(self.render_modes)}, not {render_mode!r}")
        self.setup, self.render_mode = setup, render_mode
        self.metadata = {
            "name": f"{setup.name}_v{setup.spec.version}",
            "render_modes": list(self.render_modes),
            "render_fps": 2,
            "is_parallelizable": False,
        }
        self.possible_agents = [player_name(seat) for seat in range(setup.players)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._shaped = is_shaped(reward)
        self._games = setup.template.copy()
        self._action = np.zeros(1, np.int64)
        self._shapes = (1, setup.layout.size), (1, setup.num_actions)
        self._deal_key: int | None = None
        # The seed, the deal's number under it and the actions so far retrace the game, unless it was resampled.
        self.deal_seed: int | None = None
        self.deal_slot = self.deal_number = 0
        self.history: list[int] = []
        self._attach()

    def _attach(self) -> None:
        """Sets up what a copy must not share or cannot pickle."""
        self._drivers = drivers_for(self.setup.spec)
        self._games = self._games.astype(dtype_of(self.setup.spec.state))
        self._seat, self._outcome = self._games["seat"], self._games["outcome"]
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

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deals the seed's first game or, without a seed, the next one. `options` is ignored."""
        if seed is None and self._deal_key is not None:
            self._deal(self._deal_key, self.deal_number + 1)
        else:
            self.reset_to(int(np.random.default_rng().integers(2**53)) if seed is None else seed)

    def reset_to(self, seed: int, slot: int = 0, number: int = 0) -> None:
        """Deals what a batch with this seed deals as that slot's `number`-th game."""
        key = key_for(seed, Purpose.DEALS)
        if not all(is_whole(index) and 0 <= index < 2**62 for index in (slot, number)):
            raise ValueError(f"slot and number must be whole numbers of 0 or more, not {slot!r} and {number!r}")
        self.deal_seed, self.deal_slot = int(seed), int(slot)
        self._deal(key, int(number))

    def _deal(self, key: int, number: int) -> None:
        self._drivers.deal(self._games, self.setup.template, key, self.deal_slot, number)
        self._deal_key, self.deal_number, self.history = key, number, []
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[self._seat.item()]
        self._skip_agent_selection = None
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {"won": 0, "outcome": PLAYING} for agent in self.agents}
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        if not self.agents:
            self._need_game()
            raise RuntimeError("the game is over and every seat has left; call reset()")
        if self._outcome.item() != PLAYING:
            if action is not None:
                raise IllegalActionError(
                    f"the game is over, so {self.agent_selection} may only give None, not {action!r}"
                )
            self._was_dead_step(None)
            return
        if type(action) is not int:
            # A 0-d array or tensor is how several libraries hand over one action.
            action = action.item() if getattr(action, "ndim", None) == 0 else action
            if not is_whole(action):
                raise self.position().refusal(action)
        before = self._progress() if self._shaped else None
        self._action[0] = action if 0 <= action < self._shapes[1][1] else -1
        if self._drivers.step(self._games, self._action) >= 0:
            raise self.position().refusal(action)
        self.history.append(action)
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.agent_selection = self.possible_agents[self._seat.item()]
        if before is not None or self._outcome.item() != PLAYING:
            self._pay(before)
        if self.render_mode == "human":
            self.render()

    def _progress(self) -> Array:
        progress = np.empty((1, self.setup.players))
        self._drivers.score(self._games, progress, np.empty(1))
        return progress.ravel()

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

    def observe(self, agent: str) -> dict[str, Array]:
        self._need_game()
        observation, mask = np.empty(self._shapes[0], np.int8), np.empty(self._shapes[1], np.int8)
        self._drivers.observe(self._games, self._seat_of(agent), observation, mask)
        return {"observation": observation[0], "action_mask": mask[0]}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, int]]:
        if not self.agents:
            self._need_game()
            raise RuntimeError("the game is over and every seat has left; call reset()")
        agent = self.agent_selection
        seen = self.observe(agent) if observe else None
        return (
            seen,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def _need_game(self) -> None:
        if self._deal_key is None:
            raise RuntimeError("call reset() first")

    def _seat_of(self, agent: str) -> int:
        if agent not in self._seats:
            raise ValueError(f"unknown agent {agent!r}; choose from {', '.join(self.possible_agents)}")
        return self._seats[agent]

    def position(self) -> Position:
        """A copy of the true state, hidden cards and all. It is not for agents."""
        self._need_game()
        return Position(self.setup, self._games)

    def records(self) -> Array:
        """The same as an array of one record, for compiled code."""
        self._need_game()
        return self._games.copy()

    def state(self) -> Array:
        """For centralised critics: each card's place, any other secret, then every seat's observation."""
        position = self.position()
        secrets = np.array(self.setup.spec.words.secrets(position.game), np.int8)
        seen = [self.observe(agent)["observation"] for agent in self.possible_agents]
        return np.concatenate([position.card_places(), secrets, *seen])

    @cached_property
    def state_space(self) -> spaces.Box:
        words, layout, players = self.setup.spec.words, self.setup.layout, self.setup.players
        game = Position(self.setup, self.setup.template).game
        head = [len(words.places(game))] * len(CARD_NAMES) + [127] * len(words.secrets(game))
        low = np.concatenate([np.zeros(len(head), np.int8), np.tile(layout.low, players)])
        return spaces.Box(low, np.concatenate([np.array(head, np.int8), np.tile(layout.high, players)]), dtype=np.int8)

    def action_name(self, action: int) -> str:
        """The move in words, as the seat to move would say it now."""
        return Position(self.setup, self._games).action_name(action)

    def parse_action(self, text: str) -> int:
        """The inverse of `action_name`, in any letter case or spacing."""
        return Position(self.setup, self._games).parse_action(text)

    def view(self, agent: str | None) -> View:
        """What that seat knows, as JSON-ready data. None is a spectator, who sees everything."""
        return self.position().view(None if agent is None else self._seat_of(agent))

    def describe(self, agent: str | None) -> str:
        """`view` as text."""
        return describe_view(self.setup.spec, self.view(agent))

    def picture(self, agent: str | None = None) -> "Image":
        """`view` as a Pillow image, which a notebook shows inline."""
        from cardcoop_env.render.picture import picture_of

        return picture_of(self.view(agent))

    def render(self) -> str | Array | None:
        """Shows the view of the seat to move, so that rendering gives away nothing to the agent about to act."""
        if self.render_mode is None:
            return None
        self._need_game()
        if self.render_mode == "ansi":
            return self.describe(self.agent_selection)
        if self.render_mode == "rgb_array":
            return np.array(self.picture(self.agent_selection))
        from cardcoop_env.render.window import Window

        self._window = self._window or Window()
        self._window.show(self.picture(self.agent_selection))
        return None

    def close(self) -> None:
        if self._window:
            self._window.close()
            self._window = None

    def save_replay(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Saves the game so far, for `cardcoop replay` or `cardcoop_env.replay.Replay.load`."""
        from cardcoop_env.replay import Replay

        Replay.of(self).save(path, overwrite)

    def clone(self) -> Self:
        """An independent copy with the same future."""
        return copy.deepcopy(self)

    def resample(self, agent: str, seed: int | None = None) -> Self:
        """A copy in which all that this seat cannot know is drawn anew, later deals included."""
        self._need_game()
        other = self.clone()
        self._drivers.resample(other._games, self._seat_of(agent), key_for(seed, Purpose.RESAMPLING), np.zeros(1, int))
        # The old seed and the past moves would give the true cards away.
        other._deal_key = key_for(seed, Purpose.DEALS_AFTER_RESAMPLING)
        other.deal_seed, other.deal_slot, other.deal_number, other.history = None, 0, -1, []
        if self._outcome.item() == PLAYING:  # shaped rewards may reflect hidden cards
            other.rewards, other._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        return other

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_drivers": None, "_seat": None, "_outcome": None, "_window": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._attach()
