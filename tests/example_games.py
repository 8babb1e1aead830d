"""The specs of the games in `examples/`, which are not installed."""

from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
with pytest.MonkeyPatch.context() as patch:
    for package in "hanabi", "four_piles", "task_tricks":
        patch.syspath_prepend(EXAMPLES / package)
    from cardcoop_four_piles import SPEC as FOUR_PILES
    from cardcoop_hanabi import SPEC as HANABI
    from cardcoop_task_tricks import SPEC as TASK_TRICKS

__all__ = ["FOUR_PILES", "HANABI", "TASK_TRICKS"]
