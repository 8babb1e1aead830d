"""The Portraits table."""

from cardcoop_env.authoring import Scene, Target, View, scene_for
from cardcoop_env.games.portraits.observation import LINE
from cardcoop_env.games.portraits.rules import MAX_EXCHANGES
from cardcoop_env.games.portraits.words import private_limit
from cardcoop_env.present.scene import CENTRE, GOLD, prompt_for, spread

ROW_HEIGHT = 146
PANEL_WIDTH = 456
LEFT, RIGHT = CENTRE - 234, CENTRE + 234
OFFERS = {**dict.fromkeys(("take", "buy", "swap", "exchange"), "choose a card to take"), "pass": "pass"}


def _row(
    table: Scene, view: View, x: float, row: int, title: str, cards: list[str], step: float = 74, own: bool = False
) -> None:
    """A panel of cards. Those that the last move named are highlighted, and those that it drew are labelled."""
    y = ROW_HEIGHT * (row + 0.5) + 4
    table.backdrop()
    table.panel(x, y, PANEL_WIDTH, ROW_HEIGHT - 10, title=title)
    table.section(title)
    for index, (name, place) in enumerate(zip(cards, spread(len(cards), step, x), strict=True)):
        marked = name in (view["last_taken"], *view["last_given"])
        table.card(place, y + 13, name, highlight=marked, target=Target("your asset", LINE[index]) if own else None)
        if name in view["last_drawn"]:
            table.badge(place, y + 56, "new")


def scene(view: View) -> Scene:
    players = view["players"]
    status = f"{view['idle_turns']} of {2 * players} idle turns"
    if players > 1 and "costly_swaps" not in view["variants"]:
        status += f", {view['exchanges']} of {MAX_EXCHANGES} exchanges"
    table = scene_for(view, height=ROW_HEIGHT * (2 + (players + 1) // 2) + 8, status=status)

    wanted = view["wanted"]
    table.prompt = f"Choose the assets to give up for {wanted}." if wanted else prompt_for(view, OFFERS)

    _row(table, view, LEFT, 0, "Public market", view["public_market"])
    private = view["private_market"]
    _row(table, view, RIGHT, 0, f"Private market: {len(private)} of {private_limit(view)}", private)
    _row(table, view, RIGHT, 1, f"Vault: {len(view['vault'])} of 12", view["vault"], step=33)

    y = ROW_HEIGHT * 1.5
    table.section()
    table.pile(64, y, len(view["draw_pile"]), caption="draw pile")
    table.pile(160, y, len(view["discards"]), caption="discards")
    paid = [name for name in view["last_given"] if not any(name in line for line in view["lines"])]
    if paid:
        table.fan(345, y, paid, 240, highlight=range(len(paid)))
        table.text(345, y + 61, "just paid", size=14, colour=GOLD)

    for seat, line in enumerate(view["lines"]):
        alone = seat == players - 1 and seat % 2 == 0
        x = CENTRE if alone else (LEFT, RIGHT)[seat % 2]
        _row(table, view, x, 2 + seat // 2, f"Line of player_{seat}", line, own=seat == view["seat"])
    return table
