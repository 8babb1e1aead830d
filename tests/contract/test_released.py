"""What users of a release rely on: the names that its docs show, and the values that stored policies rest on.

Never regenerate the stored files. A release adds the names of its docs, and none is ever removed.
"""

import ast
import json
import pkgutil
import zlib
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_agents.teams.facts import fact_names, legal_moves_with_facts
from cardcoop_env.authoring import Scene
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.plan import benchmark_plan
from tests.contract.test_playthroughs import stored
from tests.support import dealt, is_over, legal_actions

STORED = Path(__file__).parents[1] / "stored"
RELEASED = json.loads((STORED / "values-0.1.json").read_text())
DOCUMENTED = (STORED / "documented-names.txt").read_text().split()
NOT_INSTALLED_BY_DEV = {f"cardcoop_env.adapters.{library}" for library in ("agilerl", "rllib", "tianshou")}


@pytest.mark.filterwarnings("ignore:::torchrl", "ignore:::torch", "ignore:::tensordict")
@pytest.mark.parametrize("name", [name for name in DOCUMENTED if name.startswith("cardcoop_")])
def test_a_documented_name_is_still_there(name):
    module, _, attribute = name.rpartition(".")
    if module in NOT_INSTALLED_BY_DEV:  # it cannot be imported without its library, so its source is read
        source = ast.parse(Path(find_spec(module).origin).read_text("utf-8"))
        named = ast.ClassDef | ast.FunctionDef | ast.alias
        assert attribute in [node.name for node in ast.walk(source) if isinstance(node, named)]
    else:
        assert pkgutil.resolve_name(name) is not None


@pytest.mark.xdist_group("quiet_year")
def test_the_documented_attributes_are_still_there():
    env = dealt(cc.Setup("quiet_year"))  # a story game has all that the others have, and its narration
    shown = SimpleNamespace(
        env=env,
        setup=env.setup,
        spec=env.setup.spec,
        batch=cc.make_batch("quiet_year", 1),
        scene=Scene("A table", height=100),
        plan=benchmark_plan(["rummy_4x4"], variants=["base"], agents=["random"]),
    )
    names = [name for name in DOCUMENTED if not name.startswith("cardcoop_")]
    assert len(attrgetter(*names)(shown)) == len(names)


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
