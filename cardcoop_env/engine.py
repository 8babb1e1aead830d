"""The calls by which agents and experiments run games. They import nothing else from `core`."""

from cardcoop_env.core.episodes import Episodes, MoveLog, episodes_of_games
from cardcoop_env.core.game_arrays import observations_of, scores_of, states_of, take_rows
from cardcoop_env.core.imagination import imagined_games, own_actions, own_scores, resampled
from cardcoop_env.core.inputs import Inputs
from cardcoop_env.core.learner_batch import LearnerBatch
from cardcoop_env.core.match import Match
from cardcoop_env.core.position import Position, outcome_name
from cardcoop_env.core.seating import Seating, move_of, play_deals, turn_in
from cardcoop_env.core.turn import Agent, AgentFactory, Relay, Turn, is_repeatable

__all__ = [
    "Agent",
    "AgentFactory",
    "Episodes",
    "Inputs",
    "LearnerBatch",
    "Match",
    "MoveLog",
    "Position",
    "Relay",
    "Seating",
    "Turn",
    "episodes_of_games",
    "imagined_games",
    "is_repeatable",
    "move_of",
    "observations_of",
    "outcome_name",
    "own_actions",
    "own_scores",
    "play_deals",
    "resampled",
    "scores_of",
    "states_of",
    "take_rows",
    "turn_in",
]
