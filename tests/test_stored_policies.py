"""Stored policies, against the scores that the released code gave them. Never regenerate the files.

Each game has eight turns of twelve slots. An edit to the code that reads a policy fails here, and needs a migration.
"""

import hashlib
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import cardcoop_env as cc
from cardcoop_agents import Turn, make_agent
from cardcoop_agents.lookup import is_built_in
from cardcoop_agents.networks.facts import FactsAgent
from cardcoop_agents.networks.features import FeatureExtractor
from cardcoop_agents.networks.layers import position_of_each_move
from tests.example_games import HANABI
from tests.torch_settings import USERS_SETTINGS, torch_state

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests" / "stored"
PINNED = safetensors.numpy.load_file(STORED / "policy-scores.safetensors")
POLICIES = [tuple(key.split("/logits/")) for key in sorted(PINNED) if "/logits/" in key]
IN_TORCH = [(name, policy) for name, policy in POLICIES if name == "controlled_infection" and policy != "ppo"]


def by_game(cases):
    return [pytest.param(*case, marks=pytest.mark.xdist_group(case[0])) for case in cases]


def setup_of(name):
    return cc.Setup(HANABI if name == "hanabi" else name)


def turns(name):
    parts = (PINNED[f"{name}/{part}"] for part in ("observations", "masks", "seats"))
    for number, (observations, masks, seats) in enumerate(zip(*parts, strict=True)):
        yield Turn(observations, masks, np.arange(len(seats)), seats.astype(int), np.full(len(seats), number == 0))


def loaded(name, policy):
    return make_agent(policy if is_built_in(policy) else str(STORED / "training-format-2" / policy), setup_of(name))


def legal_logits(agent, name):
    logits = (lambda turn: agent.logits(*turn[:2])) if isinstance(agent, FactsAgent) else agent.score_moves
    return np.concatenate([logits(turn)[turn.action_mask != 0] for turn in turns(name)])


def test_every_shipped_policy_is_pinned():
    folders = (ROOT / "agents").glob("*/teams/*/policies/*")
    shipped = {(folder.parts[-3], folder.name.partition("-")[0]) for folder in folders}
    shipped = {(name, policy) for name, policy in shipped if policy != "lookahead"}  # test_lookahead.py pins those
    assert shipped == {(name, policy) for name, policy in POLICIES if is_built_in(policy)}


@pytest.mark.parametrize(("name", "policy"), by_game(POLICIES))
def test_a_policy_gives_its_released_scores(name, policy):
    pinned = PINNED[f"{name}/logits/{policy}"]
    # The tolerance is for another processor's rounding.
    np.testing.assert_allclose(legal_logits(loaded(name, policy), name), pinned, atol=1e-4 * abs(pinned).max())


@pytest.mark.parametrize("name", by_game(sorted({(name,) for name, _ in POLICIES})))
def test_a_position_gives_its_released_features(name):
    extract, digest = FeatureExtractor(setup_of(name), feature_set=1), hashlib.sha256()
    for turn in turns(name):
        positions, moves, starts, actions = extract(turn.observation, turn.action_mask)
        bags = (part for bags in (positions, moves) for part in (bags.indices[: bags.offsets[-1]], bags.offsets))
        for part in *bags, position_of_each_move(starts), actions:
            digest.update(part.astype("<i8").tobytes())
    assert digest.digest() == PINNED[f"{name}/clues"].tobytes()


@pytest.mark.parametrize("setting", USERS_SETTINGS)
@pytest.mark.parametrize(("name", "policy"), by_game(IN_TORCH))
def test_torchs_settings_change_no_score_and_are_left_as_they_were(name, policy, setting):
    usual, loaded_before = legal_logits(loaded(name, policy), name), loaded(name, policy)
    with USERS_SETTINGS[setting]():
        before, loaded_within = torch_state(), loaded(name, policy)
        scores = [legal_logits(agent, name) for agent in (loaded_before, loaded_within)]
        assert torch_state() == before
    for one in *scores, legal_logits(loaded_within, name):
        np.testing.assert_array_equal(one, usual, strict=True)
