"""Four Piles in plain Python, written from its README and not from the compiled game."""

NUMBERS = range(2, 100)
PILES = ["up A", "up B", "down A", "down B"]
MOVES = [f"play {card} on {pile}" for card in NUMBERS for pile in PILES] + ["end turn"]


def names(cards):
    return [str(card) for card in cards]


class Referee:
    def __init__(self, chance, players, variants, options):
        self.players = players
        self.open_hands = options.get("open_hands", False)
        self.cards_a_turn = 3 if "three_cards" in variants else 2
        self.hand_size = options.get("hand_size", {1: 8, 2: 7}.get(players, 6))
        if "small_hands" in variants:
            self.hand_size -= 1

        self.deck = list(NUMBERS)
        for n in range(98, 1, -1):
            index = chance.below(n)
            self.deck[index], self.deck[n - 1] = self.deck[n - 1], self.deck[index]
        self.hands = [[] for _ in range(players)]
        for hand in self.hands:
            self.refill(hand)

        self.piles = {pile: [] for pile in PILES}
        self.last_move = None
        self.outcome = None
        self.winners = []
        self.start_turn(0)

    @property
    def hand(self):
        return self.hands[self.to_move]

    def refill(self, hand):
        while self.deck and len(hand) < self.hand_size:
            hand.append(self.deck.pop())

    def start_turn(self, seat):
        self.to_move = seat
        self.owed = self.cards_a_turn if self.deck else 1

    def fits(self, card, pile):
        if not self.piles[pile]:
            return True
        top = self.piles[pile][-1]
        if pile.startswith("up"):
            return card > top or card == top - 10
        return card < top or card == top + 10

    def plays(self):
        """Each play that the mover can make, by its name."""
        return {f"play {card} on {pile}": (card, pile) for card in self.hand for pile in PILES if self.fits(card, pile)}

    def legal_moves(self):
        return [*self.plays()] if self.owed else [*self.plays(), "end turn"]

    def play(self, name):
        self.last_move = f"player_{self.to_move}: {name}"
        if name == "end turn":
            self.end_turn()
        else:
            self.place(*self.plays()[name])

        if self.cards_played() == 98:
            self.outcome = "all cards played"
            self.winners = list(range(self.players))
        elif self.owed and not self.plays():
            self.outcome = "stuck"

    def place(self, card, pile):
        self.hand.remove(card)
        self.piles[pile].append(card)
        self.owed = max(self.owed - 1, 0)

    def end_turn(self):
        self.refill(self.hand)
        seat = (self.to_move + 1) % self.players
        while not self.deck and not self.hands[seat]:
            seat = (seat + 1) % self.players
        self.start_turn(seat)

    def cards_played(self):
        return sum(len(cards) for cards in self.piles.values())

    def measure(self):
        return len(self.deck) + sum(len(hand) for hand in self.hands)

    def progress(self):
        return self.cards_played() / 98

    def view(self, seat):
        return {
            "hands": [
                names(sorted(hand)) if self.open_hands or seat in (None, owner) else None
                for owner, hand in enumerate(self.hands)
            ],
            "hand_sizes": [len(hand) for hand in self.hands],
            "deck": names(self.deck) if seat is None else None,
            "deck_size": len(self.deck),
            "piles": {pile: names(cards) for pile, cards in self.piles.items()},
            "owed": self.owed,
        }
