"""Which variants and settings give an agent a chosen win rate. Each is found on some deals and confirmed on others."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cardcoop_env import Setup
from cardcoop_env.core.spec import GameSpec
from cardcoop_experiments.difficulty.conditions import Condition, base_teams
from cardcoop_experiments.difficulty.settings import TRIAL_GAMES, DialSearch
from cardcoop_experiments.difficulty.tables import result_row
from cardcoop_experiments.plan import Cell, Plan, benchmark_plan, require_winnable
from cardcoop_experiments.reports.sheets import Record, as_csv, read_csv
from cardcoop_experiments.runs.run import Manner, Output, Run, carry_out

COLUMNS = ("game", "players", "variant", "options", "agent", "win_rate", "ci_low", "ci_high")


def dial_plan(
    game: str | GameSpec,
    target: float,
    agent: str | None = None,
    players: int | None = None,
    variants: Sequence[str] = (),
    num_games: int = 10_000,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
) -> Plan:
    """For the base game and each variant, the two settings of the dial that lie either side of the target."""
    spec = require_winnable(game)
    if not 0 <= target <= 1:
        raise ValueError(f"the target is a win rate from 0 to 1, such as 0.5, not {target:g}")
    team = Condition(agent) if agent else base_teams(spec.name)[-1]
    count, games = players or spec.default_players, team.games(num_games)
    plan = Plan(seed, target=target)
    for cell in benchmark_plan([spec], [count], variants, [team.agent], games, seed, options).cells:
        for setting in _settings_to_try(cell, target, seed):
            setup = _setup_of(cell, setting)
            plan.cells.append(
                Cell(setup, cell.team, games, change=cell.change, condition=Condition(team.agent, setting))
            )
    return plan


def _setup_of(cell: Cell, setting: Mapping[str, Any]) -> Setup:
    spec, players = cell.setup.spec, cell.setup.players
    return cell.change.applied(spec, players, setting) if cell.change else Setup(spec, players, **setting)


def _settings_to_try(cell: Cell, target: float, seed: int) -> list[dict[str, Any]]:
    spec, given = cell.setup.spec, dict(cell.condition.options if cell.condition else {})
    dial = spec.dial
    if not dial or dial.option in {*given, *(cell.change.sets(spec) if cell.change else ())}:
        return [given]
    trials = min(max(cell.games // 5, min(cell.games, 200)), TRIAL_GAMES)
    search = DialSearch(
        lambda value: _setup_of(cell, {**given, dial.option: value}), dial.values, cell.team[0], seed, trials
    )
    return [{**given, dial.option: value} for value in search.around(target)]


def run_dial(plan: Plan, folder: str | Path, manner: Manner | None = None) -> list[Record]:
    """Writes `dial.csv`, nearest first, and returns its rows."""

    def output_of(run: Run) -> Output:
        rows = [result_row(cell, run.outcomes(cell)) for cell in plan.cells]
        rows.sort(key=lambda row: abs(row["win_rate"] - plan.target))
        return {"dial.csv": as_csv([{name: row[name] for name in COLUMNS} for row in rows])}

    folder = Path(folder).expanduser()
    carry_out(plan, folder, manner or Manner(), output_of)
    return read_csv(folder / "dial.csv")
