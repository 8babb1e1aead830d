"""What the chronicle of The Quiet Year records besides the players' moves and words. All of it is plain text."""

import re

from cardcoop_env.authoring import Chronicle, View
from cardcoop_env.games.quiet_year.words import date


def opening(view: View) -> str:
    variants = f" Variants: {', '.join(view['variants'])}." if view["variants"] else ""
    return f"Told by {view['players']} players.{variants} Oracle: {view['oracle']}"


def chapter(view: View) -> str:
    return f"{date(view)}: {view['card']}" if view["card"] else date(view)


def prompt(before: View, after: View) -> str:
    """The oracle's words that a move answers."""
    return before["options"][after["chosen"] - 1]["text"] if before["phase"] == "choosing an option" else ""


def consequences(before: View, after: View) -> list[str]:
    return [f"The project at {place} is finished." for place in after["finished"] if place not in before["finished"]]


def closing(view: View) -> list[str]:
    """The oracle's last words, once the year is over."""
    return [option["text"] for option in view["options"]] if view["phase"] == "over" else []


def naming(view: View) -> str | None:
    named = re.match(r"(?:name|add) (entry \d+)", "".join(view["legal_moves"][:1]))
    return named[1] if named else None


CHRONICLE = Chronicle(opening, chapter, prompt, consequences, closing, frozenset({"pass", "speak"}), naming)
