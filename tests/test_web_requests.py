"""A seat's requests: moves of several steps, moves that come late, and another game with the same people."""

import json
from dataclasses import replace

import pytest

import cardcoop_env as cc
from cardcoop_env.games.eleusis.leader import sentences_of
from cardcoop_env.present.story import new_match
from cardcoop_env.replay import Replay
from cardcoop_experiments.play.web.catalog import Catalog
from cardcoop_experiments.play.web.foresight import attempt, ends_the_game
from cardcoop_experiments.play.web.table import Table
from tests.web import AS_HOST, dealing, played, serving

pytestmark = pytest.mark.xdist_group("web")
PEOPLE = "person", "person"
MARKET = ["QH", "4H", "KC", "KS", "KD"]
# By game, the first word of each move that can be taken back, when more steps follow.
TAKEN_BACK = {
    "splitting_stacks": {"play", "give"},
    "portraits": {"take"},
    "card_combat": {"play"},
    "eleusis": {"guess", "test"},
    "rummy_4x4": {"place"},
    "magic_rabbit": {"swap"},
    "quiet_year": {"discover", "start"},
}


@pytest.fixture
def site(tmp_path):
    with serving(tmp_path, catalog := Catalog(agents=["scripted"])) as site:
        site.catalog = catalog
        yield site


def test_the_steps_that_can_be_taken_back_draw_no_card(game):
    history, verbs = played(cc.Setup(game), 0, 90), set()
    for at, match in zip(range(history.length), history.replay.positions(), strict=False):
        if not attempt(match, [history.match.history[at]]).whole:
            verbs.add(history.replay.moves[at].split()[0])
            assert history.positions[at].game.stream == history.positions[at + 1].game.stream
    assert verbs == TAKEN_BACK.get(game, set())


@pytest.mark.parametrize(("name", "move"), [("splitting_stacks", "draw"), ("magic_rabbit", "look at pile 2")])
def test_a_step_that_shows_a_card_is_final_even_if_its_game_says_otherwise(name, move):
    words = cc.spec(name).words
    wrong = replace(words, view=lambda *given: words.view(*given) | {"can_take_back": True})
    (match := new_match(cc.Setup(replace(cc.spec(name), words=wrong)))).reset(0)
    assert attempt(match, [match.parse_action(move)]).whole


def test_an_unfinished_move_is_seen_by_nobody_else_and_saved_only_when_whole(site):
    with dealing(site.catalog, {"layout": {"lines": [["2D", "3D", "7H", "8H", "9S"], None], "public_market": MARKET}}):
        link, other = site.table("portraits", *PEOPLE)
    mover, second_page, partner = map(site.sit, (link, link, other))
    dealt = mover.table
    assert mover.move("take 4H")["begun"] and site.saved().moves == []
    for guest in second_page, partner:
        assert guest.request("ready")["scene"] == json.loads(guest.heard[0])["scene"]
    mover.send("hint", at=0)
    assert mover.until(lambda shown: shown["hint"])["hint"] in [move["action"] for move in mover.table["moves"]]
    assert mover.request("back")["scene"] == dealt["scene"] and mover.table["hint"] is None
    mover.move("take 4H")
    assert mover.move("buy 4H with 7H 8H")["at"] == 2
    assert site.saved().moves == ["take 4H", "buy 4H with 7H 8H"] and site.saved().playtest.hints == [0]
    partner.until(lambda shown: shown["at"])
    assert {json.loads(text).get("at") for text in partner.heard} == {0, 2}


def test_steps_sent_together_cannot_test_a_hidden_card(site):
    guest = site.sit(site.table("splitting_stacks", *PEOPLE)[0])
    draw = cc.spec("splitting_stacks").move_names.index("draw")
    assert guest.request("move", at=0, begun=[draw], action=9999)["at"] == 1
    assert site.saved().moves == ["draw"]


def test_against_the_clock_a_swap_counts_at_once(site):
    guest = site.sit(site.table("magic_rabbit", "person", "scripted", clock=True)[0])
    guest.send("ready")
    assert guest.move("swap hats")["at"] == 1


def test_a_storys_words_go_with_the_first_step_of_the_whole_move(site):
    guest = site.sit(site.table("quiet_year", "person", "scripted", names=["*Zoë*", ""])[0])
    guest.move(words="Salt")
    while not any(move["name"].startswith("discover") for move in guest.turn()["moves"]):
        guest.move()
    at = guest.move("discover")["at"]
    guest.move("place", words="A cave")
    assert site.saved().narration == {0: "Salt", at: "A cave"} and site.saved().moves[at].startswith("discover")


