"""The Splitting Stacks table."""

from cardcoop_env.authoring import Scene, Target, View, scene_for
from cardcoop_env.games.splitting_stacks.observation import STACKS
from cardcoop_env.present.scene import spread

STACKS_IN_A_ROW = 9
PROMPTS = {
    "drawing": "Draw any number of cards, and then play any number.",
    "playing": "Play another card, choose a teammate to give a card to, or end your turn.",
    "choosing a stack": "Choose the stack to play it on.",
    "giving": "Choose another teammate to give a card to, or end your turn.",
    "choosing a gift": "Choose the card to give.",
}


def scene(view: View) -> Scene:
    status = f"{view['phase']}, {view['idle_turns']} of {2 * view['players']} idle turns"
    if view["waiting_role"]:
        status += f", {view['waiting_role']} waits aside"
    table = scene_for(view, height=270, status=status, notes=view["roles"])
    table.prompt = PROMPTS[view["phase"]]
    table.pile(60, 65, view["deck_size"], caption="deck", target=Target("deck", verbs=["draw"]))
    if view["shown"]:
        table.part()
        table.card(60, 195, view["shown"], highlight=True, caption="to place")
    table.section("Stacks")
    for first in range(0, len(view["stacks"]), STACKS_IN_A_ROW):
        row = view["stacks"][first : first + STACKS_IN_A_ROW]
        for index, (stack, x) in enumerate(zip(row, spread(len(row), 92, 535), strict=True), first):
            caption = f"{index + 1}: {stack['until_split']} to split"
            marked, target = index == view["last_stack"], Target(f"stack {index + 1}", STACKS[index])
            table.part()
            table.card(x, 195 if first else 65, stack["top"], highlight=marked, caption=caption, target=target)
    return table
