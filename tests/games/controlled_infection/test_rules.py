from collections import Counter

import pytest

import cardcoop_env as cc
from cardcoop_agents import make_agent, turn_in
from cardcoop_env.games.controlled_infection.knowledge import ROGUE, UNDRAWN
from cardcoop_experiments.evaluation import evaluate
from tests.support import arranged, cards, dealt, moves, play

GAME = "controlled_infection"
PLENTY = "JC QC KC JD QD KD JH QH KH JS QS KS"  # rogues stay put on these


def origin(name):
    return {"JK1": 0, "JK2": 3}[name] if name.startswith("JK") else "CDHS".index(name[1])


def table(hands, regions="CDHS", decks=PLENTY, settings=(), **fields):
    """A round's first play. Each doctor may, for all that the table knows, be any unseen card from its deck."""
    stocked = {origin(name) for name in decks.split()}
    tally = [[sum(origin(name) == region for name in hand.split()) for region in range(4)] for hand in hands]
    drawer, possible = [UNDRAWN] * 4, []
    for region, doctor in (0, "JK1"), (3, "JK2"):
        holders = [seat for seat, hand in enumerate(hands) if doctor in hand]
        drawer[region] = holders[0] if holders else UNDRAWN if doctor in decks else ROGUE
        unseen = [seat for seat in range(len(hands)) if tally[seat][region]] + [UNDRAWN] * (region in stocked)
        possible.append([ROGUE] if drawer[region] == ROGUE else unseen)
    open_regions = sum(1 << region for region in stocked)
    return arranged(
        GAME,
        {"num_players": len(hands), **dict(settings)},
        hands=[cards(hand) for hand in hands],
        region=["CDHS".index(letter) for letter in regions],
        decks=cards(decks),
        deck_sizes=[sum(origin(name) == region for name in decks.split()) for region in range(4)],
        discarded=0,
        stocked=open_regions,
        open_regions=open_regions,
        tally=tally,
        drawer=drawer,
        cases=sum(1 << 8 * clubs + spades for clubs in possible[0] for spades in possible[1]),
        **fields,
    )


@pytest.mark.parametrize(
    ("settings", "hospitals", "sizes"),
    [
        ({}, 4, [11, 10, 10, 11]),
        ({"variants": ["extra_hospital"]}, 5, [11, 10, 10, 11]),
        ({"variants": ["extra_hospital"], "hospitals": 1}, 2, [11, 10, 10, 11]),
        ({"variants": ["no_doctors"]}, 4, [10] * 4),
    ],
)
def test_the_set_up(settings, hospitals, sizes):
    view = dealt(cc.Setup(GAME, 4, **settings)).view(None)
    assert (view["face_up"], view["face_down"], view["deck_sizes"]) == (hospitals, 0, sizes)
    assert view["tallies"] == [[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1], [1, 0, 0, 1]]


def test_walks_count_open_regions_only_and_a_doctor_picks_any_of_them():
    moves = table(["2C 4D KH JK2", "2D"], "CHHS", "JC JH JS").view(None)["legal_moves"]
    assert moves[:3] == ["play 2C to spades", "play 4D to hearts", "play KH to clubs"]
    assert moves[3:] == ["play doctor to clubs", "play doctor to hearts", "play doctor to spades"]


def test_a_crowd_draws_round_the_ring_skipping_empty_decks():
    view = play(table(["4D", "", "", ""], "SSSH", "JC QC KC JH QH KH JS QS KS 2S 3S"), "play 4D")
    # The walk of 4 among three open regions ends in clubs, alone. Each of two in spades draws spades, then clubs.
    assert view["tallies"] == [[1, 0, 0, 0], [1, 0, 0, 1], [1, 0, 0, 1], [0, 0, 1, 0]]
    assert view["open_regions"] == ["hearts", "spades"]
    assert view["tokens"] == ["hearts", "spades", "spades", "hearts"]


def test_a_rogue_stays_on_a_doctor_and_borrows_from_the_next_deck_when_its_own_has_run_out():
    view = play(table(["KD", ""], "DHCC", "JK1 JD 2D JH QH JS"), "play KD")
    assert view["shown"][2] == "doctor"
    assert view["shown"][3] in ("JD", "2D")
    assert view["tokens"][2:] == ["clubs", "hearts" if view["shown"][3] == "2D" else "clubs"]
    assert "clubs" in view["open_regions"]


