"""What the run loop needs of a learner."""

from typing import Protocol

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
        """Whose setups the curriculum changes."""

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
