from collections import Counter
from itertools import product

import pytest

import cardcoop_env as cc
from cardcoop_agents import make_agent, turn_in
from tests.support import arranged, card, cards, dealt, play


def table(hands, tops, until_split=None, deck="", players=3, variants=(), reserve=0, options=None, **fields):
    stacks = [card(name) for name in tops.split()]
    shown = sum(1 << top for top in set(stacks))
    return arranged(
        "splitting_stacks",
        {"num_players": players, "variants": variants, **(options or {})},
        hands=[cards(hand) for hand in hands],
        top=stacks + [-1] * (18 - len(stacks)),
        until_split=until_split or [3] * len(stacks),
        stacks=len(stacks),
        tops=shown,
        played=shown,
        deck=cards(deck),
        draws_left=len(deck.split()) - reserve,
        **fields,
    )


@pytest.mark.parametrize(
    ("seat", "playable"),
    [(0, {"2H", "KD"}), (1, {"2S", "KC"}), (2, {"2H", "2S"}), (3, {"KD", "KC"})],
)
def test_each_role_narrows_what_goes_on_an_ace(seat, playable):
    hands = ["2H 2S KD KC 3H" if other == seat else "" for other in range(4)]
    moves = table(hands, "AH", players=4, seat=seat).view(None)["legal_moves"]
    assert set(moves) == {"end turn"} | {f"play {name} on stack 1" for name in playable}


def test_the_team_wins_when_hands_are_empty_though_the_deck_is_not():
    view = play(table(["8H", "", ""], "7H", deck="2C"), "play 8H")
    assert (view["outcome"], view["winners"]) == ("all hands empty", [0, 1, 2])


def test_two_idle_rounds_lose_and_skipped_turns_count():
    env = table(["2C", "", "3C"], "7H")
    assert play(env, "end turn", "end turn", "end turn")["outcome"] is None
    view = play(env, "end turn")
    assert (view["outcome"], view["winners"]) == ("stuck", [])


@pytest.mark.parametrize(("variants", "height"), [((), 4), (["late_split"], 5)])
def test_a_stack_splits_in_two_at_its_height(variants, height):
    fresh = cc.make("splitting_stacks", variants=variants)
    fresh.reset(seed=0)
    assert [stack["until_split"] for stack in fresh.view(None)["stacks"]] == [height - 1] * 4
    view = play(table(["8H 2C", "", ""], "7H", [1], variants=variants), "play 8H")
    assert view["stacks"] == [{"top": "8H", "until_split": height}] * 2


def test_two_stacks_starts_with_two():
    env = cc.make("splitting_stacks", num_players=4, variants=["two_stacks"])
    env.reset(seed=0)
    assert len(env.view(None)["stacks"]) == 2


def test_a_jack_brings_in_the_waiting_role_at_once():
    view = play(table(["JH TC QC", "2C", "3C"], "TH"), "play JH")
    assert (view["roles"], view["waiting_role"]) == (["downward", "monochrome", "alternating"], "upward")
    assert "play TC on stack 1" in view["legal_moves"]
    assert "play QC on stack 1" not in view["legal_moves"]


@pytest.mark.parametrize(("variants", "role"), [((), "monochrome"), (["royal_rotation"], "alternating")])
def test_a_king_rotates_only_under_royal_rotation(variants, role):
    assert play(table(["KH 5C", "2C"], "AH", players=2, variants=variants), "play KH")["roles"][0] == role


def test_giving_needs_a_play_and_room_and_is_one_card_apiece():
    env = table(["8H 2C 3C 4C", "AS", "AD 2D 3D 4D 5D 6D 7D 8D"], "7H", deck="KC")
    assert env.view(None)["legal_moves"] == ["play 8H on stack 1", "draw", "end turn"]
    assert play(env, "play 8H")["legal_moves"] == ["end turn", "give to player_1"]
    assert play(env, "give to player_1", "give 2C to player_1")["to_move"] == 1


def test_only_the_giver_knows_the_gift_and_resampling_keeps_it():
    env = table(["8H 2C 3C", "AS", "AD"], "7H", deck="KC QC JC")
    play(env, "play 8H", "give to player_1", "give 2C to player_1")
    assert "2C" not in env.describe("player_2")
    assert all("2C" in env.resample("player_0", seed).view(None)["hands"][1] for seed in range(20))
    guesses = Counter(name for seed in range(300) for name in env.resample("player_2", seed).view(None)["hands"][1])
    assert set(guesses) == {"2C", "3C", "AS", "KC", "QC", "JC"}
    assert all(70 < times < 130 for times in guesses.values())  # each is in the hand a third of the time


