"""What a seat's samples hold, against an enumeration of every way that a small game could have gone.

A story is a list of calls on places. `World` follows one in plain lists, and knows nothing of masks or tokens. It goes
through every shuffle and every hidden choice, and keeps those that look to a seat as the real game did.
"""

from collections import Counter
from functools import cache
from itertools import combinations, permutations
from random import Random

import numpy as np
import pytest
from scipy.stats import chisquare

import cardcoop_env as cc
from cardcoop_env import authoring as a
from cardcoop_env.compiler.records import plain_dtype
from cardcoop_env.core.drivers import drivers_for
from cardcoop_env.core.game_arrays import deal_games, resample_games, take_rows
from cardcoop_env.core.position import Position
from cardcoop_env.declare.places import resampling

pytestmark = pytest.mark.xdist_group("places")
SEATS = range(3)
PLACES = ["deck", "aside", "table", *(f"{name}{seat}" for name in ("hand", "rack") for seat in SEATS)]
DIFFERENT, COPIES = "ABCDEF", "AABBCD"


class Table(a.Game):
    deck = a.FaceDown()
    aside = a.FaceDown()
    table = a.FaceUp()
    hands = a.Hands()
    racks = a.Hands("others", slots=a.Axis("slot", 6))


@a.rule
def reset(game):
    pass


@a.rule
def legal_moves(game):
    a.allow(game, 0)


@a.rule
def step(game, action):
    """The stories stand in for this. It only has to show that cards are hidden again, and claims made."""
    game.table.draw(game.hands[0])
    game.hands[0].announce_any(game.table)


@cache
def setup_for(cards, attempts=resampling.ATTEMPTS):
    rules, moves = a.Rules(reset, legal_moves, step), [a.Move("go")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resampling, "ATTEMPTS", attempts)
        return cc.Setup(
            a.GameSpec(
                name="x", players=(3,), state=Table, deck=a.Deck(cards), rules=rules, moves=moves, outcomes={1: ""}
            )
        )


def sees(seat, place):
    return place in ("table", f"hand{seat}") or (place.startswith("rack") and place != f"rack{seat}")


def is_ordered(place):
    return not place.startswith(("hand", "table"))


class World(dict):
    """The cards of each place, as a string."""

    def __hash__(self):
        return hash(tuple(self.values()))

    def changed(self, place, cards):
        return World(self | {place: cards if is_ordered(place) else "".join(sorted(cards))})

    def moved(self, place, index, to):
        cards = self[place]
        rest = self.changed(place, cards[:index] + cards[index + 1 :])
        return rest.changed(to, rest[to] + cards[index])

    def after(self, call, place, *rest):
        """Each equally likely way that a call can go: the new world, what is told, and to which seats."""
        cards = self[place]
        if call in ("draw", "draw_openly"):
            told = [seat for seat in SEATS if call == "draw_openly" or sees(seat, place) or sees(seat, rest[0])]
            indices = [len(cards) - 1] if is_ordered(place) else range(len(cards))
            return [(self.moved(place, index, rest[0]), cards[index], told) for index in indices]
        if call == "move_all":
            world = self.changed(rest[0], self[rest[0]] + cards).changed(place, "")
            return [(world, None, [])]
        if call == "shuffle":
            return [(self.changed(place, "".join(order)), None, []) for order in permutations(cards)]
        if call == "show_slot":
            return [(self, cards[rest[0]], [rest[1]])]
        if call == "show_all":
            return [(self, cards, [rest[0]])]
        inside = [card in rest[0] for card in cards]
        told = {"announce_any": any(inside), "announce_count": sum(inside), "announce_slots": inside}[call]
        return [(self, told, SEATS)]

    def sight(self, seat):
        return [self[place] for place in PLACES if sees(seat, place)]


