"""The Quiet Year's table: the map on the left, and the week's card, the lists and the latest words on the right."""

from cardcoop_env.authoring import Scene, View, scene_for
from cardcoop_env.games.quiet_year.observation import COLUMN_NAMES
from cardcoop_env.games.quiet_year.rules import ROWS
from cardcoop_env.games.quiet_year.words import date, effect_of
from cardcoop_env.render.scene import BLUE, GOLD, GREEN, MUTED, RED

CELL, MAP_LEFT, MAP_TOP = 40, 34, 30
SIDE_LEFT, SIDE_WIDTH = 530, 416
SIDE_CENTRE = SIDE_LEFT + SIDE_WIDTH / 2
PAPER, GRID = "#d9cba3", "#bfae80"
TOKENS = {"discovery": ("D", BLUE), "finished project": ("P", GREEN), "failed project": ("X", RED)}


def scene(view: View) -> Scene:
    notes = [f"contempt {tokens}" for tokens in view["contempt"]]
    table = scene_for(view, height=430, status=f"{date(view)}: {view['phase']}", notes=notes)
    _draw_map(table, view)
    _draw_card(table, view)
    _draw_records(table, view)
    return table


def _draw_map(table: Scene, view: View) -> None:
    projects = {project["place"]: project for project in view["projects"]}
    for row in range(ROWS):
        y = MAP_TOP + CELL * (row + 0.5)
        table.text(MAP_LEFT - 14, y, str(row + 1), size=13, colour=MUTED)
        for column, letter in enumerate(COLUMN_NAMES):
            x, place = MAP_LEFT + CELL * (column + 0.5), f"{letter}{row + 1}"
            if row == 0:
                table.text(x, MAP_TOP - 13, letter, size=13, colour=MUTED)
            latest = place == view["last_place"]
            table.panel(x, y, CELL - 2, CELL - 2, fill=GOLD if latest else PAPER, outline=GRID)
            if place in projects:
                table.token(x, y, "die", label=projects[place]["weeks"], size=28)
            elif mark := view["map"].get(place):
                table.token(x, y, label=TOKENS[mark][0], colour=TOKENS[mark][1], size=26)
    for x, mark in zip((48, 180, 350), TOKENS, strict=True):
        table.token(x, 410, label=TOKENS[mark][0], colour=TOKENS[mark][1], size=22)
        table.text(x + 18, 410, mark, size=14, colour=MUTED, align="left")


def _draw_card(table: Scene, view: View) -> None:
    table.pile(SIDE_LEFT + 38, 62, view["deck_size"])
    if view["card"]:
        table.card(SIDE_LEFT + 38, 170, view["card"])
    left, width = SIDE_LEFT + 86, SIDE_WIDTH - 86
    for index, option in enumerate(view["options"]):
        y, title = 62 + 108 * index, f"{index + 1}: {effect_of(option)}"
        table.panel(left + width / 2, y, width, 100, title=title, highlight=view["chosen"] == index + 1)
        table.text(left + 10, y - 13, option["text"], size=14, align="left", width=width - 20, lines=3, may_cut=True)


def _draw_records(table: Scene, view: View) -> None:
    rows = {name: ", ".join(map(str, entries)) for name, entries in view["lists"].items()}
    rows["projects"] = "  ".join(f"{project['number']}:{project['place']}" for project in view["projects"])
    table.panel(SIDE_CENTRE, 268, SIDE_WIDTH, 80)
    for index, (name, listed) in enumerate(rows.items()):
        table.text(SIDE_LEFT + 10, 245 + 23 * index, name, size=14, colour=MUTED, align="left")
        table.text(SIDE_LEFT + 110, 245 + 23 * index, listed or "none", size=14, align="left")
    for told in view.get("story", [])[-1:]:
        table.panel(SIDE_CENTRE, 368, SIDE_WIDTH, 104, title=f"player_{told['seat']}: {told['move']}")
        table.text(
            SIDE_LEFT + 10, 354, told["text"], size=14, align="left", width=SIDE_WIDTH - 20, lines=3, may_cut=True
        )
