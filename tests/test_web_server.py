"""The server, over real connections: play, durability, secrecy, refusals and limits."""

import asyncio
import json
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

import cardcoop_env as cc
from cardcoop_env import files, registry
from cardcoop_env.authoring import Option
from cardcoop_env.games.eleusis.leader import sentences_of
from cardcoop_env.replay import Replay
from cardcoop_experiments.play.web import limits, server, table
from cardcoop_experiments.play.web.addresses import Address
from cardcoop_experiments.play.web.catalog import Catalog
from tests.commands import COMMAND, cardcoop, refused
from tests.text_support import lines_of
from tests.web import AS_HOST, MUMBLER, PATIENCE, Client, faces, serving
from tests.windows import Windows

pytestmark = pytest.mark.xdist_group("web")
RELEASED = Path(__file__).parent / "stored" / "replay-format-1.json"
PEOPLE = "person", "person"


@pytest.fixture
def site(tmp_path):
    with serving(tmp_path / "games") as client:
        yield client


def test_a_game_is_recorded_with_its_seats_hints_times_and_outcome(site):
    (link,) = site.table("rummy_4x4", "scripted", "person", names=["", "Zoë"], variants=["jokers"])
    guest = site.sit(link)
    guest.send("hint", at=(at := guest.turn()["at"]))
    hint = guest.until(lambda shown: shown["hint"] is not None)["hint"]
    assert hint in [move["action"] for move in guest.table["moves"]]
    last, saved = guest.finish(), site.saved()
    view, playtest = saved.final_position().view(None), saved.playtest
    assert (saved.seats, saved.variants, playtest.names) == (["scripted", "person"], ["jokers"], ["", "Zoë"])
    assert (playtest.status, playtest.hints) == ("finished", [at])
    assert last["ending"]["verdict"].startswith("The team won: " if view["winners"] else "The team lost: ")
    assert (playtest.outcome, playtest.winners) == (view["outcome"], view["winners"])
    assert playtest.seconds == sorted(playtest.seconds) and playtest.seconds[-1] > 0


def test_agents_wait_as_long_as_the_pace_says_and_can_be_watched(site):
    (link,) = site.table("rummy_4x4", "scripted", "scripted", pace=0.1)
    site.sit(link).until(lambda shown: shown["at"] >= 3)
    assert site.saved().playtest.seconds[2] >= 0.29


def test_no_message_holds_a_hidden_card_or_the_seed_before_the_end(site):
    guests = [site.sit(link) for link in site.table("concensus", *["person"] * 3, options={"hand_size": 3})]
    while (shown := guests[0].table)["status"] == "playing":
        mover = guests[shown["scene"]["to_move"]]
        mover.send("hint", at=shown["at"])
        mover.until(lambda told: told["hint"] is not None)
        at = mover.move()["at"]
        guests[0].until(lambda told, at=at: told["at"] == at)
        mover = guests[guests[0].table["scene"]["to_move"] or 0].until(lambda told, at=at: told["at"] == at)
    saved, checked = site.saved(), 0
    views = [match.view(None) for match in saved.positions()]
    for seat, guest in enumerate(guests):
        for text in guest.heard:
            message = json.loads(text)
            view = views[message["at"]]
            assert str(saved.seed) not in text
            assert message["hint"] is None or view["to_move"] == seat
            if message["status"] == "playing":
                # A new deal may put a card of the last trick, or of the log, into a hand.
                public = {*view["last_trick"], *re.findall(r"\w+", json.dumps(message["log"]))}
                hidden = {card for other, hand in enumerate(view["hands"]) if other != seat for card in hand}
                assert not (hidden - public) & set(re.findall(r"\w+", text))
                assert set(view["hands"][seat]) <= faces(message)
                checked += len(hidden)
    assert checked > 100


