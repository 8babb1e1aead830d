"""Magic Rabbit as its source has it: against a timer, and with nothing to help the memory."""

from cardcoop_env.authoring import Clock, View
from cardcoop_env.games.magic_rabbit.doves import PILES
from cardcoop_env.games.magic_rabbit.rules import MAX_TURNS, OUT_OF_TIME, SORTED, Rabbits, is_sorted
from cardcoop_env.games.magic_rabbit.words import MOVES


def _judge(game: Rabbits) -> tuple[int, bool]:
    return (SORTED, True) if is_sorted(game) else (OUT_OF_TIME, False)


def _unaided(view: View, looking: bool) -> View:
    rabbits, joker = [None] * PILES, None
    if looking and (view["seat"] == view["last_turn"]["seat"]) != ("show_others" in view["variants"]):
        (pile,) = view["last_turn"]["piles"]
        if pile == view["joker"]:
            joker = pile
        else:
            rabbits[pile - 1] = view["rabbits"][pile - 1]
    return {
        **view,
        "rabbits": rabbits,
        "joker": joker,
        "max_turns": None,
        "can_take_back": False,  # a swap must count at once, since the time may run out before the doves have moved
        "move_warnings": view.get("move_warnings", {}) if looking else {},
        **{key: [[] for _ in range(PILES)] for key in ("looked_by", "seen_by")},
        **{key: [None] * PILES for key in ("hat_moved_by", "pile_moved_by")},
        **{key: [] for key in ("hat_claims", "place_claims")},
    }


CLOCK = Clock(
    seconds=150,
    meaning="A real clock of 2:30 takes the place of the turn limit. A rabbit shows only while it is looked at, and "
    "the table keeps no notes.",
    judge=_judge,
    sets={"max_turns": MAX_TURNS},
    looks=frozenset({MOVES[0].verb}),
    unaided=_unaided,
)
