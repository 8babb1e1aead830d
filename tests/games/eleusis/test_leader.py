"""The option `rule`."""

import pickle

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_agents import make_agent, turn_in
from cardcoop_env.games.eleusis import family, leader
from cardcoop_env.replay import Replay
from cardcoop_env.testing import secrecy
from tests.games.eleusis.test_rules import fits
from tests.support import dealt, moves, positions

RULE = "If the last card is odd, the card must be red; otherwise black."
STEPS = ["guess if last is odd", "test red", "test black"]


def led(**options):
    return cc.Setup("eleusis", rule=RULE, **options)


@pytest.mark.parametrize("text", [RULE, RULE.upper(), RULE[:-1], f"  {RULE[:-1]} .\n".replace(" ", "  ")])
def test_the_sentence_is_the_rule_of_every_deal(text):
    env = dealt(cc.Setup("eleusis", rule=text))
    assert env.setup.options["rule"] == RULE
    for _ in range(3):
        assert (env.view(None)["rule"], env.view(None)["rule_steps"]) == (RULE, STEPS)
        env.reset()


def test_each_rule_of_the_family_can_be_named():
    for tier in family.TIERS:
        for sentence in map(leader.sentence_of, family.pool_of(tier, "all")):
            assert leader.load(sentence.lower()) == sentence


def test_a_batch_keeps_the_rule_from_deal_to_deal():
    batch = cc.Batch(led(), 8, seed=0)
    batch.reset()
    for _ in range(300):
        batch.step(batch.random_actions())
    assert batch.deal_numbers.min() > 0
    assert {batch.position(row).view(None)["rule"] for row in range(8)} == {RULE}


@pytest.mark.parametrize(
    ("text", "nearest"),
    [
        ("if the last card is odd the card must be red, otherwise blak", RULE),
        ("the card must be read", "The card must be red."),
        ("card must be red", "The card must be red."),
    ],
)
def test_an_unknown_sentence_is_refused_with_the_nearest(text, nearest):
    with pytest.raises(ValueError, match="not a rule of the family") as refusal:
        cc.Setup("eleusis", rule=text)
    assert str(refusal.value).splitlines()[1].strip() == nearest


@pytest.mark.parametrize("value", ["", "red " * 10_000, 7, True, STEPS], ids=range(5))
def test_anything_else_is_refused_briefly(value):
    with pytest.raises(ValueError, match="option rule") as refusal:
        cc.Setup("eleusis", rule=value)
    assert len(str(refusal.value)) < 1000


@pytest.mark.parametrize(
    ("rule", "allowed", "refused"),
    [
        ("The card must be red.", {"rules": "easy", "split": "train"}, [{"rules": "hard"}, {"split": "test"}]),
        ("The card must be a heart.", {"rules": "easy", "split": "test"}, [{"rules": "medium"}, {"split": "train"}]),
        (RULE, {"rules": "hard"}, [{"rules": "easy"}]),
    ],
)
def test_a_tier_or_split_that_excludes_the_rule_is_refused(rule, allowed, refused):
    assert dealt(cc.Setup("eleusis", rule=rule, **allowed)).view(None)["rule"] == rule
    for options in refused:
        with pytest.raises(ValueError, match="excludes the given rule"):
            cc.Setup("eleusis", rule=rule, **options)


def test_no_seat_and_no_resampled_record_shows_the_rule():
    for env in positions(led(), seeds=range(4), most=5):
        secrecy.looks_the_same(env, "player_1")
        secrecy.does_not_peek(env, "player_1")
        assert fits(env.resample("player_1", 0).view(None)["rule_steps"], env.view("player_1"))


def test_a_led_game_is_like_one_in_which_the_rule_was_drawn():
    """Two rules that allow every starter deal alike, so nothing that a seat is given may tell them apart."""
    other = cc.Setup("eleusis", rule="The card must be of the last card's colour.")
    one, two = dealt(led()), dealt(other)
    assert one.view("player_0") == two.view("player_0")
    assert one.describe("player_0") == two.describe("player_0")
    assert np.array_equal(one.observe("player_0")["observation"], two.observe("player_0")["observation"])
    samples = [[env.resample("player_0", seed).position().game for seed in range(20)] for env in (one, two)]
    assert samples[0] == samples[1]
    assert len({game.secret for game in samples[0]}) > 10
    teams = make_agent("scripted", one.setup), make_agent("scripted", cc.Setup("eleusis"))
    for action in moves(one, 0):
        assert len({team.act(turn_in(one, team))[0] for team in teams}) == 1
        one.step(action)


def test_the_rule_survives_a_replay_file_and_pickling(tmp_path):
    env = dealt(led(deck_size=5), 1)
    for action in moves(env, 0):
        env.step(action)
    Replay.of(env).save(tmp_path / "led.json")
    for restored in Replay.load(tmp_path / "led.json").final_position(), pickle.loads(pickle.dumps(env)):
        assert restored.view(None) == env.view(None)
        restored.reset(seed=2)
        assert restored.view(None)["rule"] == RULE
