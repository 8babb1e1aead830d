"""The conditions under which a label is judged when the user names none: skills, settings of the dial, and readings."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from cardcoop_agents.lookup import PREFIX, BuiltIn
from cardcoop_agents.planning.halving import DEFAULT_BUDGET
from cardcoop_agents.teams import script_of
from cardcoop_agents.teams.casual import default_skill, has_casual_team
from cardcoop_env import GameSpec, Setup, UnplayableError
from cardcoop_env.declare.fields import OPEN_HANDS
from cardcoop_env.games import BUILT_IN
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.plan.dial_search import TRIAL_GAMES, TRIAL_SEEDS, DialSearch, playable_settings
from cardcoop_experiments.pool import in_order

RANDOM, CASUAL, SCRIPTED, SEARCH = map(BuiltIn, ("random", "casual", "scripted", "search"))
TRAINED, TRAINED_EARLY, TRAINED_ON_BASE = "trained", "trained-early", "trained-on-base"
SKILL, AGENT, TRAINING, HALF = "skill", "agent", "training", "half"
SKETCHED_SKILLS = (0.2, 0.4, 0.6, 0.8)
SKETCHED_RATES = (0.8, 0.2)
SKETCH_SHARE = 10  # a sketch plays a tenth of the deals
SEARCH_STEPS, SEARCH_GAMES = 200_000_000, (50, 1000)  # of the simulator for one cell, and the bounds on its deals
TRIALS_PER_CELL = 5
CEILING = 0.9  # where the scripted team wins more, readings are tried with the dial at half


@dataclass(frozen=True)
class Condition:
    """`factors` tell it from a game's other conditions. A sketch is a point of a curve, and no evidence."""

    agent: str
    options: Mapping[str, Any] = field(default_factory=dict)
    factors: Mapping[str, Any] = field(default_factory=dict)
    is_sketch: bool = False
    most_games: int | None = None
    steps_trained: int = 0  # of a team that the run has trained

    @property
    def is_evidence(self) -> bool:
        """Random play is even over steps, not over moves, so its effects come from how moves are cut into steps."""
        return not self.is_sketch and self.agent.removeprefix(PREFIX) != RANDOM

    def games(self, asked: int) -> int:
        return min(max(asked // SKETCH_SHARE, 1) if self.is_sketch else asked, self.most_games or asked)


@cache
def _search_games(spec: GameSpec, players: int) -> int:
    """The deals that search can play in a cell in well under a minute. Its time grows with a game's length squared."""
    length = evaluate(Setup(spec, players), SEARCH, 4, TRIAL_SEEDS).steps.mean()
    return int(np.clip(round(SEARCH_STEPS / (DEFAULT_BUDGET * length**2 / 2), -1), *SEARCH_GAMES))


def base_teams(spec: GameSpec, players: int) -> list[Condition]:
    if not script_of(game := spec.name):
        return [Condition(RANDOM), Condition(SEARCH, most_games=_search_games(spec, players))]
    casual = [Condition(CASUAL, factors={SKILL: default_skill(game)})] if has_casual_team(game) else []
    return [Condition(RANDOM), *casual, Condition(SCRIPTED, factors={SKILL: 1.0})]


def _readings(spec: GameSpec, players: int) -> Iterator[dict[str, bool]]:
    """Each by itself, and then all readings of the rules together."""
    playable = {}
    for name, option in spec.options.items():
        with suppress(UnplayableError):
            if (
                option.reading
                and (name != OPEN_HANDS or players > 1)
                and Setup(spec, players, (), **{name: not option.default})
            ):
                playable[name] = not option.default
                yield {name: playable[name]}
    playable.pop(OPEN_HANDS, None)
    with suppress(UnplayableError):
        if len(playable) > 1 and Setup(spec, players, (), **playable):
            yield playable


def _search(spec: GameSpec, players: int, reading: Mapping[str, bool], seed: int) -> DialSearch:
    """For the game's best team."""
    assert spec.dial is not None
    team = base_teams(spec, players)[-1]
    games = team.most_games // TRIALS_PER_CELL if team.most_games else TRIAL_GAMES
    setups = playable_settings(spec.dial, lambda setting: Setup(spec, players, (), **reading, **setting))
    return DialSearch(
        list(setups), lambda value: evaluate(setups[value], team.agent, games, TRIAL_SEEDS + seed).win_rate
    )


def default_conditions_of(
    tables: Sequence[tuple[GameSpec, int, bool]], seed: int, workers: int
) -> list[list[Condition]]:
    """For each game, player count, and whether to add sketches. Most of the time goes into compiling."""
    if workers == 1 or len({spec for spec, *_ in tables}) < 3 or any(spec.name not in BUILT_IN for spec, *_ in tables):
        return [_default_conditions(*table, seed) for table in tables]
    named = [(spec.full_name, players, sketches) for spec, players, sketches in tables]
    return list(in_order(partial(_in_worker, seed), named, workers))


def _in_worker(seed: int, table: tuple[str, int, bool]) -> list[Condition]:
    game, players, sketches = table
    evaluate(setup := Setup(game, players), CASUAL, 1)  # compiled here once, and not by every worker that plays
    return _default_conditions(setup.spec, players, sketches, seed)


def _default_conditions(spec: GameSpec, players: int, sketches: bool, seed: int) -> list[Condition]:
    teams = base_teams(spec, players)
    if not script_of(spec.name):
        return [*teams, *_with_dial_turned(teams[-1], spec, players, seed)]
    conditions = [*teams, *(_sketched_skills(spec.name) if sketches else [])]
    readings = list(_readings(spec, players))
    if not spec.dial or not (search := _search(spec, players, {}, seed)).values:
        return [*conditions, *(Condition(SCRIPTED, one, {SKILL: 1.0, **one}) for one in readings)]
    dial = spec.dial.option
    usual, half = Setup(spec, players).options[dial], search.nearest(0.5)

    def factor(value: int) -> dict[str, Any]:
        return {dial: HALF if value == half else value}

    conditions = [Condition(one.agent, {}, {**one.factors, **factor(usual)}, one.is_sketch) for one in conditions]
    for value in dict.fromkeys([half, *(map(search.nearest, SKETCHED_RATES) if sketches else ())]):
        if value != usual:
            conditions.append(Condition(SCRIPTED, {dial: value}, {SKILL: 1.0, **factor(value)}, value != half))
    for reading in readings:
        if search.rate(usual) < CEILING:
            conditions.append(Condition(SCRIPTED, reading, {SKILL: 1.0, **factor(usual), **reading}))
        else:  # a reading moves the win rate too, so each has its own half
            options = {**reading, dial: _search(spec, players, reading, seed).nearest(0.5)}
            conditions.append(Condition(SCRIPTED, options, {SKILL: 1.0, dial: HALF, **reading}))
    return conditions


def _with_dial_turned(team: Condition, spec: GameSpec, players: int, seed: int) -> Iterator[Condition]:
    """If the team's win rate saturates as the game stands, and some value of the dial mends that."""
    if spec.dial and (search := _search(spec, players, {}, seed)).values:
        usual = Setup(spec, players).options[spec.dial.option]
        if (value := search.unsaturated(usual, 0.5)) != usual and search.is_telling(value):
            yield replace(team, options={spec.dial.option: value}, factors={spec.dial.option: HALF})


def _sketched_skills(game: str) -> list[Condition]:
    skills = [skill for skill in SKETCHED_SKILLS if has_casual_team(game) and abs(skill - default_skill(game)) > 0.05]
    return [Condition(BuiltIn(f"casual:{skill}"), factors={SKILL: skill}, is_sketch=True) for skill in skills]
