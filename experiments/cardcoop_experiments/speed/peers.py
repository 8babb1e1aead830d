"""Other suites, each on its fastest path. They need the `peers` extra, and give None without it."""

import random
from collections.abc import Sequence
from importlib.util import find_spec

import pettingzoo

from cardcoop_experiments.speed.timing import aec_game, rate

OH_HELL = "oh_hell(players=4,num_tricks_fixed=10)"
HANABI = "hanabi(players=2)"
_HANABI_DEALS = [5 * colour + rank for colour in range(5) for rank in (0, 0, 0, 1, 1, 2, 2, 3, 3, 4)]


def open_spiel_rate(seconds: float) -> float | None:
    return _open_spiel_rate(OH_HELL, seconds, information_state=True)


def open_spiel_hanabi_rate(seconds: float) -> float | None:
    return _open_spiel_rate(HANABI, seconds, information_state=False, deals=_HANABI_DEALS)


def _open_spiel_rate(name: str, seconds: float, information_state: bool, deals: Sequence[int] = ()) -> float | None:
    """`deals` has chance's action for each card, where chance only deals. That is faster than asking the state."""
    if not find_spec("pyspiel"):
        return None
    import pyspiel
    from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

    game = pyspiel.load_game(name)
    observation = make_observation(game, INFO_STATE_OBS_TYPE if information_state else None)

    terminal = int(pyspiel.PlayerId.TERMINAL)

    def play() -> int:
        state, deck, steps = game.new_initial_state(), list(deals), 0
        while (player := state.current_player()) != terminal:
            if player >= 0:
                observation.set_from(state, player)
                state.legal_actions_mask()
                steps += 1
            elif deck:
                state.apply_action(deck.pop(int(random.random() * len(deck))))
                continue
            # Any other chance has equally likely outcomes, and this is a faster way to them than chance_outcomes().
            legal = state.legal_actions()
            state.apply_action(legal[int(random.random() * len(legal))])
        return steps

    return rate(play, seconds)


def hanabi_rate(seconds: float) -> float | None:
    if not hasattr(pettingzoo, "make") or not all(map(find_spec, ("pyspiel", "shimmy", "pygame"))):
        return None
    env = pettingzoo.make("aec", "classic/hanabi-v5")
    return rate(lambda: aec_game(env), seconds)
