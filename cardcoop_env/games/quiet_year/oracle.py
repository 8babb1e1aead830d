"""Oracles: the text and the effect of each card's options, read from TOML and checked."""

import os
import re
import reprlib
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from cardcoop_env.authoring import CARD_NAMES, Options, is_whole
from cardcoop_env.games.quiet_year import rules

Oracle = dict[str, Any]

FORMAT = 1
MAX_BYTES = 1_000_000
MAX_TEXT = 1_000
MAX_DELAY = rules.LONGEST_PROJECT - 1
CARDS = CARD_NAMES[:52]
EFFECTS = {
    "none": rules.NO_EFFECT,
    "start_project": rules.START_PROJECT,
    "finish_project": rules.FINISH_PROJECT,
    "fail_project": rules.FAIL_PROJECT,
    "delay_project": rules.DELAY_PROJECT,
    "freeze_dice": rules.FREEZE_DICE,
    "discussion": rules.DISCUSSION,
    "add_abundance": rules.ADD_ABUNDANCE,
    "add_scarcity": rules.ADD_SCARCITY,
    "remove_abundance": rules.REMOVE_ABUNDANCE,
    "remove_scarcity": rules.REMOVE_SCARCITY,
    "add_adoption": rules.ADD_ABUNDANCE,
    "add_taboo": rules.ADD_SCARCITY,
    "remove_adoption": rules.REMOVE_ABUNDANCE,
    "remove_taboo": rules.REMOVE_SCARCITY,
}


def load(source: object) -> Oracle:
    """A checked oracle, from a TOML file's path or from data of the same shape."""
    if not isinstance(source, str | os.PathLike | dict):
        raise ValueError(f"option oracle must be the path of a TOML file, or a dict, not {reprlib.repr(source)}")
    try:
        return _checked(source if isinstance(source, dict) else _read(Path(os.path.expanduser(source))))
    except ValueError as fault:
        name = "data" if isinstance(source, dict) else f"file {source}"
        raise ValueError(f"oracle {name}: {fault}") from None


def in_use(game: rules.Year, options: Options) -> Oracle:
    return options["oracle"] or _shipped("deep_forest" if game.deep_forest else "quiet_year")


def prepare(game: rules.Year, options: Options) -> None:
    cards = in_use(game, options)["cards"]
    for card, name in enumerate(CARDS):
        game.effects[card, 1] = rules.NO_OPTION
        for index, option in enumerate(cards[name]):
            game.effects[card, index] = EFFECTS[option["effect"]]
            game.delays[card, index] = option.get("weeks", 0)


@cache
def _shipped(setting: str) -> Oracle:
    return load(tomllib.loads((files(__package__) / "oracles" / f"{setting}.toml").read_text("utf-8")))


def _read(path: Path) -> dict[str, Any]:
    try:
        if not path.is_file():
            raise ValueError("this is not a file" if path.exists() else "there is no such file")
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"the file is larger than the limit of {MAX_BYTES:,} bytes")
        text = path.read_text("utf-8-sig")
        return tomllib.loads(text)
    except OSError as fault:
        raise ValueError(f"the file cannot be read: {fault.strerror}") from None
    except UnicodeDecodeError:
        raise ValueError("the file is not UTF-8; save it again with that encoding") from None
    except tomllib.TOMLDecodeError as fault:
        raise ValueError(f"the file is not valid TOML: {fault}{_faulty_line(text, str(fault))}") from None
    except RecursionError:
        raise ValueError("the file's brackets are nested too deeply") from None


def _faulty_line(text: str, message: str) -> str:
    """The line that tomllib names, quoted so that an invisible character shows."""
    named = re.search(r"\(at line (\d+)", message)
    return ": " + repr(text.split("\n")[int(named[1]) - 1][:80]) if named else ""


def _checked(data: dict[str, Any]) -> Oracle:
    if not is_whole(data.get("format")) or data["format"] != FORMAT:
        raise _wrong("", data, "format", str(FORMAT))
    _refuse_other_fields("", data, ("format", "title", "cards"))
    title = _text("", {"title": "Untitled", **data}, "title")
    cards = data.get("cards")
    if not isinstance(cards, dict):
        raise _wrong("", data, "cards", "a table of the 52 cards")
    for name in cards:
        if name not in CARDS:
            raise ValueError(
                f"field cards: {reprlib.repr(name)} is not a card; "
                "write a rank (A, 2 to 9, T, J, Q, K) and then a suit (C, D, H, S), as in TH"
            )
    if missing := [name for name in CARDS if name not in cards]:
        raise ValueError(f"field cards: every card needs an option, and there is none for {' '.join(missing)}")
    return {"format": FORMAT, "title": title, "cards": {name: _options(name, cards[name]) for name in CARDS}}


def _options(card: str, options: object) -> list[dict[str, Any]]:
    if not isinstance(options, list) or not 1 <= len(options) <= 2:
        found = f"{len(options)} options" if isinstance(options, list) else reprlib.repr(options)
        raise ValueError(f"card {card}: must be a list of one or two options, each under [[cards.{card}]], not {found}")
    return [_option(f"card {card}, option {number}, ", option) for number, option in enumerate(options, 1)]


def _option(where: str, option: object) -> dict[str, Any]:
    if not isinstance(option, dict):
        raise ValueError(f"{where}field text: must be in a table, as in {{ text = {reprlib.repr(option)} }}")
    _refuse_other_fields(where, option, ("text", "effect", "weeks"))
    text, effect = _text(where, option, "text"), option.get("effect", "none")
    if not isinstance(effect, str) or effect not in EFFECTS:
        raise _wrong(where, option, "effect", f"one of {', '.join(EFFECTS)}")
    if EFFECTS[effect] != rules.DELAY_PROJECT:
        if "weeks" in option:
            raise ValueError(f"{where}field weeks: goes only with the effect delay_project, not with {effect}")
        return {"text": text, "effect": effect}
    weeks = option.get("weeks", 1)
    if not is_whole(weeks) or not 1 <= weeks <= MAX_DELAY:
        raise _wrong(where, option, "weeks", f"a whole number from 1 to {MAX_DELAY}")
    return {"text": text, "effect": effect, "weeks": int(weeks)}


def _text(where: str, table: dict[str, Any], field: str) -> str:
    text = table.get(field)
    if not isinstance(text, str) or not 1 <= len(text.strip()) <= MAX_TEXT:
        raise _wrong(where, table, field, f"text of 1 to {MAX_TEXT:,} characters")
    return text.strip()


def _refuse_other_fields(where: str, table: dict[str, Any], known: tuple[str, ...]) -> None:
    for field in table:
        if field not in known:
            raise ValueError(f"{where}field {reprlib.repr(field)}: is unknown; the fields are {', '.join(known)}")


def _wrong(where: str, table: dict[str, Any], field: str, wanted: str) -> ValueError:
    found = f"not {reprlib.repr(table[field])}" if field in table else "and is missing"
    return ValueError(f"{where}field {field}: must be {wanted}, {found}")
