from collections import Counter

import pytest

import cardcoop_env as cc
from cardcoop_env.core.setup import UnplayableError
from tests.support import arranged, dealt, play

IN_ORDER, LEAVE = "123456789", "leave the doves"


def piles(numbers):
    return sum(1 << int(number) - 1 for number in numbers)


def row(hats=IN_ORDER, rabbits=IN_ORDER, variants=(), max_turns=30, **fields):
    return arranged(
        "magic_rabbit",
        {"variants": variants, "max_turns": max_turns},
        hat=[int(hat) for hat in hats],
        rabbit=[int(rabbit) for rabbit in rabbits],
        matching=piles(hat for hat, pile in zip(hats, IN_ORDER, strict=True) if hat == pile),
        **fields,
    )


def flights(env, deed="look at pile 2"):
    """The dove moves on offer after the deed, as two digits each."""
    return {name[20] + name[-1] for name in play(env, deed)["legal_moves"] if name.startswith("move dove")}


def redrawn(env, agent, times=40):
    return [env.resample(agent, seed).view(None) for seed in range(times)]


def test_a_turn_touches_no_pile_with_a_dove_and_any_dove_may_then_move():
    env = row("213456789")
    names = env.view(None)["legal_moves"]
    assert len(names) == 6 + 15 + 15
    assert not set("159") & set("".join(names))
    assert flights(env) == {source + target for source in "159" for target in "234678"}
    view = play(env, "move dove from pile 5 to pile 2")
    assert (view["doves"], view["to_move"], view["turns"]) == ([1, 2, 9], 1, 1)


def test_a_sorted_row_plays_on_until_somebody_stops_the_clock_which_takes_no_turn():
    env = row("132456789", "132456789")
    assert play(env, "swap piles 2 and 3", LEAVE)["outcome"] is None
    view = play(env, "stop the clock")
    assert (view["outcome"], view["winners"], view["turns"]) == ("row sorted", [0, 1, 2], 1)


def test_stopping_with_a_wrong_rabbit_loses():
    view = play(row(rabbits="132456789"), "stop the clock")
    assert (view["outcome"], view["winners"]) == ("stopped too early", [])


@pytest.mark.parametrize(
    ("deed", "outcome"),
    [
        ("swap hats on piles 2 and 3", "row sorted"),
        ("swap piles 2 and 3", "out of time"),
        ("look at pile 2", "out of time"),
    ],
)
def test_the_row_is_judged_after_the_last_turn_with_no_dove_step(deed, outcome):
    assert play(row("132456789", max_turns=1), deed)["outcome"] == outcome


def test_knowledge_follows_the_pile_and_not_the_hat():
    env = row(rabbits="987654321")
    view = play(env, "look at pile 2", LEAVE, "swap piles 2 and 6", LEAVE, "swap hats on piles 6 and 7", LEAVE)
    assert env.view("player_0")["rabbits"] == [None] * 5 + [8] + [None] * 3
    assert env.view("player_1")["rabbits"] == [None] * 9
    assert view["hats"] == [1, 6, 3, 4, 5, 7, 2, 8, 9]
    assert (view["looked_by"][5], view["pile_moved_by"][5], view["hat_moved_by"][5]) == ([0], 1, 2)


def test_reversed_rabbits_must_fall():
    assert play(row(rabbits="987654321", variants=["reversed_rabbits"]), "stop the clock")["winners"]
    assert not play(row(variants=["reversed_rabbits"]), "stop the clock")["winners"]


def test_a_seed_deals_reversed_rabbits_the_mirrored_game():
    base, mirrored = (dealt(cc.Setup("magic_rabbit", 3, name), 7).view(None) for name in ("base", "reversed_rabbits"))
    assert (mirrored["hats"], mirrored["rabbits"]) == (base["hats"], [10 - number for number in base["rabbits"]])


def test_the_joker_hides_its_number_moves_with_its_pile_and_counts_as_that_number():
    env = row("132456789", "132456789", ["joker_rabbit"], joker=piles("2"))
    play(env, "look at pile 2", LEAVE, "swap piles 2 and 3", LEAVE)
    assert (env.view("player_0")["joker"], env.view("player_0")["rabbits"]) == (3, [None] * 9)
    assert env.view("player_1")["joker"] is None
    assert {view["joker"] for view in redrawn(env, "player_0")} == {3}
    assert len({view["rabbits"][2] for view in redrawn(env, "player_0")}) > 5
    assert len({view["joker"] for view in redrawn(env, "player_1")}) > 5
    assert play(env, "stop the clock")["outcome"] == "row sorted"


@pytest.mark.parametrize(
    ("joker", "sighted", "unknown", "shown"),
    [
        ("", "1234567", [8, 9], None),
        ("", "12345678", [], None),
        ("9", "1234567", [8, 9], None),
        ("9", "12345678", [], 9),
        ("8", "12345678", [8, 9], 8),
        ("8", IN_ORDER, [], 8),
    ],
)
def test_eight_numbers_give_away_the_ninth(joker, sighted, unknown, shown):
    env = row(variants=["joker_rabbit"] if joker else [], joker=piles(joker), sighted=[piles(sighted)])
    view = env.view("player_0")
    assert view["rabbits"] == [None if pile in unknown else pile for pile in range(1, 10)]
    assert view["joker"] == shown
    assert len({tuple(other["rabbits"]) for other in redrawn(env, "player_0", 12)}) == (2 if unknown else 1)


