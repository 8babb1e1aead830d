"""A seat's page, in Chromium and behind a relay: slips of the hand, a bad line, and a small phone."""

import contextlib

import pytest
from playwright.sync_api import expect

from cardcoop_experiments.play.web.catalog import Catalog
from tests.commands import wait_for
from tests.relay import Relay
from tests.web import Client, dealing, serving

pytestmark = pytest.mark.xdist_group("web")
pytest_plugins = ["tests.browser"]
PEOPLE = "person", "person"
SMALL_PHONE = {"width": 375, "height": 667}
IN_ORDER = {"layout": {"hats": [*range(1, 10)], "rabbits": [*range(1, 10)]}}


class Site(Client):
    """Pages reach the server through the `relay`, and `direct` goes round it."""

    def __init__(self, folder):
        self.relay, self.catalog, self.running = Relay(), Catalog(agents=["scripted"]), contextlib.ExitStack()
        super().__init__(self.relay.address, folder)
        self.start()

    def start(self):
        self.direct = self.running.enter_context(serving(self.folder, self.catalog))
        self.relay.server = self.direct.address

    def restart(self):
        with self.relay.cut():
            self.running.close()
            self.start()

    def deal(self, game, *seats, start=None, **settings):
        with dealing(self.catalog, start or {}):
            return self.direct.table(game, *seats, **settings)


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    with site.running, contextlib.closing(site.relay):
        yield site


def button(page, name):
    return page.get_by_role("button", name=name)


def on_a_phone(visit, link):
    return visit(link, lambda page: page.set_viewport_size(SMALL_PHONE), device="phone")


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def wait_until_uncovered(page, locator):
    above_the_dock = """piece => {
        const { top, bottom } = piece.getBoundingClientRect();
        return top >= 0 && bottom <= document.querySelector(".dock").getBoundingClientRect().top;
    }"""
    wait_for(lambda: locator.evaluate(above_the_dock))


def test_the_focus_is_never_put_on_a_move_and_stays_where_the_player_put_it(site, visit):
    first, second = site.deal("eleusis", *PEOPLE)
    page, partner = visit(second), site.direct.sit(first)
    page.locator(".rules").focus()
    page.keyboard.press("Space")
    while partner.table["moves"]:
        partner.move()
    expect(page.locator(".prompt")).to_contain_text("Your turn")
    expect(page.locator(".rules")).to_be_focused()
    page.keyboard.press("Space")
    (third := page.locator(".own .spot").nth(2)).focus()
    card, made = third.get_attribute("data-card"), site.saved().moves
    partner.connection.close()
    expect(page.locator(".others")).to_contain_text("away")
    expect(third).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".prompt")).to_be_focused()
    assert site.saved().moves == [*made, f"play {card}"] and len(made) == partner.table["at"]


def test_at_the_hand_limit_nothing_takes_the_place_of_draw(site, visit):
    page = on_a_phone(visit, site.deal("splitting_stacks", *PEOPLE)[0])
    places = [centre(button(page, name)) for name in ("draw", "end turn")]
    for count in range(5, 9):
        page.mouse.click(*places[0])
        expect(page.locator(".own .card")).to_have_count(count)
    expect(button(page, "draw")).to_be_disabled()
    expect(page.locator(".prompt")).not_to_contain_text("Draw")
    assert [centre(button(page, name)) for name in ("draw", "end turn")] == places


def test_a_rabbit_stays_in_view_and_a_button_that_lands_under_the_finger_waits(site, visit):
    page = on_a_phone(visit, site.deal("magic_rabbit", "person", "scripted", "scripted")[0])
    # The page's time stands still, so that a slow machine cannot outlast the wait.
    page.evaluate("() => { performance.now = () => 1e6; setTimeout = () => {}; }")
    expect(rabbit := button(page, "rabbit on pile 6")).to_be_enabled()
    # With the rabbit at the very bottom of the screen, the dock is what a tap on it will find next.
    rabbit.dispatch_event("click", {"detail": 1, "clientX": 60, "clientY": SMALL_PHONE["height"] - 24})
    expect(leave := button(page, "leave the doves")).to_be_disabled()
    wait_until_uncovered(page, page.get_by_label("rabbit on pile 6"))
    page.mouse.click(*centre(leave))
    expect(page.locator(".prompt")).to_contain_text("Your turn")
    assert site.saved().moves == ["look at pile 6"]


