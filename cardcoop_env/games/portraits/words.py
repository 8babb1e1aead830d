"""Portraits in words."""

from cardcoop_env.authoring import CARDS, Move, Options, View, card_name, card_names, count, lowest, members, remarks
from cardcoop_env.games.portraits import rules
from cardcoop_env.games.portraits.observation import LINE
from cardcoop_env.games.portraits.payments import cards_at
from cardcoop_env.games.portraits.rules import BY_PLACES, GIVE_UP, PASS, TAKE, Portraits

RULES = """\
Jacks, queens and kings are portraits, and all other cards are assets. The team wins once all twelve portraits are in
its vault. Each player has a face-up line of five assets, and the public market has five cards of any kind.
On your turn make one market transaction. Either buy a card: discard one or more of your assets, all of that card's
suit and together worth strictly more than it. Or swap: discard one asset and take one of the same rank from the public
market. Numbers are worth their number, J 11, Q 12 and K 13; an ace pays as 11 and is bought as 1. Assets go to your
line and portraits to the vault. You may pass only if you can make no market transaction.
The public market is then refilled, and then your line. A portrait drawn for your line goes to the private market,
where anybody may buy it. The team loses if one is drawn while the private market holds five. An empty draw pile is
rebuilt from the discards. The team also loses after two full rounds with no market transaction: the market is frozen.
Before your transaction you may, up to five times, exchange an asset for one of the same rank in a teammate's line.
To move, name the card to take, and then, if there is a choice, what you give up for it.
Variants. any_suit: assets, but not portraits, may be bought with any mix of suits. costly_swaps: an exchange with a
teammate takes your whole turn, and is still no market transaction.
Options. private_limit: the private market holds fewer than five, as many as is shown beside it. set_up_can_lose: if
the deal itself overflows the private market, the first player can only pass, and the team has lost."""


def _giving_up(places: int) -> Move:
    given = [LINE[place] for place in members(places)]
    return Move("give up places " + "".join(place.label for place in given), "give up", *given, ordered=False)


MOVES = (*Move.each("take {}", CARDS), *(_giving_up(way + 1) for way in range(rules.PAYMENTS)), Move("pass"))
_NAMES = {
    rules.BOUGHT: "buy {taken} with {given}",
    rules.SWAPPED: "swap {given} for {taken}",
    rules.EXCHANGED: "exchange {given} for {taken} with player_{teammate}",
}
_LAST_MOVES = {
    rules.PASSED: "passed",
    rules.CHOSE: "is choosing what to give up for {taken}",
    rules.BOUGHT: "bought {taken} with {given}",
    rules.SWAPPED: "swapped {given} for {taken}",
    rules.EXCHANGED: "exchanged {given} for {taken} with player_{teammate}",
}


def _listed(names: list[str]) -> str:
    return " ".join(names) or "none"


def name_move(game: Portraits, action: int) -> str | None:
    if action == PASS:
        return None
    card, places = game.wanted, action - BY_PLACES
    if action < GIVE_UP:
        card = action - TAKE
        if count(ways := rules.ways_to_get(game, card)) > 1:
            return None
        places = lowest(ways)
    payment = cards_at(game.lines[game.seat], places)
    return _NAMES[rules.kind_of(game, card, payment)].format(
        taken=card_name(card), given=_listed(card_names(payment)), teammate=rules.holder_of(game, card)
    )


def _last_move(game: Portraits) -> str | None:
    if game.last_seat < 0:
        return None
    teammate = rules.holder_of(game, lowest(game.last_given)) if game.last_kind == rules.EXCHANGED else None
    done = _LAST_MOVES[game.last_kind].format(
        taken=card_name(game.last_taken), given=_listed(card_names(game.last_given)), teammate=teammate
    )
    return f"player_{game.last_seat} {done}"


def _end_reason(game: Portraits) -> str | None:
    if game.outcome == rules.OVERFLOW:
        line = "in the deal" if game.last_kind == rules.PASSED else f"for player_{game.last_seat}'s line"
        return f"a portrait was drawn {line}, and the private market had no room for it"
    return {
        rules.ALL_PORTRAITS: "all twelve portraits are in the vault",
        rules.FROZEN: "two full rounds went by with no market transaction",
    }.get(game.outcome)


def view(game: Portraits, seat: int | None, options: Options) -> View:
    limit = {} if game.private_limit == rules.MARKET_SIZE else {"private_limit": int(game.private_limit)}
    return {
        **limit,
        "lines": [card_names(game.lines[other]) for other in range(game.players)],
        "public_market": card_names(game.public),
        "private_market": card_names(game.private),
        "vault": card_names(game.vault),
        "draw_pile": card_names(game.draw_pile),
        "discards": card_names(game.discards),
        "wanted": card_name(game.wanted),
        "exchanges": int(game.exchanges),
        "idle_turns": int(game.idle_turns),
        "turns": int(game.turns),
        "last_move": _last_move(game),
        "last_taken": card_name(game.last_taken),
        "last_given": card_names(game.last_given),
        "last_drawn": card_names(game.last_drawn),
        **remarks(mid_move="choosing" if game.last_kind == rules.CHOSE else None, end_reason=_end_reason(game)),
    }


def consequences(before: View, after: View) -> list[str]:
    arrived = [card for card in after["private_market"] if card not in before["private_market"]]
    held = f"{len(after['private_market'])} of {private_limit(after)}"
    return [f"{' and '.join(arrived)} went to the private market, which holds {held}."] if arrived else []


def private_limit(view: View) -> int:
    return int(view.get("private_limit", rules.MARKET_SIZE))


def describe(view: View) -> str:
    private = view["private_market"]
    return "\n".join(
        [
            f"Public market: {_listed(view['public_market'])}",
            f"Private market ({len(private)} of {private_limit(view)}): {_listed(private)}",
            f"Vault ({len(view['vault'])} of 12): {_listed(view['vault'])}",
            *(f"Line of player_{seat}: {_listed(line)}" for seat, line in enumerate(view["lines"])),
            f"Draw pile, in unknown order: {_listed(view['draw_pile'])}",
            f"Discards: {_listed(view['discards'])}",
            f"Exchanges this turn: {view['exchanges']} of {rules.MAX_EXCHANGES}. "
            f"Turns with no market transaction: {view['idle_turns']} of {2 * view['players']}.",
        ]
    )
