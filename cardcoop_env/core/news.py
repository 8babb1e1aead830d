"""What a person is told as a game goes on: each move once, and who won and why. All of it is made from views."""

from typing import Literal

from cardcoop_env.core.plain_words import player_name
from cardcoop_env.core.prose import one_line, quoted
from cardcoop_env.core.spec import GameSpec, View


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


def last_move_in_full(view: View) -> str:
    return "; ".join(filter(None, (view["last_move"], view.get("aftermath"))))


def news(spec: GameSpec, before: View, after: View) -> list[str]:
    """The lines that one step adds to a log, from one reader's views on either side of it."""
    unfinished = after.get("mid_move") and after["outcome"] is None
    move = "" if unfinished else last_move_in_full(after)
    if spec.kind != "story":
        return [move] if move else []
    passages = after["story"][len(before["story"]) :]
    move = move or "".join(f"{player_name(told['seat'])}: {told['move']}" for told in passages)
    prompt = one_line(spec.chronicle.prompt(before, after))
    words = [line for told in passages for line in quoted(told["text"])]
    lines = [f"{move} ({prompt})" if prompt else move, *words, *spec.chronicle.consequences(before, after)]
    return [line for line in lines if line]


def verdict(spec: GameSpec, view: View) -> str:
    """Who won a finished game, and why, in a sentence."""
    if view["outcome"] == "truncated":
        return "The game was cut short at its limit of steps."
    if spec.kind == "story":
        result = "The story has ended"
    elif spec.kind == "cooperative":
        result = f"The team {'won' if view['winners'] else 'lost'}"
    else:
        result = f"{' and '.join(map(player_name, view['winners'])) or 'Nobody'} won"
    return f"{result}: {view.get('end_reason', view['outcome'])}."
