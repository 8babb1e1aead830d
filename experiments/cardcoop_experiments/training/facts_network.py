"""The network of `cardcoop_agents.networks.facts` in torch, with a critic beside it, as MaskablePPO expects them."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from cardcoop_agents.teams.facts import fact_names, legal_moves_with_facts
from cardcoop_env import Array, Setup
from cardcoop_experiments.training.learner import sample_actions
from cardcoop_experiments.training.plain import Inputs

CONTEXT, MOVE, HIDDEN, CRITIC = 64, 64, 32, 64
ILLEGAL = -1e8


class WithMasks(Inputs):
    """Appends the mask to the observation, since SB3 asks for values without one and the facts need it."""

    def space(self) -> spaces.Box:
        bounds = enumerate((self.setup.layout.low, self.setup.layout.high))
        low, high = (np.pad(bound, (0, self.setup.num_actions), constant_values=mask) for mask, bound in bounds)
        return spaces.Box(low, high, dtype=np.int8)

    def inputs(self, observations: Any) -> Array:
        return np.concatenate([observations.astype(np.int8), self.games.learner.current.action_mask], axis=1)


class Actor(nn.Module):
    summary_mean: Tensor
    summary_scale: Tensor
    facts_mean: Tensor
    facts_scale: Tensor

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        facts = len(fact_names(setup.name))
        for name, size in ("summary", setup.layout.size + facts), ("facts", facts):
            self.register_buffer(f"{name}_mean", torch.zeros(size))
            self.register_buffer(f"{name}_scale", torch.ones(size))
        self.context = nn.Linear(setup.layout.size + facts, CONTEXT)
        self.mix, self.facts = nn.Linear(CONTEXT, MOVE), nn.Linear(facts, MOVE)
        self.embedding = nn.Embedding(setup.num_actions, MOVE)
        self.hidden, self.score = nn.Linear(MOVE, HIDDEN), nn.Linear(HIDDEN, 1)
        nn.init.zeros_(self.embedding.weight)

    def forward(self, summary: Tensor, rows: Tensor, actions: Tensor, facts: Tensor) -> Tensor:
        """The score of each legal move. `summary` is already standardised."""
        hidden = self.facts((facts - self.facts_mean) * self.facts_scale)
        hidden += self.mix(self.context(summary).relu()).index_select(0, rows)
        hidden += self.embedding.weight.index_select(0, actions)
        scores: Tensor = self.score(self.hidden(hidden.relu_()).relu_())
        return scores[:, 0]


class MovePolicy(MaskableActorCriticPolicy):
    def __init__(self, *arguments: Any, setup: Setup, **keywords: Any) -> None:
        self.setup = setup
        super().__init__(*arguments, **keywords)

    def _build(self, lr_schedule: Schedule) -> None:
        self.actor = Actor(self.setup)
        inputs = self.actor.context.in_features
        self.critic = nn.Sequential(
            nn.Linear(inputs, CRITIC), nn.ReLU(), nn.Linear(CRITIC, CRITIC), nn.ReLU(), nn.Linear(CRITIC, 1)
        )
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def standardise(self, observations: Array, masks: Array) -> None:
        """Fixes the inputs' scaling from a sample of positions."""
        layout, moves = self.setup.layout, legal_moves_with_facts(self.setup, observations, masks)
        facts_scale = 1 / np.maximum(moves.facts.std(axis=0), np.maximum(np.ptp(moves.facts, axis=0) / 4, 0.1))
        values = {
            "facts_mean": moves.facts.mean(axis=0),
            "facts_scale": facts_scale,
            "summary_mean": np.concatenate([observations.mean(axis=0), moves.largest.mean(axis=0)]),
            "summary_scale": np.concatenate(
                [1 / np.sqrt(layout.high.astype(float) - layout.low).clip(min=1) ** 1.5, facts_scale]
            ),
        }
        for name, value in values.items():
            self.actor.get_buffer(name).copy_(torch.as_tensor(value))

    def split(self, inputs: Tensor) -> tuple[Array, Array]:
        """The observations and the masks in what `WithMasks` gives."""
        joined = inputs.cpu().numpy()
        return joined[:, : self.setup.layout.size], joined[:, self.setup.layout.size :]

    def log_probs_and_values(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probability of every action, and the position's value."""
        observations, masks = self.split(inputs)
        moves = legal_moves_with_facts(self.setup, observations, masks)
        summary = np.concatenate([observations, moves.largest], axis=1, dtype=np.float32)
        seen, rows, actions, facts = (torch.as_tensor(part, device=self.device) for part in (summary, *moves[:3]))
        seen = (seen - self.actor.summary_mean) * self.actor.summary_scale
        logits = torch.full(masks.shape, ILLEGAL, device=self.device)
        logits = logits.index_put((rows, actions), self.actor(seen, rows, actions, facts))
        return logits.log_softmax(1), self.critic(seen)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self.log_probs_and_values(obs)
        actions = log_probs.argmax(1, keepdim=True) if deterministic else sample_actions(log_probs)
        return actions[:, 0], values, log_probs.gather(1, actions)[:, 0]

    def evaluate_actions(self, obs: Tensor, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self.log_probs_and_values(obs)
        return values, log_probs.gather(1, actions[:, None])[:, 0], -(log_probs.exp() * log_probs).sum(1)

    def predict_values(self, obs: Any) -> Tensor:
        return self.log_probs_and_values(obs)[1]
