from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from typing import Annotated

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_env.authoring import CARDS, Field
from cardcoop_env.core.encoding import Encoding
from cardcoop_env.declare.fields import Layout
from cardcoop_env.replay import Replay
from tests.support import dealt, moves, play


def test_the_games_and_their_nineteen_labels():
    assert set(cc.games()) == {
        *("splitting_stacks", "rummy_4x4", "magic_rabbit", "portraits", "controlled_infection"),
        *("concensus", "eleusis", "shamus", "quiet_year", "card_combat"),
    }
    labels = [variant.label for game in cc.games() for variant in cc.spec(game).variants.values()]
    assert (labels.count("easier"), labels.count("harder")) == (3, 16)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: cc.make("snap"), "choose from card_combat"),
        (lambda: cc.make("splitting_stacks", render_mode="film"), "ansi"),
        (lambda: cc.make("splitting_stacks", hand_size=9), "above hand_limit"),
        (lambda: cc.make("rummy_4x4", variants=["small_hands"], hand_size=5), "small_hands sets hand_size=3"),
        (lambda: cc.make("splitting_stacks").reset(seed=-1), "seed"),
        (lambda: cc.make("splitting_stacks").reset(seed=1.5), "seed"),
        (lambda: dealt(cc.Setup("splitting_stacks")).observe("player_3"), "player_0, player_1, player_2"),
        (lambda: dealt(cc.Setup("splitting_stacks")).parse_action("shuffle"), "legal moves are"),
        (lambda: dealt(cc.Setup("splitting_stacks")).action_name(-1), "from 0 to"),
        (lambda: cc.make_batch("splitting_stacks", num_envs=0), "num_envs"),
        (lambda: cc.make_batch("splitting_stacks", threads=0), "threads"),
        (lambda: cc.make_batch("splitting_stacks", num_envs=10**12), "at most .* games fit"),
        (lambda: cc.make_batch("splitting_stacks").deal_from([cc.Setup("splitting_stacks", 2)]), "player count"),
    ],
)
def test_mistakes_are_named(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


def test_nothing_runs_before_reset_or_after_the_end():
    env, batch = cc.make("splitting_stacks"), cc.make_batch("splitting_stacks", num_envs=1)
    for attempt in env.last, env.state, lambda: env.step(0), batch.random_actions, lambda: batch.step([0]):
        with pytest.raises(RuntimeError, match="reset"):
            attempt()
    env.reset(seed=1)
    for action in moves(env, 1):
        env.step(action)
    with pytest.raises(cc.IllegalActionError, match="only give None"):
        env.step(0)
    for _ in env.agent_iter():
        env.step(None)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(None)


def test_truncation_reaches_every_seat_and_pays_nothing():
    env = dealt(cc.Setup("splitting_stacks", max_steps=2))
    assert play(env, "draw", "draw")["outcome"] == "truncated"
    assert (set(env.truncations.values()), set(env.terminations.values()), set(env.rewards.values())) == (
        {True},
        {False},
        {0},
    )


def test_reset_to_deals_a_batch_slot():
    batch, env = cc.make_batch("splitting_stacks", num_envs=5, seed=3), cc.make("splitting_stacks")
    batch.reset()
    env.reset_to(3, slot=4, number=1)
    assert np.array_equal(batch.reset().observation[4], env.last()[0]["observation"])


def test_a_batch_deals_a_mix_of_variants_in_rotation():
    batch = cc.make_batch("splitting_stacks", num_envs=4, seed=0)
    batch.deal_from([cc.Setup("splitting_stacks"), cc.Setup("splitting_stacks", variants=["two_stacks"])])
    flags = [batch.setup.layout.decode(batch.reset().observation)["variants"][:, 0].tolist() for _ in range(2)]
    assert flags == [[0, 1, 0, 1], [1, 0, 1, 0]]


def test_random_actions_are_uniform_over_the_legal_ones():
    batch = cc.make_batch("splitting_stacks", num_envs=8, seed=0)
    masks = batch.reset().action_mask
    drawn = np.array([batch.random_actions() for _ in range(4000)])
    shares = np.array([np.bincount(column, minlength=masks.shape[1]) / 4000 for column in drawn.T])
    assert shares == pytest.approx(masks / masks.sum(axis=1, keepdims=True), abs=0.03)


def test_a_ten_may_be_typed_as_10():
    env = cc.make("splitting_stacks")
    assert env.parse_action("PLAY 10h") == env.parse_action("play TH")


def test_step_some_moves_only_the_games_named():
    batch = cc.make_batch("splitting_stacks", num_envs=3, seed=0)
    before, draw = batch.reset().observation, cc.make("splitting_stacks").parse_action("draw")
    for rows, actions in (0, draw), ([1, 1], [draw, draw]):
        with pytest.raises(ValueError, match="distinct"):
            batch.step_some(rows, actions)
    assert np.array_equal(batch.step_some([], []).observation, before)
    assert (batch.step_some([1], [draw]).observation != before).any(axis=1).tolist() == [False, True, False]


def test_threads_that_share_a_batch_can_make_no_illegal_move():
    batch = cc.make_batch("rummy_4x4", num_envs=512, seed=0)
    batch.reset()

    def play_on():
        for _ in range(300):
            with suppress(cc.IllegalActionError):  # the other thread has moved since
                batch.step(batch.random_actions())

    with ThreadPoolExecutor(2) as pool:
        for running in [pool.submit(play_on) for _ in range(2)]:
            running.result()
    for slot, number in list(enumerate(batch.deal_numbers))[:20]:
        env = cc.make("rummy_4x4")
        env.reset_to(0, slot, number)
        assert sorted(chain(*batch.position(slot).places().values())) == sorted(
            chain(*env.position().places().values())
        )
    assert all(map(batch.state_space.contains, batch.state()))


HANDS = [["2C", "3C"], ["5H", "6H"]]


def test_named_hands_are_dealt_by_every_door_and_the_rest_follows_the_seed(tmp_path):
    settings, options = {"num_players": 2, "hand_size": 2}, {"hands": HANDS}
    env, batch = cc.make("splitting_stacks", **settings), cc.make_batch("splitting_stacks", 2, **settings)
    env.reset(seed=1, options=options)
    batch.reset(seed=1, options=options)
    first, second = (batch.position(row).view(None) for row in range(2))
    assert env.view(None) == first
    assert first["hands"] == second["hands"] == HANDS
    assert first["stacks"] != second["stacks"]
    play(env, "draw")
    env.save_replay(tmp_path / "game.json")
    assert Replay.load(tmp_path / "game.json").final_position().view(None) == env.view(None)
    env.reset()
    assert env.view(None)["hands"] != HANDS


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ({"hands": [["2C", "2C"], None]}, "more often"),
        ({"hands": [["2C", "1X"], None]}, "not a card"),
        ({"hands": [["2C", "JK1"], None]}, "cannot start there"),
        ({"hands": [["2C"], None]}, "list of 2 cards"),
        ({"hands": HANDS[:1]}, "each of the 2 seats"),
        ({"hand": HANDS}, "did you mean 'hands'"),
        ({"layout": {"hats": []}}, "starts from 'hands'"),
    ],
)
def test_an_impossible_deal_is_refused_and_changes_nothing(options, hint):
    env = dealt(cc.Setup("splitting_stacks", 2, hand_size=2))
    before = env.view(None)
    with pytest.raises(ValueError, match=hint):
        env.reset(seed=5, options=options)
    assert env.view(None) == before


def test_a_card_is_encoded_as_one_of_52_inputs_and_a_count_as_a_share():
    class Seen:
        top: Annotated[int, Field.one_of("A card.", CARDS, none=-1)]
        left: Annotated[int, Field.count("A count.", 8)]

    encode = Encoding(Layout(Seen))
    assert encode(np.array([[37, 2], [-1, 8]])).tolist() == [[*np.eye(52)[37], 0.25], [*np.zeros(52), 1]]
    with pytest.raises(ValueError, match="`left` is outside its bounds"):
        encode(np.array([0, 9]))


def test_under_relabel_each_seat_has_a_symmetry_of_its_own():
    batch = cc.make_batch("concensus", 2400, seed=0, relabel=True)
    batch.reset()
    trumps = batch.setup.layout.decode(batch.observations())["trump"].argmax(axis=-1)
    assert (trumps[:, 0] == trumps[:, 1]).mean() == pytest.approx(1 / 4, abs=0.04)
