"""Card Combat in plain Python, written from the rules and not from the compiled game."""

RANKS = "A23456789TJQK"
DECK = [rank + suit for suit in "CDHS" for rank in RANKS]
FACES = [card for card in DECK if card[0] in "JQK"]
JOKERS = ["JK1", "JK2"]
ORDER = DECK + JOKERS
FULL_HEALTH = 11


def in_order(cards):
    return sorted(cards, key=ORDER.index)


def number_of(card):
    return 0 if card in FACES or card in JOKERS else RANKS.index(card[0]) + 1


def same_colour(card, other):
    return (card[1] in "DH") == (other[1] in "DH")


def same_suit(card, other):
    return card[1] == other[1]


class Character:
    def __init__(self, card, owner):
        self.card = card
        self.owner = owner
        self.health = FULL_HEALTH
        self.cards = []


class Referee:
    def __init__(self, chance, players, variants, options):
        self.chance = chance
        self.players = players
        self.variants = variants
        self.buffs_must_fit = options.get("buffs_must_fit", False)
        self.redraw_ties = options.get("redraw_ties", False)
        self.deck = set(ORDER if "joker_revive" in variants else DECK)
        self.in_play = []
        self.fallen = []
        for seat in range(players):
            for card in chance.deal(self.deck.intersection(FACES), 2):
                self.deck.remove(card)
                self.in_play.append(Character(card, seat))

        # The cards that last entered the draw pile together, oldest first.
        self.lots = [set(self.deck)]
        self.hands = [set() for _ in range(players)]
        self.spent_jokers = []
        self.last_card = None
        self.last_target = None
        self.aiming = False
        self.idle_turns = 0
        self.turns = 0
        self.outcome = None
        self.winners = []

        self.discards = set()
        highest = self.turn_cards(range(players))
        while self.redraw_ties and 1 < len(highest) <= len(self.deck):
            highest = self.turn_cards(highest)
        self.start_turn(min(highest))

    def turn_cards(self, seats):
        """Each of the seats turns a card onto the discard pile. Returns those with the highest number."""
        turned = {seat: self.take_from_deck() for seat in seats}
        self.discards.update(turned.values())
        best = max(map(number_of, turned.values()))
        return [seat for seat, card in turned.items() if number_of(card) == best]

    def take_from_deck(self):
        card = self.chance.pick(self.deck)
        self.deck.remove(card)
        return card

    def side_of(self, seat):
        return seat % 2 if "teams" in self.variants else seat

    def is_friend(self, character):
        return self.side_of(character.owner) == self.side_of(self.to_move)

    def seats_in(self):
        return {character.owner for character in self.in_play}

    def start_turn(self, seat):
        self.to_move = seat
        for character in self.in_play:
            if character.owner == seat:
                character.health = min(character.health, FULL_HEALTH)
        if not self.deck and self.discards:
            self.deck, self.discards = self.discards, set()
            self.lots = [lot - self.deck for lot in self.lots] + [set(self.deck)]
        self.drew = bool(self.deck)
        if self.drew:
            self.hands[seat].add(self.take_from_deck())

    def end_turn(self):
        self.turns += 1
        self.idle_turns = 0 if self.drew or self.last_card else self.idle_turns + 1
        sides = {self.side_of(seat) for seat in self.seats_in()}
        if len(sides) == 1:
            self.outcome = "last side standing"
            self.winners = [seat for seat in range(self.players) if self.side_of(seat) in sides]
        elif self.idle_turns == 2 * len(self.seats_in()):
            self.outcome = "stalemate"
        else:
            seat = (self.to_move + 1) % self.players
            while seat not in self.seats_in():
                seat = (seat + 1) % self.players
            self.start_turn(seat)

    def overheals(self, card, character):
        return "overheal" in self.variants and same_suit(card, character.card)

    def may_buff(self, card, character):
        if self.overheals(card, character):
            return True
        if self.buffs_must_fit and character.health + number_of(card) > FULL_HEALTH:
            return False
        matches = same_suit if "suited_buffs" in self.variants else same_colour
        return matches(card, character.card) and character.health < FULL_HEALTH

    def uses_of(self, card):
        """Each way to use a number card or a joker: its name, with the method that does it and the target."""
        uses = {}
        if card in JOKERS:
            for character in self.fallen:
                if self.is_friend(character) and character.owner in self.seats_in():
                    uses[f"revive {character.card} with {card}"] = (self.revive, character)
            return uses
        for character in self.in_play:
            if self.is_friend(character):
                if self.may_buff(card, character):
                    uses[f"buff {character.card} with {card}"] = (self.buff, character)
            elif not same_colour(card, character.card):
                uses[f"attack {character.card} with {card}"] = (self.attack, character)
        return uses

    def first_steps(self):
        """Each name of a turn's first step, with the card that it plays."""
        steps = {"pass": None}
        for card in self.hands[self.to_move]:
            uses = [f"reinforce with {card}"] if card in FACES else list(self.uses_of(card))
            if uses:
                steps[uses[0] if len(uses) == 1 else f"play {card}"] = card
        return steps

    def legal_moves(self):
        return list(self.uses_of(self.last_card) if self.aiming else self.first_steps())

    def play(self, name):
        if not self.aiming:
            self.last_card = self.first_steps()[name]
            self.last_target = None
            self.hands[self.to_move].discard(self.last_card)
        card = self.last_card
        self.aiming = name == f"play {card}"
        if self.aiming:
            return
        if card in FACES:
            self.in_play.append(Character(card, self.to_move))
        elif card:
            method, character = self.uses_of(card)[name]
            self.last_target = character.card
            method(card, character)
        self.end_turn()

    def attack(self, card, character):
        character.cards.append(card)
        character.health -= number_of(card)
        if character.health > 0:
            return
        self.in_play.remove(character)
        self.fallen.append(character)
        self.discards.update(character.cards)
        if character.owner not in self.seats_in():
            self.discards.update(self.hands[character.owner])
            self.hands[character.owner].clear()

    def buff(self, card, character):
        character.cards.append(card)
        character.health += number_of(card)
        if not self.overheals(card, character):
            character.health = min(character.health, FULL_HEALTH)

    def revive(self, joker, character):
        self.spent_jokers.append(joker)
        self.fallen.remove(character)
        self.in_play.append(Character(character.card, character.owner))

    def hard_facts(self, viewer):
        if viewer is None:
            return {"held": [], "lots": []}
        others = [set() if seat == viewer else hand for seat, hand in enumerate(self.hands)]
        unseen = self.deck.union(*others)
        may_be_in_deck = self.lots[-1] if self.deck else set()
        return {
            "held": in_order(unseen - may_be_in_deck),
            "lots": [
                {"cards": in_order(lot & unseen), "held": [len(lot & hand) for hand in others]}
                for lot in self.lots
                if lot & unseen
            ],
        }

    def optional_keys(self):
        return {"buffs_must_fit": True} if self.buffs_must_fit else {}

    def view(self, seat):
        seats = range(self.players)
        in_play = sorted(self.in_play, key=lambda character: ORDER.index(character.card))
        known = self.hard_facts(seat) | self.optional_keys()
        return known | {
            "hands": [in_order(hand) if seat in (None, owner) else None for owner, hand in enumerate(self.hands)],
            "hand_sizes": [len(hand) for hand in self.hands],
            "characters": [
                [
                    {"card": character.card, "health": character.health, "cards": in_order(character.cards)}
                    for character in in_play
                    if character.owner == owner
                ]
                for owner in seats
            ],
            "fallen": [
                in_order(character.card for character in self.fallen if character.owner == owner) for owner in seats
            ],
            "out": [other for other in seats if other not in self.seats_in()],
            "deck_size": len(self.deck),
            "discards": in_order(self.discards),
            "spent_jokers": in_order(self.spent_jokers),
            "old_cards": [len(hand - self.lots[-1]) for hand in self.hands],
            "aiming": self.aiming,
            "last_card": self.last_card,
            "last_target": self.last_target,
            "drew": self.drew,
            "idle_turns": self.idle_turns,
            "turns": self.turns,
        }
