"""Refuses requests from other sites' pages, and tells browsers to load nothing from elsewhere."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from cardcoop_experiments.play.web.addresses import DEFAULT_PORTS, Address, origin_of

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
OTHER_SITE = "requests from other sites' pages are refused"

logger = logging.getLogger(__name__)


@lru_cache  # once is enough
def _tell_host(origin: str) -> None:
    """A page that is refused its own scripts cannot say so itself."""
    logger.warning("a page at %.100r was refused; if that is your own proxy, give its URL to --allow-host", origin)


class SameOriginMiddleware:
    """Answers only to IP addresses, localhost and the given names, which defeats DNS rebinding.

    A page must come from the origin that `Host` names, or from one that was given, since a proxy may rewrite `Host`.
    """

    def __init__(self, app: ASGIApp, addresses: Sequence[Address]) -> None:
        self.app, self.names = app, {"localhost", *(address.name.lower() for address in addresses)}
        self.origins = {origin for address in addresses for origin in address.origins}

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self.names or bool(ip_address(name))
        except ValueError:
            return False

    def _reason_to_refuse(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._is_ours(host):
            return "this server does not answer to that name; start it with --allow-host NAME"
        from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        followed_link = scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
        if from_elsewhere and not followed_link:
            return OTHER_SITE
        own = self.origins.union(*({f"{scheme}://{host}", origin_of(scheme, host)} for scheme in DEFAULT_PORTS))
        if origin is not None and origin.lower() not in own:
            _tell_host(origin)
            return OTHER_SITE
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and (reason := self._reason_to_refuse(scope)):
            refusal = JSONResponse({"error": reason}, 403) if scope["type"] == "http" else WebSocketClose(1008)
            await refusal(scope, receive, send)
        else:
            await self.app(scope, receive, send)
