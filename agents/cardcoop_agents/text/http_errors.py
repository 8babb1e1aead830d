"""Reads the status and `Retry-After` from the errors of HTTP clients, without importing any of them."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime

_TRANSIENT = (408, 409, 425, 429)  # the client errors that may pass


def _sources(error: BaseException | None) -> Iterator[object]:
    """The error and its response, and then those that it was raised from."""
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield from (error, getattr(error, "response", None))
        error = error.__cause__


def is_permanent(error: BaseException) -> bool:
    for source in _sources(error):
        for name in "status_code", "status", "code":
            status = getattr(source, name, None)
            if isinstance(status, int) and 400 <= status < 600:
                return status < 500 and status not in _TRANSIENT
    return False


def _seconds(value: str) -> float:
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(value)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
    return 0


def retry_after(error: BaseException | None) -> float:
    """The seconds that the server asks for, or 0."""
    for source in _sources(error):
        headers = getattr(source, "headers", None)
        for name, value in getattr(headers, "items", tuple)():
            if str(name).lower() == "retry-after" and 0 < (seconds := _seconds(str(value))) < math.inf:
                return seconds
    return 0