def test_a_hint_is_brought_into_view(site, visit):
    layout = {"public_market": ["2C", "3C", "4C", "5C", "6C"], "lines": [["2D", "7H", "8H", "9H", "TH"], None]}
    page = on_a_phone(visit, site.deal("portraits", *PEOPLE, start={"layout": layout})[0])
    page.wait_for_selector(".spot.open")
    page.evaluate("scrollTo(0, 9999)")
    button(page, "Hint").dispatch_event("click")
    wait_until_uncovered(page, page.locator(".hinted").first)


def test_a_price_is_shown_before_it_is_paid_and_a_first_click_can_be_taken_back(site, visit):
    lines = [["2D", "3D", "7H", "8H", "9S"], ["AC", "AH", "AS", "TC", "TS"]]
    layout = {"public_market": ["QH", "4H", "KC", "KS", "KD"], "lines": lines}
    page = visit(site.deal("portraits", *PEOPLE, start={"layout": layout})[0])
    button(page, "queen of hearts").click()
    expect(button(page, "buy Q")).to_have_text("Buy Q♥\ufe0e with 7♥\ufe0e 8♥\ufe0e")
    button(page, "Cancel").click()
    for take_back in lambda: button(page, "Take back").click(), lambda: page.keyboard.press("Escape"):
        button(page, "4 of hearts").click()
        expect(page.locator(".prompt")).to_contain_text("Choose the assets")
        take_back()
        expect(page.locator(".prompt")).to_contain_text("Choose a card to take")
    assert site.saved().moves == []
    for name in "4 of hearts", "8 of hearts", "buy 4":
        button(page, name).click()
    expect(page.locator(".prompt")).to_contain_text("Waiting")
    assert site.saved().moves == ["take 4H", "buy 4H with 8H"]


def test_stopping_the_clock_asks_first_and_a_win_looks_like_one(site, visit):
    page = visit(site.deal("magic_rabbit", *PEOPLE, start=IN_ORDER, names=["Zoë", "ماء"])[0])
    button(page, "stop the clock (ends the game)").press("Enter")
    expect(button(page, "Keep playing")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("alertdialog")).to_have_count(0)
    assert site.saved().moves == []
    button(page, "stop the clock").click()
    button(page, "End the game").click()
    expect(page.locator(".won .headline")).to_have_text("You won!")
    expect(page.locator(".log")).to_have_text("Zoë stopped the clock")


def test_words_typed_while_a_move_is_under_way_are_kept_and_so_is_a_closed_tabs_draft(site, visit):
    link, _ = site.deal("quiet_year", *PEOPLE)
    page = visit(link)
    page.get_by_label("Your words").fill("Salt")
    with site.relay.delaying("down"):
        button(page, "name entry 1").click()
        page.get_by_label("Your words").press_sequentially("Nex")
    expect(page.locator(".log blockquote")).to_have_text("Salt")
    page.keyboard.type("t we find a cave")
    page.close()
    page = visit(link)
    expect(words := page.get_by_label("Your words")).to_have_value("Next we find a cave")
    assert link.rsplit("/")[-1] not in page.evaluate("JSON.stringify(localStorage)")
    words.fill("")


def test_words_come_back_if_their_move_was_lost_with_the_tab_or_overtaken_on_another_device(site, visit):
    link, _ = site.deal("quiet_year", *PEOPLE)
    page = visit(link)
    page.get_by_label("A name for entry 1").fill("Salt")
    page.get_by_label("Your words").fill("From the marsh")
    with site.relay.cut():
        button(page, "name entry 1").click()
        expect(page.get_by_role("alert").first).to_contain_text("Your move is not confirmed")
        page.close()
    page = visit(link)
    expect(page.get_by_label("A name for entry 1")).to_have_value("Salt")
    with site.relay.delaying("up"), site.relay.delaying("down"):
        button(page, "name entry 1").click()
        site.direct.sit(link).move(words="Iron")
    expect(page.get_by_text("Your move was not made, since this seat had already moved")).to_be_visible()
    expect(words := page.get_by_label("Your words")).to_have_value("Salt\nFrom the marsh")
    assert site.saved().narration == {0: "Iron"}
    words.fill("")


