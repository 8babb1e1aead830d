import cardcoop_env as cc
from cardcoop_experiments.evaluation import evaluate
from tests.games.rummy_4x4.test_rules import table
from tests.support import moves


def test_the_scripted_team_clears_its_floor():
    assert evaluate(cc.Setup("rummy_4x4"), "scripted", 2000, seed=1_000_001).win_rate > 0.4


def test_the_scripted_team_wins_with_a_natural_card_rather_than_a_joker():
    env = table(". 2C / 3H . 3D / . 4C", ["KC 3C JK1", "9S"], variants=["jokers"])
    for action in moves(env, 0, skill=1):
        env.step(action)
    assert (env.view(None)["outcome"], env.view(None)["turns"]) == ("table empty", 1)


def test_the_scripted_team_wins_more_with_open_hands():
    hidden, shown = (
        evaluate(cc.Setup("rummy_4x4", open_hands=shown), "scripted", 3000, seed=1_000_001) for shown in (False, True)
    )
    assert shown.win_rate > hidden.win_rate + 0.04
