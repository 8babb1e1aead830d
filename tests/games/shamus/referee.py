"""Shamus in plain Python, written from the rules alone."""

from itertools import combinations

RANKS = "A23456789TJQK"
SUITS = "CDHS"
DECK = [rank + suit for suit in SUITS for rank in RANKS]


def in_order(cards):
    return sorted(cards, key=DECK.index)


def named(cards):
    return " ".join(in_order(cards))


def number(card):
    return RANKS.index(card[0]) + 1


def in_a_row(cards):
    numbers = sorted(map(number, cards))
    return len({card[1] for card in cards}) == 1 and numbers[-1] - numbers[0] == len(numbers) - 1


def rows(cards):
    """Every stretch of one or more of these cards that follow each other in a suit."""
    ordered = in_order(cards)
    for start in range(len(ordered)):
        for end in range(start + 1, len(ordered) + 1):
            if not in_a_row(ordered[start:end]):
                break
            yield ordered[start:end]


def falls_by_turn(circle_turns):
    """How many of the Circle's ten cards fall after each of its turns."""
    first = [0 if circle_turns > 10 else 2] * abs(circle_turns - 10)
    return first + [1] * (10 - sum(first))


class Referee:
    def __init__(self, chance, players, variants, options):
        self.chance = chance
        self.players = players
        self.senior_only = "senior_only" in variants
        self.open_hands = options.get("open_hands", False)
        self.circle_turns = options.get("circle_turns", 10)
        self.falls = falls_by_turn(self.circle_turns)
        self.uno_seats = list(range(0, players, 2))
        self.rummy_seats = list(range(1, players, 2))
        self.senior_points = {2: 50, 4: 100}[players]
        self.junior_points = None if self.senior_only else {2: 100, 4: 200}[players]

        self.stock = set(DECK)
        self.hands = [self.deal(6) for _ in range(players)]
        self.circle = self.deal(10)
        self.pile = [self.pick(self.stock)]
        self.runs = []
        self.sets = []
        self.taken = [set() for _ in range(players)]
        self.played = [[] for _ in range(players)]
        self.drawn_on = [[] for _ in range(players)]
        self.senior_gone = False
        self.drawn = self.owed = self.phase = self.outcome = None
        self.winners = []
        self.start_turn(0)

    def deal(self, count):
        cards = self.chance.deal(self.stock, count)
        self.stock -= cards
        return cards

    def pick(self, cards):
        card = self.chance.pick(cards)
        cards.remove(card)
        return card

    @property
    def hand(self):
        return self.hands[self.to_move]

    # Goals

    def points(self):
        in_runs = sum(min(number(card), 10) for run in self.runs for card in run)
        in_sets = sum(15 if card[0] == "A" else min(number(card), 10) for cards in self.sets for card in cards)
        return in_runs + in_sets

    def finish(self, outcome):
        self.outcome = outcome
        self.phase = None
        if outcome in ("senior", "junior"):
            self.winners = list(range(self.players))

    def all_empty(self, seats):
        return not any(self.hands[seat] for seat in seats)

    def check_wins(self):
        if not self.senior_gone and self.all_empty(self.uno_seats) and self.points() >= self.senior_points:
            self.finish("senior")
        elif not self.senior_only and self.all_empty(self.rummy_seats) and self.points() >= self.junior_points:
            self.finish("junior")

    def compare_with_circle(self):
        if any(len(self.hands[seat]) > len(self.circle) for seat in self.uno_seats):
            self.senior_gone = True
            if self.senior_only:
                self.finish("senior gone")

    # Turns

    def start_turn(self, seat):
        self.to_move = seat
        if seat in self.rummy_seats:
            self.phase = "drawing"
        elif not self.hand:
            self.end_uno_turn()
        elif self.pile[-1][0] in "24" and self.stock:
            self.hand.update(self.deal(min(number(self.pile[-1]), len(self.stock))))
            self.compare_with_circle()
            self.next_turn()
        else:
            self.phase = "playing"

    def next_turn(self):
        if self.outcome is None:
            self.start_turn((self.to_move + 1) % self.players)

    def end_uno_turn(self):
        self.drawn = None
        if self.outcome is None and self.to_move == self.uno_seats[-1]:
            for _ in range(self.falls.pop(0)):
                self.pile.append(self.pick(self.circle))
            if self.circle:
                self.compare_with_circle()
            else:
                self.finish("circle ran out")
        self.next_turn()

    # Melds

    def extends_a_run(self, cards):
        return any(in_a_row([*run, *cards]) for run in self.runs)

    def whole_melds(self, hand):
        """Every meld of any length that the rules allow from this hand, as (verb, kind, cards)."""
        melds = []
        for row in rows(hand):
            if len(row) >= 3:
                melds.append(("lay", "run", row))
            if self.extends_a_run(row):
                melds.append(("add", "run", row))
        for rank in RANKS:
            alike = in_order(card for card in hand if card[0] == rank)
            for size in 3, 4:
                melds += [("lay", "set", list(cards)) for cards in combinations(alike, size)]
            if alike and any(cards[0][0] == rank for cards in self.sets):
                melds.append(("add", "set", alike))
        return [meld for meld in melds if len(meld[2]) < len(hand)]

    def is_one_step(self, verb, kind, cards):
        """Whether a meld is a single move. The others are made of several."""
        if self.owed and self.owed not in cards:
            return False
        if verb == "lay":
            beside_a_run = kind == "run" and self.extends_a_run(cards[:1])
            return len(cards) == 3 and (not beside_a_run or cards[-1] == self.owed)
        if self.owed and len(cards) == 2:
            return self.extends_a_run([card for card in cards if card != self.owed])
        return len(cards) == 1

    def meld_moves(self):
        return {
            f"lay {named(cards)}" if verb == "lay" else f"add {named(cards)} to a {kind}": (kind, cards)
            for verb, kind, cards in self.whole_melds(self.hand)
            if self.is_one_step(verb, kind, cards)
        }

    def put_on_table(self, kind, cards):
        if kind == "run":
            table = self.runs
            joined = [run for run in table if in_a_row([*run, *cards])]
        else:
            table = self.sets
            joined = [others for others in table if others[0][0] == cards[0][0]]
        for meld in joined:
            table.remove(meld)
        table.append(in_order(card for meld in [cards, *joined] for card in meld))

    # Moves

    def matches(self, card):
        top = self.pile[-1]
        return card[0] == top[0] or card[1] == top[1]

    def may_take(self, card):
        if card == self.pile[-1]:
            return True
        hand = self.hand | set(self.pile[self.pile.index(card) :])
        return any(card in cards for _, _, cards in self.whole_melds(hand))

    def legal_moves(self):
        if self.phase == "playing":
            return [f"play {card}" for card in self.hand if self.matches(card)] + ["draw" if self.stock else "pass"]
        if self.phase == "playing the drawn card":
            return ([f"play {self.drawn}"] if self.matches(self.drawn) else []) + ["pass"]
        if self.phase == "drawing":
            return [f"take {card}" for card in self.pile if self.may_take(card)] + (["draw"] if self.stock else [])
        if self.phase == "melding the deepest":
            return list(self.meld_moves())
        return list(self.meld_moves()) + [f"discard {card}" for card in self.hand]

    def give_up(self, cards):
        self.hand.difference_update(cards)
        self.taken[self.to_move].difference_update(cards)

    def play(self, name):
        verb, _, card = name.partition(" ")
        if verb == "play":
            self.give_up([card])
            self.pile.append(card)
            self.played[self.to_move].append(card)
            self.check_wins()
            self.end_uno_turn()
        elif verb == "pass":
            self.end_uno_turn()
        elif verb == "draw" and self.to_move in self.uno_seats:
            self.drawn_on[self.to_move].append(self.pile[-1])
            self.drawn = self.pick(self.stock)
            self.hand.add(self.drawn)
            self.phase = "playing the drawn card"
        elif verb == "draw":
            self.hand.add(self.pick(self.stock))
            self.phase = "melding"
        elif verb == "take":
            place = self.pile.index(card)
            self.pile, cards = self.pile[:place], self.pile[place:]
            self.hand.update(cards)
            self.taken[self.to_move].update(cards)
            self.owed = card if len(cards) > 1 else None
            self.phase = "melding the deepest" if self.owed else "melding"
        elif verb == "discard":
            self.give_up([card])
            self.pile.append(card)
            self.check_wins()
            self.next_turn()
        else:
            kind, cards = self.meld_moves()[name]
            self.give_up(cards)
            self.put_on_table(kind, cards)
            self.owed = None
            self.phase = "melding"
            self.check_wins()

    # What is seen

    def suit_counts(self, cards_by_seat):
        return [
            [sum(card[1] == suit for card in cards) for suit in SUITS] if seat in self.uno_seats else None
            for seat, cards in enumerate(cards_by_seat)
        ]

    def view(self, seat):
        sees = [seat in (None, owner) or self.open_hands for owner in range(self.players)]
        view = {
            "roles": ["uno" if owner in self.uno_seats else "rummy" for owner in range(self.players)],
            "hands": [in_order(hand) if sees[owner] else None for owner, hand in enumerate(self.hands)],
            "hand_sizes": [len(hand) for hand in self.hands],
            "taken": [in_order(cards) for cards in self.taken],
            "pile": list(self.pile),
            "runs": sorted(self.runs, key=lambda run: DECK.index(run[0])),
            "sets": sorted(self.sets, key=lambda cards: number(cards[0])),
            "points": self.points(),
            "senior_points": self.senior_points,
            "junior_points": self.junior_points,
            "senior_gone": self.senior_gone,
            "stock_size": len(self.stock),
            "circle_size": len(self.circle),
            "circle": in_order(self.circle) if seat is None else None,
            "phase": self.phase,
            "drawn": self.drawn if sees[self.to_move] else None,
            "owed": self.owed,
            "suits_played": self.suit_counts(self.played),
            "suits_drawn_on": self.suit_counts(self.drawn_on),
        }
        if self.circle_turns != 10:
            view["turns_left"] = len(self.falls)
        return view
