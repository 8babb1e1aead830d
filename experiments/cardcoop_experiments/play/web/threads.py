"""The event loop only passes messages. Games, agents and disks run in threads, so that none holds up another table."""

import math
from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

from anyio import CapacityLimiter, to_thread

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


async def in_thread(
    function: Callable[Arguments, Result], *arguments: Arguments.args, **keywords: Arguments.kwargs
) -> Result:
    """It never waits for a free thread, since slow agents could take all of a fixed number."""
    call = partial(function, *arguments, **keywords)
    return await to_thread.run_sync(call, abandon_on_cancel=True, limiter=CapacityLimiter(math.inf))
