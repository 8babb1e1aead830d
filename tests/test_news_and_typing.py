"""What people are told of a game, and what they may type."""

import re

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_env.core.match import Match
from cardcoop_env.present.picture import scene_of
from cardcoop_env.present.text import news, verdict
from cardcoop_env.present.typed_moves import moves_meant
from tests.contract.test_playthroughs import stored


def begun(game, *names, seed=1, hands=None, **settings):
    match = Match(cc.Setup(game, **settings))
    match.reset(seed, {"hands": hands} if hands else None)
    for name in names:
        match.step(match.parse_action(name))
    return match


def steps(match, most):
    """Random moves, each with a spectator's views on either side of it."""
    random, after = np.random.default_rng(0), match.view(None)
    for _ in range(most):
        if not match.over:
            before, name = after, str(random.choice(after["legal_moves"]))
            match.step(match.parse_action(name))
            yield before, name, (after := match.view(None))


def meant(match, text):
    return [reading.name for reading in moves_meant(match, text)]


@pytest.mark.parametrize(
    ("title", "earlier", "texts", "names"),
    [
        ("magic_rabbit", [], ["look 3", "Look at 3.", "look3", "look pile three"], ["look at pile 3"]),
        ("magic_rabbit", [], ["hats 2 6", "swap hat 6, 2"], ["swap hats on piles 2 and 6"]),
        ("magic_rabbit", [], ["swap piles 6 2", "piles 2-6"], ["swap piles 2 and 6"]),
        ("magic_rabbit", [], ["swap 2 6"], ["swap hats on piles 2 and 6", "swap piles 2 and 6"]),
        ("magic_rabbit", [], ["look 5", "look 33", "hats 2 2", "dove 1 3", "the", "", "look " * 99], []),
        ("magic_rabbit", ["look at pile 3"], ["dove 5 2", "move 5 to 2"], ["move dove from pile 5 to pile 2"]),
        ("magic_rabbit", ["look at pile 3"], ["dove 2 5", "dove to 5"], []),
        ("magic_rabbit", ["look at pile 3"], ["leave", "leave doves", "pass"], ["leave the doves"]),
        (
            "magic_rabbit",
            ["look at pile 3", "move dove from pile 1 to pile 2", "look at pile 3"],
            ["move dove 2 to pile 4"],
            ["move dove from pile 5 to pile 4", "move dove from pile 2 to pile 4"],
        ),
        ("concensus", [], ["bid two", "bid: 2"], ["bid 2"]),
        ("splitting_stacks", [], ["end", "done", "end my turn"], ["end turn"]),
        ("shamus", [], ["draw a card"], ["draw"]),
        ("quiet_year", [], ["name"], ["name entry 1"]),
    ],
)
def test_short_forms_of_moves(title, earlier, texts, names):
    match = begun(title, *earlier)
    assert [meant(match, text) for text in texts] == [names] * len(texts)


def test_a_card_may_be_written_in_any_usual_way():
    match = begun("eleusis", num_players=2, hands=[["TH", "QS", "2C", "3C", "4C", "5C", "AS"], None])
    for text in "th", "10H", "10 h", "ten of hearts", "play the 10 of Hearts", "10♥", "put T♡":
        assert meant(match, text) == ["play TH"]
    assert [meant(match, text) for text in ("queen of spades", "as", "KS")] == [["play QS"], ["play AS"], []]


def test_a_word_that_turns_a_names_sense_is_never_assumed():
    match = begun("eleusis")
    next(None for *_, after in steps(match, 30) if "no guess" in after["legal_moves"])
    assert ("no guess" in meant(match, "guess"), meant(match, "guess red")) == (False, [])
    match.step(match.parse_action("guess one test"))
    assert [meant(match, text) for text in ("low", "lower", "no lower")] == [
        ["test low"],
        ["test lower"],
        ["test no lower"],
    ]


@pytest.mark.parametrize("name", ["splitting_stacks", "portraits", "card_combat"])
def test_a_move_of_two_steps_may_be_typed_whole(name):
    match = begun(name)
    *_, choosing = next(step for step in steps(match, 200) if step[2].get("mid_move") == "choosing")
    whole = choosing["legal_moves"][-1]
    actions = match.history[-1], match.parse_action(whole)
    match.undo()
    assert moves_meant(match, whole) == [(whole, actions)]


@pytest.mark.parametrize(("name", "deed"), [("magic_rabbit", "look|swap|stop"), ("rummy_4x4", "place")])
def test_a_turn_of_two_steps_is_one_line_of_news(name, deed):
    match, played, lines = begun(name, seed=0), stored(name)[1], []
    for move in played:
        before = match.view("player_0")
        match.step(match.parse_action(move))
        lines += news(match.setup.spec, before, match.view("player_0"))
    assert len(lines) == sum(bool(re.match(deed, move)) for move in played) < len(played)


def test_two_draws_are_two_lines_of_news():
    views = [begun("splitting_stacks", *["draw"] * draws).view("player_1") for draws in (1, 2)]
    assert news(cc.spec("splitting_stacks"), *views) == ["player_0 drew a card"]


def test_concensus_names_the_seat_that_went_over_its_bid():
    spec, misses = cc.spec("concensus"), 0
    for before, _, after in steps(begun("concensus", hand_size=3, max_deals=6), 200):
        missed = after["deals"] > before["deals"] and after["deal_size"] == before["deal_size"]
        named = re.findall(r"player_(\d) missed", news(spec, before, after)[0])
        assert [before["tricks"][int(seat)] == before["bids"][int(seat)] for seat in named] == [True] * missed
        assert re.findall(r"player_(\d) missed", scene_of(spec, after).last_move) == named
        misses += missed
    assert misses > 1


@pytest.mark.parametrize("settings", [{}, {"variants": ["doves_follow_looks"]}, {"variants": ["show_others"]}])
def test_a_move_is_warned_of_exactly_when_it_makes_a_claim(settings):
    warned = 0
    for before, name, after in steps(begun("magic_rabbit", max_turns=120, **settings), 230):
        touched = set(after["last_turn"]["piles"])
        key = "place_claims" if name.startswith("swap piles") else "hat_claims"
        earlier = set() if name.startswith("swap") else set(before[key])
        claimed = bool(touched & set(after[key]) - earlier)
        assert (name in before.get("move_warnings", {})) == claimed, name
        warned += claimed
    assert warned


def test_only_the_mover_is_warned_and_only_where_claims_are_kept():
    assert "move_warnings" not in begun("magic_rabbit", "look at pile 3").view("player_1")
    assert "move_warnings" not in begun("magic_rabbit", "look at pile 3", hide_claims=True).view("player_0")


def test_a_lost_row_names_its_wrong_piles_and_keeps_the_rabbits_from_the_seats():
    match = begun("magic_rabbit", "look at pile 3", max_turns=1)
    view = match.view(None)
    hats, rabbits = (
        ", ".join(str(pile) for pile, number in enumerate(view[key], 1) if number != pile)
        for key in ("hats", "rabbits")
    )
    reason = f"The team lost: its turns ran out with the wrong hat on piles {hats}"
    assert verdict(match.setup.spec, view) == f"{reason} and the wrong rabbit on piles {rabbits}."
    assert verdict(match.setup.spec, match.view("player_0")) == f"{reason}."


def test_a_game_cut_short_in_mid_move_tells_that_move_and_is_no_loss():
    match = begun("magic_rabbit", max_steps=1)
    ((before, _, after),) = steps(match, 1)
    assert news(match.setup.spec, before, after) == [after["last_move"]]
    assert "cut short" in verdict(match.setup.spec, after)
