"""Card Combat in words."""

from cardcoop_env.authoring import (
    CARD_NAMES,
    CARDS_AND_JOKERS,
    FACES,
    JOKER,
    NO_CARD,
    Move,
    Options,
    View,
    card_name,
    card_names,
    count,
    has,
    is_red,
    lowest,
    members,
    remarks,
)
from cardcoop_env.games.card_combat import rules
from cardcoop_env.games.card_combat.knowledge import Knowledge, held_by_others, known_to_be_held
from cardcoop_env.games.card_combat.observation import BY_CHARACTER
from cardcoop_env.games.card_combat.rules import CARD, CHARACTERS, NO_TARGET, PASS, TARGET, card_of
from cardcoop_env.games.common import cards_drawn, hands_in_view

RULES = """\
Face cards are characters with 11 hit points, and each player starts with two in play. A player with no character in
play is out at once, and the last player left wins.
Your turn begins with a draw, and then you do one thing with any card in your hand. Attack: put a number card (an ace
is 1) on an opponent's character of the other colour, for that much damage. At 0 hit points it falls and its cards are
discarded. Buff: put a number card on your own damaged character of the same colour, healing that much, to 11 at most.
Reinforce: put a character from your hand into play. Or pass.
To play, name the card, and then the character if several can take it.
An empty draw pile is rebuilt from the discards. With both empty there is no draw, and two full rounds with no draw and
no play end the game with no winner.
Variants. joker_revive: a joker brings back one of your fallen characters with 11 hit points, and leaves the game.
suited_buffs: a buff must match the suit. overheal: a buff of matching suit may go on an undamaged character and above
11, until the owner's next turn starts. teams: seats 0 and 2 play against 1 and 3; partners may buff and revive each
other's characters, may not attack them, and win together. A player who is out stays out.
Where an option changes these rules, the description of the table says how."""

CHARACTER_NAMES = tuple(CARD_NAMES[card_of(character)] for character in range(CHARACTERS))
MOVES = (*Move.each("play {}", CARDS_AND_JOKERS), *Move.each("target {}", BY_CHARACTER), Move("pass"))


def _play_in_words(card: int, character: int, verbs: tuple[str, str, str]) -> str:
    attack, buff, revive = verbs
    verb = revive if card >= JOKER else buff if is_red(card) == is_red(card_of(character)) else attack
    return f"{verb} {CHARACTER_NAMES[character]} with {card_name(card)}"


def name_move(game: Knowledge, action: int) -> str | None:
    verbs = "attack", "buff", "revive"
    if action == PASS:
        return None
    if action >= TARGET:
        return _play_in_words(game.last_card, action - TARGET, verbs)
    card = action - CARD
    if has(FACES, card):
        return f"reinforce with {card_name(card)}"
    targets = rules.targets_of(game, card)
    return _play_in_words(card, lowest(targets), verbs) if count(targets) == 1 else None


def _last_move(game: Knowledge) -> str | None:
    if game.last_seat < 0:
        return None
    if game.last_card == NO_CARD:
        done = "passed"
    elif game.aiming:
        done = f"is choosing a target for {card_name(game.last_card)}"
    elif game.last_target == NO_TARGET:
        done = f"reinforced with {card_name(game.last_card)}"
    else:
        done = _play_in_words(game.last_card, game.last_target, ("attacked", "buffed", "revived"))
        done += "" if game.health[game.last_target] else ", and it fell"
    return f"player_{game.last_seat} {done}"


def _lots(game: Knowledge, seat: int) -> list[View]:
    seats = range(game.players)
    unseen = game.deck | held_by_others(game, seat)
    return [
        {
            "cards": card_names(unseen & game.lots[number]),
            "held": [count(unseen & game.lots[number] & game.hands[other]) for other in seats],
        }
        for number in range(game.rebuilds + 1)
        if unseen & game.lots[number]
    ]


def _character(game: Knowledge, character: int) -> View:
    cards = card_names(game.cards_on[character])
    return {"card": CHARACTER_NAMES[character], "health": int(game.health[character]), "cards": cards}


def _knockout(game: Knowledge) -> str | None:
    if game.aiming or game.last_target == NO_TARGET:
        return None
    owner = rules.owner_of(game, game.last_target)
    return None if game.in_play[owner] else f"player_{owner} is out"


_END_REASONS = {
    rules.LAST_STANDING: "no opponent has a character left in play",
    rules.STALEMATE: "two full rounds went by with no draw and no play",
}


def view(game: Knowledge, seat: int | None, options: Options) -> View:
    seats = range(game.players)
    return {
        **hands_in_view(game, game.hands, seat),
        "characters": [[_character(game, character) for character in members(game.in_play[other])] for other in seats],
        "fallen": [[CHARACTER_NAMES[character] for character in members(game.fallen[other])] for other in seats],
        "out": [other for other in seats if not game.in_play[other]],
        "deck_size": count(game.deck),
        "discards": card_names(game.discards),
        "spent_jokers": card_names(game.spent_jokers),
        "held": [] if seat is None else card_names(known_to_be_held(game, seat)),
        "old_cards": [count(game.hands[other] & ~game.lots[game.rebuilds]) for other in seats],
        "lots": [] if seat is None else _lots(game, seat),
        "aiming": bool(game.aiming),
        "drew": bool(game.drew),
        "idle_turns": int(game.idle_turns),
        "turns": int(game.turns),
        "last_move": _last_move(game),
        "last_card": card_name(game.last_card),
        "last_target": None if game.last_target == NO_TARGET else CHARACTER_NAMES[game.last_target],
        **({"buffs_must_fit": True} if game.buffs_must_fit else {}),
        **remarks(
            mid_move="choosing" if game.aiming else None,
            aftermath=_knockout(game),
            end_reason=_END_REASONS.get(game.outcome),
        ),
    }


consequences = cards_drawn


def describe(view: View) -> str:
    lines = []
    for seat, hand in enumerate(view["hands"]):
        cards = f"{view['hand_sizes'][seat]} in hand" if hand is None else f"holds {' '.join(hand) or 'nothing'}"
        lines.append(f"player_{seat}: {'out' if seat in view['out'] else cards}")
        for character in view["characters"][seat]:
            under = f", under {' '.join(character['cards'])}" if character["cards"] else ""
            lines.append(f"  {character['card']}: hit points {character['health']}{under}")
        if view["fallen"][seat]:
            lines.append(f"  fallen: {' '.join(view['fallen'][seat])}")
    lines.append(f"Draw pile: {view['deck_size']} cards. Discards: {' '.join(view['discards']) or 'none'}")
    if view["spent_jokers"]:
        lines.append(f"Jokers spent: {' '.join(view['spent_jokers'])}")
    for lot in view["lots"]:
        if sum(lot["held"]) == len(lot["cards"]):
            holders = ", ".join(f"player_{seat} holds {number}" for seat, number in enumerate(lot["held"]) if number)
            lines.append(f"Of {' '.join(lot['cards'])}: {holders}")
    if view["idle_turns"]:
        lines.append(f"Turns with no draw or play: {view['idle_turns']} of {2 * (view['players'] - len(view['out']))}.")
    if "buffs_must_fit" in view:
        unless = ", unless it matches the character's suit" if "overheal" in view["variants"] else ""
        lines.append(f"A buff that would pass 11 hit points is illegal{unless}.")
    return "\n".join(lines)
