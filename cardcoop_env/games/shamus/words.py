"""Shamus in words."""

from cardcoop_env.authoring import (
    ACES,
    CARD_NAMES,
    CARDS,
    PLAYING,
    SUIT_NAMES,
    Move,
    Options,
    Row,
    View,
    card_name,
    card_names,
    count,
    lowest,
    members,
    rank_of,
    remarks,
)
from cardcoop_env.games.common import cards_drawn, hand_in_words, hands_in_view
from cardcoop_env.games.shamus import rules
from cardcoop_env.games.shamus.knowledge import Knowledge, pair_of
from cardcoop_env.games.shamus.melds import laid_in_run, laid_in_set
from cardcoop_env.games.shamus.observation import PHASES
from cardcoop_env.games.shamus.rules import CARD, DRAW, PASS, RUN, SET

RULES = """\
Even seats play Uno and odd seats play Rummy, on one discard pile. The team loses when the last of the Circle's ten
cards is discarded. Before that it must reach one of two goals. Senior: every Uno hand is empty and 50 points are melded
(100 with four players). Senior is gone for good once an Uno hand holds more cards than the Circle, which is checked
after each Circle card and each penalty. Junior: 100 points are melded (200 with four) and a discard leaves every
Rummy hand empty.
Uno turn: play one card of the top discard's suit or rank, or draw one card and then play that card or pass. With an
empty stock you may pass instead of drawing. An empty hand does nothing. Then a Circle card goes on the pile; with four
players, only after player_2's turn. If an Uno turn starts on a 2 or a 4, the player draws that many cards and loses
the turn, and the Circle is left alone; this does not apply if their hand or the stock is empty.
Rummy turn: draw from the stock, or take the top discard, or take a deeper discard with all above it and meld the
deepest at once. Then lay any sets (one rank) and runs (one suit, in order, ace low) and add to any on the table, always
keeping a card. Then discard one. A meld is laid as three cards, and grows by adding to it. Melded cards score their
number, face cards 10, and an ace 15 in a set or 1 in a run. Cards in hand cost nothing. The stock is never rebuilt.
Variant. senior_only: only Senior counts, and the game is lost once it is gone.
Option, which the position names if it is in use. circle_turns: the Circle lasts that many turns in place of ten. At
first no card falls, or two fall at a time, until it has one card for each turn that is left."""

ROLES = ("uno", "rummy")
MOVES = (
    *Move.each("play {}", CARDS),
    *Move.each("run {}", CARDS),
    *Move.each("set {}", CARDS),
    Move("draw"),
    Move("pass"),
)


def _listed(cards: int) -> str:
    return " ".join(card_names(cards))


def name_move(game: Knowledge, action: int) -> str | None:
    if action >= DRAW:
        return None
    if action >= RUN:
        kind = "set" if action >= SET else "run"
        laid = (
            laid_in_set(action - SET, game.sets) if action >= SET else laid_in_run(action - RUN, game.runs, game.owed)
        )
        return f"lay {_listed(laid)}" if count(laid) == 3 else f"add {_listed(laid)} to a {kind}"
    verb = {rules.RUMMY_DRAW: "take", rules.RUMMY_MELD: "discard"}.get(game.phase, "play")
    return f"{verb} {card_name(action - CARD)}"


def _what_was_done(game: Knowledge) -> str:
    action, cards = game.last_action, game.last_cards
    if action in (DRAW, PASS):
        return "drew a card" if action == DRAW else "passed"
    if action >= RUN:
        return f"melded {_listed(cards)} in a {'set' if action >= SET else 'run'}"
    if game.last_phase == rules.RUMMY_DRAW:
        return (
            f"took {count(cards)} cards, down to {card_name(action - CARD)}" if game.owed else f"took {_listed(cards)}"
        )
    return f"{'discarded' if game.last_phase == rules.RUMMY_MELD else 'played'} {_listed(cards)}"


def _dropped(game: Knowledge) -> list[str]:
    size = count(game.discards)
    return [CARD_NAMES[game.pile[place]] for place in range(size - game.dropped, size)]


def _last_move(game: Knowledge) -> str | None:
    events = [f"player_{game.last_seat} {_what_was_done(game)}"] if game.last_seat >= 0 else []
    if game.penalty:
        events.append(f"player_{(game.last_seat + 1) % game.players} drew {game.penalty} and lost the turn")
    if game.dropped:
        events.append(f"{' and '.join(_dropped(game))} fell from the Circle")
    return "; ".join(events) or None


def _runs(cards: int) -> list[list[str]]:
    runs: list[list[str]] = []
    for card in members(cards):
        if rank_of(card) == 0 or not cards >> (card - 1) & 1:
            runs.append([])
        runs[-1].append(CARD_NAMES[card])
    return runs


