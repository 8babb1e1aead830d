"""The page itself, in Chromium. The tests share its windows. Each has its own tabs, server and folder of games."""

import json
import re
from pathlib import Path
from random import Random

import pytest
from playwright.sync_api import expect

import cardcoop_env as cc
from cardcoop_env.games import BUILT_IN
from cardcoop_env.replay import Replay
from cardcoop_experiments.new_game import SPEC as NEW_GAME
from cardcoop_experiments.play.web.catalog import Catalog
from tests.commands import wait_for
from tests.web import KEY, PHONE, played, serving, turns

pytestmark = pytest.mark.xdist_group("web")
pytest_plugins = ["tests.browser"]
RELEASED = Path(__file__).parent / "stored" / "replay-format-1.json"
CHOICES = ".spot.open, .action.move:not([aria-disabled])"
SETTLED = f"{CHOICES}, .prompt.over"


@pytest.fixture
def site(tmp_path):
    with serving(tmp_path, Catalog([*BUILT_IN, cc.register(NEW_GAME).name], ["scripted", "random"])) as site:
        yield site


def spot(page, name):
    return page.get_by_role("button", name=name)


def test_from_the_hosts_page_through_a_game_by_its_hints_to_the_replay(site, visit):
    host = visit(f"/#{KEY}")
    host.get_by_label("Controlled Infection").check()
    host.get_by_label("extra hospital").check()
    host.get_by_label("Agents' pace").select_option("At once")
    host.get_by_label("Name in seat 0").fill("<img src=x>Zoë")
    spot(host, "Set the table").dblclick()
    with host.context.expect_page() as opened:
        host.get_by_role("link", name="Take this seat").click()
    page = opened.value
    assert KEY not in host.url and page.evaluate("sessionStorage.getItem('key')") is None
    expect(page.locator(".own")).to_contain_text("<img src=x>Zoë")
    spot(page, "Rules").click()
    expect(page.get_by_role("dialog")).to_contain_text("Extra hospital: One more hospital.")
    page.keyboard.press("Escape")
    while page.wait_for_selector(SETTLED) and not page.locator(".prompt.over").count():
        if spot(page, "Hint").is_enabled():
            spot(page, "Hint").click()
        page.locator(".hinted").first.click()
    saved = site.saved()
    assert saved.variants == ["extra_hospital"] and saved.playtest.hints
    assert len(list(site.folder.glob("controlled_infection*"))) == 1
    expect(page.locator(".prompt")).to_contain_text("The team won" if saved.playtest.winners else "The team lost")
    expect(page.locator(".log li")).to_have_count(len(saved.moves))
    spot(page, "Watch the replay").click()
    page.get_by_role("slider").fill("3")
    expect(page.locator(".log li")).to_have_count(3)
    page.keyboard.press("End")
    expect(page.locator(".prompt")).to_contain_text(f"Move {len(saved.moves)} of {len(saved.moves)}. The team")
    host.reload()
    host.get_by_role("button", name="Replay", exact=True).click()
    expect(host.locator(".prompt")).to_contain_text(f"Move 0 of {len(saved.moves)}")
    spot(host, "Back").click()
    host.get_by_label("Open a replay file").set_input_files(RELEASED)
    expect(host.get_by_role("slider")).to_have_attribute("max", str(len(Replay.load(RELEASED).moves)))


@pytest.mark.parametrize("name", [*BUILT_IN, NEW_GAME.name])
def test_each_game_is_played_on_a_phone(site, visit, name):
    partners = ["random"] * (site.ask(f"games/{name}")["default_players"] - 1)
    page, rng = visit(site.table(name, "person", *partners)[0], device="phone"), Random(0)
    page.wait_for_selector(SETTLED)
    before = len(site.saved().moves)
    for _ in range(5):
        if page.wait_for_selector(SETTLED) and (count := page.locator(CHOICES).count()):
            page.locator(CHOICES).nth(rng.randrange(count)).click()
    wait_for(lambda: len(site.saved().moves) > before)
    page.wait_for_selector(SETTLED)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    texts = "[...document.querySelectorAll('.board :is(.text, .badge, h3)')]"
    assert min(page.evaluate(f"{texts}.map(text => parseFloat(getComputedStyle(text).fontSize))")) >= 11