def test_one_cure_covers_every_doubled_suit_and_a_doctor_has_no_suit():
    view = play(table(["4H 2C 2D JK1 2S"], "CCHH"), "play 4H")
    assert (view["hands"], view["infected"]) == ([["2S", "JK1"]], [0])
    assert (view["face_up"], view["face_down"]) == (0, 1)


@pytest.mark.parametrize(("before", "after"), [((2, 0), (0, 2)), ((1, 1), (0, 1)), ((1, 0), (0, 0)), ((0, 3), (0, 1))])
def test_two_cures_use_face_up_hospitals_first(before, after):
    view = play(table(["4H 2C 2S", "4S 2D 2H"], face_up=before[0], face_down=before[1]), "play 4H", "play 4S")
    assert (view["face_up"], view["face_down"], view["outcome"]) == (*after, None)


def test_hospitals_recover_after_a_round_with_no_infection():
    view = play(table(["4H"], face_up=0, face_down=2), "play 4H")
    assert (view["face_up"], view["face_down"]) == (2, 0)


def test_the_team_loses_when_a_cure_finds_no_hospital():
    view = play(table(["4H 2C"], face_up=0), "play 4H")
    assert (view["outcome"], view["winners"]) == ("no hospital left", [])


def test_the_last_draw_wins_before_infections_are_checked():
    view = play(table(["4H 2C", ""], "CCCC", "JC QC", face_up=0), "play 4H")
    assert (view["outcome"], view["winners"]) == ("all decks empty", [0, 1])


def test_a_rogue_may_empty_the_last_deck():
    assert play(table(["KH"], "CDDD", "JC JD"), "play KH")["outcome"] == "all decks empty"


def test_a_played_doctor_does_not_show_its_deck():
    games = [
        table([hand, "2D"], decks=f"{PLENTY} {rest}") for hand, rest in [("JK1 2S", "JK2 2C"), ("JK2 2C", "JK1 2S")]
    ]
    for env in games:
        play(env, "play doctor to hearts")
    assert games[0].view("player_1") == games[1].view("player_1")
    assert games[0].observe("player_1")["observation"].tolist() == games[1].observe("player_1")["observation"].tolist()
    # Each black deck has 4 cards hidden in it, so 4 deals leave a club, 4 a spade and 1 the other doctor.
    kept = Counter(games[0].resample("player_1", seed).view(None)["hands"][0][0][1] for seed in range(450))
    assert kept == pytest.approx({"C": 200, "S": 200, "K": 50}, abs=30)


def test_a_card_that_escapes_the_check_is_known_for_a_doctor():
    env = table(["JK1 4H", "4S"])
    assert env.view("player_1")["doctor_drawers"]["clubs"] == ["player_0", "nobody"]
    assert play(env, "play 4H", "play 4S")["infected"] == []
    assert env.view("player_1")["doctor_drawers"]["clubs"] == ["player_0"]
    assert all("JK1" in env.resample("player_1", seed).view(None)["hands"][0] for seed in range(10))


def test_playing_the_only_card_from_a_deck_clears_its_holder():
    env = table(["2C 2H", "2D"], decks=f"{PLENTY} JK1")
    play(env, "play 2C")
    assert env.view("player_1")["doctor_drawers"]["clubs"] == ["nobody"]


@pytest.mark.parametrize("seed", range(12))
def test_the_truth_is_never_ruled_out_and_resampled_hands_fit_the_draws(seed):
    env = dealt(cc.Setup(GAME, 2 + seed % 3), seed)
    for action in moves(env, seed):
        known, other = env.view("player_0"), env.resample("player_0", seed).view(None)
        for whole in env.view(None), other:
            assert all(drawer in known["doctor_drawers"][deck] for deck, (drawer,) in whole["doctor_drawers"].items())
        for hand, tally, played in zip(other["hands"], known["tallies"], known["doctors_played"], strict=True):
            assert len(hand) + played == sum(tally)
            assert all(number <= tally[region] for region, number in Counter(map(origin, hand)).items())
            assert max(Counter(name[1] for name in hand if not name.startswith("JK")).values(), default=0) <= 1
        env.step(action)


@pytest.mark.parametrize(("hand", "walk", "drawn_later"), [("JK2", "clubs", "JK1"), ("JK1", "spades", "JK2")])
def test_resampling_never_plays_a_doctor_before_it_was_drawn(hand, walk, drawn_later):
    env = table([hand, "KD"], "HDDD", f"{drawn_later} 2D 3D 4D JD QD JH QH KH")
    play(env, f"play doctor to {walk}", "play KD to diamonds")
    assert drawn_later in env.view(None)["hands"][0]
    for seed in range(5):
        assert env.resample("player_1", seed).view(None)["hands"][0] == [drawn_later]


