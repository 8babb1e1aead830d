import numpy as np
import pytest

import cardcoop_env as cc
from tests.games.quiet_year.oracles import oracle_of
from tests.support import arranged, card, cards, dealt, legal_actions, moves, play

NAMES = ["name entry 1", "name entry 2", "name entry 3"]


def week(effect="none", dice=(), deck="2H 3H 4H KS", lists=(0b1, 0b110), weeks=None, variants=(), **fields):
    """player_0 has drawn the ace of hearts, and the dice lie on A1, B1 and so on."""
    oracle = oracle_of(effect, **({"weeks": weeks} if weeks else {}))
    position = {"week": 1, "phase": 2, "card": card("AH"), "actions_left": 1, "deck": cards(deck), "lists": lists}
    projects = {"dice": dice, "sites": range(len(dice)), "map": [2] * len(dice)}
    return arranged("quiet_year", {"oracle": oracle, "variants": variants}, **position | projects | fields)


def dice_of(view):
    return [project["weeks"] for project in view["projects"]]


def next_week(env):
    return play(env, "choose option 2", "discover something new", "place at L9", "pass", "pass")


@pytest.mark.parametrize(
    ("variants", "move", "lists", "actions"),
    [
        ((), "abundance", ("abundances", "scarcities"), ["discover something new", "hold a discussion"]),
        (["deep_forest"], "adoption", ("adoptions", "taboos"), ["uncover something old", "agree on something"]),
    ],
)
def test_each_setting_sorts_its_lists_and_names_its_actions(variants, move, lists, actions):
    env = dealt(cc.Setup("quiet_year", variants=variants, oracle=oracle_of()))
    view = play(env, *NAMES, f"make entry 2 the {move}")
    assert view["lists"] == {lists[0]: [2], lists[1]: [1, 3]}
    assert (view["week"], view["season"], view["to_move"]) == (1, "spring", 0)
    assert play(env, "choose option 1")["legal_moves"][:2] == actions


def test_the_king_of_spades_ends_the_year_at_once_and_nobody_wins():
    env = week(dice=[2], deck="KS")
    view = next_week(env)
    assert (view["outcome"], view["winners"], dice_of(view)) == ("the year is over", [], [1])
    assert all(env.terminations.values())


@pytest.mark.parametrize(("variants", "double", "plain"), [((), "KD", "QD"), (["deep_forest"], "QD", "KD")])
def test_the_double_card_discards_into_the_next_season_and_gives_two_actions(variants, double, plain):
    env = week(dice=[5], deck=f"{double} 2C 3C KS", variants=variants)
    assert next_week(env)["discarded"] == ["2C", "3C"]
    assert play(env, "choose option 1", "start a 2-week project", "place at A2")["phase"] == "acting"
    view = play(env, "discover something new", "place at A3")
    assert (view["phase"], dice_of(view)) == ("offering contempt", [3, 2])
    view = next_week(week(deck=f"{plain} 2C 3C KS", variants=variants))
    assert (view["discarded"], view["actions_left"]) == ([], 1)


def test_a_die_at_zero_finishes_its_project_and_is_free_that_week():
    env = week(dice=[3, 1, 3, 3, 3, 3])
    assert play(env, "choose option 1")["map"]["B1"] == "finished project"
    view = play(env, "start a 6-week project", "place project 2 at C4")
    assert (dice_of(view), view["finished"]) == ([2, 6, 2, 2, 2, 2], ["B1"])


def test_six_projects_leave_no_die_for_the_card_or_the_action():
    view = play(week("start_project", dice=[3] * 6), "choose option 1")
    assert view["legal_moves"] == ["discover something new", "hold a discussion"]


def test_a_die_placed_by_the_card_does_not_drop_until_next_week():
    env = week("start_project", dice=[4])
    view = play(env, "choose option 1", "start a 1-week project", "place project 2 at C4")
    assert (dice_of(view), view["phase"]) == ([3, 1], "acting")
    assert play(env, "discover something new", "place at C5", "pass", "pass", "choose option 2")["finished"] == ["C4"]


@pytest.mark.parametrize(("verb", "mark"), [("finish", "finished project"), ("fail", "failed project")])
def test_a_project_can_end_early(verb, mark):
    view = play(week(f"{verb}_project", dice=[4, 4]), "choose option 1", f"{verb} project 2")
    assert (view["map"], dice_of(view)) == ({"A1": "project", "B1": mark}, [3])


@pytest.mark.parametrize(("project", "dice"), [(1, [3, 4, 5]), (2, [5, 5])])
def test_a_delay_stops_at_six_and_the_die_still_drops(project, dice):
    env = week("delay_project", dice=[1, 5, 6], weeks=3)
    assert play(env, "choose option 1")["legal_moves"] == ["delay project 1", "delay project 2"]
    assert dice_of(play(env, f"delay project {project}")) == dice


