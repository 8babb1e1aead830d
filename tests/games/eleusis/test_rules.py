from collections import Counter

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_env.games.eleusis import family
from cardcoop_env.games.eleusis.picture import scene
from cardcoop_env.games.eleusis.words import rules_of, steps_of
from cardcoop_experiments.evaluation import evaluate
from tests.games.eleusis.test_family import TIERS, pairs_of
from tests.picture_checks import overflows
from tests.support import arranged, card, cards, dealt, play, positions

ALTERNATE = ["guess one test", "test other colour"]
RED = ["guess one test", "test red"]
SAME_COLOUR = ["guess one test", "test same colour"]


def table(secret, starter, hands, deck="", **settings):
    tier = next(number for number, name in enumerate(TIERS) if secret in rules_of(name))
    return arranged(
        "eleusis",
        {"num_players": len(hands), **settings},
        secret=family.POOLS[0, tier, rules_of(TIERS[tier]).index(secret)],
        mainline=[card(starter)],
        last_card=card(starter),
        hands=[cards(hand) for hand in hands],
        deck=cards(deck),
        draws_left=len(deck.split()),
    )


def is_right(guess, secret):
    lasts = pairs_of(secret).any(axis=0)
    return np.array_equal(pairs_of(guess)[lasts], pairs_of(secret)[lasts])


def fits(secret, view):
    pairs, line = pairs_of(secret), [card(name) for name in view["mainline"]]
    return (
        pairs[:, line[0]].any()
        and pairs[line[:-1], line[1:]].all()
        and not any(pairs[last, card(name)] for last, row in zip(line, view["sidelines"], strict=True) for name in row)
        and not any(is_right(guess, secret) for guess in view["wrong_guesses"])
        and (view["outcome"] != "right guess" or is_right(view["guess"], secret))
    )


def test_an_accepted_card_extends_the_mainline_and_earns_a_guess():
    env = table(ALTERNATE, "7H", ["2C 3H", "4D"], deck="KC")
    view = play(env, "play 2C")
    assert (view["mainline"], view["hands"][0], view["to_move"]) == (["7H", "2C"], ["3H"], 0)
    assert "no guess" in view["legal_moves"]
    assert play(env, "no guess")["legal_moves"] == ["play 4D"]


def test_a_rejected_card_goes_to_the_sideline_and_may_cost_the_last_card_of_the_deck():
    view = play(table(ALTERNATE, "7H", ["3H", "4D"], deck="KC"), "play 3H")
    assert (view["mainline"], view["sidelines"], view["hands"][0]) == (["7H"], [["3H"]], ["KC"])
    assert (view["outcome"], view["to_move"], view["deck_size"]) == (None, 1, 0)


def test_a_rejected_last_card_loses_when_the_deck_is_empty():
    view = play(table(ALTERNATE, "7H", ["3H", "4D"]), "play 3H")
    assert (view["outcome"], view["winners"], view["sidelines"]) == ("deck ran out", [], [["3H"]])


def test_one_empty_hand_wins_at_once():
    view = play(table(ALTERNATE, "7H", ["2C", "4D 5D"]), "play 2C")
    assert (view["outcome"], view["winners"]) == ("empty hand", [0, 1])


@pytest.mark.parametrize(
    ("secret", "guess", "right"),
    [
        (ALTERNATE, ALTERNATE, True),
        (ALTERNATE, ["guess if last is red", "test black", "test red"], True),
        (ALTERNATE, ["guess both", "test other suit", "test other colour"], True),
        (ALTERNATE, ["guess if last is red", "test red", "test black"], False),
        (RED, ["guess either", "test heart", "test diamond"], True),
        (RED, SAME_COLOUR, True),  # they differ only after a black card, which never ends the mainline
        (SAME_COLOUR, RED, False),  # though this game's starter is red
        (["guess one test", "test same parity"], ["guess one test", "test odd"], False),
    ],
)
def test_a_guess_is_judged_by_meaning(secret, guess, right):
    name = "3C" if secret == ALTERNATE else "3D"
    view = play(table(secret, "7H", [f"{name} 9S", "4D"]), f"play {name}", *guess)
    assert (view["outcome"], view["winners"]) == (("right guess", [0, 1]) if right else (None, []))


def test_a_wrong_guess_is_public_and_costs_nothing():
    env = table(ALTERNATE, "7H", ["2C 3H", "4D 5D"], deck="KC")
    play(env, "play 2C", *RED)
    view = env.view("player_1")
    assert (view["wrong_guesses"], view["hand_sizes"], view["deck_size"], view["to_move"]) == ([RED], [1, 2], 1, 1)
    assert (view["rule"], view["rule_steps"]) == (None, None)
    assert play(env, "play 4D", *RED)["wrong_guesses"] == [RED, RED]


def test_the_longest_game_fits_the_record():
    line = [rank + suit for rank in "A23456789TJ" for suit in "CDSH"]  # colours alternate
    env = table(ALTERNATE, "KH", [" ".join(line[seat:42:6]) for seat in range(6)])
    for name in line[:36]:
        play(env, f"play {name}", *RED)
    view = play(env, f"play {line[36]}")
    assert (view["outcome"], view["mainline"], view["wrong_guesses"]) == ("empty hand", ["KH", *line[:37]], [RED] * 36)
    assert overflows(scene(view)) == []


