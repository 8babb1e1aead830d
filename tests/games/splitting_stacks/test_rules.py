from collections import Counter

import pytest

import cardcoop_env as cc
from tests.support import arranged, card, cards, play


def table(hands, tops, until_split=None, deck="", players=3, variants=(), **fields):
    stacks = [card(name) for name in tops.split()]
    return arranged(
        "splitting_stacks",
        {"num_players": players, "variants": variants},
        hands=[cards(hand) for hand in hands],
        top=stacks + [-1] * (18 - len(stacks)),
        until_split=until_split or [3] * len(stacks),
        stacks=len(stacks),
        tops=cards(tops),
        played=cards(tops),
        deck=cards(deck),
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
