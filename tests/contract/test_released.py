"""What stored policies rest on, against values that the released code gave. Never regenerate the file."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_agents.teams.facts import fact_names, legal_moves_with_facts
from cardcoop_experiments.evaluation import evaluate
from tests.contract.test_playthroughs import stored
from tests.support import dealt, is_over, legal_actions

RELEASED = json.loads((Path(__file__).parents[1] / "stored" / "values-0.1.json").read_text())


def totals(setup, observations, masks):
    """Each fact's sum, with uneven weights, so that values cannot change places unnoticed."""
    facts = legal_moves_with_facts(setup, observations, masks).facts.astype(float)
    return facts.T @ (1 + np.arange(len(facts)) % 7)


def test_the_layout_is_the_released_one(game):
    assert cc.Setup(game).layout_hash == RELEASED[game]["layout_hash"]


def test_every_fact_has_its_released_values(game):
    env, seen = dealt(cc.Setup(game)), []
    for name in stored(game)[1]:
        seen.append(list(env.last()[0].values()))
        env.step(env.parse_action(name))
    in_playthrough, in_random_play = totals(env.setup, *map(np.array, zip(*seen, strict=True))), 0
    for players, variant in RELEASED[game]["setups"]:
        batch = cc.Batch(cc.Setup(game, players, variant), 16, seed=0)
        step = batch.reset()
        for _ in range(100):
            in_random_play += totals(batch.setup, step.observation, step.action_mask)
            step = batch.step(batch.random_actions())
    assert fact_names(game) == list(RELEASED[game]["facts"])
    for name, *now in zip(fact_names(game), in_playthrough, in_random_play, strict=True):
        assert now == pytest.approx(RELEASED[game]["facts"][name], rel=1e-6, abs=0.01), name


def test_the_state_vector_is_the_released_one(game):
    checksum = 0
    for players, variant in RELEASED[game]["setups"]:
        env, random = dealt(cc.Setup(game, players, variant), 1), np.random.default_rng(0)
        for _ in range(150):
            checksum = zlib.crc32(env.state(), checksum)
            if is_over(env):
                break
            env.step(random.choice(legal_actions(env)))
    assert checksum == RELEASED[game]["states"]


def test_the_released_policy_plays_the_same_games(game):
    if "policy" in RELEASED[game]:
        outcomes = evaluate(cc.Setup(game), "ppo", 100)
        assert [outcomes.won.sum(), outcomes.steps.sum()] == RELEASED[game]["policy"]
