"""What a training run is to do, and each game's defaults."""

import re
import tomllib
from collections.abc import Mapping
from copy import copy
from dataclasses import asdict, dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from cardcoop_agents.lookup import fingerprint, make_agent
from cardcoop_agents.policy import FORMATS, load_policy
from cardcoop_agents.teams import facts_of
from cardcoop_agents.teams.scripted import required_script
from cardcoop_env import Array, Setup, spec, tasks
from cardcoop_env.arguments import checked_count
from cardcoop_experiments.plan import require_winnable
from cardcoop_experiments.plan.training import MAX_MINUTES
from cardcoop_experiments.store.records import game_identity, identity_of

MAX_WIDTH = 1024
LONG_MINUTES, LONG_STEPS = 10, 10_000_000
SHORTEST_FADE = 300_000  # steps; with fewer, the shaped reward is gone before the first games have ended


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a training run. Make one with `recipe_for`, which fills in the game's defaults.

    Attributes:
        game: The name of a game or a task.
        players: The player count.
        variants: The variants to train on, which are dealt in rotation. A task of the game may be among them, and
            is then dealt as often as all the variants together.
        options: The game's options.
        curriculum: For an option, the values that it takes in turn over the first half of the run.
        seed: The seed of the weights and of the deals.
        steps: The decisions to train on, rounded up to whole rollouts.
        minutes: CPU time to train for, in place of `steps`, or 0.
        imitate: For `facts`, the share of the steps, at the start, that imitate the scripted team.
        reward: `shaped` or `sparse`.
        learning_rate: PPO's learning rate at the start. It falls linearly over the run.
        entropy: The weight of the entropy bonus.
        gamma: The discount for each step.
        gae_lambda: The lambda of generalised advantage estimation.
        epochs: The passes over each rollout.
        games: How many games are played at once.
        rollout: The steps of each game between updates.
        minibatch: The decisions in a minibatch, for `plain` and `facts`. The others take one step of all the games.
        evaluation_games: The deals behind each point of the curve.
        network: `plain`, `mlp`, `symmetric`, `lookahead` or `facts`.
        width: The size of `plain`'s and `mlp`'s two hidden layers, or of the other networks' embedding of a move.
        fade: For `symmetric` and `mlp`, the share of the run over which the shaped reward turns sparse, or 0 for never.
        memory: For `symmetric`, whether each seat has a recurrent memory.
        own_weights: For `symmetric`, whether each seat has weights of its own.
        partners: The names of agents that play the other seats, and take turns from game to game. With none, the
            learner plays every seat.
        relabel: Whether each of the learner's seats plays each game under a random symmetry, as in Other-Play.
        rivals: For `symmetric` and `lookahead` in self-play: agents without memory, whose conventions it is to avoid.
        start: For `symmetric` and `lookahead`: the folder of a policy to start from, of the same network and width.
    """

    game: str
    players: int
    variants: tuple[str, ...] = ("base",)
    options: dict[str, Any] = field(default_factory=dict)
    curriculum: dict[str, list[Any]] = field(default_factory=dict)
    seed: int = 0
    steps: int = 2_000_000
    imitate: float = 0.0
    reward: str = "shaped"
    learning_rate: float = 1e-3
    entropy: float = 0.01
    gamma: float = 0.9995  # any less, and a quick loss can outweigh a slow win
    gae_lambda: float = 0.95
    epochs: int = 2
    games: int = 256
    rollout: int = 32
    minibatch: int = 1024
    evaluation_games: int = 1000
    network: str = "facts"
    width: int = 32
    fade: float = 0.0
    memory: bool = False
    own_weights: bool = False
    minutes: float = 0.0
    partners: tuple[str, ...] = ()
    relabel: bool = False
    rivals: tuple[str, ...] = ()
    start: str = ""

    def __post_init__(self) -> None:
        if self.network not in FORMATS:
            raise ValueError(f"the network is one of {', '.join(FORMATS)}, not {self.network!r}")
        if self.imitate and self.network != "facts":
            raise ValueError(f"the {self.network} network learns from scratch; only facts imitates")
        if (self.memory or self.own_weights or (self.fade and self.network != "mlp")) and self.network != "symmetric":
            raise ValueError("only the symmetric network gives a seat its own memory or weights, or fades its reward")
        if self.relabel and self.network == "lookahead":
            raise ValueError("lookahead plans in the true game, and cannot be relabelled; choose another --network")
        if self.partners and self.players < 2:
            raise ValueError("a game for one player has no seat for partners")
        if (self.rivals or self.start) and self.network not in ("symmetric", "lookahead"):
            raise ValueError("only the symmetric and lookahead networks take rivals, or start from a policy")
        if self.rivals and (self.seating["seat"] != "all" or self.relabel or self.memory):
            raise ValueError("rivals are for a team's self-play, without partners, relabel or memory")
        for agent in *self.partners, *self.rivals:
            make_agent(agent, self.setups()[0])  # one that is missing is refused before anything runs
        if self.start:
            self.first_weights()
        if not 0 <= self.minutes <= MAX_MINUTES:
            raise ValueError(f"minutes must be from 0 to {MAX_MINUTES:,}, not {self.minutes!r}")
        checked_count("width", self.width, MAX_WIDTH)
        if self.imitate:
            required_script(spec(self.game).name)
        for stage in range(self.stages + 1):
            if {setup.layout.size for setup in self.setups(stage)} != {self.setups()[0].layout.size}:
                raise ValueError("a curriculum cannot change open_hands, since that changes the observation's size")

    @property
    def stages(self) -> int:
        """The number of stages in the curriculum."""
        return max(map(len, self.curriculum.values()), default=0)

    @property
    def seating(self) -> dict[str, Any]:
        """The learner plays every seat or, with partners or against the team of a competitive game, each in turn."""
        has_one_seat = self.partners or spec(self.game).kind == "competitive"
        seats = {"seat": None, "partners": list(self.partners) or None} if has_one_seat else {"seat": "all"}
        return {**seats, "reward": self.reward, "relabel": self.relabel}

    def first_weights(self) -> dict[str, Array]:
        """The weights of the policy in `start`."""
        network, weights = load_policy(Path(self.start).expanduser(), self.setups()[0])
        widths = [len(weight) for name, weight in weights.items() if re.search(r"players\.\d+\.move\.", name)]
        has_memory = any(".memory." in name for name in weights)
        wanted = [self.width] * (self.players if self.own_weights else 1)
        if (network, widths, has_memory) != (self.network, wanted, self.memory):
            raise ValueError(f"the policy in {self.start} differs from this run's in network, width, memory or seats")
        return weights

    def paced(self, steps: int, seconds: float) -> "Recipe":
        """Schedules count steps. So a run by `minutes` gets as many `steps` as fit in it at the pace so far."""
        if not self.minutes or not steps:
            return self
        paced = copy(self)  # `replace` would check every stage again
        vars(paced)["steps"] = max(round(steps * 60 * self.minutes / seconds), steps)
        return paced

    def share_left(self, steps: int) -> float:
        """The share of the run that is left after so many steps, and at least 0.02."""
        return max(1 - steps / self.steps, 0.02)

    def shaping_at(self, steps: int) -> float:
        """The weight of the shaped reward after so many steps, from 1 down to 0."""
        return max(1 - steps / max(self.fade * self.steps, SHORTEST_FADE), 0) if self.fade else 1

    def stage_at(self, steps: int) -> int:
        """The curriculum's stage after so many steps. From `stages` on, the curriculum is over."""
        return 2 * self.stages * steps // self.steps

    def setups(self, stage: int | None = None) -> list[Setup]:
        """What is dealt in a stage of the curriculum or, by default, after it."""
        stage = self.stages if stage is None else stage
        eased = {name: values[stage] for name, values in self.curriculum.items() if stage < len(values)}
        named_tasks = [name for name in self.variants if name in tasks(self.game)]
        mix: list[tuple[str, Mapping[str, Any]]] = [(name, {}) for name in self.variants if name not in named_tasks]
        mix += [("base", spec(task).presets) for task in named_tasks] * max(len(mix), 1)
        return [Setup(self.game, self.players, name, **{**presets, **self.options, **eased}) for name, presets in mix]

    def identity(self) -> str:
        """Equal for two recipes that would train alike, on a game that has not been edited."""
        agents = filter(None, (*self.partners, *self.rivals, self.start))
        fingerprints = (fingerprint(agent, self.setups()[0]) for agent in agents)
        return identity_of(asdict(self), list(map(game_identity, self.setups())), *fingerprints)


