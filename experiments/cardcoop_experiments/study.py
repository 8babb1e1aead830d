"""The published study. Each part is a run of its own, with its own 5% chance of an error."""

from collections.abc import Callable
from typing import Any

import cardcoop_env as cc
from cardcoop_agents.lookup import BuiltIn
from cardcoop_env.declare.fields import OPEN_HANDS
from cardcoop_experiments.plan import USUAL_GAMES, USUAL_GROWTH, benchmark_plan, cooperative_games, labelled_variants
from cardcoop_experiments.plan.cells import MAX_GAMES, Plan
from cardcoop_experiments.plan.conditions import SCRIPTED, SEARCH
from cardcoop_experiments.plan.training import SEEDS

POLICY_GAMES, SELFPLAY_GAMES, OPEN_HANDS_GAMES = 10_000, 4000, 20_000
SEARCH_GAMES = 500
# Where search is quick, more games buy the power to see small differences.
MORE_SEARCH_GAMES = {"controlled_infection": 10_000, "eleusis": 1000, "portraits": 1000, "shamus": 2000}
# The CPU-minutes for each training seed, and the deals for each cell. A game that is slow to learn gets more minutes.
TRAINED_EFFORT = {
    "concensus": (6, 1500),
    "controlled_infection": (3, 12_000),
    "magic_rabbit": (8, 12_000),
    "portraits": (3, 12_000),
    "rummy_4x4": (7, 9000),
    "splitting_stacks": (5, 9000),
}


def _scaled(games: int, scale: float) -> int:
    return max(2, round(games * scale))


def _joined(seed: int, plans: list[Plan]) -> Plan:
    trainings = [training for plan in plans for training in plan.trainings]
    return Plan(seed, [cell for plan in plans for cell in plan.cells], trainings=trainings)


def _labels(game: str, players: int) -> list[str]:
    return [setup.variant_name for setup in labelled_variants(game, players)] or ["base"]


def _as_by_default(seed: int, scale: float, **asked: Any) -> Plan:
    games = _scaled(USUAL_GAMES, scale)
    return benchmark_plan(num_games=games, max_games=min(USUAL_GROWTH * games, MAX_GAMES), seed=seed, **asked)


def labels(seed: int, scale: float) -> Plan:
    """The default benchmark."""
    return _as_by_default(seed, scale)


def players(seed: int, scale: float) -> Plan:
    """The same at every other player count."""
    tables = [(game, count) for game in cooperative_games() for count in cc.spec(game).players]
    others = [(game, count) for game, count in tables if count != cc.spec(game).default_players]
    return _joined(
        seed,
        [
            _as_by_default(seed, scale, games=[game], players=[count], variants=_labels(game, count))
            for game, count in others
            if labelled_variants(game, count)
        ],
    )


def trained(seed: int, scale: float) -> Plan:
    """Teams that are trained on each labelled variant, and owe nothing to the hand-written ones."""
    plans = []
    for game, (minutes, games) in TRAINED_EFFORT.items():
        variants, games = _labels(game, cc.spec(game).default_players), _scaled(games, scale)
        plans.append(
            benchmark_plan([game], (), variants, (), games, seed, train_minutes=minutes * scale, train_seeds=SEEDS)
        )
    return _joined(seed, plans)


def agents(seed: int, scale: float) -> Plan:
    """The trained policies and search, in the games as they stand. Magic Rabbit's variants saturate for both."""
    plans = []
    for game in cooperative_games():
        variants = ["base"] if game == "magic_rabbit" else _labels(game, cc.spec(game).default_players)
        for agent, games in (BuiltIn("ppo"), POLICY_GAMES), (SEARCH, MORE_SEARCH_GAMES.get(game, SEARCH_GAMES)):
            plans.append(benchmark_plan([game], (), variants, [agent], _scaled(games, scale), seed))
    return _joined(seed, plans)


def selfplay(seed: int, scale: float) -> Plan:
    """The policies that learned from scratch, on the labelled variants among which they trained."""
    plans = []
    for game in cooperative_games():
        variants, games = _labels(game, cc.spec(game).default_players), _scaled(SELFPLAY_GAMES, scale)
        plans.append(benchmark_plan([game], (), variants, [BuiltIn("selfplay")], games, seed))
    return _joined(seed, plans)


def open_hands(seed: int, scale: float) -> Plan:
    """What hidden hands cost the scripted team."""
    games = [game for game in cooperative_games() if OPEN_HANDS in cc.spec(game).options]
    return benchmark_plan(games, (), [f"{OPEN_HANDS}=true"], [SCRIPTED], _scaled(OPEN_HANDS_GAMES, scale), seed)


# The parts that need torch come last, so that the others are finished without it.
PARTS: dict[str, Callable[[int, float], Plan]] = {
    part.__name__: part for part in (labels, players, agents, open_hands, selfplay, trained)
}
