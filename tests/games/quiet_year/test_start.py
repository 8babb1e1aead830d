import pytest

import cardcoop_env as cc
from tests.support import moves

ASIDE = [rank + suit for suit in "CDHS" for rank in ("A23K" if suit == "D" else "A234")]


def started(set_aside, variants=("short_game",)):
    env = cc.make("quiet_year", variants=variants)
    env.reset(seed=0, options={"layout": {"set_aside": set_aside}})
    return env


def instead(old, new):
    return [new if name == old else name for name in ASIDE]


@pytest.mark.parametrize(
    ("variants", "aside"), [(["short_game"], ASIDE), (["short_game", "deep_forest"], instead("KD", "QD"))]
)
def test_the_named_cards_are_set_aside_unseen_and_never_drawn(variants, aside):
    env = started(aside, variants)
    assert (env.view(None)["set_aside"], env.view("player_0")["set_aside"]) == (aside, None)
    for action in moves(env, 0, skill=0):
        env.step(action)
    view = env.view(None)
    assert view["outcome"] == "the year is over"
    assert len(view["drawn"]) > 27
    assert not set(view["drawn"]) & set(aside)


def test_resampling_sets_aside_no_card_that_was_drawn():
    env = started(ASIDE)
    for index, action in enumerate(moves(env, 0, skill=0)):
        env.step(action)
        if index % 10 == 0 or env.over:
            view = env.resample("player_1", index).view(None)
            assert not set(view["set_aside"]) & {"KS", *view["drawn"]}
            assert sorted(name[1] for name in view["set_aside"]) == sorted("CDHS" * 4)
            assert "KD" in view["set_aside"]


@pytest.mark.parametrize(
    ("aside", "variants", "reason"),
    [
        (ASIDE, [], "needs the variant short_game"),
        (ASIDE[1:], ["short_game"], "list of 16 cards"),
        (instead("AC", "2C"), ["short_game"], "more often than the deck has it"),
        (instead("AS", "KS"), ["short_game"], "cannot start there"),
        (instead("AS", "9H"), ["short_game"], "four cards of each suit"),
        (instead("KD", "QD"), ["short_game"], "KD among them"),
        (ASIDE, ["short_game", "deep_forest"], "QD among them"),
    ],
)
def test_impossible_cards_are_refused(aside, variants, reason):
    with pytest.raises(ValueError, match=reason):
        started(aside, variants)
