"""Portraits in plain Python, written from the rules alone."""

from itertools import combinations

RANKS = "A23456789TJQK"
DECK = [rank + suit for suit in "CDHS" for rank in RANKS]


def in_order(cards):
    return sorted(cards, key=DECK.index)


def is_portrait(card):
    return card[0] in "JQK"


def price(card):
    return RANKS.index(card[0]) + 1


def worth(cards):
    return sum(11 if card[0] == "A" else price(card) for card in cards)


class Referee:
    def __init__(self, chance, players, variants, options):
        self.chance = chance
        self.players = players
        self.any_suit = "any_suit" in variants
        self.costly_swaps = "costly_swaps" in variants
        self.private_limit = options.get("private_limit", 5)
        self.to_move = 0
        self.outcome = None
        self.winners = []
        self.wanted = None
        self.exchanges = self.idle_turns = self.turns = 0
        self.vault = set()
        self.discards = set()
        self.set_up_overflowed = not self.set_up()
        while self.set_up_overflowed and not options.get("set_up_can_lose", False):
            self.set_up_overflowed = not self.set_up()

    def set_up(self):
        """Deals, and says whether the private market had room."""
        self.public_market = self.chance.deal(DECK, 5)
        self.draw_pile = set(DECK) - self.public_market
        self.private_market = set()
        self.lines = [set() for _ in range(self.players)]
        return all(self.fill(line) for line in self.lines)

    def draw(self):
        if not self.draw_pile:
            self.draw_pile, self.discards = self.discards, set()
        card = self.chance.pick(self.draw_pile)
        self.draw_pile.remove(card)
        return card

    def fill(self, line):
        """Draws up to five assets, and says whether the private market had room for the portraits on the way."""
        while len(line) < 5:
            card = self.draw()
            (self.private_market if is_portrait(card) else line).add(card)
            if len(self.private_market) > self.private_limit:
                return False
        return True

    @property
    def line(self):
        return self.lines[self.to_move]

    # What a player may do: each way to get a card is (name, card)

    def pays_for(self, payment, card):
        suits_are_free = self.any_suit and not is_portrait(card)
        return worth(payment) > price(card) and (suits_are_free or all(asset[1] == card[1] for asset in payment))

    def market_transactions(self):
        payments = [payment for size in range(1, 6) for payment in combinations(in_order(self.line), size)]
        ways = []
        for card in self.public_market | self.private_market:
            for payment in payments:
                if len(payment) == 1 and payment[0][0] == card[0]:
                    ways.append((f"swap {payment[0]} for {card}", card))
                elif self.pays_for(payment, card):
                    ways.append((f"buy {card} with {' '.join(payment)}", card))
        return ways

    def open_exchanges(self):
        return [
            (f"exchange {mine} for {theirs} with player_{seat}", theirs)
            for seat, line in enumerate(self.lines)
            for theirs in line
            for mine in self.line
            if seat != self.to_move and mine[0] == theirs[0] and self.exchanges < 5
        ]

    def legal_moves(self):
        if self.set_up_overflowed:
            return ["pass"]
        transactions = self.market_transactions()
        names_by_card = {}
        for name, card in transactions + self.open_exchanges():
            names_by_card.setdefault(card, []).append(name)
        if self.wanted:
            return names_by_card[self.wanted]
        moves = [names[0] if len(names) == 1 else f"take {card}" for card, names in names_by_card.items()]
        return moves if transactions else [*moves, "pass"]

    # Doing it

    def play(self, name):
        verb, *words = name.split()
        self.wanted = None
        if verb == "take":
            self.wanted = words[0]
        elif verb == "buy":
            self.transact(words[0], words[2:])
        elif verb == "swap":
            self.transact(words[2], words[:1])
        elif verb == "exchange":
            self.exchange(words[0], words[2])
        else:
            if self.set_up_overflowed:
                self.outcome = "private market overflowed"
            self.end_turn(idle=True)

    def exchange(self, mine, theirs):
        other = next(line for line in self.lines if theirs in line)
        other.remove(theirs)
        other.add(mine)
        self.line.remove(mine)
        self.line.add(theirs)
        self.exchanges += 1
        if self.costly_swaps:
            self.end_turn(idle=True)

    def transact(self, card, payment):
        self.line.difference_update(payment)
        self.discards.update(payment)
        (self.public_market if card in self.public_market else self.private_market).remove(card)
        (self.vault if is_portrait(card) else self.line).add(card)
        if len(self.vault) == 12:
            self.outcome = "all portraits bought"
            self.winners = list(range(self.players))
        else:
            while len(self.public_market) < 5:
                self.public_market.add(self.draw())
            if not self.fill(self.line):
                self.outcome = "private market overflowed"
        self.end_turn(idle=False)

    def end_turn(self, idle):
        self.turns += 1
        self.exchanges = 0
        self.idle_turns = self.idle_turns + 1 if idle else 0
        if self.idle_turns == 2 * self.players:
            self.outcome = "market frozen"
        self.to_move = (self.to_move + 1) % self.players

    def view(self, seat):
        """Every seat sees what a spectator does."""
        view = {
            "lines": [in_order(line) for line in self.lines],
            "public_market": in_order(self.public_market),
            "private_market": in_order(self.private_market),
            "vault": in_order(self.vault),
            "draw_pile": in_order(self.draw_pile),
            "discards": in_order(self.discards),
            "wanted": self.wanted,
            "exchanges": self.exchanges,
            "idle_turns": self.idle_turns,
            "turns": self.turns,
        }
        if self.private_limit < 5:
            view["private_limit"] = self.private_limit
        return view
