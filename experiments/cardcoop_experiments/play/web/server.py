"""Runs the site under Uvicorn."""

import gc
import logging
import mimetypes
import os
import secrets
import socket
import sys
from collections.abc import Sequence
from ipaddress import ip_address

import uvicorn
from filelock import FileLock, Timeout
from starlette.applications import Starlette

from cardcoop_agents.lookup import unfinished_training
from cardcoop_experiments.play.web import limits
from cardcoop_experiments.play.web.addresses import Address, in_url
from cardcoop_experiments.play.web.app import make_app
from cardcoop_experiments.play.web.lobby import Lobby
from cardcoop_experiments.play.web.security import HEADERS

# An agent that computes in Python keeps the other threads waiting this long each time that they need the interpreter.
SWITCH_SECONDS = 0.0005


def server_for(app: Starlette) -> uvicorn.Server:
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers refuse to run
    # The access log would print the seats' links.
    options = {"log_level": "warning", "access_log": False, "proxy_headers": False, "timeout_graceful_shutdown": 3}
    options |= {"headers": [*HEADERS.items()], "ws_max_size": limits.MESSAGE_BYTES}
    options |= {"ws_ping_interval": 5, "ws_ping_timeout": 10}  # so that partners soon see that a seat is away
    return uvicorn.Server(uvicorn.Config(app, **options))  # type: ignore[arg-type]


def _listen(host: str, port: int) -> socket.socket:
    try:
        if ":" in host:
            return socket.create_server((host, port), family=socket.AF_INET6, dualstack_ipv6=True)
        return socket.create_server((host, port))
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise ValueError(f"cannot listen on {host}, port {port}: {reason}; choose another --host or --port") from None


def serve(lobby: Lobby, host: str, port: int, allowed: Sequence[Address]) -> None:
    lobby.folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(lobby.folder / ".lock", timeout=0).acquire()
    except Timeout:
        raise ValueError(f"another server is using {lobby.folder}; stop it, or choose another --out") from None
    with lock, _listen(host, port) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio leaves a given socket as it is
        bound, port = listener.getsockname()[:2]
        key, reachable = secrets.token_urlsafe(24), bool(allowed) or not ip_address(bound).is_loopback
        shown = (allowed[0].name if allowed else socket.gethostname()) if ip_address(bound).is_unspecified else host
        print(f"Open http://{in_url(shown)}:{port}/#{key}")
        for address in allowed:
            if urls := [f"{origin}{address.path}/#{key}" for origin in address.origins]:
                print("For links that others can follow, open", " or ".join(urls))
        print("That address is the host's own: give others only their seats' links.")
        print(f"Games are saved in {lobby.folder}. Ctrl-C stops the server, and the links work again when it is back.")
        if reachable:
            print("Others can reach this server, and its traffic is not encrypted.")
        for note in filter(None, map(unfinished_training, lobby.catalog.agents)):
            print(f"Note: {note}.")
        sys.stdout.flush()
        logging.basicConfig(format="cardcoop: %(message)s")
        sys.setswitchinterval(SWITCH_SECONDS)
        gc.freeze()  # a full collection would go through all of Numba's objects, and stop every table meanwhile
        server_for(make_app(lobby, key, reachable, [*allowed, Address(host), Address(shown)])).run([listener])