def test_a_move_whose_answer_is_lost_is_made_once_and_its_words_do_not_come_back(site, visit):
    page = visit(site.deal("quiet_year", *PEOPLE)[0])
    page.get_by_label("Your words").fill("Salt")
    with site.relay.delaying("down"):
        button(page, "name entry 1").click()
        wait_for(lambda: site.saved().moves)
        site.relay.drop()
    expect(page.locator(".prompt")).to_contain_text("Waiting")
    wait_for(lambda: not page.evaluate("localStorage.length"))
    expect(page.get_by_label("Your words")).to_have_value("")
    expect(page.locator(".alert:visible")).to_have_count(0)


def test_leaving_while_cut_off_is_said_to_be_waiting_and_then_done(site, visit):
    page = visit(site.deal("rummy_4x4", *PEOPLE)[0])
    page.wait_for_selector(".prompt")
    with site.relay.cut():
        button(page, "Leave").click()
        button(page, "Leave the game").click()
        expect(page.get_by_role("alert").first).to_contain_text("You have not left yet")
    expect(page.locator(".prompt")).to_have_text("You left, so the game was abandoned.")
    assert site.saved().playtest.left_by == 0


def test_a_move_against_the_clock_that_a_restart_overtakes_is_refused_in_words(site, visit):
    page = visit(site.deal("magic_rabbit", "person", "scripted", clock=True)[0])
    button(page, "I am ready").click()
    expect(rabbit := button(page, "rabbit on pile 2")).to_be_enabled()
    with site.relay.delaying("up"):
        rabbit.click()
        site.restart()
    expect(page.get_by_text("Your move was not made, since the clock is stopped")).to_be_visible()
    button(page, "I am ready").click()
    rabbit.click()
    expect(page.get_by_label("of hearts")).to_have_count(1)


def test_a_connection_that_hangs_is_noticed_within_ten_seconds_and_the_move_is_sent_again(site, browser):
    with browser.new_context() as window:  # of its own, since a false clock lasts as long as its window
        window.clock.install(time=0)
        window.clock.pause_at(3600)
        (page := window.new_page()).goto(site.url + site.deal("splitting_stacks", *PEOPLE)[0])
        expect(button(page, "draw")).to_be_enabled()
        site.relay.hang()
        button(page, "draw").dispatch_event("click")
        with site.relay.delaying("up"):
            window.clock.run_for(10_000)
            expect(page.get_by_role("alert").first).to_contain_text("The connection is lost")
        expect(page.locator(".own .card")).to_have_count(5)
        expect(page.locator(".alert:visible")).to_have_count(0)
    assert site.saved().moves == ["draw"]


def test_long_narration_is_read_on_a_phone_with_each_line_in_its_own_direction(site, visit):
    first, second = site.deal("quiet_year", *PEOPLE)
    site.direct.sit(first).move(words="שלום\nRain\n" + "The river rose. " * 200)
    page = on_a_phone(visit, second)
    button(page, "Log").tap()
    quote = page.get_by_role("dialog").locator("blockquote")
    lefts = """quote => [0, 5].map((start) => {
        const line = new Range();
        line.setStart(quote.firstChild, start);
        line.setEnd(quote.firstChild, start + 4);
        return line.getBoundingClientRect().left;
    })"""
    hebrew, english = quote.evaluate(lefts)
    assert english < SMALL_PHONE["width"] / 2 < hebrew
    log = page.get_by_role("dialog").get_by_label("Log")
    assert log.evaluate("log => log.scrollTop") == 0 < log.evaluate("log => log.scrollHeight - log.clientHeight")
    assert quote.evaluate("quote => quote.scrollHeight === quote.clientHeight")


def test_the_ending_says_who_left_shows_the_secret_and_leads_to_the_next_game(site, visit):
    first, second = site.deal("eleusis", *PEOPLE, names=["Zoë", "Ali"])
    page, partner = visit(second), site.direct.sit(first)
    partner.request("leave")
    expect(page.locator(".prompt")).to_have_text("Zoë left, so the game was abandoned.")
    expect(page.locator(".disclosure")).to_contain_text(site.saved().final_position().view(None)["rule"])
    expect(button(page, "Play again")).to_be_visible()
    partner.send("again")
    button(page, "Join the next game").click()
    expect(page.locator(".prompt")).to_have_text("Waiting for Zoë…")
    assert not page.url.endswith(second) and len(list(site.folder.glob("*.json"))) == 2
