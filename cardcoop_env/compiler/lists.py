"""Short lists of whole numbers on the stack, which hold the cards that a loop or a generator runs over."""

from typing import Any

import numpy as np
from numba import types

from cardcoop_env.compiler.intrinsics import CallSite, intrinsic

LONGEST_LIST = 4096
LIST = types.int16[::1]


def local_list() -> Any:
    """Room for `LONGEST_LIST` small numbers. It is not zeroed, so it costs nothing, and it must never be returned."""
    return np.zeros(LONGEST_LIST, np.int64)


def list_on_stack(call: CallSite) -> Any:
    return call.new_array(call.stack_memory(2 * LONGEST_LIST, zeroed=False), LONGEST_LIST, 2)


intrinsic(local_list, lambda: LIST)(list_on_stack)
