"""Other suites, each on its fastest path. They need the `peers` extra, and give None without it."""

import random
from importlib.util import find_spec

import pettingzoo

from cardcoop_experiments.speed.timing import aec_game, rate

OH_HELL = "oh_hell(players=4,num_tricks_fixed=10)"


def open_spiel_rate(seconds: float) -> float | None:
    if not find_spec("pyspiel"):
        return None
    import pyspiel
    from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

    game = pyspiel.load_game(OH_HELL)
    observation = make_observation(game, INFO_STATE_OBS_TYPE)

    terminal = int(pyspiel.PlayerId.TERMINAL)

    def play() -> int:
        state, steps = game.new_initial_state(), 0
        while (player := state.current_player()) != terminal:
            if player >= 0:
                observation.set_from(state, player)
                state.legal_actions_mask()
                steps += 1
            # Chance's outcomes are all equally likely here, and this is a faster way to them than chance_outcomes().
            legal = state.legal_actions()
            state.apply_action(legal[int(random.random() * len(legal))])
        return steps

    return rate(play, seconds)


def hanabi_rate(seconds: float) -> float | None:
    if not all(map(find_spec, ("pyspiel", "shimmy", "pygame"))):
        return None
    env = pettingzoo.make("aec", "classic/hanabi-v5")
    return rate(lambda: aec_game(env), seconds)
