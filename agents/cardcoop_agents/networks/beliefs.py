"""Learned beliefs: how likely each sample of the hidden cards is, given how the team plays.

Uniform samples ignore what a partner's moves imply. `Beliefs` is trained to pick the true game out from among samples
of it, so its score for a sample estimates the logarithm of the weight that the sample should have. The score has two
terms, and the mover's own view decides what each of them rewards:

- where the sample has each card, and what the other seats see in it, as the critic reads them;
- which of the mover's moves would gain in it. After a hint in Hanabi, this favours samples in which the card plays.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

from cardcoop_agents.networks.critic import Critic
from cardcoop_agents.networks.layers import position_of_each_move
from cardcoop_agents.networks.symmetric import Decisions, Embedded
from cardcoop_agents.networks.trials import worth_rule
from cardcoop_env import Array, GameSpec, Setup
from cardcoop_env.authoring import members
from cardcoop_env.engine import states_of
from cardcoop_env.kernels import driver, drivers_for

WIDTH = 32


@cache
def _driver_for(spec: GameSpec) -> Callable[..., None]:
    play, words, worth = drivers_for(spec).apply_move, drivers_for(spec).mask_words, worth_rule(spec)

    @driver(spec.checked)
    def find_signs(games: Array, trial: Array, signs: Array) -> None:
        """Writes 1 for each legal action that raises the mover's worth, and -1 for each that lowers it."""
        for row in range(len(games)):
            seat, before = games[row].seat, worth(games[row], games[row].seat)
            for word in range(words):
                for bit in members(games[row].legal[word]):
                    trial[0] = games[row]
                    play(trial[0], 64 * word + bit)
                    signs[row, 64 * word + bit] = np.sign(worth(trial[0], seat) - before)

    return find_signs


class Beliefs(nn.Module):
    def __init__(self, setup: Setup, position_size: int, move_size: int) -> None:
        super().__init__()
        self._setup, self.places = setup, Critic(setup, position_size, WIDTH)
        self.move, self.position = nn.Linear(move_size, WIDTH), nn.Linear(position_size, WIDTH)
        self.gain = nn.Linear(WIDTH, 1)
        self.gain.weight.data *= 0.1

    def forward(self, decisions: Decisions, embedded: Embedded, samples: Array) -> Tensor:
        """A score for each decision and sample. `samples` has equally many games for each decision, in their order."""
        positions, moves, count = embedded.positions.detach(), embedded.moves.detach(), len(decisions.starts) - 1
        critic_inputs = self.places.extract(states_of(self._setup, samples), samples["seat"].copy())
        by_places = self.places(positions.repeat_interleave(len(samples) // count, 0), critic_inputs)

        signs = np.zeros((count, len(samples) // count, self._setup.num_actions), np.int8)
        _driver_for(self._setup.spec)(samples, np.empty(1, samples.dtype), signs.reshape(len(samples), -1))
        rows = position_of_each_move(decisions.starts)
        own_signs = torch.as_tensor(signs[rows, :, decisions.actions], device=moves.device)
        own_rows = torch.as_tensor(rows, device=moves.device)
        tilts = self.gain((self.move(moves) + self.position(positions)[own_rows]).relu())
        scores: Tensor = by_places.view(count, -1).index_add(0, own_rows, tilts * own_signs)
        return scores
