"""One game in progress, with no library's interface around it."""

import copy
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from cardcoop_env.arguments import as_scalar, checked_switch, is_whole
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.drivers import drivers_for
from cardcoop_env.core.game_arrays import copy_of, deal_games, observations_of, resample_games, states_of, unpickled
from cardcoop_env.core.position import IllegalActionError, Position, actions_by_fixed_name
from cardcoop_env.core.relabel import PermutationSampler, group_of
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.views import player_name
from cardcoop_env.declare.game import PLAYING
from cardcoop_env.declare.spec import View
from cardcoop_env.declare.start import named_cards_in
from cardcoop_env.seeds import Purpose, key_for, seed_or_random


class Match:
    """One game in progress, without a library's interface. `CardEnv` adds PettingZoo's.

    Its seed, slot, number, named cards and `history` are enough to replay it, unless it was resampled.
    """

    def __init__(self, setup: Setup, relabel: bool = False) -> None:
        self.setup, self.relabel = setup, checked_switch("relabel", relabel)
        self.possible_agents = [player_name(seat) for seat in range(setup.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._games = self._origin = setup.template
        self._action = np.zeros(1, np.int64)
        self._keys: tuple[int, int] | None = None  # the random streams of the deals and of the permutations
        self._sampler = PermutationSampler([setup]) if relabel else None
        self._permutations: Array | None = None
        self.deal_seed: int | None = None
        self.deal_slot = self.deal_number = 0
        self.named_cards: dict[str, Any] = {}
        self.history: list[int] = []  # before any relabelling
        self._attach()

    def _attach(self) -> None:
        """Sets up what a copy must not share or cannot pickle."""
        self._drivers = drivers_for(self.setup.spec)
        self._num_actions = self.setup.num_actions
        # Copying these is faster than making new arrays.
        self._blank_observation = np.zeros(self.setup.layout.size, np.int8)
        self._blank_mask = np.zeros(self._num_actions, np.int8)
        self._games = unpickled(self.setup, self._games)
        # A memoryview gives a Python int in half the time that an array takes.
        self._seat, self._outcome = self._games["seat"].data, self._games["outcome"].data
        self._bytes = self._games.view(np.uint8)

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Deals the seed's first game or, without a seed, the next one. `options` can name cards."""
        if seed is None and self._keys is not None:
            self._deal(self._keys, self.deal_seed, self.deal_slot, self.deal_number + 1, options)
        else:
            self.reset_to(seed_or_random(seed), options=options)

    def reset_to(self, seed: int, slot: int = 0, number: int = 0, options: Mapping[str, Any] | None = None) -> None:
        """Deals what a batch with this seed deals as that slot's `number`-th game."""
        keys = key_for(seed, Purpose.DEALS), key_for(seed, Purpose.PERMUTATIONS, Purpose.DEALS) if self.relabel else 0
        if not all(is_whole(index) and 0 <= index < 2**62 for index in (slot, number)):
            raise ValueError(f"slot and number must be whole numbers of 0 or more, not {slot!r} and {number!r}")
        self._deal(keys, int(seed), int(slot), int(number), options)

    def _deal(
        self, keys: tuple[int, int], seed: int | None, slot: int, number: int, options: Mapping[str, Any] | None
    ) -> None:
        named_cards = named_cards_in(options)
        self._origin = deal_games(self.setup, keys[0], range(slot, slot + 1), number, named_cards)
        self._keys, self.named_cards = keys, named_cards
        self.deal_seed, self.deal_slot, self.deal_number = seed, slot, number
        if self._sampler:
            self._permutations = self._sampler.draw(keys[1], slot, number)
        self._begin()

    def _begin(self) -> None:
        """Starts a new game, whose first record is `_origin`."""
        self._rewind()

    def _rewind(self) -> None:
        """Goes back to the game's first record."""
        self._bytes[...] = np.frombuffer(self._origin, np.uint8)
        self.history = []
        self.agent_selection = self.possible_agents[self._seat[0]]

    @property
    def over(self) -> bool:
        """Whether the game has ended or been truncated."""
        self._require_reset()
        return self._outcome[0] != PLAYING

    def step(self, action: Any) -> None:
        """Makes a move for the seat whose turn it is."""
        if self.over:
            raise IllegalActionError("the game is over")
        self._move(self._checked(action))

    def _checked(self, action: Any) -> int:
        """The true action behind what a seat gave. `_move` checks that it is legal."""
        if type(action) is not int:
            action = as_scalar(action)
            if not is_whole(action):
                raise self.position().illegal_action(action)
        if not 0 <= action < self._num_actions:
            raise self.position().illegal_action(action)
        if self._permutations is None:
            return int(action)
        if action not in (position := self.position()).legal_actions():
            raise position.illegal_action(action)
        return position.true_action(action)

    def _move(self, action: int) -> None:
        self._action[0] = action
        if self._drivers.step_one(self._games, self._action) >= 0:
            raise self.position().illegal_action(action)
        self.history.append(action)
        self.agent_selection = self.possible_agents[self._seat[0]]

    def undo(self) -> None:
        """Takes back the last move. Made again, it turns up the same cards."""
        self._require_reset()
        if not self.history:
            raise RuntimeError("there is no move to take back")
        earlier = self.history[:-1]
        self._rewind()
        for action in earlier:
            self._move(action)

    def observe(self, agent: str) -> dict[str, Array]:
        """What a seat observes: int8 vectors under "observation" and "action_mask".

        The mask is all zero for a seat that is not to move.
        """
        if self._keys is None or agent not in self._seats:  # tested inline, since `observe` is half of a step's time
            self._require_reset()
            self._seat_of(agent)
        seat = self._seats[agent]
        observation, mask = self._blank_observation.copy(), self._blank_mask.copy()
        self._drivers.observe_one(self._games, seat, observation, mask)
        if self._permutations is not None:
            group_of(self.setup).relabel_with_masks(observation[None], mask[None], self._permutations[:, seat])
        return {"observation": observation, "action_mask": mask}

    @property
    def permutations(self) -> Array | None:
        """Under `relabel`, the index of each seat's permutation, of shape (1, players). It is not for agents."""
        return self._permutations

    def _true_actions(self) -> Array | None:
        """Under `relabel`, the true action behind each of the mover's own."""
        if self._permutations is None:
            return None
        observation, mask = observations_of(self.setup, self._games)
        permutation = self._permutations[:, self._seat[0]]
        true_actions: Array = group_of(self.setup).relabel_with_masks(observation, mask, permutation)[0]
        return true_actions

    def _require_reset(self) -> None:
        if self._keys is None:
            raise RuntimeError("call reset() first")

    def _seat_of(self, agent: str) -> int:
        if agent not in self._seats:
            raise ValueError(f"unknown agent {agent!r}; choose from {', '.join(self.possible_agents)}")
        return self._seats[agent]

    def position(self) -> Position:
        """A copy of the true state, hidden cards and all. It is not for agents."""
        self._require_reset()
        return self._position()

    def _position(self) -> Position:
        return Position(self.setup, self._games, 0, self._true_actions())

    def records(self) -> Array:
        """A copy of the true state as an array of one record, for compiled code. It is not for agents."""
        self._require_reset()
        return copy_of(self._games)

    def state(self) -> Array:
        """For centralised critics: each card's place, any other secret, then every seat's observation."""
        self._require_reset()
        state: Array = states_of(self.setup, self._games, self._permutations)[0]
        return state

    @cached_property
    def state_space(self) -> spaces.Box:
        """The space of `state()`."""
        return self.setup.state_space()

    def action_name(self, action: int) -> str:
        """The move in words, as the seat to move would say it now."""
        return self._position().action_name(action)

    def parse_action(self, text: str) -> int:
        """The action of that name, in any letter case or spacing. It need not be legal."""
        by_name = actions_by_fixed_name(self.setup.spec)
        if isinstance(text, str) and text in by_name and not self.relabel:  # spares the copy that a position makes
            return by_name[text]
        return self._position().parse_action(text)

    def view(self, agent: str | None) -> View:
        """What an agent such as "player_0" knows, as JSON-ready data. None is a spectator, who sees everything."""
        self._require_reset()
        return Position(self.setup, self._games).view(None if agent is None else self._seat_of(agent))

    def clone(self) -> Self:
        """An independent copy, with the same game and the same later draws and deals."""
        return copy.deepcopy(self)

    __copy__ = clone

    def resample(self, agent: str, seed: int | None = None) -> Self:
        """A copy in which all that this seat cannot know is drawn anew, later deals included."""
        self._require_reset()
        other, seat = self.clone(), self._seat_of(agent)
        resample_games(self.setup, other._games, seat, key_for(seed, Purpose.RESAMPLING), 0)
        # The old seed, the named cards and the past moves would give the true cards away.
        other._keys = key_for(seed, Purpose.DEALS_AFTER_RESAMPLING), key_for(seed, Purpose.PERMUTATIONS)
        other.deal_seed, other.deal_slot, other.deal_number, other.history = None, 0, -1, []
        other.setup, other._origin, other.named_cards = self.setup.for_seats, copy_of(other._games), {}
        if self._sampler and self._permutations is not None:
            other._permutations = self._sampler.draw(other._keys[1], 0, -1)
            other._permutations[0, seat] = self._permutations[0, seat]
        return other

    def __getstate__(self) -> dict[str, Any]:
        attached = "_drivers", "_blank_observation", "_blank_mask", "_seat", "_outcome", "_bytes"
        return vars(self) | dict.fromkeys(attached)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._attach()
