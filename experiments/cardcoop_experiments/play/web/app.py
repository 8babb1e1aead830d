"""The site's HTTP routes."""

import math
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from string import Template
from urllib.parse import quote

from anyio import to_thread
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from cardcoop_env.present.story import Story
from cardcoop_experiments.play.web import limits
from cardcoop_experiments.play.web.addresses import Address
from cardcoop_experiments.play.web.catalog import TableSettings
from cardcoop_experiments.play.web.connection import error_message, serve_seat
from cardcoop_experiments.play.web.frames import frame_of
from cardcoop_experiments.play.web.lobby import Lobby
from cardcoop_experiments.play.web.replays import OpenReplays, file_name, parse_upload
from cardcoop_experiments.play.web.security import SameOriginMiddleware

STATIC = Path(__file__).parent / "static"
NOT_ENDED = "a game's replay opens once it has ended"


class Site:
    """Saved games and tables with a secret need the host's `key`. So does any table on a `reachable` server."""

    def __init__(self, lobby: Lobby, key: str, reachable: bool) -> None:
        self.lobby, self._key, self._reachable, self._replays = lobby, key, reachable, OpenReplays()

    def _is_host(self, request: Request) -> bool:
        return secrets.compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {self._key}".encode())

    def _authorize(self, request: Request, host_only: bool = False) -> None:
        if (host_only or self._reachable) and not self._is_host(request):
            raise HTTPException(403, "this is for the host; open the whole address that `cardcoop serve` printed")

    async def overview(self, request: Request) -> Response:
        self._authorize(request)
        page = request.path_params.get("page", 0)
        saved = await run_in_threadpool(self.lobby.saved.page, page) if self._is_host(request) else {"saved": None}
        return JSONResponse({"games": self.lobby.catalog.menu(), **saved})

    async def game(self, request: Request) -> Response:
        self._authorize(request)
        return JSONResponse(await run_in_threadpool(self.lobby.catalog.details, request.path_params["game"]))

    async def set_table(self, request: Request) -> Response:
        self._authorize(request)
        settings = TableSettings.model_validate_json(await request.body())
        # Whoever sets tables can test the secret: by playing, and by seeing which settings are refused.
        self._authorize(request, host_only=self.lobby.catalog.has_secret(settings.game))
        return JSONResponse(await self.lobby.set_table(settings))

    async def _saved_name(self, request: Request) -> str:
        self._authorize(request, host_only=True)
        return await self.lobby.saved_name(request.path_params["name"])

    async def new_link(self, request: Request) -> Response:
        return JSONResponse(await self.lobby.new_link(await self._saved_name(request), request.path_params.get("seat")))

    async def abandon(self, request: Request) -> Response:
        await self.lobby.abandon(await self._saved_name(request))
        return JSONResponse({})

    async def replay_saved(self, request: Request) -> Response:
        replay = await run_in_threadpool(self.lobby.read, await self._saved_name(request))
        if replay.playtest and replay.playtest.status == "playing":
            raise ValueError(NOT_ENDED)
        return JSONResponse(self._replays.open(await self._replays.load(replay)))

    async def replay_own(self, request: Request) -> Response:
        table, seat = await self.lobby.seat_of(request.path_params["token"])
        if table.playing:
            raise ValueError(NOT_ENDED)
        return JSONResponse(self._replays.open(table.history, table.viewer(seat, ended=True)))

    async def replay_upload(self, request: Request) -> Response:
        self._authorize(request)
        try:
            replay = await run_in_threadpool(parse_upload, await request.body())
            return JSONResponse(self._replays.open(await self._replays.load(replay)))
        except ValueError as error:
            raise ValueError(f"cannot replay that file: {error}") from None

    async def frame(self, request: Request) -> Response:
        history, only_seat = self._replays[request.path_params["key"]]
        at, seat = request.path_params["at"], request.path_params.get("seat")
        if at > history.length or (seat or 0) >= history.setup.players:
            raise HTTPException(404, "the replay has no such move or seat")
        if only_seat not in (None, seat):
            raise HTTPException(403, "the host's secret outlives this game, so only your own view is shown")
        frame = await run_in_threadpool(frame_of, history, at, seat, looking=history.follows_look(at))
        return JSONResponse({**frame, "log": await run_in_threadpool(history.log_entries, 0, at, seat)})

    async def download(self, request: Request) -> Response:
        history, only_seat = self._replays[request.path_params["key"]]
        if only_seat is not None:
            raise HTTPException(403, "the host's secret outlives this game, so its file stays with the host")
        suffix = request.path_params["suffix"]
        if suffix == "md" and isinstance(history.match, Story):
            text = await run_in_threadpool(history.chronicle)
        elif suffix == "json":
            text = history.replay.as_text()
        else:
            raise HTTPException(404, "the replay has no such file")
        attachment = {"Content-Disposition": f'attachment; filename="{file_name(history.replay)}.{suffix}"'}
        return Response(text, media_type="text/plain", headers=attachment)


