"""What the training examples share: their arguments, and the comparison with random play."""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch

import cardcoop_env as cc
from cardcoop_agents import AgentFactory
from cardcoop_experiments.evaluation import evaluate

Logits = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]  # from encoded observations and boolean masks


def arguments(description: str | None, steps: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("task", nargs="?", default="splitting_stacks-easy", help="a cooperative game or task")
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--games", type=int, default=2000, help="to score the policy on")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    try:
        if cc.spec(given.task).kind != "cooperative":
            raise ValueError(f"{given.task} is not a cooperative game")
        if min(given.steps, given.games) < 1 or given.seed < 0:
            raise ValueError("--steps and --games must be 1 or more, and --seed 0 or more")
    except ValueError as error:
        parser.error(str(error))
    torch.set_num_threads(1)
    torch.manual_seed(given.seed)
    np.random.seed(given.seed)
    given.started = time.process_time()
    return given


class Trained:
    """A network as one of cardcoop's agents. It draws its moves, so untrained it would do as random play does."""

    def __init__(self, logits: Logits, setup: cc.Setup, seed: int) -> None:
        self.logits, self.setup, self.generator = logits, setup, torch.Generator().manual_seed(seed)

    @torch.no_grad()
    def act(self, turn) -> np.ndarray:
        mask = torch.tensor(turn.action_mask, dtype=torch.bool)
        logits = self.logits(torch.from_numpy(self.setup.encode(turn.observation)), mask)
        chances = logits.masked_fill(~mask, -torch.inf).softmax(dim=1)
        return torch.multinomial(chances, 1, generator=self.generator)[:, 0].numpy()


def report(given: argparse.Namespace, steps: int, logits: Logits) -> None:
    report_team(given, steps, partial(Trained, logits))


def report_team(given: argparse.Namespace, steps: int, trained: AgentFactory) -> None:
    """Plays the trained agent in every seat, and then random players, on deals that training did not use."""
    seconds = time.process_time() - given.started
    print(f"{steps:,} steps in {seconds:.0f} CPU-seconds: {steps / seconds:,.0f} a second")
    for name, team in ("trained", trained), ("random", "random"):
        outcomes = evaluate(cc.Setup(given.task), team, given.games, seed=given.seed + 1_000)
        print(f"{name}: wins {outcomes.win_rate:.1%} of {given.games:,} games")