def test_every_legal_move_can_be_reached_through_the_pages_own_clicks(site, visit):
    """The page's logic is tried on whole playouts' moves, along every path of marked spots."""
    search = """async (positions) => {
        const { MoveSelection } = await import("/static/selection.js");
        const reach = (moves, selected) => {
            const selection = Object.assign(new MoveSelection(moves), { selected });
            return [...selection.buttonMoves, ...[...selection.nextClicks().keys()].flatMap((key) => {
                const next = Object.assign(new MoveSelection(moves), { selected });
                return next.click(key) ?? reach(moves, next.selected);
            })];
        };
        return JSON.parse(positions).map((moves) => [...new Set(reach(moves, []).map((move) => move.action))]);
    }"""
    page = visit("/static/icon.svg")
    for name in BUILT_IN:
        positions, frames = zip(*turns(played(cc.Setup(name), 2, 80)), strict=True)
        reached = page.evaluate(search, json.dumps([frame["moves"] for frame in frames]))
        assert [sorted(actions) for actions in reached] == [position.legal_actions() for position in positions]


def test_a_whole_game_by_keyboard(site, visit):
    page = visit(site.table("rummy_4x4", "person")[0])
    page.wait_for_selector(SETTLED)
    page.keyboard.press("ArrowDown")
    hand = page.locator(".own .spot")
    expect(hand.first).to_be_focused()
    page.keyboard.press("ArrowRight")
    expect(hand.nth(1)).to_be_focused()
    page.keyboard.press("Enter")
    expect(hand.nth(1)).to_be_focused()
    page.keyboard.press("ArrowUp")
    expect(spot(page, "cell b1")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".board .open")).to_have_count(0)
    while page.wait_for_selector(SETTLED) and not page.locator(".prompt.over").count():
        page.keyboard.press("ArrowUp")
        page.keyboard.press("Enter")
        if page.get_by_role("alertdialog").count():
            page.keyboard.press("Tab")
            page.keyboard.press("Enter")
            page.wait_for_selector(".prompt.over")
    assert site.saved().playtest.status == "finished"


def test_a_double_click_a_lost_message_and_a_reload_lose_and_add_no_move(site, visit):
    sockets, losing, lost = [], [], []

    def route(socket):
        sockets.append(socket)
        server = socket.connect_to_server()
        socket.on_message(lambda message: (lost.append if losing and '"move"' in message else server.send)(message))

    (link, _) = site.table("splitting_stacks", "person", "person")
    page = visit(link, lambda page: page.route_web_socket(re.compile("/api/seat/"), route))
    hand = page.locator(".own .card")
    spot(page, "deck").dblclick(delay=120)
    expect(hand).to_have_count(5)
    for count, recover in (6, lambda: sockets[-1].close()), (7, page.reload):
        losing.append(True)
        spot(page, "draw").click()
        expect(page.locator(".prompt")).to_have_text("Making your move…")
        wait_for(lambda: page.title() and lost)  # Playwright runs a route only during a call to the page
        losing.clear()
        lost.clear()
        recover()
        expect(hand).to_have_count(count)
    page.reload()
    expect(page.locator(".log li")).to_have_count(3)
    assert site.saved().moves == ["draw"] * 3


def test_magic_rabbit_against_the_clock(site, visit):
    page = visit(site.table("magic_rabbit", "person", "random", clock=True)[0], device="phone")
    expect(page.get_by_role("timer")).to_have_text("2:30")
    spot(page, "I am ready").tap()
    spot(page, "rabbit on pile 2").tap()
    expect(page.get_by_label("of hearts")).to_have_count(1)
    spot(page, "dove on pile 5").tap()
    expect(page.get_by_role("timer")).to_be_in_viewport()
    expect(page.get_by_label("hat on pile 1")).to_be_in_viewport()
    spot(page, "the top of pile 3").tap()
    expect(page.get_by_label("of hearts")).to_have_count(0)
    expect(page.get_by_role("timer")).not_to_have_text("2:30")
    assert site.saved().moves[:2] == ["look at pile 2", "move dove from pile 5 to pile 3"]


def test_a_storys_words_stay_text_in_any_script(site, visit):
    first, second = (visit(link) for link in site.table("quiet_year", "person", "person"))
    name, words = "<i>ماء</i> 水", "<script>alert(1)</script>\nक्‍ष 👩‍🌾 Müller"
    first.get_by_label("A name for entry 1").fill(name)
    first.get_by_label("Your words").fill(words)
    first.reload()
    spot(first, "name entry 1").click()
    expect(second.locator(".log blockquote")).to_have_text(f"{name}\n{words}")
    expect(second.locator(".board")).to_contain_text(f"1: {name}")
    expect(first.get_by_label("Your words")).to_have_value("")
    assert second.locator("body :is(i, script)").count() == 0
    assert site.saved().narration == {0: f"{name}\n{words}"}
