"""The Splitting Stacks table."""

from cardcoop_env.authoring import Scene, View, scene_for
from cardcoop_env.render.scene import spread

STACKS_IN_A_ROW = 9


def scene(view: View) -> Scene:
    status = f"{view['phase']}, {view['idle_turns']} of {2 * view['players']} idle turns"
    if view["waiting_role"]:
        status += f", {view['waiting_role']} waits aside"
    table = scene_for(view, height=270, status=status, notes=view["roles"])
    table.pile(60, 65, view["deck_size"], caption="deck")
    if view["shown"]:
        table.card(60, 195, view["shown"], highlight=True, caption="to place")
    for first in range(0, len(view["stacks"]), STACKS_IN_A_ROW):
        row = view["stacks"][first : first + STACKS_IN_A_ROW]
        for index, (stack, x) in enumerate(zip(row, spread(len(row), 92, 535), strict=True), first):
            caption = f"{index + 1}: {stack['until_split']} to split"
            table.card(x, 195 if first else 65, stack["top"], highlight=index == view["last_stack"], caption=caption)
    return table
