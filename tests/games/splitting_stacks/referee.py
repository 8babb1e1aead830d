"""Splitting Stacks in plain Python, written from the rules and not from the compiled game."""

RANKS = "A23456789TJQK"
DECK = [rank + suit for suit in "CDHS" for rank in RANKS]
ROLES = ["monochrome", "alternating", "upward", "downward"]
READINGS = ["split_opens_other_end", "new_stack_counts_from_one", "starter_not_counted"]
MOST_STACKS = 18


def in_order(cards):
    return sorted(cards, key=DECK.index)


def is_red(card):
    return card[1] in "DH"


def is_one_above(card, other):
    return other[0] + card[0] in RANKS + "A"


def fits(card, top, role):
    if role == "upward":
        return is_one_above(card, top)
    if role == "downward":
        return is_one_above(top, card)
    if not is_one_above(card, top) and not is_one_above(top, card):
        return False
    if role == "monochrome":
        return is_red(card) == is_red(top)
    return is_red(card) != is_red(top)


class Stack:
    def __init__(self, card, count):
        self.cards = [card]
        self.count = count

    @property
    def top(self):
        return self.cards[-1]

    @property
    def other_end(self):
        return self.cards[0]


class Referee:
    def __init__(self, chance, players, variants, options):
        self.chance = chance
        self.players = players
        self.hand_limit = options.get("hand_limit", 8)
        self.open_hands = options.get("open_hands", False)
        self.deck_reserve = options.get("deck_reserve", 0)
        self.readings = [reading for reading in READINGS if options.get(reading, False)]
        self.split_every = 5 if "late_split" in variants else 4
        self.rotating_ranks = "JQK" if "royal_rotation" in variants else "J"

        self.deck = set(DECK)
        self.hands = []
        for _ in range(players):
            self.hands.append(chance.deal(self.deck, options.get("hand_size", 4)))
            self.deck -= self.hands[-1]
        starters = [self.take_from_deck() for _ in range(2 if "two_stacks" in variants else players + 1)]
        self.stacks = [Stack(card, 0 if "starter_not_counted" in self.readings else 1) for card in starters]

        # With three players, the fourth role is the one that waits aside.
        self.roles = ROLES[:2] if players == 2 else list(ROLES)
        self.sure_gifts = []  # Each is (giver, holder, card).
        self.turn_was_busy = []
        self.outcome = None
        self.winners = []
        self.shown = None
        self.receiver = None
        self.start_turn(0)

    def take_from_deck(self):
        card = self.chance.pick(self.deck)
        self.deck.remove(card)
        return card

    def left_to_draw(self):
        return max(len(self.deck) - self.deck_reserve, 0)

    @property
    def hand(self):
        return self.hands[self.to_move]

    def start_turn(self, seat):
        self.to_move = seat
        self.has_drawn = False
        self.has_played = False
        self.served = []

    def end_turn(self):
        self.turn_was_busy.append(self.has_drawn or self.has_played)
        self.start_turn((self.to_move + 1) % self.players)
        if self.idle_turns() == 2 * self.players:
            self.outcome = "stuck"
        elif not self.hand and not self.left_to_draw():
            self.end_turn()

    def idle_turns(self):
        return [*reversed(self.turn_was_busy), True].index(True)

    def stacks_for(self, card):
        return [index for index, stack in enumerate(self.stacks) if fits(card, stack.top, self.roles[self.to_move])]

    def receivers(self):
        return [
            seat
            for seat in range(self.players)
            if seat != self.to_move and seat not in self.served and len(self.hands[seat]) < self.hand_limit
        ]

    def choices(self):
        """Each legal move's name, with the method that makes it and that method's arguments."""
        if self.shown:
            return {
                f"play {self.shown} on stack {index + 1}": (self.place, index) for index in self.stacks_for(self.shown)
            }
        if self.receiver is not None:
            return {f"give {card} to player_{self.receiver}": (self.give, card) for card in self.hand}
        choices = {"end turn": (self.end_turn,)}
        if not self.has_played and self.left_to_draw() and len(self.hand) < self.hand_limit:
            choices["draw"] = (self.draw,)
        if not self.served:
            for card in self.hand:
                stacks = self.stacks_for(card)
                if len(stacks) == 1:
                    choices[f"play {card} on stack {stacks[0] + 1}"] = (self.show, card)
                elif stacks:
                    choices[f"play {card}"] = (self.show, card)
        if self.has_played and self.hand:
            for seat in self.receivers():
                choices[f"give to player_{seat}"] = (self.choose_receiver, seat)
        return choices

    def legal_moves(self):
        return list(self.choices())

    def play(self, name):
        method, *arguments = self.choices()[name]
        method(*arguments)

    def draw(self):
        self.hand.add(self.take_from_deck())
        self.has_drawn = True

    def show(self, card):
        self.hand.remove(card)
        self.sure_gifts = [gift for gift in self.sure_gifts if gift[2] != card]
        self.shown = card
        self.has_played = True
        stacks = self.stacks_for(card)
        if len(stacks) == 1:
            self.place(stacks[0])

    def place(self, index):
        card, self.shown = self.shown, None
        stack = self.stacks[index]
        stack.cards.append(card)
        stack.count += 1
        if stack.count % self.split_every == 0 and len(self.stacks) < MOST_STACKS:
            self.split(stack)
        if card[0] in self.rotating_ranks:
            self.roles.insert(0, self.roles.pop())
        if not any(self.hands):
            self.outcome = "all hands empty"
            self.winners = list(range(self.players))
        elif not self.hand:
            self.end_turn()

    def split(self, stack):
        card = stack.other_end if "split_opens_other_end" in self.readings else stack.top
        count = 1 if "new_stack_counts_from_one" in self.readings else stack.count
        self.stacks.append(Stack(card, count))

    def choose_receiver(self, seat):
        self.receiver = seat

    def give(self, card):
        receiver, self.receiver = self.receiver, None
        self.hand.remove(card)
        self.hands[receiver].add(card)
        self.served.append(receiver)
        # Of those who gave this player something, only the receiver sees which card has left.
        self.sure_gifts = [
            (giver, holder, gift)
            for giver, holder, gift in self.sure_gifts
            if holder != self.to_move or (giver == receiver and gift != card)
        ]
        self.sure_gifts.append((self.to_move, receiver, card))
        if not self.hand or not self.receivers():
            self.end_turn()

    def phase(self):
        if self.shown:
            return "choosing a stack"
        if self.receiver is not None:
            return "choosing a gift"
        if self.served:
            return "giving"
        return "playing" if self.has_played else "drawing"

    def optional_keys(self):
        keys = {}
        if reserve_size := len(self.deck) - self.left_to_draw():
            keys["reserve_size"] = reserve_size
        if self.readings:
            keys["readings"] = self.readings
        if "split_opens_other_end" in self.readings:
            keys["other_ends"] = [stack.other_end for stack in self.stacks]
        return keys

    def view(self, seat):
        played = {card for stack in self.stacks for card in stack.cards} | ({self.shown} if self.shown else set())
        return self.optional_keys() | {
            "hands": [
                in_order(hand) if self.open_hands or seat in (None, owner) else None
                for owner, hand in enumerate(self.hands)
            ],
            "hand_sizes": [len(hand) for hand in self.hands],
            "hand_limit": self.hand_limit,
            "given": [
                in_order(card for giver, holder, card in self.sure_gifts if (giver, holder) == (seat, other))
                for other in range(self.players)
            ],
            "roles": self.roles[: self.players],
            "waiting_role": self.roles[3] if self.players == 3 else None,
            "stacks": [
                {"top": stack.top, "until_split": self.split_every - stack.count % self.split_every}
                for stack in self.stacks
            ],
            "played": in_order(played),
            "deck_size": self.left_to_draw(),
            "phase": self.phase(),
            "shown": self.shown,
            "receiver": self.receiver,
            "served": sorted(self.served),
            "busy": self.has_drawn or self.has_played,
            "idle_turns": self.idle_turns(),
            "turns": len(self.turn_was_busy) + (1 if self.winners else 0),
        }
