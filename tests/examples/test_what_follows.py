"""What the two games of places get without writing it: samples, chosen deals, replays, open hands and a table."""

import random
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import chisquare

import cardcoop_env as cc
from cardcoop_env.present.picture import scene_of
from cardcoop_env.testing.positions import played
from tests.examples.test_referees import EXAMPLES, FOUR_PILES, TASK_TRICKS
from tests.picture_checks import overflows
from tests.support import play
from tests.test_web_clicks import check_every_legal_move_can_be_made

PILES, TRICKS = pytest.mark.xdist_group("four_piles"), pytest.mark.xdist_group("task_tricks")
BOTH = pytest.mark.parametrize(
    "spec",
    [pytest.param(FOUR_PILES, id="four_piles", marks=PILES), pytest.param(TASK_TRICKS, id="tricks", marks=TRICKS)],
)
NUMBERS = [str(number) for number in range(2, 100)]


def started(spec, named, **settings):
    env = cc.make(spec, **settings)
    env.reset(seed=0, options=named)
    return env


def hands_in_samples(env, viewer, number):
    batch = cc.Batch.of_games(env.setup, np.repeat(env.records(), number)).resample(0, seat=viewer)
    places, seats = batch.state()[:, : len(env.setup.spec.deck)], env.setup.players
    first = len(env.setup.spec.places.names(seats)) - seats * len(env.setup.spec.places.per_seat) + 1
    names, step = np.array(env.setup.spec.deck.names), len(env.setup.spec.places.per_seat)
    return [[tuple(names[row == first + step * seat]) for seat in range(seats)] for row in places]


@pytest.mark.parametrize(("name", "most"), [("four_piles", 80), ("task_tricks", 130)])
def test_each_is_short_and_writes_nothing_that_follows(name, most):
    (source,) = (EXAMPLES / name).glob("*/*.py")
    text = Path(source).read_text()
    assert len(text.splitlines()) <= most
    assert not any(f"def {part}" in text for part in ("observe", "resample", "locate", "progress"))


@PILES
@pytest.mark.parametrize(("hand", "outcome"), [("40 41 42 89", None), ("40 41 42 43", "stuck")])
def test_a_sampled_hand_is_stuck_only_if_the_true_one_is(hand, outcome):
    env = started(FOUR_PILES, {"hands": [["2", "3", "98", "99"], hand.split()]}, num_players=2, hand_size=4)
    view = play(env, "play 99 on up A", "play 98 on up B", "play 2 on down A", "play 3 on down B", "end turn")
    assert view["outcome"] == outcome
    fitting = {"88", "89", "12", "13"} - set(view["hands"][0])  # each goes back by ten
    counts = Counter(len(fitting & set(hands[1])) for hands in hands_in_samples(env, 0, 2000))
    assert set(counts) == {0} if outcome else 0 not in counts and counts[1] > 10 * counts[2] > 0


@TRICKS
def test_samples_of_a_trick_taker_fit_its_voids_and_showings_uniformly():
    suits = [[f"{suit}{rank}" for rank in range(1, 10)] for suit in "RYGB"]
    hands = [[*suits[0], "T4"], [*suits[1], "T1"], [*suits[2][:8], "B1", "T2"], [*suits[3][1:], "G9", "T3"]]
    env = started(TASK_TRICKS, {"hands": hands, "layout": {"offered": ["Y9"]}}, tasks=1)
    play(env, "take Y9", "show R1", "show Y1", "show G8", "show B2")
    for rank in range(1, 8):
        play(env, f"play R{rank}", f"play Y{rank}", f"play G{rank}", f"play B{rank + 1}")
    # Seat 0 knows that seat 2 holds G8 and so not G9, and that seat 3 does not hold B1.
    unseen, fitting = {"Y8", "Y9", "G9", "B1", "B9", "T1", "T2", "T3"}, set()
    for first in combinations(sorted(unseen), 3):
        for second in combinations(sorted(unseen - set(first)), 2):
            if "G9" not in second and "B1" in first + second:
                fitting.add((frozenset(first), frozenset([*second, "G8"])))
    found = Counter((frozenset(hands[1]), frozenset(hands[2])) for hands in hands_in_samples(env, 0, 6000))
    assert set(found) == fitting and chisquare(list(found.values())).pvalue > 1e-3


