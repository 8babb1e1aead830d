"""Turns away what other sites' pages ask for, and tells browsers to load nothing from elsewhere."""

from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Answers to addresses, to localhost and to the given names. Any other name may be a stranger's, aimed here."""

    def __init__(self, app: ASGIApp, names: Iterable[str]) -> None:
        self.app, self.names = app, {"localhost", *(name.lower() for name in names)}

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self.names or bool(ip_address(name))
        except ValueError:
            return False

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return "this server does not answer to that name; start it with --allow-host NAME"
        from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        followed_link = scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
        origins = f"http://{host}", f"https://{host}"
        if headers.get("origin", origins[0]).lower() not in origins or (from_elsewhere and not followed_link):
            return "requests from other sites' pages are refused"
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        objection = None if scope["type"] == "lifespan" else self._objection(scope)
        if objection is None:
            await self.app(scope, receive, send_guarded)
        else:
            refusal = JSONResponse({"error": objection}, 403) if scope["type"] == "http" else WebSocketClose(1008)
            await refusal(scope, receive, send_guarded)
