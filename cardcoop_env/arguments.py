"""Checks of the plain arguments that many calls take."""

from numbers import Integral
from typing import Any

import numpy as np


def is_whole(value: object) -> bool:
    """Whether the value is a Python or NumPy integer. A bool is not."""
    return isinstance(value, Integral) and not isinstance(value, bool)


def as_scalar(value: Any) -> Any:
    """The number in a 0-d array or tensor, which is how several libraries pass one action. All else is unchanged."""
    return value.item() if getattr(value, "ndim", None) == 0 else value


def checked_count(name: str, value: Any, most: int | None = None) -> int:
    if not is_whole(value) or value < 1 or (most is not None and value > most):
        bounds = f"from 1 to {most}" if most else "of 1 or more"
        raise ValueError(f"{name} must be a whole number {bounds}, not {value!r}")
    return int(value)


def checked_switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def is_shaped(reward: str) -> bool:
    if reward not in ("sparse", "shaped"):
        raise ValueError(f"reward must be 'sparse' or 'shaped', not {reward!r}")
    return reward == "shaped"
