"""The reading, the dial, and starts from named cards."""

from math import comb

import pytest

import cardcoop_env as cc
from cardcoop_experiments.evaluation import evaluate
from tests.chance import CARDS, Chance
from tests.games.portraits.test_rules import DEAD_MARKET, FACES, table
from tests.support import dealt, play

OVERFLOW = "private market overflowed"


def first_deal(seed, players, limit):
    """The lines and the private market of a set-up that stops at an overflow."""
    chance, assets, portraits = Chance(seed), [], []
    public = chance.deal(CARDS[:52], 5)
    while len(assets) < 5 * players and len(portraits) <= limit:
        drawn = chance.pick(set(CARDS[:52]) - {*public, *assets, *portraits})
        (portraits if drawn in FACES else assets).append(drawn)
    return [set(assets[5 * seat : 5 * seat + 5]) for seat in range(players)], set(portraits)


@pytest.mark.parametrize(("players", "limit"), [(4, 5), (2, 2)])
def test_a_set_up_that_overflows_stands_and_one_forced_pass_loses(players, limit):
    lost = 0
    for seed in range(12):
        env = dealt(cc.Setup("portraits", players, set_up_can_lose=True, private_limit=limit), seed)
        view, (lines, private) = env.view(None), first_deal(seed, players, limit)
        assert (list(map(set, view["lines"])), set(view["private_market"]), view["outcome"]) == (lines, private, None)
        if len(private) <= limit:
            assert view == dealt(cc.Setup("portraits", players, private_limit=limit), seed).view(None)
            continue
        lost += 1
        assert (view["to_move"], view["legal_moves"]) == (0, ["pass"])
        assert env.observation_space("player_0").contains(env.observe("player_0"))
        view = play(env, "pass")
        assert (view["outcome"], view["winners"], view["turns"], view["idle_turns"]) == (OVERFLOW, [], 1, 1)
    assert 0 < lost < 12


@pytest.mark.parametrize(("players", "percent", "digits"), [(1, 0.6, 1), (2, 7, 0), (3, 27, 0), (4, 57, 0)])
def test_the_share_of_set_ups_that_lose(players, percent, digits):
    drawn, deals = 5 * players + 5, 20_000  # six portraits come before the last asset if these hold six
    exact = sum(comb(12, faces) * comb(40, drawn - faces) for faces in range(6, min(drawn, 12) + 1)) / comb(52, drawn)
    assert round(100 * exact, digits) == percent
    batch = cc.make_batch("portraits", deals, seed=0, num_players=players, set_up_can_lose=True)
    private = next(part for part in batch.setup.layout.parts if part.name == "private")
    lost = batch.reset().observation[:, private.start : private.stop].sum(axis=1) > 5
    assert lost.mean() == pytest.approx(exact, abs=4 * (exact * (1 - exact) / deals) ** 0.5)


@pytest.mark.parametrize("team", ["scripted", "casual:0"])
def test_the_teams_pass_after_a_set_up_that_has_lost(team):
    outcomes = evaluate(cc.Setup("portraits", 4, set_up_can_lose=True, private_limit=4), team, 200)
    assert (outcomes.steps == 1).sum() > 100
    assert not outcomes.won[outcomes.steps == 1].any()


@pytest.mark.parametrize(("pile", "outcome"), [("KD", None), ("KD QD", OVERFLOW)])
def test_the_private_market_overflows_past_its_limit(pile, outcome):
    env = table(["9H TH 2C 2D 2S"], DEAD_MARKET, private="KH JC QC", draw_pile=pile, private_limit=3)
    assert "Private market (3 of 3)" in env.describe("player_0")
    assert play(env, "buy KH with 9H TH")["outcome"] == outcome


def test_a_set_up_past_the_limit_is_dealt_again():
    views = [dealt(cc.Setup("portraits", private_limit=2), seed).view(None) for seed in range(20)]
    assert max(len(view["private_market"]) for view in views) == 2
    assert {len(line) for view in views for line in view["lines"]} == {5}


def started(layout, seed=0, **settings):
    env = cc.make("portraits", **settings)
    env.reset(seed=seed, options={"layout": layout})
    assert sorted(name for names in env.position().places().values() for name in names) == sorted(CARDS[:52])
    return env.view(None)


LINE, MARKET = ["2C", "3C", "4C", "9H", "TH"], ["5C", "6D", "JH", "7S", "KS"]


@pytest.mark.parametrize("private", [[], ["JC", "KD"]])
def test_named_cards_are_dealt_and_the_rest_come_from_the_seed(private):
    layout = {"public_market": MARKET, "lines": [LINE, None], "private_market": private}
    views = [started(layout, seed) for seed in range(3)]
    for view in views:
        assert (view["public_market"], view["lines"][0], view["private_market"]) == (MARKET, LINE, private)
        assert len(set(view["lines"][1]) - set(FACES)) == 5
        assert "buy JH with 9H TH" in view["legal_moves"]
    assert len({tuple(view["lines"][1]) for view in views}) == 3


@pytest.mark.parametrize("settings", [{}, {"set_up_can_lose": True}, {"private_limit": 3}])
def test_a_start_that_names_nothing_is_the_deal_of_its_seed(settings):
    for seed in range(6):
        assert started({}, seed, num_players=4, **settings) == dealt(cc.Setup("portraits", 4, **settings), seed).view(
            None
        )


@pytest.mark.parametrize(
    ("layout", "reason"),
    [
        ({"lines": [["KC", *LINE[1:]], None]}, "KC cannot start there"),
        ({"lines": [LINE[1:], None]}, "list of 5 cards"),
        ({"lines": [LINE]}, "each of the 2 seats"),
        ({"lines": [LINE, None], "public_market": ["2C", *MARKET[1:]]}, "named more often"),
        ({"public_market": ["JK1", *MARKET[1:]]}, "JK1 cannot start there"),
        ({"private_market": ["2C"]}, "2C cannot start there"),
        ({"private_market": FACES[:4]}, "room for 3 portraits"),
        ({"vault": ["KC"]}, "starts from"),
    ],
)
def test_an_impossible_start_is_refused(layout, reason):
    with pytest.raises(ValueError, match=reason):
        started(layout, private_limit=3)
