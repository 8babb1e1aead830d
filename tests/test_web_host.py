"""What the host can do about tables and saved games, over the server's API and on the host's page."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed

import cardcoop_env as cc
from cardcoop_env import files
from cardcoop_env.replay import Replay
from cardcoop_experiments.play.web import limits, saved
from cardcoop_experiments.play.web.catalog import Catalog
from tests.web import AS_HOST, KEY, played, serving

pytestmark = pytest.mark.xdist_group("web")
pytest_plugins = ["tests.browser"]
RELEASED = Path(__file__).parent / "stored" / "replay-format-1.json"
PEOPLE = "person", "person"


@pytest.fixture
def site(tmp_path):
    with serving(tmp_path, Catalog(["rummy_4x4", "card_combat"], ["scripted", "random"])) as site:
        yield site


def listed(site, page=0):
    return site.ask(f"lobby/{page}", headers=AS_HOST)["saved"]


def first_message(site, link):
    return json.loads(site.connect(link).recv())


def test_a_new_link_ends_the_old_one_and_its_pages_for_good(site):
    old, partners = site.table("rummy_4x4", *PEOPLE)
    lost, partner, path = site.sit(old), site.sit(partners), f"saved/{listed(site)[0]['name']}/link"
    site.ask(f"{path}/0", b"", status=403)
    for nobodys in path, f"{path}/2":
        site.ask(nobodys, b"", AS_HOST, status=404)
    new = site.ask(f"{path}/0", b"", AS_HOST)["link"]
    assert "new link" in lost.refusal()
    with pytest.raises(ConnectionClosed, match="4000"):
        lost.hear()
    assert "no seat" in first_message(site, old)["error"]
    at = site.sit(new).move()["at"]
    assert partner.until(lambda shown: shown["at"] == at)["status"] == "playing"
    with serving(site.folder) as restarted:
        assert "no seat" in first_message(restarted, old)["error"]
        assert [first_message(restarted, link)["seat"] for link in (new, partners)] == [0, 1]


def test_a_link_that_cannot_be_saved_leaves_the_old_one(site, monkeypatch):
    def full(contents):
        raise OSError(28, "No space left on device")

    (link,) = site.table("rummy_4x4", "scripted", "random", pace=10)
    path = f"saved/{listed(site)[0]['name']}/link"
    with monkeypatch.context() as patch:
        patch.setattr(files, "replace", full)
        assert "No space" in site.ask(path, b"", AS_HOST, status=500)["error"]
    assert first_message(site, link)["type"] == "table"
    assert first_message(site, site.ask(path, b"", AS_HOST)["link"])["seat"] is None


def test_a_table_whose_links_are_gone_gets_one_that_keeps_any_secret(tmp_path):
    with serving(tmp_path, Catalog(["eleusis"])) as site:
        site.table("eleusis", *PEOPLE)
    shutil.rmtree(tmp_path / ".links")
    with serving(tmp_path, Catalog(["eleusis"])) as site:
        name = listed(site)[0]["name"]
        link = site.ask(f"saved/{name}/link/1", b"", AS_HOST)["link"]
        site.ask(f"saved/{name}/abandon", b"", AS_HOST)
        assert site.ask(f"{link[1:]}/replay", b"")["only"] == 1


def test_any_table_can_be_ended_without_room_or_agents_for_it(site):
    (link,) = site.table("rummy_4x4", "person", "scripted")
    with serving(site.folder, Catalog(["card_combat"], ["random"]), max_tables=1) as restarted:
        name = listed(restarted)[0]["name"]
        guest = restarted.sit(restarted.table("card_combat", *PEOPLE)[0])
        for game in listed(restarted):
            restarted.ask(f"saved/{game['name']}/abandon", b"", AS_HOST)
        guest.until(lambda shown: shown["status"] == "abandoned")
        assert Replay.load(site.folder / f"{name}.json").playtest.status == "abandoned"
        assert first_message(restarted, link)["status"] == "abandoned"


def test_the_list_reaches_every_game_and_reads_only_the_files_that_changed(site, monkeypatch):
    guest = site.sit(site.table("rummy_4x4", "person")[0])
    ended = site.saved().model_dump()
    ended["playtest"] |= {"status": "abandoned", "opened": "2100-01-01T00:00:00+00:00"}
    for number in range(limits.LISTED_GAMES + 1):
        (site.folder / f"{number}.json").write_text(json.dumps(ended))
    (site.folder / "broken.json").write_text("{")
    (site.folder / "nowhere.json").symlink_to("gone")
    first, second = listed(site), listed(site, 7)
    assert first[0]["status"] == "playing" and len(second) == 2
    assert len({game["name"] for game in first + second}) == limits.LISTED_GAMES + 2
    at, read, paths = guest.move()["at"], saved.read, []
    monkeypatch.setattr(saved, "read", lambda path: paths.append(path.stem) or read(path))
    assert listed(site)[0]["moves"] == at and paths == [first[0]["name"]]


def press(page, name, answer=None):
    """Gives the questions that the button asked."""
    asked = []
    if answer is not None:
        page.once("dialog", lambda ask: asked.append(ask.message) or (ask.accept() if answer else ask.dismiss()))
    page.get_by_role("button", name=name).first.click()
    return "".join(asked)


def test_on_the_page_a_bad_option_is_shown_and_links_are_replaced_and_forgotten_on_request(site, visit):
    host = visit(f"/#{KEY}", device="phone")
    host.get_by_label("player_1").select_option("person")
    host.get_by_label("Name in seat 1").fill("<i>Zoë</i>")
    host.get_by_text("Options", exact=True).click()
    (option := host.get_by_label("hand size")).fill("99")
    host.get_by_text("Options", exact=True).click()
    press(host, "Set the table")
    expect(host.get_by_role("alert")).to_contain_text("Hand size: Value must be")
    expect(option).to_be_focused()
    option.fill("")
    press(host, "Set the table")
    old = (address := host.get_by_label("Link: player_1")).input_value()
    assert "old one stops" in press(host, re.compile("New link for .<i>Zoë"), answer=True)
    expect(address).not_to_have_value(old)
    assert first_message(site, address.input_value().removeprefix(site.url))["seat"] == 1
    assert "Forget" in press(host, "Forget", answer=False)
    expect(host.locator(".link")).to_have_count(2)
    press(host, "Forget", answer=True)
    expect(host.locator(".link")).to_have_count(0)
    assert "4x4 Rummy" in press(host, "End", answer=True)
    expect(host.locator(".saved li")).to_contain_text("abandoned")


def test_on_the_page_the_list_keeps_up_and_a_replay_obeys_back_and_outlives_the_server(site, visit, monkeypatch):
    monkeypatch.setattr(limits, "LISTED_GAMES", 2)
    duel = played(cc.Setup("card_combat"), 0).replay
    duel.save(site.folder / "duel.json")
    shutil.copy(RELEASED, site.folder)
    guest = site.sit(site.table("rummy_4x4", "person", variants=["jokers"])[0])
    host = visit(f"/#{KEY}", device="phone")
    rows, end = host.locator(".saved li"), host.get_by_role("button", name="End")
    end.focus()
    at = guest.move()["at"]
    expect(rows.first).to_contain_text(f"{at} move")
    expect(end).to_be_focused()
    ending = guest.finish()["ending"]
    shown = ""
    for turn, number in ("Older", 2), ("Newer", 1):
        press(host, turn)
        expect(host.locator(".pager")).to_contain_text(f"Page {number} of 2")
        shown += "".join(rows.all_inner_texts())
    (winner,) = duel.final_position().view(None)["winners"]
    assert f"the team {'won' if ending['winners'] else 'lost'} ({ending['outcome']})" in shown
    assert f"player_{winner}\u2069 won" in shown
    if not (row := rows.filter(has_text="jokers")).count():
        press(host, "Older")
    row.get_by_role("button").click()
    expect(host.get_by_role("slider")).to_be_focused()
    assert host.evaluate("scrollY") == 0
    host.go_back()
    expect(row).to_be_in_viewport()
    host.go_forward()
    host.route("**/api/**", lambda route: route.abort())
    with host.expect_download() as saving:
        host.get_by_text("Save the replay").click()
    assert re.fullmatch(r"rummy_4x4-jokers-\d{4}(-\d\d){5}\.json", saving.value.suggested_filename)
    assert Replay.load(saving.value.path()).playtest.outcome == ending["outcome"]
    press(host, "Back")
    expect(host.locator(".lobby")).to_contain_text("This list is out of date")
