"""Which of a game's options a table has changed."""

from typing import Any

from cardcoop_env import Setup


def changed_options(setup: Setup) -> dict[str, Any]:
    """Those that differ from what the players and the variants alone would give."""
    defaults = {name: option.default for name, option in setup.spec.all_options.items()}
    usual = {name: one(setup.players, setup.options) if callable(one) else one for name, one in defaults.items()}
    for variant in setup.variants:
        usual |= setup.spec.variants[variant].sets
    return {name: value for name, value in setup.options.items() if value != usual[name]}
