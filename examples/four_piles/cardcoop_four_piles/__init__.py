"""Four Piles, with the mechanics of The Game by Steffen Benndorf."""

from cardcoop_env import authoring as a

RULES = """\
Play the cards 2 to 99 on four piles. Two must rise and two must fall, but a card may go back by exactly 10.
Play at least two cards a turn, or one once the deck is empty, and then refill your hand. If you cannot, all lose."""
DECK = a.Deck(str(number) for number in range(2, 100))
PILES = a.Axis("pile", ["up A", "up B", "down A", "down B"])
PLAY, END_TURN = a.Verb("play {} on {}", DECK.cards, PILES), a.Verb("end turn")
CLEARED, STUCK = 1, 2


class Table(a.Game):
    hand_size: a.Int
    three_cards: a.Int
    small_hands: a.Int
    deck = a.FaceDown()
    hands = a.Hands(size=12)
    piles = a.Pile(by=PILES)
    owed = a.Public(0, 3, meaning="How many more cards the mover must play this turn.")


@a.rule
def reset(game: Table) -> None:
    for hand in game.hands:
        game.deck.deal(hand, game.hand_size - game.small_hands)
    game.owed = 2 + game.three_cards


@a.rule
def legal_moves(game: Table) -> None:
    for card in game.hands[game.seat]:
        for pile in range(len(PILES)):
            top = game.piles[pile].top
            ahead = card - top if pile < 2 else top - card
            a.allow(game, PLAY(card, pile), (top == a.NO_CARD) | (ahead > 0) | (ahead == -10))
    a.allow(game, END_TURN, game.owed == 0)


@a.rule
def step(game: Table, action: int) -> None:
    hand = game.hands[game.seat]
    if action in PLAY:
        card, pile = PLAY.of(action)
        hand.move(card, game.piles[pile])
        game.owed = max(0, game.owed - 1)
        if cards_left(game) == 0:
            a.win(game, CLEARED)
        return
    game.deck.deal(hand, game.hand_size - game.small_hands - len(hand))
    game.owed = 2 + game.three_cards if game.deck else 1
    game.seat = a.left_of(game, game.seat, 1)
    while not game.hands[game.seat]:
        game.seat = a.left_of(game, game.seat, 1)


@a.rule
def cards_left(game: Table) -> int:
    return len(DECK) - sum(len(pile) for pile in game.piles)


SPEC = a.GameSpec(
    name="four_piles",
    players=(3, 1, 2, 4, 5),
    options={"hand_size": a.Option("Cards in each hand.", lambda players, _: max(6, 9 - players), low=4, high=12)},
    variants={
        "three_cards": a.Variant("harder", "A turn plays at least three cards."),
        "small_hands": a.Variant("harder", "One card fewer in each hand."),
    },
    dial=a.Dial("hand_size", range(12, 3, -1)),
    deck=DECK,
    state=Table,
    moves=[PLAY, END_TURN],
    rules=a.Rules(reset, legal_moves, step),
    outcomes={CLEARED: "all cards played", STUCK: "stuck"},
    stuck=STUCK,
    score=a.Score("cards left", cards_left, best=0, worst=len(DECK)),
    words=a.Words(RULES),
)
