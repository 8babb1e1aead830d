"""PPO with a critic that sees every seat's cards, for the symmetric network. The lookahead one and an MLP share it.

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
from cardcoop_agents.networks.critic import Critic
from cardcoop_agents.networks.embedding_bag import weights_from_stored
from cardcoop_agents.networks.features import Bags, empty_bags
from cardcoop_agents.networks.symmetric import Decisions, SymmetricAgent, Team
from cardcoop_agents.networks.torch_settings import without_mkldnn
from cardcoop_env import Array, Setup
from cardcoop_env.engine import LearnerBatch, states_of
from cardcoop_experiments.training.optimizer import AdamAndMuon
from cardcoop_experiments.training.ppo_loss import Choices, Targets, ppo_loss, sample_moves
from cardcoop_experiments.training.recipe import Recipe

VALUE_WEIGHT = 0.5
WARM_UP_STEPS = 50_000
MEMORY_SPAN = 8  # steps through which a memory's gradient flows


class Inputs(NamedTuple):
    decisions: Decisions
    critic_inputs: Bags
    seats: Array
    memories: Tensor  # by game and seat, or an empty row for each game
    outlooks: Bags = empty_bags(0, 0)  # for the lookahead network
    encoded: Tensor = torch.empty(0)  # for the MLP
    roles: Array = np.empty(0)  # for a learner with rivals


class Transition(NamedTuple):
    inputs: Inputs
    choices: Choices
    values: Array
    rewards: Array
    won: Array
    not_done: Array


class SymmetricLearner:
    def __init__(self, recipe: Recipe, seed: int, device: str) -> None:
        self.recipe, self.num_timesteps, self._device, setup = recipe, 0, get_device(device), recipe.setups()[0]
        self._games = LearnerBatch(recipe.game, recipe.games, **recipe.seating, **setup.keywords)
        self.batch = self._games.batch
        self.set_random_seed(seed)
        self._networks = self._make_networks(setup).to(self._device)
        self._optimizer = AdamAndMuon(self._networks)

    def _make_networks(self, setup: Setup) -> nn.Module:
        self._team = Team(setup, self.recipe.width, self.recipe.memory, self.recipe.own_weights)
        self._critic = Critic(setup, self._team.summary_size)
        return nn.ModuleDict({"team": self._team, "critic": self._critic})

    @property
    def trained(self) -> tuple[nn.Module, Optimizer]:
        return self._networks, self._optimizer

    @property
    def _policy(self) -> nn.Module:
        return self._team

    def start(self, seed: int) -> None:
        if self.recipe.start:
            self._policy.load_state_dict(weights_from_stored(self.recipe.first_weights()))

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
            self._inputs = self._observe(self._blank_memories())
            self._seed = None
        share = min(self.recipe.share_left(self.num_timesteps), 0.1 + self.num_timesteps / WARM_UP_STEPS)
        self._optimizer.set_rate(self.recipe.learning_rate * share)
        with without_mkldnn():
            rollout = [self._play_one_step() for _ in range(self.recipe.rollout)]
            self._learn(rollout, self._advantages(rollout))
        self.num_timesteps += self.recipe.games * self.recipe.rollout

    def _blank_memories(self) -> Tensor:
        return self._team.blank_memory(self.recipe.games, *([self.batch.setup.players] if self.recipe.memory else []))

    def _shaping(self) -> float:
        return self.recipe.shaping_at(self.num_timesteps)

    def _observe(self, memories: Tensor) -> Inputs:
        step = self._games.current
        decisions = self._team.extract(step.observation, step.action_mask, step.seat)
        return Inputs(decisions, self._critic_inputs(), step.seat.astype(int), memories)

    def _critic_inputs(self) -> Bags:
        """The critic compares the seats' views, so it is shown them with their true labels."""
        batch = self.batch
        states = states_of(batch.setup, batch.records(np.arange(batch.num_envs))) if batch.relabel else batch.state()
        return self._critic.extract(states, self._games.current.seat)

    def _forward(self, inputs: Inputs, memories: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The score of every legal move, each position's value, and the memories afterwards."""
        if self.recipe.memory:
            movers = torch.arange(len(memories)), torch.as_tensor(inputs.seats)
            scores, summaries, remembered = self._team(inputs.decisions, memories[movers])
            memories = memories.index_put(movers, remembered)
        else:
            scores, summaries, _ = self._team(inputs.decisions, memories)
        return scores, self._values(summaries, inputs), memories

    def _values(self, summaries: Tensor, inputs: Inputs) -> Tensor:
        values: Tensor = self._critic(summaries, inputs.critic_inputs)
        return values

    def _actions(self, decisions: Decisions, choices: Choices) -> Array:
        actions: Array = decisions.actions[choices.moves]
        return actions

    def _carried_over(self, memories: Tensor, not_done: Array) -> Tensor:
        """A new game begins with blank memories."""
        return memories * memories.new_tensor(not_done[:, None, None]) if self.recipe.memory else memories

    @torch.no_grad()
    def _play_one_step(self) -> Transition:
        inputs = self._inputs
        scores, values, memories = self._forward(inputs, inputs.memories)
        choices = sample_moves(scores, inputs.decisions.starts)
        step = self._games.step(self._actions(inputs.decisions, choices))
        shaping = self._shaping()
        rewards, not_done = shaping * step.reward + (1 - shaping) * step.won.astype(np.float32), step.outcome == 0
        self._inputs = self._observe(self._carried_over(memories, not_done))
        return Transition(inputs, choices, values.cpu().numpy(), rewards, step.won, not_done)

    @torch.no_grad()
    def _advantages(self, rollout: list[Transition]) -> Array:
        """By GAE. A game that runs into `max_steps` is lost, so nothing is bootstrapped from any ending."""
        target, advantages = self._forward(self._inputs, self._inputs.memories)[1].cpu().numpy(), []
        for step in reversed(rollout):
            advantages.append(step.rewards + self.recipe.gamma * (step.not_done * target) - step.values)
            target = step.values + self.recipe.gae_lambda * advantages[-1]
        return np.stack(advantages[::-1])

    def _credited(self, rollout: list[Transition], advantages: Array) -> Array:
        """The advantages by which the policy learns."""
        return advantages

    def _learn(self, rollout: list[Transition], advantages: Array) -> None:
        returns = advantages + np.stack([step.values for step in rollout])
        advantages = self._credited(rollout, advantages)
        advantages = (advantages - advantages.mean()) / (advantages.std(ddof=1) + 1e-8)
        value_weight = VALUE_WEIGHT / (float(returns.std(ddof=1)) + 0.02)  # rewards differ in size from game to game
        entropy_weight = self.recipe.entropy * self.recipe.share_left(self.num_timesteps)
        starts = np.arange(0, len(rollout), span := MEMORY_SPAN if self.recipe.memory else 1)
        for start in np.concatenate([starts[torch.randperm(len(starts)).tolist()] for _ in range(self.recipe.epochs)]):
            memories, losses = rollout[start].inputs.memories, []
            for time, step in list(enumerate(rollout))[start : start + span]:
                scores, values, memories = self._forward(step.inputs, memories)
                memories = self._carried_over(memories, step.not_done)
                targets = Targets(advantages[time], returns[time], value_weight, entropy_weight)
                loss, value_loss, entropy = ppo_loss(scores, values, step.choices, targets)
                losses.append(loss)
            torch.autograd.backward(torch.stack(losses).mean() if len(losses) > 1 else loss)
            self._optimizer.use_up_gradients()
        self._logger.record_mean("train/value_loss", value_loss.item())
        self._logger.record_mean("train/entropy", entropy.item())
