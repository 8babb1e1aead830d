"""MaskablePPO, with a warm start that imitates the scripted team."""

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from torch.nn import functional

from cardcoop_agents import Turn, make_agent
from cardcoop_agents.lookup import default_agent
from cardcoop_env import Batch
from cardcoop_env.adapters.sb3 import CardVecEnv
from cardcoop_env.compiler.records import Array
from cardcoop_experiments.training.network import MovePolicy, WithMasks
from cardcoop_experiments.training.recipe import Recipe

IMITATION_RATE = 4e-3
IMITATION_MINIBATCH = 512


def _turn(observations: Array, masks: Array) -> Turn:
    unused = np.zeros(len(masks), np.int64)
    return Turn(observations, masks, unused, unused, unused)


class Learner(MaskablePPO):
    policy: MovePolicy

    def __init__(self, recipe: Recipe, seed: int, device: str) -> None:
        self.recipe, setup = recipe, recipe.setups()[0]
        self.teacher = make_agent(default_agent(setup.name), setup)
        seat = None if setup.spec.kind == "competitive" else "all"
        games = CardVecEnv(setup.spec, recipe.games, scale=False, seat=seat, reward=recipe.reward, **setup.keywords)
        self.batch = games.learner.batch
        super().__init__(
            MovePolicy,
            WithMasks(games),
            learning_rate=lambda remaining: self._rate(),
            n_steps=recipe.rollout,
            batch_size=recipe.minibatch,
            n_epochs=recipe.epochs,
            gamma=recipe.gamma,
            gae_lambda=recipe.gae_lambda,
            ent_coef=recipe.entropy,
            policy_kwargs={"setup": setup},
            seed=seed,
            device=device,
        )

    @property
    def imitating(self) -> bool:
        return self.num_timesteps < self.recipe.imitate * self.recipe.steps

    def _rate(self) -> float:
        done, switch = min(self.num_timesteps / self.recipe.steps, 1), self.recipe.imitate
        if self.imitating:
            return IMITATION_RATE * (1 - 0.95 * done / switch)
        return self.recipe.learning_rate * (1 - 0.9 * (done - switch) / max(1 - switch, 1e-9))

    def standardise(self, seed: int) -> None:
        """Scales the inputs by positions from a mix of random and scripted play, so that late ones are among them."""
        batch = Batch(self.batch.setup, 128, seed)
        batch.deal_from(self.recipe.setups())
        steps = [batch.reset()]
        for _ in range(400):
            advised = self.teacher.act(_turn(steps[-1].observation, steps[-1].action_mask))
            steps.append(batch.step(np.where(np.arange(128) % 4, advised, batch.random_actions())))
        self.policy.standardise(*(np.concatenate([step[part] for step in steps[::3]]) for part in (0, 1)))

    def train(self) -> None:
        if not self.imitating:
            super().train()
            return
        # The team labels the positions that the policy itself reaches, so the policy learns to recover from its slips.
        self._update_learning_rate(self.policy.optimizer)
        for sample in self.rollout_buffer.get(IMITATION_MINIBATCH):
            advised = torch.as_tensor(
                self.teacher.act(_turn(*self.policy.split(sample.observations))), device=self.device
            )
            log_chances, values = self.policy.judge(sample.observations)
            mistake = functional.nll_loss(log_chances, advised)
            self.policy.optimizer.zero_grad()
            torch.autograd.backward(mistake + self.vf_coef * functional.mse_loss(values[:, 0], sample.returns))
            torch.nn.utils.clip_grad_norm_(self.policy.parameters(), 1.0)
            self.policy.optimizer.step()
            self.logger.record_mean("train/imitation_loss", mistake.item())
            self.logger.record_mean("train/agreement", (log_chances.argmax(1) == advised).float().mean().item())
