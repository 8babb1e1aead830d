from collections import Counter

import pytest

import cardcoop_env as cc
from cardcoop_env.games.shamus.rules import RUMMY_DRAW, RUMMY_MELD, UNO_TURN
from cardcoop_experiments.evaluation import evaluate
from tests.support import arranged, card, cards, dealt, moves, play

CIRCLE = "KS QS JS TS 9S"


def table(hands, pile, phase=UNO_TURN, stock="KD QD JD TD 9D", circle=CIRCLE, runs="", sets="", settings=(), **fields):
    order = [card(name) for name in pile.split()]
    return arranged(
        "shamus",
        {"num_players": len(hands), **dict(settings)},
        hands=[cards(hand) for hand in hands],
        pile=order,
        height=[order.index(number) + 1 if number in order else 0 for number in range(52)],
        discards=cards(pile),
        stock=cards(stock),
        circle=cards(circle),
        runs=cards(runs),
        sets=cards(sets),
        phase=phase,
        **{"seat": int(phase != UNO_TURN), "turns_left": len(circle.split()), **fields},
    )


def legal(env, *names):
    return set(play(env, *names)["legal_moves"])


def melds(env):
    return {name for name in legal(env) if not name.startswith("discard")}


SENIOR_ONLY = {"variants": ["senior_only"]}


def test_uno_matches_suit_or_rank_or_draws_and_may_play_only_the_drawn_card():
    env = table(["7C 3H 5C", "AC"], "7H", stock="9H")
    assert legal(env) == {"play 7C", "play 3H", "draw"}
    assert legal(env, "draw") == {"play 9H", "pass"}
    assert (env.view("player_0")["drawn"], env.view("player_1")["drawn"]) == ("9H", None)
    view = play(env, "play 9H")
    assert (view["pile"][:2], len(view["pile"]), view["circle_size"], view["to_move"]) == (["7H", "9H"], 3, 4, 1)


def test_a_drawn_card_that_does_not_match_still_gives_a_step():
    assert legal(table(["5C", "AC"], "7H", stock="9C"), "draw") == {"pass"}


def test_an_empty_stock_lets_uno_pass_and_makes_rummy_take():
    env = table(["7C", "AC"], "7H", stock="", circle="KS KC")
    assert legal(env) == {"play 7C", "pass"}
    assert legal(env, "pass") in ({"take KS"}, {"take KC"})


@pytest.mark.parametrize(("points", "outcome"), [(49, "circle ran out"), (50, "senior")])
def test_the_last_uno_play_comes_before_the_last_circle_card(points, outcome):
    assert play(table(["7C", "AC"], "7H", circle="KS", points=points), "play 7C")["outcome"] == outcome


def test_a_meld_wins_senior_at_once():
    view = play(table(["", "AC AD AH 5C"], "7H", RUMMY_MELD, points=5), "lay AC AD AH")
    assert (view["points"], view["outcome"], view["winners"]) == (50, "senior", [0, 1])


def test_senior_is_gone_for_good():
    env = table(["7C 3C 5C 6C 8C", "AC"], "7H")
    assert not play(env, "play 7C")["senior_gone"]  # four cards against four
    env = table(["7C 3C 5C 6C 8C 9C", "AC"], "7H")
    view = play(env, "play 7C")
    assert (view["senior_gone"], view["outcome"]) == (True, None)
    assert play(table(["7C", "AC"], "7H", points=60, senior_gone=1), "play 7C")["outcome"] is None


def test_senior_only_is_lost_with_senior():
    view = play(table(["7C 3C 5C 6C 8C 9C", "AC"], "7H", settings=SENIOR_ONLY), "play 7C")
    assert (view["outcome"], view["winners"]) == ("senior gone", [])


@pytest.mark.parametrize(
    ("points", "settings", "outcome"), [(100, (), "junior"), (99, (), None), (100, SENIOR_ONLY, None)]
)
def test_junior_needs_a_hundred_points_and_the_last_discard(points, settings, outcome):
    env = table(["3C", "5H"], "7H", RUMMY_MELD, points=points, settings=settings)
    assert play(env, "discard 5H")["outcome"] == outcome


@pytest.mark.parametrize(
    ("name", "stock", "held", "gone"),
    [("2H", "KD QD JD", 4, False), ("4H", "KD QD JD TD", 6, True), ("4H", "KD", 3, False)],
)
def test_a_penalty_costs_the_turn_and_spares_the_circle(name, stock, held, gone):
    view = play(table(["3H 5C", f"{name} AC"], "7H", RUMMY_MELD, stock), f"discard {name}")
    assert (view["hand_sizes"][0], view["circle_size"], view["to_move"], view["senior_gone"]) == (held, 5, 1, gone)


def test_there_is_no_penalty_for_an_empty_hand_or_from_an_empty_stock():
    view = play(table(["", "2H AC"], "7H", RUMMY_MELD), "discard 2H")
    assert (view["hand_sizes"][0], view["circle_size"], view["to_move"]) == (0, 4, 1)
    assert legal(table(["3H", "2H AC"], "7H", RUMMY_MELD, stock=""), "discard 2H") == {"play 3H", "pass"}


