"""PPO for the symmetric network, with a critic that sees every seat's cards.

One step of all the games is a minibatch, so each observation has its features extracted only once.
"""

from typing import NamedTuple

import numpy as np
import torch
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import get_device
from torch import Tensor, nn
from torch.optim import Optimizer

from cardcoop_agents import Agent
from cardcoop_agents.networks.embedding_bag import EmbeddingBag
from cardcoop_agents.networks.features import Bags
from cardcoop_agents.networks.symmetric import Decisions, SymmetricAgent, Team
from cardcoop_agents.networks.torch_settings import without_mkldnn
from cardcoop_env import Setup
from cardcoop_env.engine import LearnerBatch
from cardcoop_experiments.training.critic_inputs import CriticInputs
from cardcoop_experiments.training.learner import sample_actions
from cardcoop_experiments.training.optimizer import AdamAndMuon
from cardcoop_experiments.training.recipe import Recipe

CRITIC_ROWS, CRITIC_WIDTH = 1024, 64
CLIP, VALUE_WEIGHT = 0.2, 0.5
WARM_UP_STEPS = 50_000
MEMORY_SPAN = 8  # steps through which a memory's gradient flows


class Critic(nn.Module):
    def __init__(self, summary_size: int) -> None:
        super().__init__()
        self.inputs = EmbeddingBag(CRITIC_ROWS, CRITIC_WIDTH, std=0.0)
        self.summary, self.value = nn.Linear(summary_size, CRITIC_WIDTH), nn.Linear(CRITIC_WIDTH, 1)

    def forward(self, summaries: Tensor, critic_inputs: Bags) -> Tensor:
        values: Tensor = self.value((self.summary(summaries) + self.inputs(critic_inputs)).relu())
        return values[:, 0]


class Inputs(NamedTuple):
    decisions: Decisions
    critic_inputs: Bags
    seats: Tensor
    memories: Tensor  # by game and seat


class Transition(NamedTuple):
    inputs: Inputs
    actions: Tensor
    log_probs: Tensor
    values: Tensor
    rewards: Tensor
    not_done: Tensor


class SymmetricLearner:
    def __init__(self, recipe: Recipe, seed: int, device: str) -> None:
        self.recipe, self.num_timesteps, self._device, setup = recipe, 0, get_device(device), recipe.setups()[0]
        self._games = LearnerBatch(recipe.game, recipe.games, **recipe.seating, **setup.keywords)
        self.batch, self._critic_inputs = self._games.batch, CriticInputs(setup)
        self.set_random_seed(seed)
        self._team = Team(setup, recipe.width, recipe.memory, recipe.own_weights)
        self._critic = Critic(self._team.summary_size)
        self._networks = nn.ModuleDict({"team": self._team, "critic": self._critic}).to(self._device)
        self._optimizer = AdamAndMuon(self._networks)
        self._memories = self._team.blank_memory(recipe.games, setup.players)

    @property
    def trained(self) -> tuple[nn.Module, Optimizer]:
        return self._networks, self._optimizer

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
            rollout = [self._play_one_step() for _ in range(self.recipe.rollout)]
            self._learn(rollout, self._advantages(rollout))
        self.num_timesteps += self.recipe.games * self.recipe.rollout

    def _current_inputs(self) -> Inputs:
        step = self._games.current
        decisions = self._team.extract(step.observation, step.action_mask, step.seat)
        critic_inputs = self._critic_inputs(self.batch.state(), step.seat)
        self._critic.inputs.look_up(critic_inputs)
        return Inputs(decisions, critic_inputs, torch.tensor(step.seat, device=self._device), self._memories)

    def _forward(self, inputs: Inputs, memories: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The log-probability of every action, each position's value, and the memories afterwards."""
        movers = torch.arange(len(memories), device=self._device), inputs.seats
        logits, summaries, remembered = self._team(inputs.decisions, memories[movers])
        values = self._critic(summaries, inputs.critic_inputs)
        return logits.log_softmax(1), values, memories.index_put(movers, remembered)

    @torch.no_grad()
    def _play_one_step(self) -> Transition:
        inputs = self._current_inputs()
        log_probs, values, memories = self._forward(inputs, self._memories)
        actions = sample_actions(log_probs)
        step = self._games.step(actions[:, 0].cpu().numpy())
        shaping = self.recipe.shaping_at(self.num_timesteps)
        reward = shaping * step.reward + (1 - shaping) * step.won.astype(np.float32)
        rewards, not_done = (torch.as_tensor(part, device=self._device) for part in (reward, step.outcome == 0))
        self._memories = memories * not_done[:, None, None]
        return Transition(inputs, actions, log_probs.gather(1, actions)[:, 0], values, rewards, not_done)

    @torch.no_grad()
    def _advantages(self, rollout: list[Transition]) -> Tensor:
        """By GAE. A game that runs into `max_steps` is lost, so nothing is bootstrapped from any ending."""
        target, advantages = self._forward(self._current_inputs(), self._memories)[1], []
        for step in reversed(rollout):
            advantages.append(step.rewards + self.recipe.gamma * step.not_done * target - step.values)
            target = step.values + self.recipe.gae_lambda * advantages[-1]
        return torch.stack(advantages[::-1])

    def _learn(self, rollout: list[Transition], advantages: Tensor) -> None:
        returns = advantages + torch.stack([step.values for step in rollout])
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        value_weight = VALUE_WEIGHT / (returns.std() + 0.02)  # rewards differ in size from game to game
        entropy_weight = self.recipe.entropy * self.recipe.share_left(self.num_timesteps)
        starts = np.arange(0, len(rollout), span := MEMORY_SPAN if self.recipe.memory else 1)
        for start in np.concatenate([starts[torch.randperm(len(starts)).tolist()] for _ in range(self.recipe.epochs)]):
            memories, losses = rollout[start].inputs.memories, []
            for time, step in list(enumerate(rollout))[start : start + span]:
                log_probs, values, memories = self._forward(step.inputs, memories)
                memories = memories * step.not_done[:, None, None]
                ratios = (log_probs.gather(1, step.actions)[:, 0] - step.log_probs).exp()
                clipped = ratios.clamp(1 - CLIP, 1 + CLIP)
                surrogate = torch.min(ratios * advantages[time], clipped * advantages[time]).mean()
                value_loss = (values - returns[time]).square().mean()
                entropy = -(log_probs.exp() * log_probs).sum(1).mean()
                losses.append(value_weight * value_loss - surrogate - entropy_weight * entropy)
            self._optimizer.zero_grad()
            torch.autograd.backward(torch.stack(losses).mean())
            self._optimizer.step()
        self._logger.record_mean("train/value_loss", value_loss.item())
        self._logger.record_mean("train/entropy", entropy.item())