def test_frozen_dice_drop_again_next_week():
    env = week("freeze_dice", dice=[1, 4])
    assert dice_of(play(env, "choose option 1")) == [1, 4]
    assert dice_of(play(env, "discover something new", "place at C5", "pass", "pass", "choose option 2")) == [3]


def test_entries_take_the_lowest_free_number_and_leave_only_their_own_list():
    view = play(week("add_scarcity", lists=[0b1, 0b100]), "choose option 1", "add entry 2 to the scarcities")
    assert view["lists"] == {"abundances": [1], "scarcities": [2, 3]}
    env = week("remove_taboo")
    assert play(env, "choose option 1")["legal_moves"] == ["remove entry 2", "remove entry 3"]
    assert play(env, "remove entry 3")["lists"] == {"abundances": [1], "scarcities": [2]}


@pytest.mark.parametrize(
    "effect", ["finish_project", "fail_project", "delay_project", "add_abundance", "remove_scarcity"]
)
def test_an_effect_that_cannot_apply_does_nothing(effect):
    view = play(week(effect, lists=[0xFF, 0]), "choose option 1")
    assert (view["phase"], view["lists"]) == ("acting", {"abundances": [1, 2, 3, 4, 5, 6, 7, 8], "scarcities": []})


def test_each_player_speaks_once_and_the_cards_discussion_is_not_the_action():
    env = week("discussion", seat=1, active=1)
    assert [play(env, move)["to_move"] for move in ("choose option 1", "speak", "speak")] == [1, 2, 0]
    view = play(env, "speak")
    assert (view["phase"], view["to_move"]) == ("acting", 1)


def test_contempt_is_offered_to_the_others_while_tokens_last():
    env = week(contempt=[17, 0, 2])
    view = play(env, "choose option 1", "discover something new", "place at A1")
    assert (view["to_move"], view["legal_moves"]) == (1, ["pass", "take contempt"])
    assert play(env, "take contempt")["legal_moves"] == ["pass", "give back contempt"]
    view = play(env, "give back contempt")
    assert (view["contempt"], view["week"], view["active"]) == ([17, 1, 1], 2, 1)


def test_the_busiest_year_cannot_fill_the_map():
    env = dealt(cc.Setup("quiet_year", 2, oracle=oracle_of("start_project")))
    while env.view(None)["outcome"] is None:
        env.step(legal_actions(env)[0])
    view = env.view(None)
    assert len(view["map"]) == 2 * (view["week"] - 1) + 1 <= 102


@pytest.mark.parametrize(("variants", "double"), [(["short_game"], "KD"), (["short_game", "deep_forest"], "QD")])
def test_a_short_game_sets_four_of_each_suit_aside_and_resampling_keeps_to_that(variants, double):
    env = dealt(cc.Setup("quiet_year", variants=variants))
    for _, action in zip(range(120), moves(env, 1), strict=False):
        env.step(action)
    assert env.view("player_0")["set_aside"] is None
    views = [env.view(None), *(env.resample("player_0", seed).view(None) for seed in range(20))]
    for view in views:
        assert sorted(name[1] for name in view["set_aside"]) == sorted("CDHS" * 4)
        assert double in view["set_aside"]
        assert not {"KS", *view["drawn"]} & set(view["set_aside"])
    assert len({tuple(view["set_aside"]) for view in views}) > 10


def test_seasons_come_in_order_and_nothing_is_ever_paid():
    batch = cc.make_batch("quiet_year", num_envs=16, seed=0, reward="shaped")
    step, season, ended = batch.reset(), np.zeros(16), 0
    for _ in range(500):
        step = batch.step(batch.random_actions())
        drawn = cc.Setup("quiet_year").layout.decode(step.observation)["card"]
        now = np.where(drawn < 0, 0, np.array([3, 2, 1, 4])[drawn // 13])
        assert np.isin(now - season, [0, 1])[~step.terminated].all()
        assert (season[step.terminated] >= 3).all()
        assert not step.reward.any()
        assert not step.won.any()
        season, ended = now, ended + step.terminated.sum()
    assert ended >= 16


def test_the_scripted_storyteller_finishes_a_varied_year():
    env = dealt(cc.Setup("quiet_year"))
    for action in moves(env, 0, skill=1.0):
        env.step(action)
    view = env.view(None)
    assert view["outcome"] == "the year is over"
    assert {"discovery", "finished project"} <= set(view["map"].values())
    assert env.parse_action("hold a discussion") in env.history
