"""Samples against a plain account of where a seat's gifts can be, made only from the moves that the seat saw."""

from itertools import combinations

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_env.declare import streams
from cardcoop_env.games.splitting_stacks.knowledge import MAX_TRANSFERS
from cardcoop_env.seeds import Purpose, key_for
from cardcoop_env.testing import secrecy
from tests.support import dealt, is_over, play

GAME = "splitting_stacks"


def gift_heavy_move(view, gifts, random):
    """Draws, plays one card, and gives all that it can. It prefers to move cards that were gifts."""
    kinds = {kind: [name for name in view["legal_moves"] if name.startswith(kind)] for kind in ("draw", "give", "play")}
    if kinds["draw"] and (not kinds["play"] or view["hand_sizes"][view["to_move"]] <= view["players"]):
        return "draw"
    names = kinds["give"] or (kinds["play"] if view["phase"] != "playing" else []) or ["end turn"]
    passed_on = [name for name in names if name.split()[1] in gifts]
    names = passed_on if passed_on and random.random() < 0.7 else names
    return names[random.integers(len(names))]


def gift_heavy_game(env, seed):
    """Plays on, and after each move yields all events so far as (from, to, card), None being the deck or the stacks."""
    random, events, gifts = np.random.default_rng(seed), [], set()
    while not is_over(env):
        view = env.view(None)
        name = gift_heavy_move(view, gifts, random)
        words, mover = name.split(), view["to_move"]
        if name == "draw":
            events.append((None, mover, None))
        elif view["phase"] == "choosing a gift":
            events.append((mover, view["receiver"], words[1]))
            gifts.add(words[1])
        elif words[0] == "play" and view["phase"] != "choosing a stack":
            events.append((mover, None, words[1]))
        env.step(env.parse_action(name))
        yield events


def possible_placings(events, seat, players, hand_size):
    """Every way in which the cards that the seat gave, and has not seen since, can lie: sets of (card, holder)."""
    worlds, sizes = {frozenset()}, dict.fromkeys([None, *range(players)], hand_size)
    for source, target, card in events:
        after = set()
        for world in worlds:
            held = {name for name, holder in world if holder == source}
            has_another = sizes[source] > len(held)
            if source is None or (source == seat and target is None):
                after.add(world)
            elif source == seat:
                after.add(world | {(card, target)})
            elif target not in (None, seat):  # the seat does not see which card it is
                after |= {world - {(name, source)} | {(name, target)} for name in held}
                after |= {world} if has_another else set()
            elif card in held or (has_another and card not in dict(world)):
                after.add(world - {(card, source)})
        worlds = after
        sizes[source] -= 1
        sizes[target] += 1
    return worlds


def placing_in(env, followed):
    hands = env.view(None)["hands"]
    return frozenset((card, holder) for holder, hand in enumerate(hands) for card in hand if card in followed)


def assert_samples_fit(env, events, seat, samples):
    worlds = possible_placings(events, seat, env.setup.players, env.setup.options["hand_size"])
    followed = set(dict(next(iter(worlds))))
    assert placing_in(env, followed) in worlds
    found = {placing_in(env.resample(f"player_{seat}", seed), followed) for seed in range(samples)}
    assert found <= worlds
    return found, worlds


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize(("hand_size", "hand_limit"), [(2, 3), (4, 8)])
def test_no_sample_contradicts_what_the_seat_saw(players, hand_size, hand_limit):
    env = dealt(cc.Setup(GAME, players, hand_size=hand_size, hand_limit=hand_limit), seed=1)
    for index, events in enumerate(gift_heavy_game(env, 1)):
        for seat in range(players) if index % 23 == 22 else ():
            assert_samples_fit(env, events, seat, 6)
            secrecy.looks_the_same(env, f"player_{seat}")
            secrecy.does_not_peek(env, f"player_{seat}")


@pytest.mark.parametrize("players", [3, 4])
def test_every_possible_placing_is_sampled(players):
    env, choices = dealt(cc.Setup(GAME, players), seed=2), []
    for index, events in zip(range(60), gift_heavy_game(env, 2), strict=False):
        if index % 6 == 0 and 1 < len(possible_placings(events, 0, players, 4)) <= 6:
            found, worlds = assert_samples_fit(env, events, 0, 150)
            assert found == worlds
            choices.append(len(worlds))
    assert choices


@pytest.mark.parametrize("players", [3, 4])
def test_a_sample_is_a_game_in_which_every_other_seat_can_resample(players):
    env = dealt(cc.Setup(GAME, players), seed=3)
    for index, _ in enumerate(gift_heavy_game(env, 3)):
        for first, second in combinations(env.possible_agents, 2) if index % 31 == 30 else ():
            sample = env.resample(first, index)
            secrecy.looks_the_same(sample, second)
            secrecy.does_not_peek(sample, second)


def test_a_gift_that_may_have_been_passed_on_stays_with_those_it_could_reach():
    env = cc.make(GAME, num_players=4, hand_size=3)
    hands = [["8H", "2C", "3C"], ["9S", "4C", "5C"], ["2D", "3D", "4D"], ["2S", "3S", "4S"]]
    for seed in range(200):
        env.reset(seed=seed, options={"hands": hands})
        if "play 8H on stack 1" in env.view(None)["legal_moves"]:
            break
    play(env, "play 8H", "give to player_1", "give 2C to player_1", "end turn")
    env.step(env.parse_action("play 9S"))
    if env.view(None)["shown"]:
        play(env, "play on stack 1")
    play(env, "give to player_2", "give 4C to player_2")
    assert env.view("player_0")["given"] == [[]] * 4
    assert {placing_in(env.resample("player_0", seed), {"2C"}) for seed in range(40)} == {
        frozenset({("2C", holder)}) for holder in (1, 2)
    }


def draws_to_resample(env, agent, seed):
    """The random numbers that one sample takes. Each adds a constant to the stream, and each backtrack takes one."""
    start = streams.branch(key_for(seed, Purpose.RESAMPLING), 0)
    end = int(env.resample(agent, seed).position().game.stream)
    return (end - start) * pow(streams._GOLDEN, -1, 2**64) % 2**64


def test_the_log_has_room_for_any_game_and_long_games_resample_quickly():
    assert max((52 - 2 - players) + (52 - 2) * players for players in (2, 3, 4)) <= MAX_TRANSFERS  # draws, plays, gifts
    for seed in range(3):
        env = dealt(cc.Setup(GAME, 4), seed)
        *_, events = gift_heavy_game(env, seed)
        assert env.position().game.transfers == len(events)
        assert all(0 < draws_to_resample(env, agent, seed) < 10_000 for agent in env.possible_agents)
