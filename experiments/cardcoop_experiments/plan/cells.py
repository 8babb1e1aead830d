"""A plan's cells, each one team on one setup, and which of them are compared."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import cardcoop_env as cc
from cardcoop_agents import Agent, make_agent
from cardcoop_agents.lookup import fingerprint
from cardcoop_env import GameSpec, UnplayableError, files
from cardcoop_env.engine import is_repeatable
from cardcoop_env.sources import source_digest
from cardcoop_experiments import evaluation
from cardcoop_experiments.plan.conditions import Condition
from cardcoop_experiments.plan.seed_teams import SeedTeams
from cardcoop_experiments.plan.training import Training
from cardcoop_experiments.plan.variants import Change, as_text, changed_options
from cardcoop_experiments.store.records import identity_of

MAX_GAMES = 100_000_000
MAX_CELLS = 50_000


class Deals(NamedTuple):
    """How many deals each cell plays, and the most that an unsettled comparison may go on to."""

    first: int
    most: int = 0
    most_if_costly: int = 0  # for an agent that searches, or whose moves cost money

    def most_for(self, agent: Agent) -> int:
        return self.most_if_costly if getattr(agent, "imagines", False) or not is_repeatable(agent) else self.most


@dataclass(frozen=True, eq=False)
class Cell:
    """One team on one setup. If it has a `base`, the two are compared on the same deals."""

    setup: cc.Setup
    team: tuple[str, ...]  # one agent, or one for each seat
    games: int
    base: "Cell | None" = None
    change: Change | None = None
    condition: Condition | None = None
    max_games: int = 0  # how far its comparison may go on beyond `games`
    seed_offset: int = 0  # added to the run's seed
    policies: tuple[bytes, ...] = field(default=(), repr=False)  # of a team that the run has trained, by training seed

    def on_deals(self, games: int) -> "Cell":
        return replace(self, games=games, base=self.base and self.base.on_deals(games))

    @property
    def looks(self) -> list[int]:
        """The numbers of deals at which it may be judged: they double, up to `max_games`."""
        looks = [self.games]
        while looks[-1] < self.max_games:
            looks.append(min(2 * looks[-1], self.max_games))
        return looks

    @property
    def variant(self) -> str:
        return self.change.name if self.change else self.setup.variant_name

    @property
    def agent(self) -> str:
        return " / ".join(self.team)

    @property
    def agents(self) -> evaluation.Team:
        """A trained team's weights travel with its cell, since a worker may not see the run's folder."""
        return partial(SeedTeams, policies=self.policies) if self.policies else self.team

    @property
    def label(self) -> str | None:
        if self.change and (self.change.label or self.change.options):
            return self.change.label
        labels = {self.setup.spec.variants[name].label for name in self.setup.variants}
        return labels.pop() if len(labels) == 1 else None

    @property
    def factors(self) -> Mapping[str, Any]:
        return self.condition.factors if self.condition else {}

    @property
    def is_sketch(self) -> bool:
        return bool(self.condition and self.condition.is_sketch)

    @cached_property
    def changed_options(self) -> str:
        """The options that were set, and that the variant's name does not tell."""
        return as_text(self.condition.options if self.condition else changed_options(self.setup))

    @cached_property
    def play_identity(self) -> str:
        """Equal for cells of one run that play the same games, deal for deal."""
        weights = map(files.digest_of, self.policies)
        return identity_of(self.setup.spec.full_name, self.setup.keywords, self.team, self.seed_offset, *weights)

    @property
    def code(self) -> object:
        """Equal for cells that have the same `code_digest`."""
        return self.setup.spec, self.setup.players, () if self.policies else self.team

    def code_digest(self) -> str:
        """Covers the rules, the agents and the evaluator."""
        rules = (sys.modules.get(function.__module__) for function in vars(self.setup.spec.rules).values())
        parts = [*map(source_digest, [*dict.fromkeys(filter(None, rules)), evaluation])]
        parts += [fingerprint(agent, self.setup) for agent in self.team if not self.policies]
        return identity_of(parts)


@dataclass
class Plan:
    """What a run will play. `benchmark_plan`, `dial_plan`, `suite_plan` and `crossplay_plan` each make one.

    Attributes:
        seed: The seed of the deals.
        cells: Each is one `team` on one `setup`, for a number of `games`.
        notes: What was left out, and why.
        losses_kept: How many lost games of each cell are saved as replays.
        ranked: Whether the summary goes from easiest to hardest.
        trainings: The teams that the run will train. Their cells are made once they are trained.
    """

    seed: int
    cells: list[Cell] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    losses_kept: int = 0
    ranked: bool = False
    trainings: list[Training] = field(default_factory=list)

    def add(self, spec: GameSpec, players: int, changes: Sequence[Change], condition: Condition, deals: Deals) -> None:
        """Adds a base game, and those of the changes to it that can be played under the condition."""
        setup, team = cc.Setup(spec, players, **condition.options), (condition.agent,)
        agent = make_agent(condition.agent, setup)  # one that cannot play this game is refused before anything runs
        games, most = condition.games(deals.first), deals.most_for(agent) if condition.is_evidence else 0
        self.cells.append(base := Cell(setup, team, games, condition=condition))
        for change in changes:
            with suppress(UnplayableError):
                changed = change.applied(spec, players, condition.options)
                self.cells.append(Cell(changed, team, games, base, change, condition, most))
        require_few_cells(len(self.cells), "variants, agents or option values")

    @cached_property
    def code_digests(self) -> dict[object, str]:
        """Digests of the cells' rules and agents, by each cell's `code`, as they were when first asked for."""
        return {code: cell.code_digest() for code, cell in {cell.code: cell for cell in self.cells}.items()}

    def identity(self) -> str:
        """A short digest of the plan and of the code that it runs, fit for naming its folder."""
        return identity_of(self.identity_parts())

    def identity_parts(self) -> list[object]:
        """Equal for two plans exactly when they would give the same files, but for the luck of any training."""
        cells = [
            [cell.play_identity, cell.looks, cell.variant, cell.label, cell.changed_options] for cell in self.cells
        ]
        trainings = [training.identity_parts() for training in self.trainings]
        return [self.seed, self.losses_kept, self.ranked, cells, list(self.code_digests.values()), trainings]


def require_few_cells(cells: int, choices: str) -> None:
    if cells > MAX_CELLS:
        raise ValueError(f"a run may have {MAX_CELLS:,} cells; name fewer {choices}")