def test_start_opposite_seats_two_players_in_clubs_and_hearts():
    for seed in range(6):
        view = dealt(cc.Setup(GAME, start_opposite=True), seed).view(None)
        assert view["tokens"][:2] == ["clubs", "hearts"]
        assert view["tallies"] == [[1, 1, 0, 0], [0, 0, 1, 1]]
        assert view["shown"][2][1] == "D"
        assert view["shown"][3] == "doctor" or view["shown"][3][1] == "S"
    for players in 1, 3, 4:
        with pytest.raises(ValueError, match="start_opposite is for 2 players"):
            cc.Setup(GAME, players, start_opposite=True)


@pytest.mark.parametrize(
    ("decks", "everyone", "tokens"),
    [
        ("JC JD QD JH QH JS QS", False, "DDHS"),
        ("JC JD QD JH QH JS QS", True, "DHSD"),
        ("JC JD JH QH JS QS", True, "HHSH"),  # two regions close, and tokens move once
        ("JC JD JH JS QS", True, "SSSS"),
        ("JC QC JD QD JH QH JS QS", True, "CDHS"),  # none closes
    ],
)
def test_closing_moves_all_moves_every_token_to_the_next_open_region(decks, everyone, tokens):
    env = table(["KC", "", "", ""], decks=decks, settings={"closing_moves_all": everyone})
    assert "".join(region[0].upper() for region in play(env, "play KC")["tokens"]) == tokens
    assert ("every token moves" in env.describe("player_0")) == everyone


@pytest.mark.parametrize(("variants", "outcome"), [([], "no hospital left"), (["extra_hospital"], None)])
def test_with_the_dial_at_zero_only_an_extra_hospital_cures(variants, outcome):
    assert play(table(["4H 2C"], settings={"hospitals": 0, "variants": variants}), "play 4H")["outcome"] == outcome


@pytest.mark.parametrize(("partner", "avoided"), [("4H", "diamonds"), ("5H", "hearts")])
def test_with_open_hands_the_team_keeps_away_from_where_the_partner_must_go(partner, avoided):
    env = table(["JK1", partner], "CDCC", f"{PLENTY} JK2", settings={"open_hands": True})
    team = make_agent("scripted", env.setup)
    assert env.action_name(team.act(turn_in(env, team))[0]).split()[-1] not in ("clubs", avoided)


def test_the_scripted_team_wins_more_with_open_hands():
    hidden, shown = (
        evaluate(cc.Setup(GAME, hospitals=1, open_hands=is_open), "scripted", 2000, seed=1_000_001).win_rate
        for is_open in (False, True)
    )
    assert shown > hidden + 0.05


@pytest.mark.parametrize(
    ("settings", "hands"),
    [
        ({}, [["2D", "JK1"], ["3D", "KH"]]),
        ({"num_players": 4}, [None, None, None, ["5C", "JK2"]]),
        ({"start_opposite": True}, [None, ["2H", "2S"]]),
    ],
)
def test_a_start_deals_the_named_hands(settings, hands):
    env = cc.make(GAME, **settings)
    for seed in range(3):
        env.reset(seed=seed, options={"hands": hands})
        view = env.view(None)
        assert all(named in (None, held) and len(held) == 2 for named, held in zip(hands, view["hands"], strict=True))
        assert sum(view["deck_sizes"]) == 50 - 2 * len(hands) - (4 - len(hands))
        for action in moves(env, seed):
            assert env.resample("player_0", seed).view("player_0") == env.view("player_0")
            env.step(action)


@pytest.mark.parametrize(
    ("variant", "hands", "reason"),
    [
        ("base", [["2C", "3C"], None], "one card from each of the decks of clubs and diamonds"),
        ("base", [["JK2", "3D"], None], "one card from each"),
        ("base", [["AC", "3D"], None], "AC cannot start there"),
        ("no_doctors", [["JK1", "3D"], None], "JK1 cannot start there"),
        ("base", [["2C", "3D"], ["3D", "4H"]], "more often"),
    ],
)
def test_an_impossible_start_is_refused(variant, hands, reason):
    with pytest.raises(ValueError, match=reason):
        cc.make(GAME, variants=[variant]).reset(seed=0, options={"hands": hands})


def test_the_scripted_team_clears_its_floor():
    assert evaluate(cc.Setup(GAME), "scripted", 4000, seed=1_000_001).win_rate > 0.97
