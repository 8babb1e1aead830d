"""How much worse some teams play together than by themselves, and whether one of them spoils mixed games."""

from collections.abc import Sequence
from functools import partial
from itertools import permutations
from math import ceil

import numpy as np

from cardcoop_agents import Turn, make_agent
from cardcoop_env import Array, Setup
from cardcoop_experiments.evaluation import Team, evaluate, in_each_seat
from cardcoop_experiments.statistics import Moments
from cardcoop_experiments.store.records import Record, as_columns
from cardcoop_experiments.suite.protocol import is_compared_by_measure, results_of


class Takeover:
    """Two agents open each game together, and one of them then takes every seat. Neither may have a memory.

    An opening has at least one round, and at most `longest` moves. A slot has the same one whoever finishes.
    """

    def __init__(self, setup: Setup, seed: int, pair: Sequence[str], finisher: int, longest: int) -> None:
        self._agents, self._finisher = [make_agent(name, setup, seed) for name in pair], finisher
        self.imagines = any(getattr(agent, "imagines", False) for agent in self._agents)
        self._players, self._lengths = setup.players, max(longest - setup.players + 1, 1)
        self._moves = np.zeros(0, int)

    def act(self, turn: Turn) -> Array:
        self._moves = np.pad(self._moves, (0, max(turn.slot.max() + 1 - len(self._moves), 0)))
        self._moves[turn.slot[turn.first]] = 0
        rest, guest = np.divmod(turn.slot, 2)
        rest, guests_seat = np.divmod(rest, self._players)
        is_opening = self._moves[turn.slot] < self._players + rest % self._lengths
        movers = np.where(is_opening, np.where(turn.seat == guests_seat, guest, 1 - guest), self._finisher)
        self._moves[turn.slot] += 1
        actions = np.empty(len(movers), int)
        for mover in np.unique(movers):
            rows = movers == mover
            actions[rows] = self._agents[mover].act(Turn._make(part if part is None else part[rows] for part in turn))
        return actions


def _columns(name: str, by_deal: Array) -> Record:
    return as_columns((name, f"{name}_ci_low", f"{name}_ci_high"), Moments().add(by_deal).mean())


def gap_row(setup: Setup, teams: Sequence[str], games: int, seed: int = 0) -> Record:
    """The first team must never have met a stranger, since the others' conduct is compared with its own.

    The columns are win rates or, in Hanabi, scores:
        alone, weakest: The mean and the lowest of the teams by themselves.
        mixed: The mean with one team in one seat and another in the rest.
        gap: `alone` minus `mixed`.
        first_loses, others_lose: How much worse a team ends a game that the first team and another opened together.
        spoiled: `others_lose` minus `first_loses`.
    """

    def results(team: Team) -> Array:
        return results_of(setup, evaluate(setup, team, games, seed))

    by_themselves = [evaluate(setup, team, games, seed) for team in teams]
    alone = np.array([results_of(setup, outcomes) for outcomes in by_themselves])
    seatings = {seating for pair in permutations(teams, 2) for seating in in_each_seat(*pair, setup.players)}
    mixed = np.mean(list(map(results, sorted(seatings))), axis=0)
    takeover = partial(Takeover, longest=ceil(by_themselves[0].steps.mean() / 3))
    by_first, by_others = (
        np.mean([results(partial(takeover, pair=(teams[0], other), finisher=finisher)) for other in teams[1:]], axis=0)
        for finisher in (0, 1)
    )
    first_loses, others_lose = alone[0] - by_first, alone[1:].mean(axis=0) - by_others
    return {
        "task": setup.spec.full_name,
        "quantity": setup.spec.measure.name if is_compared_by_measure(setup) else "win_rate",
        "teams": len(teams),
        "games": games,
        "alone": float(alone.mean()),
        "weakest": float(alone.mean(axis=1).min()),
        "mixed": float(mixed.mean()),
        **_columns("gap", alone.mean(axis=0) - mixed),
        "first_loses": float(first_loses.mean()),
        "others_lose": float(others_lose.mean()),
        **_columns("spoiled", others_lose - first_loses),
    }
