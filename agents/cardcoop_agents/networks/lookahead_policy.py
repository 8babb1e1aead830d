"""The lookahead network: the symmetric one, plus what each move leads to, and a critic and beliefs for a search."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cardcoop_agents.networks.beliefs import Beliefs
from cardcoop_agents.networks.critic import Critic
from cardcoop_agents.networks.embedding_bag import stored_weights, weights_from_stored
from cardcoop_agents.networks.entities import WITH_DIFFERENCES
from cardcoop_agents.networks.features import Bags
from cardcoop_agents.networks.lookahead import Lookahead
from cardcoop_agents.networks.symmetric import POSITION_EXTRA, Decisions, Embedded, Team, logits_of
from cardcoop_agents.networks.torch_settings import playing
from cardcoop_agents.networks.trials import Effort
from cardcoop_env import Array, Setup
from cardcoop_env.engine import Turn, imagined_games, observations_of, own_scores, states_of

USUAL, THOROUGH = Effort(samples=16, steps=384), Effort(samples=48, steps=384)  # the latter chooses real moves


class Reading(NamedTuple):
    """A batch's inputs, extracted once for any number of forward passes."""

    decisions: Decisions
    outlooks: Bags  # what each legal move leads to


class LookaheadNetwork(nn.Module):
    """The policy, its critic and its beliefs.

    The critic estimates the discounted sum of 1 for a win and `shaping` times each move's gain in progress.
    """

    shaping: Tensor
    discount: Tensor

    def __init__(self, setup: Setup, width: int, discount: float = 1.0) -> None:
        super().__init__()
        self._setup, self.team = setup, Team(setup, width, feature_set=WITH_DIFFERENCES)
        self.lookahead = Lookahead(setup, width)
        self.critic = Critic(setup, self.team.summary_size)
        self.beliefs = Beliefs(setup, width + POSITION_EXTRA, width)
        self.register_buffer("shaping", torch.ones((), dtype=torch.float32))
        self.register_buffer("discount", torch.tensor(discount, dtype=torch.float32))

    def read(self, games: Array, effort: Effort = USUAL) -> Reading:
        """Only the movers' observations and samples from their views are taken from the games."""
        observations, masks = observations_of(self._setup, games)
        decisions = self.team.extract(observations, masks, games["seat"])
        outlooks = self.lookahead.extract(games, observations, decisions.starts, decisions.actions, effort)
        return Reading(decisions, outlooks)

    def embed(self, reading: Reading) -> Embedded:
        positions, moves = self.team.shared_player.embed(reading.decisions.by_player[0][2])
        return Embedded(positions, moves + self.lookahead(reading.outlooks))

    def forward(self, reading: Reading) -> tuple[Tensor, Tensor]:
        """Each legal move's score, and a summary of each position for the critic."""
        return self.team.shared_player.score_moves(self.embed(reading), reading.decisions.starts)

    def stored(self) -> dict[str, Tensor]:
        return stored_weights(self, in_bytes=True)


class LookaheadAgent:
    """It takes its best-scored move. Its other methods serve a search, and take samples as the engine's records."""

    imagines, has_memory = True, False

    @playing()
    def __init__(self, setup: Setup, weights: Mapping[str, Array]) -> None:
        with torch.random.fork_rng([]):  # the first weights are replaced, and must not disturb a user's seed
            self.setup, self._network = setup, LookaheadNetwork(setup, len(weights["team.players.0.move.weight"]))
        self._network.float().eval().load_state_dict(weights_from_stored(weights))
        self.shaping, self.discount = float(self._network.shaping), float(self._network.discount)

    def score_moves(self, turn: Turn) -> Array:
        games = imagined_games(self.setup, turn)
        return own_scores(self.setup, games, self.logits(games))

    def act(self, turn: Turn) -> Array:
        actions: Array = self.score_moves(turn).argmax(axis=1)
        return actions

    @playing()
    def logits(self, games: Array) -> Array:
        reading = self._network.read(games, THOROUGH)
        return logits_of(self._network(reading)[0], reading.decisions, self.setup.num_actions)

    @playing()
    def logits_and_values(self, samples: Array) -> tuple[Array, Array]:
        """The values are the critic's, for the seat to move. They depend on the samples' hidden cards."""
        reading, critic = self._network.read(samples), self._network.critic
        scores, summaries = self._network(reading)
        values = critic(summaries, critic.extract(states_of(self.setup, samples), samples["seat"].copy()))
        return logits_of(scores, reading.decisions, self.setup.num_actions), values.numpy()

    @playing()
    def log_weights(self, games: Array, samples: Array) -> Array:
        """How well each sample fits the way the team has played, by game and sample."""
        reading = self._network.read(games)
        return np.asarray(self._network.beliefs(reading.decisions, self._network.embed(reading), samples))
