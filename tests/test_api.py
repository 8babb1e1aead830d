import numpy as np
import pytest

import cardcoop_env as cc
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
