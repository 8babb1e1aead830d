import numpy as np

import cardcoop_env as cc
from cardcoop_agents.teams.concensus.casual import Memory, forget
from cardcoop_env.compiler.bits import members
from cardcoop_env.compiler.buffers import read_bits
from cardcoop_env.compiler.records import plain_dtype
from cardcoop_env.declare.cards import CARD_NAMES
from cardcoop_env.games.concensus.observation import Observation
from tests.support import dealt, moves


def test_only_gathered_cards_are_forgotten_and_they_stay_so_until_the_next_deal():
    env, forgotten, longest = dealt(cc.Setup("concensus", hand_size=6, max_deals=8)), set(), 0
    mind = np.zeros(1, plain_dtype(Memory))[0]
    mind.carelessness = 1
    for index, action in enumerate(moves(env, 0, skill=1)):
        view = env.view(None)
        if view["phase"] == "bidding":
            forgotten = set()
        elif view["to_move"] == 0:
            seen, mind.seed = np.zeros(1, plain_dtype(Observation))[0], index
            env.setup.spec.rules.observe(env.position().game, 0, seen)
            gone = read_bits(seen.gone)
            forget(seen, mind)
            earlier, forgotten = forgotten, {CARD_NAMES[card] for card in members(gone ^ read_bits(seen.gone))}
            assert earlier <= forgotten <= set(view["played"]) - set(view["trick"])
            longest = max(longest, len(forgotten))
        env.step(action)
    assert longest > 5
