"""What kind of move each one of The Quiet Year is. There is no reward to learn from, so this is all."""

from cardcoop_agents.teams.facts import ByAction
from cardcoop_env.authoring import Float, Row, rule
from cardcoop_env.games.quiet_year import rules
from cardcoop_env.games.quiet_year.observation import Observation


class Facts:
    discovers: Float
    discusses: Float
    project_weeks: Float
    contempt_gained: Float


@rule
def describe_moves(seen: Observation, legal: Row, facts: ByAction[Facts]) -> None:
    facts[rules.DISCOVER].discovers = facts[rules.DISCUSS].discusses = 1
    for weeks in range(1, rules.LONGEST_PROJECT + 1):
        facts[rules.START + weeks - 1].project_weeks = weeks
    facts[rules.TAKE_CONTEMPT].contempt_gained = 1
    facts[rules.RETURN_CONTEMPT].contempt_gained = -1
