"""The calls for planning on a batch: `take`, `resample` for any seat, `play_out` and `imagine`."""

import pickle

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_agents import Turn, make_agent, turn_in
from cardcoop_experiments.evaluation import evaluate

pytestmark = pytest.mark.xdist_group("shamus")
both_labellings = pytest.mark.parametrize("relabel", [False, True], ids=["true", "relabelled"])


class Lowest:
    """Its moves depend on how the actions are numbered, so it shows any mistake in relabelling."""

    imagines = True

    def __init__(self):
        self.turns = []

    def act(self, turn):
        self.turns.append(turn)
        return turn.action_mask.argmax(axis=1)


def under_way(game="shamus", games=24, steps=7, **settings):
    batch = cc.make_batch(game, games, seed=3, **settings)
    batch.reset()
    for _ in range(steps):
        batch.step(batch.random_actions())
    return batch


def stepped_to_the_end(batch, first=None):
    """Each game's win, outcome and number of moves under `Lowest`, by the batch's own `step`."""
    batch, rows = batch.clone(), np.arange(batch.num_envs)
    step = batch.observe()
    movers, ends, moves = step.seat.copy(), np.zeros((len(rows), 3), int), 0
    while not ends[:, 2].all():
        step = batch.step(step.action_mask.argmax(axis=1) if moves or first is None else first)
        moves += 1
        now = (step.outcome != 0) & (ends[:, 2] == 0)
        ends[now] = np.column_stack([step.won[rows, movers], step.outcome, np.full(len(rows), moves)])[now]
    return ends.tolist()


def as_rows(rollouts):
    return np.column_stack([rollouts.won, rollouts.outcome, rollouts.steps]).tolist()


