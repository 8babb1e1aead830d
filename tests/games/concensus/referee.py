"""Concensus as the rulebook tells it. A trick is a list of (seat, card) in the order of play."""

SUITS = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
DECK = [rank + suit for suit in SUITS for rank in "A23456789TJQK"]
LOW_TO_HIGH = "23456789TJQKA"
FIRST_HAND_SIZE = {3: 10, 4: 10, 5: 10, 6: 8, 7: 7}


def in_order(cards):
    return sorted(cards, key=DECK.index)


def suit_of(card):
    return SUITS[card[1]]


def led_suit(trick):
    return suit_of(trick[0][1]) if trick else None


def taker_of(trick, trump):
    trumps = [(seat, card) for seat, card in trick if suit_of(card) == trump]
    followers = [(seat, card) for seat, card in trick if suit_of(card) == led_suit(trick)]
    seat, _ = max(trumps or followers, key=lambda play: LOW_TO_HIGH.index(play[1][0]))
    return seat


class Referee:
    def __init__(self, chance, players, variants, options):
        self.chance = chance
        self.players = players
        self.seats = range(players)
        self.deal_size = options.get("hand_size") or FIRST_HAND_SIZE[players]
        self.max_deals = options.get("max_deals") or 3 * self.deal_size
        self.open_hands = options.get("open_hands", False)
        self.lives = 5 if "lives" in variants else None

        self.results = []
        self.last_trick = []
        self.last_taker = None
        self.last_seat = None
        self.outcome = None
        self.winners = []
        self.deal(dealer=players - 1)

    def left_of(self, seat):
        return (seat + 1) % self.players

    def draw(self, deck):
        index = self.chance.below(len(deck))
        deck[index], deck[-1] = deck[-1], deck[index]
        return deck.pop()

    def deal(self, dealer):
        deck = list(DECK)
        self.hands = [[self.draw(deck) for _ in range(self.deal_size)] for _ in self.seats]
        self.upcard = self.draw(deck)
        self.trump = suit_of(self.upcard)
        self.dealer = dealer
        self.to_move = self.leader = self.left_of(dealer)
        self.tricks_in_deal = self.deal_size
        self.bids = {}
        self.trick = []
        self.taken = [[] for _ in self.seats]

    def is_bidding(self):
        return len(self.bids) < self.players

    def unbid(self):
        return self.tricks_in_deal - sum(self.bids.values())

    def allowed_bids(self):
        return [self.unbid()] if self.to_move == self.dealer else list(range(self.unbid() + 1))

    def legal_moves(self):
        if self.outcome:
            return []
        if self.is_bidding():
            return [f"bid {number}" for number in self.allowed_bids()]
        hand = self.hands[self.to_move]
        following = [card for card in hand if suit_of(card) == led_suit(self.trick)]
        return [f"play {card}" for card in following or hand]

    def play(self, name):
        assert name in self.legal_moves()
        self.last_seat = self.to_move
        verb, what = name.split()
        if verb == "play":
            self.play_card(what)
            return
        self.bid(int(what))
        while self.is_bidding() and len(self.allowed_bids()) == 1:
            self.bid(self.allowed_bids()[0])

    def bid(self, number):
        self.bids[self.to_move] = number
        self.to_move = self.left_of(self.to_move)

    def play_card(self, card):
        self.hands[self.to_move].remove(card)
        self.trick.append((self.to_move, card))
        self.to_move = self.left_of(self.to_move)
        if len(self.trick) == self.players:
            self.gather_trick()

    def gather_trick(self):
        taker = taker_of(self.trick, self.trump)
        self.taken[taker].append(self.trick)
        self.last_trick, self.trick = self.trick, []
        self.to_move = self.leader = self.last_taker = taker
        if len(self.taken[taker]) > self.bids[taker] or not any(self.hands):
            self.end_deal()

    def end_deal(self):
        exact = all(len(self.taken[seat]) == self.bids[seat] for seat in self.seats)
        self.results.append("exact" if exact else "missed")
        if exact:
            self.deal_size -= 1
        if self.lives is not None:
            self.lives += 1 if exact else -1

        if self.deal_size == 0:
            self.outcome = "reached zero cards"
            self.winners = list(self.seats)
        elif self.lives == 0:
            self.outcome = "out of lives"
        elif len(self.results) == self.max_deals:
            self.outcome = "out of deals"
        else:
            self.deal(dealer=self.left_of(self.dealer))

    def tricks_so_far(self):
        """Every trick of this deal, the unfinished one included."""
        return [trick for pile in self.taken for trick in pile] + [self.trick]

    def voids(self, seat):
        failed = {
            led_suit(trick)
            for trick in self.tricks_so_far()
            for player, card in trick
            if player == seat and suit_of(card) != led_suit(trick)
        }
        return [suit for suit in SUITS.values() if suit in failed]

    def by_seat(self, pairs):
        return [dict(pairs).get(seat) for seat in self.seats]

    def view(self, seat):
        shown = self.seats if seat is None or self.open_hands else [seat]
        tricks = [len(pile) for pile in self.taken]
        return {
            "to_move": None if self.outcome else self.to_move,
            "outcome": self.outcome,
            "winners": self.winners,
            "hands": [in_order(hand) if owner in shown else None for owner, hand in enumerate(self.hands)],
            "hand_sizes": [len(hand) for hand in self.hands],
            "phase": "bidding" if self.is_bidding() else "playing",
            "dealer": self.dealer,
            "upcard": self.upcard,
            "trump": self.trump,
            "bids": self.by_seat(self.bids),
            "unbid": self.unbid(),
            "tricks": tricks,
            "tricks_left": self.tricks_in_deal - sum(tricks),
            "leader": self.leader,
            "trick": self.by_seat(self.trick),
            "led_suit": led_suit(self.trick),
            "winning_seat": taker_of(self.trick, self.trump) if self.trick else None,
            "played": in_order(card for trick in self.tricks_so_far() for _, card in trick),
            "voids": [self.voids(player) for player in self.seats],
            "deal_size": self.deal_size,
            "deals": len(self.results),
            "max_deals": self.max_deals,
            "lives": self.lives,
            "last_trick": self.by_seat(self.last_trick),
            "last_taker": self.last_taker,
            "last_deal": self.results[-1] if self.results else None,
            "last_seat": self.last_seat,
        }
