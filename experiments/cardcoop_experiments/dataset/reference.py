"""Minari's reference scores, which put a return on a scale from random play to an expert's."""

import numpy as np

from cardcoop_agents.lookup import BuiltIn
from cardcoop_agents.teams import script_of
from cardcoop_env import Setup
from cardcoop_env.engine import MoveLog
from cardcoop_experiments.evaluation import play_block
from cardcoop_experiments.store.records import Record

GAMES = 256  # for each seat


def _mean_return(setup: Setup, agent: str, partner: str, shaped: bool) -> float:
    """Of an episode of the agent's, in each seat in turn."""
    returns = []
    for seat in range(setup.players):
        deals, team = range(GAMES), [agent if other == seat else partner for other in range(setup.players)]
        outcomes = play_block(setup, team, deals, seat, on_moves=(log := MoveLog(setup, deals, seat)))
        if setup.spec.kind == "cooperative" and not shaped:  # the return is the win, and making episodes is slow
            returns.append(outcomes.won)
            continue
        for episodes in log.episodes(shaped, one_seat=False):
            starts = np.cumsum(episodes.steps) - episodes.steps
            seats = episodes.infos["seat"][starts + np.arange(len(starts))]
            returns.append(np.add.reduceat(episodes.rewards, starts)[seats == seat])
    return float(np.concatenate(returns).mean())


def reference_scores(setup: Setup, shaped: bool) -> Record:
    """For the environment that a dataset recovers, whose other seats are the scripted team's or else random.

    With no team, the most is what a certain win earns. There are none if nothing can do better than random play.
    """
    if setup.spec.kind == "story":
        return {}
    if script_of(setup.name):
        least, most = (
            _mean_return(setup, BuiltIn(agent), BuiltIn("scripted"), shaped) for agent in ("random", "scripted")
        )
    else:
        least = _mean_return(setup, BuiltIn("random"), BuiltIn("random"), shaped)
        most = 2.0 if shaped and not setup.spec.lacks_progress else 1.0
    scores = {"ref_min_score": least, "ref_max_score": most, "num_episodes_average_score": GAMES * setup.players}
    return scores if most > least else {}
