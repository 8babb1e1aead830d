"""The network that scores each legal move from its hand-made facts. It plays on NumPy.

A move's score comes from its facts, an embedding of the action, and a context that is made from the observation and
each fact's largest value. `cardcoop_experiments.training.facts_network` is the same network in torch, for training.
"""

from collections.abc import Mapping

import numpy as np

from cardcoop_agents.teams.facts import legal_moves_with_facts
from cardcoop_env import Array, Setup
from cardcoop_env.engine import Turn


class FactsAgent:
    has_memory = False

    def __init__(self, setup: Setup, weights: Mapping[str, Array]) -> None:
        self.setup = setup
        # In float32, BLAS rounds differently from one batch size to another, enough to change a close choice.
        self._weights = {name: array.astype(np.float64) for name, array in weights.items()}

    def _linear(self, layer: str, inputs: Array) -> Array:
        outputs: Array = inputs @ self._weights[f"{layer}.weight"].T
        outputs += self._weights[f"{layer}.bias"]
        return outputs

    def logits(self, observation: Array, mask: Array) -> Array:
        """Each action's score, and minus infinity for illegal ones."""
        weights, moves = self._weights, legal_moves_with_facts(self.setup, observation, mask)
        summary = np.concatenate([observation, moves.largest], axis=1)
        context = self._linear("context", (summary - weights["summary_mean"]) * weights["summary_scale"])
        hidden = self._linear("facts", (moves.facts - weights["facts_mean"]) * weights["facts_scale"])
        hidden += self._linear("mix", context.clip(min=0))[moves.rows]
        hidden += weights["embedding.weight"][moves.actions]
        hidden = self._linear("hidden", hidden.clip(min=0, out=hidden))
        logits = np.full(mask.shape, -np.inf)
        logits[moves.rows, moves.actions] = self._linear("score", hidden.clip(min=0, out=hidden))[:, 0]
        return logits

    def score_moves(self, turn: Turn) -> Array:
        """Each action's logit. The only legal move of a turn scores 0, which spares the network."""
        masks = np.asarray(turn.action_mask)
        scores = np.where(masks, 0.0, -np.inf)
        choices = np.flatnonzero(np.count_nonzero(masks, axis=1) != 1)
        for start in range(0, len(choices), 512):  # pieces that stay in the processor's cache
            rows = choices[start : start + 512]
            scores[rows] = self.logits(turn.observation[rows], masks[rows])
        return scores

    def act(self, turn: Turn) -> Array:
        actions: Array = self.score_moves(turn).argmax(axis=1)
        return actions
