"""Trains teams with different conventions, and a best response to each."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cardcoop_agents.policy import policy_folder
from cardcoop_env import Setup
from cardcoop_experiments.suite.protocol import POOL_TASKS, RESPONSES, STEPS, TRAINED_PARTNERS
from cardcoop_experiments.training.recipe import Recipe, recipe_for

RESPONSE_STEPS = 1_500_000

# The quicker `symmetric` serves wherever it plays well.
SETTINGS: dict[str, dict[str, Any]] = {
    "magic_rabbit-hard": {"steps": 2_000_000},
    "hanabi-small": {"steps": 3_000_000},
    "hanabi-full": {"steps": 4_000_000},
    "rummy_4x4-hard": {"network": "lookahead", "steps": 1_000_000, "width": 64, "learning_rate": 1e-3},
    "controlled_infection-hard": {"network": "lookahead", "steps": 1_000_000},
    "concensus-hard": {"network": "lookahead", "width": 64, "learning_rate": 1e-3},
    "eleusis-hard": {"network": "lookahead", "steps": 1_000_000},
    "task_tricks": {"network": "lookahead"},
}


def partner_recipes(task: str, folder: Path, seed: int, steps: int | None = None) -> Iterator[tuple[Recipe, Path]]:
    """The first is plain self-play, and each later one has those before it as rivals. Train each before the next."""
    settings: dict[str, Any] = {"network": "symmetric", "steps": STEPS, **SETTINGS.get(task, {})}
    settings["steps"] = steps or settings["steps"]
    if task in ("concensus-hard", "rummy_4x4-hard"):  # from scratch, these take far longer to learn
        settings["start"] = str(policy_folder(Setup(task), "lookahead"))
    homes = [folder / f"partner-{n + 1}" for n in range(TRAINED_PARTNERS if task in POOL_TASKS else 2)]
    if task == "magic_rabbit-easy":  # its second team finds the first one's conventions, and is left out of the pool
        homes.insert(1, folder / "spare")
    for n, home in enumerate(homes):
        yield recipe_for(task, seed=seed + n, rivals=list(map(str, homes[:n])), **settings), home


def response_recipes(task: str, folder: Path, seed: int, steps: int | None = None) -> Iterator[tuple[Recipe, Path]]:
    """A trained partner is itself a good response, so its best response starts from it. That to `scripted` does not."""
    for n, partner in enumerate(RESPONSES):
        name = partner.removeprefix("partner:")
        start = "" if partner == "scripted" else str(folder / f"partner-{name}")
        settings: dict[str, Any] = {"curriculum": {}, "entropy": 0.01, "learning_rate": 1e-3} if start else {}
        length = steps or (RESPONSE_STEPS if start else 2 * RESPONSE_STEPS)
        recipe = recipe_for(
            task, network="symmetric", seed=seed + n, steps=length, partners=start or partner, start=start, **settings
        )
        yield recipe, folder / f"response-{name}"