def test_a_gift_is_named_only_to_its_giver_and_its_receiver(site):
    giver, receiver, third = map(site.sit, site.table("splitting_stacks", *["person"] * 3))
    while not any(move["name"].startswith("play") for move in giver.table["moves"]):
        giver.move("draw")
    while not any(move["name"] == "give to player_1" for move in giver.table["moves"]):
        giver.move("play")
    card = giver.move("give to player_1")["moves"][0]["name"].split()[1]
    at = giver.move(f"give {card}")["at"]
    assert card in faces(receiver.until(lambda shown: shown["at"] == at))
    third.until(lambda shown: shown["at"] == at)
    assert card not in re.findall(r"\w+", "".join(third.heard))


def test_the_replay_and_the_other_hands_open_only_at_the_end(site):
    link, _ = site.table("rummy_4x4", *PEOPLE)
    guest, name = site.sit(link), site.ask("lobby", headers=AS_HOST)["saved"][0]["name"]
    partners = set(site.saved().final_position().view(None)["hands"][1])
    assert "ended" in site.ask(f"{link[1:]}/replay", b"", status=400)["error"]
    assert "ended" in site.ask(f"saved/{name}/replay", b"", AS_HOST, status=400)["error"]
    assert not partners & faces(guest.table)
    guest.send("leave")
    assert partners <= faces(guest.until(lambda shown: shown["status"] == "abandoned"))
    key = site.ask(f"{link[1:]}/replay", b"")["key"]
    assert partners <= faces(site.ask(f"replays/{key}/0")) and not partners & faces(site.ask(f"replays/{key}/0/0"))
    assert Replay.parse(site.fetch(f"/api/replays/{key}/game.json")[2]) == site.saved()


@pytest.mark.parametrize("reachable", [False, True])
def test_only_the_host_sets_a_table_with_a_secret_and_no_answer_to_others_depends_on_it(tmp_path, reachable):
    changes = [{"seats": PEOPLE}, {"seats": ["person"] * 9}, {"draw_from": ["base", "base"]}]
    changes += [{"options": {"rules": tier}} for tier in ("easy", "medium", "hard")]
    changes += [{"options": {"split": split}} for split in ("train", "test")]
    games, answers = ["eleusis", "eleusis-easy"], []
    requests = [{"game": game, "seats": ["random"] * 2, **change} for game in games for change in [{}, *changes]]
    for rule in sentences_of("easy", "train")[0], sentences_of("hard", "test")[0]:
        with serving(tmp_path, Catalog(games, ["random"], {"rule": rule}), reachable=reachable) as site:
            refusals = [site.ask("tables", settings, status=403) for settings in requests]
            answers.append([refusals, *(site.fetch(f"/api/{path}")[::2] for path in ("lobby", "games/eleusis"))])
    assert answers[0] == answers[1] and not list(tmp_path.iterdir())


def test_a_secret_does_not_close_the_other_games_or_show_in_one(tmp_path):
    rule = sentences_of("hard")[0]
    with serving(tmp_path, Catalog(["eleusis", "rummy_4x4"], options={"rule": rule})) as site:
        assert site.sit(site.table("rummy_4x4", "person")[0]).table["moves"]
    eleusis = cc.spec("eleusis")
    telling = replace(eleusis, name="telling", options={**eleusis.options, "rule": Option("A motto.", "", load=str)})
    with pytest.raises(ValueError, match="secret in one game"):
        Catalog([eleusis, telling], options={"rule": rule})


@pytest.mark.parametrize("first", ["person", "random"])
def test_no_link_shows_a_secret_that_the_host_set_even_after_a_restart(tmp_path, first):
    rule, link = sentences_of("hard")[0], None
    for options in {"rule": rule}, {}:
        with serving(tmp_path, Catalog(["eleusis"], ["random"], options)) as site:
            link = link or site.table("eleusis", first, "random", headers=AS_HOST)[0]
            guest = site.sit(link)
            assert guest.finish()["status"] == "finished"
            assert first == "person" or not any(json.loads(text)["moves"] for text in guest.heard)
            review = site.ask(f"{link[1:]}/replay", b"")
            frames = [site.ask(f"replays/{review['key']}/{at}/0") for at in (0, review["length"])]
            shown = [review, frames, site.ask("games/eleusis"), site.ask("lobby", headers=AS_HOST), *guest.heard]
            assert rule not in json.dumps(shown)
            for path in "1", "1/1", "game.json":
                site.ask(f"replays/{review['key']}/{path}", status=403)
            (game,) = site.ask("lobby", headers=AS_HOST)["saved"]
            hosts = site.ask(f"saved/{game['name']}/replay", b"", AS_HOST)
            assert rule in json.dumps(site.ask(f"replays/{hosts['key']}/0"))