def test_a_late_move_is_refused_unless_it_is_the_one_that_was_made(site):
    guest = site.sit(site.table("splitting_stacks", *PEOPLE)[0])
    draw, end = map(cc.spec("splitting_stacks").move_names.index, ("draw", "end turn"))
    for _ in range(2):
        assert guest.request("move", at=0, action=draw)["at"] == 1
    guest.send("move", at=0, action=end)
    assert "already moved" in guest.refusal()
    guest.request("leave")
    guest.send("move", at=1, action=end)
    assert "had ended" in guest.refusal()
    assert site.saved().moves == ["draw"]


def test_only_a_game_that_somebody_left_needs_the_newer_format(site):
    guest = site.sit(site.table("splitting_stacks", *PEOPLE)[1])
    (path,) = site.folder.glob("*.json")
    assert site.saved().format == 2 and "left_by" not in path.read_text()
    assert guest.request("leave")["left_by"] == site.saved().playtest.left_by == 1
    path.write_text(path.read_text().replace('"left_by": 1', '"left_by": 2'))
    with pytest.raises(ValueError, match="left_by"):
        Replay.load(path)


@pytest.mark.parametrize("rabbits", [[*range(1, 10)], [*range(9, 0, -1)]])
def test_a_move_that_ends_the_game_is_known_without_the_hidden_cards(rabbits):
    match = new_match(cc.Setup("magic_rabbit"))
    match.reset(0, {"layout": {"hats": [*range(1, 10)], "rabbits": rabbits}})
    ending = [action for action in match.position().legal_actions() if ends_the_game(match, action)]
    assert [match.action_name(action) for action in ending] == ["stop the clock"]


def link_after(guest):
    guest.send("again")
    while (message := guest.hear())["type"] == "table":
        pass
    return message.get("link") or message["error"]


def test_each_person_gets_their_own_seat_in_one_next_game_even_after_a_restart(tmp_path):
    settings = {"names": ["Zoë", "", "Ali"], "draw_from": ["base", "jokers"], "options": {"hand_size": 5}}
    with serving(tmp_path) as site:
        links = site.table("rummy_4x4", "person", "scripted", "person", **settings)
        first = site.sit(links[0])
        assert "cannot be set" in link_after(first) and first.request("leave")["next_game"] == "offered"
        assert (link := link_after(first)) == link_after(first) and site.sit(link).table["seat"] == 0
    with serving(tmp_path, seed=1) as site:
        assert (second := site.sit(links[1])).table["next_game"] == "set"
        assert site.sit(link_after(second)).table["seat"] == 2
        games = {Replay.load(path).playtest.status: path for path in tmp_path.glob("*.json")}
        old, new = Replay.load(games["abandoned"]), Replay.load(games["playing"])
        assert len(list(tmp_path.glob("*.json"))) == 2 and old.seed != new.seed
        assert (new.seats, new.options["hand_size"]) == (old.seats, 5)
        assert (new.playtest.names, new.playtest.drawn_from) == (settings["names"], settings["draw_from"])
        site.ask(f"saved/{games['playing'].stem}/link/2", b"", AS_HOST)
        assert "has another link" in link_after(second)


def test_a_table_with_a_secret_offers_no_other_game(tmp_path):
    with serving(tmp_path, Catalog(["eleusis"], options={"rule": sentences_of("hard")[0]})) as site:
        guest = site.sit(site.table("eleusis", *PEOPLE, headers=AS_HOST)[0])
        assert (guest.request("leave")["next_game"], guest.table["disclosure"]) == (None, None)
        assert "cannot be set" in link_after(guest)


def test_agents_leave_time_to_read_a_deals_result(site, monkeypatch):
    pauses, pause = {}, Table._agents_pause

    def noted(table):
        pauses[table.history.length] = pause(table)
        return 0

    monkeypatch.setattr(Table, "_agents_pause", noted)
    watcher = site.sit(site.table("concensus", *["scripted"] * 3, options={"hand_size": 2}, pace=1)[0])
    watcher.until(lambda shown: shown["ending"])
    deals = [match.view(None)["deals"] for match in site.saved().positions()]
    assert (pauses[0], pauses[deals.index(1)], pauses[deals.index(1) - 1]) == (1, 3, 1)
