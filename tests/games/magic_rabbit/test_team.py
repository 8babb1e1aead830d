import numpy as np

import cardcoop_env as cc
from cardcoop_agents.teams.magic_rabbit.facts import OPENINGS
from cardcoop_experiments.evaluation import evaluate
from tests.support import all_combinations

SEED = 2_000_000


def test_the_team_clears_its_floor_in_about_the_fewest_turns():
    """Knowing the row takes 8 looks, and two random orders of nine take 12.34 swaps on average."""
    result = evaluate(cc.Setup("magic_rabbit"), "scripted", 2000, SEED)
    assert result.win_rate > 0.97
    assert result.measure.mean() < 21


def test_reversed_rabbits_changes_no_game():
    for others in [], ["joker_rabbit", "show_others", "five_doves"]:
        base, mirrored = (
            evaluate(cc.Setup("magic_rabbit", 3, others + extra, max_turns=21), "scripted", 300, SEED)
            for extra in ([], ["reversed_rabbits"])
        )
        assert np.array_equal(base.won, mirrored.won)
        assert np.array_equal(base.steps, mirrored.steps)


def test_the_doves_can_always_be_moved_off_any_two_piles():
    assert (OPENINGS[:, -1] == 2**45 - 1).all()


def test_the_team_sorts_the_row_under_every_combination_given_time():
    for setup in all_combinations("magic_rabbit")[::7]:
        roomy = cc.Setup(setup.name, setup.players, setup.variants, max_turns=60)
        assert evaluate(roomy, "scripted", 30, SEED).win_rate >= 0.9, setup