@PILES
@pytest.mark.parametrize("with_hands", [True, False])
def test_the_order_of_the_draws_can_be_named_and_is_kept_in_a_replay(with_hands, tmp_path):
    deck = random.Random(1).sample(NUMBERS, len(NUMBERS))
    named = {"hands": [deck[:7], deck[7:14]], "deck": deck[14:]} if with_hands else {"deck": deck}
    env = started(cc.register(FOUR_PILES), named, num_players=2)
    view = play(env, f"play {deck[0]} on up A", f"play {deck[1]} on up B", "end turn")
    assert [set(hand) for hand in view["hands"]] == [{*deck[2:7], *deck[14:16]}, set(deck[7:14])]
    assert view["deck"][::-1] == deck[16:]
    env.save_replay(tmp_path / "game.json")
    assert cc.Replay.load(tmp_path / "game.json").final_position().view(None) == view
    assert env.resample("player_0", seed=0).view(None)["deck"] != view["deck"]


@PILES
def test_hands_that_are_not_named_get_no_card_that_is():
    view = started(FOUR_PILES, {"deck": NUMBERS[:80]}).view(None)
    assert view["deck"][::-1] == NUMBERS[:80]
    assert {card for hand in view["hands"] for card in hand} == set(NUMBERS[80:])


@PILES
@pytest.mark.parametrize(
    ("named", "hint"),
    [
        ({"hands": [NUMBERS[:5], None, None]}, r"hands\[0\] must have more than 5"),
        ({"hands": [NUMBERS[:7], None, None]}, "must have 6 cards, not 7"),
        ({"hands": [NUMBERS[:6]]}, "each of 3 seats"),
        ({"hands": [NUMBERS[:6], None, None], "deck": ["2"]}, "more often than the deck has it"),
        ({"deck": ["100"]}, "not a card"),
        ({"deck": NUMBERS[:90]}, "too few cards are left"),
        ({"layout": {"piles": {"up A": ["2"]}}}, "must have 0 cards"),
        ({"layout": {"heaps": []}}, "starts from"),
    ],
)
def test_a_deal_that_cannot_be_made_is_refused(named, hint):
    with pytest.raises(ValueError, match=hint):
        started(FOUR_PILES, named)


def test_a_game_without_places_refuses_an_order_of_draws():
    with pytest.raises(ValueError, match="order of its draws cannot be named"):
        started("rummy_4x4", {"deck": ["2C"]})


@BOTH
def test_open_hands_are_observed_and_stay_in_samples(spec):
    for open_hands in False, True:
        env = started(spec, None, open_hands=open_hands)
        seen, hands = env.setup.layout.decode(env.observe("player_0")["observation"]), env.view(None)["hands"]
        names = np.array(spec.deck.names)
        assert list(names[seen["your_hand"] == 1]) == hands[0]
        assert (list(names[seen["other_hands"][0] == 1]) == hands[1]) == open_hands
        assert (list(hands_in_samples(env, 0, 1)[0][1]) == hands[1]) == open_hands


@PILES
def test_actions_beyond_255_are_not_cut_to_a_byte():
    env = started(FOUR_PILES, {"hands": [NUMBERS[-8:]]}, num_players=1, relabel=True)
    assert play(env, "play 99 on down B")["piles"]["down B"] == ["99"]
    assert env.history == [391]


@BOTH
def test_the_table_keeps_its_size_and_every_move_can_be_clicked(spec):
    check_every_legal_move_can_be_made(cc.register(spec).name)
    for players in min(spec.players), max(spec.players):
        envs = started(spec, None, num_players=players), played(cc.Setup(spec, players), 1)
        scenes = [scene_of(spec, env.view(agent)) for env in envs for agent in ("player_0", None)]
        assert len({scene.height for scene in scenes}) == 1
        assert [fault for scene in scenes for fault in overflows(scene)] == []
