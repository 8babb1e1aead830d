"""A seat's WebSocket. The page sends small requests, and is sent the table whenever that has changed."""

import asyncio
import logging
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.websockets import WebSocket, WebSocketDisconnect

from cardcoop_experiments.play.web.lobby import Lobby
from cardcoop_experiments.play.web.table import Page, Table

NO_RECONNECT = 4000  # the closing code after which a page does not connect again by itself

logger = logging.getLogger(__name__)


class Request(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    type: Literal["move", "back", "hint", "ready", "retry", "leave", "again", "ping"]
    id: str | None = Field(default=None, max_length=64)  # the next table message gives it back as `answered`
    at: int = -1  # the number of moves that the page has seen
    begun: list[int] = Field(default=[], max_length=64)  # the steps before this one, in a move of several
    action: int = -1
    words: str = ""


def error_message(error: Exception) -> str:
    """What to tell the page, in one line."""
    if isinstance(error, HTTPException):
        return error.detail
    if not isinstance(error, ValidationError):
        return str(error)
    fault = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))


async def _handle(socket: WebSocket, lobby: Lobby, table: Table, page: Page, request: Request) -> None:
    match request.type:
        case "move":
            await table.move(page, request.at, [*request.begun, request.action], request.words)
        case "back":
            await table.take_back(page)
        case "hint":
            table.ask_hint(page, request.at)
        case "ready":
            table.ready(page.seat)
        case "retry":
            table.start_agents()
        case "leave":
            await table.abandon(page.seat)
        case "again":
            await socket.send_json({"type": "link", "link": await lobby.play_again(socket.path_params["token"])})
        case "ping":
            await socket.send_json({"type": "pong"})


async def _answer(socket: WebSocket, lobby: Lobby, table: Table, page: Page, text: str) -> None:
    """The page sends a request again until it is answered, so one that is refused is answered too."""
    request = None
    try:
        await _handle(socket, lobby, table, page, request := Request.model_validate_json(text))
    except (ValueError, HTTPException) as error:
        await socket.send_json({"type": "refusal", "error": error_message(error)})
    if request and request.id:
        page.answered = request.id
        page.stale.set()


async def _refuse(socket: WebSocket, reason: str) -> None:
    await socket.send_json({"type": "refusal", "error": reason})
    await socket.close(NO_RECONNECT)


async def _send_updates(socket: WebSocket, table: Table, page: Page) -> None:
    """A slow page is sent the latest table only, so nothing piles up for it."""
    # The page may be closed while it waits for news, and also while a message is being made.
    while page in table.pages and await page.stale.wait() and page in table.pages:
        try:
            message = await table.message_for(page)
        except Exception:
            logger.exception("%s cannot be shown", table.path.name)
            await _refuse(socket, "the table cannot be shown; the server's terminal says why")
            return
        await socket.send_text(message)
    await _refuse(socket, page.farewell)


async def serve_seat(socket: WebSocket, lobby: Lobby) -> None:
    # Starlette raises RuntimeError for a message to a connection that has closed.
    with suppress(WebSocketDisconnect, RuntimeError):
        await socket.accept()
        try:
            table, seat = await lobby.seat_of(socket.path_params["token"])
        except (ValueError, HTTPException) as error:
            await _refuse(socket, error_message(error))
            return
        page = table.connect(seat)
        sending = asyncio.create_task(_send_updates(socket, table, page))
        try:
            while (message := await socket.receive())["type"] == "websocket.receive" and page in table.pages:
                await _answer(socket, lobby, table, page, message.get("text") or "")
        finally:
            table.disconnect(page)
            await sending
