"""The published study: every label up a ladder of skill, the cost of hidden hands, and Magic Rabbit's turn budget."""

from collections.abc import Mapping
from pathlib import Path

import cardcoop_env as cc
from cardcoop_env.files import write_atomically
from cardcoop_experiments import plots
from cardcoop_experiments.benchmark import run_benchmark
from cardcoop_experiments.difficulty.tables import Record
from cardcoop_experiments.plan import Cell, Plan, cooperative_games, labelled_variants

GAMES_PER_CELL = {"random": 100_000, "scripted": 100_000, "ppo": 10_000, "search": 500}
# Where search is quick, more games buy the power to see small differences.
SEARCH_GAMES = {"controlled_infection": 10_000, "eleusis": 1000, "portraits": 1000, "shamus": 2000}
AT_EVERY_COUNT = ("random", "scripted")
TURN_BUDGETS = range(12, 37)
GAMES_PER_BUDGET = 10_000
TIGHT_CLOCK = 21  # the turns that Magic Rabbit's scripted team needs on average, rounded up


def _scaled(games: int, scale: float) -> int:
    return max(2, round(games * scale))


def study_plans(seed: int = 0, scale: float = 1.0) -> dict[str, Plan]:
    """Each part is a run of its own, and so has its own Holm adjustment."""
    labels, open_hands, turn_budget, tight_clock = (Plan(seed) for _ in range(4))
    for game in cooperative_games():
        spec = cc.spec(game)
        sizes = GAMES_PER_CELL | {"search": SEARCH_GAMES.get(game, GAMES_PER_CELL["search"])}
        for players in spec.players:
            base = cc.Setup(game, players)
            for agent, games in sizes.items():
                if players == spec.default_players or agent in AT_EVERY_COUNT:
                    labels.add(base, labelled_variants(game, players), agent, _scaled(games, scale))
        if "open_hands" in spec.options:
            for agent in "scripted", "search":
                games = _scaled(sizes[agent], scale)
                open_hands.add(cc.Setup(game), [cc.Setup(game, open_hands=True)], agent, games, "open_hands")
    for variant in ["base", *cc.spec("magic_rabbit").variants]:
        for turns in TURN_BUDGETS:
            setup = cc.Setup("magic_rabbit", variants=variant, max_turns=turns)
            turn_budget.cells.append(Cell(setup, ("scripted",), _scaled(GAMES_PER_BUDGET, scale)))
    base, *variants = (
        cc.Setup("magic_rabbit", variants=variant, max_turns=TIGHT_CLOCK)
        for variant in ["base", *cc.spec("magic_rabbit").variants]
    )
    for agent in "scripted", "ppo":
        tight_clock.add(base, variants, agent, _scaled(GAMES_PER_CELL[agent], scale))
    return {"labels": labels, "open_hands": open_hands, "turn_budget": turn_budget, "tight_clock": tight_clock}


def run_study(plans: Mapping[str, Plan], folder: Path, workers: int, scheduler: str | None, overwrite: bool) -> None:
    for part, plan in plans.items():
        tables = run_benchmark(plan, folder / part, workers, scheduler, overwrite)
        if part == "turn_budget":
            lines: dict[str, list[Record]] = {}
            for cell, row in zip(plan.cells, tables.results, strict=True):
                lines.setdefault(cell.variant, []).append({**row, "turns": cell.setup.options["max_turns"]})
            figure = plots.curves(lines, "turns", "max_turns", "Magic Rabbit, three scripted players")
        else:
            figure = plots.differences(
                [row for row in tables.verdicts if row["players"] == cc.spec(row["game"]).default_players]
            )
        write_atomically(folder / part / "plot.png", plots.as_png(figure))
