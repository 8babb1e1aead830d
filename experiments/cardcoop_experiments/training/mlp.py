"""MAPPO: the plain network's MLP as the actor, with the symmetric network's trainer and centralised critic."""

import numpy as np
import torch
from torch import Tensor, nn

from cardcoop_agents import Agent
from cardcoop_agents.networks.critic import Critic
from cardcoop_agents.networks.layers import position_of_each_move
from cardcoop_agents.networks.plain import PlainAgent
from cardcoop_agents.networks.symmetric import Decisions
from cardcoop_env import Setup
from cardcoop_experiments.training.symmetric import Inputs, SymmetricLearner


class MlpLearner(SymmetricLearner):
    def _make_networks(self, setup: Setup) -> nn.Module:
        width = self.recipe.width
        self._first, self._second = nn.Linear(setup.encoding.size, width), nn.Linear(width, width)
        self._scores, self._critic = nn.Linear(width, setup.num_actions), Critic(setup, width)
        self._scores.weight.data *= 0.1
        self._actor = nn.ModuleList([self._first, self._second, self._scores])
        return nn.ModuleDict({"actor": self._actor, "critic": self._critic})

    def weights(self) -> dict[str, Tensor]:
        return self._actor.state_dict()

    def agent(self, setup: Setup, seed: int) -> Agent:
        return PlainAgent(setup, {name: tensor.cpu().numpy() for name, tensor in self.weights().items()})

    def _blank_memories(self) -> Tensor:
        return torch.empty(self.recipe.games, 0)

    def _observe(self, memories: Tensor) -> Inputs:
        step = self._games.current
        rows, actions = np.nonzero(step.action_mask)
        decisions = Decisions([], rows.searchsorted(np.arange(self.recipe.games + 1)), actions)
        encoded = torch.as_tensor(self.batch.setup.encode(step.observation), device=self._device)
        return Inputs(decisions, self._critic_inputs(), step.seat.astype(int), memories, encoded=encoded)

    def _forward(self, inputs: Inputs, memories: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        hidden, (_, starts, actions) = self._second(self._first(inputs.encoded).relu()).relu(), inputs.decisions
        scores = self._scores(hidden)[position_of_each_move(starts), actions]
        return scores, self._values(hidden, inputs), memories
