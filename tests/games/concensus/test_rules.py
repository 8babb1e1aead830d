import itertools
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import cardcoop_env as cc
from cardcoop_env.core.game_arrays import scores_of
from cardcoop_experiments.evaluation import evaluate
from tests.chance import CARDS, Chance
from tests.support import arranged, card, cards, dealt, play, positions

LIVES = {"variants": ["lives"]}


def table(hands, bids, settings=None, stock="", **fields):
    """Three players after the bidding. Spades are trump, and player_0 leads."""
    size = len(hands[0].split())
    return arranged(
        "concensus",
        {"num_players": 3, **(settings or {})},
        hands=[cards(hand) for hand in hands],
        stock=cards(stock),
        upcard=card("7S"),
        trump=3,
        bids=bids,
        unbid=0,
        deal_size=size,
        tricks_left=size,
        **fields,
    )


def play_cards(env, names):
    return play(env, *(f"play {name}" for name in names.split()))


def one_card_deal(exact, settings=None, **fields):
    return play_cards(table(["AH", "2H", "3H"], [1, 0, 0] if exact else [0, 1, 0], settings, **fields), "AH 2H 3H")


@pytest.mark.parametrize(("players", "size"), [(3, 10), (4, 10), (5, 10), (6, 8), (7, 7)])
def test_the_first_deal_is_the_one_that_the_page_describes(players, size):
    view, chance, pack, drawn = dealt(cc.Setup("concensus", players), seed=4).view(None), Chance(4), CARDS[:52], []
    for _ in range(players * size + 1):
        place = chance.below(len(pack))
        pack[place], pack[-1] = pack[-1], pack[place]
        drawn.append(pack.pop())
    assert [set(hand) for hand in view["hands"]] == [set(drawn[size * seat :][:size]) for seat in range(players)]
    assert (view["upcard"], view["trump"][0].upper()) == (drawn[-1], drawn[-1][1])
    assert (view["dealer"], view["to_move"], view["max_deals"]) == (players - 1, 0, 3 * size)


@pytest.mark.parametrize(
    ("players", "options", "reason"),
    [(6, {"hand_size": 9}, "at most hand_size=8"), (4, {"max_deals": 9}, "fewer than the 10 deals")],
)
def test_unplayable_options_are_refused(players, options, reason):
    with pytest.raises(ValueError, match=reason):
        cc.make("concensus", num_players=players, **options)


def test_a_bid_is_at_most_what_remains_and_the_dealer_gets_the_rest():
    env = dealt(cc.Setup("concensus"))
    assert play(env, "bid 7")["legal_moves"] == ["bid 0", "bid 1", "bid 2", "bid 3"]
    view = play(env, "bid 0", "bid 1")
    assert (view["bids"], view["phase"], view["to_move"]) == ([7, 0, 1, 2], "playing", 0)


def test_later_seats_bid_zero_once_every_trick_is_claimed():
    view = play(dealt(cc.Setup("concensus")), "bid 4", "bid 6")
    assert (view["bids"], view["phase"], view["to_move"]) == ([4, 6, 0, 0], "playing", 0)


def test_a_player_follows_suit_if_they_can_and_need_not_trump():
    env = table(["5H 2C 3C", "2H KH AS", "2S 3D 4D"], [1, 1, 1])
    assert play_cards(env, "5H")["legal_moves"] == ["play 2H", "play KH"]
    assert play_cards(env, "2H")["legal_moves"] == ["play 3D", "play 4D", "play 2S"]
    assert play_cards(env, "3D")["voids"] == [[], [], ["hearts"]]


@pytest.mark.parametrize(
    ("trick", "taker"), [("KH AH 2H", 1), ("2H AD AC", 0), ("AH KH 2S", 2), ("AH 3S 2S", 1), ("KS AH AS", 2)]
)
def test_the_best_card_takes_the_trick_and_leads(trick, taker):
    hands = [f"{name} {rank}C {rank}D" for name, rank in zip(trick.split(), "456", strict=True)]
    view = play_cards(table(hands, [1, 1, 1]), trick)
    assert (view["to_move"], view["tricks"]) == (taker, [int(seat == taker) for seat in range(3)])


def test_an_exact_deal_takes_a_card_off_and_moves_the_deal_left():
    view = play_cards(table(["AH 2C", "2H AC", "3H 3D"], [1, 1, 0]), "AH 2H 3H 2C AC 3D")
    assert (view["hand_sizes"], view["deals"], view["last_deal"]) == ([1, 1, 1], 1, "exact")
    assert (view["dealer"], view["to_move"], view["bids"], view["voids"]) == (0, 1, [None] * 3, [[]] * 3)


def test_a_deal_ends_when_a_bid_is_exceeded_and_its_size_repeats():
    view = play_cards(table(["AH 2C", "2H AC", "3H 3C"], [0, 2, 0]), "AH 2H 3H")
    assert (view["hand_sizes"], view["deals"], view["last_deal"], view["dealer"]) == ([2, 2, 2], 1, "missed", 0)