READINGS = ("split_opens_other_end", "new_stack_counts_from_one", "starter_not_counted")


def stacks_of(view):
    return [(stack["top"], stack["until_split"]) for stack in view["stacks"]]


@pytest.mark.parametrize("height", [4, 5])
@pytest.mark.parametrize(("other_end", "from_one", "not_counted"), list(product([False, True], repeat=3)))
def test_the_readings_of_a_split_combine(height, other_end, from_one, not_counted):
    readings = dict(zip(READINGS, (other_end, from_one, not_counted), strict=True))
    run = ["2H", "3H", "4H", "5H", "6H"][: height if not_counted else height - 1]
    env = cc.make("splitting_stacks", num_players=2, variants=["late_split"] * (height == 5), hand_size=6, **readings)
    for seed in range(500):
        env.reset(seed=seed, options={"hands": [["2H", "3H", "4H", "5H", "6H", "9C"], None]})
        if stacks_of(env.view(None))[0][0] == "AH":
            break
    for name in run:
        assert len(env.view(None)["stacks"]) == 3
        if play(env, f"play {name}")["shown"]:
            play(env, "play on stack 1")
    old, *_, new = stacks_of(view := env.view("player_1"))
    assert old == (run[-1], height)
    assert new == ("AH" if other_end else run[-1], height - 1 if from_one else height)
    assert view.get("other_ends", [])[::3] == (["AH", "AH"] if other_end else [])
    assert view.get("readings", []) == [name for name in READINGS if readings[name]]


def test_a_reopened_end_can_be_played_on():
    env = table(["8H 5H 2C", "", ""], "7H", [1], other_end=[card("4H")], split_opens_other_end=1)
    assert "play 5H on stack 2" in play(env, "play 8H")["legal_moves"]


def test_a_full_table_opens_no_more_stacks():
    env = table(["8H 2C", "", ""], "7H" + " KS" * 17, [1] + [3] * 17, new_stack_counts_from_one=1)
    assert stacks_of(play(env, "play 8H")) == [("8H", 4)] + [("KS", 3)] * 17


@pytest.mark.parametrize(("reserve", "draws"), [(33, 3), (36, 0), (48, 0)])
def test_the_reserve_is_never_drawn(reserve, draws):
    env = dealt(cc.Setup("splitting_stacks", deck_reserve=reserve))
    assert env.view(None)["deck_size"] == draws
    view = play(env, *["draw"] * draws)
    assert "draw" not in view["legal_moves"]
    assert (view["deck_size"], view["reserve_size"]) == (0, 36 - draws)


def test_an_empty_hand_is_skipped_when_only_the_reserve_is_left():
    assert play(table(["2C", "", "3C"], "7H", deck="KC", reserve=1), "end turn")["to_move"] == 2
    assert play(table(["2C", "", "3C"], "7H", deck="KC QC", reserve=1), "end turn")["to_move"] == 1


@pytest.mark.parametrize(("open_hands", "move"), [(False, "draw"), (True, "end turn")])
def test_with_open_hands_the_team_does_not_draw_while_a_teammate_can_play(open_hands, move):
    env = table(["", "8S", ""], "7H", deck="2C 3C", options={"open_hands": open_hands}, idle_turns=2)
    team = make_agent("scripted", env.setup)
    assert env.action_name(int(team.act(turn_in(env, team))[0])) == move


def test_named_hands_are_dealt_and_the_rest_comes_from_the_seed():
    env = cc.make("splitting_stacks", hand_size=2)
    env.reset(seed=0, options={"hands": [["2C", "3C"], None, ["5H", "6H"]]})
    view = env.view(None)
    assert (view["hands"][0], len(view["hands"][1]), view["hands"][2]) == (["2C", "3C"], 2, ["5H", "6H"])
    assert len({*view["played"], *(name for hand in view["hands"] for name in hand)}) == 52 - view["deck_size"] == 10


@pytest.mark.parametrize("hands", [[["2C", "3C"], ["2C", "4C"]], [["2C"], None], [["2C", "JK1"], None], [["2C", "3C"]]])
def test_an_impossible_deal_is_refused(hands):
    with pytest.raises(ValueError, match="cannot be dealt so"):
        cc.make("splitting_stacks", num_players=2, hand_size=2).reset(seed=0, options={"hands": hands})
