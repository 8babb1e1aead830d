"""Whether saved games are still those that their agents would play.

No reading of source can settle that for a user's own agent or game, which may import or load anything. So a saved job
is played again, and every move compared. No model is ever called for that.
"""

from enum import Enum, auto

from cardcoop_agents.lookup import is_users_code, make_agent
from cardcoop_agents.text.ledger import CallForbidden, Ledger
from cardcoop_env.engine import is_repeatable
from cardcoop_env.games import BUILT_IN
from cardcoop_experiments.plan.cells import Cell
from cardcoop_experiments.runs.jobs import Job, play_job, unpacked


class Finding(Enum):
    SAME = auto()
    CHANGED = auto()
    CANNOT_TELL = auto()


def needs_audit(cell: Cell) -> bool:
    """Whether the cell runs a user's own game or agent. Built-in ones are covered by digests of their code and weights.

    A trained team's cell needs none, since the other cells of its game are audited.
    """
    return not cell.policies and (cell.setup.name not in BUILT_IN or any(map(is_users_code, cell.team)))


def may_repeat(cell: Cell) -> bool:
    with Ledger() as ledger:
        agents = [make_agent(name, cell.setup) for name in set(filter(is_users_code, cell.team))]
    return not ledger.models and all(map(is_repeatable, agents))


def audit(job: Job, trace: str) -> Finding:
    if not may_repeat(job.cell):
        return Finding.CANNOT_TELL
    try:
        with Ledger(may_call=False):
            now = unpacked(play_job(job)).trace
            if now == trace:
                return Finding.SAME
            return Finding.CHANGED if unpacked(play_job(job)).trace == now else Finding.CANNOT_TELL
    except CallForbidden:
        return Finding.CANNOT_TELL
