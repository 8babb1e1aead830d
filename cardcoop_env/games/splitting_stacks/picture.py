"""The Splitting Stacks table."""

from cardcoop_env.authoring import Scene, Target, View, scene_for
from cardcoop_env.games.splitting_stacks.observation import STACKS
from cardcoop_env.present.scene import prompt_for, spread

STACKS_IN_A_ROW = 9
OFFERS = {
    "draw": "draw a card",
    "play": "play a card",
    "give to": "choose a teammate to give a card to",
    "end turn": "end your turn",
}
SECOND_STEPS = {"choosing a stack": "Choose the stack to play it on.", "choosing a gift": "Choose the card to give."}


def scene(view: View) -> Scene:
    status = f"{view['phase']}, {view['idle_turns']} of {2 * view['players']} idle turns"
    if view["waiting_role"]:
        status += f", {view['waiting_role']} waits aside"
    table = scene_for(view, height=270, status=status, notes=view["roles"])
    table.prompt = SECOND_STEPS.get(view["phase"]) or prompt_for(view, OFFERS)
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
