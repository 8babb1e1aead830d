"""`cardcoop playtests`, and the part of a replay that it reads."""

import contextlib
import io
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

import cardcoop_env as cc
from cardcoop_env.present.story import new_match
from cardcoop_env.replay import Playtest, Replay
from cardcoop_experiments.cli import main
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.play import played
from cardcoop_experiments.reports import terminal
from tests.commands import cardcoop, refused, rows_of

pytestmark = pytest.mark.xdist_group("magic_rabbit")
ROW = [*range(1, 10)]


def rabbit_game(seed, result, seats=("person", "scripted"), variants=(), options=None, **playtest):
    """A row whose hats are in order, so that the clock can be stopped at once. Under a real clock, it runs out."""
    match = new_match(cc.Setup("magic_rabbit", 2, variants, **(options or {})))
    match.reset(seed, {"layout": {"hats": ROW, "rabbits": ROW if result == "won" else ROW[::-1]}})
    if result != "left" and "clock" not in playtest:
        match.step(match.parse_action("stop the clock"))
    loss = "out of time" if "clock" in playtest else "stopped too early"
    ending = {
        "won": {"status": "finished", "outcome": "row sorted", "winners": [0, 1]},
        "lost": {"status": "finished", "outcome": loss},
        "left": {"status": "abandoned" if seed % 2 else "playing"},
    }[result]
    record = Playtest(
        opened="2030-01-01T00:00:00",
        names=["", ""],
        pace=1,
        seconds=[float(seed)] * len(match.history),
        **ending,
        **playtest,
    )
    return Replay.of(match, list(seats)).model_copy(update={"playtest": record})


def report(folder, games, *arguments):
    for number, game in enumerate(games):
        game.save(folder / f"{number}.json")
    ran = cardcoop("playtests", folder, "--games", 50, "--csv", folder / "rows.csv", *arguments)
    return ran.out, rows_of(folder / "rows.csv")


def test_people_are_counted_by_variant_and_partner_beside_the_agents(tmp_path):
    games = [rabbit_game(seed, "won", hints=[0] * (seed < 3)) for seed in range(8)]
    games += [rabbit_game(seed, "lost" if seed < 10 else "left") for seed in range(8, 13)]
    games += [rabbit_game(20, "lost", seats=["person"] * 2), rabbit_game(21, "left", seats=["=cmd:x", "person"])]
    games += [rabbit_game(22, "won", variants=["owl"], drawn_from=["base", "owl"])]
    out, rows = report(tmp_path, games)
    cells = {(row["variant"], row["team"], row["partner"]): row for row in rows}
    base = cells["base", "people", "scripted"]
    assert [base[key] for key in ("games", "wins", "abandoned", "hinted", "median_seconds")] == [
        "10",
        "8",
        "3",
        "3",
        "4.5",
    ]
    # Wilson's interval for 8 of 10.
    assert [float(base[key]) for key in ("win_rate", "ci_low", "ci_high")] == pytest.approx([0.8, 0.4902, 0.9433], 1e-3)
    assert "80.0 [49.0, 94.3]" in out and "owl (harder)" in out
    assert (cells["base", "people", "people"]["wins"], cells["base", "people", "people"]["games"]) == ("0", "1")
    assert (cells["base", "people", "'=cmd:x"]["win_rate"], cells["base", "people", "'=cmd:x"]["abandoned"]) == (
        "",
        "1",
    )
    assert cells["owl", "people", "scripted"]["assigned_at_random"] == "1"
    for agent in "scripted", "casual":
        assert int(cells["owl", agent, ""]["wins"]) == evaluate(cc.Setup("magic_rabbit", 2, "owl"), agent, 50).won.sum()


def test_other_options_and_the_clock_are_not_pooled(tmp_path):
    clocked = {"options": {"max_turns": 120}, "clock": 150}
    games = [rabbit_game(0, "won"), rabbit_game(1, "lost", options={"max_turns": 3})]
    games += [rabbit_game(2, "won", **clocked), rabbit_game(3, "lost", **clocked), rabbit_game(4, "left", **clocked)]
    _, rows = report(tmp_path, games, "--agent", "scripted")
    wins = {
        (row["options"].removesuffix("chosen deal").strip(), row["team"]): (row["wins"], row["games"]) for row in rows
    }
    assert wins["", "people"] == ("1", "1") and wins["clock=150s pace=1s", "people"] == ("1", "2")
    assert wins["max_turns=3", "people"] == ("0", "1") and wins["max_turns=3", "scripted"] == ("0", "50")
    assert wins["clock=150s pace=1s", "scripted"] == wins["", "scripted"]


