"""The Quiet Year's table: the map, the week's card and the latest words beside it, and the two lists below."""

from cardcoop_env.authoring import Scene, Target, View, scene_for
from cardcoop_env.games.quiet_year.observation import BY_DIE, BY_ENTRY, COLUMN_NAMES, MAP, OPTIONS
from cardcoop_env.games.quiet_year.rules import ROWS
from cardcoop_env.games.quiet_year.words import date, effect_of
from cardcoop_env.present.scene import BLUE, GOLD, GREEN, MUTED, RED, prompt_for

CELL, MAP_LEFT, MAP_TOP = 40, 34, 30
SIDE_LEFT, SIDE_WIDTH = 530, 416
SIDE_CENTRE = SIDE_LEFT + SIDE_WIDTH / 2
LISTS_TOP, LISTS_LEFT, LISTS_WIDTH = 448, 124, 826
PAPER, GRID = "#d9cba3", "#bfae80"
TOKENS = {"discovery": ("D", BLUE), "finished project": ("P", GREEN), "failed project": ("X", RED)}
PROMPTS = {
    "naming": "Name a resource that matters to the community.",
    "sorting": "Choose the one that there is plenty of.",
    "choosing an option": "Write your answer to one of the card's options, and then choose that option.",
    "adding an entry": "Name what is new.",
    "removing an entry": "Choose the entry to remove.",
    "choosing a project": "Choose a project's die on the map.",
    "planning a project": "Choose how many weeks the project will take.",
    "acting": "Choose this week's action.",
    "placing": "Choose a place on the map.",
    "discussing": "Have your say.",
}
CONTEMPT = {"take": "take contempt to show that you disagree", "give back": "give some back", "pass": "pass"}


def scene(view: View) -> Scene:
    notes = [f"contempt {tokens}" for tokens in view["contempt"]]
    table = scene_for(view, height=510, status=f"{date(view)}: {view['phase']}", notes=notes)
    table.prompt = PROMPTS.get(view["phase"]) or prompt_for(view, CONTEMPT)
    _draw_card(table, view)
    _draw_map(table, view)
    _draw_lists(table, view)
    _draw_records(table, view)
    return table


def _draw_map(table: Scene, view: View) -> None:
    projects = {project["place"]: project for project in view["projects"]}
    table.section()
    for row in range(ROWS):
        y = MAP_TOP + CELL * (row + 0.5)
        table.text(MAP_LEFT - 14, y, str(row + 1), size=13, colour=MUTED)
        for column, letter in enumerate(COLUMN_NAMES):
            x, place = MAP_LEFT + CELL * (column + 0.5), f"{letter}{row + 1}"
            if row == 0:
                table.text(x, MAP_TOP - 13, letter, size=13, colour=MUTED)
            latest = place == view["last_place"]
            target = Target(place, MAP[MAP.labels.index(place)])
            table.panel(x, y, CELL - 2, CELL - 2, fill=GOLD if latest else PAPER, outline=GRID, target=target)
            if project := projects.get(place):
                target = Target(f"project {project['number']} at {place}", BY_DIE[project["number"] - 1])
                table.token(x, y, "die", label=project["weeks"], size=28, target=target)
            elif mark := view["map"].get(place):
                table.token(x, y, label=TOKENS[mark][0], colour=TOKENS[mark][1], size=26)
    for x, mark in zip((48, 180, 350), TOKENS, strict=True):
        table.token(x, 410, label=TOKENS[mark][0], colour=TOKENS[mark][1], size=22)
        table.text(x + 18, 410, mark, size=14, colour=MUTED, align="left")


def _draw_card(table: Scene, view: View) -> None:
    table.pile(SIDE_LEFT + 38, 62, view["deck_size"])
    if view["card"]:
        table.part()
        table.card(SIDE_LEFT + 38, 170, view["card"])
    left, width = SIDE_LEFT + 86, SIDE_WIDTH - 86
    for index, option in enumerate(view["options"]):
        y, title = 62 + 108 * index, f"{index + 1}: {effect_of(option)}"
        chosen, target = view["chosen"] == index + 1, Target(f"option {index + 1}", OPTIONS[index])
        table.section()
        table.panel(left + width / 2, y, width, 100, title=title, highlight=chosen, target=target)
        table.text(left + 10, y - 13, option["text"], size=14, align="left", width=width - 20, lines=3, may_cut=True)


def _draw_lists(table: Scene, view: View) -> None:
    lists = view["lists"]
    if view["phase"] in ("naming", "sorting"):
        lists = {"resources": range(1, 1 + (view["players"] if view["phase"] == "sorting" else view["to_move"] or 0))}
    for row, (kind, entries) in enumerate(lists.items()):
        y, step = LISTS_TOP + 38 * row, min(210, LISTS_WIDTH / max(len(entries), 1))
        table.backdrop()
        table.text(16, y, kind, size=14, colour=MUTED, align="left")
        table.section(kind.capitalize())
        for index, entry in enumerate(entries):
            x, label = LISTS_LEFT + step * (index + 0.5), f"entry {entry}"
            name = view.get("names", {}).get(label)
            table.part()
            table.panel(x, y, step - 8, 30, target=Target(label, BY_ENTRY[entry - 1]))
            table.text(x, y, f"{entry}: {name}" if name else label, size=14, width=step - 16, may_cut=True)


def _draw_records(table: Scene, view: View) -> None:
    left, width = SIDE_LEFT + 10, SIDE_WIDTH - 20
    projects = ", ".join(f"{project['number']} at {project['place']}" for project in view["projects"])
    table.section()
    table.panel(SIDE_CENTRE, 256, SIDE_WIDTH, 56, title="projects")
    table.text(left, 267, projects or "none", size=14, align="left", width=width)
    for told in view.get("story", [])[-1:]:
        table.backdrop()  # a phone has the log
        table.panel(SIDE_CENTRE, 356, SIDE_WIDTH, 128, title=f"player_{told['seat']}: {told['move']}")
        table.text(left, 331, told["text"], size=14, align="left", width=width, lines=5, may_cut=True)
