"""Which games the suite plays: each agent's training seeds, on each task and track."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import ceil
from typing import NamedTuple

import cardcoop_env as cc
from cardcoop_agents import make_agent
from cardcoop_agents.lookup import BuiltIn, unfinished_training
from cardcoop_env.arguments import checked_count
from cardcoop_experiments.evaluation import in_each_seat
from cardcoop_experiments.plan import require_winnable
from cardcoop_experiments.plan.cells import MAX_GAMES, Cell, Plan, require_few_cells
from cardcoop_experiments.plan.training import checked_seeds
from cardcoop_experiments.suite.protocol import (
    OTHER_SEEDS,
    PARTNERS,
    POOL_TASKS,
    PROTOCOL,
    RESPONSES,
    SELF_PLAY,
    TRACKS,
)


class Entry(NamedTuple):
    """One trained agent on one task, with one partner, in every seating."""

    agent: str
    track: str
    task: str
    seed: int | None
    partner: str


class Scale(NamedTuple):
    """The ends of the scale with one held-out partner."""

    random: list[Cell]
    best_response: list[Cell]


@dataclass
class SuitePlan(Plan):
    """A plan whose `entries` say which cells make up each row of `runs.csv`."""

    entries: dict[Entry, list[Cell]] = field(default_factory=dict)
    scales: dict[tuple[str, str], Scale] = field(default_factory=dict)  # by task and partner
    planners: set[str] = field(default_factory=set)  # the agents that are given games to simulate

    def identity_parts(self) -> list[object]:
        return [*super().identity_parts(), list(self.entries), PROTOCOL]


def _named(pattern: str, setup: cc.Setup, seed: int | None) -> str:
    """Fills in an agent's name. `str.format` would not do, since a path may hold other braces."""
    return pattern.replace("{task}", setup.spec.full_name).replace("{game}", setup.name).replace("{seed}", str(seed))


def _tasks_meant(name: str) -> list[str]:
    """A game with no tasks is its own task."""
    if name in ("easy", "hard"):
        return [task for task in cc.tasks() if task.endswith(f"-{name}")]
    if name == PARTNERS:
        if "hanabi" not in cc.games():
            raise ValueError(
                f"the track {PARTNERS} has tasks in Hanabi; in a clone of cardcoop, run: pip install ./examples/hanabi"
            )
        return list(POOL_TASKS)
    try:
        game = require_winnable(name)
    except ValueError as error:
        raise ValueError(f"unknown task {name!r}; give easy, hard, partners, a game or a task: {error}") from None
    return [game.task] if game.task else cc.tasks(game) or [game.name]


def chosen_tasks(names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(task for name in names for task in _tasks_meant(name))) or cc.tasks()


def _seatings(setup: cc.Setup, agent: str, partner: str, games: int) -> list[Cell]:
    return [Cell(setup, team, ceil(games / setup.players)) for team in in_each_seat(agent, partner, setup.players)]


def _entries(
    pattern: str, track: str, setup: cc.Setup, seeds: Sequence[int | None], games: int
) -> Iterator[tuple[Entry, list[Cell]]]:
    agents, task = {seed: _named(pattern, setup, seed) for seed in seeds}, setup.spec.full_name
    for (seed, agent), next_seed in zip(agents.items(), [*seeds[1:], seeds[0]], strict=True):
        if track == SELF_PLAY:
            yield Entry(pattern, track, task, seed, ""), [Cell(setup, (agent,), games)]
        elif track == PARTNERS and task in POOL_TASKS:
            for partner in RESPONSES:
                yield Entry(pattern, track, task, seed, partner), _seatings(setup, agent, partner, games)
        elif track == OTHER_SEEDS and len(seeds) > 1:
            other = agents[next_seed]
            yield Entry(pattern, track, task, seed, other), _seatings(setup, agent, other, games)


def _add_scales(plan: SuitePlan, setups: Sequence[cc.Setup], games: int) -> None:
    pooled = [setup for setup in setups if setup.spec.full_name in POOL_TASKS]
    for setup, (partner, response) in product(pooled, RESPONSES.items()):
        ends = (_seatings(setup, agent, partner, games) for agent in (BuiltIn("random"), response))
        plan.scales[setup.spec.full_name, partner] = scale = Scale(*ends)
        plan.cells += scale.random + scale.best_response
    if 0 < len(pooled) < len(POOL_TASKS):
        plan.notes.append(
            f"The track {PARTNERS} was played on {len(pooled)} of its {len(POOL_TASKS)} tasks; "
            f"--task {PARTNERS} plays all."
        )


def suite_plan(
    agents: Sequence[str],
    tasks: Sequence[str] = (),
    seeds: Sequence[int] = (),
    tracks: Sequence[str] = (),
    num_games: int = 1000,
    seed: int = 0,
) -> SuitePlan:
    """Plans to score agents on the standard tasks, for `run_suite`.

    Args:
        agents: Their names, in which `{task}`, `{game}` and `{seed}` stand for each task, its game and each training
            seed, as in "runs/{task}/{seed}".
        tasks: Tasks, games, "easy", "hard", or "partners" for the tasks of that track. A game may be your own. The
            default is the standard tasks or, if "partners" is the only track, its own.
        seeds: The training seeds. The default is 1, 2 and 3.
        tracks: Any of "self-play", "partners" (with held-out partners) and "other-seeds" (with the agent's next
            training seed). The default is all.
        num_games: The number of deals for each task.
        seed: The seed of the deals.
    """
    checked_count("games", num_games, MAX_GAMES)
    if not agents:
        raise ValueError("name one or more agents with --agent, such as scripted or 'runs/{task}/{seed}'")
    for unknown in set(tracks) - set(TRACKS):
        raise ValueError(f"there is no track {unknown!r}; choose from {', '.join(TRACKS)}")
    if seeds and not any("{seed}" in agent for agent in agents):
        raise ValueError("training seeds were given, and no agent's name has {seed} in it")
    seeds, tracks = checked_seeds(seeds), list(dict.fromkeys(tracks or TRACKS))
    tasks = tasks or ([PARTNERS] if tracks == [PARTNERS] else [])
    plan, setups = SuitePlan(seed), [cc.Setup(task) for task in chosen_tasks(tasks)]
    for pattern in dict.fromkeys(agents):
        own: list[int | None] = [*seeds] if "{seed}" in pattern else [None]
        for track, setup in product(tracks, setups):
            plan.entries |= _entries(pattern, track, setup, own, num_games)
    plan.cells = [cell for cells in plan.entries.values() for cell in cells]
    if not plan.cells:
        raise ValueError(
            f"the track {OTHER_SEEDS} needs two or more seeds, and {{seed}} in an agent's name; "
            f"the track {PARTNERS} needs one of the tasks {', '.join(POOL_TASKS)}"
        )
    if PARTNERS in tracks:
        _add_scales(plan, setups, num_games)
    require_few_cells(len(plan.cells), "agents, tasks or seeds")
    planning = set()
    for setup, agent in dict.fromkeys((cell.setup, agent) for cell in plan.cells for agent in cell.team):
        if caveat := unfinished_training(agent):
            raise ValueError(f"{caveat}; the command that began it finishes it")
        # One that is missing is refused here, before anything runs.
        if getattr(make_agent(agent, setup), "imagines", False):
            planning.add((setup, agent))
    for entry, cells in plan.entries.items():
        if (cells[0].setup, cells[0].team[0]) in planning:
            plan.planners.add(entry.agent)
    return plan
