import pytest

import cardcoop_env as cc
from tests.support import play

IN_ORDER = list(range(1, 10))
CROSSED = [1, 3, 2, *IN_ORDER[3:]]


def started(variants=(), seed=0, **layout):
    env = cc.make("magic_rabbit", variants=variants)
    env.reset(seed=seed, options={"layout": layout})
    return env


def test_the_named_row_is_dealt_face_down_and_can_be_sorted():
    env = started(["joker_rabbit"], hats=CROSSED, rabbits=CROSSED, joker=2)
    assert [env.view(None)[key] for key in ("hats", "rabbits", "joker")] == [CROSSED, CROSSED, 2]
    assert (env.view("player_0")["rabbits"], env.view("player_0")["joker"]) == ([None] * 9, None)
    assert "stop the clock" not in env.view(None)["legal_moves"]
    assert play(env, "swap piles 2 and 3", "leave the doves", "stop the clock")["outcome"] == "row sorted"


def test_reversed_rabbits_are_named_by_their_numbers():
    env = started(["reversed_rabbits"], hats=IN_ORDER, rabbits=IN_ORDER[::-1])
    assert play(env, "stop the clock")["outcome"] == "row sorted"


def test_what_is_not_named_comes_from_the_seed():
    rows = [started(seed=seed, hats=CROSSED).view(None)["rabbits"] for seed in (0, 0, 1)]
    assert rows[0] == rows[1] != rows[2]
    assert sorted(rows[2]) == IN_ORDER


@pytest.mark.parametrize(
    ("variants", "layout", "reason"),
    [
        ((), {"hats": [1, *IN_ORDER[:8]]}, "hats must list each number"),
        ((), {"hats": []}, "hats must list each number"),
        ((), {"rabbits": list(range(9))}, "rabbits must list each number"),
        ((), {"rabbits": [True, *IN_ORDER[1:]]}, "rabbits must list each number"),
        ((), {"joker": 3}, "needs the variant joker_rabbit"),
        (["joker_rabbit"], {"joker": 10}, "a pile from 1 to 9"),
        ((), {"doves": [1, 2, 3]}, "hats, rabbits, joker"),
    ],
)
def test_impossible_rows_are_refused(variants, layout, reason):
    with pytest.raises(ValueError, match=reason):
        started(variants, **layout)


def test_only_the_scrambled_piles_are_shuffled_or_hidden():
    env, rows = cc.make("magic_rabbit", scrambled=3), set()
    for seed in range(200):
        env.reset(seed=seed)
        assert env.view("player_1")["rabbits"] == [None] * 3 + IN_ORDER[3:]
        rows.add((*env.view(None)["hats"], *env.view(None)["rabbits"]))
    assert len(rows) == 6 * 6
    with pytest.raises(ValueError, match="not scrambled"):
        env.reset(options={"layout": {"hats": IN_ORDER[::-1]}})
