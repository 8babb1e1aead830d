import tracemalloc
from dataclasses import astuple

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_agents import Turn, make_agent, turn_in
from cardcoop_agents.teams.scripted import ScriptedAgent, weights_class
from cardcoop_env.core.learner_batch import LearnerBatch
from cardcoop_experiments.evaluation import BLOCK, evaluate
from cardcoop_experiments.tuning import tune
from tests.support import dealt, is_over, moves, positions

STACKS = cc.Setup("splitting_stacks")


class Spy:
    """Takes the last legal action, and keeps what it was told."""

    def __init__(self):
        self.turns = []

    def act(self, turn):
        self.turns.append(turn)
        return turn.action_mask.shape[1] - 1 - turn.action_mask[:, ::-1].argmax(axis=1)


@pytest.mark.parametrize("agent", ["random", "casual", "scripted", "ppo", "search:16"])
def test_the_numbers_do_not_depend_on_batch_size_or_on_later_deals(agent):
    whole, pieces = evaluate(STACKS, agent, 40, seed=3), evaluate(STACKS, agent, 30, seed=3, batch_size=7)
    for one, other in zip(astuple(whole), astuple(pieces), strict=True):
        assert np.array_equal(one[:30], other)


def test_each_deal_is_the_one_that_the_environment_deals():
    outcomes, env = evaluate(STACKS, "scripted", BLOCK + 5, seed=2), cc.make("splitting_stacks")
    for deal in 0, 1, BLOCK + 4:
        env.reset_to(2, deal)
        for action in moves(env, 0, skill=1):
            env.step(action)
        assert (len(env.history), env.infos["player_0"]["won"]) == (outcomes.steps[deal], outcomes.won[deal])


def test_an_agent_is_told_its_slots_seats_and_first_decisions_and_no_state():
    spy = Spy()
    evaluate(STACKS, ["scripted", lambda setup, seed: spy, "random"], 10)
    slots, seats, first = (
        np.concatenate([getattr(turn, name) for turn in spy.turns]) for name in ("slot", "seat", "first")
    )
    assert set(seats) == {1}
    assert np.flatnonzero(first).tolist() == sorted(np.unique(slots, return_index=True)[1])
    assert {turn.imagined for turn in spy.turns} == {None}


def test_an_agent_that_imagines_never_gets_the_true_hands():
    spy = Spy()
    spy.imagines = True
    evaluate(STACKS, lambda setup, seed: spy, 1, seed=4)
    imagined, true = spy.turns[0].imagined[0], dealt(STACKS, 4).records()[0]
    assert imagined.hands[0] == true.hands[0]
    assert imagined.hands[1] != true.hands[1]
    assert imagined.stream != true.stream


def test_in_a_competitive_game_the_agent_takes_each_seat_in_turn():
    spy = Spy()
    evaluate(cc.Setup("card_combat", 3), lambda setup, seed: spy, 9)
    assert {pair for turn in spy.turns for pair in zip(turn.slot, turn.seat, strict=True)} == {
        (n, n % 3) for n in range(9)
    }


def test_an_agents_illegal_move_stops_the_evaluation():
    spy = Spy()
    spy.act = lambda turn: turn.action_mask.argmin(axis=1)
    with pytest.raises(cc.IllegalActionError, match="deal 0: player_0 may not"):
        evaluate(STACKS, lambda setup, seed: spy, 3)


def test_memory_stays_flat_but_for_the_outcomes():
    peaks = []
    for games in 1, BLOCK, 10 * BLOCK:
        tracemalloc.start()
        evaluate(cc.Setup("splitting_stacks", max_steps=20), "random", games)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 9 * BLOCK * 40


@pytest.mark.parametrize("agent", ["casual", "scripted", "ppo"])
def test_compiled_agents_refuse_what_is_no_observation(agent):
    player = make_agent(agent, STACKS)
    turn = turn_in(dealt(STACKS), player)
    scaled, wrapped = STACKS.layout.scaled(turn.observation), turn.observation.astype(int) + 256
    for observation in turn.observation[:, :9], np.full_like(turn.observation, 100), scaled, wrapped:
        with pytest.raises(ValueError, match=r"shapes|out of bounds|scale=False"):
            player.act(Turn(observation, *turn[1:]))


def test_search_chooses_alike_in_games_that_look_alike(game):
    if cc.spec(game).kind == "story":
        with pytest.raises(ValueError, match="nothing to win"):
            make_agent("search", cc.Setup(game))
        return
    search = make_agent("search:32", cc.Setup(game))
    for env in positions(cc.Setup(game), seeds=[0], most=6):
        if not is_over(env):
            twins = env, env.resample(env.agent_selection, seed=5)
            first, second = (search.act(turn_in(twin, search))[0] for twin in twins)
            assert first == second
            assert env.last()[0]["action_mask"][first]


@pytest.mark.xdist_group("rummy_4x4")
def test_search_beats_the_scripted_team():
    search, scripted = (
        evaluate(cc.Setup("rummy_4x4"), agent, 100, seed=7).win_rate for agent in ("search", "scripted")
    )
    assert search > scripted + 0.1


def test_tuning_is_repeatable_and_improves_the_team():
    first, second = (list(tune([STACKS], 3, 12, 300, 0.5, 0, seed=0)) for _ in range(2))
    assert first == second
    untuned = {name: getattr(weights_class(STACKS.name), name) for name in first[-1][1]}
    before, after = (
        evaluate(STACKS, lambda setup, seed, w=weights: ScriptedAgent(setup, weights=w), 4000, 9).win_rate
        for weights in (untuned, first[-1][1])
    )
    assert after > before


def test_no_agent_and_no_resampled_game_is_told_a_secret_option():
    setup, told = cc.Setup("eleusis", rule="The card must be red."), []

    def nosy(setup, seed):
        told.append(setup.options["rule"])
        return make_agent("random", setup, seed)

    evaluate(setup, nosy, 1)
    LearnerBatch("eleusis", 1, partners=nosy, **setup.keywords)
    batch = cc.Batch(setup, 1, seed=0)
    batch.reset()
    told += [copy.setup.options["rule"] for copy in (batch.resample(1), dealt(setup).resample("player_0", 1))]
    assert told == [None] * 4
