"""Plays games in progress to their end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardcoop_env.compiler.records import Array
from cardcoop_env.compiler.threads import run_in_slices
from cardcoop_env.core.drivers import drivers_for
from cardcoop_env.core.game_arrays import scores_of
from cardcoop_env.core.partners import Partner, make_partners
from cardcoop_env.core.seating import Seating
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.game import PLAYING
from cardcoop_env.seeds import Purpose, key_for


class Rollouts(NamedTuple):
    """How each game of a batch ended, with an entry for each.

    In a competitive game, `won` and `progress` are those of the seat that was to move at the start.

    Attributes:
        won: Whether the game was won.
        measure: The game's secondary measure.
        progress: The game's progress at its end, which tells a near miss from a rout.
        outcome: A key of `spec.outcomes`, or -1 if the game was truncated.
        steps: How many moves were made from the start.
    """

    won: Array
    measure: Array
    progress: Array
    outcome: Array
    steps: Array


def play_out(
    setup: Setup,
    games: Array,
    permutations: Array | None,
    team: Partner | Sequence[Partner],
    first: Array | None,
    seed: int | None,
    threads: int,
) -> Rollouts:
    """Changes `games` in place. `first` holds true actions, which are known to be legal."""
    drivers, rows = drivers_for(setup.spec), np.arange(len(games))
    movers, steps_before = games["seat"].copy(), games["steps"].copy()
    if first is not None:
        drivers.step(games, first)
    if isinstance(team, str) and team == "random":
        run_in_slices(drivers.play_randomly, len(games), threads, games, key_for(seed, Purpose.RANDOM_ACTIONS))
    else:
        agents = make_partners(team, setup, seed)
        if len(agents) not in (1, setup.players):
            raise ValueError(f"give one agent, or one for each of the {setup.players} seats, not {len(agents)}")
        agent_at = np.broadcast_to(np.arange(setup.players) % len(agents), (len(games), setup.players))
        seating = Seating(setup, agents, agent_at, rows, key_for(seed, Purpose.RESAMPLING), permutations)
        seating.play_out(games, rows[games["outcome"] == PLAYING])
    progress, measures = scores_of(setup, games)
    won = games["winners"] >> movers & 1 == 1
    return Rollouts(won, measures, progress[rows, movers], games["outcome"].copy(), games["steps"] - steps_before)
