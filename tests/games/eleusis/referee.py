"""Eleusis in plain Python. It looks up which sentence a drawn index means, and judges every card and guess itself."""

from cardcoop_env.games.eleusis.words import rules_of

RANKS = "A23456789TJQK"
SUITS = "CDHS"
CARDS = [rank + suit for suit in SUITS for rank in RANKS]
TIERS = ["easy", "medium", "hard"]
HAND_SIZE = 7


def rank(card):
    return RANKS.index(card[0]) + 1


def suit(card):
    return card[1]


def is_red(card):
    return suit(card) in "DH"


def is_odd(card):
    return card[0] in "A3579JK"


def is_low(card):
    return card[0] in "A234567"


def is_face(card):
    return card[0] in "JQK"


def follows_in_suit(first, second):
    return suit(first) + suit(second) in ("CD", "DH", "HS", "SC")


def is_within_above(first, second, steps):
    """Whether counting up from the first card, with the ace after the king, meets the second's rank in time."""
    return second[0] in (RANKS + RANKS)[rank(first) : rank(first) + steps]


TESTS = {
    "test red": lambda last, new: is_red(new),
    "test black": lambda last, new: not is_red(new),
    "test club": lambda last, new: suit(new) == "C",
    "test diamond": lambda last, new: suit(new) == "D",
    "test heart": lambda last, new: suit(new) == "H",
    "test spade": lambda last, new: suit(new) == "S",
    "test odd": lambda last, new: is_odd(new),
    "test even": lambda last, new: not is_odd(new),
    "test low": lambda last, new: is_low(new),
    "test high": lambda last, new: not is_low(new),
    "test face": lambda last, new: is_face(new),
    "test number": lambda last, new: not is_face(new),
    "test same colour": lambda last, new: is_red(new) == is_red(last),
    "test other colour": lambda last, new: is_red(new) != is_red(last),
    "test same suit": lambda last, new: suit(new) == suit(last),
    "test other suit": lambda last, new: suit(new) != suit(last),
    "test next suit": lambda last, new: follows_in_suit(last, new),
    "test previous suit": lambda last, new: follows_in_suit(new, last),
    "test same parity": lambda last, new: is_odd(new) == is_odd(last),
    "test other parity": lambda last, new: is_odd(new) != is_odd(last),
    "test same half": lambda last, new: is_low(new) == is_low(last),
    "test other half": lambda last, new: is_low(new) != is_low(last),
    "test same rank": lambda last, new: rank(new) == rank(last),
    "test one apart": lambda last, new: is_within_above(last, new, 1) or is_within_above(new, last, 1),
    "test higher": lambda last, new: rank(new) > rank(last),
    "test lower": lambda last, new: rank(new) < rank(last),
    "test no higher": lambda last, new: rank(new) <= rank(last),
    "test no lower": lambda last, new: rank(new) >= rank(last),
    "test up to three above": lambda last, new: is_within_above(last, new, 3),
    "test up to three below": lambda last, new: is_within_above(new, last, 3),
    "test up to six above": lambda last, new: is_within_above(last, new, 6),
    "test up to six below": lambda last, new: is_within_above(new, last, 6),
}
CONDITIONS = {"guess if last is red": is_red, "guess if last is odd": is_odd, "guess if last is low": is_low}
FORMS = ["guess one test", "guess both", "guess either", *CONDITIONS]

PHRASES = {
    "test red": "red",
    "test black": "black",
    "test club": "a club",
    "test diamond": "a diamond",
    "test heart": "a heart",
    "test spade": "a spade",
    "test odd": "odd",
    "test even": "even",
    "test low": "low (A-7)",
    "test high": "high (8-K)",
    "test face": "a face card",
    "test number": "a number card (A-10)",
    "test same colour": "of the last card's colour",
    "test other colour": "of a different colour from the last card",
    "test same suit": "of the last card's suit",
    "test other suit": "of a different suit from the last card",
    "test next suit": "of the next suit in the cycle C-D-H-S",
    "test previous suit": "of the previous suit in the cycle C-D-H-S",
    "test same parity": "of the last card's parity",
    "test other parity": "of a different parity from the last card",
    "test same half": "in the last card's half (A-7, 8-K)",
    "test other half": "in a different half (A-7, 8-K) from the last card",
    "test same rank": "of the last card's rank",
    "test one apart": "one rank from the last card (wrapping)",
    "test higher": "higher than the last card",
    "test lower": "lower than the last card",
    "test no higher": "no higher than the last card",
    "test no lower": "no lower than the last card",
    "test up to three above": "1 to 3 ranks above the last card (wrapping)",
    "test up to three below": "1 to 3 ranks below the last card (wrapping)",
    "test up to six above": "1 to 6 ranks above the last card (wrapping)",
    "test up to six below": "1 to 6 ranks below the last card (wrapping)",
}
WORDINGS = {
    "guess one test": "The card must be {}.",
    "guess both": "The card must be both {} and {}.",
    "guess either": "The card must be {}, or {}.",
    "guess if last is red": "If the last card is red, the card must be {}; otherwise {}.",
    "guess if last is odd": "If the last card is odd, the card must be {}; otherwise {}.",
    "guess if last is low": "If the last card is low (A-7), the card must be {}; otherwise {}.",
}


