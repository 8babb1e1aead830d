import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_agents import make_agent, turn_in
from cardcoop_experiments.evaluation import evaluate
from tests.games.portraits.test_rules import DEAD_MARKET, table


def turn_of(env, seed):
    """The names of the steps of one turn by a seat with little skill."""
    team, names = make_agent("casual:0.3", env.setup, seed), []
    while not env.view(None)["turns"]:
        action = int(team.act(turn_in(env, team))[0])
        names.append(env.action_name(action))
        env.step(action)
    return names


def test_a_seat_that_starts_fetching_for_a_portrait_goes_on_to_buy_it():
    env = table(["6C 7D 2C 2D 2S", "6H 7H 3C 3D 3S"], DEAD_MARKET)
    turns = [turn_of(env.clone(), seed) for seed in range(60)]
    assert {len(names) for names in turns} == {1, 3}
    assert {names[-1] for names in turns if len(names) == 3} == {"buy JH with 6H 7H", "buy QH with 6H 7H"}


@pytest.mark.parametrize("skill", [0, 0.35, 0.7])
def test_more_ways_to_pay_are_not_more_ways_to_blunder(skill):
    base, any_suit = (
        evaluate(cc.Setup("portraits", 2, variant), f"casual:{skill}", 2000, 1_000_001)
        for variant in ("base", "any_suit")
    )
    assert any_suit.win_rate > base.win_rate - 0.03


@pytest.mark.parametrize("players", [1, 4])
def test_a_team_with_no_skill_does_not_trade_for_ever(players):
    assert np.max(evaluate(cc.Setup("portraits", players, "any_suit"), "casual:0", 500).steps) < 2000
