"""The site's addresses."""

import secrets
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from cardcoop_env.present.story import Story
from cardcoop_experiments.play.web import limits
from cardcoop_experiments.play.web.connection import fault_in, serve_seat
from cardcoop_experiments.play.web.guard import Guard
from cardcoop_experiments.play.web.offer import Order, uploaded
from cardcoop_experiments.play.web.room import Room
from cardcoop_experiments.play.web.threads import in_thread

STATIC = Path(__file__).parent / "static"


class Site:
    """The host's `key` opens the saved games, and sets the tables that use a secret option.

    If others can reach the server, it is needed to set any table.
    """

    def __init__(self, room: Room, key: str, reachable: bool) -> None:
        self.room, self._key, self._reachable = room, key, reachable

    def _is_host(self, request: Request) -> bool:
        return secrets.compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {self._key}".encode())

    def _admit(self, request: Request, host_only: bool = False) -> None:
        if (host_only or self._reachable) and not self._is_host(request):
            raise HTTPException(403, "this is for the host; open the whole address that `cardcoop serve` printed")

    async def page(self, request: Request) -> Response:
        return FileResponse(STATIC / "index.html")

    async def lobby(self, request: Request) -> Response:
        self._admit(request)
        saved = await in_thread(self.room.saved_games) if self._is_host(request) else None
        return JSONResponse({"games": self.room.offer.menu(), "saved": saved})

    async def game(self, request: Request) -> Response:
        self._admit(request)
        return JSONResponse(await in_thread(self.room.offer.details, request.path_params["game"]))

    async def set_table(self, request: Request) -> Response:
        self._admit(request)
        order = Order.model_validate_json(await request.body())
        # Whoever sets tables can test the secret: by playing, and by seeing which settings are refused.
        self._admit(request, host_only=self.room.offer.has_secret(order.game))
        return JSONResponse({"links": await self.room.set_table(order)})

    async def abandon(self, request: Request) -> Response:
        self._admit(request, host_only=True)
        await self.room.abandon(request.path_params["name"])
        return JSONResponse({})

    async def review_saved(self, request: Request) -> Response:
        self._admit(request, host_only=True)
        return JSONResponse(await self.room.review_saved(request.path_params["name"]))

    async def review_own(self, request: Request) -> Response:
        return JSONResponse(await self.room.review_own(request.path_params["token"]))

    async def review_upload(self, request: Request) -> Response:
        self._admit(request)
        try:
            return JSONResponse(await self.room.review(await in_thread(uploaded, await request.body())))
        except ValueError as error:
            raise ValueError(f"cannot replay that file: {error}") from None

    async def frame(self, request: Request) -> Response:
        course, only_seat = self.room.reviewed(request.path_params["key"])
        at, seat = request.path_params["at"], request.path_params.get("seat")
        if at > course.moves or (seat or 0) >= course.setup.players:
            raise limits.UnknownError("the replay has no such move or seat")
        if only_seat not in (None, seat):
            raise HTTPException(403, "the host's secret outlives this game, so only your own view is shown")
        frame = await in_thread(course.frame, at, seat, looking=course.follows_look(at))
        return JSONResponse({**frame, "log": await in_thread(course.log, at, seat)})

    async def download(self, request: Request) -> Response:
        course, only_seat = self.room.reviewed(request.path_params["key"])
        if only_seat is not None:
            raise HTTPException(403, "the host's secret outlives this game, so its file stays with the host")
        ending = request.path_params["ending"]
        if ending == "md" and isinstance(course.match, Story):
            text = await in_thread(course.match.clone().chronicle)
        elif ending == "json":
            text = course.replay.as_text()
        else:
            raise limits.UnknownError("the replay has no such file")
        attachment = {"Content-Disposition": f'attachment; filename="game.{ending}"'}
        return Response(text, media_type="text/plain", headers=attachment)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    assert isinstance(error, ValueError)
    status = 503 if isinstance(error, limits.FullError) else 404 if isinstance(error, limits.UnknownError) else 400
    return JSONResponse({"error": fault_in(error)}, status)


def make_app(room: Room, key: str, reachable: bool = False, names: Iterable[str] = ()) -> Starlette:
    site, post = Site(room, key, reachable), partial(Route, methods=["POST"], max_body_size=limits.MESSAGE_BYTES)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        room.close()

    routes = [
        Route("/", site.page),
        Route("/seat/{token}", site.page),
        Mount("/static", StaticFiles(directory=STATIC)),
        Route("/api/lobby", site.lobby),
        Route("/api/games/{game}", site.game),
        post("/api/tables", site.set_table),
        post("/api/saved/{name}/abandon", site.abandon),
        post("/api/saved/{name}/replay", site.review_saved),
        WebSocketRoute("/api/seat/{token}", partial(serve_seat, room=room)),
        post("/api/seat/{token}/replay", site.review_own),
        post("/api/replays", site.review_upload, max_body_size=limits.REPLAY_BYTES),
        Route("/api/replays/{key}/game.{ending}", site.download),
        Route("/api/replays/{key}/{at:int}", site.frame),
        Route("/api/replays/{key}/{at:int}/{seat:int}", site.frame),
    ]
    handlers = {ValueError: _refuse, HTTPException: _refuse}
    return Starlette(
        routes=routes, middleware=[Middleware(Guard, names)], exception_handlers=handlers, lifespan=lifespan
    )
