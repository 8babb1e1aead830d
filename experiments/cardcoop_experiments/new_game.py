"""A small cooperative game to change into your own. Run `cardcoop check` on it after each change."""

from cardcoop_env import authoring as a

RULES = """\
The cards are the numbers 1 to 16, and hands are hidden. On your turn, play a card or discard one, and then draw.
One pile must rise and the other must fall. The team wins when no card is left, and loses by a discard too many."""

DECK = a.Deck(str(number) for number in range(1, 17))  # rules know the cards by their order here, from 0
PILES = a.Axis("pile", ["rising", "falling"])
RISING, FALLING = range(2)
PLAY, DISCARD = a.Verb("play {} on {}", DECK.cards, PILES), a.Verb("discard {}", DECK.cards)
ALL_GONE, TOO_MANY_DISCARDS = 1, 2


class Table(a.Game):
    """One game. What each seat observes, and what it must guess, follows from these places and counters."""

    hand_size: a.Int  # each option is in the field of its name
    discards: a.Int
    deck = a.FaceDown()  # it starts with all the cards, shuffled
    hands = a.Hands(size=4)  # each is seen by its holder
    piles = a.Pile(by=PILES)
    discarded = a.FaceUp()
    discards_left = a.Public(0, 16)


@a.rule
def reset(game: Table) -> None:
    for hand in game.hands:
        game.deck.deal(hand, game.hand_size)
    game.discards_left = game.discards


@a.rule
def legal_moves(game: Table) -> None:
    rising, falling = game.piles[RISING], game.piles[FALLING]
    for card in game.hands[game.seat]:
        a.allow(game, PLAY(card, RISING), not rising or card > rising.top)
        a.allow(game, PLAY(card, FALLING), not falling or card < falling.top)
        a.allow(game, DISCARD(card))


@a.rule
def step(game: Table, action: int) -> None:
    hand = game.hands[game.seat]
    if action in PLAY:
        card, pile = PLAY.of(action)
        hand.move(card, game.piles[pile])
    elif game.discards_left > 0:
        hand.move(DISCARD.of(action), game.discarded)
        game.discards_left -= 1
    else:
        a.lose(game, TOO_MANY_DISCARDS)
        return
    game.deck.deal(hand, 1)
    if not any(game.hands):
        a.win(game, ALL_GONE)
    game.seat = a.left_of(game, game.seat, 1)


@a.rule
def cards_left(game: Table) -> int:
    return len(game.deck) + sum(len(hand) for hand in game.hands)


SPEC = a.GameSpec(
    name="new_game",
    players=(2, 3, 4),
    options={
        "hand_size": a.Option("Cards in each hand.", default=3, low=1, high=4),
        "discards": a.Option("Discards that the team may make.", default=7, low=0, high=16),
    },
    variants={"small_hands": a.Variant("harder", "Hands of one card.", sets={"hand_size": 1})},
    dial=a.Dial("discards", range(16, -1, -1)),
    deck=DECK,
    state=Table,
    moves=[PLAY, DISCARD],
    rules=a.Rules(reset, legal_moves, step),
    outcomes={ALL_GONE: "all cards gone", TOO_MANY_DISCARDS: "too many discards"},
    # Search and the shaped reward steer by the score. Without one, they cannot tell a near miss from a rout.
    score=a.Score("cards left", cards_left, best=0, worst=len(DECK)),
    words=a.Words(RULES),
)
