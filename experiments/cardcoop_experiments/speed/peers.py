"""Other suites, each on its fastest path. They need the `peers` extra."""

import random
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import count
from statistics import mean
from typing import Any

import pettingzoo

from cardcoop_experiments.speed.timing import aec_game, rate

OH_HELL = "oh_hell(players=4,num_tricks_fixed=10)"
HANABI = "hanabi(players=2)"
_HANABI_DEALS = [5 * colour + rank for colour in range(5) for rank in (0, 0, 0, 1, 1, 2, 2, 3, 3, 4)]
STATES = 64  # from which rollouts and samples start
ROLLOUTS_A_SEARCH = 100  # so many that the search around them takes no time to speak of


def rates(seconds: float, with_hanabi: bool) -> dict[str, float]:
    """The rates of those peers that are installed. `with_hanabi` adds those that only our Hanabi is compared with."""
    found = {}
    if find_spec("pyspiel"):
        found["oh_hell"] = _step_rate(OH_HELL, seconds, information_state=True)
        found["oh_hell_resample"] = _resample_rate(OH_HELL, seconds)
        found["oh_hell_mcts"] = _mcts_rate(OH_HELL, seconds)
        found["oh_hell_bots"] = _random_bots_rate(OH_HELL, seconds)
        if with_hanabi:
            found["hanabi"] = _step_rate(HANABI, seconds, information_state=False, deals=_HANABI_DEALS)
            found["hanabi_bots"] = _random_bots_rate(HANABI, seconds)
    if hasattr(pettingzoo, "make") and all(map(find_spec, ("pyspiel", "shimmy", "pygame"))):
        env = pettingzoo.make("aec", "classic/hanabi-v5")
        found["hanabi_v5"] = rate(lambda: aec_game(env), seconds)
    return found


def _step_rate(name: str, seconds: float, information_state: bool, deals: Sequence[int] = ()) -> float:
    """`deals` has chance's action for each card, where chance only deals. That is faster than asking the state."""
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


def _after(game: Any, decisions: int) -> Any:
    """A state that awaits a decision, after this many random ones."""
    state = game.new_initial_state()
    while state.is_chance_node() or decisions:
        if state.is_chance_node():
            state.apply_action(random.choices(*zip(*state.chance_outcomes(), strict=True))[0])
        else:
            state.apply_action(random.choice(state.legal_actions()))
            decisions -= 1
    return state


def _random_bots(game: Any) -> list[Any]:
    import pyspiel

    return [pyspiel.make_uniform_random_bot(player, player) for player in range(game.num_players())]


def mean_decisions(starts: Sequence[Any]) -> float:
    """The decisions of a random rollout from one of these states. Counting is slow, so it is done apart from timing."""
    import pyspiel

    ends, bots = (
        [start.clone() for start in starts for _ in range(ROLLOUTS_A_SEARCH)],
        _random_bots(starts[0].get_game()),
    )
    for seed, state in enumerate(ends):
        pyspiel.evaluate_bots(state, bots, seed)
    return mean(map(_decisions_in, ends)) - mean(map(_decisions_in, starts))


def _decisions_in(state: Any) -> int:
    return sum(move.player >= 0 for move in state.full_history())


def dealt_states(name: str) -> list[Any]:
    """States at their first decision. A rollout from one is spared the deal, which is slow in OpenSpiel."""
    import pyspiel

    game = pyspiel.load_game(name)
    return [_after(game, 0) for _ in range(STATES)]


def _mcts_rate(name: str, seconds: float) -> float:
    """Decisions a second in C++. A search of one simulation does nothing but the rollouts from its root."""
    import pyspiel

    starts, evaluator = dealt_states(name), pyspiel.RandomRolloutEvaluator(ROLLOUTS_A_SEARCH, seed=0)
    bot = pyspiel.MCTSBot(
        starts[0].get_game(), evaluator, uct_c=1, max_simulations=1, max_memory_mb=1, solve=False, seed=0, verbose=False
    )

    def search() -> int:
        for start in starts:
            bot.mcts_search(start)
        return len(starts) * ROLLOUTS_A_SEARCH

    return rate(search, seconds) * mean_decisions(starts)


def _random_bots_rate(name: str, seconds: float) -> float:
    """Decisions a second in C++, also for a game with rewards before its end, which `MCTSBot` refuses."""
    import pyspiel

    starts, seeds = dealt_states(name), count()
    bots = _random_bots(starts[0].get_game())

    def play() -> int:
        for start in starts:
            pyspiel.evaluate_bots(start.clone(), bots, next(seeds))
        return len(starts)

    return rate(play, seconds) * mean_decisions(starts)


def _resample_rate(name: str, seconds: float) -> float:
    """Samples a second from the mover's view, in games that are spread over all stages, as a batch's are."""
    import pyspiel

    game, length = pyspiel.load_game(name), round(mean_decisions(dealt_states(name)))
    states = [_after(game, length * index // STATES) for index in range(STATES)]
    views = [(state, state.current_player()) for state in states]

    def resample() -> int:
        for state, mover in views:
            state.resample_from_infostate(mover, random.random)
        return len(views)

    return rate(resample, seconds)
