"""`cardcoop check` on small games that draw their cards in different ways."""

import random
from dataclasses import replace
from random import randrange
from typing import Annotated

import numpy as np
import pytest
from numpy.random import randint

from cardcoop_env import authoring as a
from cardcoop_env.authoring import below as roll
from cardcoop_env.testing import ContractError, chance, run_checks, secrecy, soundness, symmetries
from cardcoop_env.testing.errors import Skipped

pytestmark = pytest.mark.xdist_group("check")

CARDS, HAND, TURNS, LATE = 100, 4, 24, 20
DECK = a.Deck(str(number) for number in range(CARDS))


class Table(a.Game):
    pack: Annotated[a.Row, "i1", CARDS]
    hands: Annotated[a.Row, "i1", (3, HAND)]
    secret: a.Int
    with_secret: a.Int


class Seen:
    hand: Annotated[a.Row, a.Field.category("Your cards.", CARDS - 1, a.Axis("place", HAND))]


@a.rule
def refill(game):
    for card in range(CARDS):
        game.pack[card] = card


@a.rule
def by_an_alias_of_below(game):
    for place in range(3 * HAND):
        game.hands[place // HAND, place % HAND] = roll(game, CARDS)


@a.rule
def by_take_from(game):
    refill(game)
    for place in range(3 * HAND):
        game.hands[place // HAND, place % HAND] = a.take_from(game, game.pack, CARDS - place)
    refill(game)


@a.rule
def by_a_shuffle(game):
    refill(game)
    for last in range(CARDS - 1, 0, -1):
        other = a.below(game, last + 1)
        game.pack[last], game.pack[other] = game.pack[other], game.pack[last]
    for place in range(3 * HAND):
        game.hands[place // HAND, place % HAND] = game.pack[place]
    refill(game)


@a.rule
def by_its_own_generator(game):
    state = a.random_bits(game) & 0xFFFFFFFF
    for place in range(3 * HAND):
        state = (state * 1664525 + 1013904223 ^ state >> 15) & 0xFFFFFFFF
        game.hands[place // HAND, place % HAND] = (state >> 8) % CARDS


@a.rule
def legal_moves(game):
    a.allow_each(game, 0, 3)


@a.rule
def step(game, action):
    if game.with_secret and game.steps == LATE:
        game.secret = a.below(game, 5)
    if game.steps == TURNS:
        a.win(game, 1)
    game.seat = a.left_of(game, game.seat, 1)


@a.rule
def observe(game, seat, seen):
    for place in range(HAND):
        seen.hand[place] = game.hands[seat, place]


@a.rule
def redraw_hands(game, seat):
    for other in range(3):
        for place in range(HAND * (other != seat)):
            game.hands[other, place] = a.below(game, CARDS)


@a.rule
def redraw_all(game, seat):
    redraw_hands(game, seat)
    if game.with_secret and game.steps > LATE:
        game.secret = a.below(game, 5)


@a.rule
def redraw_nothing(game, seat):
    pass


@a.rule
def redraw_all_but_one_card(game, seat):
    kept = game.hands[2, HAND - 1]
    redraw_all(game, seat)
    game.hands[2, HAND - 1] = kept


@a.rule
def blank_all(game, seat):
    game.secret = 0
    for other in range(3):
        for place in range(HAND * (other != seat)):
            game.hands[other, place] = 0


SPEC = a.GameSpec(
    name="hands",
    players=(3,),
    state=Table,
    observation=Seen,
    rules=a.Rules(by_an_alias_of_below, legal_moves, step, observe, redraw_all),
    moves=[a.Move("left"), a.Move("right")],
    outcomes={1: "done"},
    deck=DECK,
    variants={"with_secret": a.Variant(None, "A number is drawn face down, late in the game.")},
)


def with_rules(**rules):
    return replace(SPEC, rules=replace(SPEC.rules, **rules))


@pytest.mark.parametrize("reset", [by_an_alias_of_below, by_take_from, by_a_shuffle])
def test_a_resample_must_redraw_every_hidden_card_however_they_are_dealt(reset):
    assert secrecy.resampling(with_rules(reset=reset), 0) is None
    for resample in redraw_nothing, redraw_all_but_one_card:
        with pytest.raises(ContractError, match=r"hands back what player_\d has not seen, in `hands`"):
            secrecy.resampling(with_rules(reset=reset, resample=resample), 0)


def test_a_resample_must_redraw_what_only_a_variant_hides_late_in_the_game():
    with pytest.raises(ContractError, match=r"in `secret` \[3 players, with_secret"):
        secrecy.resampling(with_rules(resample=redraw_hands), 0)


def test_a_resample_must_draw():
    with pytest.raises(ContractError, match="the same game from every seed"):
        secrecy.resampling(with_rules(resample=blank_all), 0)


def test_a_resample_must_redraw_a_move_that_the_view_hides():
    @a.rule
    def choose(game, action):
        game.secret = action
        if game.steps == 2:
            a.win(game, 1)

    def view(game, seat, options):
        return {"last_move": {"seat": 0, "move": int(game.secret) if seat in (None, 0) else None}}

    spec = replace(SPEC, rules=replace(SPEC.rules, step=choose), words=a.Words(view=view))
    with pytest.raises(ContractError, match=r"player_1 has not seen, in `secret`"):
        secrecy.resampling(spec, 0)


def test_a_deal_that_cannot_be_followed_is_never_ok():
    rules = replace(SPEC.rules, reset=by_its_own_generator)
    assert isinstance(secrecy.resampling(replace(SPEC, rules=rules, variants={}), 0), Skipped)
    with pytest.raises(ContractError, match="draws nothing anew"):
        secrecy.resampling(replace(SPEC, rules=replace(rules, resample=redraw_nothing), variants={}), 0)


def test_a_check_that_could_not_be_made_says_so():
    spec = replace(with_rules(resample=redraw_nothing), variants={})
    for check in soundness.cards, soundness.variants, secrecy.leaks, symmetries.symmetries:
        assert isinstance(check(spec, 0), Skipped), check


@pytest.mark.parametrize(
    ("draw", "source"),
    [
        (lambda: random.randint(0, 3), "random"),
        (lambda: randrange(4), "random"),
        (lambda: np.random.randint(4), "numpy.random"),
        (lambda: randint(4), "numpy.random"),
    ],
)
def test_chance_from_elsewhere_is_named(draw, source):
    a.rule(draw)

    @a.rule
    def resample(game, seat):
        game.secret = draw()

    (result,) = run_checks(with_rules(resample=resample))
    assert result.verdict == "FAILED"
    assert f"line {draw.__code__.co_firstlineno}) uses `{source}`" in result.fault


def test_a_field_may_be_called_random():
    @a.rule
    def resample(game, seat):
        game.random = np.int64(1)

    chance.chance(with_rules(resample=resample), 0)
