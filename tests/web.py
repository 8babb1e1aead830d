"""A real server for the tests of the table in the browser, and a seat that speaks to it as the page does."""

import contextlib
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random
from unittest.mock import patch
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from websockets.sync.client import connect

from cardcoop_agents import TextAgent, make_agent, turn_in
from cardcoop_env.present.story import new_match
from cardcoop_env.replay import Replay
from cardcoop_experiments.play.history import History
from cardcoop_experiments.play.web.app import make_app
from cardcoop_experiments.play.web.catalog import Catalog
from cardcoop_experiments.play.web.frames import frame_of
from cardcoop_experiments.play.web.lobby import Lobby
from cardcoop_experiments.play.web.server import server_for
from tests.commands import wait_for
from tests.text_support import first_listed

KEY = "the-hosts-key"
AS_HOST = {"Authorization": f"Bearer {KEY}"}
PATIENCE = 240  # seconds, in which a game may have to be compiled
PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
MUMBLER = f"{__name__}:Mumbler"


class Mumbler:
    """Wraps a text agent whose first reply to each decision is invalid, and asks it from a thread of its own."""

    imagines = True

    def __init__(self, setup, seed):
        self.inner = TextAgent(lambda prompt: first_listed(prompt) if "was invalid" in prompt else "Hmm.", setup, seed)

    def act(self, turn):
        with ThreadPoolExecutor() as pool:
            return pool.submit(self.inner.act, turn).result()


class Client:
    def __init__(self, address, folder):
        self.address, self.folder, self.url = address, folder, f"http://{address}"
        self.sockets = contextlib.ExitStack()

    def fetch(self, path, body=None, headers=None):
        """The status, the headers and the content."""
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        try:
            answer = build_opener(ProxyHandler({})).open(Request(self.url + path, content, headers or {}))
        except HTTPError as error:
            answer = error
        with answer:
            return answer.status, answer.headers, answer.read()

    def ask(self, path, body=None, headers=None, status=200):
        found, _, content = self.fetch(f"/api/{path}", body, headers)
        assert found == status, content
        return json.loads(content)

    def table(self, game, *seats, headers=None, **settings):
        links = self.ask("tables", {"game": game, "seats": seats, "pace": 0, **settings}, headers)["links"]
        return [link["link"] for link in links]

    def connect(self, link, **keywords):
        return self.sockets.enter_context(
            connect(f"ws://{self.address}/api{link}", proxy=None, max_queue=None, **keywords)
        )

    def sit(self, link):
        return Guest(self.connect(link))

    def saved(self):
        (path,) = self.folder.glob("*.json")
        return Replay.load(path)


class Guest:
    def __init__(self, connection):
        self.connection, self.heard, self.table = connection, [], None
        self.hear()

    def hear(self):
        self.heard.append(text := self.connection.recv(PATIENCE))
        message = json.loads(text)
        if message["type"] == "table":
            self.table = message
        return message

    def until(self, condition):
        while not condition(self.table):
            assert (message := self.hear())["type"] == "table", message
        return self.table

    def turn(self):
        return self.until(lambda table: table["moves"] or table["status"] != "playing")

    def send(self, kind, **fields):
        self.connection.send(json.dumps({"type": kind, **fields}))

    def refusal(self):
        while (message := self.hear())["type"] != "refusal":
            pass
        return message["error"]

    def move(self, name="", **fields):
        """Makes the first move whose name starts so, and gives the table after it."""
        at = self.turn()["at"]
        action = next(move["action"] for move in self.table["moves"] if move["name"].startswith(name))
        return self.request("move", at=at, begun=self.table["begun"], action=action, **fields)

    def request(self, kind, **fields):
        """Gives the table that answers it."""
        self.send(kind, id=(name := str(len(self.heard))), **fields)
        return self.until(lambda table: table["answered"] == name)

    def finish(self):
        while self.turn()["moves"]:
            self.move()
        return self.table


@contextlib.contextmanager
def serving(folder, catalog=None, max_tables=200, seed=0, **keywords):
    app = make_app(Lobby(folder, catalog or Catalog(), max_tables, Random(seed)), KEY, **keywords)
    server = server_for(app)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        client = Client(f"127.0.0.1:{listener.getsockname()[1]}", folder)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_for(lambda: server.started)
            with client.sockets:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def dealing(catalog, start):
    """Within it, the catalog's games begin with these hands or this layout."""
    deal = catalog.deal
    return patch.object(catalog, "deal", lambda *given: deal(*given).model_copy(update={"start": start}))


def played(setup, seed, most=2000):
    """The team's moves reach the late phases, and the random ones among them the odd corners."""
    match, team, rng = new_match(setup), make_agent(None, setup), Random(seed)
    match.reset(seed)
    while not match.over and len(match.history) < most:
        legal = match.position().legal_actions()
        match.step(rng.choice(legal) if rng.random() < 0.15 else team.act(turn_in(match, team))[0])
    return History(Replay.of(match))


def turns(history):
    for at, position in enumerate(history.positions[:-1]):
        yield position, frame_of(history, at, int(position.game.seat), may_move=True)


def faces(table):
    """The names of the cards that a message shows."""
    scene = table["scene"]
    cards = [piece for piece in scene["pieces"] if piece["is"] == "card"]
    return {card.get("name") for card in [*cards, *(card for seat in scene["seats"] for card in seat["hand"])]} - {None}
