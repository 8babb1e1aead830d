"""Task Tricks, with the mechanics of The Crew by Thomas Sing."""

from cardcoop_env import authoring as a

RULES = """\
Follow suit if you can. The highest trump (T) wins a trick, or else the highest card of the suit led. The holder of T4
takes a task first, and leads first. The team wins when each task card has been won by the player who took it.
Once a game, before a trick, you may show a card that is your highest, lowest or only one of its colour."""
NAMES = [*(f"{colour}{number}" for colour in "RYGB" for number in range(1, 10)), "T1", "T2", "T3", "T4"]
DECK = a.Deck(NAMES, suits=["red", "yellow", "green", "blue", "trumps"], ranks="123456789")
COLOURED, TRUMPS, TOP_TRUMP = DECK.cards.only(range(36)), 4, NAMES.index("T4")
TAKE, SHOW = a.Verb("take {}", COLOURED), a.Verb("show {}", COLOURED)
PASS, PLAY = a.Verb("pass"), a.Verb("play {}", DECK.cards)
TAKING, SHOWING, PLAYING = range(3)
HIGHEST, LOWEST, ONLY = range(3)
ALL_DONE, WRONG_WINNER, OUT_OF_TRICKS = 1, 2, 3


class Table(a.Game):
    tasks: a.Int
    no_showing: a.Int
    deck = a.FaceDown()
    hands = a.Hands(size=14)
    trick = a.FaceUp(by=a.SEATS, size=1)
    offered = a.Marks(size=10, meaning="The tasks that nobody has taken yet.")
    to_win = a.Marks(by=a.SEATS, size=4, meaning="Each seat's tasks that are not done yet.")
    played = a.FaceUp()
    phase = a.Public(["taking tasks", "showing", "playing"])
    leader = a.Public(a.SEATS)
    suit_led = a.Public(DECK.suits, optional=True)
    shown = a.Public(DECK.cards, by=a.SEATS, optional=True)
    shown_as = a.Public(["highest", "lowest", "only"], by=a.SEATS, optional=True)


@a.rule
def reset(game: Table) -> None:
    for seat in range(game.players):
        game.deck.deal(game.hands[seat], len(game.deck) // (game.players - seat))
    for _ in range(game.tasks):
        game.offered.add_random(range(len(COLOURED)))
    game.seat = game.leader = game.hands.holder_of(TOP_TRUMP)
    game.hands[game.leader].show(TOP_TRUMP)


@a.rule
def legal_moves(game: Table) -> None:
    hand = game.hands[game.seat]
    for card in game.offered:
        a.allow(game, TAKE(card))
    if game.phase == SHOWING:
        a.allow(game, PASS)
        for index, card in enumerate(hand):  # a hand runs from its lowest card
            inside = 0 < index < len(hand) - 1 and DECK.suit_of(hand[index - 1]) == DECK.suit_of(hand[index + 1])
            if DECK.suit_of(card) != TRUMPS:
                a.allow(game, SHOW(card), not inside)
    elif game.phase == PLAYING:
        can_follow = any(DECK.suit_of(card) == game.suit_led for card in hand)
        for card in hand:
            a.allow(game, PLAY(card), DECK.suit_of(card) == game.suit_led or not can_follow)


@a.rule
def step(game: Table, action: int) -> None:
    seat, hand = game.seat, game.hands[game.seat]
    game.seat = a.left_of(game, seat, 1)
    if action in TAKE:
        game.offered.move(TAKE.of(action), game.to_win[seat])
    elif action in SHOW:
        card = game.shown[seat] = SHOW.of(action)
        hand.show(card)
        suit = DECK.of_suit(DECK.suit_of(card))
        lower, higher = hand.announce_any(range(suit.start, card)), hand.announce_any(range(card + 1, suit.stop))
        game.shown_as[seat] = HIGHEST if lower else LOWEST if higher else ONLY
    elif action in PLAY:
        card = PLAY.of(action)
        hand.move(card, game.trick[seat])
        game.suit_led = DECK.suit_of(game.trick[game.leader].top)
        if DECK.suit_of(card) != game.suit_led:
            hand.announce_none(DECK.of_suit(game.suit_led))
        if game.seat == game.leader:
            end_trick(game)
    if not game.offered and game.suit_led == a.NONE:
        ask_to_show(game, a.places_from(game, game.leader, seat) + 1 if game.phase == SHOWING else 0)


@a.rule
def ask_to_show(game: Table, asked: int) -> None:
    """Turns to the next seat that may still show a card. Once all have been asked, the trick begins."""
    game.phase, game.seat = PLAYING, game.leader
    for places in range(game.players - 1, asked - 1, -1):
        if game.shown[a.left_of(game, game.leader, places)] == a.NONE and not game.no_showing:
            game.phase, game.seat = SHOWING, a.left_of(game, game.leader, places)


@a.rule
def end_trick(game: Table) -> None:
    best = max(card for place in game.trick for card in place if DECK.suit_of(card) in (game.suit_led, TRUMPS))
    game.leader, game.suit_led = game.trick.holder_of(best), a.NONE
    for place in game.trick:
        game.to_win[game.leader].discard(place.top)
        place.move_all(game.played)
    if any(card in game.played for tasks in game.to_win for card in tasks):
        a.lose(game, WRONG_WINNER)
    elif not any(game.to_win):
        a.win(game, ALL_DONE)
    elif not all(game.hands):
        a.lose(game, OUT_OF_TRICKS)


@a.rule
def tasks_done(game: Table) -> float:
    return game.tasks - len(game.offered) - sum(len(tasks) for tasks in game.to_win)


SPEC = a.GameSpec(
    name="task_tricks",
    players=(4, 3, 5),
    options={"tasks": a.Option("The number of task cards.", default=3, low=1, high=10)},
    variants={"no_showing": a.Variant("harder", "Nobody may show a card.")},
    dial=a.Dial("tasks", range(1, 11)),
    deck=DECK,
    state=Table,
    moves=[TAKE, SHOW, PASS, PLAY],
    rules=a.Rules(reset, legal_moves, step),
    outcomes={ALL_DONE: "all tasks done", WRONG_WINNER: "task won by another", OUT_OF_TRICKS: "out of tricks"},
    score=a.Score("tasks done", tasks_done, best="tasks"),
    symmetries=DECK.suits_alike(4),
    words=a.Words(RULES),
)
