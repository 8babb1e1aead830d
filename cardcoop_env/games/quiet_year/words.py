"""The Quiet Year in words."""

from typing import Any, NamedTuple

import numpy as np

from cardcoop_env.authoring import (
    NO_CARD,
    Axis,
    Move,
    Options,
    View,
    card_name,
    card_names,
    count,
    has,
    lowest,
    members,
    remarks,
    suit_of,
)
from cardcoop_env.games.quiet_year import oracle, rules
from cardcoop_env.games.quiet_year.observation import BY_DIE, BY_ENTRY, MAP, OPTIONS, PHASES
from cardcoop_env.games.quiet_year.rules import Year
from cardcoop_env.present.escaping import one_line

RULES = """\
Together you tell one year in the life of a community, and draw its map. There is no score and nobody wins. Any move
may carry words of your own, which everybody reads: they are the story.
First each player names a resource. player_0 makes one an abundance, and the others become scarcities.
Then players take turns, each a week. The cards are the seasons: hearts, diamonds, clubs, then spades. Draw a card,
choose one of its options and answer it; an effect that cannot apply does nothing. Then every project's die drops by
one, except a die placed this week, and at zero the project is finished. Then take one action: discover something new
and place it on the map; hold a discussion, in which each player speaks once; or start a project of 1 to 6 weeks and
place it, if one of the six dice is free. Last, each other player may take one of the 20 contempt tokens, to show
silent disagreement, or give one back. They have no other effect.
The king of diamonds discards the next two cards and gives two actions. The king of spades ends the game at once.
Variants. deep_forest: the lists are adoptions and taboos, the first two actions are to uncover something old and to
agree on something, and the queen of diamonds takes the king's part. short_game: each season has four cards fewer."""


class Setting(NamedTuple):
    entries: tuple[str, str]
    lists: tuple[str, str]
    discover: str
    discuss: str


QUIET_YEAR = Setting(
    ("abundance", "scarcity"), ("abundances", "scarcities"), "discover something new", "hold a discussion"
)
DEEP_FOREST = Setting(("adoption", "taboo"), ("adoptions", "taboos"), "uncover something old", "agree on something")

SEASONS = dict(zip(rules.SEASONS, ("spring", "summer", "autumn", "winter"), strict=True))
MARKS = {
    rules.DISCOVERY: "discovery",
    rules.UNDER_WAY: "project",
    rules.FINISHED: "finished project",
    rules.FAILED: "failed project",
}
PLACE_NAMES = MAP.labels
MOVES = (
    Move("name an entry"),
    *Move.each("favour entry {}", BY_ENTRY.only(range(rules.MAX_PLAYERS))),
    *Move.each("choose option {}", OPTIONS),
    Move(QUIET_YEAR.discover),
    Move(QUIET_YEAR.discuss),
    *Move.each("start a {}-week project", Axis("length", rules.LONGEST_PROJECT)),
    *map(Move, ("speak", "pass", "take contempt", "give back contempt")),
    *Move.each("choose project {}", BY_DIE),
    *Move.each("remove entry {}", BY_ENTRY),
    *Move.each("place at {}", MAP),
)
_PROJECT_VERBS = {rules.FINISH_PROJECT: "finish", rules.FAIL_PROJECT: "fail", rules.DELAY_PROJECT: "delay"}


def _setting(game: Year) -> Setting:
    return DEEP_FOREST if game.deep_forest else QUIET_YEAR


def _action_name(game: Year, action: int) -> str:
    """A name that is the same before and after the move is made, so that `last_move` can use it too."""
    setting = _setting(game)
    if rules.FAVOUR <= action < rules.OPTION:
        return f"make entry {action - rules.FAVOUR + 1} the {setting.entries[rules.ABUNDANCES]}"
    if rules.PROJECT <= action < rules.REMOVE:
        return f"{_PROJECT_VERBS[rules.chosen_effect(game)]} project {action - rules.PROJECT + 1}"
    return {rules.DISCOVER: setting.discover, rules.DISCUSS: setting.discuss}.get(action, MOVES[action].name)


