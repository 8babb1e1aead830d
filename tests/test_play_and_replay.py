import errno
import json
import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from PIL import Image

import cardcoop_env as cc
from cardcoop_env.replay import Replay
from cardcoop_experiments.play.terminal.screen import Menu
from tests.commands import COMMAND, cardcoop, refused, running, wait_for
from tests.support import dealt, moves, play
from tests.text_support import lines_of
from tests.web import MUMBLER

STACKS = cc.Setup("splitting_stacks")


@pytest.fixture
def saved(tmp_path):
    env = dealt(STACKS, 3)
    play(env, "draw", "end turn", "draw")
    env.save_replay(tmp_path / "game.json")
    return tmp_path / "game.json"


def test_a_replay_retraces_the_game(game, tmp_path):
    spec = cc.spec(game)
    env = cc.make(game, num_players=spec.players[-1], variants=list(spec.variants)[:1])
    env.reset()
    env.reset()
    for _, action in zip(range(200), moves(env, 0), strict=False):
        env.step(action)
    env.save_replay(tmp_path / "game.json")
    assert Replay.load(tmp_path / "game.json").final_position().view(None) == env.view(None)


def test_a_whole_game_at_the_terminal(game, tmp_path):
    ran = cardcoop("play", game, "--seed", 1, "--save", tmp_path / "game.json", typed="1\n" * 3000)
    assert re.search(r"Game over: .*\n(The team (won|lost)|player_\d won|Nobody won|The story has ended): ", ran.out)
    assert not re.search("is choosing|is spelling|Last move", ran.out)
    assert Replay.load(tmp_path / "game.json").final_position().view(None)["outcome"]


def test_play_asks_again_gives_hints_hides_other_hands_and_saves_on_quit(tmp_path):
    typed = "banana\n0\n99\n\nplay on stack 9\nhint\nrules\n  D r A w \nquit\n"
    ran = cardcoop("play", "splitting_stacks", "--seed", 3, "--save", tmp_path / "game.json", typed=typed)
    assert ran.out.count("is not one of the moves") == 4
    assert all(words in ran.out for words in ("You cannot play on stack 9", "would choose", "two full rounds"))
    assert not [card for hand in dealt(STACKS, 3).view(None)["hands"][1:] for card in hand if card in ran.out]
    assert Replay.load(tmp_path / "game.json").moves == ["draw"]
    assert "exists" in refused("play", "splitting_stacks", "--save", tmp_path / "game.json")
    cardcoop(
        "play",
        "splitting_stacks",
        "--resume",
        tmp_path / "game.json",
        "--human",
        0,
        "--human",
        1,
        typed="end turn\ndraw\n",
    )
    assert Replay.load(tmp_path / "game.json").moves == ["draw", "end turn", "draw"]


def test_narration_reaches_the_replay_and_the_chronicle(tmp_path):
    cardcoop(
        "play",
        "quiet_year",
        "--seed",
        1,
        "--save",
        tmp_path / "year.json",
        typed="say The <b>river</b> froze\n1\nsay A\nsay B\nquit\n",
    )
    assert Replay.load(tmp_path / "year.json").narration == {0: "The <b>river</b> froze", 3: "A\nB"}
    chronicle = (tmp_path / "year.md").read_text()
    assert "river" in chronicle
    assert "<b>" not in chronicle
    assert "The <b>river</b> froze" in cardcoop("replay", tmp_path / "year.json").out


def test_replay_steps_through_as_a_spectator_or_a_seat(saved):
    hidden = dealt(STACKS, 3).view(None)["hands"][2][0]
    assert "Move 3 of 3: draw" in cardcoop("replay", saved).out
    assert hidden in cardcoop("replay", saved).out
    assert hidden not in cardcoop("replay", saved, "--seat", 0).out


def test_replay_writes_a_gif(saved, tmp_path):
    cardcoop("replay", saved, "--gif", tmp_path / "game.gif")
    with Image.open(tmp_path / "game.gif") as animation:
        assert animation.n_frames == 4
    assert "exists" in refused("replay", saved, "--gif", tmp_path / "game.gif")


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"version": 7}, "version 7, and this release plays version 0"),
        ({"format": 4, "novelty": 1}, "format 1, 2 or 3"),
        ({"game": "os:path"}, "unknown game"),
        ({"seats": ["person"]}, "each of the 3 seats"),
        ({"start": {"hands": [["2C"]]}}, "hands"),
        ({"game": "snap"}, "unknown game"),
        ({"seed": "three"}, "seed"),
        ({"options": {"hand_size": 99}}, "hand_size"),
        ({"options": {"variants": []}}, "not an option"),
        ({"moves": ["draw", "dance"]}, "move 2 ('dance')"),
        ({"moves": ["draw", "play on stack 9"]}, "move 2 ('play on stack 9'): player_0 may not"),
        ({"moves": ["draw", 5]}, "move 2"),
        ({"moves": ["end turn"] * 7}, "move 7 ('end turn'): the game is over"),
        ({"narration": {"0": "hello"}}, "no narration"),
    ],
)
def test_a_damaged_replay_names_the_cause(saved, change, hint):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | change))
    assert hint in refused("replay", saved)