def _by_suit(counts: Row, seat: int) -> list[int] | None:
    return None if rules.plays_rummy(seat) else [int(counts[pair_of(seat), suit]) for suit in range(4)]


def _end_reason(game: Knowledge) -> str | None:
    if game.outcome == rules.SENIOR_GONE:
        seat = max(range(0, game.players, 2), key=lambda other: count(game.hands[other]))
        return f"player_{seat} holds more cards than the Circle, so Senior is gone"
    return {
        rules.SENIOR: f"it reached Senior, with {game.points} points melded and every Uno hand empty",
        rules.JUNIOR: f"it reached Junior, with {game.points} points melded and every Rummy hand empty",
        rules.CIRCLE_OUT: f"the Circle's last card fell before a goal was reached, with {game.points} points melded",
    }.get(game.outcome)


def view(game: Knowledge, seat: int | None, options: Options) -> View:
    seats = range(game.players)
    return {
        "roles": [ROLES[rules.plays_rummy(other)] for other in seats],
        **hands_in_view(game, game.hands, seat, game.open_hands),
        "taken": [card_names(game.hands[other] & game.taken) for other in seats],
        "pile": [card_name(game.pile[place]) for place in range(count(game.discards))],
        "runs": _runs(game.runs),
        "sets": [card_names(game.sets & ACES << rank) for rank in range(13) if game.sets & ACES << rank],
        "points": int(game.points),
        "senior_points": rules.SENIOR_POINTS_A_SEAT * len(seats),
        "junior_points": None if game.senior_only else rules.JUNIOR_POINTS_A_SEAT * len(seats),
        "senior_gone": bool(game.senior_gone),
        "stock_size": count(game.stock),
        "circle_size": count(game.circle),
        "circle": card_names(game.circle) if seat is None else None,
        "phase": PHASES.labels[game.phase] if game.outcome == PLAYING else None,
        "drawn": card_name(game.drawn) if game.open_hands or seat in (None, game.seat) else None,
        "owed": card_name(lowest(game.owed)) if game.owed else None,
        "suits_played": [_by_suit(game.suits_played, other) for other in seats],
        "suits_drawn_on": [_by_suit(game.suits_drawn_on, other) for other in seats],
        "last_move": _last_move(game),
        "last_cards": card_names(game.last_cards) + _dropped(game),
        **({"turns_left": int(game.turns_left)} if game.circle_turns != rules.CIRCLE_SIZE else {}),
        **remarks(end_reason=_end_reason(game)),
    }


def consequences(before: View, after: View) -> list[str]:
    lines = cards_drawn(before, after) if after["stock_size"] < before["stock_size"] else []
    if after["senior_gone"] and not before["senior_gone"]:
        lines.append("Senior is gone, since an Uno hand holds more cards than the Circle.")
    return lines


def goals(view: View) -> list[str]:
    """Each goal and its state, in a line."""
    senior = "gone" if view["senior_gone"] else f"{view['senior_points']} points and no Uno cards"
    junior = f"{view['junior_points']} points and no Rummy cards" if view["junior_points"] else "does not count"
    return [f"Senior: {senior}", f"Junior: {junior}"]


def _describe_seat(view: View, seat: int) -> str:
    parts = [hand_in_words(view, seat)]
    if view["taken"][seat]:
        parts.append(f"all know of {' '.join(view['taken'][seat])}")
    for key, verb in ("suits_played", "has played"), ("suits_drawn_on", "has drawn on"):
        if any(counts := view[key][seat] or []):
            tally = (f"{suit} x{times}" for suit, times in zip(SUIT_NAMES, counts, strict=True) if times)
            parts.append(f"{verb} {', '.join(tally)}")
    return f"player_{seat} ({view['roles'][seat]}): {'; '.join(parts)}"


def describe(view: View) -> str:
    lines = [_describe_seat(view, seat) for seat in range(view["players"])]
    lines.append(f"Discard pile, top last: {' '.join(view['pile']) or 'empty'}")
    lines.append(f"Melds: {', '.join(' '.join(meld) for meld in view['runs'] + view['sets']) or 'none'}")
    lines.append(f"Points: {view['points']}. {'. '.join(goals(view))}.")
    circle = f" ({' '.join(view['circle'])})" if view["circle"] else ""
    lines.append(f"Cards in the Circle: {view['circle_size']}{circle}. In the stock: {view['stock_size']}.")
    if "turns_left" in view:
        lines.append(f"circle_turns: turns left before the Circle is gone: {view['turns_left']}.")
    if view["phase"]:
        card = view["drawn"] or view["owed"]
        lines.append(f"Phase: {view['phase']}{f', {card}' if card else ''}.")
    return "\n".join(lines)