def test_a_secret_that_is_fixed_at_its_default_is_kept_too(tmp_path, monkeypatch):
    rummy = cc.spec("rummy_4x4")
    secret = replace(rummy.options["set_aside"], secret=True)
    monkeypatch.setitem(registry._specs, rummy.name, replace(rummy, options={**rummy.options, "set_aside": secret}))
    link = None
    for options in {"set_aside": secret.default}, {}:
        with serving(tmp_path, Catalog([rummy.name], options=options)) as site:
            link = link or site.table(rummy.name, "person", headers=AS_HOST)[0]
            site.sit(link).finish()
            review = site.ask(f"{link[1:]}/replay", b"")
            site.ask(f"replays/{review['key']}/game.json", status=403)


def test_links_are_long_and_can_be_had_from_nowhere_else(site):
    links = site.table("rummy_4x4", *PEOPLE)
    tokens = [link.removeprefix("/seat/") for link in links]
    assert len(set(tokens)) == 2 and all(len(token) >= 32 for token in tokens)
    stored = [path.read_text() for path in site.folder.rglob("*") if path.is_file()]
    everywhere = json.dumps([site.ask("lobby", headers=AS_HOST), site.sit(links[0]).heard, stored])
    assert not any(token in everywhere for token in tokens)
    assert "no seat" in json.loads(site.connect(links[0][:-1]).recv())["error"]
    name = site.ask("lobby", headers=AS_HOST)["saved"][0]["name"]
    assert site.ask("lobby")["saved"] is None
    for deed in "abandon", "replay":
        site.ask(f"saved/{name}/{deed}", b"", {"Authorization": "Bearer é"}, status=403)


def test_only_the_host_sets_tables_where_others_can_reach_the_server(tmp_path):
    with serving(tmp_path, reachable=True, addresses=[Address.parse("Lab.example")]) as site:
        settings = {"game": "rummy_4x4", "seats": PEOPLE}
        for path, body in ("lobby", None), ("tables", settings), ("replays", RELEASED.read_bytes()):
            site.ask(path, body, status=403)
        named = {"Host": "lab.example:80", "Origin": "http://lab.example:80", **AS_HOST}
        assert site.sit(site.ask("tables", settings, named)["links"][0]["link"]).table["moves"]