def recipe_for(game: str, players: int | None = None, **choices: Any) -> Recipe:
    """Makes a `Recipe` from the defaults for a game and a network.

    Args:
        game: The name of a game that can be won, or of a task.
        players: By default, the game's usual number.
        **choices: Any other fields of `Recipe`, of which None keeps the default. The default `network` is `facts` if
            the game's team has facts, and otherwise `lookahead`.
    """
    game, name = (found := require_winnable(game)).full_name, found.name
    given = {key: value for key, value in choices.items() if value is not None}
    if given.get("minutes") and "steps" in given:
        raise ValueError("give the length of a run in steps or in minutes, and not in both")
    if "network" not in given and not facts_of(name) and any(map(given.get, ("memory", "own_weights", "relabel"))):
        given["network"] = "symmetric"
    network = given.setdefault("network", "facts" if facts_of(name) else "lookahead")
    by_network = tomllib.loads((files(__package__) / "defaults.toml").read_text("utf-8"))
    is_long = given.get("minutes", 0) >= LONG_MINUTES or given.get("steps", 0) >= LONG_STEPS
    usual: dict[str, Any] = {}
    for source in ("symmetric", network) if network == "mlp" else (network,):  # those two share their trainer
        for section in "all", "long runs" if is_long else "", name, game:
            usual |= by_network.get(source, {}).get(section, {})
    players = Setup(game, players).players
    if given.get("options") or tuple(given.get("variants", ["base"])) != ("base",) or players != Setup(game).players:
        usual.pop("curriculum", None)  # a task's may not be playable under other settings
    given["options"] = usual.get("options", {}) | given.get("options", {})
    for key in "partners", "rivals":
        given[key] = (agents,) if isinstance(agents := given.get(key, ()), str) else tuple(agents)
    recipe = Recipe(game, players, **usual | given)
    if network != "facts":
        return recipe
    # A long run can afford larger batches, whose gradients are less noisy.
    scale = min(max(recipe.steps // 4_000_000, 1), 4)
    return replace(
        recipe,
        games=choices.get("games") or recipe.games * scale,
        minibatch=choices.get("minibatch") or recipe.minibatch * scale,
    )
