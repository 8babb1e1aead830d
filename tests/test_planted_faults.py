"""Faults planted in Splitting Stacks, to show that the contract's checks can fail."""

from dataclasses import replace

import pytest

import cardcoop_env as cc
from cardcoop_env.authoring import STANDARD_DECK
from cardcoop_env.compiler.bits import lowest
from cardcoop_env.compiler.jit import rule
from cardcoop_env.games.splitting_stacks import knowledge, observation, rules, words
from cardcoop_env.games.splitting_stacks.spec import SPEC
from cardcoop_env.testing import ContractError, secrecy, symmetries
from tests.contract.test_referee import step_together
from tests.support import positions

honest_observe, honest_step = observation.observe, knowledge.step


@rule
def observe_with_a_leak(game, seat, seen):
    honest_observe(game, seat, seen)
    if game.phase == rules.PLAYING and game.hands[1]:
        seen.given[lowest(game.hands[1])] = 1


@rule
def step_that_is_stuck_a_turn_early(game, action):
    honest_step(game, action)
    if game.idle_turns == 2 * game.players - 1:
        game.outcome = rules.STUCK


def view_with_a_leak(game, seat, options):
    return {**words.view(game, seat, options), "next": int(game.hands[2])}


def with_rules(**faults):
    return cc.Setup(replace(SPEC, rules=replace(SPEC.rules, **faults)))


def check_everywhere(check, setup):
    for env in positions(setup, seeds=[0, 1], most=12):
        check(env, "player_0")


def test_a_leak_in_one_phase_is_caught():
    with pytest.raises(ContractError, match="`given` of player_0's observation shows something hidden"):
        check_everywhere(secrecy.looks_the_same, with_rules(observe=observe_with_a_leak))


def test_a_leak_in_the_view_is_caught():
    setup = cc.Setup(replace(SPEC, words=replace(SPEC.words, view=view_with_a_leak)))
    with pytest.raises(ContractError, match="`next` of player_0's view shows something hidden"):
        check_everywhere(secrecy.looks_the_same, setup)


def test_an_early_ending_is_caught_by_the_referee():
    setup = with_rules(step=step_that_is_stuck_a_turn_early)
    with pytest.raises(AssertionError, match="stuck"):
        for seed in range(12):
            step_together(setup, seed)


@pytest.mark.parametrize(
    "false",
    [
        STANDARD_DECK.suit_symmetry("one red and one black suit change places", [1, 0, 2, 3]),
        STANDARD_DECK.rank_symmetry("each rank becomes the next, the jack too", [*range(1, 13), 0]),
    ],
)
def test_a_false_symmetry_is_caught(false):
    with pytest.raises(ContractError, match="the twin"):
        symmetries.symmetries(replace(SPEC, symmetries=(false,)), 0)


@rule
def resample_nothing(game, seat):
    pass


@pytest.mark.xdist_group("splitting_stacks")
def test_a_resample_that_does_nothing_is_caught():
    with pytest.raises(ContractError, match="hands back what player_"):
        secrecy.resampling(with_rules(resample=resample_nothing).spec, 0)
