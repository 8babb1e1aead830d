"""What the run loop needs of a learner, and what the learners share."""

from typing import Protocol

import torch
from stable_baselines3.common.logger import Logger
from torch import Tensor, nn
from torch.optim import Optimizer

from cardcoop_agents import Agent
from cardcoop_env import Batch, Setup
from cardcoop_experiments.training.recipe import Recipe


class Learner(Protocol):
    recipe: Recipe
    num_timesteps: int

    @property
    def batch(self) -> Batch:
        """The games that it learns from. The curriculum changes their setups."""

    @property
    def trained(self) -> tuple[nn.Module, Optimizer]:
        """What a checkpoint holds."""

    def start(self, seed: int) -> None:
        """Called before a new run's first step, and not on resuming."""

    def set_random_seed(self, seed: int) -> None: ...

    def set_logger(self, logger: Logger) -> None: ...

    def learn_from_one_rollout(self) -> None: ...

    def weights(self) -> dict[str, Tensor]:
        """What the saved policy holds."""

    def agent(self, setup: Setup, seed: int) -> Agent:
        """The learner as the saved policy will play."""


def sample_actions(log_probs: Tensor) -> Tensor:
    """Draws an action for each row, and returns them as a column."""
    cumulative = log_probs.exp().cumsum(1)
    drawn = torch.searchsorted(cumulative, (1 - torch.rand_like(log_probs[:, :1])) * cumulative[:, -1:])
    # A GPU's cumulative sum is rounded unevenly, so once in a great while a draw lands on an illegal action.
    return drawn.where(log_probs.gather(1, drawn) > -100, log_probs.argmax(1, keepdim=True))
