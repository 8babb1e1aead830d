"""The game that `cardcoop new` writes, with its own record, observation and sampler, and with no score."""

from typing import Annotated

from cardcoop_env import authoring as a
from cardcoop_env.authoring import Field, Int, Row, rule

RULES = """\
The cards are the numbers 1 to 16, and hands are hidden. On your turn, play a card or discard one, and then draw.
One pile must rise and the other must fall. The team wins when no card is left, and loses by a discard too many."""

CARDS, MAX_PLAYERS = 16, 4
DECK = a.Deck(str(number) for number in range(1, CARDS + 1))
ALL_CARDS = (1 << CARDS) - 1  # a set of cards is an integer, with a bit for each
PILES = a.Axis("pile", ["the rising pile", "the falling pile"])
RISING, FALLING, DISCARD = range(3)  # action `DISCARD * CARDS + card` discards that card
ALL_GONE, TOO_MANY_DISCARDS = 1, 2


class State(a.Game):
    """One game. A deal starts from zeros, except that each option is in the field of its name."""

    hand_size: Int
    discards: Int
    deck: Int
    hands: Annotated[Row, "i8", MAX_PLAYERS]
    top: Annotated[Row, "i1", 2]
    gone: Int


class Observation:
    hand: Annotated[Row, Field.flags("Your cards.", DECK.cards)]
    gone: Annotated[Row, Field.flags("Cards played or discarded.", DECK.cards)]
    top: Annotated[Row, Field.one_of("Each pile's top card, or -1.", DECK.cards, PILES, none=a.NO_CARD)]
    discards_left: Annotated[int, Field.count("Discards that the team may still make.", CARDS)]


@rule
def reset(game: State) -> None:
    game.deck = a.deal_hands(game, game.hands, ALL_CARDS, game.hand_size)
    game.top[RISING] = game.top[FALLING] = a.NO_CARD


@rule
def legal_moves(game: State) -> None:
    for card in a.members(game.hands[game.seat]):
        a.allow(game, RISING * CARDS + card, card > game.top[RISING])
        a.allow(game, FALLING * CARDS + card, card < game.top[FALLING] or game.top[FALLING] == a.NO_CARD)
        a.allow(game, DISCARD * CARDS + card, True)


@rule
def step(game: State, action: int) -> None:
    place, card = divmod(action, CARDS)
    game.hands[game.seat] ^= 1 << card
    game.gone |= 1 << card
    if place != DISCARD:
        game.top[place] = card
    elif game.discards > 0:
        game.discards -= 1
    else:
        a.lose(game, TOO_MANY_DISCARDS)
        return
    if game.deck:
        drawn = a.pick(game, game.deck)
        game.deck ^= 1 << drawn
        game.hands[game.seat] |= 1 << drawn
    if game.gone == ALL_CARDS:
        a.win(game, ALL_GONE)
    game.seat = a.left_of(game, game.seat, 1)


@rule
def observe(game: State, seat: int, seen: Observation) -> None:
    a.write_bits(seen.hand, game.hands[seat])
    a.write_bits(seen.gone, game.gone)
    a.copy_field(seen.top, game.top)
    seen.discards_left = game.discards


@rule
def resample(game: State, seat: int) -> None:
    """Draws anew all that the seat cannot know."""
    game.deck = a.redeal_other_hands(game, game.hands, game.deck, seat)


@rule
def locate(game: State, where: Row) -> None:
    a.put(where, game.deck, 1)
    a.put(where, game.gone, 2)
    for seat in range(game.players):
        a.put(where, game.hands[seat], 3 + seat)


SPEC = a.GameSpec(
    name="handwritten_game",
    players=(2, 3, 4),
    options={
        "hand_size": a.Option("Cards in each hand.", default=3, low=1, high=4),
        "discards": a.Option("Discards that the team may make.", default=7, low=0, high=CARDS),
    },
    variants={"small_hands": a.Variant("harder", "Hands of one card.", sets={"hand_size": 1})},
    dial=a.Dial("discards", range(CARDS, -1, -1)),
    outcomes={ALL_GONE: "all cards gone", TOO_MANY_DISCARDS: "too many discards"},
    deck=DECK,
    state=State,
    observation=Observation,
    moves=[*a.Move.each("play {1} on {0}", PILES, DECK.cards), *a.Move.each("discard {}", DECK.cards)],
    rules=a.Rules(reset, legal_moves, step, observe, resample),
    places=a.Places(locate, shared=("deck", "gone")),
    words=a.Words(RULES),
)
