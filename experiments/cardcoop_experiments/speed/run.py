"""Makes the measurements of `cardcoop speed`, and gathers them in the record that `--out` saves."""

import os
import platform
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from importlib.util import find_spec

from cardcoop_env import GameSpec
from cardcoop_env.games import BUILT_IN
from cardcoop_experiments.speed import games, peers
from cardcoop_experiments.store.records import Record, command_line, versions

FORMAT = 1
SIZES = (10_000, 100_000, 1_000_000)
WITH_ROLLOUTS = "concensus", "hanabi"  # OpenSpiel has games like these


def measure(specs: Sequence[GameSpec], seconds: float, full: bool) -> Record:
    """Rates are per CPU-second. What was not measured is left out."""
    names = [spec.full_name for spec in specs]
    record: Record = {
        "format": FORMAT,
        "command": command_line(),
        "machine": {"system": platform.system(), "processor": platform.machine(), "cores": os.cpu_count()},
        "versions": versions() | {"pettingzoo": version("pettingzoo")},
        "peers": peers.rates(2 * seconds, with_hanabi="hanabi" in names),
        "games": {spec.full_name: _rates_of(spec, seconds) for spec in specs},
    }
    if "oh_hell" in record["peers"]:
        record["versions"]["open_spiel"] = version("open_spiel")
    if full:
        record["wall_clock"] = {name: _wall_clock_of(name, seconds) for name in names}
        record["scaling"] = _scaling_of("splitting_stacks" if "splitting_stacks" in names else names[0], seconds)
    return record


def _rates_of(spec: GameSpec, seconds: float) -> Record:
    name = spec.full_name
    rates = {
        "in_mean": spec.kind != "story" and name in BUILT_IN,
        "batch": games.batch_rate(name, seconds),
        "fill": games.fill_rate(name, seconds),
        "aec": games.aec_rate(name, seconds),
        "scripted": games.scripted_rate(name, seconds),
        "with_state": games.state_rate(name, seconds),
        "resample": games.resample_rate(name, seconds),
    }
    if name in WITH_ROLLOUTS:
        rates["rollouts"] = games.rollout_rate(name, seconds)
    if spec.checked:
        rates["unchecked"] = games.batch_rate(replace(spec, checked=False), seconds)
    return rates


def _wall_clock_of(game: str, seconds: float) -> Record:
    cold, warm = games.first_step_seconds(game)
    return {"two_thread_gain": games.two_thread_gain(game, seconds), "cold_seconds": cold, "warm_seconds": warm}


def _scaling_of(game: str, seconds: float) -> Record:
    scaling: Record = {"game": game, "sizes": []}
    for size in SIZES:
        nanoseconds, held = games.cost_at_size(game, size, seconds)
        peak = games.evaluation_peak_bytes(game, size)
        scaling["sizes"].append({"games": size, "step_ns": nanoseconds, "game_bytes": held, "evaluation_bytes": peak})
    if find_spec("sb3_contrib"):
        from cardcoop_experiments.speed.vec_env import overhead

        scaling["vec_env_overhead"] = overhead(game)
    return scaling
