"""The settings and positions that the checks go through."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from cardcoop_env.adapters.pettingzoo import CardEnv, make_from
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.partners import make_partners
from cardcoop_env.core.seating import Seating
from cardcoop_env.core.setup import Setup, UnplayableError
from cardcoop_env.declare.spec import GameSpec

LONGEST_GAME = 600  # steps, after which a check leaves a game unfinished


def playable(
    game: str | GameSpec, players: int | None = None, variants: Sequence[str] = (), **options: Any
) -> Setup | None:
    with suppress(UnplayableError):
        return Setup(game, players, variants, **options)
    return None


@cache
def setups_of(spec: GameSpec) -> dict[str, Setup]:
    """Every player count with the base game, each variant and most variants at once; and each option's extremes."""
    found = {}
    for players in spec.players:
        together: list[str] = []
        for variant in ["base", *spec.variants]:
            found[f"{players} players, {variant}"] = playable(spec, players, [variant])
            together += [variant] if variant != "base" and playable(spec, players, [*together, variant]) else []
        if len(together) > 1:
            found[f"{players} players, {'+'.join(together)}"] = playable(spec, players, together)
    for name, option in spec.options.items():
        ends = [not option.default] if option.is_switch else [option.low, option.high]
        for value in [] if option.load else option.choices or ends:
            counts = spec.players if value == option.low else reversed(spec.players)
            if setup := next(filter(None, (playable(spec, players, (), **{name: value}) for players in counts)), None):
                found[f"{setup.players} players, {name}={value}"] = setup
    return {name: setup for name, setup in found.items() if setup}


def dealt(setup: Setup, seed: int = 0, **keywords: Any) -> CardEnv:
    env = make_from(setup, **keywords)
    env.reset(seed=seed)
    return env


def legal_actions(env: CardEnv) -> Array:
    return np.flatnonzero(env.observe(env.agent_selection)["action_mask"])


def moves(env: CardEnv, seed: int, skill: float | None = None) -> Iterator[int]:
    """Yields a move for each position until the game ends; the caller makes it.

    A move is that of the game's team with chance `skill`. Random play alone would never reach late positions or wins.
    """
    random, slot = np.random.default_rng(seed), np.zeros(1, np.int64)
    skill = (0.9, 0.0, 1.0, 0.6)[seed % 4] if skill is None else skill
    team = Seating(env.setup, make_partners(None, env.setup, seed), np.zeros((1, 1)), slot, 0)
    while not env.over:
        advised = random.random() < skill
        yield int(team.decide(env.records(), slot)[0] if advised else random.choice(legal_actions(env)))


def played(setup: Setup, seed: int) -> CardEnv:
    env = dealt(setup, seed)
    for action in islice(moves(env, seed), LONGEST_GAME):
        env.step(action)
    return env


def positions(setup: Setup, seeds: Sequence[int], most: int) -> Iterator[CardEnv]:
    """Copies of up to `most` positions of each game: the first, the last, and others chosen at random."""
    for seed in seeds:
        actions, env = played(setup, seed).history, dealt(setup, seed)
        chosen = {0, *np.random.default_rng(seed).permutation(len(actions))[: most - 2].tolist()}
        for index, action in enumerate(actions):
            if index in chosen:
                yield env.clone()
            env.step(action)
        yield env


def samples(spec: GameSpec, seed: int, most: int) -> Iterator[tuple[str, CardEnv]]:
    """Positions of every setup, and more of the default one, each with where it comes from."""
    games = [(name, setup, most) for name, setup in setups_of(spec).items()]
    for number, (name, setup, wanted) in enumerate([*games, *[("default settings", Setup(spec), 8 * most)] * 4], seed):
        for env in positions(setup, [number], wanted):
            yield f"{name}, seed {number}, after {len(env.history)} moves", env
