"""The rules of Hanabi."""

from typing import Annotated

from cardcoop_env.authoring import Game, Int, Row, allow_each, count, has, left_of, lose, members, rule, take_from, win
from cardcoop_hanabi.cards import (
    COLOURS,
    DECK_SIZE,
    FIRST_COPY,
    PER_COLOUR,
    TOP,
    colour_of,
    number_of,
    of_colour,
    of_number,
)

MAX_PLAYERS, MAX_HAND, MAX_TOKENS, MAX_LIVES = 5, 5, 12, 5
PERFECT = COLOURS * TOP
CHOICES = 5  # of colour, and of number
ANY_CHOICE = (1 << CHOICES) - 1
TARGET_REACHED, OUT_OF_LIVES, OUT_OF_TURNS = 1, 2, 3

# The first action of each kind. Discards and plays go by place in the hand, and hints by seat and then by subject.
DISCARD, PLAY = 0, MAX_HAND
HINT_COLOUR = PLAY + MAX_HAND
HINT_NUMBER = HINT_COLOUR + (MAX_PLAYERS - 1) * COLOURS
ACTIONS = HINT_NUMBER + (MAX_PLAYERS - 1) * TOP

NO_MOVE, DISCARDED, PLAYED, MISPLAYED, HINTED_COLOUR, HINTED_NUMBER = range(6)


class Hanabi(Game):
    hint_tokens: Int
    lives: Int
    colours: Int
    hand_size: Int
    target: Int

    deck: Annotated[Row, "i1", DECK_SIZE]  # its first `deck_size` cards, in no order that matters
    deck_size: Int
    stacked: Int  # how many of its last cards were named, and are drawn in order
    hints_left: Int
    lives_left: Int
    turns_left: Int  # falls only once the deck is empty
    played: Int
    fireworks: Annotated[Row, "i1", COLOURS]  # each colour's top number
    discards: Annotated[Row, "i1", (COLOURS, TOP)]

    # A hand's places run from its oldest card to its newest. Empty places are zero.
    hand_sizes: Annotated[Row, "i1", MAX_PLAYERS]
    hands: Annotated[Row, "i1", (MAX_PLAYERS, MAX_HAND)]
    possible_colours: Annotated[Row, "i4", MAX_PLAYERS]  # for each place in turn, a set of CHOICES that fit the hints
    possible_numbers: Annotated[Row, "i4", MAX_PLAYERS]
    told_colour: Annotated[Row, "i1", MAX_PLAYERS]  # sets of places
    told_number: Annotated[Row, "i1", MAX_PLAYERS]

    # Each seat's last move.
    last_seat: Int
    last_kind: Annotated[Row, "i1", MAX_PLAYERS]
    last_holder: Annotated[Row, "i1", MAX_PLAYERS]  # the seat whose cards it was about
    last_places: Annotated[Row, "i1", MAX_PLAYERS]
    last_colour: Annotated[Row, "i1", MAX_PLAYERS]  # counted from 1, with 0 for a hint about a number
    last_number: Annotated[Row, "i1", MAX_PLAYERS]


@rule
def reset(game: Hanabi) -> None:
    game.deck_size = PER_COLOUR * game.colours
    for card in range(game.deck_size):
        game.deck[card] = FIRST_COPY[card]
    set_up(game)


@rule
def cards_in_play(game: Hanabi) -> int:
    return (1 << PER_COLOUR * game.colours) - 1


@rule
def stock(game: Hanabi, cards: int) -> None:
    """Makes the deck of just these cards, leaving no trace of what it was."""
    game.deck_size, game.stacked = count(cards), 0
    for index in range(DECK_SIZE):
        game.deck[index] = 0
    for index, card in enumerate(members(cards)):
        game.deck[index] = FIRST_COPY[card]


@rule
def set_up(game: Hanabi) -> None:
    game.hints_left, game.lives_left, game.turns_left = game.hint_tokens, game.lives, game.players
    for seat in range(game.players):
        for _ in range(game.hand_size - game.hand_sizes[seat]):
            draw(game, seat)


@rule
def draw(game: Hanabi, seat: int) -> None:
    hold(game, seat, game.deck[game.deck_size - 1] if game.stacked else take_from(game, game.deck, game.deck_size))
    game.deck_size, game.stacked = game.deck_size - 1, max(0, game.stacked - 1)


@rule
def hold(game: Hanabi, seat: int, card: int) -> None:
    place = game.hand_sizes[seat]
    game.hands[seat, place] = card
    game.possible_colours[seat] |= at_place((1 << game.colours) - 1, place)
    game.possible_numbers[seat] |= at_place(ANY_CHOICE, place)
    game.hand_sizes[seat] += 1


@rule
def legal_moves(game: Hanabi) -> None:
    any_place = (1 << game.hand_sizes[game.seat]) - 1
    allow_each(game, PLAY, any_place)
    if game.hints_left < game.hint_tokens:
        allow_each(game, DISCARD, any_place)
    if game.hints_left > 0:
        for ahead in range(1, game.players):
            allow_hints(game, ahead)


@rule
def allow_hints(game: Hanabi, ahead: int) -> None:
    """A hint must point at a card."""
    holder, colours, numbers = left_of(game, game.seat, ahead), 0, 0
    for place in range(game.hand_sizes[holder]):
        colours |= 1 << colour_of(game.hands[holder, place])
        numbers |= 1 << number_of(game.hands[holder, place]) - 1
    allow_each(game, HINT_COLOUR + COLOURS * (ahead - 1), colours)
    allow_each(game, HINT_NUMBER + TOP * (ahead - 1), numbers)


