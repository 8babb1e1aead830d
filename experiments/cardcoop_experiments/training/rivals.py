"""Self-play that seeks conventions unlike those of some rivals, after CoMeDi (arXiv 2310.15414).

In some games the learner has one seat among a rival's, and is rewarded for losing them. That alone would teach it to
spot a stranger and then spoil the game. So in its self-play a rival now and then makes one move, and it must still win.
The run ends on such self-play alone, in which a convention survives only if it helps to win.
"""

import numpy as np
import torch
from torch import Tensor, nn

from cardcoop_agents import make_agent
from cardcoop_agents.networks.symmetric import Decisions
from cardcoop_env import Array, Setup
from cardcoop_env.engine import Seating
from cardcoop_experiments.training.lookahead import LookaheadLearner
from cardcoop_experiments.training.ppo_loss import Choices
from cardcoop_experiments.training.symmetric import Inputs, SymmetricLearner, Transition

CROSS_PLAY_GAMES = 3 / 8  # of the batch
CROSS_PLAY_UNTIL = 0.75  # the share of the run
INTRUSIONS = 0.03  # the share of the moves in self-play that a rival makes

# Who makes a move, and how much its advantage counts.
ALONE, INTRUDER, GUEST, HOST = range(4)
CREDIT = np.array([1, 0, -1, 0], np.float32)


class RivalledLearner(SymmetricLearner):
    def _make_networks(self, setup: Setup) -> nn.Module:
        networks, self._slots = super()._make_networks(setup), np.arange(self.recipe.games)
        rivals = [make_agent(name, setup) for name in self.recipe.rivals]
        rival_at = np.repeat(self._slots[:, None] % len(rivals), setup.players, axis=1)
        self._rivals = Seating(setup, rivals, rival_at, self._slots, torch.initial_seed())
        self._roles = nn.Embedding(len(CREDIT), self._team.summary_size)
        self._roles.weight.data *= 0.3
        networks.add_module("roles", self._roles)
        return networks

    def _observe(self, memories: Tensor) -> Inputs:
        inputs, games = super()._observe(memories), self.recipe.games
        in_self_play = np.where(torch.rand(games).numpy() < INTRUSIONS, INTRUDER, ALONE)
        own_seats = self.batch.deal_numbers % self.recipe.players
        in_cross_play = np.where(inputs.seats == own_seats, GUEST, HOST)
        crossing = CROSS_PLAY_GAMES * games * (self.num_timesteps < CROSS_PLAY_UNTIL * self.recipe.steps)
        return inputs._replace(roles=np.where(self._slots < crossing, in_cross_play, in_self_play))

    def _values(self, summaries: Tensor, inputs: Inputs) -> Tensor:
        """Only the critic is told who plays. To the policy, all games look alike."""
        return super()._values(summaries + self._roles(torch.as_tensor(inputs.roles, device=self._device)), inputs)

    def _actions(self, decisions: Decisions, choices: Choices) -> Array:
        actions, rows = super()._actions(decisions, choices), np.flatnonzero(CREDIT[self._inputs.roles] == 0)
        if len(rows):
            actions[rows] = self._rivals.decide(self.batch.records(rows), rows)
        return actions

    def _credited(self, rollout: list[Transition], advantages: Array) -> Array:
        credited: Array = advantages * CREDIT[np.stack([step.inputs.roles for step in rollout])]
        return credited


class RivalledLookaheadLearner(RivalledLearner, LookaheadLearner):
    learns_beliefs = False  # a rival's moves would mislead them
