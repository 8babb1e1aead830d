"""What a run will play: cells, and which of them are compared."""

import hashlib
import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import cardcoop_env as cc
from cardcoop_agents import make_agent
from cardcoop_agents.lookup import fingerprint
from cardcoop_env.compiler.sources import source_digest
from cardcoop_env.core.setup import UnplayableError
from cardcoop_experiments import evaluation

MAX_GAMES = 100_000_000


@dataclass(frozen=True, eq=False)
class Cell:
    """One team on one setup. If it has a `base`, the two are compared on the same deals."""

    setup: cc.Setup
    team: tuple[str, ...]  # one agent, or one for each seat
    games: int
    base: "Cell | None" = None
    name: str = ""  # what the cell varies, if that is not its variants

    @property
    def variant(self) -> str:
        return self.name or self.setup.variant_name

    @property
    def agent(self) -> str:
        return " / ".join(self.team)

    @property
    def label(self) -> str | None:
        labels = {self.setup.spec.variants[name].label for name in self.setup.variants}
        return labels.pop() if len(labels) == 1 else None

    @property
    def changed_options(self) -> str:
        """The options that differ from what the players and variants give by themselves."""
        try:
            usual = cc.Setup(self.setup.spec, self.setup.players, self.setup.variants).options
        except UnplayableError:
            usual = {}
        return " ".join(f"{name}={value}" for name, value in self.setup.options.items() if usual.get(name) != value)

    def code_digest(self) -> str:
        """Covers the rules, the agents and the evaluator."""
        modules = sys.modules[self.setup.spec.rules.observe.__module__], evaluation
        parts = [*map(source_digest, modules), *(fingerprint(agent, self.setup) for agent in self.team)]
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@dataclass
class Plan:
    seed: int
    cells: list[Cell] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was left out, and why
    losses_kept: int = 0

    def add(self, base: cc.Setup, others: Sequence[cc.Setup], agent: str, games: int, name: str = "") -> None:
        """Adds a base game and the setups to compare with it."""
        if not 1 <= games <= MAX_GAMES:
            raise ValueError(f"games must be from 1 to {MAX_GAMES:,}, not {games}")
        make_agent(agent, base)  # an agent that cannot play this game is refused before anything runs
        reference = Cell(base, (agent,), games)
        self.cells += [reference, *(Cell(setup, (agent,), games, reference, name) for setup in others)]

    def identity(self) -> str:
        """Equal for two plans exactly when their finished jobs can be mixed."""
        cells = [
            [cell.setup.name, cell.setup.keywords, cell.team, cell.games, cell.code_digest()] for cell in self.cells
        ]
        return hashlib.sha256(json.dumps([self.seed, self.losses_kept, cells]).encode()).hexdigest()[:16]


def cooperative_games() -> list[str]:
    return [name for name in cc.games() if cc.spec(name).kind == "cooperative"]


def labelled_variants(game: str, players: int) -> list[cc.Setup]:
    setups = []
    for name, variant in cc.spec(game).variants.items():
        with suppress(UnplayableError):
            setups += [cc.Setup(game, players, name)] if variant.label else []
    return setups


def require_winnable(game: str) -> None:
    if cc.spec(game).kind == "story":
        raise ValueError(
            f"{game} is a story game with no score, so there is nothing to win or measure; try `cardcoop play {game}`"
        )


def benchmark_plan(
    games: Sequence[str] = (),
    players: Sequence[int] = (),
    variants: Sequence[str] = (),
    agents: Sequence[str] = ("random", "scripted"),
    num_games: int = 10_000,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
) -> Plan:
    """Each variant and option goes to the games that have it, and must fit at least one."""
    names = list(dict.fromkeys(games)) or cooperative_games()
    for name in names:
        require_winnable(name)
    options = options or {}
    _require_known("option", list(options), [list(cc.spec(name).all_options) for name in names], names)
    _require_known("variant", variants, [_variant_names(name) for name in names], names)
    plan, played = Plan(seed), set()
    for name in names:
        spec = cc.spec(name)
        wanted = [variant for variant in variants if set(variant.split("+")) <= set(_variant_names(name))]
        if variants and not wanted and not games:
            continue
        settings = {key: value for key, value in options.items() if key in spec.all_options}
        for count, chosen in _variants_by_count(name, players, wanted if variants else list(spec.variants)).items():
            if count not in spec.players and not games:
                plan.notes.append(f"{name} is left out for {count} players, since it has no such game")
                continue
            base, others = cc.Setup(name, count, **settings), {}
            for variant in chosen:
                try:
                    setup = cc.Setup(name, count, variant, **settings)
                except UnplayableError as error:
                    plan.notes.append(f"{variant} is left out: {error}")
                    continue
                others[setup.variant_name] = setup
                played.add(variant)
            others.pop("base", None)
            for agent in dict.fromkeys(agents):
                plan.add(base, list(others.values()), agent, num_games)
    for variant in set(variants) - played:
        reasons = [note.partition(": ")[2] for note in plan.notes if note.startswith(f"{variant} is left out")]
        raise ValueError(reasons[0] if reasons else f"no game has the variant {variant} at that player count")
    if not plan.cells:
        counts = sorted({count for name in names for count in cc.spec(name).players})
        raise ValueError(f"no game is for {players[0]} players; choose from {', '.join(map(str, counts))}")
    return plan


def _variant_names(game: str) -> list[str]:
    return ["base", *cc.spec(game).variants]


def _require_known(kind: str, asked: Sequence[str], known: list[list[str]], games: list[str]) -> None:
    for name in asked:
        if not any(set(name.split("+")) <= set(names) for names in known):
            choices = ", ".join(dict.fromkeys(choice for names in known for choice in names))
            owner = games[0] if len(games) == 1 else "the chosen games"
            raise ValueError(f"no {kind} {name!r} in {owner}; choose from {choices}")


def _variants_by_count(game: str, players: Sequence[int], variants: list[str]) -> dict[int, list[str]]:
    """Without `players`, a variant that the default count cannot play is run at the first count that can."""
    if players:
        return dict.fromkeys(players, variants)
    spec = cc.spec(game)
    by_count: dict[int, list[str]] = {spec.default_players: []}
    for variant in variants:
        limits = [spec.variants[name].players or spec.players for name in variant.split("+") if name != "base"]
        fitting = [count for count in (spec.default_players, *spec.players) if all(count in at for at in limits)]
        by_count.setdefault(fitting[0] if fitting else spec.default_players, []).append(variant)
    return by_count
