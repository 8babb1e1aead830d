"""Ways to reach positions, shared by all tests."""

import contextlib
import itertools
from functools import cache

import numpy as np

import cardcoop_env as cc
from cardcoop_agents import make_agent, turn_in
from cardcoop_env.adapters.aec import make_from
from cardcoop_env.core.cards import CARD_NAMES
from cardcoop_env.core.setup import UnplayableError


def playable(game, players=None, variants=(), **options):
    with contextlib.suppress(UnplayableError):
        return cc.Setup(game, players, variants, **options)


@cache
def setups_of(game):
    """Every player count with the base game, each variant and most variants at once; and each option's extremes."""
    spec = cc.spec(game)
    found = {}
    for players in spec.players:
        together = []
        for variant in ["base", *spec.variants]:
            found[f"{game}-{players}-{variant}"] = playable(game, players, [variant])
            together += [variant] if variant != "base" and playable(game, players, [*together, variant]) else []
        if len(together) > 1:
            found[f"{game}-{players}-together"] = playable(game, players, together)
    for name, option in spec.options.items():
        ends = [not option.default] if isinstance(option.default, bool) else [option.low, option.high]
        for value in [] if option.load else option.choices or ends:
            counts = spec.players if value == option.low else reversed(spec.players)
            tries = (playable(game, players, **{name: value}) for players in counts)
            found[f"{game}-{name}={value}"] = next(filter(None, tries), None)
    return {name: setup for name, setup in found.items() if setup}


def all_combinations(game):
    spec = cc.spec(game)
    subsets = (
        chosen for size in range(len(spec.variants) + 1) for chosen in itertools.combinations(spec.variants, size)
    )
    return list(filter(None, (playable(game, players, chosen) for chosen in subsets for players in spec.players)))


def is_over(env):
    return not env.agents or env.terminations[env.agent_selection] or env.truncations[env.agent_selection]


def legal_actions(env):
    return np.flatnonzero(env.observe(env.agent_selection)["action_mask"])


def moves(env, seed, skill=None):
    """Yields a move for each position until the game ends; the caller makes it.

    A move is the scripted team's with chance `skill`. Random play alone would never reach late positions or wins.
    """
    random = np.random.default_rng(seed)
    skill = (0.9, 0.0, 1.0, 0.6)[seed % 4] if skill is None else skill
    scripted = make_agent("scripted", env.setup) if skill else None
    while not is_over(env):
        yield int(
            scripted.act(turn_in(env, scripted))[0] if random.random() < skill else random.choice(legal_actions(env))
        )


def dealt(setup, seed=0, **keywords):
    env = make_from(setup, **keywords)
    env.reset(seed=seed)
    return env


def positions(setup, seeds, most):
    """Copies of up to `most` positions of each game: the first, the last, and others chosen at random."""
    for seed in seeds:
        env = dealt(setup, seed)
        for action in moves(env, seed):
            env.step(action)
        actions, env = env.history, dealt(setup, seed)
        chosen = {0, *np.random.default_rng(seed).permutation(len(actions))[: most - 2].tolist()}
        for index, action in enumerate(actions):
            if index in chosen:
                yield env.clone()
            env.step(action)
        yield env


def card(name):
    return CARD_NAMES.index(name)


def cards(names):
    """`cards("7H TS")` is that set of cards."""
    return sum(1 << card(name) for name in names.split())


def arranged(game, settings=None, **fields):
    """A game whose record has these fields replaced. A list replaces the start of an array field."""
    env = dealt(cc.Setup(game, **(settings or {})))
    position = env.position()
    for name, value in fields.items():
        if np.ndim(value):
            position.game[name][: len(value)] = value
        else:
            position.game[name] = value
    position.game.legal[:] = 0
    env.setup.spec.rules.legal_moves(position.game)
    env._games[0] = position.game
    env.agent_selection = env.possible_agents[position.game.seat]
    return env


def play(env, *names):
    """Makes these moves, and returns the spectator's view."""
    for name in names:
        env.step(env.parse_action(name))
    return env.view(None)