def accepts(sentence, last, new):
    """A sentence is the moves that spell it: a form, then its tests."""
    form, *tests = sentence
    passed = [TESTS[test](last, new) for test in tests]
    if form in ("guess one test", "guess both"):
        return all(passed)
    if form == "guess either":
        return any(passed)
    return passed[0] if CONDITIONS[form](last) else passed[1]


def others(card):
    return [other for other in CARDS if other != card]


def last_cards(rule):
    return [card for card in CARDS if any(accepts(rule, before, card) for before in others(card))]


def is_right(guess, rule):
    return all(
        accepts(guess, last, new) == accepts(rule, last, new) for last in last_cards(rule) for new in others(last)
    )


def in_english(sentence):
    form, *tests = sentence
    return WORDINGS[form].format(*(PHRASES[test] for test in tests))


def bare(text):
    return "".join(text.lower().split()).removesuffix(".")


def rule_worded(text):
    (rule,) = (rule for tier in TIERS for rule in rules_of(tier, "all") if bare(in_english(rule)) == bare(text))
    return list(rule)


def in_order(cards):
    return sorted(cards, key=CARDS.index)


class Referee:
    def __init__(self, chance, players, variants, options):
        self.chance = chance
        self.players = players
        self.rules = options.get("rules", "all")
        self.split = options.get("split", "all")
        self.open_hands = options.get("open_hands", False)

        if options.get("rule") is None:
            tier = TIERS[chance.below(len(TIERS))] if self.rules == "all" else self.rules
            candidates = rules_of(tier, self.split)
            self.rule = list(candidates[chance.below(len(candidates))])
        else:
            self.rule = rule_worded(options["rule"])

        starter = chance.pick(last_cards(self.rule))
        self.deck = set(others(starter))
        self.hands = []
        for _ in range(players):
            self.hands.append(chance.deal(self.deck, HAND_SIZE))
            self.deck -= self.hands[-1]
        self.draws_left = min(len(self.deck), options.get("deck_size", 37))

        self.mainline = [starter]
        self.sidelines = [[]]
        self.wrong_guesses = []
        self.guess = []
        self.phase = "playing"
        self.turns = 0
        self.last_played = None
        self.to_move = 0
        self.outcome = None
        self.winners = []

    def legal_moves(self):
        if self.phase == "playing":
            return [f"play {card}" for card in self.hands[self.to_move]]
        if self.phase == "choosing a form":
            return ["no guess", *FORMS]
        return list(TESTS)

    def play(self, name):
        assert self.outcome is None
        assert name in self.legal_moves()
        self.last_played = None
        if self.phase == "playing":
            self.play_card(name.removeprefix("play "))
        elif name == "no guess":
            self.end_turn()
        else:
            self.spell(name)

    def play_card(self, card):
        hand = self.hands[self.to_move]
        hand.remove(card)
        self.turns += 1
        self.last_played = card
        if accepts(self.rule, self.mainline[-1], card):
            self.mainline.append(card)
            self.sidelines.append([])
            if hand:
                self.phase = "choosing a form"
            else:
                self.win("empty hand")
        else:
            self.sidelines[-1].append(card)
            if self.draws_left:
                self.draws_left -= 1
                drawn = self.chance.pick(self.deck)
                self.deck.remove(drawn)
                hand.add(drawn)
                self.end_turn()
            else:
                self.outcome = "deck ran out"

    def spell(self, name):
        self.guess.append(name)
        if len(self.guess) == 1:
            self.phase = "choosing the first test"
        elif len(self.guess) == 2 and self.guess[0] != "guess one test":
            self.phase = "choosing the second test"
        elif is_right(self.guess, self.rule):
            self.win("right guess")
        else:
            self.wrong_guesses.append(self.guess)
            self.guess = []
            self.end_turn()

    def end_turn(self):
        self.phase = "playing"
        self.to_move = (self.to_move + 1) % self.players

    def win(self, outcome):
        self.phase = "playing"
        self.outcome = outcome
        self.winners = list(range(self.players))

    def view(self, seat):
        return {
            "hands": [
                in_order(hand) if self.open_hands or seat in (None, owner) else None
                for owner, hand in enumerate(self.hands)
            ],
            "hand_sizes": [len(hand) for hand in self.hands],
            "mainline": self.mainline,
            "sidelines": [in_order(cards) for cards in self.sidelines],
            "wrong_guesses": self.wrong_guesses,
            "wrong_sentences": [in_english(guess) for guess in self.wrong_guesses],
            "guess": self.guess,
            "rule": in_english(self.rule) if seat is None else None,
            "rule_steps": self.rule if seat is None else None,
            "phase": self.phase,
            "turns": self.turns,
            "last_played": self.last_played,
            "deck_size": self.draws_left,
            "rules": self.rules,
            "split": self.split,
        }