def name_move(game: Year, action: int) -> str:
    if game.phase == rules.NAMING:
        return f"name entry {rules.next_entry(game) + 1}"
    if game.phase == rules.ADDING_ENTRY:
        return f"add entry {rules.next_entry(game) + 1} to the {_setting(game).lists[rules.affected_list(game)]}"
    if game.phase == rules.PLACING:
        thing = f"project {lowest(rules.free_dice(game)) + 1}" if game.planned else "the discovery"
        return f"place {thing} at {PLACE_NAMES[action - rules.PLACE]}"
    return _action_name(game, action)


_END_REASONS = {rules.YEAR_OVER: "the king of spades was drawn, and the year is over"}


def view(game: Year, seat: int | None, options: Options) -> View:
    in_use, card = oracle.in_use(game, options), card_name(game.card)
    return {
        "oracle": in_use["title"],
        "week": int(game.week),
        "season": None if game.card == NO_CARD else SEASONS[suit_of(game.card)],
        "active": int(game.active),
        "phase": PHASES.labels[game.phase],
        "card": card,
        "options": [dict(option) for option in in_use["cards"][card]] if card else [],
        "chosen": None if game.chosen == rules.NO_OPTION else int(game.chosen) + 1,
        "actions_left": int(game.actions_left),
        "planned": int(game.planned) or None,
        "lists": {
            name: [entry + 1 for entry in members(game.lists[index])] for index, name in enumerate(_setting(game).lists)
        },
        "projects": [
            {
                "number": die + 1,
                "weeks": int(game.dice[die]),
                "place": PLACE_NAMES[game.sites[die]],
                "fresh": bool(has(game.fresh, die)),
            }
            for die in range(rules.DICE)
            if game.dice[die]
        ],
        "finished": [PLACE_NAMES[game.finished_sites[die]] for die in members(game.finished)],
        "map": {
            name: MARKS[mark] for name, mark in zip(PLACE_NAMES, np.asarray(game.map).tolist(), strict=True) if mark
        },
        "contempt": [int(game.contempt[other]) for other in range(game.players)],
        "contempt_left": int(rules.contempt_left(game)),
        "drawn": card_names(game.drawn),
        "discarded": card_names(game.discarded),
        "set_aside": None if seat is not None and game.short_game else card_names(game.set_aside),
        "deck_size": count(game.deck),
        "last_move": None
        if game.last_seat == rules.NOBODY
        else f"player_{game.last_seat}: {_action_name(game, game.last_action)}",
        "last_place": PLACE_NAMES[game.last_action - rules.PLACE] if game.last_action >= rules.PLACE else None,
        **remarks(can_take_back=game.phase == rules.PLACING, end_reason=_END_REASONS.get(game.outcome)),
    }


def date(view: View) -> str:
    return f"Week {view['week']}, {view['season']}" if view["week"] else "Set-up"


def effect_of(option: dict[str, Any]) -> str:
    if option["effect"] == "none":
        return "no effect"
    return str(option["effect"]).replace("_", " ") + (f" by {option['weeks']}" if "weeks" in option else "")


def describe(view: View) -> str:
    lines = [f"{date(view)}. Active: player_{view['active']}. Phase: {view['phase']}."]
    if view["card"]:
        lines.append(f"Card: {view['card']}. Actions left: {view['actions_left']}.")
    for number, option in enumerate(view["options"], 1):
        chosen = ", chosen" if number == view["chosen"] else ""
        lines.append(f"Option {number} ({effect_of(option)}{chosen}): {one_line(option['text'])}")
    for name, entries in view["lists"].items():
        lines.append(f"{name.capitalize()}: {', '.join(f'entry {entry}' for entry in entries) or 'none'}")
    lines += [f"Project {at['number']} at {at['place']}: die shows {at['weeks']}" for at in view["projects"]]
    if view["planned"]:
        lines.append(f"To place: a {view['planned']}-week project")
    if view["finished"]:
        lines.append(f"Finished this week: {' '.join(view['finished'])}")
    for mark in MARKS.values():
        if marked := [place for place, found in view["map"].items() if found == mark]:
            lines.append(f"On the map, {mark}: {' '.join(marked)}")
    held = ", ".join(f"player_{seat} {tokens}" for seat, tokens in enumerate(view["contempt"]))
    lines.append(f"Contempt: {held}; {view['contempt_left']} left.")
    lines.append(f"Deck: {view['deck_size']} cards.")
    for key, label in ("discarded", "Discarded"), ("set_aside", "Set aside"):
        if view[key]:
            lines.append(f"{label}: {' '.join(view[key])}")
    return "\n".join(lines)
