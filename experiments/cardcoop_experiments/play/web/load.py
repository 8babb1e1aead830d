"""The load benchmark: `python -m cardcoop_experiments.play.web.load`.

It starts a server of its own. At each table one simulated person plays with the game's scripted team, and takes a new
table when the game ends. A move's time runs from sending it until the table after it has arrived, so it includes the
write to the disk.
"""

import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from random import Random
from typing import Annotated, Any
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil
import typer
from websockets.asyncio.client import connect

import cardcoop_env as cc
from cardcoop_agents.lookup import default_agent
from cardcoop_env.games import BUILT_IN
from cardcoop_env.replay import PERSON

THINKING = (1.0, 3.0)  # seconds that a person takes over a move, at least and at most


def _set_table(address: str, game: str) -> str:
    seats = [PERSON, *[default_agent(game)] * (cc.spec(game).default_players - 1)]
    settings = json.dumps({"game": game, "seats": seats}).encode()
    with build_opener(ProxyHandler({})).open(f"http://{address}/api/tables", settings) as answer:
        return str(json.load(answer)["links"][0]["link"])


async def _play(address: str, game: str, rng: Random, waits: list[float]) -> None:
    while True:
        link = await asyncio.to_thread(_set_table, address, game)
        async with connect(f"ws://{address}/api{link}", proxy=None) as socket:
            table: dict[str, Any] = json.loads(await socket.recv())
            while table["status"] == "playing":
                if not table["moves"]:
                    table = json.loads(await socket.recv())
                    continue
                await asyncio.sleep(rng.uniform(*THINKING))
                at, action, sent = table["at"], rng.choice(table["moves"])["action"], time.perf_counter()
                move = {"type": "move", "id": str(sent), "at": at, "begun": table["begun"], "action": action}
                await socket.send(json.dumps(move))
                while table["answered"] != move["id"]:
                    table = json.loads(await socket.recv())
                waits.append(time.perf_counter() - sent)


async def _measure(address: str, server: psutil.Process, games: list[str], seconds: float) -> None:
    waits: list[list[float]] = [[] for _ in games]
    async with asyncio.TaskGroup() as group:
        people = [group.create_task(_play(address, game, Random(at), waits[at])) for at, game in enumerate(games)]
        while not all(waits):  # until every game has been compiled or loaded, and every table has begun
            await asyncio.sleep(0.5)
        for own in waits:
            own.clear()
        server.cpu_percent()
        await asyncio.sleep(seconds)
        busy, times = server.cpu_percent(), 1000 * np.concatenate(waits)
        for person in people:
            person.cancel()
    print(f"{len(games)} tables, {len(times):,} moves by people in {seconds:g} s")
    percentiles = np.percentile(times, [50, 95, 99, 100])
    print("Answered in ms: median {:.1f}, 95% {:.1f}, 99% {:.1f}, most {:.1f}".format(*percentiles))
    print(f"Within 100 ms: {np.mean(times <= 100):.1%}")
    print(f"The server used {busy:.0f}% of a core and {server.memory_info().rss >> 20} MiB")


def main(
    tables: Annotated[int, typer.Option(min=1)] = 100,
    seconds: Annotated[float, typer.Option(min=THINKING[1])] = 60,
    game: Annotated[list[str] | None, typer.Option(help="Repeatable.", show_default="the built-in games")] = None,
) -> None:
    games = list(islice(cycle(game or BUILT_IN), tables))
    with tempfile.TemporaryDirectory(dir=".", prefix=".load-") as folder:  # the system's own may not be on a disk
        command = [sys.executable, "-m", "cardcoop_experiments", "serve", "--port", "0", "--out", folder]
        with subprocess.Popen([*command, "--max-tables", str(tables)], stdout=subprocess.PIPE, text=True) as server:
            try:
                if not (server.stdout and (address := re.search(r"//(.+?)/", server.stdout.readline()))):
                    raise typer.Exit(1)
                asyncio.run(_measure(address[1], psutil.Process(server.pid), games, seconds))
            finally:
                server.terminate()


if __name__ == "__main__":
    typer.run(main)
