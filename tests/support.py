"""Ways to reach positions, shared by all tests."""

import itertools

import numpy as np

import cardcoop_env as cc
from cardcoop_env.declare.cards import CARD_NAMES
from cardcoop_env.testing.positions import dealt, legal_actions, moves, playable, positions

__all__ = ["dealt", "legal_actions", "moves", "playable", "positions"]


def all_combinations(game):
    spec = cc.spec(game)
    subsets = (
        chosen for size in range(len(spec.variants) + 1) for chosen in itertools.combinations(spec.variants, size)
    )
    return list(filter(None, (playable(game, players, chosen) for chosen in subsets for players in spec.players)))


def is_over(env):
    return not env.agents or env.terminations[env.agent_selection] or env.truncations[env.agent_selection]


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
