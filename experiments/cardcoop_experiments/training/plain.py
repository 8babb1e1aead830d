"""The reference learner: sb3-contrib's MaskablePPO with its own `MlpPolicy`, on `setup.encode`."""

from typing import Any

import numpy as np
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn, VecEnvWrapper
from torch import Tensor, nn
from torch.optim import Optimizer

from cardcoop_agents import Agent
from cardcoop_agents.networks.plain import PlainAgent
from cardcoop_env import Array, Setup
from cardcoop_env.adapters.sb3 import CardVecEnv
from cardcoop_experiments.training.recipe import Recipe


class Inputs(VecEnvWrapper):
    """A recipe's games, with each observation made into a network's inputs."""

    def __init__(self, recipe: Recipe) -> None:
        self.setup = recipe.setups()[0]
        self.games = CardVecEnv(recipe.game, recipe.games, scale=False, **recipe.seating, **self.setup.keywords)
        super().__init__(self.games, self.space())

    def space(self) -> spaces.Box:
        return spaces.Box(0, 1, (self.setup.encoding.size,), np.float32)

    def inputs(self, observations: Any) -> Array:
        return self.setup.encode(observations)

    def reset(self) -> Array:
        return self.inputs(self.games.reset())

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, ended, infos = self.games.step_wait()
        for row in np.flatnonzero(ended):
            # A team that runs into max_steps has failed, so nothing is bootstrapped from there.
            del infos[row]["terminal_observation"]
        return self.inputs(observations), rewards, ended, infos


class PlainLearner(MaskablePPO):
    def __init__(self, recipe: Recipe, seed: int, device: str) -> None:
        self.recipe, games = recipe, self.inputs_for(recipe)
        self.batch, (policy, keywords) = games.games.learner.batch, self.policy_for(games.setup)
        super().__init__(
            policy,
            games,
            learning_rate=lambda remaining: self.scheduled_rate(),
            n_steps=recipe.rollout,
            batch_size=recipe.minibatch,
            n_epochs=recipe.epochs,
            gamma=recipe.gamma,
            gae_lambda=recipe.gae_lambda,
            ent_coef=recipe.entropy,
            policy_kwargs=keywords,
            seed=seed,
            device=device,
        )

    def inputs_for(self, recipe: Recipe) -> Inputs:
        return Inputs(recipe)

    def policy_for(self, setup: Setup) -> tuple[Any, dict[str, Any]]:
        layers = {"net_arch": [self.recipe.width] * 2, "activation_fn": nn.ReLU}
        return "MlpPolicy", {**layers, "optimizer_kwargs": {"eps": 1e-5, "fused": True}}

    def scheduled_rate(self) -> float:
        return self.recipe.learning_rate * self.recipe.share_left(self.num_timesteps)

    @property
    def trained(self) -> tuple[nn.Module, Optimizer]:
        return self.policy, self.policy.optimizer

    def start(self, seed: int) -> None:
        pass

    def learn_from_one_rollout(self) -> None:
        self.learn(self.recipe.games * self.recipe.rollout, reset_num_timesteps=False)

    def weights(self) -> dict[str, Tensor]:
        hidden = [layer for layer in self.policy.mlp_extractor.policy_net if isinstance(layer, nn.Linear)]
        return nn.Sequential(*hidden, self.policy.action_net).state_dict()

    def agent(self, setup: Setup, seed: int) -> Agent:
        return PlainAgent(setup, {name: tensor.cpu().numpy() for name, tensor in self.weights().items()})
