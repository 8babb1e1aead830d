"""A wordless storyteller for The Quiet Year: it keeps a few projects going, and grows the map from its middle."""

from cardcoop_env.authoring import Float, Row, count, is_legal, legal_among, lowest, read_bits, rule
from cardcoop_env.games.quiet_year import rules
from cardcoop_env.games.quiet_year.observation import Observation
from cardcoop_env.games.quiet_year.rules import COLUMNS, PLACE, ROWS


class Weights:
    projects: Float = 2.0  # how many it likes to have under way


@rule
def nearest_the_middle(legal: Row) -> int:
    least, choice = 1 << 30, PLACE
    for row in range(ROWS):
        for column in range(COLUMNS):
            action = PLACE + row * COLUMNS + column
            distance = (2 * row + 1 - ROWS) ** 2 + (2 * column + 1 - COLUMNS) ** 2
            if distance < least and is_legal(legal, action):
                least, choice = distance, action
    return choice


@rule
def answer_to_the_week(seen: Observation, legal: Row) -> int:
    """Contempt for a card that cost the community something, and forgiveness after one that helped."""
    effect = seen.effects[max(seen.chosen - 1, 0)]
    costly = effect == rules.FAIL_PROJECT or effect == rules.REMOVE_ABUNDANCE or effect == rules.ADD_SCARCITY
    if costly and is_legal(legal, rules.TAKE_CONTEMPT):
        return rules.TAKE_CONTEMPT
    helpful = effect == rules.FINISH_PROJECT or effect == rules.DISCUSSION
    return rules.RETURN_CONTEMPT if helpful and is_legal(legal, rules.RETURN_CONTEMPT) else rules.PASS


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    if seen.phase[rules.PLACING]:
        return nearest_the_middle(legal)
    if seen.phase[rules.OFFERING_CONTEMPT]:
        return answer_to_the_week(seen, legal)
    if is_legal(legal, rules.OPTION + 1):
        return rules.OPTION + (seen.week & 1)
    wants_project = seen.phase[rules.PLANNING] != 0 or count(read_bits(seen.dice)) < weights.projects
    if wants_project and is_legal(legal, rules.START):
        return rules.START + 2 + (seen.week & 3)
    if seen.phase[rules.ACTING]:
        return rules.DISCUSS if seen.week % 3 == 0 else rules.DISCOVER
    return lowest(legal_among(legal, 0, PLACE))