def _page(root: str) -> Response:
    """`root` leads from the page's address to the site's. Every URL is relative, since a proxy may add a path."""
    return HTMLResponse(Template((STATIC / "index.html").read_text("utf-8")).substitute(root=root))


def _under(path: str, routes: list[BaseRoute]) -> list[BaseRoute]:
    """The site again, for a proxy that leaves its own path on each request."""
    with_slash = f"./{quote(path.rpartition('/')[2])}/"
    return [Route(path, lambda request: RedirectResponse(with_slash)), Mount(path, routes=routes)]


async def _refuse(request: Request, error: Exception) -> Response:
    status = error.status_code if isinstance(error, HTTPException) else 500 if isinstance(error, OSError) else 400
    return JSONResponse({"error": error_message(error)}, status)


@asynccontextmanager
async def _lifespan(app: Starlette) -> AsyncIterator[None]:
    """Games, agents and disks run in threads. Slow agents could take all of a fixed number, and stop every table."""
    to_thread.current_default_thread_limiter().total_tokens = math.inf
    yield


def make_app(lobby: Lobby, key: str, reachable: bool = False, addresses: Sequence[Address] = ()) -> Starlette:
    site, post = Site(lobby, key, reachable), partial(Route, methods=["POST"], max_body_size=limits.MESSAGE_BYTES)
    routes: list[BaseRoute] = [
        Route("/", lambda request: _page(".")),
        Route("/seat/{token}", lambda request: _page("..")),
        Route("/seat/{token}/", lambda request: _page("../..")),
        Mount("/static", StaticFiles(directory=STATIC)),
        Route("/api/lobby", site.overview),
        Route("/api/lobby/{page:int}", site.overview),
        Route("/api/games/{game}", site.game),
        post("/api/tables", site.set_table),
        post("/api/saved/{name}/link", site.new_link),
        post("/api/saved/{name}/link/{seat:int}", site.new_link),
        post("/api/saved/{name}/abandon", site.abandon),
        post("/api/saved/{name}/replay", site.replay_saved),
        WebSocketRoute("/api/seat/{token}", partial(serve_seat, lobby=lobby)),
        post("/api/seat/{token}/replay", site.replay_own),
        post("/api/replays", site.replay_upload, max_body_size=limits.REPLAY_BYTES),
        Route("/api/replays/{key}/game.{suffix}", site.download),
        Route("/api/replays/{key}/{at:int}", site.frame),
        Route("/api/replays/{key}/{at:int}/{seat:int}", site.frame),
    ]
    routes = [*routes, *(route for address in addresses if address.path for route in _under(address.path, routes))]
    middleware = [Middleware(SameOriginMiddleware, addresses)]
    handlers = dict.fromkeys((ValueError, OSError, HTTPException), _refuse)
    return Starlette(routes=routes, middleware=middleware, exception_handlers=handlers, lifespan=_lifespan)