class Played:
    """A story, played by the real rules."""

    def __init__(self, setup, seed):
        self.setup, self.cards = setup, setup.spec.deck.names
        self.games = setup.template.astype(plain_dtype(setup.spec.state))
        self.game = self.games[0]
        drivers_for(setup.spec).new_game(self.game, seed, 0, 0)
        first = World(dict.fromkeys(PLACES, "")).changed("deck", "".join(self.cards))
        self.beliefs = [Counter(world for world, *_ in first.after("shuffle", "deck")) for _ in SEATS]

    def place(self, name):
        return getattr(self.game, f"{name[:-1]}s")[int(name[-1])] if name[-1].isdigit() else getattr(self.game, name)

    def world(self):
        return World({name: "".join(self.cards[card] for card in self.place(name)) for name in PLACES})

    def play(self, call, place, *rest):
        before = self.world()
        if call.startswith("announce"):
            getattr(self.place(place), call)([self.cards.index(card) for card in rest[0] if card in self.cards])
        elif call == "draw_openly":
            self.place(place).draw(self.place(rest[0]), openly=True)
        else:
            getattr(self.place(place), call)(*(self.place(part) if part in PLACES else part for part in rest))
        self.game._notes.sum_up()
        now = self.world()
        truth, listeners = next(way[1:] for way in before.after(call, place, *rest) if way[0] == now)
        for seat, earlier in enumerate(self.beliefs):
            self.beliefs[seat] = Counter()
            for world, weight in earlier.items():
                for later, told, _ in world.after(call, place, *rest):
                    if later.sight(seat) == now.sight(seat) and (seat not in listeners or told == truth):
                        self.beliefs[seat][later] += weight

    def samples(self, seat, number):
        games = take_rows(self.games.astype(self.setup.template.dtype), np.zeros(number, int))
        resample_games(self.setup, games, seat, 7, np.arange(number))
        return games

    def worlds_in(self, games):
        keys = np.hstack([games["_cards"], games["_sets"].reshape(len(games), -1)])
        _, rows, counts = np.unique(keys, axis=0, return_index=True, return_counts=True)
        worlds, true = Counter(), self.game
        for row, count in zip(rows, counts, strict=True):
            self.game = Position(self.setup, games, row).game
            worlds[self.world()] += count
        self.game = true
        return worlds


def played(cards, story, seed=0, **keywords):
    game = Played(setup_for(cards, **keywords), seed)
    for line in story.split(";"):
        game.play(*(int(word) if word.lstrip("-").isdigit() else word for word in line.split()))
    return game


def assert_uniform(game, seat, number=6000):
    belief, found = game.beliefs[seat], game.worlds_in(game.samples(seat, number))
    assert set(found) == set(belief)
    expected = np.array(list(belief.values())) * number / belief.total()
    assert len(belief) == 1 or chisquare([found[world] for world in belief], expected).pvalue > 1e-4


DEAL = "draw deck hand0; draw deck hand1; draw deck hand1; draw deck hand2; draw deck hand2"
STORIES = {
    "a plain deal": DEAL,
    "voids that overlap": f"{DEAL}; announce_any hand1 A; announce_any hand2 B; announce_any hand1 C",
    "some of a suit": f"{DEAL}; announce_any hand1 ABC; announce_count hand2 BCD",
    "a draw after a void": "draw deck hand0; draw deck hand1; announce_any hand1 A; draw deck hand1; draw deck hand2",
    "an open pick-up": f"{DEAL}; draw deck table; draw table hand1",
    "and then a hidden discard": f"{DEAL}; draw deck table; draw table hand1; draw hand1 aside",
    "a card passed openly": f"{DEAL}; draw_openly hand1 hand2",
    "a card passed in secret, and on": f"{DEAL}; draw hand0 hand1; draw hand1 hand2",
    "a whole hand": f"{DEAL}; draw_openly deck hand1; draw hand2 table; draw hand2 table; move_all hand1 hand2",
    "a reshuffle": f"{DEAL}; draw hand1 table; draw hand2 table; move_all table deck; shuffle deck; draw deck hand1",
    "a face-down trick": f"{DEAL}; draw hand0 aside; draw hand1 aside; draw hand2 aside; shuffle aside",
    "a peek": "draw deck hand0; draw deck hand1; show_slot deck -1 0; draw deck hand2; show_all hand1 2",
    "hints": "draw deck rack0; draw deck rack0; draw deck rack0; draw deck rack1; announce_slots rack0 AB; "
    "announce_slots rack0 BC; draw rack0 table; draw deck rack0",
}


@pytest.mark.parametrize("cards", [DIFFERENT, COPIES])
@pytest.mark.parametrize("story", STORIES)
def test_samples_are_uniform_over_the_deals_that_fit(story, cards):
    game = played(cards, STORIES[story], seed=len(story))
    for seat in 0, 2:
        assert_uniform(game, seat)


def test_so_are_those_of_the_walk_that_finds_rare_deals():
    assert_uniform(played(DIFFERENT, f"{STORIES['voids that overlap']}; announce_any hand2 CDE", attempts=0), 0, 1000)


def random_call(random, world):
    place = random.choice([place for place in PLACES if world[place]])
    to = random.choice([other for other in PLACES if other != place])
    cards, seat = "".join(random.sample(DIFFERENT, random.randint(1, 3))), random.choice(SEATS)
    calls = [("draw", place, to)] * 5 + [("draw_openly", place, to)]
    if place != "table":
        calls += [("announce_any", place, cards), ("announce_count", place, cards)]
    if is_ordered(place):
        calls += [("announce_slots", place, cards), ("show_slot", place, -1, seat)]
    elif not is_ordered(to):
        calls += [("move_all", place, to)]
    if place in ("deck", "aside") and len(world[place]) < 4:
        calls += [("shuffle", place)] * 2
    return random.choice(calls)