def test_other_sites_pages_are_refused(site):
    (link,), settings = site.table("rummy_4x4", "person"), {"game": "rummy_4x4", "seats": ["person"]}
    rebound = {"Host": "evil.example", "Origin": "http://evil.example"}
    origins = "http://evil.example", "null", "http://127.0.0.1:1", f"{site.url}.evil.example"
    for headers in rebound, {"Sec-Fetch-Site": "cross-site"}, *({"Origin": origin} for origin in origins):
        site.ask("tables", settings, headers, status=403)
        site.ask("lobby", None, headers, status=403)
    for origin in origins:
        with pytest.raises(InvalidStatus, match="403"):
            site.connect(link, origin=origin)
    assert site.fetch("/", headers={"Host": "127.0.0.1.evil.example"})[0] == 403
    assert site.connect(link, origin=site.url).recv()
    status, headers, _ = site.fetch(link, headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert status == 200 and "default-src 'self'" in headers["Content-Security-Policy"]
    assert len(list(site.folder.glob("*.json"))) == 1


def test_a_page_can_name_no_module_and_no_file(site, scratch):
    (scratch / "planted.py").write_text("open('ran', 'w').close()")
    oracle = str(Path(cc.__file__).parent / "games/quiet_year/oracles/deep_forest.toml")
    story = {"game": "quiet_year", "seats": PEOPLE}
    for change, status, reason in [
        ({"game": "planted:SPEC"}, 404, "on offer"),
        ({"seats": ["person", "planted:agent"]}, 400, "on offer"),
        ({"seats": ["person", str(scratch)]}, 400, "on offer"),
        ({"seats": ["person", "search:99"]}, 400, "on offer"),
        ({"options": {"oracle": oracle}}, 400, "cannot be set"),
        ({"seed": 1}, 400, "seed"),
        ({"seats": ["person"] * 9}, 400, "players"),
        ({"clock": True}, 400, "no clock"),
        ({"draw_from": ["base", "base"]}, 400, "two variants"),
    ]:
        assert reason in site.ask("tables", story | change, status=status)["error"]
    site.ask("games/planted:SPEC", status=404)
    site.ask("saved/..%5Cplanted/replay", b"", AS_HOST, status=404)
    file = json.loads(RELEASED.read_text()) | {"variants": [], "moves": []}
    for change, reason in [
        ({"game": "planted:SPEC"}, "unknown game"),
        ({"game": "quiet_year", "options": {"oracle": oracle}}, "could name a file"),
        ({"moves": ["draw"] * (limits.REPLAY_MOVES + 1)}, "more than"),
    ]:
        assert reason in site.ask("replays", file | change, status=400)["error"]
    assert not (scratch / "ran").exists() and not list(site.folder.glob("*.json"))


def test_a_released_replay_opens(site):
    review = site.ask("replays", b"\xef\xbb\xbf" + RELEASED.read_bytes())
    last = site.ask(f"replays/{review['key']}/{review['length']}")
    assert len(last["log"]) == review["length"] == len(Replay.load(RELEASED).moves)
    site.ask(f"replays/{review['key']}/{review['length'] + 1}", status=404)


def test_a_move_counts_once_and_a_bad_one_changes_nothing(site):
    first, second = map(site.sit, site.table("splitting_stacks", *PEOPLE))
    draw = cc.spec("splitting_stacks").move_names.index("draw")
    for _ in range(2):
        first.send("move", at=0, action=draw)
    for guest, fields, reason in [
        (first, {"action": 9999}, "not open"),
        (second, {"action": draw}, "not your turn"),
        (first, {"action": True}, "action"),
        (first, {"action": draw, "seat": 1}, "seat"),
        (first, {"action": draw, "words": "hello"}, "no narration"),
    ]:
        guest.send("move", at=1, **fields)
        assert reason in guest.refusal()
    for junk in "{", b"\x00", "[" * 5000:
        first.connection.send(junk)
        assert "JSON" in first.refusal()
    assert site.saved().moves == ["draw"]


def test_a_move_that_cannot_be_saved_is_not_made(site, monkeypatch):
    def full(contents):
        raise OSError(28, "No space left on device")

    guest = site.sit(site.table("splitting_stacks", *PEOPLE)[0])
    with monkeypatch.context() as patch:
        patch.setattr(files, "replace", full)
        guest.send("move", at=0, action=guest.table["moves"][0]["action"])
        assert "could not save" in guest.refusal()
    assert guest.move("draw")["at"] == 1 and site.saved().moves == ["draw"]


def test_on_windows_a_move_is_saved_while_the_lobby_reads_its_game(site, monkeypatch):
    guest = site.sit(site.table("splitting_stacks", *PEOPLE)[0])
    (path,) = site.folder.glob("*.json")
    windows, read_bytes, reading = Windows(monkeypatch), Path.read_bytes, threading.Event()

    def read_until_it_is_in_the_way(file):
        with file.open("rb"):
            reading.set()
            assert windows.refused.wait(PATIENCE)
        return read_bytes(file)

    monkeypatch.setattr(
        Path, "read_bytes", lambda file: (read_until_it_is_in_the_way if file == path else read_bytes)(file)
    )
    with ThreadPoolExecutor() as pool:
        lobby = pool.submit(site.ask, "lobby", headers=AS_HOST)
        assert reading.wait(PATIENCE)
        assert guest.move("draw")["at"] == 1
        assert [game["name"] for game in lobby.result()["saved"]] == [path.stem]
    assert site.saved().moves == ["draw"]


def test_the_command_listens_locally_and_a_killed_server_loses_no_move(tmp_path):
    def started():
        arguments = "serve", "--port", "0", "--out", tmp_path, "--game", "rummy_4x4"
        return subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True)

    link = shown = None
    for _ in range(2):
        with started() as process:
            try:
                site = Client(re.search(r"http://(127\.0\.0\.1:\d+)/#.{32}", process.stdout.readline())[1], tmp_path)
                with site.sockets:
                    link = link or site.table("rummy_4x4", "person", "scripted")[0]
                    guest = site.sit(link)
                    if shown:
                        assert (guest.table["at"], guest.table["scene"]) == (shown["at"], shown["scene"])
                        assert len(guest.table["log"]) == shown["at"]
                        assert "another server" in refused("serve", "--port", "0", "--out", tmp_path)
                        assert guest.finish()["status"] == "finished"
                    else:
                        guest.move()
                        shown = guest.turn()
                    process.kill()
            finally:
                process.kill()