@pytest.mark.parametrize(("tier", "split"), [("easy", "test"), ("medium", "train"), ("hard", "test")])
def test_the_options_choose_the_pool_for_deals_and_resampling(tier, split):
    pool = rules_of(tier, split)
    for seed in range(15):
        env = dealt(cc.Setup("eleusis", rules=tier, split=split), seed)
        for view in env.view(None), env.resample("player_0", seed).view(None):
            assert view["rule_steps"] in pool
            assert fits(view["rule_steps"], view)
            assert (view["hand_sizes"], view["deck_size"]) == ([7] * 4, 23)


def test_tiers_are_drawn_evenly():
    batch = cc.make_batch("eleusis", num_envs=6000, seed=0)
    batch.reset()
    forms = family.WORDING[batch._games["secret"], 0]
    assert all(1850 < drawn < 2150 for drawn in np.histogram(forms, [1, 2, 4, 7])[0])


def test_a_resampled_rule_fits_all_that_is_public():
    for env in positions(cc.Setup("eleusis"), seeds=range(8), most=6):
        for seed in range(4):
            assert fits(env.resample("player_1", seed).view(None)["rule_steps"], env.view("player_1"))


def test_resampling_weighs_rules_by_their_chance_of_giving_this_game():
    env = table(ALTERNATE, "7H", ["2C 3H", "4D"], deck="KC")
    view = play(env, "play 2C", "guess one test", "test lower")
    expected = {
        tuple(secret): 1 / len(pool) / pairs_of(secret).any(axis=0).sum()
        for pool in map(rules_of, TIERS)
        for secret in pool
        if fits(secret, view)
    }
    batch = cc.make_batch("eleusis", num_envs=20_000, num_players=2, seed=0)
    batch.reset()
    batch._games[:] = env._games[0]
    wordings = family.WORDING[batch.resample(seed=0)._games["secret"]].tolist()
    drawn, scale = Counter(tuple(steps_of(*wording)) for wording in wordings), 20_000 / sum(expected.values())
    assert set(drawn) <= set(expected)
    assert all(abs(drawn[rule] - scale * mass) < 5 * (scale * mass) ** 0.5 + 2 for rule, mass in expected.items())


@pytest.mark.parametrize(("players", "option", "size"), [(4, 0, 0), (4, 2, 2), (6, 12, 9)])
def test_the_dial_allows_that_many_draws(players, option, size):
    env = cc.make("eleusis", num_players=players, deck_size=option, rule="The card must be red.")
    black = [[rank + suit for rank in "A234567"] for suit in "CS"] + [["8C", "9C", "TC", "JC", "8S", "9S", "TS"]]
    env.reset(seed=0, options={"hands": black + [None] * (players - 3)})
    left = []
    while (view := env.view(None))["outcome"] is None:
        if wrong := [name for name in view["legal_moves"] if name.startswith("play") and name[-1] in "CS"]:
            left.append(view["deck_size"])
        play(env, (wrong or view["legal_moves"])[0])
    assert (left, view["outcome"]) == (list(range(size, -1, -1)), "deck ran out")


def test_the_dial_leaves_the_deal_alone_and_the_cards_set_aside_stay_unknown():
    usual, short = (dealt(cc.Setup("eleusis", deck_size=size), 3) for size in (37, 0))
    assert short.view(None) == {**usual.view(None), "deck_size": 0}
    assert short.resample("player_0", 1).view(None)["hands"] == usual.resample("player_0", 1).view(None)["hands"]


FACES = [["JC", "QC", "KC", "JD", "QD", "KD", "AH"], ["JH", "QH", "KH", "AS", "JS", "QS", "KS"]]


def test_a_start_deals_the_named_hands_and_a_starter_that_fits_the_rule():
    env = cc.make("eleusis", num_players=3, rules="easy")
    for seed in range(60):
        env.reset(seed=seed, options={"hands": [*FACES, None]})
        view = env.view(None)
        assert (view["hands"][:2], view["hand_sizes"], view["deck_size"]) == (FACES, [7] * 3, 30)
        assert fits(view["rule_steps"], view)
        assert sum(map(len, env.position().places().values())) == 52


def test_a_start_that_names_no_hand_is_the_seeds_deal():
    env = cc.make("eleusis")
    env.reset(seed=5, options={"hands": [None] * 4})
    assert env.view(None) == dealt(env.setup, 5).view(None)


@pytest.mark.parametrize(
    ("rule", "hands", "reason"),
    [
        (None, [FACES[0], FACES[0]], "more often"),
        (None, [FACES[0][:6], None], "7 cards"),
        ("The card must be a face card.", FACES, "every card that could be the starter"),
    ],
)
def test_an_impossible_start_is_refused(rule, hands, reason):
    with pytest.raises(ValueError, match=reason):
        cc.make("eleusis", num_players=2, rule=rule).reset(seed=0, options={"hands": hands})


def test_the_scripted_team_clears_its_floor():
    assert evaluate(cc.Setup("eleusis"), "scripted", 5000, seed=1_000_001).win_rate > 0.97
