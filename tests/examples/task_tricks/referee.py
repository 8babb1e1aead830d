"""Task Tricks in plain Python, written from its README and not from the compiled game."""

from collections import namedtuple

SUITS = {"R": "red", "Y": "yellow", "G": "green", "B": "blue", "T": "trumps"}
COLOURED = [letter + number for letter in "RYGB" for number in "123456789"]
CARDS = [*COLOURED, "T1", "T2", "T3", "T4"]
MOVES = [
    *(f"take {card}" for card in COLOURED),
    *(f"show {card}" for card in COLOURED),
    "pass",
    *(f"play {card}" for card in CARDS),
]
HAND_SIZES = {3: [13, 13, 14], 4: [10] * 4, 5: [8] * 5}

Part = namedtuple("Part", ["owner", "cards", "takes"])


def in_order(cards):
    return sorted(cards, key=CARDS.index)


def suit(card):
    return SUITS[card[0]]


def number(card):
    return int(card[1])


def of_suit(name, cards):
    return [card for card in cards if suit(card) == name]


class Referee:
    def __init__(self, chance, players, variants, options):
        self.players = players
        self.open_hands = options.get("open_hands", False)
        self.tasks = options.get("tasks", 3)
        self.may_show = "no_showing" not in variants

        deck = list(CARDS)
        for n in range(40, 1, -1):
            index = chance.below(n)
            deck[index], deck[n - 1] = deck[n - 1], deck[index]
        self.hands = [[deck.pop() for _ in range(size)] for size in HAND_SIZES[players]]
        not_tasks = list(COLOURED)
        self.offered = [not_tasks.pop(chance.below(len(not_tasks))) for _ in range(self.tasks)]

        self.to_win = [[] for _ in range(players)]
        self.tasks_done = 0
        self.trick = {}  # By seat, in the order of play.
        self.played = []
        self.shown = [None] * players
        self.shown_as = [None] * players
        self.leader = next(seat for seat, hand in enumerate(self.hands) if "T4" in hand)

        # What everybody has learnt of each hand: cards that it was dealt, cards that it does not hold, and cards of
        # which it holds at least one.
        self.revealed = [{"T4"} if seat == self.leader else set() for seat in range(players)]
        self.lacks = [set() for _ in range(players)]
        self.holds_one_of = [[] for _ in range(players)]

        self.phase = "taking tasks"
        self.to_move = self.leader
        self.last_move = None
        self.outcome = None
        self.winners = []

    @property
    def hand(self):
        return self.hands[self.to_move]

    def next_seat(self):
        return (self.to_move + 1) % self.players

    def suit_led(self):
        return suit(self.trick[self.leader]) if self.trick else None

    def standing(self, card):
        """What showing this card of the mover's would say of it, or None if it cannot be shown."""
        numbers = [number(other) for other in of_suit(suit(card), self.hand)]
        if suit(card) == "trumps":
            return None
        if len(numbers) == 1:
            return "only"
        return {max(numbers): "highest", min(numbers): "lowest"}.get(number(card))

    def legal_moves(self):
        if self.phase == "taking tasks":
            return [f"take {card}" for card in self.offered]
        if self.phase == "showing":
            return [f"show {card}" for card in self.hand if self.standing(card)] + ["pass"]
        return [f"play {card}" for card in of_suit(self.suit_led(), self.hand) or self.hand]

    def play(self, name):
        self.last_move = f"player_{self.to_move}: {name}"
        match name.split():
            case ["take", card]:
                self.take(card)
            case ["show", card]:
                self.show(card)
                self.ask_next()
            case ["pass"]:
                self.ask_next()
            case ["play", card]:
                self.play_to_trick(card)

    def take(self, card):
        self.offered.remove(card)
        self.to_win[self.to_move].append(card)
        if self.offered:
            self.to_move = self.next_seat()
        else:
            self.start_showing()

    def start_showing(self):
        clockwise = [(self.leader + step) % self.players for step in range(self.players)]
        self.to_ask = [seat for seat in clockwise if self.may_show and not self.shown[seat]]
        self.ask_next()

    def ask_next(self):
        if self.to_ask:
            self.phase, self.to_move = "showing", self.to_ask.pop(0)
        else:
            self.phase, self.to_move = "playing", self.leader

    def show(self, card):
        seat, standing = self.to_move, self.standing(card)
        self.shown[seat], self.shown_as[seat] = card, standing
        self.revealed[seat].add(card)
        lower = [other for other in of_suit(suit(card), CARDS) if number(other) < number(card)]
        higher = [other for other in of_suit(suit(card), CARDS) if number(other) > number(card)]
        if standing == "only":
            self.lacks[seat].update(lower + higher)
        elif standing == "highest":
            self.lacks[seat].update(higher)
            self.holds_one_of[seat] = lower
        else:
            self.lacks[seat].update(lower)
            self.holds_one_of[seat] = higher

    def play_to_trick(self, card):
        seat = self.to_move
        self.hand.remove(card)
        self.trick[seat] = card
        if suit(card) != self.suit_led():
            self.lacks[seat].update(of_suit(self.suit_led(), CARDS))
        if card in self.holds_one_of[seat]:
            self.holds_one_of[seat] = []
        if len(self.trick) < self.players:
            self.to_move = self.next_seat()
        else:
            self.finish_trick()

    def finish_trick(self):
        cards = list(self.trick.values())
        best = max(of_suit("trumps", cards) or of_suit(self.suit_led(), cards), key=number)
        winner = next(seat for seat, card in self.trick.items() if card == best)
        self.played += cards
        self.trick = {}
        self.leader = winner
        for card in cards:
            if card in self.to_win[winner]:
                self.to_win[winner].remove(card)
                self.tasks_done += 1

        if any(card in tasks for card in cards for tasks in self.to_win):
            self.outcome = "task won by another"
        elif not any(self.to_win):
            self.outcome = "all tasks done"
            self.winners = list(range(self.players))
        elif not all(self.hands):
            self.outcome = "out of tricks"
        else:
            self.start_showing()

    def measure(self):
        return self.tasks_done

    def progress(self):
        return self.tasks_done / self.tasks

    def hidden_from(self, seat):
        return [owner for owner in range(self.players) if not self.open_hands and seat not in (None, owner)]

    def holders_as_told(self, seat):
        """For each card that the seat does not see, who may hold it, going by what was told of that card alone."""
        hidden = self.hidden_from(seat)
        return {
            card: {owner}
            if card in self.revealed[owner]
            else {other for other in hidden if self.hands[other] and card not in self.lacks[other]}
            for owner in hidden
            for card in self.hands[owner]
        }

    def possible_holders(self, seat):
        """For each card that the seat does not see, who holds it in some deal that fits all that the seat knows.

        Each hand is cut into parts that take any cards of some set: one card that makes its claim true, and the rest.
        Any other deal that fits comes from the true one by passing cards round rings of parts. So a card can be in a
        part that takes it if a chain of such passes leads from there back to the card's own part.
        """
        holders, parts = {}, []
        for owner in self.hidden_from(seat):
            holders |= {card: {owner} for card in self.hands[owner] if card in self.revealed[owner]}
            rest = [card for card in self.hands[owner] if card not in self.revealed[owner]]
            takes = set(CARDS) - self.lacks[owner]
            if claimed := [card for card in rest if card in self.holds_one_of[owner]]:
                rest.remove(claimed[0])
                parts.append(Part(owner, {claimed[0]}, takes & set(self.holds_one_of[owner])))
            parts.append(Part(owner, set(rest), takes))
        for home in parts:
            leading_home = [home]
            for part in leading_home:
                leading_home += [other for other in parts if other.cards & part.takes and other not in leading_home]
            holders |= {card: {part.owner for part in leading_home if card in part.takes} for card in home.cards}
        return holders

    def view(self, seat):
        seats, hidden, holders = range(self.players), self.hidden_from(seat), self.possible_holders(seat)
        known = [in_order(card for card in holders if holders[card] == {owner}) for owner in seats]
        unknown = in_order(card for card in holders if len(holders[card]) > 1)
        view = {
            "hands": [None if owner in hidden else in_order(self.hands[owner]) for owner in seats],
            "hand_sizes": [len(hand) for hand in self.hands],
            "hands_known": [
                [None] * (len(self.hands[owner]) - len(known[owner])) + known[owner] if owner in hidden else []
                for owner in seats
            ],
            "hands_ruled_out": [
                [card for card in unknown if owner not in holders[card]] if owner in hidden and hand else []
                for owner, hand in enumerate(self.hands)
            ],
            "hands_claims": [
                [{"least": 1, "most": len(hand), "of": cards}] if cards else []
                for hand, cards in zip(self.hands, self.holds_one_of, strict=True)
            ],
            "trick": [[self.trick[owner]] if owner in self.trick else [] for owner in seats],
            "played": in_order(self.played),
            "offered": in_order(self.offered),
            "to_win": [in_order(tasks) for tasks in self.to_win],
            "phase": self.phase,
            "leader": f"player_{self.leader}",
            "suit_led": self.suit_led(),
            "shown": list(self.shown),
            "shown_as": list(self.shown_as),
            "deck": [] if seat is None else None,
            "deck_size": 0,
            "deck_known": [],
            "deck_ruled_out": [],
        }
        if self.outcome:
            del view["phase"]
        return view