def test_limits_are_kept(tmp_path, monkeypatch):
    with serving(tmp_path, max_tables=2) as site:
        (first,), (second,) = (site.table("rummy_4x4", "person") for _ in range(2))
        assert "all 2 tables" in site.ask("tables", {"game": "rummy_4x4", "seats": ["person"]}, status=503)["error"]
        for path, most in ("tables", limits.MESSAGE_BYTES), ("replays", limits.REPLAY_BYTES):
            assert site.fetch(f"/api/{path}", b"{", {"Content-Length": str(most + 1)})[0] == 413
        oldest, *_, newest = [site.sit(first) for _ in range(limits.PAGES_PER_SEAT + 1)]
        assert "too many" in oldest.refusal()
        newest.connection.send("x" * (limits.MESSAGE_BYTES + 1))
        with pytest.raises(ConnectionClosed, match="1009"):
            newest.refusal()
        # A table that nobody is at gives up its place, and comes back when there is one.
        monkeypatch.setattr(limits, "IDLE_SECONDS", 0)
        third = site.sit(site.table("rummy_4x4", "person")[0])
        assert "all 2 tables" in json.loads(site.connect(second).recv())["error"]
        third.send("leave")
        third.until(lambda shown: shown["status"] == "abandoned")
        assert site.sit(second).table["moves"]


class Stubborn:
    """Thinks until it is let go, and then fails once."""

    thinking, released = threading.Semaphore(0), threading.Event()

    def __init__(self, setup, seed):
        self.failed = False

    def act(self, turn):
        self.thinking.release()
        self.released.wait()
        if not self.failed:
            self.failed = True
            raise RuntimeError("my cards are a secret")
        return turn.action_mask.argmax(axis=1)


def test_thinking_and_failing_agents_hold_up_no_other_table(tmp_path, caplog):
    agent = f"{__name__}:Stubborn"
    with serving(tmp_path, Catalog(["rummy_4x4"], [agent, "scripted"])) as site:
        try:
            # More than any default pool has threads.
            waiting = [site.sit(site.table("rummy_4x4", agent, "person")[0]) for _ in range(42)]
            assert all(Stubborn.thinking.acquire(timeout=PATIENCE) for _ in waiting)
            assert site.sit(site.table("rummy_4x4", "scripted", "person")[0]).finish()["status"] == "finished"
        finally:
            Stubborn.released.set()
        guest = waiting[0]
        assert "player_0" in guest.until(lambda shown: shown["stalled"])["trouble"]
        assert "a secret" in caplog.text and "a secret" not in "".join(guest.heard)
        guest.send("retry")
        assert guest.turn()["trouble"] is None


def test_the_server_stops_without_waiting_for_an_agent(tmp_path):
    thinking, released, returned = threading.Event(), threading.Event(), threading.Event()

    def act(turn):
        thinking.set()
        released.wait(PATIENCE)
        returned.set()

    catalog = Catalog(["rummy_4x4"])
    catalog.agent = lambda name, setup, seed: Mock(act=act, imagines=False)
    with serving(tmp_path, catalog) as site:
        site.sit(site.table("rummy_4x4", "random", "person")[0])
        assert thinking.wait(PATIENCE)
    assert not returned.is_set()
    released.set()


