"""The site behind a real nginx, with the manual's settings, and the addresses that the server answers to."""

import os
import re
import shutil
import socket
from pathlib import Path

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus

from cardcoop_experiments.play.web import server
from cardcoop_experiments.play.web.addresses import Address
from cardcoop_experiments.play.web.catalog import Catalog
from tests.commands import refused, running, wait_for
from tests.web import AS_HOST, KEY, Client, serving

pytestmark = pytest.mark.xdist_group("web")
pytest_plugins = ["tests.browser"]
MANUAL = (Path(__file__).parents[1] / "docs" / "table.md").read_text("utf-8")
SOLO = {"game": "rummy_4x4", "seats": ["person"]}
# By each path under which nginx serves the site, how its settings differ from the manual's.
PROXIES = {
    "/cards": {},
    "/adds-a-port": {"Host $host": "Host $host:$proxy_port"},
    "/sends-the-servers-address": {"proxy_set_header Host $host;": ""},
    "/keeps/its-path": {":8000/;": ":8000;", "/cards/ {": "/cards {"},
}


def nginx_settings(port, upstream):
    locations = ""
    for path, changes in PROXIES.items():
        location = re.search(r"```nginx\n(.*?)```", MANUAL, re.DOTALL)[1]
        for old, new in [*changes.items(), ("/cards", path), ("127.0.0.1:8000", upstream)]:
            assert old in location
            location = location.replace(old, new)
        locations += location
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    site = f"server {{ listen 127.0.0.1:{port}; {locations} }}"
    return f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {folders} {site} }}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A client of nginx, which listens on a port other than the server's."""
    if not (nginx := shutil.which("nginx", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))):
        pytest.skip("the tests behind a proxy need nginx")
    games, home = tmp_path_factory.mktemp("games"), tmp_path_factory.mktemp("nginx")
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
        addresses = [Address.parse(f"http://127.0.0.1:{port}{path}") for path in PROXIES]
        with serving(games, Catalog([SOLO["game"]]), reachable=True, addresses=addresses) as direct:
            reserved.close()
            (home / "nginx.conf").write_text(nginx_settings(port, direct.address))
            with running(nginx, "-p", home, "-c", home / "nginx.conf", "-e", home / "errors.log") as process:
                wait_for(lambda: (home / "nginx.pid").exists() or process.poll() is not None)
                assert process.poll() is None, (home / "errors.log").read_text()
                yield Client(f"127.0.0.1:{port}", games)


def test_a_game_and_its_replay_in_a_browser_under_a_path(site, visit):
    host = visit(f"/keeps/its-path#{KEY}")
    host.get_by_role("button", name="Set the table").click()
    link = host.get_by_label("Link: player_0").input_value()
    assert host.url == f"{site.url}/keeps/its-path/" and link.startswith(f"{host.url}seat/")
    page = visit(f"/cards/seat/{link.rpartition('/')[2]}/")
    page.get_by_role("button", name="Leave").click()
    page.get_by_role("button", name="Leave the game").click()
    page.get_by_role("button", name="Watch the replay").click()
    expect(page.get_by_role("slider")).to_be_visible()
    with page.expect_download() as saving:
        page.get_by_text("Save the replay").click()
    assert '"abandoned"' in saving.value.path().read_text()


@pytest.mark.parametrize("path", PROXIES)
def test_the_proxys_pages_are_served_and_those_of_other_ports_and_sites_refused(site, path):
    proxied = Client(site.address + path, site.folder)
    (link,) = proxied.table("rummy_4x4", "person", headers={"Origin": site.url, **AS_HOST})
    with proxied.sockets:
        assert "moves" in proxied.connect(link, origin=site.url).recv()
    for origin in "http://127.0.0.1:1", site.url.replace("http", "https"), "http://evil.example", "null":
        proxied.ask("tables", SOLO, {"Origin": origin, **AS_HOST}, status=403)
        with pytest.raises(InvalidStatus, match="403"):
            proxied.connect(link, origin=origin)


def test_each_form_of_address_lets_in_its_own_pages_only(tmp_path, caplog):
    allowed = "Name.example", "port.example:8443", "https://url.example/cards/", "https://bücher.example:444", "::1"
    with serving(tmp_path, addresses=[*map(Address.parse, allowed)]) as site:
        for host, origin, status in [
            ("name.example:8000", "http://name.example:8000", 200),
            ("name.example:443", "https://name.example", 200),
            ("name.example:8000", "http://name.example", 403),
            ("name.example", "https://name.example:8443", 403),
            ("port.example", "https://port.example:8443", 200),
            ("port.example:443", "http://port.example:8443", 200),
            ("port.example", "https://port.example:8444", 403),
            ("url.example:8443", "https://url.example", 200),
            ("url.example:8443", "http://url.example", 403),
            ("evil.example", "https://url.example", 403),
            ("xn--bcher-kva.example", "https://xn--bcher-kva.example:444", 200),
            ("[::1]:8000", "http://[::1]", 403),
        ]:
            assert site.fetch("/api/lobby", None, {"Host": host, "Origin": origin})[0] == status, (host, origin)
    assert "'https://name.example:8443' was refused; if that is your own proxy" in caplog.text


@pytest.mark.parametrize("text", ["", "*", "a,b", "lab:port", "lab:70000", "ftp://lab", "https://lab/#key", "me@lab"])
def test_an_address_that_could_never_match_is_refused(text, scratch):
    assert "--allow-host" in refused("serve", "--port", 0, "--allow-host", text)


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="this machine has no IPv6")
def test_listening_on_every_ipv6_address_takes_ipv4_too():
    with server._listen("::", 0) as listener, socket.create_connection(("127.0.0.1", listener.getsockname()[1])):
        connection, (peer, *_) = listener.accept()
        with connection:
            assert peer == "::ffff:127.0.0.1"
