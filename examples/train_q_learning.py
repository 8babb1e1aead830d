"""cardcoop's network under a loss of one's own: Q-learning in self-play, on each step of a batch as it comes."""

import numpy as np
import torch
from scoring import arguments, report_team

import cardcoop_env as cc
from cardcoop_agents.networks.module import SymmetricNetwork

GAMES, DISCOUNT, EXPLORATION = 256, 0.98, 0.05

given = arguments(__doc__, steps=2000 * GAMES)
batch = cc.make_batch(given.task, GAMES, seed=given.seed, reward="shaped")
network = SymmetricNetwork(batch.setup)
optimiser = torch.optim.Adam(network.parameters(), lr=2e-3, fused=True)

step, steps = batch.reset(), 0
while steps < given.steps:
    values = network(step.observation, step.action_mask)
    actions = np.where(np.random.random(GAMES) < EXPLORATION, batch.random_actions(), values.argmax(1).numpy())
    step, steps = batch.step(actions), steps + GAMES
    with torch.no_grad():  # the seats share one reward, so the next mover's value is the team's
        later = network(step.observation, step.action_mask).amax(1) * torch.as_tensor(step.outcome == 0)
    targets = torch.as_tensor(step.reward[:, 0]) + DISCOUNT * later
    optimiser.zero_grad()
    torch.nn.functional.mse_loss(values[np.arange(GAMES), actions], targets).backward()
    optimiser.step()


class Greedy:
    def __init__(self, setup: cc.Setup, seed: int) -> None:
        network.eval()

    @torch.no_grad()
    def act(self, turn) -> np.ndarray:
        return network(turn.observation, turn.action_mask).argmax(1).numpy()


report_team(given, steps, Greedy)
