"""The network that scores each legal move from its features, with the same weights for moves that are alike."""

from collections.abc import Mapping
from copy import copy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cardcoop_agents.inputs import checked_inputs
from cardcoop_agents.networks.embedding_bag import EmbeddingBag, stored_weights, weights_from_stored
from cardcoop_agents.networks.entities import FEATURE_SET
from cardcoop_agents.networks.features import FeatureExtractor, Features
from cardcoop_agents.networks.layers import gate_positions, position_of_each_move, score_moves
from cardcoop_agents.networks.torch_settings import playing
from cardcoop_env import Array, Setup
from cardcoop_env.engine import Turn

POSITION_ROWS, MOVE_ROWS = 3072, 6144  # of the embedding bags; a policy stores only those in use
POSITION_EXTRA = 32  # how much wider a position's embedding is than a move's
ILLEGAL = -1e9


class Embedded(NamedTuple):
    positions: Tensor
    moves: Tensor  # a row for each legal move


class Player(nn.Module):
    """The layers are gated, since a move's value is mostly a product, as of "takes the trick" and "needs one"."""

    def __init__(self, width: int, has_memory: bool) -> None:
        super().__init__()
        wide = width + POSITION_EXTRA
        self.position_features = EmbeddingBag(POSITION_ROWS, wide, std=0.05, is_normed=True)
        self.move_features = EmbeddingBag(MOVE_ROWS, width, std=0.1, is_normed=True)
        self.position, self.position_gate = nn.Linear(wide, wide), nn.Linear(wide, wide)
        self.memory = nn.GRUCell(wide, wide) if has_memory else None
        self.move_shift, self.move_gate = nn.Linear(wide, width), nn.Linear(wide, width)
        self.move, self.summary_to_move = nn.Linear(width, width, bias=False), nn.Linear(wide + width, width)
        self.score = nn.Linear(width, 1, bias=False)
        self.score.weight.data *= 0.1
        self.move_gate.weight.data *= 0.1
        nn.init.ones_(self.move_gate.bias)

    def embed(self, features: Features) -> Embedded:
        (positions,) = gate_positions(self.position_features(features.positions), self.position, self.position_gate)
        return Embedded(positions, self.move_features(features.moves))

    def score_moves(self, embedded: Embedded, starts: Array) -> tuple[Tensor, Tensor]:
        """Each legal move's score, and a summary of each position and its moves."""
        layers = self.move_gate, self.move_shift, self.move, self.summary_to_move, self.score
        scores, summaries = score_moves(embedded.moves, embedded.positions, starts, *layers)
        return scores, summaries

    def forward(self, features: Features, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The scores, the summaries and the new memory."""
        positions, moves = self.embed(features)
        if self.memory:
            memory = self.memory(positions, memory)
            positions = positions + memory
        return *self.score_moves(Embedded(positions, moves), features.starts), memory


class Decisions(NamedTuple):
    """A batch's features, extracted once for any number of forward passes."""

    by_player: list[tuple[int, Array, Features]]  # the rows that each set of weights plays
    starts: Array  # row n's legal moves are those from `starts[n]` up to `starts[n + 1]`
    actions: Array  # of each legal move


def logits_of(scores: Tensor, decisions: Decisions, actions: int) -> Array:
    """The legal moves' scores, spread out over all the actions."""
    logits = np.full((len(decisions.starts) - 1, actions), ILLEGAL, np.float32)
    logits[position_of_each_move(decisions.starts), decisions.actions] = scores.numpy()
    return logits


class Team(nn.Module):
    """One `Player` for all seats or, with `own_weights`, one for each."""

    def __init__(
        self,
        setup: Setup,
        width: int,
        has_memory: bool = False,
        own_weights: bool = False,
        feature_set: int = FEATURE_SET,
    ) -> None:
        super().__init__()
        self._setup, self.has_memory = setup, has_memory
        self.set_extra_state(torch.tensor(feature_set))
        self.summary_size, self._memory_size = 2 * width + POSITION_EXTRA, (width + POSITION_EXTRA) * has_memory
        self._players = [Player(width, has_memory) for _ in range(setup.players if own_weights else 1)]
        self.players = nn.ModuleList(self._players)

    def get_extra_state(self) -> Tensor:
        return torch.tensor(self._feature_set)

    def set_extra_state(self, state: Tensor) -> None:
        """Stored weights go on reading the features that they were trained on."""
        self._feature_set, self._extractor = int(state), FeatureExtractor(self._setup, int(state))

    @property
    def shared_player(self) -> Player:
        (player,) = self._players
        return player

    def extract(self, observations: Array, masks: Array, seats: Array) -> Decisions:
        if len(self._players) == 1:
            features = self._features(self._players[0], observations, masks)
            return Decisions([(0, np.arange(len(seats)), features)], features.starts, features.actions)
        by_player = []
        for seat in np.unique(seats).tolist():
            rows = np.flatnonzero(seats == seat)
            by_player.append((seat, rows, self._features(self._players[seat], observations[rows], masks[rows])))
        rows, actions = np.nonzero(masks)
        return Decisions(by_player, rows.searchsorted(np.arange(len(seats) + 1)), actions)

    def _features(self, player: Player, observations: Array, masks: Array) -> Features:
        features = self._extractor(observations, masks)
        player.position_features.look_up(features.positions)
        player.position_features.merge(features.positions)  # alike cards repeat here, and seldom in a move's bag
        player.move_features.look_up(features.moves)
        return features

    def forward(self, decisions: Decisions, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each legal move's score, the summaries, and the movers' new memories."""
        if len(self._players) == 1:
            outputs: tuple[Tensor, Tensor, Tensor] = self._players[0](decisions.by_player[0][2], memory)
            return outputs
        scores, summaries = memory.new_zeros(len(decisions.actions)), memory.new_zeros(len(memory), self.summary_size)
        for seat, played, features in decisions.by_player:
            own_moves = np.flatnonzero(np.isin(position_of_each_move(decisions.starts), played))
            rows, moves = (torch.as_tensor(part, device=memory.device) for part in (played, own_moves))
            scored, summary, kept = self._players[seat](features, memory[rows])
            scores, summaries = scores.index_copy(0, moves, scored), summaries.index_copy(0, rows, summary)
            memory = memory.index_copy(0, rows, kept)
        return scores, summaries, memory

    def blank_memory(self, *shape: int) -> Tensor:
        return next(self.parameters()).new_zeros(*shape, self._memory_size)

    def stored(self) -> dict[str, Tensor]:
        return stored_weights(self)

    @classmethod
    def from_stored(cls, setup: Setup, stored: Mapping[str, Array]) -> "Team":
        has_memory, own_weights = (any(part in name for name in stored) for part in (".memory.", "players.1."))
        with torch.random.fork_rng([]):  # the first weights are replaced, and must not disturb a user's seed
            team = cls(setup, len(stored["players.0.move.weight"]), has_memory, own_weights)
        team.float().eval().load_state_dict(weights_from_stored(stored))
        return team


class SymmetricAgent:
    """It takes its best-scored move. Each seat of each slot has a memory of its own, if the network has one."""

    @playing()
    def __init__(self, setup: Setup, weights: Mapping[str, Array]) -> None:
        self.setup, self._team = setup, Team.from_stored(setup, weights)
        self.has_memory, self._memory = self._team.has_memory, self._team.blank_memory(0, setup.players)

    @playing()
    def score_moves(self, turn: Turn) -> Array:
        """Each action's logit. The movers remember this turn."""
        observations, masks = checked_inputs(self.setup, turn.observation, turn.action_mask)
        seats = np.asarray(turn.seat)
        decisions = self._team.extract(observations, masks, seats)
        if self.has_memory:
            slots = np.asarray(turn.slot)
            missing = max(int(slots.max(initial=0)) + 1 - len(self._memory), 0)
            self._memory = torch.cat([self._memory, self._team.blank_memory(missing, self.setup.players)])
            self._memory[slots[np.asarray(turn.first, bool)]] = 0
            scores, _, self._memory[slots, seats] = self._team(decisions, self._memory[slots, seats])
        else:
            scores, _, _ = self._team(decisions, self._team.blank_memory(len(seats)))
        return logits_of(scores, decisions, self.setup.num_actions)

    @playing()
    def fork(self, slots: Array, seats: Array) -> "SymmetricAgent":
        """An agent whose slot i starts with the memory of seat `seats[i]` in slot `slots[i]`, and of no other."""
        other = copy(self)
        other._memory = self._team.blank_memory(len(slots), self.setup.players)
        other._memory[np.arange(len(slots)), seats] = self._memory[slots, seats]
        return other

    def act(self, turn: Turn) -> Array:
        actions: Array = self.score_moves(turn).argmax(axis=1)
        return actions
