"""A game behaves alike through every interface: PettingZoo, the batch, copies, replays and text."""

import io
import json
import warnings
from contextlib import redirect_stdout

import numpy as np

from cardcoop_env.adapters.pettingzoo import CardEnv, make_from
from cardcoop_env.core.batch import Batch
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.replay import Replay
from cardcoop_env.testing.errors import error_context, expect
from cardcoop_env.testing.positions import dealt, played, positions, samples


def api(spec: GameSpec, seed: int) -> None:
    """It passes PettingZoo's API and seed tests, and the batch plays the same games."""
    with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
        from pettingzoo.test import api_test, seed_test

        for players in spec.players:
            setup = Setup(spec, players)
            api_test(make_from(setup), num_cycles=60)
            seed_test(lambda setup=setup: make_from(setup), num_cycles=30)
    for players in spec.players:
        with error_context(f"{players} players, seed {seed}"):
            _batch_agrees(Setup(spec, players), seed)


def _batch_agrees(setup: Setup, seed: int) -> None:
    env, batch = dealt(setup, seed), Batch(setup, 1, seed)
    step = batch.reset()
    for action in played(setup, seed).history:
        seen = env.observe(env.agent_selection)
        expect(np.array_equal(seen["observation"], step.observation[0]), "the batch gives another observation")
        expect(np.array_equal(seen["action_mask"], step.action_mask[0]), "the batch gives another mask")
        expect(np.array_equal(env.state(), batch.state()[0]), "the batch gives another state")
        env.step(action)
        step = batch.step([action])
    expect(list(env.rewards.values()) == step.reward[0].tolist(), "the batch pays another reward")
    expect(not env.over or np.array_equal(env.state(), batch.final_state()[0]), "the batch ends in another state")


def copies(spec: GameSpec, seed: int) -> None:
    """A copy, a move taken back and a replay all lead to the same game."""
    for players in spec.players:
        setup = Setup(spec, players)
        whole = played(setup, seed)
        with error_context(f"{players} players, seed {seed}"):
            for env in positions(setup, [seed], most=4):
                copied = env.clone()
                if copied.history:
                    copied.undo()
                for action in whole.history[len(copied.history) :]:
                    copied.step(action)
                expect(copied.view(None) == whole.view(None), "a copy plays out otherwise")
            retraced = dealt(setup, seed)
            for name in Replay.of(whole).moves:
                retraced.step(retraced.parse_action(name))
            expect(retraced.history == whole.history, "the names in a replay lead to other moves")


def words(spec: GameSpec, seed: int) -> None:
    """Views are JSON, every legal move has a name of its own, and text and pictures can be made."""
    for context, env in samples(spec, seed, most=3):
        with error_context(context):
            _has_words(env)
            if context.startswith("default") and len(env.history) % 8 == 0:
                env.picture(env.agent_selection), env.picture(None)


def _has_words(env: CardEnv) -> None:
    for agent in [*env.possible_agents, None]:
        for key, value in env.view(agent).items():
            plain = json.loads(json.dumps(value, default=lambda part: None)) == value
            expect(plain, f"the view's `{key}` is not plain JSON data; use int(), bool(), lists and string keys")
        expect(isinstance(env.describe(agent), str), "`describe` must give a string")
    for action in env.position().legal_actions():
        name = env.action_name(action)
        expect(env.parse_action(name) == action, f"two legal moves are called {name!r}")
