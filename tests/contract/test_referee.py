"""Each game against `tests/games/<game>/referee.py`: slow, plain rules that share no code with the compiled ones.

`Referee(chance, players, variants, options)` deals a game, and has:
- `to_move`, `outcome` (the view's name for it, or None) and `winners`;
- `legal_moves()`, the moves' names, and `play(name)`;
- `view(seat)`, some of the keys of the environment's view, for a seat or a spectator (None).
"""

from importlib import import_module

import numpy as np

from tests.chance import Chance
from tests.support import all_combinations, dealt, moves


def assert_agree(env, referee, seat):
    whole = env.view(None)
    if whole["outcome"] == "truncated":
        return
    assert (whole["outcome"], whole["winners"]) == (referee.outcome, sorted(referee.winners))
    if referee.outcome is None:
        assert whole["to_move"] == referee.to_move
        mask = env.observe(env.agent_selection)["action_mask"]
        assert sorted(map(env.position().action_name, np.flatnonzero(mask))) == sorted(referee.legal_moves())
    for view, expected in (whole, referee.view(None)), (env.view(f"player_{seat}"), referee.view(seat)):
        assert {key: view[key] for key in expected} == expected


def step_together(setup, seed):
    referee_class = import_module(f"tests.games.{setup.name}.referee").Referee
    env = dealt(setup, seed)
    referee = referee_class(Chance(seed), setup.players, list(setup.variants), dict(setup.options))
    assert_agree(env, referee, 0)
    for index, action in enumerate(moves(env, seed)):
        referee.play(env.action_name(action))
        env.step(action)
        assert_agree(env, referee, index % setup.players)


def test_the_referee_agrees(setup):
    # A rule that only some deals bring into play, such as a tie for the start, needs more of them.
    is_reading = any(option.reading and setup.options[name] for name, option in setup.spec.options.items())
    for seed in range(10 if is_reading else 3):
        step_together(setup, seed)


def test_the_referee_agrees_on_combinations_of_variants(game):
    combinations = all_combinations(game)
    for seed, index in enumerate(np.random.default_rng(0).permutation(len(combinations))[:24], 100):
        step_together(combinations[index], seed)
