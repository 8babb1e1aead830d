"""The keys by which a view tells what has just happened."""

from typing import Literal

from cardcoop_env.declare.spec import View


def remarks(
    *,
    mid_move: Literal["choosing", "begun"] | None = None,
    aftermath: str | None = None,
    end_reason: str | None = None,
    move_warnings: dict[str, str] | None = None,
) -> View:
    """The keys that a view has only while they apply.

    `mid_move`: the mover's next step finishes the move, and `last_move` will then tell it whole. While "choosing",
    nothing has happened yet, and the names of the next step's moves say all of it.
    `aftermath`: a clause to follow `last_move`. `end_reason`: a clause that says why the game is over.
    `move_warnings`: by a legal move's name, what the mover should know before making it.
    """
    keys = {"mid_move": mid_move, "aftermath": aftermath, "end_reason": end_reason, "move_warnings": move_warnings}
    return {key: value for key, value in keys.items() if value}
