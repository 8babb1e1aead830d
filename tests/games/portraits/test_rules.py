import itertools

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_experiments.evaluation import evaluate
from tests.chance import CARDS, Chance
from tests.support import arranged, cards, dealt, play, positions

FACES = [name for name in CARDS[:52] if name[0] in "JQK"]
PAYS = dict(zip("23456789TA", range(2, 12), strict=True))
COSTS = dict(zip("A23456789TJQK", range(1, 14), strict=True))
DEAD_MARKET = "JS QS KS JH QH"
LOW, ALSO_LOW = "2C 3C 2D 3D 4H", "4C 5C 4D 5D 6H"


def table(lines, public, private="", draw_pile="", variants=(), **fields):
    """Portraits that are not named are in the vault, and assets that are not named are discards."""
    rest = cards(" ".join(CARDS[:52])) ^ cards(" ".join([*lines, public, private, draw_pile]))
    return arranged(
        "portraits",
        {"num_players": len(lines), "variants": variants},
        lines=[cards(line) for line in lines],
        public=cards(public),
        private=cards(private),
        draw_pile=cards(draw_pile),
        vault=rest & cards(" ".join(FACES)),
        discards=rest & ~cards(" ".join(FACES)),
        **fields,
    )


def whole_moves(env):
    """The names of all complete moves, in one step or two."""
    found = []
    for name in env.view(None)["legal_moves"]:
        if name.startswith("take"):
            payments = play(env.clone(), name)["legal_moves"]
            assert len(payments) > 1
            found += payments
        else:
            found.append(name)
    return sorted(found)


def test_a_payment_is_of_the_suit_and_strictly_more_and_may_be_too_much():
    moves = whole_moves(table(["2H 3H 4H 8H TS"], "5H KC QC JC KD"))
    enough = ["8H", "2H 4H", "3H 4H", "2H 8H", "3H 8H", "4H 8H", "2H 3H 4H", "2H 3H 8H", "2H 4H 8H", "3H 4H 8H"]
    assert moves == sorted(f"buy 5H with {payment}" for payment in [*enough, "2H 3H 4H 8H"])


def test_an_ace_pays_as_eleven_and_is_bought_as_one():
    moves = whole_moves(table(["AH 2C 3D 4D 5S"], "TH JH AC KC KS"))
    assert moves == ["buy AC with 2C", "buy TH with AH", "swap AH for AC"]


@pytest.mark.parametrize("variants", [[], ["any_suit"]])
def test_every_payment_is_reachable_and_no_other(variants):
    for env in positions(cc.Setup("portraits", 1, variants), seeds=range(3), most=6):
        view = env.view(None)
        if view["wanted"] or view["outcome"]:
            continue
        line, expected = view["lines"][0], []
        payments = [chosen for size in range(1, 6) for chosen in itertools.combinations(line, size)]
        for target, payment in itertools.product(view["public_market"] + view["private_market"], payments):
            suited = (variants and target not in FACES) or all(name[1] == target[1] for name in payment)
            if len(payment) == 1 and payment[0][0] == target[0]:
                expected.append(f"swap {payment[0]} for {target}")
            elif suited and sum(PAYS[name[0]] for name in payment) > COSTS[target[0]]:
                expected.append(f"buy {target} with {' '.join(payment)}")
        assert whole_moves(env) == sorted(expected or ["pass"])


def test_a_swap_discards_the_asset_and_the_market_is_refilled():
    view = play(table(["7C 2C 3C 2D 3D"], "7H JS QS KS JH", draw_pile="KD"), "swap 7C for 7H")
    assert view["lines"] == [["2C", "3C", "2D", "3D", "7H"]]
    assert (view["public_market"], view["private_market"]) == (["KD", "JH", "JS", "QS", "KS"], [])
    assert "7C" in view["discards"]


def test_the_market_is_refilled_first_and_the_discards_then_become_the_pile():
    view = play(table(["9H TH 2C 2D 2S"], DEAD_MARKET, draw_pile="KD"), "buy JH with 9H TH")
    assert ("KD" in view["public_market"], view["private_market"]) == (True, [])
    assert (len(view["lines"][0]), len(view["draw_pile"]), view["discards"]) == (5, 35, [])
    assert {"9H", "TH"} <= {*view["draw_pile"], *view["lines"][0]}


def test_the_twelfth_portrait_wins_with_no_refill():
    view = play(table(["9H TH 2C 2D 2S", ALSO_LOW], "KH 6S 7S 8S 9S"), "buy KH with 9H TH")
    assert (view["outcome"], view["winners"], view["last_drawn"]) == ("all portraits bought", [0, 1], [])