def test_the_first_upcard_can_be_a_penalty():
    views = [dealt(cc.Setup("shamus", variants=["senior_only"]), seed).view(None) for seed in range(40)]
    for view in views:
        penalty = {"2": 2, "4": 4}.get(view["pile"][0][0], 0)
        assert (view["hand_sizes"], view["to_move"]) == ([6 + penalty, 6], int(penalty > 0))
        assert (view["circle_size"], view["senior_gone"]) == (10, False)
    assert {view["hand_sizes"][0] for view in views} == {6, 8, 10}


def test_aces_are_low_in_runs_and_cards_score_their_number():
    env = table(["3D", "AC 2C 3C JH QH KH AH AS QC KC"], "7H", RUMMY_MELD, circle="9S")
    assert melds(env) == {"lay AC 2C 3C", "lay JH QH KH", "lay AC AH AS"}
    assert play(env, "lay AC 2C 3C")["points"] == 6
    assert play(env, "lay JH QH KH")["points"] == 36
    assert melds(env) == set()


def test_any_three_of_four_make_a_set_and_the_fourth_may_go_either_way():
    env = table(["3D", "7C 7D 7H 7S AC"], "8C", RUMMY_MELD, runs="4H 5H 6H")
    threes = {"lay 7C 7D 7H", "lay 7C 7D 7S", "lay 7C 7H 7S", "lay 7D 7H 7S"}
    assert melds(env) == threes | {"add 7H to a run"}
    play(env, "lay 7C 7D 7S")
    assert melds(env) == {"add 7H to a run", "add 7H to a set"}


def test_a_card_is_always_kept():
    assert melds(table(["3D", "5C 6C 7C"], "8H", RUMMY_MELD)) == set()
    env = table(["3D", "5C 6C"], "8H", RUMMY_MELD, runs="2C 3C 4C")
    assert legal(env, "add 5C to a run") == {"discard 6C"}


@pytest.mark.parametrize(
    ("hand", "pile", "runs", "meld"),
    [
        ("5C 6C", "7C AH", "", "lay 5C 6C 7C"),
        ("AH", "7C 7D 7H", "", "lay 7C 7D 7H"),  # with the cards above it
        ("", "7C AH", "4C 5C 6C", "add 7C to a run"),
        ("6C", "7C AH", "3C 4C 5C", "add 6C 7C to a run"),
        ("5C", "7C 6C AH", "2C 3C 4C", "lay 5C 6C 7C"),
        ("5C", "7C 6C", "", None),  # no card would be left
        ("", "7C 6C", "3C 4C 5C", None),
        ("5C 8D", "7C AH", "", None),
    ],
)
def test_a_deep_take_melds_the_deepest_at_once(hand, pile, runs, meld):
    env = table(["3D", hand], pile, RUMMY_DRAW, runs=runs)
    assert ("take 7C" in legal(env)) == (meld is not None)
    if meld:
        assert legal(env, "take 7C") == {meld}
        assert play(env, meld)["phase"] == "melding"


def test_the_top_card_may_be_taken_and_thrown_back():
    assert play(table(["3D", "AC"], "7H", RUMMY_DRAW), "take 7H", "discard 7H")["pile"] == ["7H"]


def test_with_four_the_circle_drops_after_the_second_uno_turn_and_both_hands_count():
    env = table(["7C 3C 5C 6C 8C 9C", "AC", "AH", "3H"], "7H")
    view = play(env, "play 7C", "take 7C", "discard AC")
    assert (view["circle_size"], view["senior_gone"]) == (5, False)
    view = play(env, "play AH")
    assert (view["circle_size"], view["senior_gone"], view["to_move"]) == (4, True, 3)


@pytest.mark.parametrize(("other", "points", "won"), [("", 100, True), ("", 99, False), ("5C", 100, False)])
def test_four_players_need_both_hands_and_twice_the_points(other, points, won):
    senior = table(["7C", "AC", other, "3H"], "7H", points=points)
    assert play(senior, "play 7C")["outcome"] == ("senior" if won else None)
    junior = table(["3C", "AC", "3H", other], "7H", RUMMY_MELD, points=100 + points)
    assert play(junior, "discard AC")["outcome"] == ("junior" if won else None)


def test_taken_cards_are_public_and_resampling_keeps_them():
    env = table(["3D", "AC 5C"], "8C 7H", RUMMY_DRAW, stock="KD QD", circle="KS QS")
    play(env, "take 7H", "discard AC")
    assert env.view("player_0")["taken"] == [[], ["7H"]]
    guesses = Counter(name for seed in range(250) for name in env.resample("player_0", seed).view(None)["hands"][1])
    assert guesses.pop("7H") == 250
    assert set(guesses) == {"5C", "KD", "QD", "KS", "QS"}
    assert all(30 < times < 70 for times in guesses.values())


