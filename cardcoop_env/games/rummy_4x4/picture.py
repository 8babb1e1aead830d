"""The 4x4 Rummy table."""

from cardcoop_env.authoring import Scene, View, scene_for
from cardcoop_env.games.rummy_4x4.observation import COLUMNS
from cardcoop_env.render.scene import MUTED, spread

SCALE = 0.85
MIDDLE = 202


def scene(view: View) -> Scene:
    notes = [f"last placed on {cell}" if cell else "" for cell in view["last_cells"]]
    table = scene_for(view, height=384, status=f"turn {view['turns'] + 1}, {view['phase']}", notes=notes)
    columns, rows = spread(4, 68), spread(4, 87, MIDDLE)
    for letter, x in zip(COLUMNS, columns, strict=True):
        table.text(x, 15, letter, colour=MUTED)
    for number, (cards, y) in enumerate(zip(view["grid"], rows, strict=True), 1):
        table.text(columns[0] - 48, y, str(number), colour=MUTED)
        for letter, card, x in zip(COLUMNS, cards, columns, strict=True):
            is_last = f"{letter}{number}" == view["last_cell"]
            if card:
                table.card(x, y, card, scale=SCALE, highlight=is_last)
            else:
                table.slot(x, y, scale=SCALE, highlight=is_last)
    table.pile(115, MIDDLE, view["deck_size"], caption="deck")
    table.pile(225, MIDDLE, len(view["removed"]), caption="removed")
    if view["last_removed"]:
        table.panel(790, MIDDLE, 280, 130, title="just removed")
        table.fan(790, MIDDLE + 12, view["last_removed"], 260, scale=SCALE)
    return table
