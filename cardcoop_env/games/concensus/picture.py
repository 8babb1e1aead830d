"""The Concensus table."""

from cardcoop_env.authoring import RANK_NAMES, Scene, View, scene_for
from cardcoop_env.games.common import counted
from cardcoop_env.games.concensus.words import cannot_be_won
from cardcoop_env.present.scene import BLACK, CENTRE, GOLD, GREEN, MUTED, RED, SEAT_COLOURS, spread

TRICK_X, TRICK_Y, LAST_TRICK_Y = 555, 100, 222
ACES_HIGH = RANK_NAMES[1:] + RANK_NAMES[0]


def scene(view: View) -> Scene:
    status = f"Deal {view['deals'] + 1} of {view['max_deals']}, hands of {view['deal_size']}, "
    status += f"bidding with {view['unbid']} unclaimed" if view["unbid"] else f"{view['tricks_left']} to play"
    hands = [hand and sorted(hand, key=lambda card: (card[1], ACES_HIGH.index(card[0]))) for hand in view["hands"]]
    notes = [_note(view, seat) for seat in range(view["players"])]
    table = scene_for({**view, "hands": hands}, height=296, status=status, notes=notes)
    if view["last_deal"]:  # it comes first, so that a phone shows it at the top
        table.text(CENTRE, 276, _standing(view), size=14, colour=GOLD)
        table.section()
    table.card(70, TRICK_Y, view["upcard"], caption="trump")
    if view["lives"] is not None:
        table.text(70, 28, f"Lives: {view['lives']}", bold=True)
    columns = spread(view["players"], 108, TRICK_X)
    for seat, x in enumerate(columns):
        _draw_seat(table, view, seat, x)
    if view["last_taker"] is not None:
        _draw_last_trick(table, view, columns)
    table.prompt = "Bid the number of tricks that you will take." if view["unbid"] else "Choose a card to play."
    return table


def _standing(view: View) -> str:
    """How the last deal went, which stays on the table throughout the next."""
    result, left = f"Deal {view['deals']} was {view['last_deal']}.", view["max_deals"] - view["deals"]
    if view["outcome"]:
        return result
    needs = f"it needs {counted(view['deal_size'], 'exact deal')}, and has {counted(left, 'deal')} left."
    return f"{result} The team can {'no longer' if cannot_be_won(view) else 'still'} win: {needs}"


def _note(view: View, seat: int) -> str:
    voids = " ".join(suit[0].upper() for suit in view["voids"][seat])
    return ", ".join(filter(None, ["dealer" if seat == view["dealer"] else "", voids and f"void in {voids}"]))


def _draw_seat(table: Scene, view: View, seat: int, x: float) -> None:
    card, bid, taken = view["trick"][seat], view["bids"][seat], view["tricks"][seat]
    moved = seat == view["last_seat"]
    just_bid = moved and " bid " in view["last_move"]
    table.part()
    table.badge(x, 28, f"player_{seat}", colour=SEAT_COLOURS[seat])
    if card:
        table.card(x, TRICK_Y, card, highlight=moved, badge="best" if seat == view["winning_seat"] else "")
    else:
        table.slot(x, TRICK_Y, highlight=just_bid)
    if bid is not None:
        table.badge(x, 165, f"{taken} of {bid}", colour=BLACK if taken < bid else GREEN if taken == bid else RED)


def _draw_last_trick(table: Scene, view: View, columns: list[float]) -> None:
    table.backdrop()
    table.text(70, LAST_TRICK_Y, "last trick", size=14, colour=MUTED)
    table.section("Last trick")
    for seat, x in enumerate(columns):
        ended_it = seat == view["last_seat"] and not view["trick"][seat] and " bid " not in view["last_move"]
        badge = "won" if seat == view["last_taker"] else ""
        table.part()
        table.card(x, LAST_TRICK_Y, view["last_trick"][seat], scale=0.6, highlight=ended_it, badge=badge)