def test_resampling_during_a_deep_take_leaves_the_meld_possible():
    env = table(["3D", "5C"], "7C 6C AH", RUMMY_DRAW, stock="8C KD QD")
    play(env, "take 7C")
    found = {tuple(env.resample("player_0", seed).view(None)["legal_moves"]) for seed in range(20)}
    assert found == {("lay 5C 6C 7C",), ("lay 6C 7C 8C",)}


@pytest.mark.parametrize("players", [2, 4])
def test_resampling_agrees_with_every_card_seen_to_move(players):
    for seed in range(4):
        env, held = dealt(cc.Setup("shamus", players), seed), [set() for _ in range(players)]
        for index, action in enumerate(moves(env, seed)):
            before = env.view("player_0")
            env.step(action)
            after = env.view("player_0")
            on_table = {name for cards in [after["pile"], *after["runs"], *after["sets"]] for name in cards}
            held[before["to_move"]] |= set(before["pile"])
            held = [known - on_table for known in held]
            hands = env.resample(f"player_{index % players}", index).view(None)["hands"]
            assert all(known <= set(hand) and not on_table & set(hand) for known, hand in zip(held, hands, strict=True))


@pytest.mark.parametrize(
    ("turns", "sizes"),
    [
        (5, [8, 6, 4, 2, 0]),
        (8, [8, 6, 5, 4, 3, 2, 1, 0]),
        (10, [9, 8, 7, 6, 5, 4, 3, 2, 1, 0]),
        (12, [10, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]),
    ],
)
@pytest.mark.parametrize("players", [2, 4])
def test_the_circle_lasts_for_the_turns_that_the_dial_gives(players, turns, sizes):
    hands, circle = ["AC", "AD", "AH", "AS"][:players], "3S 5S 6S 7S 8S 9S TS JS QS KS"
    env = table(hands, "7H", stock="", circle=circle, settings={"circle_turns": turns}, turns_left=turns)
    for turn, size in enumerate(sizes, 1):
        for _ in range(players // 2 - 1):
            top = play(env, "pass")["pile"][-1]
            play(env, f"take {top}", f"discard {top}")
        view = play(env, "pass")
        assert (view["circle_size"], len(view["pile"])) == (size, 11 - size)
        assert view.get("turns_left") == (None if turns == 10 else turns - turn)
        if size:
            play(env, f"take {view['pile'][-1]}", f"discard {view['pile'][-1]}")
    assert view["outcome"] == "circle ran out"


def test_two_circle_cards_are_both_shown_and_the_hand_is_compared_after_both():
    view = play(table(["7C 3C 5C 6C 8C", "AC"], "7H", settings={"circle_turns": 8}, turns_left=4), "play 7C")
    assert (view["circle_size"], view["senior_gone"], view["last_cards"]) == (3, True, view["pile"][1:])
    assert view["last_move"].endswith("{} and {} fell from the Circle".format(*view["pile"][2:]))


def test_the_hand_is_compared_though_no_circle_card_falls():
    view = play(table(["7C 3C 5C 6C 8C 9C TC", "AC"], "7H", settings={"circle_turns": 12}, turns_left=7), "play 7C")
    assert (view["circle_size"], view["senior_gone"], view["pile"]) == (5, True, ["7H", "7C"])


def test_the_dial_leaves_the_deal_alone():
    usual, longer = (dealt(cc.Setup("shamus", circle_turns=turns), 3).view(None) for turns in (10, 17))
    assert longer == {**usual, "turns_left": 17}


HAND = ["AC", "2C", "3C", "7D", "7H", "7S"]


@pytest.mark.parametrize("hands", [[None, HAND], [None, None, HAND, None]])
def test_a_start_deals_the_named_hands(hands):
    env = cc.make("shamus", num_players=len(hands))
    for seed in range(3):
        env.reset(seed=seed, options={"hands": hands})
        view = env.view(None)
        assert (view["hands"][hands.index(HAND)], view["circle_size"], len(view["pile"])) == (HAND, 10, 1)
        assert (
            sum(map(len, env.position().places().values())) == sum(view["hand_sizes"]) + view["stock_size"] + 11 == 52
        )
        for action in moves(env, seed):
            env.step(action)


@pytest.mark.parametrize(
    ("hands", "reason"),
    [
        ([HAND, HAND], "more often"),
        ([HAND[:5], None], "6 cards"),
        ([HAND], "2 seats"),
        ([None, [*HAND[:5], "JK1"]], "JK1"),
    ],
)
def test_an_impossible_start_is_refused(hands, reason):
    with pytest.raises(ValueError, match=reason):
        cc.make("shamus").reset(seed=0, options={"hands": hands})


@pytest.mark.parametrize(("open_hands", "floor"), [(False, 0.35), (True, 0.77)])
def test_the_scripted_team_clears_its_floor(open_hands, floor):
    assert evaluate(cc.Setup("shamus", open_hands=open_hands), "scripted", 1000, seed=1_000_001).win_rate > floor
