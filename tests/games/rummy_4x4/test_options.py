"""The reading, the dial, and starts from named cards."""

import pytest

import cardcoop_env as cc
from tests.games.rummy_4x4.test_rules import table
from tests.support import dealt, play

HANDS = [["2C", "3C", "4C", "5C"], ["9H", "TH", "JH", "QH"]]


def test_open_hands_are_seen_and_never_resampled():
    env = table("5C", ["7C 2D", "AS KS"], deck="3S 4S 5S", open_hands=True)
    assert env.setup.layout.decode(env.observe("player_0")["observation"])["open_hands"][0, :3].tolist() == [1, 13, 0]
    assert {tuple(env.resample("player_0", seed).view("player_0")["hands"][1]) for seed in range(9)} == {("AS", "KS")}


def test_cards_set_aside_are_never_drawn():
    env = table("5C", ["9C", "KC"], deck="2S 7S JS", set_aside=2)
    assert env.view(None)["deck_size"] == 1
    view = play(env, "place 9C on b1", "place KC on c1")
    assert (view["deck_size"], view["hand_sizes"], view["outcome"]) == (0, [1, 0], None)
    assert play(env, f"place {view['hands'][0][0]} on a2")["outcome"] == "out of cards"


def test_setting_cards_aside_leaves_the_deal_alone():
    plain, short = (dealt(cc.Setup("rummy_4x4", set_aside=cards)).view(None) for cards in (0, 12))
    assert short == plain | {"deck_size": 28}


def test_a_teammate_may_hold_any_card_that_seems_set_aside():
    env = table("5C", ["9C", "KC"], deck="2S 7S", set_aside=2)
    assert {env.resample("player_0", seed).view(None)["hands"][1][0] for seed in range(30)} == {"KC", "2S", "7S"}


def test_options_that_cannot_be_played_are_refused():
    with pytest.raises(ValueError, match="more than the 26 cards"):
        cc.Setup("rummy_4x4", 4, ["jokers"], hand_size=6, set_aside=27)
    assert dealt(cc.Setup("rummy_4x4", 4, ["jokers"], hand_size=6, set_aside=26)).view(None)["deck_size"] == 0


def started(hands, seed=0, **settings):
    env = cc.make("rummy_4x4", **settings)
    env.reset(seed=seed, options={"hands": hands})
    return env


def test_named_hands_are_dealt_and_the_rest_comes_from_the_seed():
    named = ["2C", "3C", "JK1"]
    envs = [started([None, named], seed, variants=["jokers", "small_hands"], set_aside=10) for seed in range(3)]
    for env in envs:
        view, places = env.view(None), env.position().places()
        assert (view["hands"][1], view["hand_sizes"], view["deck_size"]) == (named, [3, 3], 34)
        assert len({name for names in places.values() for name in names}) == 54
    assert len({tuple(env.view(None)["hands"][0]) for env in envs}) == 3


def test_a_start_that_names_nothing_is_the_deal_of_its_seed():
    assert started([None, None], 5).view(None) == dealt(cc.Setup("rummy_4x4"), 5).view(None)


@pytest.mark.parametrize(
    ("hands", "reason"),
    [
        (HANDS[:1], "each of the 2 seats"),
        ([HANDS[0][:3], None], "list of 4 cards"),
        ([HANDS[0], HANDS[0]], "named more often"),
        ([["JK1", *HANDS[0][1:]], None], "JK1 cannot start there"),
    ],
)
def test_an_impossible_start_is_refused(hands, reason):
    with pytest.raises(ValueError, match=reason):
        started(hands)


@pytest.mark.parametrize(("may_leave", "outcome"), [(0, None), (1, "table empty")])
def test_a_removal_that_leaves_few_enough_cards_wins(may_leave, outcome):
    env = table("5C 5D . KC", ["5H 9C", "2C"], deck="2S 7S", may_leave=may_leave)
    assert play(env, "place 5H on c1", "remove left three")["outcome"] == outcome


def test_a_small_grid_wins_nothing_without_a_removal():
    assert play(table("5C", ["9C", "KC"], deck="2S 7S", may_leave=13), "place 9C on b1")["outcome"] is None


def test_a_short_deck_has_the_low_ranks_alone():
    env = dealt(cc.Setup("rummy_4x4", highest_rank=4))
    view = env.view(None)
    assert {card[0] for row in [*view["hands"], *view["grid"]] for card in row if card} <= set("A234")
    unseen = env.setup.layout.decode(env.observe("player_0")["observation"])["unseen"]
    assert (view["deck_size"], unseen[:4].sum(), unseen[4:].sum()) == (4, 8, 0)
    with pytest.raises(ValueError, match="too few cards"):
        cc.Setup("rummy_4x4", 4, highest_rank=4)
