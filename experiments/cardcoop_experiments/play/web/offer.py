"""The games, agents and options that the host offers. A page can only choose among them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from random import Random
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

import cardcoop_env as cc
from cardcoop_agents import Agent, agent_factory, make_agent
from cardcoop_agents.lookup import BUILT_IN, BuiltIn, default_agent, is_built_in
from cardcoop_env import GameSpec, Setup
from cardcoop_env.present.escaping import one_line
from cardcoop_env.replay import PERSON, Playtest, Replay
from cardcoop_experiments.play.web import limits

Data = dict[str, Any]


class Order(BaseModel):
    """A page's request for a table."""

    model_config = ConfigDict(strict=True, extra="forbid")

    game: str
    seats: list[str]
    names: list[Annotated[str, Field(max_length=limits.NAME_LENGTH)]] = []
    variants: list[str] = []
    draw_from: list[str] = Field(default=[], max_length=64)  # in place of `variants`: each is "base" or as in "a+b"
    options: dict[str, bool | int | str] = {}
    clock: bool = False
    pace: float = Field(default=1, ge=0, le=10)


class Offer:
    """`options` are fixed for every game that has them. Only they can be secret, or be read from a file."""

    def __init__(
        self, games: Sequence[str] = (), agents: Sequence[str] = (), options: Mapping[str, Any] | None = None
    ) -> None:
        self.specs = {spec.full_name: spec for spec in map(cc.spec, games or cc.games())}
        if PERSON in agents:
            raise ValueError(f"people need no --agent; write ./{PERSON} for a training folder")
        for name in agents:
            agent_factory(name)
        self.agents = {name: name for name in agents or map(BuiltIn, BUILT_IN)}
        self._fixed: dict[str, Data] = {game: {} for game in self.specs}
        for name, value in (options or {}).items():
            takers = [spec for spec in self.specs.values() if name in spec.all_options]
            if not takers:
                raise ValueError(f"no game on offer has the option {name!r}")
            if len({spec.all_options[name].secret for spec in takers}) > 1:
                raise ValueError(f"{name} is secret in one game and shown in another; choose between them with --game")
            for spec in takers:
                self._fixed[spec.full_name][name] = spec.all_options[name].checked(name, value)

    def _spec(self, game: str) -> GameSpec:
        if game not in self.specs:
            raise limits.UnknownError(f"the games on offer are {', '.join(self.specs)}")
        return self.specs[game]

    def has_secret(self, game: str) -> bool:
        """Whether the host has fixed a secret option of this game."""
        options = self._spec(game).all_options
        return any(options[name].secret for name in self._fixed[game])

    def _open_options(self, spec: GameSpec) -> list[str]:
        closed = {name for name, option in spec.options.items() if option.load or option.secret}
        return [name for name in spec.options if name not in closed and name not in self._fixed[spec.full_name]]

    def menu(self) -> list[Data]:
        return [
            {"name": name, "title": spec.task or spec.title, "kind": spec.kind} for name, spec in self.specs.items()
        ]

    def details(self, game: str) -> Data:
        spec = self._spec(game)
        options = {name: spec.options[name] for name in self._open_options(spec)}
        return {
            "name": game,
            "rules": spec.words.rules,
            "players": spec.players,
            "default_players": spec.default_players,
            "agents": {players: self._agents_for(spec, players) for players in spec.players},
            "default_agent": default_agent(spec.name),
            "variants": [
                {"name": name, "meaning": variant.meaning, "label": variant.label, "players": variant.players}
                for name, variant in spec.variants.items()
            ],
            "options": [
                {
                    "name": name,
                    "meaning": option.meaning,
                    "default": None if callable(option.default) else option.default,
                    "range": [option.low, option.high],
                    "choices": option.choices,
                }
                for name, option in options.items()
            ],
            "clock": spec.clock and spec.clock.meaning,
        }

    def _agents_for(self, spec: GameSpec, players: int) -> list[str]:
        """Only built-in agents are tried out, since making another may be slow or cost money."""
        able = []
        for name in self.agents.values():
            with suppress(ValueError):
                if is_built_in(name):
                    make_agent(name, Setup(spec, players))
                able.append(name)
        return able

    def agent(self, name: str, setup: Setup, seed: int) -> Agent:
        if name not in self.agents:
            raise ValueError(f"that agent is not on offer; the host offers {', '.join(self.agents)}")
        return make_agent(self.agents[name], setup, seed)

    def deal(self, order: Order, chance: Random) -> Replay:
        """The game before its first move."""
        spec, players = self._spec(order.game), len(order.seats)
        if len(order.names) not in (0, players):
            raise ValueError("give a name for each seat, or none")
        if order.variants and order.draw_from:
            raise ValueError("give the variants, or those to draw from, but not both")
        if closed := set(order.options) - set(self._open_options(spec)):
            raise ValueError(f"the option {min(closed)!r} cannot be set from the page")
        options = {**order.options, **self._fixed[spec.full_name]}
        if order.clock:
            if not spec.clock:
                raise ValueError(f"{spec.title} has no clock")
            if lifted := set(order.options) & set(spec.clock.sets):
                raise ValueError(f"the clock takes the place of {min(lifted)}; leave that option alone")
            options |= spec.clock.sets
        # Every candidate is checked first, so that a refusal cannot tilt the draw.
        names = order.draw_from or ["+".join(order.variants) or "base"]
        setups = [Setup(spec, players, name, **options) for name in names]
        candidates = {setup.variant_name: setup for setup in setups}
        if order.draw_from and len(candidates) < 2:
            raise ValueError("choose at least two variants to draw from")
        setup = chance.choice(list(candidates.values()))
        people = zip(order.names or [""] * players, order.seats, strict=True)
        return Replay(
            format=2,
            game=spec.name,
            version=spec.version,
            players=players,
            variants=list(setup.variants),
            options=setup.options,
            seed=chance.getrandbits(53),
            seats=order.seats,
            moves=[],
            playtest=Playtest(
                opened=datetime.now(UTC).isoformat(timespec="seconds"),
                names=[one_line(name) if who == PERSON else "" for name, who in people],
                pace=order.pace,
                clock=spec.clock.seconds if spec.clock and order.clock else None,
                drawn_from=list(candidates) if order.draw_from else [],
            ),
        )


def uploaded(content: bytes) -> Replay:
    """A replay from a page, which may not name a file as one on the host's disk may."""
    replay = Replay.parse(content)
    if len(replay.moves) > limits.REPLAY_MOVES:
        raise ValueError(f"it has more than {limits.REPLAY_MOVES:,} moves")
    options = cc.spec(replay.game).options if replay.game in cc.games() else {}
    for name, option in options.items():
        if option.load and not isinstance(replay.options.get(name), dict | None):
            raise ValueError(f"its option {name} could name a file; put it in the server's folder to open it")
    return replay