def test_the_one_card_deal_wins_even_as_the_last_deal_allowed():
    view = one_card_deal(True, deals=29)
    assert (view["outcome"], view["winners"]) == ("reached zero cards", [0, 1, 2])


@pytest.mark.parametrize("settings", [{}, LIVES])
def test_the_team_loses_when_its_deals_are_used_up(settings):
    assert one_card_deal(False, settings, deals=28)["outcome"] is None
    view = one_card_deal(False, settings, deals=29)
    assert (view["outcome"], view["winners"]) == ("out of deals", [])
    env = table(["AH AC", "2H 2C", "3H 3C"], [2, 0, 0], settings, deals=29)
    assert play_cards(env, "AH 2H 3H AC 2C 3C")["outcome"] == "out of deals"


def test_lives_rise_and_fall_from_five_and_the_last_one_loses():
    assert [one_card_deal(exact, LIVES)["lives"] for exact in (True, False)] == [6, 4]
    assert one_card_deal(False)["lives"] is None
    for deals in 0, 29:
        view = one_card_deal(False, LIVES, lives_left=1, deals=deals)
        assert (view["outcome"], view["winners"]) == ("out of lives", [])


def test_progress_counts_exact_deals_and_a_loss_needs_more_deals_than_any_win():
    spec = cc.spec("concensus")
    for env in positions(cc.Setup("concensus", 3, ["lives"], hand_size=4), seeds=range(8), most=12):
        view, game = env.view(None), env.position().game
        exact = (view["deals"] + view["lives"] - 5) / 2
        assert spec.rules.progress(game, 0) == exact / 4
        if view["outcome"]:
            assert spec.measure.of(game) == (view["deals"] if view["winners"] else 12 + 4 - exact)


def test_resampling_keeps_the_voids_and_the_hand_sizes():
    voids = 0
    for players in 3, 5, 7:
        for index, env in enumerate(positions(cc.Setup("concensus", players), seeds=[2], most=50)):
            view, other = env.view(None), env.resample(f"player_{index % players}", index).view(None)
            assert other["hand_sizes"] == view["hand_sizes"]
            for hand, suits in zip(other["hands"], view["voids"], strict=True):
                assert not {name[1] for name in hand} & {suit[0].upper() for suit in suits}
                voids += len(suits)
    assert voids > 100


def test_resampling_is_uniform_where_voids_interlock():
    no_clubs, no_hearts = 1 << 4 * 1 + 0, 1 << 4 * 2 + 2
    env = table(["2S 3S", "2H 2D", "2C 3C"], [2, 0, 0], stock="3H 4H 3D", voids=no_clubs | no_hearts)
    fitting = [
        (cards(" ".join(first)), cards(" ".join(second)))
        for first in itertools.combinations(["2H", "3H", "4H", "2D", "3D"], 2)
        for second in itertools.combinations({"2C", "3C", "2D", "3D"} - set(first), 2)
    ]
    batch = cc.Batch(env.setup, 20_000, seed=0)
    batch.reset()
    batch._games[:] = np.repeat(env._games, 20_000)
    drawn = Counter(map(tuple, batch.resample(seed=0)._games["hands"][:, 1:3].tolist()))
    assert set(drawn) == set(fitting)
    assert chisquare(list(drawn.values())).pvalue > 0.001


def test_the_scripted_team_clears_its_floor():
    assert evaluate(cc.Setup("concensus"), "scripted", 500, seed=1).win_rate > 0.5


def test_max_deals_counts_missed_deals_too():
    assert one_card_deal(False, {"max_deals": 19}, deals=17)["outcome"] is None
    assert one_card_deal(False, {"max_deals": 19}, deals=18)["outcome"] == "out of deals"
    assert one_card_deal(True, {"max_deals": 19}, deals=18)["outcome"] == "reached zero cards"


def test_resampling_never_returns_a_suit_to_a_seat_that_failed_to_follow_it_tricks_ago():
    env = table(["AH AC KC 4D", "2D 2C 3C 5D", "3H 4C 5C 6D"], [3, 0, 1], stock="4H 5H 6H 7H 7D")
    play_cards(env, "AH 2D 3H AC 2C 4C")
    hands = [env.resample("player_0", seed).view(None)["hands"] for seed in range(40)]
    assert [any(name[1] == "H" for hand in hands for name in hand[seat]) for seat in (1, 2)] == [False, True]


@pytest.mark.parametrize(("finer", "reward"), [(False, 0), (True, -3 / 4 / 10)])
def test_finer_progress_charges_a_miss_for_its_unplayed_tricks(finer, reward):
    hands = ["AH 2C 3C 4C", "2H 5C 6C 7C", "3H 8C 9C TC"]
    env = table(hands, [0, 4, 0], {"finer_progress": finer})
    before = scores_of(env.setup, env.records())[0]
    play_cards(env, "AH 2H 3H")
    assert scores_of(env.setup, env.records())[0] - before == pytest.approx(reward)
