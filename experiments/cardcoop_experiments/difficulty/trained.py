"""Trains a team for a base game and for each of its variants, and makes the cells in which they play.

Each training seed goes through these stages by itself:

    first -> early -> shared -> a copy for the base game, and one for each variant

The three shared stages train on a mix of games, with each variant in half of them. After each stage, trial games decide
where the dial goes next. The copies all get the same number of steps. One more team trains from scratch on the base
game alone, and so never meets a variant.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np

from cardcoop_env import Setup
from cardcoop_experiments.difficulty.tallies import tally
from cardcoop_experiments.plan.cells import Cell
from cardcoop_experiments.plan.conditions import TRAINED, TRAINED_EARLY, TRAINED_ON_BASE, TRAINING, Condition
from cardcoop_experiments.plan.dial_search import TRIAL_SEEDS, DialSearch
from cardcoop_experiments.plan.training import PLAYING_SHARE, Training
from cardcoop_experiments.runs.run import Run
from cardcoop_experiments.store.records import identity_of
from cardcoop_experiments.training.legs import Leg, Trained


class Stage(NamedTuple):
    name: str  # of the agent at its end
    time: float  # its share of a seed's CPU time
    schedule: tuple[float, float]  # the learner's curriculum ends at 0.5
    deals: float  # its share of the deals that the finished teams play
    is_evidence: bool = False


SHARED_STAGES = (
    Stage("trained-first", 0.2, (0.0, 0.5), 0.15),
    Stage(TRAINED_EARLY, 0.15, (0.5, 0.6), 0.5, is_evidence=True),
    Stage("trained-shared", 0.15, (0.6, 0.7), 0.15),
)
COPIES = Stage(TRAINED, 0.3, (0.7, 1.0), 1.0, is_evidence=True)
BASE_ONLY = Stage(TRAINED_ON_BASE, 0.2, (0.0, 1.0), 0.5)
STAGES = (*SHARED_STAGES, COPIES, BASE_ONLY)
LONGEST_LEG = 120  # seconds, which is the most that a killed run loses on a worker
TRIAL_GAMES, FEWEST_GAMES, MOST_GAMES = 150, 300, 20_000
# The win rates at which the dial is aimed, given that the teams go on learning. An eased game is kept as hard as will
# do, since a variant may matter much less in an easy one.
TIGHTENED, EASED = 0.45, 0.2
AS_IT_STANDS = 0.5  # the share of the deals that are also played there, if the game was eased


@dataclass
class Teams:
    """One `Training` as it goes on."""

    training: Training
    setting: dict[str, int] = field(default_factory=dict)  # of the dial, if it has been turned
    was_eased: bool = False
    by_stage: dict[Stage, list[list[Trained]]] = field(default_factory=dict)  # then by mix, and by seed
    mean_steps: float = 0.0  # of a game, in the latest trial

    @property
    def setups(self) -> list[Setup]:
        return self.training.setups(self.setting)

    @property
    def steps_a_second(self) -> float:
        (shared,) = self.by_stage[SHARED_STAGES[-1]]
        return sum(team.steps for team in shared) / sum(team.cpu_seconds for team in shared)

    def mixes(self, stage: Stage) -> list[list[Setup]]:
        """What each of a seed's teams trains on."""
        if stage == COPIES:
            return [[setup] for setup in self.setups]
        return [self.setups[:1] if stage == BASE_ONLY else self.training.balanced_mix(self.setting)]

    def seconds(self, stage: Stage) -> float:
        return 60 * self.training.minutes * stage.time / (len(self.setups) if stage == COPIES else 1)

    def policies(self, stage: Stage, index: int = 0) -> tuple[bytes, ...]:
        """Those that play the setup of this index, one for each seed."""
        return tuple(team.policy for team in self.by_stage[stage][index if stage == COPIES else 0])

    def affordable_games(self, cells: float) -> int:
        """The deals for each of so many cells, unless the user has named a number."""
        training = self.training
        steps = PLAYING_SHARE * 60 * training.minutes * len(training.seeds) * self.steps_a_second
        return training.games or int(np.clip(round(steps / self.mean_steps / cells, -2), FEWEST_GAMES, MOST_GAMES))

    def cells(self, stage: Stage, games: int, setting: Mapping[str, int]) -> Iterator[Cell]:
        """The base game's, and then each variant's."""
        training, team, (base_setup, *setups) = self.training, (stage.name,), self.training.setups(setting)
        condition = Condition(
            stage.name,
            {**training.options, **setting},
            {TRAINING: stage.name, **training.options, **setting},
            is_sketch=not stage.is_evidence,
            steps_trained=round(np.mean([one.steps for one in self.by_stage[stage][0]])),
        )
        yield (base := Cell(base_setup, team, games, condition=condition, policies=self.policies(stage)))
        most = training.max_games if stage.is_evidence else 0
        for index, (change, setup) in enumerate(zip(training.changes, setups, strict=True), 1):
            yield Cell(setup, team, games, base, change, condition, most, policies=self.policies(stage, index))

    def all_cells(self) -> Iterator[Cell]:
        """A game that was eased is played as it stands too, where its measure may show what its wins cannot."""
        shares = [(stage, stage.deals, self.setting) for stage in self.by_stage]
        if self.was_eased and self.training.spec.measure.better:
            shares.insert(len(SHARED_STAGES) + 1, (COPIES, AS_IT_STANDS, {}))
        games = self.affordable_games(len(self.setups) * sum(share for _, share, _ in shares))
        for stage, share, setting in shares:
            yield from self.cells(stage, ceil(games * share), setting)


