"""The reference policy: a perceptron on `setup.encode`."""

from collections.abc import Mapping

import numpy as np
import torch
from torch.nn import functional

from cardcoop_agents.inputs import checked_inputs
from cardcoop_agents.networks.torch_settings import playing
from cardcoop_env import Array, Setup
from cardcoop_env.engine import Turn


class PlainAgent:
    """It takes its best-scored legal move. Layer n's weights are `n.weight` and `n.bias`."""

    has_memory = False

    @playing()
    def __init__(self, setup: Setup, weights: Mapping[str, Array]) -> None:
        self.setup = setup
        self._layers = [
            [torch.tensor(weights[f"{layer}.{part}"], dtype=torch.float32) for part in ("weight", "bias")]
            for layer in range(len(weights) // 2)
        ]

    @playing()
    def score_moves(self, turn: Turn) -> Array:
        """Each action's score, and minus infinity for illegal ones."""
        observations, masks = checked_inputs(self.setup, turn.observation, turn.action_mask)
        values = torch.as_tensor(self.setup.encode(observations))
        for weight, bias in self._layers:
            values = functional.linear(values.relu(), weight, bias)  # no input is below 0
        return np.where(masks, values.numpy(), -np.inf)

    def act(self, turn: Turn) -> Array:
        actions: Array = self.score_moves(turn).argmax(axis=1)
        return actions