@pytest.mark.parametrize(("pile", "outcome"), [("KD", None), ("KD QD", "private market overflowed")])
def test_a_sixth_private_portrait_loses_and_a_fifth_does_not(pile, outcome):
    env = table(["9H TH 2C 2D 2S"], DEAD_MARKET, private="KH JC QC KC JD", draw_pile=pile)
    view = play(env, "buy KH with 9H TH")
    assert (view["outcome"], view["winners"]) == (outcome, [])
    assert len(view["private_market"]) == 4 + len(pile.split())


def test_two_rounds_without_a_market_transaction_freeze_it_whatever_is_exchanged():
    env = table([LOW, ALSO_LOW], DEAD_MARKET)
    assert play(env, "pass", "pass", "exchange 4H for 4C with player_1", "pass")["outcome"] is None
    view = play(env, "pass")
    assert (view["outcome"], view["winners"]) == ("market frozen", [])


def test_a_transaction_must_be_made_and_restarts_the_count():
    env = table(["9H TH 2C 2D 2S", ALSO_LOW], DEAD_MARKET, idle_turns=3)
    assert "pass" not in env.view(None)["legal_moves"]
    assert play(env, "buy JH with 9H TH")["idle_turns"] == 0


def test_an_exchange_can_open_or_close_the_market():
    env = table(["9H TC 2C 2D 2S", "TH 3C 3D 3S 4S"], DEAD_MARKET)
    assert whole_moves(env) == ["exchange TC for TH with player_1", "pass"]
    assert "pass" not in play(env, "take TH")["legal_moves"]
    assert "pass" in play(env, "take TC")["legal_moves"]


def test_five_exchanges_a_turn_with_any_teammate():
    env = table([LOW, "5S 6S 7C 7D 8H", "4C 5C 6C 8D 9H"], DEAD_MARKET)
    there, back = "exchange 4H for 4C with player_2", "exchange 4C for 4H with player_2"
    view = play(env, there, back, there, back, there)
    assert (view["to_move"], view["legal_moves"], view["lines"][2][-2:]) == (0, ["pass"], ["4H", "9H"])
    assert play(env, "pass")["exchanges"] == 0


@pytest.mark.parametrize(("variants", "bought"), [([], []), (["any_suit"], ["buy TS with 2C 3C 2D 3D 4H"])])
def test_any_suit_buys_assets_and_never_portraits(variants, bought):
    moves = whole_moves(table([LOW], "TS JC JD JH JS", variants=variants))
    assert [name for name in moves if "2C 3C 2D 3D 4H" in name] == bought
    assert not any(name.startswith("buy J") for name in moves)


def test_a_costly_exchange_takes_the_turn_and_does_not_thaw_the_market():
    env = table([LOW, "4C 5C 6D 5D 6H"], DEAD_MARKET, variants=["costly_swaps"])
    assert whole_moves(env) == ["exchange 4H for 4C with player_1", "pass"]
    view = play(env, "take 4C")
    assert (view["to_move"], view["idle_turns"], view["exchanges"]) == (1, 1, 0)
    assert play(env, "take 4C", "take 4C", "take 4C")["outcome"] == "market frozen"


def test_costly_swaps_is_refused_for_one_player():
    with pytest.raises(ValueError, match="costly_swaps is for 2, 3, 4 players"):
        cc.make("portraits", num_players=1, variants=["costly_swaps"])


def test_a_set_up_that_overflows_is_dealt_again():
    attempts = 0
    for seed in range(12):
        chance, portraits = Chance(seed), FACES
        while len(portraits) > 5:
            attempts += 1
            public, assets, portraits = chance.deal(CARDS[:52], 5), [], []
            while len(assets) < 20 and len(portraits) <= 5:
                drawn = chance.pick(set(CARDS[:52]) - {*public, *assets, *portraits})
                (portraits if drawn in FACES else assets).append(drawn)
        view = dealt(cc.Setup("portraits", 4), seed).view(None)
        assert (set(view["public_market"]), set(view["private_market"])) == (public, set(portraits))
        assert list(map(set, view["lines"])) == [set(assets[first : first + 5]) for first in range(0, 20, 5)]
    assert attempts > 12


def test_resampling_keeps_the_table_and_changes_the_next_card():
    env = table(["7C 2C 3C 2D 3D"], "7H JS QS KS JH", draw_pile="KD 9S TS")
    others = [env.resample("player_0", seed) for seed in range(30)]
    assert all(other.view(None) == env.view(None) for other in others)
    assert {play(other, "swap 7C for 7H")["last_drawn"][0] for other in others} == {"KD", "9S", "TS"}


def test_the_scripted_team_clears_its_floor():
    assert evaluate(cc.Setup("portraits"), "scripted", 1000, seed=1_000_001).win_rate > 0.7


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("variant", ["base", "any_suit", "costly_swaps", "any_suit+costly_swaps"])
def test_the_scripted_team_does_not_trade_for_ever(players, variant):
    outcomes = evaluate(cc.Setup("portraits", players, variant, max_steps=500), "scripted", 500, seed=1_000_001)
    assert np.max(outcomes.steps) < 500
