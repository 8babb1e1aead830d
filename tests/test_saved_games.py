"""People's games as data: hanab.live's files as replays, and replays as datasets."""

import json
from importlib import import_module
from pathlib import Path

import minari
import numpy as np
import pytest
import typer

import cardcoop_env as cc
from cardcoop_env.replay import PERSON, Replay
from cardcoop_experiments import evaluate
from cardcoop_experiments.evaluation import play_block
from tests.commands import cardcoop, refused
from tests.example_games import HANABI

hanab_live = import_module("cardcoop_hanabi.hanab_live")
pytestmark = pytest.mark.usefixtures("scratch")
on_hanabi, on_rummy = pytest.mark.xdist_group("hanabi"), pytest.mark.xdist_group("rummy_4x4")
# Each suit from 1 to 5 in turn, and then the spare copies. So one seat is dealt the reds, and the other the yellows.
DECK = [
    {"suitIndex": suit, "rank": rank}
    for ranks in ((1, 2, 3, 4, 5), (1, 1, 2, 3, 4))
    for suit in range(5)
    for rank in ranks
]


def export(*actions, **more):
    listed = [dict(zip(("type", "target", "value"), action, strict=False)) for action in actions]
    return json.dumps({"id": 1, "players": ["A", "B"], "deck": DECK, "actions": listed, **more})


@on_hanabi
def test_a_game_from_hanab_live_replays_with_its_cards_and_its_score():
    cc.register(HANABI)
    # Cards 10 and 11 are the first two drawn: the green 1 by the first seat, and the green 2 by the second.
    moves = (0, 0), (0, 5), (3, 1, 2), (2, 0, 2), (0, 10), (0, 11), (1, 4), (0, 8), (4, 0, 4)
    replay = hanab_live.replay_of(export(*moves))
    assert replay.moves[2:5] == ["tell player_1 about 2s", "tell player_0 about green", "play card 5"]
    view = replay.final_position().view(None)
    assert (view["score"], view["lives_left"], view["discards"], view["outcome"]) == (4, 2, ["R5", "Y4"], None)
    assert view["hands"] == [["R2", "R3", "R4", "G3", "G5"], ["Y2", "Y3", "Y5", "G4", "W1"]]


@on_hanabi
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (export((0, 5)), "action 1: player_0 does not hold card 5"),
        (export((2, 0, 0)), "action 1: player_0 cannot give"),
        (export((2, 1, 0)), "action 1: player_0 may not take"),
        (export((0, 4), (0, 9), (0, 3), (0, 5)), "action 4: the game is over"),
        (export(options={"variant": "Rainbow (6 Suits)"}), "Rainbow"),
        (export(options={"emptyClues": True}), "emptyClues"),
        (export(deck=DECK[:-1]), "49 cards"),
        (export(deck=[DECK[4], *DECK[1:]]), "R5"),
        ("[]", "no game from hanab.live"),
    ],
)
def test_a_file_that_cannot_be_replayed_says_why(text, message):
    with pytest.raises(ValueError, match=message):
        hanab_live.replay_of(text)


@on_hanabi
def test_its_files_become_a_dataset_in_which_a_game_that_was_given_up_is_truncated(capsys):
    cc.register(HANABI)
    Path("lost.json").write_text(export((0, 4), (0, 9), (0, 3)), "utf-8-sig")
    Path("left.json").write_text(export((0, 0), (0, 5), (4, 0, 4)))
    Path("bad.json").write_text("{")
    with pytest.raises(typer.Exit):
        hanab_live.main([Path("lost.json"), Path("bad.json"), Path("left.json")], Path("saved"))
    assert "Saved 2 of 3" in capsys.readouterr().out
    cardcoop("dataset", "hanabi", "--from", "saved", "--out", "data", "--reward", "shaped")
    episodes = list(minari.MinariDataset("data/hanabi-saved-v0/data").iterate_episodes())
    assert [one.actions.tolist() for one in episodes] == [[5], [5], [9, 8], [9]]
    assert [(one.truncations[-1], one.terminations[-1]) for one in episodes] == [(True, False)] * 2 + [
        (False, True)
    ] * 2
    assert episodes[0].rewards.sum() == pytest.approx(2 / 25)
    assert all(one.infos["person"].all() and not one.infos["action_mask"][-1].any() for one in episodes)


def save_games(setup, deals, folder, stop=None):
    envs = {deal: cc.make(setup.spec, **setup.keywords) for deal in deals}
    for deal, env in envs.items():
        env.reset_to(0, deal)

    def follow(moved, actions):
        for deal, action in zip(moved, actions, strict=True):
            if len(envs[deal].history) != stop:
                envs[deal].step(int(action))

    play_block(setup, "scripted", deals, 0, on_moves=follow)
    for deal, env in envs.items():
        Replay.of(env, [PERSON, "scripted", "scripted"][: setup.players]).save(Path(folder, f"{deal}.json"))


@on_rummy
def test_saved_games_give_the_episodes_that_playing_them_does_and_datasets_combine(monkeypatch):
    save_games(cc.Setup("rummy_4x4"), range(5), "saved/whole")
    save_games(cc.Setup("rummy_4x4"), range(2), "saved/part", stop=3)
    save_games(cc.Setup("rummy_4x4", 3), range(1), "saved/three")
    Path("saved/notes.json").write_text("{}")
    asked = "dataset", "rummy_4x4", "--out", "data"
    assert "--players 2 --variant base (5); --players 3" in cardcoop(*asked, "--from", "saved", status=2).errors
    assert "leave out --agent" in refused(*asked, "--from", "saved", "--agent", "random")
    said = cardcoop(*asked, "--from", "saved", "--players", 2).errors
    assert all(part in said for part in ("notes.json", "repeat another: 2", "other games or settings: 1"))
    for agent in "scripted", "random":
        cardcoop(*asked, "--agent", agent, "--games", 5)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(Path("data").absolute()))
    saved, played, random = (minari.load_dataset(f"rummy_4x4-{name}-v0") for name in ("saved", "scripted", "random"))
    for one, other in zip(saved.iterate_episodes(), played.iterate_episodes(), strict=True):
        for part in "observations", "actions", "rewards", "terminations", "truncations":
            assert np.array_equal(getattr(one, part), getattr(other, part))
        assert one.infos["person"][0] == (one.infos["seat"][0] == 0)
    assert len(minari.combine_datasets([saved, played, random], "all-v0")) == 30

    least, most = (
        evaluate(cc.Setup("rummy_4x4"), [one, "scripted"], 2000, 9).win_rate for one in ("random", "scripted")
    )
    assert minari.get_normalized_score(random, np.array([least, most])) == pytest.approx([0, 1], abs=0.08)
