"""Search over a policy that has learned values and beliefs, as the lookahead network has.

It differs from the search over any agent in three ways. It tries only the moves that the policy finds plausible. It
draws its samples by the policy's beliefs. And it cuts each rollout short, and lets the critic judge the rest.

Many decisions then need few rollouts or none, so its budget is a mean: what they save goes to the doubtful ones.
"""

from functools import partial
from typing import Protocol, runtime_checkable

import numpy as np
from scipy.special import softmax

from cardcoop_agents.planning.halving import checked_budget
from cardcoop_agents.planning.rounds import Round, choose_moves
from cardcoop_env import Array, Setup
from cardcoop_env.declare.game import PLAYING
from cardcoop_env.engine import Turn, imagined_games, own_actions, resampled, scores_of, take_rows
from cardcoop_env.kernels import drivers_for

SHORTLIST, PLAUSIBLE = 4, 5.0  # the most candidates, and by how much a candidate's logit may trail the best
READINGS = 12  # the policy's inputs are sampled, so its logits are averaged over several readings
MOST_SAVED = 8  # no decision gets more than so many budgets
POOL = 128  # uniform samples for each decision, which the beliefs choose among
HORIZON = 8  # the moves of a rollout
LAMBDA = 0.9  # the weight of each longer return against the one before, as in TD(lambda)
CLEAR_GAIN, PER_LOGIT = 0.5, 0.15  # standard errors by which a move must beat the policy's own, and more as it trails


@runtime_checkable
class ValuingPolicy(Protocol):
    """Its values estimate the discounted sum of 1 for a win and `shaping` times each gain in progress."""

    shaping: float
    discount: float

    def logits(self, games: Array) -> Array: ...

    def logits_and_values(self, samples: Array) -> tuple[Array, Array]: ...

    def log_weights(self, games: Array, samples: Array) -> Array: ...


def _plausible_moves(logits: Array) -> list[int]:
    best = np.argsort(-logits, kind="stable")[:SHORTLIST]
    return [int(move) for move in best if logits[move] >= logits[best[0]] - PLAUSIBLE]


class ValueSearchAgent:
    """`budget` is the mean number of rollouts for a decision. A rollout that ends with the game counts for less."""

    imagines, has_memory = True, False

    def __init__(self, setup: Setup, seed: int, policy: ValuingPolicy, budget: int, uses_beliefs: bool = True) -> None:
        self.setup, self.budget, self._policy = setup, checked_budget(setup, budget), policy
        self._chance, self._uses_beliefs = np.random.default_rng(seed), uses_beliefs
        self._saved = 0.0  # rollouts that may still be played

    def act(self, turn: Turn) -> Array:
        games = imagined_games(self.setup, turn)
        logits = self._policy.logits(self._samples(games, READINGS)).reshape(len(games), READINGS, -1).mean(axis=1)
        candidates = list(map(_plausible_moves, logits))
        moves = np.array([own[0] for own in candidates])
        self._saved = min(self._saved + self.budget * len(games), MOST_SAVED * self.budget * len(games))
        if rows := [row for row, own in enumerate(candidates) if len(own) > 1]:
            play = partial(self._play, *self._beliefs(take_rows(games, np.array(rows))))
            share = int(np.clip(self._saved / len(rows), 1, MOST_SAVED * self.budget))
            clear_gains = CLEAR_GAIN + PER_LOGIT * (logits.max(axis=1, keepdims=True) - logits)[rows]
            moves[rows] = choose_moves([candidates[row] for row in rows], play, share, clear_gains)
        return own_actions(self.setup, games, moves)

    def _samples(self, games: Array, samples: int) -> Array:
        return resampled(self.setup, games, samples, int(self._chance.integers(2**62)))

    def _beliefs(self, games: Array) -> tuple[Array, Array]:
        """A pool of samples for each game, and their cumulative weights."""
        pool = self._samples(games, POOL)
        log_weights = self._policy.log_weights(games, pool) if self._uses_beliefs else np.zeros((len(games), POOL))
        return pool, softmax(log_weights, axis=1).cumsum(axis=1)

    def _play(self, pool: Array, cumulative: Array, asked: Round) -> Array:
        # A decision's samples are spread evenly over its weights, which is less noisy than drawing each by itself.
        counts, firsts = np.bincount(asked.rows), asked.rows.searchsorted(asked.rows)
        points = np.arange(len(asked.rows)) - firsts + self._chance.random(len(counts))[asked.rows]
        chosen = (cumulative[asked.rows, :-1] < (points / counts[asked.rows])[:, None]).sum(axis=1)
        samples = take_rows(pool, POOL * asked.rows + chosen)
        samples["stream"] = self._chance.integers(2**62, size=len(samples))  # copies of a sample draw other cards
        return np.concatenate([self._values(take_rows(samples, own), moves) for own, moves in asked.pieces()])

    def _values(self, games: Array, moves: Array) -> Array:
        """The lambda-return of each game's mover, when the policy plays on after these moves."""
        policy, rows, seats = self._policy, np.arange(len(games)), games["seat"].copy()
        progress = scores_of(self.setup, games)[0][rows, seats]
        # Each row's rewards so far, its estimate so far, and the weight that is left for longer returns.
        earned, estimates, left = np.zeros(len(games)), np.zeros(len(games)), np.ones(len(games))
        discount, length = 1.0, 0
        while len(rows):
            drivers_for(self.setup.spec).step(games, moves)
            self._saved -= len(rows) / HORIZON
            now = scores_of(self.setup, games)[0][np.arange(len(rows)), seats[rows]]
            won = games["winners"] >> seats[rows] & 1
            earned[rows] += discount * (won + policy.shaping * (now - progress[rows]))
            progress[rows], discount, length = now, discount * policy.discount, length + 1
            goes_on = games["outcome"] == PLAYING
            if not goes_on.any():
                break
            games, rows = take_rows(games, goes_on), rows[goes_on]

            logits, values = policy.logits_and_values(games)
            # In a competitive game, a value is of use only when the searching seat is to move.
            is_valued = (games["seat"] == seats[rows]) | (self.setup.spec.kind != "competitive")
            weights = left[rows] * is_valued * (1 - LAMBDA if length < HORIZON else 1)
            estimates[rows] += weights * (earned[rows] + discount * values)
            left[rows] -= weights
            goes_on = left[rows] > 0
            games, moves, rows = take_rows(games, goes_on), logits.argmax(axis=1)[goes_on], rows[goes_on]
        return estimates + left * earned
