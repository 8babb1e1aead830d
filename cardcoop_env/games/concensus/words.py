"""Concensus in words."""

from cardcoop_env.authoring import (
    CARDS,
    PLAYING,
    SUIT_NAMES,
    Axis,
    Move,
    Options,
    View,
    card_name,
    card_names,
    has,
    remarks,
)
from cardcoop_env.games.common import counted, hand_in_words, hands_in_view
from cardcoop_env.games.concensus import rules
from cardcoop_env.games.concensus.knowledge import Knowledge, void_of
from cardcoop_env.games.concensus.rules import BID, CARD, NO_SUIT, NOBODY

RULES = """\
The team plays a series of deals, and tries to make every player take exactly as many tricks as they bid.
In each deal one card is turned up, and its suit is trump. From the dealer's left, each player bids a number of tricks,
at most as many as are still unclaimed. The dealer gets the rest, so the bids add up to the number of tricks.
The dealer's left leads. You must follow the suit led if you can, and may play any card if you cannot. The highest
trump takes the trick, or else the highest card of the suit led; aces are high. Whoever takes a trick leads the next.
A deal is missed, and ends at once, when anybody takes more tricks than they bid. It is then dealt again at the same
size. After an exact deal everybody gets one card fewer. The deal moves left each time.
The team wins by making the one-card deal, and loses when it has used up its deals.
Variant. lives: the team starts with 5 lives, gains one for an exact deal, loses one for a missed deal, and also loses
the game when it has none left."""

MOVES = (
    *Move.each("play {}", CARDS),
    *Move.each("bid {}", Axis("bid", [str(bid) for bid in range(rules.MAX_HAND + 1)])),
)
RESULTS = {rules.EXACT: "exact", rules.MISSED: "missed"}


def _last_move(game: Knowledge) -> str | None:
    if game.last_seat == NOBODY:
        return None
    if game.last_action >= BID:
        return f"player_{game.last_seat} bid {game.last_action - BID}"
    move = f"player_{game.last_seat} played {card_name(game.last_action - CARD)}"
    if game.led_suit == NO_SUIT:
        move += f"; player_{game.last_taker} took the trick"
    if game.unbid or game.outcome > PLAYING:
        move += f"; the deal was {RESULTS[game.last_deal]}"
    return move


def _unless(absent: int, number: int) -> int | None:
    return None if number == absent else int(number)


def _miss(game: Knowledge) -> str | None:
    """A deal ends at the trick that puts somebody over, so it is the taker who missed."""
    just_ended = game.last_seat != NOBODY and game.last_action < BID and (game.unbid or game.outcome > PLAYING)
    if just_ended and game.last_deal == rules.MISSED:
        return f"player_{game.last_taker} missed, taking more tricks than they bid"
    return None


def _end_reason(game: Knowledge) -> str | None:
    short = game.deal_size
    return {
        rules.ALL_EXACT: "every bid was exact in the one-card deal",
        rules.OUT_OF_DEALS: f"it has used all its deals, and is {short} short of the exact ones that it needed",
        rules.OUT_OF_LIVES: f"player_{game.last_taker}'s miss cost its last life",
    }.get(game.outcome)


