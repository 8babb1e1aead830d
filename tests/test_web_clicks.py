"""What each seat is shown of whole games, and how it makes its moves, with no server or browser."""

import json
from dataclasses import replace

import pytest

import cardcoop_env as cc
from cardcoop_env.core.views import player_name
from cardcoop_env.declare.spec import Words
from cardcoop_env.present.story import new_match
from cardcoop_env.replay import Replay
from cardcoop_experiments.play.history import History
from cardcoop_experiments.play.web.clicks import clickable_moves
from cardcoop_experiments.play.web.frames import frame_of
from cardcoop_experiments.play.web.scenes import scene_as_json, scene_of
from tests.support import playable
from tests.web import played, turns

# What no table could show: a number to bid, the words of a guess, and a project's length.
UNSEEN = {"bid", "form", "test", "length"}


def spots(scene):
    pieces = {
        f"p{index}": piece for index, piece in enumerate(scene["pieces"]) if piece["is"] in ("card", "box", "token")
    }
    seats = {f"s{seat}": data for seat, data in enumerate(scene["seats"])}
    hands = {
        f"h{seat}.{place}": card for seat, data in enumerate(scene["seats"]) for place, card in enumerate(data["hand"])
    }
    return pieces | seats | hands


def left_out_on_phones(scene):
    ends = [start for start, _, _ in scene["breaks"][1:]] + [len(scene["pieces"])]
    spans = [
        range(start, end) for (start, kind, _), end in zip(scene["breaks"], ends, strict=False) if kind == "backdrop"
    ]
    return {f"p{index}" for span in spans for index in span}


def check_every_legal_move_can_be_made(game):
    spec = cc.spec(game)
    setups = [cc.Setup(game), *filter(None, (playable(game, spec.players[-1], [name]) for name in spec.variants))]
    for seed, setup in enumerate(setups):
        for position, frame in turns(played(setup, seed, 2000 if seed == 0 else 50)):
            assert [move["name"] for move in frame["moves"]] == position.legal_names()
            on_screen = set(spots(frame["scene"])) - left_out_on_phones(frame["scene"])
            for move in frame["moves"]:
                assert move["button"] or (move["clicks"] and all(move["clicks"])), move
                assert all(on_screen.issuperset(step) for step in move["clicks"]), move
                things = [thing for thing in spec.moves[move["action"]].things if thing.kind not in UNSEEN]
                assert move["button"] == (not things), move


def test_every_legal_move_can_be_made_and_things_are_clicked_not_listed(game):
    check_every_legal_move_can_be_made(game)


@pytest.mark.xdist_group("hanabi")
@pytest.mark.parametrize("reference", ["cardcoop_hanabi:SPEC", "cardcoop_experiments.new_game:SPEC"])
def test_so_too_in_games_from_elsewhere(reference, hanabi, scratch):
    check_every_legal_move_can_be_made(cc.spec(reference).name)


def test_with_no_words_others_are_told_what_changed_and_not_the_moves_name(scratch):
    match = new_match(cc.Setup("tests.handwritten_game:SPEC"))
    match.reset(0)
    card = match.view("player_0")["hand"][0]
    match.step(match.parse_action(f"discard {card}"))
    (own,), (other,) = (History(Replay.of(match)).log_entries(0, 1, seat) for seat in (0, 1))
    assert own["text"] == f"player_0: discard {card}"
    assert (other["text"], other["notes"]) == ("player_0 moved", [f"Gone: {card}", "Discards left: 6"])


def test_a_seat_is_shown_the_same_whatever_it_cannot_see(game):
    history = played(cc.Setup(game), 1, 80)
    for at, match in enumerate(history.replay.positions()):
        seat = at % history.setup.players
        if at % 5 == 0 and not match.over:
            twin = History(history.replay.model_copy(update={"moves": history.replay.moves[:at]}))
            twin.positions[-1] = match.resample(player_name(seat), at).position()
            for shown in (lambda one: frame_of(one, at, seat, True)), (lambda one: one.log_entries(0, at, seat)):  # noqa: B023
                assert json.dumps(shown(twin)) == json.dumps(shown(history))


def clicked(frame, move):
    return [[spots(frame["scene"])[key] for key in step] for step in move["clicks"]]


def test_rummy_clicks_are_the_cards_and_cells_of_the_move():
    removals = 0
    history = played(cc.Setup("rummy_4x4"), 3)
    for at, (_, frame) in enumerate(turns(history)):
        for move in frame["moves"]:
            if move["name"].startswith("place"):
                (card,), (cell,) = clicked(frame, move)
                assert move["name"] == f"place {card['name']} on {cell['called'].removeprefix('cell ')}"
            elif move["name"] == history.replay.moves[at] != "remove nothing":
                removals += 1
                cards = {card["name"] for step in clicked(frame, move) for card in step}
                assert cards == set(history.positions[at + 1].view(None)["last_removed"])
    assert removals


