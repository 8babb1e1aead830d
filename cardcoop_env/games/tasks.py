"""The standard tasks: each cooperative game at its default player count, with some options preset.

A published score depends on these values, so any change to one, or to its game, takes a new version.
"""

from typing import Any

TASK_VERSION = 0

TASKS: dict[str, dict[str, Any]] = {
    "splitting_stacks-easy": {},
    "splitting_stacks-hard": {"deck_reserve": 12},
    "rummy_4x4-easy": {},
    "rummy_4x4-hard": {},
    "magic_rabbit-easy": {"hide_claims": True},
    "magic_rabbit-hard": {"hide_claims": True},
    "portraits-easy": {},
    "portraits-hard": {"private_limit": 2},
    "controlled_infection-easy": {"hospitals": 1},
    "controlled_infection-hard": {"hospitals": 0},
    "concensus-easy": {"hand_size": 2},
    "concensus-hard": {"max_deals": 18},
    "eleusis-easy": {"rules": "easy"},
    "eleusis-hard": {"deck_size": 6},
    "shamus-easy": {"circle_turns": 14},
    "shamus-hard": {},
}
