import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_agents import make_agent, turn_in
from cardcoop_agents.teams.magic_rabbit import casual
from cardcoop_agents.teams.magic_rabbit.casual import Memory, choose_casually
from cardcoop_agents.teams.scripted import weights_record
from cardcoop_env.compiler.records import plain_dtype
from cardcoop_env.games.magic_rabbit.observation import Observation
from cardcoop_experiments.evaluation import evaluate
from tests.games.magic_rabbit.test_rules import piles, row
from tests.support import all_combinations, dealt, is_over, play

SEED = 2_000_000


def games_of(setup, team, games):
    """Yields the spectator's view before each move, and the move's name."""
    for seed in range(games):
        env, agent = dealt(setup, seed), make_agent(team, setup, seed)
        while not is_over(env):
            action = int(agent.act(turn_in(env, agent))[0])
            yield env.view(None), env.action_name(action)
            env.step(action)


@pytest.fixture
def uncompiled(monkeypatch):
    """Plain Python needs whole int64 fields."""
    monkeypatch.setattr(casual, "READING", plain_dtype(casual.Reading))


def choice_of(env, mind):
    """The mover's choice, and the rabbits that it had in mind."""
    game, seen = env.position().game, np.zeros(1, plain_dtype(Observation))[0]
    env.setup.spec.rules.observe(game, game.seat, seen)
    action = choose_casually(seen, game.legal, weights_record("magic_rabbit").view(np.recarray)[0], mind)
    return env.action_name(int(action)), seen.rabbits.tolist()


def having_forgotten(*faces):
    """A mind that makes no further mistake."""
    mind = np.zeros(1, plain_dtype(Memory))[0]
    mind.forgotten = sum(1 << face for face in faces)
    return mind


def test_a_forgotten_rabbit_is_looked_at_again_and_then_known(uncompiled):
    everything = [piles("123456789")]
    env = row("132456789", looked=everything, sighted=everything)
    assert choice_of(env, having_forgotten())[0] == "swap hats on piles 2 and 3"
    mind = having_forgotten(2, 3)
    assert choice_of(env, mind) == ("look at pile 2", [1, 0, 0, 4, 5, 6, 7, 8, 9])
    play(env, "look at pile 2")
    assert choice_of(env, mind)[1] == [1, 2, 0, 4, 5, 6, 7, 8, 9]


def test_what_followed_by_elimination_is_forgotten_too(uncompiled):
    env = row(variants="joker_rabbit", joker=piles("9"), sighted=[piles("12345678")])
    assert choice_of(env, having_forgotten(4))[1] == [1, 2, 3, 0, 5, 6, 7, 8, 0]


def test_under_show_others_a_partners_look_brings_a_rabbit_back(uncompiled):
    env, mind = row(variants="show_others", sighted=[0, piles("23")]), having_forgotten(2, 3)
    play(env, "look at pile 2", "leave the doves")
    assert choice_of(env, mind)[1] == [0, 2, 0, 0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("variants", ["base", "joker_rabbit+show_others", "five_doves+lazy_doves+owl"])
def test_forgetting_leads_to_no_false_claim(variants):
    for view, _ in games_of(cc.Setup("magic_rabbit", 3, variants, max_turns=120), "casual:0.3", 4):
        if view["turns"] < 110:  # after which it may guess
            assert all(view["hats"][pile - 1] == view["rabbits"][pile - 1] for pile in view["hat_claims"])
            assert all(pile == view["rabbits"][pile - 1] for pile in view["place_claims"])


def test_the_team_sorts_the_row_under_every_combination_given_time():
    combinations = [setup.variants for setup in all_combinations("magic_rabbit") if setup.players == 3]
    assert len(combinations) == 288
    rates = [
        evaluate(cc.Setup("magic_rabbit", 2 + index % 3, variants, max_turns=120), "casual", 20, SEED).win_rate
        for index, variants in enumerate(combinations)
    ]
    assert min(rates) >= 0.5
    assert np.mean(rates) > 0.95