def test_each_game_keeps_its_own_transcript_which_only_the_host_hears_of(tmp_path, caplog):
    with serving(tmp_path, Catalog(["rummy_4x4"], [MUMBLER, "random"])) as site:
        guests = [site.sit(site.table("rummy_4x4", agent, "person")[0]) for agent in (MUMBLER, MUMBLER, "random")]
        guests[0].move()
        for guest in guests:
            guest.turn()
        for guest in guests:
            guest.send("leave")
            guest.until(lambda shown: shown["status"] == "abandoned")
        transcripts, games = list(tmp_path.glob("*.jsonl")), site.ask("lobby", headers=AS_HOST)["saved"]
        assert (len(transcripts), len(games)) == (2, 3)
        for path in transcripts:
            name = path.name.removesuffix(".transcript.jsonl")
            saved = Replay.load(tmp_path / f"{name}.json")
            movers = [match.agent_selection for match in saved.positions()]
            asked = [move for move, mover in zip(saved.moves, movers, strict=False) if mover == "player_0"]
            read = [line["move"] for line in lines_of(path)]
            assert asked and read == [reply for move in asked for reply in (None, move)]
            told = f"{name}.json: Invalid replies: {len(asked)} of {2 * len(asked)}. The transcript is {path}"
            assert caplog.messages.count(told) == 2  # at the last invalid reply, and at the end
            key = site.ask(f"saved/{name}/replay", b"", AS_HOST)["key"]
            for address in f"/{path.name}", f"/static/{path.name}", f"/api/replays/{key}/game.transcript.jsonl":
                assert site.fetch(address, headers=AS_HOST)[0] == 404
            site.ask(f"saved/{path.stem}/replay", b"", AS_HOST, status=404)
        assert not any("Hmm" in text or "transcript" in text for guest in guests for text in guest.heard)


def test_the_host_is_told_that_a_policy_is_unfinished(tmp_path, monkeypatch):
    for name in "server_for", "logging", "gc":
        monkeypatch.setattr(server, name, Mock())
    monkeypatch.setattr(server, "SWITCH_SECONDS", sys.getswitchinterval())
    half = RELEASED.parent / "training-format-1"
    out = cardcoop("serve", "--port", 0, "--out", tmp_path, "--agent", half, "--agent", "random").out
    assert out.count("is not finished") == 1 and f"the training in {half}" in out


def test_variants_are_drawn_at_random_and_their_labels_kept_from_the_seats(site):
    drawn = ["base", "jokers", "small_hands"]
    guests = [site.sit(site.table("rummy_4x4", "person", draw_from=drawn)[0]) for _ in range(18)]
    saved = [Replay.load(path) for path in site.folder.glob("*.json")]
    assert {"+".join(game.variants) or "base" for game in saved} == set(drawn)
    assert len({game.seed for game in saved}) == 18 and all(game.playtest.drawn_from == drawn for game in saved)
    told = "".join(guest.heard[0] for guest in guests)
    assert "Small hands: Hands of 3." in told and "harder" not in told


def rabbits(shown):
    return {name for name in faces(shown) if not name.endswith("S")}


def all_ready(site, **settings):
    guests = [site.sit(link) for link in site.table("magic_rabbit", *PEOPLE, clock=True, **settings)]
    for guest in guests:
        assert not guest.table["moves"] and not guest.table["clock"]["running"]
        guest.send("ready")
    return guests