@pytest.mark.parametrize("cards", [DIFFERENT, COPIES])
def test_whatever_happens_no_possible_deal_is_ruled_out_and_no_sample_looks_different(cards, stories=4):
    for seed in range(stories):
        game, random = played(cards, DEAL, seed), Random(seed)
        for _ in range(12):
            game.play(*random_call(random, game.world()))
        seat, true = seed % 3, Position(game.setup, game.games.astype(game.setup.template.dtype))
        samples = game.samples(seat, 20_000)
        assert set(game.beliefs[seat]) <= set(game.worlds_in(samples))
        unlisted = {"legal_moves": None}
        assert Position(game.setup, samples).view(seat) | unlisted == true.view(seat) | unlisted
        # Another seat can plan within a sample, and a sample of a sample holds nothing more of the true game.
        resample_games(game.setup, samples[100:200], (seat + 1) % 3, 1, 0)
        resample_games(game.setup, samples[:100], seat, 7, 0)
        assert (samples[:100] == game.samples(seat, 1)).all()


BURY, BID = a.Verb("bury {}", a.Deck(DIFFERENT).cards), a.Verb("bid {}", a.Axis("amount", "012"), secret=True)


class Auction(a.Game):
    deck = a.FaceDown()
    hands = a.Hands()
    bid = a.Private(0, 2)
    die = a.Secret(1, 2)


@a.rule
def deal_two_each(game):
    game.die = 1
    for hand in game.hands:
        game.deck.deal(hand, 2)


@a.rule
def bury_or_bid(game):
    for card in game.hands[game.seat]:
        a.allow(game, BURY(card))
    a.allow(game, BID(2))


@a.rule
def take_turn(game, action):
    if action in BURY:
        game.hands[game.seat].move(BURY.of(action), game.deck, at=0)
    else:
        game.bid[game.seat] = BID.of(action)


@a.rule
def holds_the_f(game):
    if 5 in game.hands[0]:
        a.lose(game, 1)


def auction_after(move, hand):
    """The position after one move, and samples of it for seat 1. Nothing here is compiled."""
    rules = a.Rules(deal_two_each, bury_or_bid, take_turn, judge=holds_the_f)
    spec = a.GameSpec(
        name="x", players=(2,), state=Auction, deck=a.Deck(DIFFERENT), rules=rules, moves=[BURY, BID], outcomes={1: ""}
    )
    setup = cc.Setup(spec)
    games = deal_games(setup, 0, range(1), cards={"hands": [list(hand), ["C", "D"]]}).astype(plain_dtype(spec.state))
    drivers_for(spec).apply_move(games[0], spec.move_names.index(move))
    samples = np.repeat(games, 60)
    for number, game in enumerate(samples):
        game.stream = number
        spec.rules.resample(game, 1)
    return Position(setup, games), [Position(setup, samples, row).view(None) for row in range(len(samples))]


@pytest.mark.parametrize(("move", "told"), [("bury A", "bury a hidden card"), ("bid 2", "bid a hidden amount")])
def test_a_secret_move_is_in_no_other_seats_view_or_sample(move, told):
    true, samples = auction_after(move, "AB")
    assert [true.view(seat)["last_move"] for seat in (None, 0, 1)] == [f"player_0: {one}" for one in (move, move, told)]
    assert (true.view(1)["bid"], true.view(1)["die"]) == ([None, 0], None)
    assert {view["last_move"] for view in samples} == {f"player_0: {told}"}
    assert {(*view["bid"], view["die"]) for view in samples} == {(bid, 0, die) for bid in range(3) for die in (1, 2)}


@pytest.mark.parametrize("hand", ["AB", "AF"])
def test_every_sample_gets_the_true_games_verdict(hand):
    true, samples = auction_after("bid 2", hand)
    assert (true.view(1)["outcome"] is not None) == ("F" in hand)
    expected = {pair for pair in combinations("ABEF", 2) if ("F" in pair) == ("F" in hand)}
    assert {tuple(view["hands"][0]) for view in samples} == expected


def test_the_observation_shows_what_a_seat_remembers_and_can_be_made_uncompiled():
    true, _ = auction_after("bury A", "AB")
    seen = np.zeros(1, plain_dtype(true.setup.spec.observation))[0]
    true.setup.spec.rules.observe(true.game, 0, seen)
    assert (seen.your_hand.tolist(), seen.deck.tolist()) == ([0, 1, 0, 0, 0, 0], [1, 0, 0, 0, 0, 0])
    assert (seen.deck_size, seen.hand_sizes.tolist(), seen.deck_top) == (3, [1, 2], 0)
