"""Compiled code checks no bounds, and agents accept any observation that lies in the space, possible or not."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import cardcoop_env as cc
from cardcoop_agents import Turn, make_agent
from cardcoop_agents.teams.facts import legal_moves_with_facts
from cardcoop_env import authoring

ROOT = Path(__file__).parents[2]
ROWS = 48  # for each setup


def extreme_setups(game):
    spec = cc.spec(game)
    hands = [{}, {"open_hands": True}] if "open_hands" in spec.options else [{}]
    return [cc.Setup(game, players, **shown) for players in (min(spec.players), max(spec.players)) for shown in hands]


def impossible_rows(setup, rows, random):
    """Real positions with some fields, or all, set to a bound or drawn anew, under real, sparse and dense masks."""
    batch, layout = cc.make_batch(setup.name, num_envs=1, seed=0, **setup.keywords), setup.layout
    batch.reset()
    observations, masks = [], []
    for row in range(rows):
        step = batch.step(batch.random_actions())
        observation, mask = step.observation[0].copy(), step.action_mask[0].copy()
        drawn = random.integers(layout.low, layout.high, endpoint=True, dtype=np.int8)
        for part in layout.parts:
            if random.random() < (1.0, 0.4, 0.1)[row % 3]:
                source = (drawn, drawn, layout.low, layout.high)[random.integers(4)]
                observation[part.start : part.stop] = source[part.start : part.stop]
        if density := (0.5, 0.0, 0.03, 0.1)[row % 4]:
            mask[:] = random.random(len(mask)) < density
            mask[random.integers(len(mask))] = 1
        observations.append(observation)
        masks.append(mask)
    return np.array(observations), np.array(masks)


def feed(game, rows=ROWS):
    read_row = authoring.read_row

    def read_row_without_wrapping(field, row):
        assert row >= 0, "compiled, a negative row lies before the field"
        return read_row(field, row)

    authoring.read_row = read_row_without_wrapping  # before the game's modules import it
    random, zeros = np.random.default_rng(0), np.zeros(rows, np.int64)
    for setup in extreme_setups(game):
        observations, masks = impossible_rows(setup, rows, random)
        for agent in "scripted", "casual:0.2":
            make_agent(agent, setup).act(Turn(observations, masks, np.arange(rows) % 8, zeros, zeros != 0))
        legal_moves_with_facts(setup, observations, masks)


def test_impossible_observations_keep_every_index_in_range_and_every_loop_short(game):
    script = f"from tests.contract.test_impossible_observations import feed; feed({game!r})"
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, env=environment, capture_output=True, text=True, timeout=90
    )
    assert ran.returncode == 0, ran.stderr