def view(game: Knowledge, seat: int | None, options: Options) -> View:
    seats = range(game.players)
    return {
        **hands_in_view(game, game.hands, seat, game.open_hands),
        "phase": "bidding" if game.unbid else "playing",
        "dealer": int(game.dealer),
        "upcard": card_name(game.upcard),
        "trump": SUIT_NAMES[game.trump],
        "bids": [_unless(rules.NO_BID, game.bids[other]) for other in seats],
        "unbid": int(game.unbid),
        "tricks": [int(game.tricks[other]) for other in seats],
        "tricks_left": int(game.tricks_left),
        "leader": int(game.leader),
        "trick": [card_name(game.trick[other]) for other in seats],
        "led_suit": None if game.led_suit == NO_SUIT else SUIT_NAMES[game.led_suit],
        "winning_seat": _unless(NOBODY, game.winning_seat),
        "played": card_names(game.played),
        "voids": [
            [name for suit, name in enumerate(SUIT_NAMES) if has(game.voids, void_of(other, suit))] for other in seats
        ],
        "deal_size": int(game.deal_size),
        "deals": int(game.deals),
        "max_deals": int(game.max_deals),
        "lives": int(game.lives_left) if game.lives else None,
        "last_trick": [card_name(game.last_trick[other]) for other in seats],
        "last_taker": _unless(NOBODY, game.last_taker),
        "last_deal": RESULTS.get(game.last_deal),
        "last_seat": _unless(NOBODY, game.last_seat),
        "last_move": _last_move(game),
        **remarks(aftermath=_miss(game), end_reason=_end_reason(game)),
    }


def cannot_be_won(view: View) -> bool:
    return view["outcome"] is None and view["deal_size"] > view["max_deals"] - view["deals"]


def consequences(before: View, after: View) -> list[str]:
    if after["deals"] > before["deals"]:
        return _end_of_deal(before, after)
    seats = [seat for seat, bid in enumerate(before["bids"]) if bid is None and seat != before["to_move"]]
    forced = [
        f"player_{seat}{', the dealer,' * (seat == after['dealer'])} had to bid {after['bids'][seat]}"
        for seat in seats
        if after["bids"][seat] is not None
    ]
    return [f"{'; '.join(forced)}."] if forced else []


def _end_of_deal(before: View, after: View) -> list[str]:
    """The next deal has begun by now, so the tricks are counted from the view before."""
    taken = [tricks + (seat == after["last_taker"]) for seat, tricks in enumerate(before["tricks"])]
    tally = ", ".join(f"player_{seat} took {taken[seat]} of {bid}" for seat, bid in enumerate(before["bids"]))
    lines = [f"Deal {after['deals']} was {after['last_deal']}: {tally}."]
    if after["lives"] is not None:
        lines.append(f"Lives: {after['lives']}.")
    if cannot_be_won(after) and not cannot_be_won(before):
        needed, left = counted(after["deal_size"], "exact deal"), after["max_deals"] - after["deals"]
        lines.append(f"The team can no longer win: it needs {needed}, and has {counted(left, 'deal')} left.")
    return lines


def _trick_text(cards: list[str | None], first: int = 0) -> str:
    seats = [*range(first, len(cards)), *range(first)]
    return ", ".join(f"{cards[seat]} from player_{seat}" for seat in seats if cards[seat])


def describe(view: View) -> str:
    lives = "" if view["lives"] is None else f" Lives: {view['lives']}."
    lines = [
        f"Deals finished: {view['deals']} of {view['max_deals']}. Exact deals to go: {view['deal_size']}.{lives}",
        f"Trump: {view['trump']} ({view['upcard']} turned up). Dealer: player_{view['dealer']}.",
    ]
    for seat in range(view["players"]):
        bid = "no bid yet" if view["bids"][seat] is None else f"bid {view['bids'][seat]}, took {view['tricks'][seat]}"
        voids = f"; shown void in {', '.join(view['voids'][seat])}" if view["voids"][seat] else ""
        lines.append(f"player_{seat} ({bid}): {hand_in_words(view, seat)}{voids}")
    if view["played"]:
        lines.append(f"Played in this deal: {' '.join(view['played'])}")
    if view["last_taker"] is not None:
        lines.append(f"Last trick: {_trick_text(view['last_trick'])}; taken by player_{view['last_taker']}")
    if view["unbid"]:
        lines.append(f"Bidding. Tricks unclaimed: {view['unbid']}. player_{view['leader']} will lead.")
    elif view["led_suit"]:
        trick = _trick_text(view["trick"], view["leader"])
        lines.append(f"This trick: {trick}; player_{view['winning_seat']} is winning it")
    return "\n".join(lines)
