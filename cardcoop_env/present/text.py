"""Views as text: the position, what each step adds to a log, who won and why, and the rules."""

from typing import Any

from cardcoop_env.core.setup import Setup
from cardcoop_env.core.views import SHARED_KEYS, player_name
from cardcoop_env.declare.spec import GameSpec, View
from cardcoop_env.present.escaping import one_line, quoted
from cardcoop_env.present.place_text import describe_places, heading


def describe_view(spec: GameSpec, view: View) -> str:
    """A view as text. It is made from the view alone, so it cannot tell more."""
    who = "You are watching." if view["seat"] is None else f"You are {player_name(view['seat'])}."
    lines = [f"{', '.join([spec.title, *view['variants']])}. Players: {view['players']}. {who}"]
    lines.append(describe_table(spec, view))
    if view["last_move"]:
        lines.append(f"Last move: {last_move_in_full(view)}")
    if view["outcome"] is None:
        lines.append(f"To move: {player_name(view['to_move'])}")
    else:
        winners = ", ".join(map(player_name, view["winners"])) or "none"
        lines.append(f"Game over: {view['outcome']}." + (f" Winners: {winners}." if spec.kind != "story" else ""))
        lines.append(verdict(spec, view))
    if view["legal_moves"]:
        lines.append(f"Legal moves: {'; '.join(view['legal_moves'])}")
    return "\n".join(lines)


def describe_table(spec: GameSpec, view: View) -> str:
    """The game's own part of a view, by the spec's `words.describe` or else by a default."""
    if spec.words.describe:
        return spec.words.describe(view)
    return describe_places(spec.plan, view) if spec.plan and not spec.words.view else describe_plainly(view)


def describe_plainly(view: View) -> str:
    """A line for each of the view's own keys."""
    return "\n".join(
        f"{heading(key)}: {_text(value)}" for key, value in view.items() if key not in SHARED_KEYS and value is not None
    )


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_text(part)}" for key, part in value.items())
    if isinstance(value, list):
        return " ".join(map(_text, value)) or "none"
    return "none" if value is None else str(value)


def last_move_in_full(view: View) -> str:
    return "; ".join(filter(None, (view["last_move"], view.get("aftermath"))))


def news(spec: GameSpec, before: View, after: View) -> list[str]:
    """The lines that one step adds to a log, from one reader's views on either side of it."""
    unfinished = after.get("mid_move") and after["outcome"] is None
    move = "" if unfinished else last_move_in_full(after)
    if spec.kind != "story":
        return [line for line in (move, *spec.words.consequences(before, after)) if line]
    passages = after["story"][len(before["story"]) :]
    move = move or "".join(f"{player_name(passage['seat'])}: {passage['move']}" for passage in passages)
    prompt = one_line(spec.chronicle.prompt(before, after))
    words = [line for passage in passages for line in quoted(passage["text"])]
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


def guide_for(setup: Setup, timed: bool = False) -> str:
    """The rules for the people at one table. No secret option goes into them."""
    words = setup.spec.words
    if words.guide:
        return words.guide(setup.players, setup.variants, setup.for_seats.options, timed)
    return words.rules or "This game has no written rules."
