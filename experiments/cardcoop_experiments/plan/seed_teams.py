"""The teams of several training seeds as one agent, which shares the deals out among them."""

from collections.abc import Sequence

import numpy as np
import safetensors.numpy

from cardcoop_env import Array, Setup
from cardcoop_env.engine import Turn, imagined_games, own_actions, take_rows
from cardcoop_experiments.evaluation import BLOCK


def seed_of(deals: Array, players: int, seeds: int) -> Array:
    """Which team plays each deal. Each gets runs of `players` deals, so that it takes every seat of a contest."""
    return np.asarray(deals % BLOCK // players % seeds)


class SeedTeams:
    """`policies` are the stored weights of a lookahead network for each seed."""

    def __init__(self, setup: Setup, seed: int = 0, *, policies: Sequence[bytes]) -> None:
        from cardcoop_agents.networks.lookahead_policy import LookaheadAgent  # which needs torch

        self.setup, self.imagines = setup, True
        self._teams = [LookaheadAgent(setup, safetensors.numpy.load(policy)) for policy in policies]

    def act(self, turn: Turn) -> Array:
        games, actions = imagined_games(self.setup, turn), np.empty(len(turn.seat), np.int64)
        seeds = seed_of(turn.slot, self.setup.players, len(self._teams))
        for index in np.unique(seeds):
            rows = np.flatnonzero(seeds == index)
            actions[rows] = self._teams[index].logits(take_rows(games, rows)).argmax(axis=1)
        return own_actions(self.setup, games, actions)