def train_teams(run: Run, with_base_only: bool = True) -> list[Teams]:
    """Carries out the trainings of the run's plan, all together, so that the workers have enough to do."""
    tables = [Teams(training) for training in run.plan.trainings]
    minutes = ceil(sum(training.cpu_minutes + 1 for training in run.plan.trainings))  # one more each, for compiling
    print(f"Training teams and playing them takes about {minutes:,} CPU-minutes; --train sets this.", file=sys.stderr)
    for stage in SHARED_STAGES:
        _train(run, tables, [stage])
        for teams in tables:
            _turn_dial(run, teams, stage)
    has_variants = any(teams.training.changes for teams in tables)
    _train(run, tables, [COPIES, BASE_ONLY] if with_base_only and has_variants else [COPIES])
    return tables


def _train(run: Run, tables: Sequence[Teams], stages: Sequence[Stage]) -> None:
    lines = [(teams, stage) for teams in tables for stage in stages]
    for teams, stage in lines:
        latest = [Trained()] * len(teams.training.seeds)
        if stage not in (SHARED_STAGES[0], BASE_ONLY):
            (latest,) = teams.by_stage[STAGES[STAGES.index(stage) - 1]]
        teams.by_stage[stage] = [list(latest) for _ in teams.mixes(stage)]
    parts = max(ceil(teams.seconds(stage) / LONGEST_LEG) for teams, stage in lines)
    for part in range(parts):
        places = [
            (_leg(run, teams, stage, (part, parts), mix, seed, by_seed[index]), by_seed, index)
            for teams, stage in lines
            for mix, by_seed in zip(teams.mixes(stage), teams.by_stage[stage], strict=True)
            for index, seed in enumerate(teams.training.seeds)
        ]
        contents = run.train([leg for leg, _, _ in places], f"Training {stages[0].name}")
        for (_, by_seed, index), content in zip(places, contents, strict=True):
            by_seed[index] = Trained.unpacked(content)


def _leg(
    run: Run, teams: Teams, stage: Stage, part: tuple[int, int], mix: list[Setup], seed: int, start: Trained
) -> Leg:
    (index, parts), training = part, teams.training
    first, last = np.linspace(*stage.schedule, parts + 1)[index : index + 2].tolist()
    seconds = teams.seconds(stage) / parts
    steps = ceil(seconds * teams.steps_a_second) if stage == COPIES else 0
    trained_on = [[setup.spec.full_name, setup.keywords] for setup in mix]
    name = identity_of(
        run.identity, run.plan.trainings.index(training), stage.name, index, trained_on, seed, start.steps
    )
    return Leg(name, mix, seed, training.minutes, (first, last), seconds, steps, start)


def _turn_dial(run: Run, teams: Teams, stage: Stage) -> None:
    training, dial = teams.training, teams.training.spec.dial
    values, rate = training.dial_values(), partial(_trial_rate, run, teams, stage)
    if not dial or not values:
        rate({})  # only to set `mean_steps`
        return
    search = DialSearch(values, lambda value: rate({dial.option: value}))
    usual = training.setups({})[0].options[dial.option]
    is_too_hard = search.rate(usual) < TIGHTENED
    if training.target is None:
        value = search.unsaturated(usual, EASED if is_too_hard else TIGHTENED)
    else:
        value = search.nearest(training.target)
    teams.setting = {} if value == usual else {dial.option: value}
    teams.was_eased = is_too_hard and value != usual
    rate(teams.setting)  # so that `mean_steps` is that of the chosen setting


def _trial_rate(run: Run, teams: Teams, stage: Stage, setting: dict[str, int]) -> float:
    """The win rate in the base game. It also sets `teams.mean_steps`."""
    base = teams.training.setups(setting)[0]
    run.play([trial := Cell(base, (stage.name,), TRIAL_GAMES, seed_offset=TRIAL_SEEDS, policies=teams.policies(stage))])
    counted = tally(trial, run.outcomes(trial))
    teams.mean_steps = counted.steps / TRIAL_GAMES
    return counted.wins / TRIAL_GAMES
