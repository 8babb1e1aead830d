"""Single-agent search over a torch policy: one seat plans, and its partner plays the policy as it is.

python examples/search_over_policy.py [GAMES]
"""

import sys

import numpy as np

import cardcoop_env as cc
from cardcoop_agents import make_agent
from cardcoop_experiments import evaluate, statistics

MOVES, SAMPLES = 3, 24
LEAD = 0.1  # the gain in win rate for which the policy's own move is given up


class Searcher:
    imagines = True  # so that each turn comes with games that fit what its mover knows

    def __init__(self, setup, seed):
        self.setup, self.policy = setup, make_agent("selfplay", setup)
        self.random = np.random.default_rng(seed)

    def act(self, turn):
        decisions = np.arange(len(turn.seat))
        # The policy's best moves. Where fewer are legal, its favourite fills the list.
        moves = np.argsort(-self.policy.score_moves(turn), axis=1)[:, :MOVES]
        moves = np.where(turn.action_mask[decisions[:, None], moves], moves, moves[:, :1])

        # Each move is played out on the same samples, so that luck cancels between them.
        samples = cc.imagine(self.setup, turn, SAMPLES, seed=int(self.random.integers(2**32)))
        games = samples.take(np.repeat(np.arange(samples.num_envs), MOVES))
        first = np.repeat(moves, SAMPLES, axis=0).ravel()
        won = games.play_out(self.policy, first=first).won

        win_rates = won.reshape(-1, SAMPLES, MOVES).mean(axis=1)
        win_rates[:, 0] += LEAD
        return moves[decisions, win_rates.argmax(axis=1)]


if __name__ == "__main__":
    setup, games = cc.Setup("rummy_4x4"), int(sys.argv[1]) if sys.argv[1:] else 400
    alone, searching = (evaluate(setup, [first, "selfplay"], games).won for first in ("selfplay", Searcher))
    gain = statistics.paired_difference(int((searching & ~alone).sum()), int((alone & ~searching).sum()), games)
    print(f"The policy wins {alone.mean():.1%}, and with search in one seat {searching.mean():.1%}.")
    print(f"That is {gain.value:+.1%}, with a 95% interval of {gain.low:+.1%} to {gain.high:+.1%}.")
