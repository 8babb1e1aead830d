"""The games of cards and places in `examples/`, each against slow, plain rules that were written from its README.

A referee is like those of `tests/contract/test_referee.py`. It also has `last_move`, `measure()` and `progress()`, and
its `view(seat)` has every key that is the game's own, so a view that shows anything more fails.
"""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import cardcoop_env as cc
from tests.chance import Chance
from tests.examples.four_piles import referee as four_piles
from tests.examples.task_tricks import referee as task_tricks

EXAMPLES = Path(__file__).parents[2] / "examples"
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(EXAMPLES / "four_piles")
    patch.syspath_prepend(EXAMPLES / "task_tricks")
    from cardcoop_four_piles import SPEC as FOUR_PILES
    from cardcoop_task_tricks import SPEC as TASK_TRICKS


def assert_deductions_are_sound(view, referee, seat):
    """Task Tricks: the view shows all that the seat was told of each hidden card, and nothing that does not follow."""
    hidden, told = referee.hidden_from(seat), referee.holders_as_told(seat)
    holding = {owner for owner in hidden if referee.hands[owner]}
    for owner, (known, ruled_out) in enumerate(zip(view["hands_known"], view["hands_ruled_out"], strict=True)):
        if owner in holding:
            named = task_tricks.in_order(set(known) & set(referee.hands[owner]))
            assert known == [None] * (len(referee.hands[owner]) - len(named)) + named
            assert referee.revealed[owner] & set(referee.hands[owner]) <= set(named)
            assert ruled_out == task_tricks.in_order(set(ruled_out) & set(told) - set().union(*referee.revealed))
        else:
            assert known == ruled_out == []
    for card, possible in referee.possible_holders(seat).items():
        known_in = {owner for owner in holding if card in view["hands_known"][owner]}
        not_ruled_out = {owner for owner in holding if card not in view["hands_ruled_out"][owner]}
        assert possible <= not_ruled_out
        assert possible <= (known_in or not_ruled_out) <= told[card]


def assert_agree(env, referee, moves, viewers):
    to_move = None if referee.outcome else referee.to_move
    legal = [] if referee.outcome else sorted(referee.legal_moves(), key=moves.get)
    mask = env.observe(env.agent_selection)["action_mask"]
    assert np.flatnonzero(mask).tolist() == [moves[name] for name in legal]
    assert referee.outcome or env.agent_selection == f"player_{to_move}"
    for seat in viewers:
        view = env.view(None if seat is None else f"player_{seat}")
        if referee.outcome:
            view.pop("phase", None)  # It means nothing once the game is over.
        expected = referee.view(seat) | {
            "game": env.setup.name,
            "players": referee.players,
            "variants": list(env.setup.variants),
            "seat": seat,
            "to_move": to_move,
            "legal_moves": legal if seat in (None, to_move) else [],
            "last_move": referee.last_move,
            "outcome": referee.outcome,
            "winners": referee.winners,
        }
        if "hands_known" in expected:
            assert_deductions_are_sound(view, referee, seat)
            expected |= {key: view[key] for key in ("hands_known", "hands_ruled_out")}
        assert view == expected
    game, spec = env.position().game, env.setup.spec
    assert spec.rules.progress(game, 0) == pytest.approx(referee.progress())
    if referee.outcome:
        assert spec.measure.of(game) == referee.measure()


def step_together(spec, rules, players, variants, options, seed, choose):
    """Plays one game, in which `choose(referee, chooser)` names each move, and returns its outcome.

    Views are slow to make, so all of them are compared at the deal and at the end, and one at each step between.
    """
    env = cc.make(spec, num_players=players, variants=variants, **options)
    env.reset(seed=seed)
    referee, chooser = rules.Referee(Chance(seed), players, variants, options), random.Random(seed)
    moves, everybody = {name: action for action, name in enumerate(rules.MOVES)}, [None, *range(players)]
    viewers = random.Random(f"viewers {seed}")
    assert_agree(env, referee, moves, everybody)
    while not referee.outcome:
        name = choose(referee, chooser)
        referee.play(name)
        env.step(moves[name])
        assert_agree(env, referee, moves, everybody if referee.outcome else [viewers.choice(everybody)])
    return referee.outcome