@both_labellings
def test_taken_games_stand_and_go_on_as_the_originals_do(relabel):
    batch, rows = under_way(relabel=relabel), [5, 0, 5, 23, -1]
    taken, before = batch.take(rows), batch.state()
    assert np.array_equal(taken.state(), before[rows])
    assert stepped_to_the_end(taken) == [stepped_to_the_end(batch)[row] for row in rows]
    taken.step(taken.random_actions())
    assert np.array_equal(batch.state(), before)
    assert np.array_equal(batch.take(np.arange(24) < 2).state(), before[:2])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda batch: batch.take([]), "one or more"),
        (lambda batch: batch.take([0.5]), "indices"),
        (lambda batch: batch.take([[0]]), "indices"),
        (lambda batch: batch.take([24]), "out of bounds"),
        (lambda batch: batch.resample(0, seat=2), "from 0 to 1"),
        (lambda batch: batch.resample(0, seat=-1), "from 0 to 1"),
        (lambda batch: batch.resample(0, seat=[0, 1]), "one for each of the 24"),
        (lambda batch: batch.resample(0, seat=True), "one seat"),
        (lambda batch: batch.play_out(["random"] * 3), "each of the 2 seats"),
        (lambda batch: batch.play_out("random", first=batch.observe().action_mask.argmin(axis=1)), "may not take"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises((ValueError, IndexError), match=cause):
        call(under_way())


@both_labellings
def test_a_sample_keeps_its_seats_view_and_can_be_played_at_once(game, relabel):
    batch = under_way(game, relabel=relabel)
    rows = np.arange(batch.num_envs)
    for seat in 0, rows % batch.setup.players:
        sample = batch.resample(1, seat=seat)
        actions = sample.random_actions()
        assert np.array_equal(sample.observations()[rows, seat], batch.observations()[rows, seat])
        assert sample.observe().action_mask[rows, actions].all()


def test_a_waiting_seats_sample_does_not_depend_on_what_it_cannot_see():
    batch = under_way()
    twin = batch.resample(5, seat=1)
    assert (batch.observations()[:, 0] != twin.observations()[:, 0]).any(axis=1).all()
    assert np.array_equal(batch.resample(6, seat=1).state(), twin.resample(6, seat=1).state())


def test_observing_leaves_the_final_state_until_the_next_move():
    batch = under_way(max_steps=7)
    ended = batch.final_state()
    assert ended.any(axis=1).all()
    assert not batch.observe().reward.any()
    assert np.array_equal(batch.final_state(), ended)
    assert not batch.step(batch.random_actions()).final_observation.any()
    assert not batch.final_state().any()


@both_labellings
def test_playing_out_ends_each_game_as_stepping_does_and_leaves_the_batch(game, relabel):
    batch = under_way(game, games=8, relabel=relabel, max_steps=150)
    before, first = batch.state(), batch.random_actions()
    assert as_rows(batch.play_out(Lowest())) == stepped_to_the_end(batch)
    assert as_rows(batch.play_out(Lowest(), first=first)) == stepped_to_the_end(batch, first)
    assert np.array_equal(batch.state(), before)


def test_a_first_move_that_ends_the_game_is_the_whole_rollout():
    batch, agent = under_way(max_steps=8), Lowest()
    rollouts = batch.play_out(agent, first=batch.random_actions())
    assert (set(rollouts.steps), set(rollouts.outcome), agent.turns) == ({1}, {-1}, [])


def test_playing_out_fresh_deals_is_an_evaluation():
    setup, batch = cc.Setup("shamus"), cc.make_batch("shamus", 200, seed=4)
    batch.reset()
    rollouts, outcomes = batch.play_out(["scripted", "scripted"]), evaluate(setup, "scripted", 200, seed=4)
    assert np.array_equal(rollouts.won, outcomes.won)
    assert np.array_equal(rollouts.measure, outcomes.measure)


def test_compiled_random_play_is_as_random_as_the_agent_and_the_same_on_any_threads():
    copies = under_way(games=1, threads=2).take(np.zeros(4000, int))
    compiled, by_agent = copies.play_out("random"), copies.play_out(make_agent("random", copies.setup))
    assert compiled.steps.mean() == pytest.approx(by_agent.steps.mean(), abs=0.1 * by_agent.steps.std())
    assert compiled.steps.std() == pytest.approx(by_agent.steps.std(), rel=0.1)
    assert np.array_equal(under_way(games=1).take(np.zeros(4000, int)).play_out("random").steps, compiled.steps)
    assert not np.array_equal(copies.play_out("random", seed=1).steps, compiled.steps)


def first_turn(batch):
    batch.play_out(agent := Lowest())
    return agent.turns[0]


@both_labellings
def test_imagined_games_show_each_mover_its_turn_and_nothing_of_the_true_game(game, relabel):
    batch = under_way(game, games=6, relabel=relabel, max_steps=12)
    turn = first_turn(batch)
    imagined = cc.imagine(batch.setup, turn, 5, seed=2)
    step = imagined.observe()
    for shown, given in (step.observation, turn.observation), (step.action_mask, turn.action_mask):
        assert np.array_equal(shown, given.repeat(5, axis=0))
    assert np.array_equal(step.seat, turn.seat.repeat(5))
    of_twin = cc.imagine(batch.setup, first_turn(batch.resample(9)), 5, seed=2)
    assert np.array_equal(of_twin.state(), imagined.state())
    assert as_rows(of_twin.play_out("random")) == as_rows(imagined.play_out("random"))


def test_imagined_partners_have_cards_and_labels_of_their_own():
    batch = under_way(games=1, steps=0, relabel=True)
    partners = cc.imagine(batch.setup, first_turn(batch), 50, seed=0).observations()[:, 1]
    upcards = {tuple(row) for row in batch.setup.layout.decode(partners)["pile"]}
    assert (len({row.tobytes() for row in partners}), len(upcards)) == (50, 4)  # one upcard, seen in each suit


@pytest.mark.xdist_group("eleusis")
def test_a_secret_option_is_in_no_imagined_batch():
    rule = "if the last card is odd, the card must be red; otherwise black"
    env = cc.make("eleusis", rule=rule)
    env.reset(seed=0)
    imagined = cc.imagine(env.setup, turn_in(env, Lowest()), 40, seed=0)
    assert imagined.setup.options["rule"] != env.setup.options["rule"]
    assert len({imagined.position(row).view(None)["rule"] for row in range(40)}) > 20


def test_imagining_needs_the_right_games():
    setup, turn = cc.Setup("shamus"), first_turn(under_way())
    with pytest.raises(ValueError, match="imagines = True"):
        cc.imagine(setup, Turn(*turn[:-1]), 1)
    for other in cc.Setup("shamus", 4), cc.Setup("rummy_4x4"):
        with pytest.raises(ValueError, match="does not hold a game"):
            cc.imagine(other, turn, 1)


def test_a_batch_that_was_pickled_with_other_fields_is_refused():
    stored = pickle.dumps(under_way()).replace(b"winners", b"victors")
    with pytest.raises(ValueError, match="pickled with other code"):
        pickle.loads(stored)
