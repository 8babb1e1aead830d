"""The learner of the lookahead network. It extends the symmetric network's, and needs no settings for each game.

A `Ladder` gives it a curriculum, and its reward turns from progress to winning as it comes to win. Beside the policy
it trains the beliefs that a search weights its samples by.
"""

import numpy as np
import torch
from torch import Tensor, nn

from cardcoop_agents import Agent
from cardcoop_agents.networks.lookahead_policy import LookaheadAgent, LookaheadNetwork, Reading
from cardcoop_env import Array, Setup
from cardcoop_env.engine import resampled
from cardcoop_experiments.training.ladder import Ladder
from cardcoop_experiments.training.symmetric import Inputs, SymmetricLearner, Transition

LEAST_SHAPING, FADED_AT = 0.15, 0.4  # the weight of progress falls to LEAST_SHAPING as wins near FADED_AT
FADING = 0.05  # how far that weight moves towards its goal in one rollout, so that the critic can follow
BELIEFS_FROM = 0.5  # the share of the run by which the team's conventions have mostly settled
BELIEF_INTERVAL, DECOYS = 4, 2  # steps between two lessons for the beliefs, and samples beside each true game


class LookaheadLearner(SymmetricLearner):
    learns_beliefs = True

    def _make_networks(self, setup: Setup) -> nn.Module:
        self._network = LookaheadNetwork(setup, self.recipe.width, self.recipe.gamma)
        self._team, self._critic, self._ladder = self._network.team, self._network.critic, Ladder(self.recipe.setups())
        self._lessons: list[tuple[Reading, Array]] = []
        return nn.ModuleDict({"network": self._network, "ladder": self._ladder})

    @property
    def _policy(self) -> nn.Module:
        return self._network

    def start(self, seed: int) -> None:
        super().start(seed)
        if self.recipe.start:
            self._ladder.climb(1)  # a trained policy needs no curriculum

    def weights(self) -> dict[str, Tensor]:
        return self._network.stored()

    def agent(self, setup: Setup, seed: int) -> Agent:
        return LookaheadAgent(setup, {name: tensor.cpu().numpy() for name, tensor in self.weights().items()})

    def learn_from_one_rollout(self) -> None:
        share_done = self.num_timesteps / self.recipe.steps
        if not self.recipe.curriculum:
            self._ladder.climb(share_done)
            self.batch.deal_from(self._ladder.setups)
        if self.recipe.reward == "sparse":
            self._network.shaping.zero_()
        elif self._ladder.is_at_top or self.recipe.curriculum:
            goal = max(1 - self._ladder.win_rate / FADED_AT, LEAST_SHAPING)
            self._network.shaping += FADING * (goal - self._network.shaping)
        self._lessons.clear()
        super().learn_from_one_rollout()
        if self.learns_beliefs and share_done >= BELIEFS_FROM:
            for reading, games in self._lessons[::BELIEF_INTERVAL]:
                self._learn_beliefs(reading, games)

    def _shaping(self) -> float:
        return float(self._network.shaping)

    def _observe(self, memories: Tensor) -> Inputs:
        games = self.batch.records(np.arange(self.recipe.games))
        reading, seats = self._network.read(games), games["seat"].copy()
        self._lessons.append((reading, games))
        return Inputs(reading.decisions, self._critic_inputs(), seats, memories, reading.outlooks)

    def _forward(self, inputs: Inputs, memories: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        scores, summaries = self._network(Reading(inputs.decisions, inputs.outlooks))
        return scores, self._values(summaries, inputs), memories

    def _play_one_step(self) -> Transition:
        transition = super()._play_one_step()
        self._ladder.count(transition.won, ~transition.not_done)
        return transition

    def _learn_beliefs(self, reading: Reading, games: Array) -> None:
        """One step of learning to tell each true game, which comes first, from samples of it."""
        candidates = resampled(self.batch.setup, games, 1 + DECOYS, int(torch.randint(2**62, ())))
        candidates[:: 1 + DECOYS] = games
        with torch.no_grad():
            embedded = self._network.embed(reading)
        loss = -self._network.beliefs(reading.decisions, embedded, candidates).log_softmax(1)[:, 0].mean()
        torch.autograd.backward(loss)
        self._optimizer.use_up_gradients()
        self._logger.record_mean("train/belief_loss", loss.item())
