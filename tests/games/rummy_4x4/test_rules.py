from collections import Counter

import pytest

import cardcoop_env as cc
from tests.games.rummy_4x4.decoding import rank
from tests.support import arranged, card, cards, dealt, play

FULL_BUT_B1 = "2C . 9C 5C / 9D 5D 2D KD / 5H KH 9H 7H / KS 7S JS 3S"


def table(grid, hands, deck="", **settings):
    """`grid` gives rows from the top, as in "5C 6C / . KD". Cells left out are empty."""
    rows = [[*row.split(), *"...."][:4] for row in [*grid.split("/"), "", "", ""][:4]]
    names = [None if name == "." else name for row in rows for name in row]
    unplayed = Counter(map(rank, " ".join([*hands, deck]).split()))
    return arranged(
        "rummy_4x4",
        {"num_players": len(hands), **settings},
        hands=[cards(hand) for hand in hands],
        deck=cards(deck),
        grid=[card(name) if name else 0 for name in names],
        ranks=[rank(name) for name in names],
        table=sum(1 << cell for cell, name in enumerate(names) if name),
        on_table=cards(" ".join(filter(None, names))),
        unplayed=[unplayed[number] for number in range(1, 15)],
    )


def removals(grid, name, cell):
    """The series on offer after a placement, in a game with jokers."""
    view = play(table(grid, [name, "8S"], variants=["jokers"]), f"place {name} on {cell}")
    if view["phase"] == "placing":
        return set()
    assert view["legal_moves"][0] == "remove nothing"
    return {move.removeprefix("remove ") for move in view["legal_moves"][1:]}


@pytest.mark.parametrize(("variants", "hand", "deck"), [((), 4, 40), (["small_hands"], 3, 42), (["jokers"], 4, 42)])
def test_the_deal_fills_the_hands_and_the_corners(variants, hand, deck):
    view = dealt(cc.Setup("rummy_4x4", 2, variants)).view(None)
    assert (view["hand_sizes"], view["deck_size"]) == ([hand, hand], deck)
    assert ["".join("x" if name else "." for name in row) for row in view["grid"]] == ["x..x", "....", "....", "x..x"]


def test_a_card_must_go_beside_another_and_neither_diagonals_nor_edges_join():
    moves = table("/ . . . 5C / KD", ["9H", "2C"]).view(None)["legal_moves"]
    assert set(moves) == {f"place 9H on {cell}" for cell in ("d1", "c2", "d3", "a2", "b3", "a4")}


@pytest.mark.parametrize(
    ("line", "is_series"),
    [
        ("5C 5D 5H", True),
        ("5C 6D 7H", True),
        ("7C 6D 5H", True),
        ("AC 2D 3H", True),
        ("QC KD AH", True),
        ("AC KD QH", True),
        ("KC AD 2H", False),
        ("2C AD KH", False),
        ("5C 7D 6H", False),
        ("5C 6D 5H", False),
        ("5C JK1 7H", True),
        ("5C JK1 5H", True),
        ("5C JK1 6H", False),
        ("JK1 JK2 AH", True),
        ("QC KD JK1", True),
        ("KC AD JK1", False),
        ("KC JK1 2H", False),
    ],
)
def test_what_makes_a_series_in_a_row_and_in_a_column(line, is_series):
    first, second, third = line.split()
    assert removals(f"{first} {second} / / / . . . TS", third, "c1") == ({"left three"} if is_series else set())
    assert removals(f". . . TS / {first} / / {third}", second, "a3") == ({"bottom three"} if is_series else set())


@pytest.mark.parametrize(
    ("grid", "name", "cell", "offered"),
    [
        ("5C . 7C 8C", "6C", "b1", {"left three", "right three", "whole row"}),
        ("5C 6C 7C", "8C", "d1", {"right three", "whole row"}),  # the left three lack the card just placed
        ("5C 6C 7C", "KC", "d1", set()),
        ("QC . AC 2C", "KC", "b1", {"left three"}),
        ("5C 6C / . . . 2H", "7C", "d1", set()),  # a gap
        ("5C / . 6C 2H", "7C", "c3", set()),  # a diagonal
        ("4C 5C . 5D / KH", "JK1", "c1", {"left three", "right three"}),  # no one rank makes the four a series
    ],
)
def test_a_removal_is_any_series_through_the_placed_card(grid, name, cell, offered):
    assert removals(grid, name, cell) == offered