def at_random(referee, chooser):
    return chooser.choice(referee.legal_moves())


def smallest_gap(referee, chooser):
    """Four Piles: plays the card that uses up the least of a pile, and goes on while that is next to nothing."""

    def gap(card, pile):
        cards = referee.piles[pile]
        return card - (cards or [1])[-1] if pile.startswith("up") else (cards or [100])[-1] - card

    gaps = {name: gap(*play) for name, play in referee.plays().items()}
    if not referee.owed:
        gaps["end turn"] = 2.5
    return min(gaps, key=gaps.get)


def towards_the_tasks(referee, chooser):
    """Task Tricks: looks at every hand, and plays a card with which the trick can do the most tasks and lose none."""
    if referee.phase != "playing":
        return "pass" if "pass" in referee.legal_moves() and chooser.random() < 0.7 else at_random(referee, chooser)

    def worth(trick):
        led = task_tricks.suit(trick[referee.leader])
        if len(trick) < referee.players:
            seat = (referee.leader + len(trick)) % referee.players
            hand = referee.hands[seat]
            return max(worth(trick | {seat: card}) for card in (task_tricks.of_suit(led, hand) or hand)[:3])
        winner = max(trick, key=lambda seat: (trick[seat][0] == "T", task_tricks.suit(trick[seat]) == led, trick[seat]))
        takers = [seat for seat, tasks in enumerate(referee.to_win) for card in trick.values() if card in tasks]
        return len(takers) if set(takers) <= {winner} else -1

    return max(referee.legal_moves(), key=lambda name: worth(referee.trick | {referee.to_move: name.split()[1]}))


def away_from_the_tasks(referee, chooser):
    """Task Tricks: keeps the tasks' cards for as long as it can, so that the game is long."""
    kept = {f"play {card}" for tasks in referee.to_win for card in tasks}
    return chooser.choice([name for name in referee.legal_moves() if name not in kept] or referee.legal_moves())


def outcomes(spec, rules, players, settings, ways_to_play):
    games = [(variants, options, choose) for variants, options in settings for choose in ways_to_play]
    return Counter(
        step_together(spec, rules, players, variants, options, seed, choose)
        for seed, (variants, options, choose) in enumerate(games, 100 * players)
    )


@pytest.mark.xdist_group("four_piles")
@pytest.mark.parametrize("players", [1, 2, 3, 4, 5])
def test_four_piles_agrees_with_its_referee(players):
    settings = [
        ([], {}),
        ([], {"hand_size": 12}),
        ([], {"hand_size": 4}),
        ([], {"open_hands": True}),
        (["three_cards"], {}),
        (["three_cards"], {"hand_size": 12}),
        (["small_hands"], {}),
        (["small_hands"], {"hand_size": 12}),
        (["three_cards", "small_hands"], {"hand_size": 4}),
    ]
    reached = outcomes(FOUR_PILES, four_piles, players, settings, [at_random, smallest_gap])
    assert set(reached) == {"all cards played", "stuck"}


@pytest.mark.xdist_group("task_tricks")
@pytest.mark.parametrize("players", [3, 4, 5])
def test_task_tricks_agrees_with_its_referee(players):
    settings = [
        ([], {}),
        ([], {"tasks": 1}),
        ([], {"tasks": 10}),
        ([], {"open_hands": True}),
        (["no_showing"], {}),
        (["no_showing"], {"tasks": 1}),
        (["no_showing"], {"tasks": 10}),
    ]
    ways_to_play = [at_random, towards_the_tasks, away_from_the_tasks]
    reached = outcomes(TASK_TRICKS, task_tricks, players, settings, ways_to_play)
    # With four or five players every card is played, so the last trick settles any task that is left.
    assert set(reached) == {"all tasks done", "task won by another"} | ({"out of tricks"} if players == 3 else set())


@pytest.mark.parametrize(
    ("spec", "rules"),
    [
        pytest.param(spec, rules, id=spec.name, marks=pytest.mark.xdist_group(spec.name))
        for spec, rules in [(FOUR_PILES, four_piles), (TASK_TRICKS, task_tricks)]
    ],
)
def test_the_actions_are_numbered_as_the_readme_says(spec, rules):
    assert list(spec.move_names) == rules.MOVES
