"""MaskablePPO on hand-made facts about each move, with a warm start that imitates the scripted team."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cardcoop_agents import Agent, Turn, make_agent
from cardcoop_env import Array, Batch, Setup
from cardcoop_experiments.training.facts_network import MovePolicy, WithMasks
from cardcoop_experiments.training.plain import Inputs, PlainLearner
from cardcoop_experiments.training.recipe import Recipe

IMITATION_RATE = 4e-3
IMITATION_MINIBATCH = 512


def _turn(observations: Array, masks: Array) -> Turn:
    unused = np.zeros(len(masks), np.int64)
    return Turn(observations, masks, unused, unused, unused)


class FactsLearner(PlainLearner):
    policy: MovePolicy  # type: ignore[assignment]

    def __init__(self, recipe: Recipe, seed: int, device: str) -> None:
        self.teacher = make_agent(None, recipe.setups()[0])
        super().__init__(recipe, seed, device)

    def inputs_for(self, recipe: Recipe) -> Inputs:
        return WithMasks(recipe)

    def policy_for(self, setup: Setup) -> tuple[Any, dict[str, Any]]:
        return MovePolicy, {"setup": setup}

    def weights(self) -> dict[str, Tensor]:
        return self.policy.actor.state_dict()

    def agent(self, setup: Setup, seed: int) -> Agent:
        return self

    @torch.no_grad()
    def act(self, turn: Turn) -> Array:
        inputs = torch.cat([torch.as_tensor(turn.observation), torch.as_tensor(turn.action_mask)], 1)
        return self.policy.log_probs_and_values(inputs)[0].argmax(1).cpu().numpy()

    @property
    def imitating(self) -> bool:
        return self.num_timesteps < self.recipe.imitate * self.recipe.steps

    def scheduled_rate(self) -> float:
        done, switch = min(self.num_timesteps / self.recipe.steps, 1), self.recipe.imitate
        if self.imitating:
            return IMITATION_RATE * (1 - 0.95 * done / switch)
        return self.recipe.learning_rate * (1 - 0.9 * (done - switch) / max(1 - switch, 1e-9))

    def start(self, seed: int) -> None:
        """Scales the inputs by positions from a mix of random and scripted play, so that late ones are among them."""
        batch = Batch(self.batch.setup, 128, seed)
        batch.deal_from(self.recipe.setups())
        steps = [batch.reset()]
        for _ in range(400):
            labels = self.teacher.act(_turn(steps[-1].observation, steps[-1].action_mask))
            steps.append(batch.step(np.where(np.arange(128) % 4, labels, batch.random_actions())))
        self.policy.standardise(*(np.concatenate([step[part] for step in steps[::3]]) for part in (0, 1)))

    def train(self) -> None:
        if not self.imitating:
            super().train()
            return
        # As in DAgger, the team labels the positions that the policy reaches, so it learns to recover from mistakes.
        self._update_learning_rate(self.policy.optimizer)
        for sample in self.rollout_buffer.get(IMITATION_MINIBATCH):
            turn = _turn(*self.policy.split(sample.observations))
            labels = torch.as_tensor(self.teacher.act(turn), device=self.device)
            log_probs, values = self.policy.log_probs_and_values(sample.observations)
            loss = functional.nll_loss(log_probs, labels)
            self.policy.optimizer.zero_grad()
            torch.autograd.backward(loss + self.vf_coef * functional.mse_loss(values[:, 0], sample.returns))
            torch.nn.utils.clip_grad_norm_(self.policy.parameters(), 1.0)
            self.policy.optimizer.step()
            self.logger.record_mean("train/imitation_loss", loss.item())
            self.logger.record_mean("train/agreement", (log_probs.argmax(1) == labels).float().mean().item())