def test_row_and_column_combine_freely():
    rows, columns = ["left three", "right three", "whole row"], ["top three", "bottom three", "whole column"]
    both = [f"{row} and {column}" for row in rows for column in columns]
    grid = ". 6D / 5C . 7C 8C / . 6H / . 6S"
    assert removals(grid, "6C", "b2") == {*rows, *columns, *both}
    view = play(table(grid, ["6C", "2C"]), "place 6C on b2", "remove right three and top three")
    assert view["removed"] == ["6C", "7C", "8C", "6D", "6H"]
    assert [name for row in view["grid"] for name in row if name] == ["5C", "6S"]


def test_the_draw_follows_the_removal_which_may_be_declined():
    env = table("5C 6C", ["7C 2D", "2C"], deck="KS")
    assert play(env, "place 7C on c1")["hands"][0] == ["2D"]
    view = play(env, "remove nothing")
    assert (view["grid"][0], view["hands"][0], view["to_move"]) == (["5C", "6C", "7C", None], ["2D", "KS"], 1)


def test_emptying_the_table_wins_even_with_the_last_card():
    view = play(table("5C 6C", ["7C", ""]), "place 7C on c1", "remove left three")
    assert (view["outcome"], view["winners"]) == ("table empty", [0, 1])


def test_the_team_loses_when_its_last_card_is_gone():
    env = table("5C", ["9C", "KC"])
    assert play(env, "place 9C on b1")["outcome"] is None
    view = play(env, "place KC on c1")
    assert (view["outcome"], view["winners"]) == ("out of cards", [])


def test_a_full_grid_loses_before_the_draw():
    view = play(table(FULL_BUT_B1, ["QC", "4C"], deck="AC"), "place QC on b1")
    assert (view["outcome"], view["winners"], view["deck_size"]) == ("grid full", [], 1)


@pytest.mark.parametrize(("removal", "outcome"), [("remove right three", None), ("remove nothing", "grid full")])
def test_a_full_grid_is_judged_after_the_removal(removal, outcome):
    env = table(FULL_BUT_B1.replace("5C", "TC"), ["8C", "4C"])
    assert play(env, "place 8C on b1")["outcome"] is None
    assert play(env, removal)["outcome"] == outcome


def test_a_joker_may_differ_between_row_and_column_but_not_empty_the_table():
    cross = ". 2C / 9C . 9D / . 4C"
    assert removals(cross, "JK1", "b2") == {"left three", "top three"}
    assert removals(f"{cross} / KS", "JK1", "b2") == {"left three", "top three", "left three and top three"}


def test_a_joker_anywhere_in_the_last_removal_bars_it():
    assert removals("JK1 6C", "7C", "c1") == set()
    assert removals("JK1 6C . 8C", "7C", "c1") == {"left three", "right three"}
    assert removals(". 2C / JK1 . 3D / . 4C", "3C", "b2") == {"left three", "top three"}


def test_resampling_keeps_what_is_seen_and_deals_the_rest_evenly():
    env = table("5C 6C / KD", ["7C 2D", "AS 2S"], deck="3S 4S 5S 6S 7S")
    before = play(env, "place 7C on c1", "remove left three")
    views = [env.resample("player_0", seed).view(None) for seed in range(300)]
    for view in views:
        assert (view["hands"][0], view["grid"], view["removed"]) == (
            before["hands"][0],
            before["grid"],
            before["removed"],
        )
    guesses = Counter(name for view in views for name in view["hands"][1])
    assert set(guesses) == {f"{rank}S" for rank in "A234567"} - set(before["hands"][0])
    assert all(70 < times < 130 for times in guesses.values())  # each is in the hand a third of the time
