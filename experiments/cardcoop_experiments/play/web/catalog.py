"""The games, agents and options that the host offers. A page can only choose among them."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from random import Random
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

import cardcoop_env as cc
from cardcoop_agents import Agent, agent_factory, make_agent
from cardcoop_agents.lookup import BUILT_IN, BuiltIn, default_agent, is_built_in
from cardcoop_env import GameSpec, Setup
from cardcoop_env.authoring import Option
from cardcoop_env.present.escaping import one_line
from cardcoop_env.present.story import new_match
from cardcoop_env.present.text import guide_for
from cardcoop_env.replay import PERSON, Playtest, Replay
from cardcoop_experiments.play.web import limits
from cardcoop_experiments.play.web.scenes import Json


class TableSettings(BaseModel):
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


class Catalog:
    """`options` are fixed for every game that has them. Only they can be secret, or be read from a file."""

    def __init__(self, games: Sequence[str] = (), agents: Sequence[str] = (), options: Json | None = None) -> None:
        self.specs = {spec.full_name: spec for spec in map(cc.spec, games or cc.games())}
        if PERSON in agents:
            raise ValueError(f"people need no --agent; write ./{PERSON} for a training folder")
        for name in agents:
            agent_factory(name)
        # A page sends a plain string, and this gives it back as a `BuiltIn` where it was one.
        self.agents = {name: name for name in agents or map(BuiltIn, BUILT_IN)}
        self._fixed: dict[str, Json] = {game: {} for game in self.specs}
        for name, value in (options or {}).items():
            having_it = [spec for spec in self.specs.values() if name in spec.all_options]
            if not having_it:
                raise ValueError(f"no game on offer has the option {name!r}")
            if len({spec.all_options[name].secret for spec in having_it}) > 1:
                raise ValueError(f"{name} is secret in one game and shown in another; choose between them with --game")
            for spec in having_it:
                self._fixed[spec.full_name][name] = spec.all_options[name].checked(name, value)

    def _spec(self, game: str) -> GameSpec:
        if game not in self.specs:
            raise HTTPException(404, f"the games on offer are {', '.join(self.specs)}")
        return self.specs[game]

    def has_secret(self, game: str) -> bool:
        """Whether the host has fixed a secret option of this game."""
        options = self._spec(game).all_options
        return any(options[name].secret for name in self._fixed[game])

    def _open_options(self, spec: GameSpec) -> dict[str, Option]:
        """Those that a page may set."""
        fixed = self._fixed[spec.full_name]
        return {name: one for name, one in spec.options.items() if not (one.load or one.secret or name in fixed)}

    def menu(self) -> list[Json]:
        return [{"name": name, "title": one.task or one.title, "kind": one.kind} for name, one in self.specs.items()]

    def details(self, game: str) -> Json:
        spec = self._spec(game)
        return {
            "name": game,
            "rules": guide_for(Setup(spec)),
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
                for name, option in self._open_options(spec).items()
            ],
            "clock": spec.clock and spec.clock.meaning,
        }

    def _agents_for(self, spec: GameSpec, players: int) -> list[str]:
        """Only built-in agents are tried out, since making another may be slow or cost money."""
        usable = []
        for name in self.agents.values():
            with suppress(ValueError):
                if is_built_in(name):
                    make_agent(name, Setup(spec, players))
                usable.append(name)
        return usable

    def agent(self, name: str, setup: Setup, seed: int) -> Agent:
        if name not in self.agents:
            raise ValueError(f"that agent is not on offer; the host offers {', '.join(self.agents)}")
        return make_agent(self.agents[name], setup, seed)

    def deal(self, settings: TableSettings, rng: Random) -> Replay:
        """The game before its first move."""
        spec, players = self._spec(settings.game), len(settings.seats)
        if len(settings.names) not in (0, players):
            raise ValueError("give a name for each seat, or none")
        if settings.variants and settings.draw_from:
            raise ValueError("give the variants, or those to draw from, but not both")
        if closed := set(settings.options) - set(self._open_options(spec)):
            raise ValueError(f"the option {min(closed)!r} cannot be set from the page")
        options = {**settings.options, **self._fixed[spec.full_name]}
        if settings.clock:
            if not spec.clock:
                raise ValueError(f"{spec.title} has no clock")
            if clashing := set(settings.options) & set(spec.clock.sets):
                raise ValueError(f"the clock takes the place of {min(clashing)}; leave that option alone")
            options |= spec.clock.sets
        # Every candidate is checked first, so that a refusal cannot bias the draw.
        names = settings.draw_from or ["+".join(settings.variants) or "base"]
        setups = [Setup(spec, players, name, **options) for name in names]
        candidates = {setup.variant_name: setup for setup in setups}
        if settings.draw_from and len(candidates) < 2:
            raise ValueError("choose at least two variants to draw from")
        match = new_match(rng.choice(list(candidates.values())))
        match.reset(rng.getrandbits(53))
        people = zip(settings.names or [""] * players, settings.seats, strict=True)
        playtest = Playtest(
            opened=datetime.now(UTC).isoformat(timespec="seconds"),
            names=[one_line(name) if who == PERSON else "" for name, who in people],
            pace=settings.pace,
            clock=spec.clock.seconds if spec.clock and settings.clock else None,
            drawn_from=list(candidates) if settings.draw_from else [],
        )
        return Replay.of(match, settings.seats).model_copy(update={"playtest": playtest})
