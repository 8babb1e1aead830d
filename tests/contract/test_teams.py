"""How well each game's scripted and casual teams play, and what its dial does to them."""

from dataclasses import astuple

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_experiments.evaluation import evaluate

GAMES, SEED = 4000, 11
# About four standard errors below the published rates.
FLOORS = {
    "splitting_stacks": 0.85,
    "rummy_4x4": 0.70,
    "magic_rabbit": 0.999,
    "portraits": 0.935,
    "controlled_infection": 0.985,
    "concensus": 0.965,
    "eleusis": 0.985,
    "shamus": 0.545,
    "card_combat": 0.465,
}
each_winnable = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in FLOORS]
)


def wins(name, agent, games=GAMES, **settings):
    return evaluate(cc.Setup(name, **settings), agent, games, SEED).win_rate


@each_winnable
def test_the_scripted_team_keeps_its_strength_and_the_casual_one_its_calibration(name):
    random, casual, scripted = (wins(name, agent) for agent in ("random", "casual", "scripted"))
    assert scripted >= FLOORS[name]
    halfway = random >= 1 / 3 or cc.spec(name).kind == "competitive"
    assert casual == pytest.approx((random + scripted) / 2 if halfway else 0.5, abs=0.04)
    assert wins(name, "casual:0", 1000) + 0.05 < casual < scripted - 0.03


def test_at_full_skill_the_casual_team_is_the_scripted_one_and_at_none_it_still_finishes(setup):
    scripted, flawless, hopeless = (evaluate(setup, agent, 24) for agent in ("scripted", "casual:1", "casual:0"))
    assert all(map(np.array_equal, astuple(scripted), astuple(flawless)))
    assert (hopeless.outcome > 0).all()


@pytest.mark.xdist_group("portraits")
@pytest.mark.parametrize("agent", ["casual:0.1", "casual"])
def test_more_ways_to_pay_do_not_make_more_mistakes(agent):
    assert wins("portraits", agent, variants="any_suit") > wins("portraits", agent) - 0.03


def test_the_dial_runs_from_the_teams_best_to_below_thirty_percent(game):
    spec = cc.spec(game)
    assert bool(spec.dial) == (spec.kind == "cooperative")
    if spec.dial:
        easiest, hardest = (
            wins(game, "scripted", 1000, **{spec.dial.option: spec.dial.values[end]}) for end in (0, -1)
        )
        assert hardest < 0.3 < FLOORS[game] - 0.03 < easiest
        assert cc.Setup(game).options[spec.dial.option] in spec.dial.values


@pytest.mark.parametrize(
    ("name", "settings"),
    [("splitting_stacks", {"num_players": 2}), ("rummy_4x4", {}), ("controlled_infection", {"hospitals": 1})],
)
def test_teams_use_open_hands(name, settings):
    assert (
        wins(name, "scripted", 20_000, open_hands=True, **settings) > wins(name, "scripted", 20_000, **settings) + 0.005
    )