@pytest.mark.parametrize("variants", [[], ["show_others"]])
def test_against_the_clock_a_rabbit_shows_only_during_the_look(site, variants, monkeypatch):
    monkeypatch.setattr(table, "time", stopped := Mock(**{"monotonic.return_value": 1000.0}))
    looker, other = all_ready(site, variants=variants)
    assert looker.turn()["clock"]["left"] == 150
    stopped.monotonic.return_value += 10
    rabbit = "A23456789"[site.saved().final_position().view(None)["rabbits"][1] - 1] + "H"
    during = rabbits(looker.move("look at pile 2")), rabbits(other.until(lambda shown: shown["at"] == 1))
    assert during == ((set(), {rabbit}) if variants else ({rabbit}, set()))
    assert looker.table["clock"]["left"] == 140
    looker.send("hint", at=1)
    assert "no hints" in looker.refusal()
    looker.move("leave")
    other.move("swap hats")
    other.move("leave")
    looker.turn()
    later = [text for text in [*looker.heard, *other.heard] if json.loads(text).get("at") != 1]
    assert rabbit not in re.findall(r"\w+", "".join(later))


def test_a_look_that_ends_the_turn_fades_by_itself(site, monkeypatch):
    seen, end_look = threading.Event(), table.Table._end_look

    def end_once_seen(self, at):
        if seen.is_set():
            end_look(self, at)
        else:
            asyncio.get_running_loop().call_later(0.01, end_once_seen, self, at)

    monkeypatch.setattr(table, "LOOK_SECONDS", 0)
    monkeypatch.setattr(table.Table, "_end_look", end_once_seen)
    looker, _ = all_ready(site, variants=["doves_follow_looks", "lazy_doves"])
    shown = looker.move("look at pile 3")  # no dove is next to it, so none may follow
    assert rabbits(shown) and shown["scene"]["to_move"] == 1
    seen.set()
    assert looker.until(lambda later: not rabbits(later))["at"] == 1


def with_a_short_clock():
    catalog, spec = Catalog(["magic_rabbit"]), cc.spec("magic_rabbit")
    catalog.specs["magic_rabbit"] = replace(spec, clock=replace(spec.clock, seconds=1))
    return catalog


def test_a_clock_that_runs_out_on_an_empty_seat_is_no_loss(tmp_path):
    with serving(tmp_path, with_a_short_clock()) as site:
        mover, other = map(site.sit, site.table("magic_rabbit", *PEOPLE, clock=True))
        mover.send("ready")
        mover.connection.close()
        other.until(lambda shown: shown["away"] == [0])
        other.send("ready")
        assert other.until(lambda shown: shown["status"] != "playing")["status"] == "abandoned"


@pytest.mark.parametrize("is_sorted", [False, True])
def test_the_row_is_judged_when_time_is_up(tmp_path, is_sorted):
    catalog, row = with_a_short_clock(), [*range(1, 10)]
    deal = catalog.deal
    start = {"layout": {"hats": row, "rabbits": row if is_sorted else row[::-1]}}
    catalog.deal = lambda settings, rng: deal(settings, rng).model_copy(update={"start": start})
    with serving(tmp_path, catalog) as site:
        last = all_ready(site)[0].until(lambda shown: shown["ending"])
        ending = ("row sorted", [0, 1]) if is_sorted else ("out of time", [])
        playtest = site.saved().playtest
        assert (playtest.outcome, playtest.winners) == ending
        assert ("won" in last["ending"]["verdict"]) == is_sorted and "clock ran out" in last["ending"]["verdict"]
        assert len(rabbits(last)) == 9 and not last["moves"]


def test_a_story_keeps_its_words_and_its_names(site):
    first, second = map(site.sit, site.table("quiet_year", *PEOPLE))
    words = "ماء عذب\nक्‍ष 👩‍🌾 <b>水</b>"
    assert first.table["naming"] == "entry 1"
    first.send("move", at=0, action=0, words="x" * 4001)
    assert "4,000" in first.refusal()
    first.move(words=words)
    second.move()
    assert [move["name"] for move in first.turn()["moves"]] == [
        "make entry 1 (ماء عذب) the abundance",
        "make entry 2 the abundance",
    ]
    assert words in [entry["words"] for text in second.heard for entry in json.loads(text)["log"]]
    assert site.saved().narration == {0: words}


def test_the_command_refuses_what_it_cannot_offer(scratch):
    assert "unknown agent" in refused("serve", "--agent", "nobody")
    assert "no game on offer" in refused("serve", "--game", "shamus", "--option", "max_turns=3")