def test_copies_and_strays_are_left_out_and_named(tmp_path):
    (tmp_path / "[bold]broken.json").write_text("{")
    shutil.copy(Path(__file__).parent / "stored" / "replay-format-1.json", tmp_path)
    at_the_terminal = rabbit_game(1, "lost").model_copy(update={"playtest": None})
    early_copy = rabbit_game(0, "won").model_copy(update={"moves": [], "playtest": rabbit_game(0, "left").playtest})
    out, rows = report(tmp_path, [rabbit_game(0, "won"), early_copy, at_the_terminal], "--agent", "random")
    assert [rows[0][key] for key in ("games", "wins", "abandoned")] == ["2", "1", "0"]
    assert "[bold]broken.json" in out and "no person in a seat: 1" in out and "repeat another: 1" in out


def test_an_odd_file_is_read_or_named_and_never_ends_the_command(tmp_path, monkeypatch):
    good = json.loads(rabbit_game(0, "won").as_text())
    odd = {
        "self.json": json.dumps(good | {"options": {"self": 1}}),
        "nested.json": "[" * 100_000,
        "list.json": "[]",
        "empty.json": "",
        "raises.json": json.dumps(good | {"seed": 13}),
    }
    for name, text in odd.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "wide.json").write_text(json.dumps(good), "utf-16")
    (tmp_path / "nowhere.json").symlink_to(tmp_path / "gone")
    os.mkfifo(tmp_path / "pipe.json")
    (tmp_path / "folder.json").mkdir()
    (tmp_path / "folder.json" / "NOTEPAD.JSON").write_text(
        rabbit_game(1, "lost").as_text(), "utf-8-sig", newline="\r\n"
    )
    conditions = played._conditions
    monkeypatch.setattr(played, "_conditions", lambda game, setup: 1 / (game.seed - 13) and conditions(game, setup))
    out, rows = report(tmp_path, [rabbit_game(0, "won")], "--agent", "random")
    assert (rows[0]["games"], rows[0]["wins"]) == ("2", "1")
    named = {Path(line.split(": ")[1]).name for line in out.splitlines() if line.startswith("Left out: ")}
    assert named == {*odd, "wide.json", "nowhere.json", "pipe.json"}
    assert "self is not an option" in out and "ZeroDivisionError" in out


def test_a_name_that_the_output_cannot_encode_is_escaped(tmp_path, monkeypatch):
    (tmp_path / "水.json").write_text("{")
    rabbit_game(0, "won", seats=["person", "ماء"]).save(tmp_path / "game.json")
    monkeypatch.setattr(sys, "argv", ["cardcoop", "playtests", str(tmp_path), "--games", "1", "--agent", "random"])
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)) as out:
        with pytest.raises(SystemExit) as ended:
            main()
        assert not ended.value.code and rb"\u6c34.json" in out.buffer.getvalue()


def test_progress_is_shown_apart_from_the_tables(tmp_path, monkeypatch):
    monkeypatch.setattr(terminal, "PROGRESS_SECONDS", 0)
    for seed in range(2):
        rabbit_game(seed, "won").save(tmp_path / f"{seed}.json")
    ran = cardcoop("playtests", tmp_path, "--games", 1, "--agent", "random")
    assert "Reading games: 1 of 2" in ran.errors and "Playing the agents" in ran.errors and "Reading" not in ran.out


def test_in_a_competitive_game_each_row_names_the_opponents(tmp_path):
    (match := new_match(setup := cc.Setup("card_combat", 2))).reset(0)
    out, rows = report(tmp_path, [Replay.of(match, ["person", "random"])], "--agent", "random")
    assert [(row["team"], row["against"]) for row in rows] == [("people", "random"), ("random", "scripted")]
    assert "people against random" in out and "random against scripted" in out
    assert int(rows[1]["wins"]) == evaluate(setup, "random", 50).won.sum() < 15


def test_a_folder_with_no_games_is_refused(tmp_path):
    for number in range(5):
        (tmp_path / f"{number}.json").write_text("{")
    assert cardcoop("playtests", tmp_path, status=2).out.count("Left out") == 5
    assert "no game that a person played" in refused("playtests", tmp_path)
    assert "not a folder" in refused("playtests", tmp_path / "missing")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"winners": [0, 1]}, "outcome is not"),
        ({"status": "abandoned"}, "outcome is not"),
        ({"seconds": []}, "seconds for each move"),
        ({"hints": [7]}, "hints"),
        ({"pace": -1}, "playtest.pace"),
    ],
)
def test_a_playtest_must_agree_with_its_moves(tmp_path, change, reason):
    data = json.loads(rabbit_game(0, "lost").as_text())
    data["playtest"] |= change
    (tmp_path / "game.json").write_text(json.dumps(data))
    with pytest.raises(ValueError, match=reason):
        Replay.load(tmp_path / "game.json")


def test_a_game_with_nothing_new_is_still_written_in_format_1():
    match = new_match(cc.Setup("magic_rabbit"))
    match.reset(0)
    data = json.loads(Replay.of(match).as_text())
    assert data["format"] == 1 and not {"playtest", "seats", "start"} & set(data)
