"""What a training run is to do, and each game's defaults."""

import hashlib
import json
import tomllib
from dataclasses import asdict, dataclass, field, replace
from importlib.resources import files
from typing import Any

from cardcoop_agents.scripted import required_script
from cardcoop_env import Setup
from cardcoop_experiments.plan import require_winnable


@dataclass(frozen=True)
class Recipe:
    game: str
    players: int
    variants: tuple[str, ...] = ("base",)  # dealt in rotation
    options: dict[str, Any] = field(default_factory=dict)
    curriculum: dict[str, list[Any]] = field(default_factory=dict)  # an option's values over the run's first half
    seed: int = 0
    steps: int = 2_000_000
    imitate: float = 0.0  # the share of the steps, at the start, that imitate the scripted team
    reward: str = "shaped"
    learning_rate: float = 1e-3  # PPO's at the start; it falls to a tenth
    entropy: float = 0.01
    gamma: float = 0.9995  # any less, and a quick loss can outweigh a slow win
    gae_lambda: float = 0.95
    epochs: int = 2
    games: int = 256
    rollout: int = 32
    minibatch: int = 1024
    evaluation_games: int = 1000

    def __post_init__(self) -> None:
        if self.imitate:
            required_script(self.game)
        for stage in range(self.stages + 1):
            if {setup.layout.size for setup in self.setups(stage)} != {self.setups()[0].layout.size}:
                raise ValueError("a curriculum cannot change open_hands, since that changes the observation's size")

    @property
    def stages(self) -> int:
        return max(map(len, self.curriculum.values()), default=0)

    def stage_at(self, steps: int) -> int:
        return 2 * self.stages * steps // self.steps

    def setups(self, stage: int | None = None) -> list[Setup]:
        """What is dealt in a stage of the curriculum or, by default, after it."""
        stage = self.stages if stage is None else stage
        eased = {name: values[stage] for name, values in self.curriculum.items() if stage < len(values)}
        return [Setup(self.game, self.players, variant, **self.options | eased) for variant in self.variants]

    def identity(self) -> str:
        setup = self.setups()[0]
        whole = json.dumps([asdict(self), setup.spec.version, setup.layout_hash])
        return hashlib.sha256(whole.encode()).hexdigest()[:16]


def recipe_for(game: str, players: int | None = None, **choices: Any) -> Recipe:
    """The game's defaults, changed by the choices that are not None."""
    game = require_winnable(game).name
    defaults = tomllib.loads((files(__package__) / "defaults.toml").read_text("utf-8")).get(game, {})
    count = Setup(game, players).players
    recipe = Recipe(game, count, **defaults | {name: value for name, value in choices.items() if value is not None})
    # A long run can afford larger batches, whose gradients are less noisy.
    scale = min(max(recipe.steps // 4_000_000, 1), 4)
    return replace(
        recipe,
        games=choices.get("games") or recipe.games * scale,
        minibatch=choices.get("minibatch") or recipe.minibatch * scale,
    )
