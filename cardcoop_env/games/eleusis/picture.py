"""The Eleusis table: the mainline, each card's sideline under it, and the latest wrong guesses."""

from cardcoop_env.authoring import Scene, View, scene_for
from cardcoop_env.present.scene import CARD_HEIGHT, CARD_WIDTH, CENTRE, GOLD, MUTED, WIDTH

LEFT, RIGHT, SCALE = 120, WIDTH - 16, 0.62
SIDELINE_DEPTH = 6
GUESSES_SHOWN = 4
CHOOSE_A_TEST = "Choose a test; the rules explain each."
PROMPTS = {
    "playing": "Choose a card that you think may follow the last one of the mainline.",
    "choosing a form": "You may guess the rule. First choose its form.",
}


def _lay_out_cards(table: Scene, view: View) -> None:
    """A deep sideline takes more columns, and the mainline leaves room for them."""
    columns: list[tuple[str | None, list[str]]] = []
    for card, rejected in zip(view["mainline"], view["sidelines"], strict=True):
        for start in range(0, max(len(rejected), 1), SIDELINE_DEPTH):
            columns.append((None if start else card, rejected[start : start + SIDELINE_DEPTH]))
    width = CARD_WIDTH * SCALE
    step = min(width + 8, (RIGHT - LEFT - width) / max(len(columns) - 1, 1))
    for index, (card, rejected) in enumerate(columns):
        x = LEFT + width / 2 + index * step
        table.part()
        if card:
            table.card(x, 44, card, scale=SCALE, highlight=card == view["last_played"])
        else:
            table.panel(x, 44, width, CARD_HEIGHT * SCALE, fill=None)  # on a phone, keeps the column below the mainline
        marked = [depth for depth, name in enumerate(rejected) if name == view["last_played"]]
        table.fan(x, 124, rejected, 190, scale=SCALE, vertical=True, step=26, highlight=marked)


def _test_prompt(guess: list[str]) -> str:
    """`guess` holds the steps so far, such as "guess if last is red" and "test odd"."""
    form, *tests = (step.split(" ", 1)[1] for step in guess)
    if form.startswith("if"):
        case = f"the last card is {'not ' * len(tests)}{form.split()[-1]}"
        return f"{CHOOSE_A_TEST} If {case}, the new card must be …"
    so_far = {"both": f"both {''.join(tests) or '…'} and …", "either": f"either {''.join(tests) or '…'} or …"}
    return f"{CHOOSE_A_TEST} The new card must be {so_far.get(form, '…')}"


def scene(view: View) -> Scene:
    table = scene_for(view, height=446, status=f"{view['phase']}, {view['turns']} cards played")
    table.prompt = PROMPTS.get(view["phase"]) or _test_prompt(view["guess"])
    table.backdrop()
    table.line(16, 84, RIGHT, 84, thickness=1)
    table.text(58, 44, "mainline", size=14, colour=MUTED)
    table.text(58, 112, "sidelines", size=14, colour=MUTED)
    table.section("The mainline, with rejected cards below it")
    table.pile(58, 205, view["deck_size"], caption="deck")
    _lay_out_cards(table, view)

    wrong = view["wrong_sentences"]
    latest = f", the last {GUESSES_SHOWN} shown" if len(wrong) > GUESSES_SHOWN else ""
    table.section()
    table.panel(CENTRE, 344, WIDTH - 32, 106, title=f"Wrong guesses: {len(wrong)}{latest}")
    for line, sentence in enumerate(wrong[-GUESSES_SHOWN:]):
        table.text(26, 327 + 18 * line, sentence, size=12, align="left", width=WIDTH - 52)
    table.part()
    if view["guess"]:
        label = "Right guess" if view["winners"] else "Guess so far"
        table.text(26, 411, f"{label}: {', '.join(view['guess'])}", size=14, colour=GOLD, align="left")
    if view["rule"]:
        table.text(26, 432, f"Secret: {view['rule']}", size=12, align="left", width=WIDTH - 36)
    return table
