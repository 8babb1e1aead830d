import pytest

import cardcoop_env as cc
from tests.support import play

HANDS = [["2C", "AH"], ["AC", "2H"], ["3D", "3H"]]


def started(seed=0, **options):
    env = cc.make("concensus", num_players=3, hand_size=2)
    env.reset(seed=seed, options=options)
    return env


def test_the_named_cards_make_the_first_deal_only():
    env = started(hands=HANDS, layout={"upcard": "7S"})
    view = env.view(None)
    assert (view["hands"], view["upcard"], view["trump"], view["to_move"]) == (HANDS, "7S", "spades", 0)
    assert env.view("player_0")["hands"] == [HANDS[0], None, None]
    view = play(env, "bid 1", "bid 1", "play AH", "play 2H", "play 3H", "play 2C", "play AC", "play 3D")
    assert (view["last_deal"], view["hand_sizes"]) == ("exact", [1, 1, 1])


@pytest.mark.parametrize(
    "options", [{"hands": [None, HANDS[1], None]}, {"layout": {"upcard": "AC"}}, {"hands": HANDS}], ids=str
)
def test_the_rest_is_dealt_from_the_seed_and_every_card_lies_in_one_place(options):
    deals = set()
    for seed in range(30):
        env = started(seed, **options)
        view = env.view(None)
        assert all(named in (None, hand) for named, hand in zip(options.get("hands", []), view["hands"], strict=False))
        assert view["upcard"] == options.get("layout", view)["upcard"]
        dealt = [*(card for hand in view["hands"] for card in hand), view["upcard"]]
        assert len(dealt) == 7
        assert sorted(dealt + env.position().places()["stock"]) == sorted(cc.spec("concensus").deck.names[:52])
        deals.add(tuple(dealt))
    assert len(deals) > 15


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"hands": HANDS[:2]}, "each of the 3 seats"),
        ({"hands": [["2C"], None, None]}, "list of 2 cards"),
        ({"hands": [HANDS[0], HANDS[0], None]}, "more often than the deck has it"),
        ({"hands": HANDS, "layout": {"upcard": "AH"}}, "more often than the deck has it"),
        ({"hands": [["JK1", "2C"], None, None]}, "cannot start there"),
        ({"layout": {"upcard": "JK1"}}, "cannot start there"),
    ],
)
def test_impossible_deals_are_refused(options, reason):
    with pytest.raises(ValueError, match=reason):
        started(**options)
