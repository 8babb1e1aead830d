"""The addresses at which the host says that browsers find the site."""

import re
from typing import NamedTuple, Self
from urllib.parse import unquote

from pydantic import HttpUrl

DEFAULT_PORTS = {"http": 80, "https": 443}


def in_url(name: str) -> str:
    """Puts an IPv6 address in brackets."""
    return f"[{name}]" if re.fullmatch(r"[\da-fA-F.]*(:[\da-fA-F.]*){2,}", name) else name


def origin_of(scheme: str, host: str) -> str:
    """As a browser writes it, which is without the scheme's own port."""
    return f"{scheme}://{host.removesuffix(f':{DEFAULT_PORTS[scheme]}')}"


class Address(NamedTuple):
    """One `--allow-host`. A name alone has no origins, since a page on another of its ports may be somebody else's."""

    name: str
    origins: tuple[str, ...] = ()
    path: str = ""  # such as "/cards"

    @classmethod
    def parse(cls, text: str) -> Self:
        is_url = "://" in text
        advice = "give a name, a name and port, or a URL, as in https://lab.example:8443/cards"
        try:
            url = HttpUrl(text if is_url else f"http://{in_url(text)}")
        except ValueError:
            raise ValueError(f"--allow-host cannot read {text!r}; {advice}") from None
        name, path = url.host or "", unquote(url.path or "").rstrip("/")
        if url.username or url.query or url.fragment or re.search(r"[*,{}]", name + path):
            raise ValueError(f"--allow-host takes one plain address, not {text!r}; {advice}")
        has_port = re.search(r":\d+(/|$)", in_url(text))
        schemes = [url.scheme] if is_url else [*DEFAULT_PORTS] if has_port else []
        return cls(name.strip("[]"), tuple(origin_of(scheme, f"{name}:{url.port}") for scheme in schemes), path)