def test_show_others_shows_everyone_but_the_looker_and_their_memories_are_redrawn():
    env = row(variants=["show_others"])
    view = play(env, "look at pile 2")
    assert (view["looked_by"][1], view["seen_by"][1]) == ([0], [1, 2])
    assert [env.view(agent)["rabbits"][1] for agent in env.possible_agents] == [None, 2, 2]
    assert {view["rabbits"][1] for view in redrawn(env, "player_1")} == {2}
    others = [env.resample("player_0", seed) for seed in range(20)]
    assert all(other.view("player_1")["rabbits"][1] == other.view(None)["rabbits"][1] for other in others)
    assert len({other.view("player_1")["rabbits"][1] for other in others}) > 4


def test_resampling_is_uniform_over_numbers_and_the_jokers_pile():
    env = row(variants=["joker_rabbit"], joker=piles("9"), sighted=[piles("123456")])
    rows = Counter((*view["rabbits"], view["joker"]) for view in redrawn(env, "player_0", 900))
    assert {row[:6] for row in rows} == {(1, 2, 3, 4, 5, 6)}
    assert len(rows) == 6 * 3
    assert all(25 < times < 80 for times in rows.values())


@pytest.mark.parametrize("rabbits", [IN_ORDER, "123456798"])
def test_a_finished_game_turns_nothing_up_and_resamples_to_the_same_verdict(rabbits):
    env = row(rabbits=rabbits, sighted=[piles("1234567")])
    play(env, "stop the clock")
    assert env.view("player_0")["rabbits"][7:] == [None, None]
    assert {"".join(map(str, view["rabbits"])) for view in redrawn(env, "player_0", 12)} == {rabbits}


@pytest.mark.parametrize(
    ("variants", "doves"),
    [
        ("base", [1, 5, 9]),
        ("four_doves", [1, 3, 5, 9]),
        ("five_doves", [1, 3, 5, 7, 9]),
        ("lovebirds", [4, 5, 9]),
        ("five_doves+lovebirds+owl", [3, 4, 5, 7, 9]),
    ],
)
def test_where_the_doves_start(variants, doves):
    assert row(variants=variants).view(None)["doves"] == doves


@pytest.mark.parametrize(
    ("variants", "expected"),
    [
        ("lazy_doves", "12 54 56 98"),
        ("lovebirds", "46 53 91 92 93 96 97 98"),
        ("owl", "12 13 14 16 17 52 53 54 56 57 93 97 98"),
        ("doves_follow_looks", "12 52 92"),
        ("doves_follow_looks+lazy_doves", "12"),
        ("doves_follow_looks+owl", "12 52"),
        ("five_doves+lazy_doves+owl", "12 32 34 54 56 76"),
        ("four_doves+lovebirds+owl", "31 32 36 37 46 91 97 98"),
    ],
)
def test_where_the_doves_may_go(variants, expected):
    assert flights(row(variants=variants)) == set(expected.split())


def test_the_owl_and_the_lovebirds_keep_their_natures_when_they_move():
    env = row(variants="lovebirds+owl")
    view = play(env, "look at pile 2", "move dove from pile 9 to pile 8", "look at pile 2", "move dove 1 to pile 6")
    assert (view["doves"], view["owl"], view["lovebirds"]) == ([5, 6, 8], 8, [5, 6])
    assert flights(env) == {"64", "81", "82", "83", "89"}


def test_the_dove_step_is_skipped_when_no_dove_may_move():
    assert play(row(variants="doves_follow_looks"), "swap piles 2 and 3")["to_move"] == 1
    assert play(row(variants="doves_follow_looks+lazy_doves"), "look at pile 3")["to_move"] == 1


@pytest.mark.parametrize("variants", ["lovebirds+lazy_doves", "four_doves+five_doves"])
def test_unplayable_combinations_are_refused(variants):
    with pytest.raises(UnplayableError):
        cc.Setup("magic_rabbit", 3, variants)


@pytest.mark.parametrize(
    ("fields", "moves", "hat_claims", "place_claims"),
    [
        ({"sighted": [piles("2")]}, ["swap hats on piles 2 and 3"], [2], []),
        ({"sighted": [piles("2")]}, ["swap piles 2 and 3"], [], [3]),
        ({"sighted": [piles("23")]}, ["swap piles 2 and 3"], [], []),
        ({"sighted": [piles("23")], "hat_claims": piles("3")}, ["swap piles 2 and 3"], [2], [3]),
        ({"sighted": [piles("2")], "hat_claims": piles("3"), "hats": "132456789"}, ["swap piles 2 and 3"], [2], []),
        ({"hat_claims": piles("2"), "place_claims": piles("3")}, ["swap hats on piles 2 and 3"], [], [3]),
        ({}, ["look at pile 2", LEAVE], [2], []),
        ({}, ["look at pile 2", "move dove from pile 1 to pile 2"], [], []),
        ({"variants": "show_others"}, ["look at pile 2", LEAVE], [], []),
        ({"variants": "doves_follow_looks"}, ["look at pile 2", LEAVE], [], []),
        ({"variants": "doves_follow_looks"}, ["look at pile 2", "move dove from pile 1 to pile 2"], [2], []),
        ({"variants": "doves_follow_looks", "sighted": [0, 2]}, ["look at pile 2", "move dove 1 to pile 2"], [], []),
    ],
)
def test_claims_depend_on_public_facts_alone(fields, moves, hat_claims, place_claims):
    for rabbits in IN_ORDER, "987654321":
        view = play(row(rabbits=rabbits, **fields), *moves)
        assert (view["hat_claims"], view["place_claims"]) == (hat_claims, place_claims)


def test_max_turns_counts_the_whole_teams_deeds_and_no_dove_move():
    env = row("132456789", max_turns=4)
    assert play(env, *["look at pile 2", LEAVE] * 3)["outcome"] is None
    view = play(env, "look at pile 2")
    assert (view["outcome"], view["turns"]) == ("out of time", 4)
