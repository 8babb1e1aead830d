"""The keys by which a view tells what has just happened."""

from typing import Literal

from cardcoop_env.declare.spec import View


def remarks(
    *,
    mid_move: Literal["choosing", "begun"] | None = None,
    can_take_back: bool = False,
    aftermath: str | None = None,
    end_reason: str | None = None,
    move_warnings: dict[str, str] | None = None,
    disclosure: str | None = None,
) -> View:
    """Keys to add to a view, as `**remarks(...)`, that tell people what has just happened. Empty ones are left out.

    Args:
        mid_move: Says that the mover's next step finishes the move, and that `last_move` will then tell all of it.
            While "choosing", nothing has happened yet, and the names of the next step's moves say it all.
        can_take_back: Says that the move is not yet whole, and that this step has shown the mover nothing new. In the
            browser they may then take it back, and the others do not see it yet. "choosing" says the same.
        aftermath: A clause to follow `last_move`.
        end_reason: A clause that says why the game is over.
        move_warnings: By a legal move's name, what the mover should know before making it.
        disclosure: For a spectator only: a sentence that tells the game's secret. The browser shows it at the end.
    """
    keys = {
        "mid_move": mid_move,
        "can_take_back": bool(can_take_back),
        "aftermath": aftermath,
        "end_reason": end_reason,
        "move_warnings": move_warnings,
        "disclosure": disclosure,
    }
    return {key: value for key, value in keys.items() if value}
