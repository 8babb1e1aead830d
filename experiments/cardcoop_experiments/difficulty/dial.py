"""Which variants and settings give an agent a chosen win rate. Each is found on some deals and confirmed on others."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from cardcoop_agents.lookup import BuiltIn
from cardcoop_agents.teams import script_of
from cardcoop_env import GameSpec, Setup
from cardcoop_experiments.difficulty.tables import result_row
from cardcoop_experiments.difficulty.tallies import tally
from cardcoop_experiments.plan import benchmark_plan, require_winnable
from cardcoop_experiments.plan.cells import Cell, Plan
from cardcoop_experiments.plan.conditions import Condition, base_teams
from cardcoop_experiments.plan.dial_search import TRIAL_GAMES, TRIAL_SEEDS, DialSearch, playable_settings
from cardcoop_experiments.plan.training import USUAL_MINUTES, by_search, obstacle
from cardcoop_experiments.runs.run import Run, RunOptions, carry_out
from cardcoop_experiments.store.folder import Output
from cardcoop_experiments.store.records import Record
from cardcoop_experiments.store.sheets import as_csv, read_csv

_SETTING = ("game", "players", "variant", "options", "agent")
COLUMNS = (*_SETTING, "win_rate", "ci_low", "ci_high", "invalid_replies", "games")
CONFIRMING_GAMES = 10_000
CELLS_PER_DIAL = 3  # two confirm it, and the trials take about as many deals as one


@dataclass
class DialPlan(Plan):
    """Its cells are all that could be confirmed. The search picks two from each of the `dials`."""

    target: float = 0.5
    dials: list[list[Cell]] = field(default_factory=list)  # each variant's settings, from easiest to hardest

    def identity_parts(self) -> list[object]:
        return [*super().identity_parts(), self.target]


def dial_plan(
    game: str | GameSpec,
    target: float,
    agent: str | None = None,
    players: int | None = None,
    variants: Sequence[str] = (),
    num_games: int | None = None,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    train_minutes: float | None = None,
) -> DialPlan:
    """Plans to find the settings that give an agent a chosen win rate, for `run_dial`.

    For each variant, it looks for the values of the game's dial on either side of the target.

    Args:
        game: A name or a spec.
        target: The win rate, from 0 to 1.
        agent: An agent's name. The default is the game's scripted team or, without one, teams that the run trains.
        players: The player count. The default is the game's own.
        variants: As for `benchmark_plan`.
        num_games: The number of fresh deals on which each value found is confirmed. The default is 10,000, or for
            trained teams what their time allows.
        seed: The seed of the deals.
        options: Options for the base game and the variants alike.
        train_minutes: As for `benchmark_plan`, to use trained teams in any game.
    """
    spec = require_winnable(game)
    if not 0 <= target <= 1:
        raise ValueError(f"the target is a win rate from 0 to 1, such as 0.5, not {target:g}")
    if agent and train_minutes is not None:
        raise ValueError("the dial is set for one agent; give --agent or --train, and not both")
    count, has_team = players or spec.default_players, agent or script_of(spec.name)
    planned = partial(benchmark_plan, [spec], [count], variants, seed=seed, options=options)
    changes = [] if has_team else [cell.change for cell in planned([BuiltIn("random")], 1).cells if cell.change]
    if train_minutes is not None or not (has_team or obstacle(spec, changes)):
        plan = planned(num_games=num_games, train_minutes=USUAL_MINUTES if train_minutes is None else train_minutes)
        return DialPlan(
            seed, plan.cells, trainings=[replace(one, target=target) for one in plan.trainings], target=target
        )
    team = Condition(agent) if agent else base_teams(spec, count)[-1]
    notes = [] if has_team else [by_search(spec, changes)]
    dials = list(map(_along_dial, planned([team.agent], team.games(num_games or CONFIRMING_GAMES)).cells))
    return DialPlan(seed, [cell for cells in dials for cell in cells], notes, target=target, dials=dials)


def _along_dial(cell: Cell) -> list[Cell]:
    spec, players, given = cell.setup.spec, cell.setup.players, dict(cell.condition.options if cell.condition else {})

    def setup_with(setting: Mapping[str, Any]) -> Setup:
        options = {**given, **setting}
        return cell.change.applied(spec, players, options) if cell.change else Setup(spec, players, **options)

    if not spec.dial or spec.dial.option in {*given, *(cell.change.sets(spec) if cell.change else ())}:
        return [replace(cell, base=None)]
    return [
        replace(cell, setup=setup, base=None, condition=Condition(cell.team[0], {**given, spec.dial.option: value}))
        for value, setup in playable_settings(spec.dial, setup_with).items()
    ] or [replace(cell, base=None)]


def _trained_dials(run: Run) -> Iterator[list[Cell]]:
    """Each variant's own teams, which play at every value of the dial."""
    from cardcoop_experiments.difficulty.trained import COPIES, train_teams  # which needs torch

    for teams in train_teams(run, with_base_only=False):
        for cell in teams.cells(COPIES, teams.affordable_games(CELLS_PER_DIAL * len(teams.setups)), teams.setting):
            yield _along_dial(replace(cell, condition=Condition(cell.agent, teams.training.options)))


def _trial_rate(run: Run, dial: Sequence[Cell], place: int) -> float:
    games = dial[place].games
    trial = replace(dial[place], games=min(max(games // 5, min(games, 200)), TRIAL_GAMES), seed_offset=TRIAL_SEEDS)
    run.play([trial])
    return tally(trial, run.outcomes(trial)).wins / trial.games


def run_dial(plan: DialPlan, folder: str | Path, options: RunOptions | None = None) -> list[Record]:
    """Plays a plan from `dial_plan`, writes `dial.csv`, and returns its rows, nearest to the target first."""

    def output_of(run: Run) -> Output:
        cells = [
            dial[place]
            for dial in (_trained_dials(run) if plan.trainings else plan.dials)
            for place in DialSearch(range(len(dial)), partial(_trial_rate, run, dial)).around(plan.target)
        ]
        run.play(cells)
        rows = [result_row(cell, tally(cell, run.outcomes(cell))) for cell in cells]
        rows.sort(key=lambda row: abs(row["win_rate"] - plan.target))
        return {"dial.csv": as_csv([{name: row[name] for name in COLUMNS} for row in rows])}

    folder = Path(folder).expanduser()
    carry_out(plan, folder, options or RunOptions(), output_of)
    return read_csv(folder / "dial.csv")