def test_replay_files_as_editors_save_them(saved):
    text, clean = saved.read_text(), Replay.load(saved)
    saved.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert Replay.load(saved) == clean
    for content, hint in (text.encode("utf-16"), "UTF-8"), (text[:-30].encode(), "JSON"), (b" " * 2**25, "16 MiB"):
        saved.write_bytes(content)
        assert hint in refused("replay", saved)


def test_saving_never_overwrites_or_invents_a_seed(saved):
    env = dealt(STACKS)
    with pytest.raises(FileExistsError):
        env.save_replay(saved)
    with pytest.raises(ValueError, match="resampled"):
        env.resample("player_0", 1).save_replay(saved, overwrite=True)


def test_a_game_survives_its_terminal(tmp_path):
    path = tmp_path / "game.json"
    command = "play", "splitting_stacks", "--seed", 3, "--save", path
    with running(*COMMAND, *command, stdin=subprocess.PIPE) as process, process.stdin:
        process.stdin.write(b"draw\ndraw\n")
        process.stdin.flush()
        wait_for(lambda: path.exists() and len(json.loads(path.read_text())["moves"]) == 2)
        process.kill()
    assert Replay.load(path).moves == ["draw", "draw"]


def test_a_chronicle_replaces_neither_the_replay_nor_an_edited_chronicle(tmp_path):
    assert "another ending" in refused("play", "quiet_year", "--save", tmp_path / "year.md")
    cardcoop("play", "quiet_year", "--seed", 1, "--save", tmp_path / "year.json", typed="1\n")
    cardcoop("play", "quiet_year", "--resume", tmp_path / "year.json", typed="1\n")
    (tmp_path / "year.md").write_text("My own telling")
    assert "year.md exists" in refused("play", "quiet_year", "--resume", tmp_path / "year.json")


def test_a_released_replay_still_opens():
    replay = Replay.load(Path(__file__).parent / "stored" / "replay-format-1.json")
    assert (len(replay.moves), replay.final_position().view(None)["outcome"]) == (37, "circle ran out")


def moves_in(path):
    return json.loads(Path(path).read_text())["moves"]


def test_a_resumed_game_keeps_its_seats_and_its_agent(scratch):
    cardcoop(
        "play", "rummy_4x4", "--human", 1, "--agent", "random", "--seed", 7, "--save", "game.json", typed="1\nquit\n"
    )
    before, hidden = moves_in("game.json"), Replay.load("game.json").final_position().view(None)["hands"][0]
    printed = cardcoop("play", "rummy_4x4", "--resume", "game.json", typed="quit\n").out
    assert (moves_in("game.json"), [card for card in hidden if card in printed]) == (before, [])
    cardcoop("play", "rummy_4x4", "--resume", "game.json", typed="1\n")
    assert Replay.load("game.json").seats == ["random", "person"]


def test_a_file_without_seats_asks_who_played_before_it_shows_or_moves(saved):
    before, hands = saved.read_text(), Replay.load(saved).final_position().view(None)["hands"]
    printed = cardcoop("play", "splitting_stacks", "--resume", saved, typed="1\nquit\n").out
    assert (saved.read_text(), [card for hand in hands for card in hand if card in printed]) == (before, [])
    cardcoop("play", "splitting_stacks", "--resume", saved, typed="\ndraw\n")
    assert Replay.load(saved).seats == ["scripted", "person", "scripted"]


def test_a_saved_game_cannot_make_us_load_an_agent(saved):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"seats": ["person", "this:d", "this:d"]}))
    assert "name it again with --agent" in refused("play", "splitting_stacks", "--resume", saved)
    assert "this" not in sys.modules


