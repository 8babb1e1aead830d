"""Splitting Stacks in words."""

from cardcoop_env.authoring import CARDS, Move, Options, View, card_name, card_names, count, left_of, members, remarks
from cardcoop_env.games.common import cards_drawn, hand_in_words, hands_in_view
from cardcoop_env.games.splitting_stacks import rules
from cardcoop_env.games.splitting_stacks.knowledge import Knowledge
from cardcoop_env.games.splitting_stacks.observation import OTHER_SEATS, PHASES, ROLES, STACKS
from cardcoop_env.games.splitting_stacks.rules import CARD, DRAW, END_TURN, GIVE_TO, STACK

RULES = """\
The team wins the moment every hand is empty, and loses after two full rounds in which nobody drew or played.
A card may go on a stack whose top card is one rank away; the ace lies between the king and the 2. Your role narrows
this. Monochrome: the same colour as the top card. Alternating: the other colour. Upward: one rank higher. Downward:
one rank lower. Playing a jack at once moves every role one seat on; with three players the fourth role waits aside
between the last seat and player_0.
On your turn, first draw any number of cards, then play any number. If you played one, you may then give teammates
one card each, which only the two of you see. No draw or gift may take a hand above the hand limit.
Whenever a stack grows to a multiple of 4 cards it splits into two stacks, both topped by the same card.
To play, name the card, and then the stack if several take it. To give, name the teammate and then the card.
Variants. two_stacks: the game starts with two stacks. late_split: stacks split at multiples of 5. royal_rotation:
queens and kings move the roles too. Where an option changes these rules, the description of the table says how."""

READINGS = {
    "split_opens_other_end": "A split's new stack is topped by the card that the old stack began with.",
    "new_stack_counts_from_one": f"A split's new stack counts as one card. The table holds {rules.MAX_STACKS} stacks.",
    "starter_not_counted": "The card that a stack was started with at the deal does not count toward its splits.",
}

MOVES = (
    *Move.each("play {}", CARDS),
    *Move.each("play on stack {}", STACKS),
    Move("draw"),
    Move("end turn"),
    *Move.each("give to {}", OTHER_SEATS),
)


def name_move(game: Knowledge, action: int) -> str | None:
    if game.phase == rules.PLACING:
        return f"play {card_name(game.shown)} on stack {action - STACK + 1}"
    if game.phase == rules.CHOOSING_GIFT:
        return f"give {card_name(action - CARD)} to player_{game.receiver}"
    if action >= GIVE_TO:
        return f"give to player_{left_of(game, game.seat, action - GIVE_TO + 1)}"
    if action < STACK and count(stacks := rules.stacks_taking(game, action - CARD)) == 1:
        return f"play {card_name(action - CARD)} on stack {next(members(stacks)) + 1}"
    return None


def _last_move(game: Knowledge) -> str | None:
    action = game.last_action
    if game.last_seat < 0:
        return None
    if action in (DRAW, END_TURN):
        done = "drew a card" if action == DRAW else "ended the turn"
    elif action >= GIVE_TO:
        done = f"is choosing a card for player_{game.receiver}"
    elif action >= STACK:
        done = f"played {card_name(game.top[action - STACK])} on stack {action - STACK + 1}"
    elif game.phase == rules.PLACING:
        done = f"is choosing a stack for {card_name(game.shown)}"
    else:
        done = f"gave a card to player_{game.receiver}"
    return f"player_{game.last_seat} {done}"


def _changed_rules(game: Knowledge, options: Options) -> View:
    """Keys that a game with the default rules does not have."""
    keys = {
        "readings": [name for name in READINGS if options[name]],
        "other_ends": [card_name(game.other_end[stack]) for stack in range(game.stacks) if game.split_opens_other_end],
        "reserve_size": count(game.deck) - int(game.draws_left),
    }
    return {key: value for key, value in keys.items() if value}


def _end_reason(game: Knowledge) -> str | None:
    return {
        rules.HANDS_EMPTY: f"player_{game.last_seat} played the last card in anybody's hand",
        rules.STUCK: "two full rounds went by in which nobody drew or played",
    }.get(game.outcome)


def view(game: Knowledge, seat: int | None, options: Options) -> View:
    seats = range(game.players)
    return {
        **hands_in_view(game, game.hands, seat, game.open_hands),
        "hand_limit": int(game.hand_limit),
        "given": [[] if seat is None else card_names(game.given[seat] & game.hands[other]) for other in seats],
        "roles": [ROLES.labels[game.role[other]] for other in seats],
        "waiting_role": ROLES.labels[game.role[3]] if game.players == 3 else None,
        "stacks": [
            {"top": card_name(game.top[stack]), "until_split": int(game.until_split[stack])}
            for stack in range(game.stacks)
        ],
        "played": card_names(game.played),
        "deck_size": int(game.draws_left),
        "phase": PHASES.labels[game.phase],
        "shown": card_name(game.shown),
        "receiver": int(game.receiver) if game.phase == rules.CHOOSING_GIFT else None,
        "served": list(members(game.served)),
        "idle_turns": int(game.idle_turns),
        "busy": bool(game.busy),
        "turns": int(game.turns),
        "last_move": _last_move(game),
        "last_stack": int(game.last_action - STACK) if STACK <= game.last_action < DRAW else None,
        **_changed_rules(game, options),
        **remarks(
            mid_move="choosing" if game.phase in (rules.PLACING, rules.CHOOSING_GIFT) else None,
            end_reason=_end_reason(game),
        ),
    }


def consequences(before: View, after: View) -> list[str]:
    if before["phase"] == "choosing a gift":
        return _gift(before, after)
    lines = cards_drawn(before, after)
    if len(after["stacks"]) > len(before["stacks"]):
        lines.append(f"Stack {after['last_stack'] + 1} split, and stack {len(after['stacks'])} is new.")
    if after["roles"] != before["roles"]:
        roles = (f"player_{seat} is {role.capitalize()}" for seat, role in enumerate(after["roles"]))
        lines.append(f"The roles moved on: {', '.join(roles)}.")
    return lines


def _gift(before: View, after: View) -> list[str]:
    """The card is named to those who can see one of the two hands."""
    receiver = before["receiver"]
    for seat in receiver, before["to_move"]:
        if after["hands"][seat] is not None:
            (card,) = set(before["hands"][seat]) ^ set(after["hands"][seat])
            return [f"You were given {card}." if after["seat"] == receiver else f"The card was {card}."]
    return []


def describe(view: View) -> str:
    lines = [
        f"Stack {number}: {stack['top']} on top, splits in {stack['until_split']}"
        for number, stack in enumerate(view["stacks"], 1)
    ]
    for index, card in enumerate(view.get("other_ends", ())):
        lines[index] += f", began with {card}"
    for seat, hand in enumerate(view["hands"]):
        known = f", with {' '.join(view['given'][seat])} from you" if hand is None and view["given"][seat] else ""
        lines.append(f"player_{seat} ({view['roles'][seat]}): {hand_in_words(view, seat)}{known}")
    if view["waiting_role"]:
        lines.append(f"Waiting role: {view['waiting_role']}")
    lines.append(f"Played: {' '.join(view['played'])}")
    lines.append(f"Deck: {view['deck_size']} cards. Hand limit: {view['hand_limit']}. Phase: {view['phase']}.")
    lines.append(f"Turns with no draw or play: {view['idle_turns']} of {2 * view['players']}.")
    if "reserve_size" in view:
        lines.append(f"Reserve: {view['reserve_size']} more cards, which may never be drawn.")
    lines += [READINGS[name] for name in view.get("readings", ())]
    return "\n".join(lines)
