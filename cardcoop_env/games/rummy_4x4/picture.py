"""The 4x4 Rummy table."""

from cardcoop_env.authoring import Scene, Target, View, scene_for
from cardcoop_env.games.rummy_4x4.observation import COLUMNS, GRID, HAND
from cardcoop_env.games.rummy_4x4.words import SERIES
from cardcoop_env.present.scene import MUTED, spread

SCALE = 0.85
MIDDLE = 202
SPANS = (range(3), range(1, 4), range(4))  # the places in a line of its three series
PROMPTS = {
    "placing": "Choose a card, and then a cell.",
    "removing": "Choose a card of the series to remove, or remove nothing.",
}


def _cell(view: View, name: str) -> Target:
    """A cell is also each series through it in the row and the column of the card just placed."""
    cell = GRID.labels.index(name)
    row, column = divmod(cell, 4)
    last_row, last_column = divmod(GRID.labels.index(view["last_cell"] or name), 4)
    across = [SERIES[part] for part, span in enumerate(SPANS) if row == last_row and column in span]
    down = [SERIES[3 + part] for part, span in enumerate(SPANS) if column == last_column and row in span]
    return Target(f"cell {name}", GRID[cell], *across, *down)


def scene(view: View) -> Scene:
    notes = [f"last placed on {cell}" if cell else "" for cell in view["last_cells"]]
    table = scene_for(view, height=384, status=f"turn {view['turns'] + 1}, {view['phase']}", notes=notes)
    table.prompt = PROMPTS[view["phase"]]
    if view["seat"] is not None:
        table.hand_targets[view["seat"]] = [Target("", place) for place in HAND]
    columns, rows = spread(4, 68), spread(4, 87, MIDDLE)
    for letter, x in zip(COLUMNS, columns, strict=True):
        table.text(x, 15, letter, colour=MUTED)
    for number, (cards, y) in enumerate(zip(view["grid"], rows, strict=True), 1):
        table.text(columns[0] - 48, y, str(number), colour=MUTED)
        for letter, card, x in zip(COLUMNS, cards, columns, strict=True):
            is_last, target = f"{letter}{number}" == view["last_cell"], _cell(view, f"{letter}{number}")
            if card:
                table.card(x, y, card, scale=SCALE, highlight=is_last, target=target)
            else:
                table.slot(x, y, scale=SCALE, highlight=is_last, target=target)
    table.section()
    table.pile(115, MIDDLE, view["deck_size"], caption="deck")
    table.pile(225, MIDDLE, len(view["removed"]), caption="removed")
    if view["last_removed"]:
        table.part()
        table.panel(790, MIDDLE, 280, 130, title="just removed")
        table.fan(790, MIDDLE + 12, view["last_removed"], 260, scale=SCALE)
    return table
