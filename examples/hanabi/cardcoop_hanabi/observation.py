"""What a seat of Hanabi knows, and how the rest is drawn anew."""

from dataclasses import replace
from typing import Annotated

from cardcoop_env.authoring import (
    Axis,
    Field,
    Places,
    Row,
    copy_field,
    count,
    has,
    highest,
    left_of,
    lowest,
    other_seats,
    pick,
    places_from,
    put,
    rule,
    seats,
    write_row,
)
from cardcoop_hanabi.cards import (
    COLOURS,
    DECK,
    DECK_SIZE,
    FIRST_COPY,
    TOP,
    colour_of,
    number_of,
    of_colour,
    of_number,
)
from cardcoop_hanabi.rules import (
    CHOICES,
    HINTED_NUMBER,
    MAX_HAND,
    MAX_LIVES,
    MAX_PLAYERS,
    MAX_TOKENS,
    NO_MOVE,
    PERFECT,
    Hanabi,
    cards_in_play,
    choices_at,
    stock,
)

MOST_COUNTED = DECK_SIZE - 2 * MAX_HAND  # only small hands leave more in the deck
SEAT, OTHER_SEAT = seats(MAX_PLAYERS), other_seats(MAX_PLAYERS)
PLACE, COLOUR, NUMBER = Axis("place", MAX_HAND), DECK.suits, Axis("number", TOP)


def _by_hand(meaning: str, choices: Axis) -> Field:
    """Flags for each seat, place and choice. A seat's are stored as one row, which `write_row` can fill."""
    return replace(Field.flags(meaning, SEAT, PLACE, choices), shape=(MAX_PLAYERS, MAX_HAND * len(choices)))


class Observation:
    """Places in a hand run from the oldest card to the newest. Empty places and absent seats are all zeros."""

    colours: Annotated[Row, Field.one_of("The colours in other hands.", COLOUR, OTHER_SEAT, PLACE, first=1, none=0)]
    numbers: Annotated[Row, Field.one_of("The numbers in other hands.", NUMBER, OTHER_SEAT, PLACE, first=1, none=0)]
    possible_colours: Annotated[Row, _by_hand("The colours that the hints allow each card.", COLOUR)]
    possible_numbers: Annotated[Row, _by_hand("The numbers that the hints allow each card.", NUMBER)]
    told_colour: Annotated[Row, Field.flags("The cards that a colour hint has pointed at.", SEAT, PLACE)]
    told_number: Annotated[Row, Field.flags("The cards that a number hint has pointed at.", SEAT, PLACE)]
    fireworks: Annotated[Row, Field.count("Each firework's top number.", TOP, COLOUR)]
    discards: Annotated[Row, Field.count("Copies of each card discarded or misplayed.", 3, COLOUR, NUMBER)]
    last_kind: Annotated[
        Row,
        Field.category(
            "Each seat's last move: 1 discard, 2 play, 3 misplay, 4 colour hint, 5 number hint.",
            HINTED_NUMBER,
            SEAT,
            none=NO_MOVE,
        ),
    ]
    last_holder: Annotated[Row, Field.one_of("Whose cards that move was about.", SEAT, SEAT, first=1, none=0)]
    last_places: Annotated[Row, Field.flags("The places that those cards had then.", SEAT, PLACE)]
    last_colour: Annotated[Row, Field.one_of("The colour that it showed.", COLOUR, SEAT, first=1, none=0)]
    last_number: Annotated[Row, Field.one_of("The number that it showed.", NUMBER, SEAT, first=1, none=0)]
    hints_left: Annotated[int, Field.count("Hint tokens in hand.", MAX_TOKENS)]
    lives_left: Annotated[int, Field.count("Lives left.", MAX_LIVES)]
    deck_size: Annotated[int, Field.count("Cards in the deck, counted up to 40.", MOST_COUNTED)]
    turns_left: Annotated[int, Field.count("Turns left of the last round.", MAX_PLAYERS)]
    to_move: Annotated[int, Field.one_of("The seat to move.", SEAT)]
    players: Annotated[int, Field.count("The number of players.", MAX_PLAYERS, low=2)]
    hint_tokens: Annotated[int, Field.count("The option `hint_tokens`.", MAX_TOKENS, low=1)]
    target: Annotated[int, Field.count("The option `target`.", PERFECT, low=1)]


