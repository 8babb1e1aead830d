"""Turn order, legal cards and trick winners against OpenSpiel's `oh_hell`, on deals scripted through its chance nodes.

Its dealer may not make the bids add up, and ours must. Bids do not bear on its play, so there everybody bids 0.
"""

from collections import Counter

import pytest

import cardcoop_env as cc
from tests.chance import CARDS
from tests.support import dealt, is_over, legal_actions, moves

pyspiel = pytest.importorskip("pyspiel")

DEALS = 800  # for each player count
BID_ZERO = 52


def their_card(name):
    return 4 * "23456789TJQKA".index(name[0]) + "CDSH".index(name[1])


THEIR_CARDS = [their_card(name) for name in CARDS[:52]]  # by our action


def offered(state, action):
    """`apply_action` would accept a revoke, so every action is looked for among the legal ones first."""
    assert action in state.legal_actions()
    state.apply_action(action)


def their_deal(game, view):
    """The same deal with the bidding done, and the seats in the order that they bid."""
    state, bidders = game.new_initial_state(), []
    offered(state, view["deal_size"])
    offered(state, view["dealer"])
    for one_each in zip(*view["hands"], strict=True):
        for name in one_each:
            offered(state, their_card(name))
    offered(state, their_card(view["upcard"]))
    for _ in view["hands"]:
        bidders.append(state.current_player())
        offered(state, BID_ZERO)
    return state, bidders


def compare_deal(game, env, actions):
    """Plays one deal in both, and returns its size and whether it went to the last trick."""
    view, record = env.view(None), env._games[0]  # a view at every step would take most of the time
    state, bidders = their_deal(game, view)
    while record["unbid"]:
        assert env.agent_selection == f"player_{bidders.pop(0)}"
        env.step(next(actions))
    while record["deals"] == view["deals"]:
        assert env.agent_selection == f"player_{state.current_player()}"
        assert sorted(THEIR_CARDS[action] for action in legal_actions(env)) == state.legal_actions()
        action, tricks = next(actions), record["tricks"][: env.max_num_agents].tolist()
        offered(state, THEIR_CARDS[action])
        env.step(action)
    if state.is_terminal():
        # A seat scores a point for each trick, and a bonus of 10 if it took none, as it bid.
        tricks[record["last_taker"]] += 1
        assert state.returns() == [taken or 10 for taken in tricks]
    else:
        assert record["last_taker"] == state.current_player()
    return view["deal_size"], state.is_terminal()


@pytest.mark.parametrize("players", cc.spec("concensus").players)
def test_oh_hell_agrees(players):
    game, setup = pyspiel.load_game("oh_hell", {"players": players}), cc.Setup("concensus", players)
    compared, seed = Counter(), 0
    while compared.total() < DEALS:
        env = dealt(setup, seed)
        actions = moves(env, seed)
        while not is_over(env):
            compared[compare_deal(game, env, actions)] += 1
        seed += 1
    assert {size for size, played_out in compared if played_out} == set(range(1, setup.options["hand_size"] + 1))
