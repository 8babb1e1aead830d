"""Hanabi in words."""

from cardcoop_env.authoring import Move, Options, View, has, left_of, members
from cardcoop_hanabi.cards import COLOUR_NAMES, DECK, LETTERS, TOP
from cardcoop_hanabi.observation import COLOUR, NUMBER, OTHER_SEAT, PLACE
from cardcoop_hanabi.rules import (
    DISCARDED,
    HINT_COLOUR,
    HINT_NUMBER,
    HINTED_COLOUR,
    HINTED_NUMBER,
    MISPLAYED,
    NO_MOVE,
    PLAYED,
    Hanabi,
    choices_at,
    colour_hint,
    number_hint,
    score,
)

RULES = """\
The team builds five fireworks, one in each colour, by playing its cards in order from 1 to 5. The colours are red (R),
yellow (Y), green (G), white (W) and blue (B), and each has three 1s, two 2s, two 3s, two 4s and one 5. You see every
hand but your own. Card 1 of a hand is its oldest, and a drawn card goes last. On your turn do one of three things.
Hint: spend a hint token to name a colour or a number that another player holds. They learn which of their cards match.
Discard: give up a card and regain a hint token. You may not while the team has all its tokens.
Play: if the card is the next of its colour it joins the firework, and a 5 regains a token if one is spent. Any other
card is discarded and costs a life.
After a discard or a play you draw, while the deck lasts. Once the last card is drawn, everyone has one more turn.
The score is the number of cards in the fireworks. The team wins the moment it reaches the target, normally all 25. It
loses if the turns run out first, or if it loses its last life, which also makes the score 0."""


def guide(players: int, variants: tuple[str, ...], options: Options, timed: bool) -> str:
    """The rules for people, with this table's numbers and how to read its hints."""
    return (
        f"{RULES}\nAt this table the target is {options['target']}. Hint tokens: {options['hint_tokens']}. "
        f"Lives: {options['lives']}. Colours: {', '.join(COLOUR_NAMES[: options['colours']])}.\n"
        "Under each card are the colours and the numbers that the hints still allow. A ? is any, and a ! marks what a "
        "hint has named."
    )


MOVES = (
    *Move.each("discard card {}", PLACE),
    *Move.each("play card {}", PLACE),
    *Move.each("tell {} about {}", OTHER_SEAT, COLOUR),
    *Move.each("tell {} about {}s", OTHER_SEAT, NUMBER),
)
_VERBS = {DISCARDED: "discarded", PLAYED: "played", MISPLAYED: "misplayed"}


def name_move(game: Hanabi, action: int) -> str | None:
    if action >= HINT_NUMBER:
        ahead, number = number_hint(action)
        return f"tell player_{left_of(game, game.seat, ahead)} about {number}s"
    if action >= HINT_COLOUR:
        ahead, colour = colour_hint(action)
        return f"tell player_{left_of(game, game.seat, ahead)} about {COLOUR_NAMES[colour]}"
    return None


def _last_move(game: Hanabi, seat: int) -> str | None:
    kind, colour, number = game.last_kind[seat], game.last_colour[seat] - 1, game.last_number[seat]
    if kind == NO_MOVE:
        return None
    places = [str(place + 1) for place in members(game.last_places[seat])]
    cards = f"card{'s' * (len(places) > 1)} {', '.join(places)}"
    if kind in (HINTED_COLOUR, HINTED_NUMBER):
        subject = COLOUR_NAMES[colour] if kind == HINTED_COLOUR else f"{number}s"
        return f"player_{seat} told player_{game.last_holder[seat]} about {subject}: {cards}"
    return f"player_{seat} {_VERBS[kind]} {cards}, {LETTERS[colour]}{number}"


def _hints(game: Hanabi, seat: int, place: int) -> View:
    colours, numbers = choices_at(game.possible_colours[seat], place), choices_at(game.possible_numbers[seat], place)
    return {
        "colours": "".join(LETTERS[colour] for colour in members(colours)),
        "numbers": "".join(NUMBER.labels[number] for number in members(numbers)),
        "told_colour": bool(has(game.told_colour[seat], place)),
        "told_number": bool(has(game.told_number[seat], place)),
    }


def view(game: Hanabi, seat: int | None, options: Options) -> View:
    places = {holder: range(game.hand_sizes[holder]) for holder in range(game.players)}
    return {
        "hands": [
            None if holder == seat else [DECK.names[game.hands[holder, place]] for place in places[holder]]
            for holder in places
        ],
        "hand_sizes": [len(hand) for hand in places.values()],
        "hints": [[_hints(game, holder, place) for place in places[holder]] for holder in places],
        "fireworks": {letter: int(game.fireworks[colour]) for colour, letter in enumerate(LETTERS[: game.colours])},
        "discards": [
            f"{letter}{number}"
            for colour, letter in enumerate(LETTERS)
            for number in range(1, TOP + 1)
            for _ in range(game.discards[colour, number - 1])
        ],
        "score": int(score(game)),
        "target": int(game.target),
        "hints_left": int(game.hints_left),
        "hint_tokens": int(game.hint_tokens),
        "lives_left": int(game.lives_left),
        "deck_size": int(game.deck_size),
        "turns_left": None if game.deck_size else int(game.turns_left),
        "last_moves": [_last_move(game, mover) for mover in places],
        "last_move": _last_move(game, game.last_seat),
    }


def consequences(before: View, after: View) -> list[str]:
    lines = [f"That cost a life. Lives left: {after['lives_left']}."] * (after["lives_left"] < before["lives_left"])
    if before["deck_size"] and not after["deck_size"] and not after["outcome"]:
        lines.append("The deck is empty, so everybody has one more turn.")
    return lines


def hints_in_short(hints: View) -> str:
    """Such as `RGW 3!`: what the card may be, with a mark on what a hint has named."""
    colours = "?" if hints["colours"] == LETTERS else hints["colours"]
    numbers = "?" if len(hints["numbers"]) == TOP else hints["numbers"]
    return f"{colours}{'!' * hints['told_colour']} {numbers}{'!' * hints['told_number']}"


def status(view: View) -> str:
    clock = f"Deck: {view['deck_size']}" if view["turns_left"] is None else f"Turns left: {view['turns_left']}"
    tokens = f"Hint tokens: {view['hints_left']} of {view['hint_tokens']}"
    return f"Score: {view['score']} of {view['target']}. {tokens}. Lives: {view['lives_left']}. {clock}."


def describe(view: View) -> str:
    lines = [
        status(view),
        f"Fireworks: {' '.join(f'{letter}{top}' for letter, top in view['fireworks'].items())}",
        f"Discards: {' '.join(view['discards']) or 'none'}",
        "Hands, with the colours and numbers that the hints allow (? is any, ! was pointed at):",
    ]
    for seat, (hand, hints) in enumerate(zip(view["hands"], view["hints"], strict=True)):
        cards = zip(hand or ["??"] * len(hints), map(hints_in_short, hints), strict=True)
        listed = (f"{place}: {card} ({known})" for place, (card, known) in enumerate(cards, 1))
        lines.append(f"player_{seat}  {'  '.join(listed)}")
    earlier = [move for move in view["last_moves"] if move not in (None, view["last_move"])]
    if earlier:
        lines.append(f"Other seats' last moves: {'; '.join(earlier)}")
    return "\n".join(lines)