@pytest.mark.parametrize(("typed", "files"), [("quit", 1), ("end turn", 2)])
def test_of_two_terminals_on_one_game_neither_loses_a_move(scratch, monkeypatch, typed, files):
    cardcoop("play", "splitting_stacks", "--seed", 3, "--save", "game.json", typed="draw\n")
    answers = iter([typed, "quit"])

    def while_waiting(prompt):
        if len(moves_in("game.json")) == 1:
            with monkeypatch.context() as elsewhere:
                elsewhere.setattr("builtins.input", Mock(side_effect=["draw", "draw", "quit"]))
                cardcoop("play", "splitting_stacks", "--resume", "game.json")
        return next(answers)

    monkeypatch.setattr("builtins.input", while_waiting)
    cardcoop("play", "splitting_stacks", "--resume", "game.json")
    assert moves_in("game.json") == ["draw"] * 3
    assert [moves_in(path)[:2] for path in scratch.glob("game-*.json")] == [["draw", "end turn"]] * (files - 1)


@pytest.mark.parametrize("save", ["save_chronicle", "save_replay"])
def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, monkeypatch, save):
    (tmp_path / "year").write_text("earlier")
    monkeypatch.setattr("os.fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(OSError, match=r"cannot write .*year: No space"):
        getattr(dealt(cc.Setup("quiet_year")), save)(tmp_path / "year", overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_swap_is_told_once_and_leaving_the_doves_after_a_look_is_warned_of(scratch):
    typed = "swap 2 3\nswap hats 3 2\nleave\n"
    out = cardcoop("play", "magic_rabbit", "--seed", 1, "--save", "game.json", typed=typed).out
    assert moves_in("game.json")[:2] == ["swap hats on piles 2 and 3", "leave the doves"]
    assert "That could be: swap hats on piles 2 and 3; swap piles 2 and 3." in out
    for text in out, cardcoop("replay", "game.json", "--seat", 1).out:
        assert text.count("player_0 swapped the hats on piles 2 and 3") == 1
    assert "leave the doves: This tells" not in out
    assert "leave the doves: This tells" in cardcoop("play", "magic_rabbit", "--seed", 1, typed="look 3\n").out


def test_a_typed_number_is_the_bid_itself(scratch):
    cardcoop("play", "concensus", "--seed", 1, "--save", "game.json", typed="2\n")
    assert moves_in("game.json")[0] == "bid 2"


def test_a_story_is_told_once_in_its_own_letters_and_again_on_request(scratch):
    words = "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645 \U0001f469\u200d\U0001f33e co\u00adop\u00a0\U0001fae9"
    typed = f"say Salt\n1\n1\nSay: {words}\u202e\x1b[2J\n" + "1\n" * 6
    played = cardcoop("play", "quiet_year", "--seed", 1, "--save", "year.json", typed=typed).out
    assert 'make entry 1 the abundance ("Salt")' in played
    assert cardcoop("play", "quiet_year", "--resume", "year.json", typed="story\n").out.count(words) == 2
    for out in played, cardcoop("replay", "year.json").out:
        assert (out.count(words), out.count("> Salt"), "\x1b" in out, "\u202e" in out) == (1, 1, False, False)


def test_a_long_menu_is_in_columns_on_a_screen(monkeypatch):
    view = dealt(cc.Setup("magic_rabbit")).view("player_0")
    monkeypatch.setattr("sys.stdout", Mock(isatty=lambda: True))
    monkeypatch.setenv("COLUMNS", "80")
    text = Menu(view).text()
    assert (len(text.splitlines()), max(map(len, text.splitlines())) < 80) == (18, True)
    assert all(f" {number}. {name}" in text for number, name in enumerate(view["legal_moves"], 1))


def test_a_text_agents_replies_are_kept_beside_the_game_and_the_invalid_ones_counted(scratch):
    playing = "play", "rummy_4x4", "--human", 1, "--seed", 7
    assert "Invalid replies" not in cardcoop(*playing, "--save", "plain.json", typed="1\n").out
    assert [path.name for path in scratch.iterdir()] == ["plain.json"]
    out = cardcoop(*playing, "--agent", MUMBLER, "--save", "game.json", typed="quit\n").out
    asked, kept = moves_in("game.json"), lines_of("game.transcript.jsonl")
    assert asked and [line["move"] for line in kept] == [reply for move in asked for reply in (None, move)]
    assert f"Invalid replies: {len(asked)} of {2 * len(asked)}. The transcript is game.transcript.jsonl" in out
    cardcoop("play", "rummy_4x4", "--resume", "game.json", "--agent", MUMBLER, typed="1\n" * 4)
    later = lines_of("game.transcript.jsonl")
    assert later[: len(kept)] == kept and len(later) > len(kept)


def test_the_terminal_says_that_a_policy_is_unfinished(scratch):
    half = Path(__file__).parent / "stored" / "training-format-1"
    assert f"the training in {half} is not finished" in cardcoop("play", "controlled_infection", "--agent", half).out
