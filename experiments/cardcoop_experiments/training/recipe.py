"""What a training run is to do, and each game's defaults."""

import tomllib
from dataclasses import asdict, dataclass, field, replace
from importlib.resources import files
from typing import Any

from cardcoop_agents.policy import FORMATS
from cardcoop_agents.teams import facts_of
from cardcoop_agents.teams.scripted import required_script
from cardcoop_env import Setup, spec
from cardcoop_env.arguments import checked_count
from cardcoop_experiments.plan import require_winnable
from cardcoop_experiments.store.records import game_identity, identity_of

MOST_WIDTH = 1024
SHORTEST_FADE = 300_000  # steps; with fewer, the shaped reward is gone before the first games have ended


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
    learning_rate: float = 1e-3  # PPO's at the start; it falls over the run
    entropy: float = 0.01
    gamma: float = 0.9995  # any less, and a quick loss can outweigh a slow win
    gae_lambda: float = 0.95
    epochs: int = 2
    games: int = 256
    rollout: int = 32
    minibatch: int = 1024  # for the symmetric network, a step of all the games is one
    evaluation_games: int = 1000
    network: str = "facts"
    width: int = 32  # of the symmetric network's code for a move, or of the plain one's two layers
    fade: float = 0.0  # if not 0, the share of a symmetric run over which the shaped reward fades into the sparse one
    memory: bool = False  # whether each seat has a recurrent memory of its own
    own_weights: bool = False  # whether each seat has its own

    def __post_init__(self) -> None:
        if self.network not in FORMATS:
            raise ValueError(f"the network is one of {', '.join(FORMATS)}, not {self.network!r}")
        if self.imitate and self.network != "facts":
            raise ValueError(f"the {self.network} network learns from scratch; only facts imitates")
        if (self.memory or self.own_weights or self.fade) and self.network != "symmetric":
            raise ValueError("only the symmetric network gives a seat its own memory or weights, or fades its reward")
        checked_count("width", self.width, MOST_WIDTH)
        if self.imitate:
            required_script(spec(self.game).name)
        for stage in range(self.stages + 1):
            if {setup.layout.size for setup in self.setups(stage)} != {self.setups()[0].layout.size}:
                raise ValueError("a curriculum cannot change open_hands, since that changes the observation's size")

    @property
    def stages(self) -> int:
        return max(map(len, self.curriculum.values()), default=0)

    @property
    def seating(self) -> dict[str, Any]:
        """The learner plays every seat or, in a competitive game, one against the game's team."""
        return {"seat": None if spec(self.game).kind == "competitive" else "all", "reward": self.reward}

    def share_left(self, steps: int) -> float:
        return max(1 - steps / self.steps, 0.02)

    def shaping_at(self, steps: int) -> float:
        return max(1 - steps / max(self.fade * self.steps, SHORTEST_FADE), 0) if self.fade else 1

    def stage_at(self, steps: int) -> int:
        return 2 * self.stages * steps // self.steps

    def setups(self, stage: int | None = None) -> list[Setup]:
        """What is dealt in a stage of the curriculum or, by default, after it."""
        stage = self.stages if stage is None else stage
        eased = {name: values[stage] for name, values in self.curriculum.items() if stage < len(values)}
        return [Setup(self.game, self.players, variant, **self.options | eased) for variant in self.variants]

    def identity(self) -> str:
        """Equal for two recipes that would train alike, on a game that has not been edited."""
        return identity_of(asdict(self), list(map(game_identity, self.setups())))


def recipe_for(game: str, players: int | None = None, **choices: Any) -> Recipe:
    """The game's defaults, changed by the choices that are not None."""
    game, name = (found := require_winnable(game)).full_name, found.name
    given = {key: value for key, value in choices.items() if value is not None}
    network = given.setdefault("network", "facts" if facts_of(name) else "symmetric")
    defaults = tomllib.loads((files(__package__) / "defaults.toml").read_text("utf-8")).get(network, {})
    usual = defaults.get("all", {}) | defaults.get(name, {}) | defaults.get(game, {})
    given["options"] = usual.get("options", {}) | given.get("options", {})
    recipe = Recipe(game, Setup(game, players).players, **usual | given)
    if network != "facts":
        return recipe
    # A long run can afford larger batches, whose gradients are less noisy.
    scale = min(max(recipe.steps // 4_000_000, 1), 4)
    return replace(
        recipe,
        games=choices.get("games") or recipe.games * scale,
        minibatch=choices.get("minibatch") or recipe.minibatch * scale,
    )
