"""Controlled Infection in plain Python, written from the rules and not from the compiled game.

What a seat knows of the doctors is found by brute force: `possible_drawers` follows every way in which they could have
been drawn through the events of the game, and keeps the ways that contradict nothing that the seat saw.
"""

RANKS = "23456789TJQK"
REGIONS = ["clubs", "diamonds", "hearts", "spades"]
OPPOSITE_START = ["clubs", "hearts", "diamonds", "spades"]
SUITS = dict(zip(REGIONS, "CDHS", strict=True))
DOCTORS = {"clubs": "JK1", "spades": "JK2"}
ORDER = [rank + suit for suit in "CDHS" for rank in RANKS] + list(DOCTORS.values())


def in_order(cards):
    return sorted(cards, key=ORDER.index)


def is_doctor(card):
    return card in DOCTORS.values()


def of_suit(cards, region):
    return [card for card in cards if not is_doctor(card) and card[1] == SUITS[region]]


def steps_of(card):
    return 0 if is_doctor(card) or card[0] in "JQK" else RANKS.index(card[0]) + 2


def clockwise_after(region):
    return REGIONS[(REGIONS.index(region) + 1) % 4]


class GameOver(Exception):
    pass


class Referee:
    def __init__(self, chance, players, variants, options):
        self.chance = chance
        self.players = players
        self.open_hands = options.get("open_hands", False)
        self.closing_moves_all = options.get("closing_moves_all", False)
        self.has_doctors = "no_doctors" not in variants
        self.face_up = players if options.get("hospitals") is None else options["hospitals"]
        if "extra_hospital" in variants:
            self.face_up += 1
        self.face_down = 0

        self.decks = {region: {rank + SUITS[region] for rank in RANKS} for region in REGIONS}
        if self.has_doctors:
            for region, doctor in DOCTORS.items():
                self.decks[region].add(doctor)
        self.open_regions = list(REGIONS)
        self.tokens = list(OPPOSITE_START if options.get("start_opposite", False) else REGIONS)
        self.hands = [set() for _ in range(players)]
        self.discarded = set()
        self.shown = [None] * 4
        self.infected = []
        self.round = 0
        self.outcome = None
        self.winners = []

        self.events = []
        self.tallies = [dict.fromkeys(REGIONS, 0) for _ in range(players)]
        self.doctors_played = [0] * players
        self.drawers = dict.fromkeys(DOCTORS, "nobody")

        for seat in range(players):
            self.draw(seat, 2)
        self.start_round()
        self.to_move = 0

    def deck_with_cards(self, region):
        while not self.decks[region]:
            region = clockwise_after(region)
        return region

    def take(self, region, drawer):
        card = self.chance.pick(self.decks[region])
        self.decks[region].remove(card)
        self.events.append(("draw", drawer, region, card, len(self.decks[region])))
        if is_doctor(card):
            self.drawers[region] = drawer
        return card

    def check_for_win(self):
        if not any(self.decks.values()):
            self.outcome = "all decks empty"
            self.winners = list(range(self.players))
            raise GameOver

    def draw(self, seat, number):
        region = self.tokens[seat]
        for _ in range(number):
            region = self.deck_with_cards(region)
            self.hands[seat].add(self.take(region, seat))
            self.tallies[seat][region] += 1
            self.check_for_win()
            region = clockwise_after(region)

    def walk(self, region, steps):
        while steps:
            region = clockwise_after(region)
            if region in self.open_regions:
                steps -= 1
        return region

    def start_round(self):
        self.round += 1
        for rogue in range(self.players, 4):
            card = self.take(self.deck_with_cards(self.tokens[rogue]), "rogue")
            self.shown[rogue] = "doctor" if is_doctor(card) else card
            self.discarded.add(card)
            self.check_for_win()
            self.tokens[rogue] = self.walk(self.tokens[rogue], steps_of(card))

    def choices(self):
        """Each legal move's name, with its card and its destination."""
        choices = {}
        for card in in_order(self.hands[self.to_move]):
            if is_doctor(card):
                for region in self.open_regions:
                    choices.setdefault(f"play doctor to {region}", (card, region))
            else:
                region = self.walk(self.tokens[self.to_move], steps_of(card))
                choices[f"play {card} to {region}"] = (card, region)
        return choices

    def legal_moves(self):
        return list(self.choices())

    def play(self, name):
        seat = self.to_move
        card, self.tokens[seat] = self.choices()[name]
        self.hands[seat].remove(card)
        self.discarded.add(card)
        if is_doctor(card):
            self.shown[seat] = "doctor"
            self.doctors_played[seat] += 1
            self.events.append(("doctor", seat, self.doctors_played[seat]))
        else:
            self.shown[seat] = card
            region = REGIONS["CDHS".index(card[1])]
            self.events.append(("play", seat, region, self.tallies[seat][region]))
            self.tallies[seat][region] -= 1

        waiting = [later for later in range(seat + 1, self.players) if self.hands[later]]
        try:
            while not waiting:
                self.finish_round()
                self.start_round()
                waiting = [other for other in range(self.players) if self.hands[other]]
        except GameOver:
            return
        self.to_move = waiting[0]

    def finish_round(self):
        for seat in range(self.players):
            self.draw(seat, self.tokens.count(self.tokens[seat]))

        self.infected = []
        for seat in range(self.players):
            if self.discard_infections(seat):
                self.infected.append(seat)
                self.cure()
        if not self.infected:
            self.face_up += self.face_down
            self.face_down = 0

        self.close_regions()

    def close_regions(self):
        closing = [region for region in self.open_regions if not self.decks[region]]
        self.open_regions = [region for region in self.open_regions if region not in closing]
        left = REGIONS if closing and self.closing_moves_all else closing
        self.tokens = [self.walk(region, 1) if region in left else region for region in self.tokens]

    def discard_infections(self, seat):
        infected = False
        for region in REGIONS:
            cards = of_suit(self.hands[seat], region)
            lost = cards if len(cards) >= 2 else []
            self.events.append(("check", seat, region, self.tallies[seat][region], len(lost)))
            if lost:
                infected = True
                self.hands[seat].difference_update(lost)
                self.discarded.update(lost)
                self.tallies[seat][region] -= len(lost)
        return infected

    def cure(self):
        if self.face_up:
            self.face_up -= 1
            self.face_down += 1
        elif self.face_down:
            self.face_down -= 1
        else:
            self.outcome = "no hospital left"
            raise GameOver

    def possible_drawers(self, viewer):
        """Each way that the viewer cannot rule out, as the drawer of each black deck's doctor."""
        ways = [dict.fromkeys(DOCTORS, "nobody")]
        for kind, *details in self.events:
            if kind == "draw":
                ways = ways_after_draw(ways, viewer, *details)
            elif kind == "doctor":
                seat, played = details
                ways = [way for way in ways if list(way.values()).count(seat) >= played]
            elif kind == "play":
                seat, region, tally = details
                ways = [way for way in ways if suited_cards(way, seat, region, tally) >= 1]
            else:
                seat, region, tally, lost = details
                explanations = [lost] if lost else [0, 1]
                ways = [way for way in ways if suited_cards(way, seat, region, tally) in explanations]
        assert self.drawers in ways
        return ways

    def doctor_drawers(self, seat):
        if not self.has_doctors:
            return {region: [] for region in DOCTORS}
        ways = [self.drawers] if seat is None or self.open_hands else self.possible_drawers(seat)
        names = {other: f"player_{other}" for other in range(self.players)} | {"rogue": "rogue", "nobody": "nobody"}
        return {
            region: [name for drawer, name in names.items() if any(way[region] == drawer for way in ways)]
            for region in DOCTORS
        }

    def view(self, seat):
        view = {
            "hands": [
                in_order(hand) if self.open_hands or seat in (None, owner) else None
                for owner, hand in enumerate(self.hands)
            ],
            "hand_sizes": [len(hand) for hand in self.hands],
            "tallies": [list(tally.values()) for tally in self.tallies],
            "doctors_played": self.doctors_played,
            "doctor_drawers": self.doctor_drawers(seat),
            "discarded": in_order(card for card in self.discarded if not is_doctor(card)),
            "deck_sizes": [len(self.decks[region]) for region in REGIONS],
            "open_regions": self.open_regions,
            "tokens": self.tokens,
            "shown": self.shown,
            "face_up": self.face_up,
            "face_down": self.face_down,
            "infected": self.infected,
            "round": self.round,
        }
        if self.closing_moves_all:
            view["closing_moves_all"] = True
        return view


def suited_cards(way, seat, region, tally):
    """How many cards of the region's suit the seat holds, if the doctors were drawn this way."""
    return tally - 1 if way.get(region) == seat else tally


def ways_after_draw(ways, viewer, drawer, region, card, cards_left):
    if region not in DOCTORS:
        return ways
    seen = drawer in (viewer, "rogue")
    after = []
    for way in ways:
        in_deck = way[region] == "nobody"
        if in_deck and (is_doctor(card) or not seen):
            after.append(way | {region: drawer})
        if not (seen and is_doctor(card)) and (cards_left or not in_deck):
            after.append(way)
    return [way for index, way in enumerate(after) if way not in after[:index]]
