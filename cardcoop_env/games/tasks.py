"""The standard tasks: each cooperative game at its default player count, with some options preset.

A published score depends on these values, so any change to one, or to its game, takes a new version.
"""

from typing import Any

TASK_VERSION = 0

TASKS: dict[str, dict[str, Any]] = {
    "splitting_stacks-easy": {},
    "splitting_stacks-hard": {"deck_reserve": 12},
    "rummy_4x4-easy": {"highest_rank": 5, "hand_size": 2, "may_leave": 6},
    "rummy_4x4-hard": {"set_aside": 11},
    "magic_rabbit-easy": {"hide_claims": True, "scrambled": 3, "max_turns": 6},
    "magic_rabbit-hard": {"hide_claims": True, "max_turns": 22},
    "portraits-easy": {"private_limit": 4},
    "portraits-hard": {"private_limit": 3},
    "controlled_infection-easy": {},
    "controlled_infection-hard": {"hospitals": 1},
    "concensus-easy": {"hand_size": 2, "max_deals": 4},
    "concensus-hard": {"max_deals": 19},
    "eleusis-easy": {"rules": "easy", "deck_size": 12},
    "eleusis-hard": {"deck_size": 2},
    "shamus-easy": {"circle_turns": 16},
    "shamus-hard": {},
}
