"""What the people at a table read: its rules, its prompts and its log."""

import re

import pytest

import cardcoop_env as cc
from cardcoop_env.games.eleusis.leader import sentences_of
from cardcoop_env.present.story import new_match
from cardcoop_env.present.text import guide_for
from cardcoop_env.replay import Playtest, Replay
from cardcoop_experiments.play.history import History
from cardcoop_experiments.play.web.frames import frame_of, game_info
from tests.support import playable
from tests.web import played, turns

# What a prompt may say only if a legal move's name starts with one of these words.
OFFERS = {
    r"\bdraw\b": ["draw"],
    r"\bpass\b": ["pass"],
    r"end your turn": ["end", "discard"],
    r"\bplay (a|one|the)\b|card to play": ["play", "attack", "buff", "revive", "reinforce"],
    r"\bdiscard (a|one)": ["discard"],
    r"teammate": ["give"],
    r"to meld": ["lay", "add"],
    r"joker": ["play doctor"],
    r"give a hint": ["tell"],
    r"give some back": ["give back"],
}


def notes_of(history, at, seat):
    return " ".join(history.log_entries(at, at + 1, seat)[0]["notes"])


def steps_of(history, seat=None):
    for at in range(history.length):
        yield history.view(at, None), history.view(at + 1, None), notes_of(history, at, seat)


def at_a_table(match, names):
    playtest = Playtest(opened="", names=names, pace=0, seconds=[0] * len(match.history))
    return History(Replay.of(match, ["person"] * len(names)).model_copy(update={"playtest": playtest}))


def check_prompts(game):
    for position, frame in turns(played(cc.Setup(game), 0, 70)):
        prompt = frame["scene"]["prompt"].lower()
        assert prompt
        for offer, starts in OFFERS.items():
            if re.search(offer, prompt):
                assert any(name.startswith(tuple(starts)) for name in position.legal_names()), prompt


def test_a_prompt_offers_only_legal_moves(game):
    check_prompts(game)


@pytest.mark.xdist_group("hanabi")
def test_so_too_in_hanabi(hanabi, scratch):
    check_prompts("hanabi")


def test_the_rules_are_those_of_the_table_and_name_nothing_as_code_does(game):
    spec = cc.spec(game)
    for players in spec.players:
        for setup in filter(None, (playable(game, players, [name]) for name in ["base", *spec.variants])):
            (match := new_match(setup)).reset(0)
            about = game_info(History(Replay.of(match)))
            assert not re.search(r"_|name the|Variant|Option|None|False", about["rules"])
            assert [change.split(":")[0] for change in about["changes"]] == [
                name.replace("_", " ").capitalize() for name in setup.variants
            ]


def test_magic_rabbits_rules_follow_its_variants_and_its_clock():
    usual, timed = (guide_for(cc.Setup("magic_rabbit"), timed) for timed in (False, True))
    assert "face-up spade" in usual and "30 turns" in usual and "claim" in usual and "owl" not in usual
    assert "turns" not in timed and "claim" not in timed
    assert "claim" not in guide_for(cc.Setup("magic_rabbit", hide_claims=True))
    assert "onto the pile that you looked at" in guide_for(cc.Setup("magic_rabbit", 3, ["doves_follow_looks"]))


def test_the_rules_hold_no_secret_option():
    assert guide_for(cc.Setup("eleusis", rule=sentences_of("hard")[0])) == guide_for(cc.Setup("eleusis"))


def test_the_log_tells_of_roles_splits_and_to_two_seats_of_a_gift():
    history, told = played(cc.Setup("splitting_stacks"), 0, 200), set()
    for at, (before, after, notes) in enumerate(steps_of(history, 0)):
        assert ("split" in notes) == (len(after["stacks"]) > len(before["stacks"]))
        assert (f"player_0 is {after['roles'][0].capitalize()}" in notes) == (after["roles"] != before["roles"])
        if before["phase"] == "choosing a gift":
            card = history.replay.moves[at].split()[1]
            expected = {before["to_move"]: f"The card was {card}.", before["receiver"]: f"You were given {card}."}
            assert [notes_of(history, at, seat) for seat in range(3)] == [expected.get(seat, "") for seat in range(3)]
        told |= set(re.findall("split|roles|given", notes))
    assert len(told) == 3


def test_the_log_tells_what_a_wrong_guess_was():
    history = played(cc.Setup("eleusis"), 1)
    guesses = [notes.removeprefix("The guess was: ") for *_, notes in steps_of(history, 0) if "guess" in notes]
    assert guesses and guesses == history.view(history.length, None)["wrong_sentences"]


def test_concensus_tells_of_forced_bids_each_deals_result_and_a_game_that_cannot_be_won():
    history, hopeless = played(cc.Setup("concensus", hand_size=4, max_deals=5), 0), []
    for at, (before, after, notes) in enumerate(steps_of(history), 1):
        dealers_bid = f"player_{after['dealer']}, the dealer, had to bid {after['bids'][after['dealer']]}"
        assert (dealers_bid in notes) == (before["unbid"] > 0 == after["unbid"])
        scene = frame_of(history, at, 0)["scene"]
        texts = " ".join(piece.get("text", "") for piece in scene["pieces"])
        assert (f"Deal {after['deals']} was {after['last_deal']}" in texts) == (after["deals"] > 0)
        assert (f"was {after['last_deal']}: player_0 took" in notes) == (after["deals"] > before["deals"])
        hopeless.append(not after["outcome"] and after["deal_size"] > 5 - after["deals"])
        assert ("no longer win" in texts) == hopeless[-1]
        assert ("no longer win" in notes) == (hopeless[-2:] == [False, True])
    assert any(hopeless)


def test_concensus_sorts_its_aces_high():
    match = new_match(cc.Setup("concensus", hand_size=4))
    match.reset(0, {"hands": [["AH", "2H", "KH", "AC"], None, None, None]})
    hand = frame_of(History(Replay.of(match)), 0, 0)["scene"]["seats"][0]["hand"]
    assert [card["name"] for card in hand] == ["AC", "2H", "KH", "AH"]


def test_the_chronicle_calls_people_and_resources_by_their_names():
    (match := new_match(cc.Setup("quiet_year", 3))).reset(0)
    match.narrate("Salt\nFrom the marsh")
    for move in "name entry 1", "name entry 2", "name entry 3", "favour entry 1":
        match.step(match.parse_action(move))
    chronicle = at_a_table(match, ["*Zoë*", "", "Ali"]).chronicle()
    assert r"**\*Zoë\***: make entry 1 (Salt) the abundance" in chronicle
    assert "**player_1**: name entry 2" in chronicle and "**Ali**" in chronicle
    assert at_a_table(match, ["Ali", "", "Ali"]).players == ["Ali (0)", "player_1", "Ali (2)"]


def test_only_a_spectator_is_told_the_secret():
    history = played(cc.Setup("eleusis"), 0)
    told = [frame_of(history, history.length, seat)["disclosure"] for seat in (None, 0)]
    assert told == [f"The secret rule: {history.view(0, None)['rule']}", None]
