"""How a base game's measure and its length are spread, for the strongest team that played it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cardcoop_env import Array
from cardcoop_env.engine import Position
from cardcoop_env.present.story import new_match
from cardcoop_experiments.evaluation import BLOCK, Outcomes
from cardcoop_experiments.plan.cells import Cell
from cardcoop_experiments.runs.run import Run
from cardcoop_experiments.store.records import Record

MOST_GAMES = 16 * BLOCK  # whole blocks, so that it ends where a saved job does
MOST_STEPS = 100_000  # replayed for one cell, since a team may drag every game out to `max_steps`
LENGTH = "whole moves"
QUANTILES = {"least": 0, "p10": 0.1, "median": 0.5, "p90": 0.9, "most": 1}


class Spread(NamedTuple):
    cell: Cell
    quantity: str
    values: Array  # one for each game

    def row(self) -> Record:
        quantiles = np.quantile(self.values, list(QUANTILES.values()), method="inverted_cdf").tolist()
        return {
            "game": self.cell.setup.spec.full_name,
            "players": self.cell.setup.players,
            "agent": self.cell.agent,
            "options": self.cell.changed_options,
            "quantity": self.quantity,
            "games": len(self.values),
            "mean": float(self.values.mean()),
            **dict(zip(QUANTILES, quantiles, strict=True)),
        }


def spreads(run: Run, cells: Sequence[Cell], win_rates: Sequence[float]) -> Iterator[Spread]:
    """For each game and player count, from the base game's cell that `_rank` puts highest."""
    ranked = sorted(zip(cells, win_rates, strict=True), key=lambda pair: _rank(*pair))
    best = {(cell.setup.spec, cell.setup.players): cell for cell, _ in ranked if not cell.base}
    for table in dict.fromkeys((cell.setup.spec, cell.setup.players) for cell in cells):
        cell = best[table]
        outcomes, measure = _first_outcomes(run, cell), cell.setup.spec.measure
        if len(values := outcomes.measure[outcomes.won] if measure.wins_only else outcomes.measure):
            yield Spread(cell, measure.name, values.astype(float))
        yield Spread(cell, LENGTH, np.array(list(_lengths(run, cell))))


def _first_outcomes(run: Run, cell: Cell) -> Outcomes:
    """So that memory does not grow with the deals."""
    return Outcomes.joined(list(run.outcomes(cell.on_deals(min(cell.games, MOST_GAMES)))))


def _rank(cell: Cell, win_rate: float) -> tuple[bool, bool, float]:
    return bool(cell.condition and cell.condition.is_evidence), not cell.changed_options, win_rate


def _lengths(run: Run, cell: Cell) -> Iterator[int]:
    """Only a game's view says where a move goes on for another step, so the first games are replayed."""
    match, steps = new_match(cell.setup), 0
    for deal, actions in enumerate(run.first_games(cell)):
        match.reset_to(run.plan.seed, deal)
        moves = 0
        for action in actions.tolist():
            mover = match.agent_selection
            match.step(action)
            moves += match.over or match.agent_selection != mover or not _is_mid_move(match.position())
        yield moves
        if (steps := steps + len(actions)) > MOST_STEPS:
            return


def _is_mid_move(position: Position) -> bool:
    return bool(position.view(position.game.seat, with_moves=False).get("mid_move"))
