"""PPO straight on the batch, for the symmetric network, with a critic that sees every seat's cards.

One step of all the games is a minibatch, so each observation is read into clues only once.
"""

from typing import NamedTuple

import numpy as np
import torch
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import get_device
from torch import Tensor, nn
from torch.optim import Optimizer

from cardcoop_agents import Agent
from cardcoop_agents.networks.bags import BagSums
from cardcoop_agents.networks.clues import Bags
from cardcoop_agents.networks.symmetric import Decisions, SymmetricAgent, Team
from cardcoop_agents.networks.torch_settings import without_mkldnn
from cardcoop_env import Setup
from cardcoop_env.engine import LearnerBatch
from cardcoop_experiments.training.optimizer import AdamAndMuon
from cardcoop_experiments.training.recipe import Recipe
from cardcoop_experiments.training.secrets import SecretsReader

SECRET_ROWS, CRITIC = 1024, 64
CLIP, VALUE_WEIGHT = 0.2, 0.5
WARM_UP_STEPS = 50_000
MEMORY_SPAN = 8  # steps through which a memory's gradient flows


class Critic(nn.Module):
    def __init__(self, summary_size: int) -> None:
        super().__init__()
        self.secrets, self.summary = BagSums(SECRET_ROWS, CRITIC, 0.0), nn.Linear(summary_size, CRITIC)
        self.value = nn.Linear(CRITIC, 1)

    def forward(self, summaries: Tensor, secrets: Bags) -> Tensor:
        values: Tensor = self.value((self.summary(summaries) + self.secrets(secrets)).relu())
        return values[:, 0]


class Situation(NamedTuple):
    decisions: Decisions
    secrets: Bags
    seats: Tensor
    memories: Tensor  # by game and seat


class Sample(NamedTuple):
    situation: Situation
    actions: Tensor
    log_chances: Tensor
    values: Tensor
    rewards: Tensor
    going_on: Tensor


class SymmetricLearner:
    def __init__(self, recipe: Recipe, seed: int, device: str) -> None:
        self.recipe, self.num_timesteps, self._device, setup = recipe, 0, get_device(device), recipe.setups()[0]
        self._games = LearnerBatch(recipe.game, recipe.games, **recipe.seating, **setup.keywords)
        self.batch, self._secrets = self._games.batch, SecretsReader(setup)
        self.set_random_seed(seed)
        self._team = Team(setup, recipe.width, recipe.memory, recipe.own_weights)
        self._critic = Critic(self._team.summary_size)
        self._both = nn.ModuleDict({"team": self._team, "critic": self._critic}).to(self._device)
        self._optimizer = AdamAndMuon(self._both)
        self._memories = self._team.blank_memory(recipe.games, setup.players)

    @property
    def trained(self) -> tuple[nn.Module, Optimizer]:
        return self._both, self._optimizer

    def start(self, seed: int) -> None:
        pass

    def set_random_seed(self, seed: int) -> None:
        torch.manual_seed(seed)
        self._seed: int | None = seed  # for the next deals, once the curriculum has chosen their setups

    def set_logger(self, logger: Logger) -> None:
        self._logger = logger

    def weights(self) -> dict[str, Tensor]:
        return self._team.stored()

    def agent(self, setup: Setup, seed: int) -> Agent:
        return SymmetricAgent(setup, {name: tensor.cpu().numpy() for name, tensor in self.weights().items()})

    def learn_from_one_rollout(self) -> None:
        if self._seed is not None:
            self._games.reset(self._seed)
            self._seed = None
        share = min(self.recipe.share_left(self.num_timesteps), 0.1 + self.num_timesteps / WARM_UP_STEPS)
        self._optimizer.set_rate(self.recipe.learning_rate * share)
        with without_mkldnn():
            samples = [self._play_one_step() for _ in range(self.recipe.rollout)]
            self._learn(samples, self._advantages(samples))
        self.num_timesteps += self.recipe.games * self.recipe.rollout

    def _situation(self) -> Situation:
        step = self._games.current
        decisions = self._team.read(step.observation, step.action_mask, step.seat)
        secrets = self._secrets(self.batch.state(), step.seat)
        self._critic.secrets.look_up(secrets)
        return Situation(decisions, secrets, torch.tensor(step.seat, device=self._device), self._memories)

    def _judge(self, situation: Situation, memories: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The log-probability of every action, each position's value, and the memories afterwards."""
        movers = torch.arange(len(memories), device=self._device), situation.seats
        logits, summaries, remembered = self._team(situation.decisions, memories[movers])
        return logits.log_softmax(1), self._critic(summaries, situation.secrets), memories.index_put(movers, remembered)

    @torch.no_grad()
    def _play_one_step(self) -> Sample:
        situation = self._situation()
        log_chances, values, memories = self._judge(situation, self._memories)
        running = log_chances.exp().cumsum(1)
        drawn = torch.searchsorted(running, (1 - torch.rand_like(values[:, None])) * running[:, -1:])
        # A GPU's running sum is rounded unevenly, so once in a great while a draw lands on an illegal action.
        actions = drawn.where(log_chances.gather(1, drawn) > -100, log_chances.argmax(1, keepdim=True))
        step = self._games.step(actions[:, 0].cpu().numpy())
        shaping = self.recipe.shaping_at(self.num_timesteps)
        reward = shaping * step.reward + (1 - shaping) * step.won.astype(np.float32)
        rewards, going_on = (torch.as_tensor(part, device=self._device) for part in (reward, step.outcome == 0))
        self._memories = memories * going_on[:, None, None]
        return Sample(situation, actions, log_chances.gather(1, actions)[:, 0], values, rewards, going_on)

    @torch.no_grad()
    def _advantages(self, samples: list[Sample]) -> Tensor:
        """A game that runs into `max_steps` is lost, so nothing is bootstrapped from any ending."""
        ahead, advantages = self._judge(self._situation(), self._memories)[1], []
        for sample in reversed(samples):
            advantages.append(sample.rewards + self.recipe.gamma * sample.going_on * ahead - sample.values)
            ahead = sample.values + self.recipe.gae_lambda * advantages[-1]
        return torch.stack(advantages[::-1])

    def _learn(self, samples: list[Sample], advantages: Tensor) -> None:
        returns = advantages + torch.stack([sample.values for sample in samples])
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        value_weight = VALUE_WEIGHT / (returns.std() + 0.02)  # rewards differ in size from game to game
        entropy_weight = self.recipe.entropy * self.recipe.share_left(self.num_timesteps)
        starts = np.arange(0, len(samples), span := MEMORY_SPAN if self.recipe.memory else 1)
        for start in np.concatenate([starts[torch.randperm(len(starts)).tolist()] for _ in range(self.recipe.epochs)]):
            memories, losses = samples[start].situation.memories, []
            for time, sample in list(enumerate(samples))[start : start + span]:
                log_chances, values, memories = self._judge(sample.situation, memories)
                memories = memories * sample.going_on[:, None, None]
                ratios = (log_chances.gather(1, sample.actions)[:, 0] - sample.log_chances).exp()
                gain = torch.min(ratios * advantages[time], ratios.clamp(1 - CLIP, 1 + CLIP) * advantages[time]).mean()
                error = (values - returns[time]).square().mean()
                entropy = -(log_chances.exp() * log_chances).sum(1).mean()
                losses.append(value_weight * error - gain - entropy_weight * entropy)
            self._optimizer.zero_grad()
            torch.autograd.backward(torch.stack(losses).mean())
            self._optimizer.step()
        self._logger.record_mean("train/value_loss", error.item())
        self._logger.record_mean("train/entropy", entropy.item())