@rule
def colour_hint(action: int) -> tuple[int, int]:
    """How many seats ahead the hint goes, and its colour."""
    return (action - HINT_COLOUR) // COLOURS + 1, (action - HINT_COLOUR) % COLOURS


@rule
def number_hint(action: int) -> tuple[int, int]:
    return (action - HINT_NUMBER) // TOP + 1, (action - HINT_NUMBER) % TOP + 1


@rule
def step(game: Hanabi, action: int) -> None:
    if game.deck_size == 0:
        game.turns_left -= 1
    if action >= HINT_NUMBER:
        ahead, number = number_hint(action)
        hint_number(game, left_of(game, game.seat, ahead), number)
    elif action >= HINT_COLOUR:
        ahead, colour = colour_hint(action)
        hint_colour(game, left_of(game, game.seat, ahead), colour)
    elif action >= PLAY:
        play(game, action - PLAY)
    else:
        discard(game, action - DISCARD)
    end_turn(game)


@rule
def hint_colour(game: Hanabi, holder: int, colour: int) -> None:
    places = point_out(game, holder, of_colour(colour))
    game.possible_colours[holder] &= fitting(places, colour)
    game.told_colour[holder] |= places
    note(game, HINTED_COLOUR, holder, places, colour + 1, 0)


@rule
def hint_number(game: Hanabi, holder: int, number: int) -> None:
    places = point_out(game, holder, of_number(number))
    game.possible_numbers[holder] &= fitting(places, number - 1)
    game.told_number[holder] |= places
    note(game, HINTED_NUMBER, holder, places, 0, number)


@rule
def point_out(game: Hanabi, holder: int, cards: int) -> int:
    """Spends a token, and gives the places where the holder has such cards."""
    game.hints_left -= 1
    places = 0
    for place in range(game.hand_sizes[holder]):
        places |= has(cards, game.hands[holder, place]) << place
    return places


@rule
def fitting(places: int, named: int) -> int:
    """The cards pointed at are what was named, and the others are anything else."""
    possible = 0
    for place in range(MAX_HAND):
        possible |= at_place(1 << named if has(places, place) else ANY_CHOICE ^ 1 << named, place)
    return possible


@rule
def at_place(choices: int, place: int) -> int:
    return choices << CHOICES * place


@rule
def choices_at(possible: int, place: int) -> int:
    return possible >> CHOICES * place & ANY_CHOICE


@rule
def play(game: Hanabi, place: int) -> None:
    card = game.hands[game.seat, place]
    colour, number = colour_of(card), number_of(card)
    fits = game.fireworks[colour] == number - 1
    if fits:
        game.fireworks[colour] = number
        game.played += 1
        if number == TOP and game.hints_left < game.hint_tokens:
            game.hints_left += 1
    else:
        game.discards[colour, number - 1] += 1
        game.lives_left -= 1
    note(game, PLAYED if fits else MISPLAYED, game.seat, 1 << place, colour + 1, number)
    give_up(game, game.seat, place)


@rule
def discard(game: Hanabi, place: int) -> None:
    card = game.hands[game.seat, place]
    colour, number = colour_of(card), number_of(card)
    game.discards[colour, number - 1] += 1
    game.hints_left += 1
    note(game, DISCARDED, game.seat, 1 << place, colour + 1, number)
    give_up(game, game.seat, place)


@rule
def give_up(game: Hanabi, seat: int, place: int) -> None:
    """The newer cards move up, with their hints."""
    for older in range(MAX_HAND - 1):
        game.hands[seat, older] = game.hands[seat, older + (older >= place)]
    game.hands[seat, MAX_HAND - 1] = 0
    game.possible_colours[seat] = closed_up(game.possible_colours[seat], place, CHOICES)
    game.possible_numbers[seat] = closed_up(game.possible_numbers[seat], place, CHOICES)
    game.told_colour[seat] = closed_up(game.told_colour[seat], place, 1)
    game.told_number[seat] = closed_up(game.told_number[seat], place, 1)
    game.hand_sizes[seat] -= 1


@rule
def closed_up(hints: int, place: int, width: int) -> int:
    """Drops one place from a set that has `width` members for each."""
    older = (1 << width * place) - 1
    return hints & older | hints >> width & ~older


@rule
def note(game: Hanabi, kind: int, holder: int, places: int, colour: int, number: int) -> None:
    seat = game.last_seat = game.seat
    game.last_kind[seat], game.last_holder[seat], game.last_places[seat] = kind, holder, places
    game.last_colour[seat], game.last_number[seat] = colour, number


@rule
def end_turn(game: Hanabi) -> None:
    if game.lives_left == 0:
        lose(game, OUT_OF_LIVES)
    elif game.played == game.target:
        win(game, TARGET_REACHED)
    elif game.turns_left == 0:
        lose(game, OUT_OF_TURNS)
    else:
        if game.deck_size > 0 and game.hand_sizes[game.seat] < game.hand_size:
            draw(game, game.seat)
        game.seat = left_of(game, game.seat, 1)


@rule
def score(game: Hanabi) -> float:
    return game.played if game.lives_left else 0


@rule
def progress(game: Hanabi, seat: int) -> float:
    return score(game) / game.target
