"""One game in progress, with no library's interface around it."""

import copy
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from cardcoop_env.arguments import checked_switch, is_whole
from cardcoop_env.compiler.records import Array, dtype_of
from cardcoop_env.core.deals import dealt, observed, states_of
from cardcoop_env.core.drivers import drivers_for
from cardcoop_env.core.position import IllegalActionError, Position
from cardcoop_env.core.relabel import draw_labels, group_of, true_labels
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.views import player_name
from cardcoop_env.declare.game import PLAYING
from cardcoop_env.declare.spec import View
from cardcoop_env.declare.start import chosen_in
from cardcoop_env.seeds import Purpose, key_for


class Match:
    """The seed, the deal's place under it, any named cards and the `history` retrace it, unless it was resampled."""

    def __init__(self, setup: Setup, relabel: bool = False) -> None:
        self.setup, self.relabel = setup, checked_switch("relabel", relabel)
        self.possible_agents = [player_name(seat) for seat in range(setup.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._games = self._origin = setup.template
        self._action = np.zeros(1, np.int64)
        self._shapes = (1, setup.layout.size), (1, setup.num_actions)
        self._keys: tuple[int, int] | None = None  # of the deals and of the labels
        self._labels: Array | None = None
        self.deal_seed: int | None = None
        self.deal_slot = self.deal_number = 0
        self.chosen: dict[str, Any] = {}
        self.history: list[int] = []  # true actions, whatever a seat's labels
        self._attach()

    def _attach(self) -> None:
        """Sets up what a copy must not share or cannot pickle."""
        self._drivers = drivers_for(self.setup.spec)
        self._games = self._games.astype(dtype_of(self.setup.spec.state))
        self._seat, self._outcome, self._bytes = self._games["seat"], self._games["outcome"], self._games.view(np.uint8)

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Deals the seed's first game or, without a seed, the next one. `options` can name hands or a layout."""
        if seed is None and self._keys is not None:
            self._deal(self._keys, self.deal_seed, self.deal_slot, self.deal_number + 1, options)
        else:
            self.reset_to(int(np.random.default_rng().integers(2**53)) if seed is None else seed, options=options)

    def reset_to(self, seed: int, slot: int = 0, number: int = 0, options: Mapping[str, Any] | None = None) -> None:
        """Deals what a batch with this seed deals as that slot's `number`-th game."""
        keys = key_for(seed, Purpose.DEALS), key_for(seed, Purpose.LABELS, Purpose.DEALS) if self.relabel else 0
        if not all(is_whole(index) and 0 <= index < 2**62 for index in (slot, number)):
            raise ValueError(f"slot and number must be whole numbers of 0 or more, not {slot!r} and {number!r}")
        self._deal(keys, int(seed), int(slot), int(number), options)

    def _deal(
        self, keys: tuple[int, int], seed: int | None, slot: int, number: int, options: Mapping[str, Any] | None
    ) -> None:
        chosen = chosen_in(options)
        self._origin = dealt(self.setup, keys[0], range(slot, slot + 1), number, chosen)
        self._keys, self.deal_seed, self.deal_slot, self.deal_number, self.chosen = keys, seed, slot, number, chosen
        if self.relabel:
            self._labels = self._new_labels(keys[1], slot, number)
        self._begin()

    def _new_labels(self, key: int, slot: int, number: int) -> Array:
        return draw_labels(key, np.array([slot]), np.array([number]), self._label_choices, self.setup.players)

    @cached_property
    def _label_choices(self) -> Array:
        return true_labels([self.setup])

    def _begin(self) -> None:
        """Starts a new game, which is in `_origin`."""
        self._rewind()

    def _rewind(self) -> None:
        self._bytes[:] = np.frombuffer(self._origin, np.uint8)
        self.history = []
        self.agent_selection = self.possible_agents[self._seat.item()]

    @property
    def over(self) -> bool:
        self._need_game()
        return bool(self._outcome.item() != PLAYING)

    def step(self, action: Any) -> None:
        """Makes a move for the seat whose turn it is."""
        if self.over:
            raise IllegalActionError("the game is over")
        self._move(self._checked(action))

    def _checked(self, action: Any) -> int:
        """The true action behind what a seat gave. Whether it is legal is `_move`'s to say."""
        if type(action) is not int:
            # A 0-d array or tensor is how several libraries hand over one action.
            action = action.item() if getattr(action, "ndim", None) == 0 else action
            if not is_whole(action):
                raise self.position().refusal(action)
        if not 0 <= action < self._shapes[1][1]:
            raise self.position().refusal(action)
        if self._labels is None:
            return int(action)
        if action not in (position := self.position()).legal_actions():
            raise position.refusal(action)
        return position.true_action(action)

    def _move(self, action: int) -> None:
        self._action[0] = action
        if self._drivers.step(self._games, self._action) >= 0:
            raise self.position().refusal(action)
        self.history.append(action)
        self.agent_selection = self.possible_agents[self._seat.item()]

    def undo(self) -> None:
        """Takes back the last move. Made again, it turns up the same cards."""
        self._need_game()
        if not self.history:
            raise RuntimeError("there is no move to take back")
        earlier = self.history[:-1]
        self._rewind()
        for action in earlier:
            self._move(action)

    def observe(self, agent: str) -> dict[str, Array]:
        if self._keys is None or agent not in self._seats:  # the calls are spared, since this is half of a step's time
            self._need_game()
            self._seat_of(agent)
        observation, mask = np.empty(self._shapes[0], np.int8), np.empty(self._shapes[1], np.int8)
        self._drivers.observe(self._games, self._seats[agent], observation, mask)
        if self._labels is not None:
            group_of(self.setup).renumber(observation, mask, self._labels[:, self._seats[agent]])
        return {"observation": observation[0], "action_mask": mask[0]}

    def _true_actions(self) -> Array | None:
        """Under `relabel`, the true action behind each of the mover's own."""
        if self._labels is None:
            return None
        labels = self._labels[:, self._seat.item()]
        true_actions: Array = group_of(self.setup).renumber(*observed(self.setup, self._games), labels)[0]
        return true_actions

    def _need_game(self) -> None:
        if self._keys is None:
            raise RuntimeError("call reset() first")

    def _seat_of(self, agent: str) -> int:
        if agent not in self._seats:
            raise ValueError(f"unknown agent {agent!r}; choose from {', '.join(self.possible_agents)}")
        return self._seats[agent]

    def position(self) -> Position:
        """A copy of the true state, hidden cards and all. It is not for agents."""
        self._need_game()
        return self._position()

    def _position(self) -> Position:
        return Position(self.setup, self._games, 0, self._true_actions())

    def records(self) -> Array:
        """The same as an array of one record, for compiled code."""
        self._need_game()
        return self._games.copy()

    def state(self) -> Array:
        """For centralised critics: each card's place, any other secret, then every seat's observation."""
        self._need_game()
        state: Array = states_of(self.setup, self._games, self._labels)[0]
        return state

    @cached_property
    def state_space(self) -> spaces.Box:
        return self.setup.state_space()

    def action_name(self, action: int) -> str:
        """The move in words, as the seat to move would say it now."""
        return self._position().action_name(action)

    def parse_action(self, text: str) -> int:
        """The inverse of `action_name`, in any letter case or spacing."""
        return self._position().parse_action(text)

    def view(self, agent: str | None) -> View:
        """What that seat knows, as JSON-ready data. None is a spectator, who sees everything."""
        self._need_game()
        return Position(self.setup, self._games).view(None if agent is None else self._seat_of(agent))

    def clone(self) -> Self:
        """An independent copy with the same future."""
        return copy.deepcopy(self)

    def __copy__(self) -> Self:
        return self.clone()

    def resample(self, agent: str, seed: int | None = None) -> Self:
        """A copy in which all that this seat cannot know is drawn anew, later deals included."""
        self._need_game()
        other, seat = self.clone(), self._seat_of(agent)
        self._drivers.resample(other._games, seat, key_for(seed, Purpose.RESAMPLING), np.zeros(1, int))
        # The old seed, the named cards and the past moves would give the true cards away.
        other._keys = key_for(seed, Purpose.DEALS_AFTER_RESAMPLING), key_for(seed, Purpose.LABELS)
        other.deal_seed, other.deal_slot, other.deal_number, other.history = None, 0, -1, []
        other.setup, other._origin, other.chosen = self.setup.for_seats, other._games.copy(), {}
        if self._labels is not None:
            other._labels = self._new_labels(other._keys[1], 0, -1)
            other._labels[0, seat] = self._labels[0, seat]
        return other

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_drivers": None, "_seat": None, "_outcome": None, "_bytes": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._attach()