@rule
def observe(game: Hanabi, seat: int, seen: Observation) -> None:
    for ahead in range(game.players):
        other = left_of(game, seat, ahead)
        if ahead:
            show_cards(game, other, seen, ahead - 1)
        show_hints(game, other, seen, ahead)
        if game.last_kind[other] != NO_MOVE:
            seen.last_kind[ahead] = game.last_kind[other]
            seen.last_holder[ahead] = places_from(game, seat, game.last_holder[other]) + 1
            seen.last_colour[ahead], seen.last_number[ahead] = game.last_colour[other], game.last_number[other]
            write_row(seen.last_places, ahead, game.last_places[other])
    copy_field(seen.fireworks, game.fireworks)
    copy_field(seen.discards, game.discards)
    seen.hints_left, seen.lives_left, seen.turns_left = game.hints_left, game.lives_left, game.turns_left
    seen.deck_size, seen.to_move = min(game.deck_size, MOST_COUNTED), places_from(game, seat, game.seat)
    seen.players, seen.hint_tokens, seen.target = game.players, game.hint_tokens, game.target


@rule
def show_cards(game: Hanabi, holder: int, seen: Observation, row: int) -> None:
    for place in range(game.hand_sizes[holder]):
        card = game.hands[holder, place]
        seen.colours[row, place], seen.numbers[row, place] = colour_of(card) + 1, number_of(card)


@rule
def show_hints(game: Hanabi, holder: int, seen: Observation, row: int) -> None:
    write_row(seen.possible_colours, row, game.possible_colours[holder])
    write_row(seen.possible_numbers, row, game.possible_numbers[holder])
    write_row(seen.told_colour, row, game.told_colour[holder])
    write_row(seen.told_number, row, game.told_number[holder])


@rule
def next_copy(taken: int, card: int) -> int:
    """The first copy of a card that is not in the set yet."""
    return lowest(~taken & -(1 << card))


@rule
def cards_allowed(possible_colours: int, possible_numbers: int, place: int) -> int:
    """The set of cards that a hand's hints allow at one place."""
    colours, numbers = choices_at(possible_colours, place), choices_at(possible_numbers, place)
    by_colour, by_number = 0, 0
    for choice in range(CHOICES):
        by_colour |= of_colour(choice) if has(colours, choice) else 0
        by_number |= of_number(choice + 1) if has(numbers, choice) else 0
    return by_colour & by_number


@rule
def resample(game: Hanabi, seat: int) -> None:
    """Every way to fill the hand from the unseen cards that fits its hints is equally likely.

    Each place draws by itself, and all draw again if two took the same copy. The true hand fits, so by Hall's theorem
    at least one try in 5! = 120 succeeds.
    """
    size, unseen, drawn = game.hand_sizes[seat], 0, 0
    for index in range(game.deck_size):
        unseen |= 1 << next_copy(unseen, game.deck[index])
    for place in range(size):
        unseen |= 1 << next_copy(unseen, game.hands[seat, place])
    while count(drawn) < size:
        drawn = 0
        for place in range(size):
            card = pick(game, unseen & cards_allowed(game.possible_colours[seat], game.possible_numbers[seat], place))
            game.hands[seat, place] = FIRST_COPY[card]
            drawn |= 1 << card
    stock(game, unseen ^ drawn)


IN_DECK, IN_DISCARDS, IN_FIREWORKS, IN_HANDS = 1, 2, 3, 4


@rule
def locate(game: Hanabi, where: Row) -> None:
    """A firework has a card's last copy. The others go in order to the hands, the deck and the discards."""
    taken = 0
    for colour in range(COLOURS):
        for number in range(1, game.fireworks[colour] + 1):
            taken |= 1 << highest(of_colour(colour) & of_number(number))
    put(where, taken, IN_FIREWORKS)
    for seat in range(game.players):
        for place in range(game.hand_sizes[seat]):
            card = next_copy(taken, game.hands[seat, place])
            where[card] = IN_HANDS + MAX_HAND * seat + place
            taken |= 1 << card
    in_sight = taken
    for index in range(game.deck_size):
        taken |= 1 << next_copy(taken, game.deck[index])
    put(where, taken ^ in_sight, IN_DECK)
    put(where, cards_in_play(game) ^ taken, IN_DISCARDS)


PLACES = Places(locate, ("deck", "discards", "fireworks"), tuple(f"player_{{}} card {place}" for place in PLACE.labels))