def test_rabbits_hats_piles_and_doves_each_have_their_own_click():
    expected = {
        "look at pile 2": ["rabbit on pile 2"],
        "swap hats on piles 2 and 3": ["hat on pile 2", "hat on pile 3"],
        "swap piles 2 and 3": ["whole pile 2", "whole pile 3"],
        "move dove from pile 5 to pile 2": ["dove on pile 5", "the top of pile 2"],
    }
    found = {
        move["name"]: [spot["called"] for step in clicked(frame, move) for spot in step]
        for _, frame in turns(played(cc.Setup("magic_rabbit"), 0, 2))
        for move in frame["moves"]
    }
    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize(("name", "verb"), [("portraits", "give up"), ("shamus", "run {}"), ("shamus", "set {}")])
def test_a_payment_or_a_meld_is_chosen_by_its_own_cards(name, verb):
    checked = 0
    for seed in range(3):
        for position, frame in turns(played(cc.Setup(name), seed)):
            view = position.view(int(position.game.seat))
            own = (view.get("hands") or view["lines"])[view["seat"]]
            for move in frame["moves"]:
                if position.setup.spec.moves[move["action"]].verb == verb:
                    checked += 1
                    cards = {card["name"] for step in clicked(frame, move) for card in step}
                    assert cards == set(own) & set(move["name"].split())
    assert checked


def test_in_combat_a_card_is_clicked_in_the_hand_and_its_target_on_the_table():
    verbs = set()
    for position, frame in turns(played(cc.Setup("card_combat"), 0)):
        for move in frame["moves"]:
            declared = position.setup.spec.moves[move["action"]]
            verbs.add(declared.verb)
            for (key,), (card,) in zip(move["clicks"], clicked(frame, move), strict=True):
                assert (key[0], card["name"]) == ("h" if declared.verb == "play {}" else "p", declared.things[0].label)
    assert verbs >= {"play {}", "target {}"}


def test_a_claim_is_warned_of_only_where_an_agent_would_believe_it():
    match = new_match(cc.Setup("magic_rabbit", 2))
    match.reset(0)
    match.step(match.parse_action("look at pile 2"))
    for partner in "scripted", "person":
        moves = frame_of(History(Replay.of(match, ["person", partner])), 1, 0, may_move=True)["moves"]
        assert [move["name"] for move in moves if move.get("warning")] == ["leave the doves"] * (partner != "person")


def test_a_discard_needs_confirming_while_a_meld_is_open():
    frames = [frame for seed in range(3) for _, frame in turns(played(cc.Setup("shamus"), seed))]
    for frame in frames:
        names = [move["name"].split()[0] for move in frame["moves"]]
        if "discard" in names:
            assert {move["confirm"] for move in frame["moves"]} == {len(set(names)) > 1}
    assert any(move["confirm"] for frame in frames for move in frame["moves"])


@pytest.mark.parametrize("words", [Words(), cc.spec("concensus").words], ids=["no words", "words"])
def test_a_game_with_no_picture_still_has_cards_to_click(words):
    setup = cc.Setup(replace(cc.spec("concensus"), picture=None, words=words))
    position = next(one for one, _ in turns(played(cc.Setup("concensus"), 0)) if "play" in one.legal_names()[0])
    position.setup, position.words = setup, words
    scene = scene_of(setup, position.view(int(position.game.seat)))
    moves = clickable_moves(setup.spec, scene, dict(zip(position.legal_actions(), position.legal_names(), strict=True)))
    for move in moves:
        (cards,) = clicked({"scene": scene_as_json(scene)}, move)
        assert {f"play {card['name']}" for card in cards} == {move["name"]}


def test_the_log_has_one_line_for_a_turn_of_two_steps_and_two_for_two_draws():
    def lines(game, *moves):
        match = new_match(cc.Setup(game))
        match.reset(0)
        for name in moves:
            match.step(match.parse_action(name))
        logs = [History(Replay.of(match)).log_entries(0, len(moves), seat) for seat in (0, 1)]
        return [sum(not entry["unfinished"] for entry in log) for log in logs]

    assert lines("magic_rabbit", "look at pile 2", "move dove 1 to pile 2") == [1, 1]
    assert lines("splitting_stacks", "draw", "draw") == [2, 2]
