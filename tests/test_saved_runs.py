"""A saved result is used only if it is what the agent would score now, and no file is lost."""

import shutil
import sys
import tracemalloc
from pathlib import Path

import pytest

from cardcoop_env.replay import Replay
from cardcoop_experiments.difficulty.tables import Tables
from cardcoop_experiments.runs import run
from tests.commands import cardcoop, refused, rows_of

pytestmark = [pytest.mark.usefixtures("scratch", "few_lengths"), pytest.mark.xdist_group("splitting_stacks")]
RUN = "benchmark", "splitting_stacks", "--games", 100, "--out", "run"
MINE = *RUN, "--agent", "mine:Agent"
# Its "weights" name the agent that it plays as. Other files steer what happens at the last variant.
AGENT = """
import random
from pathlib import Path
from cardcoop_agents import make_agent

class Agent:
    def __init__(self, setup, seed):
        self.name, self.is_last = Path("weights").read_text(), "royal_rotation" in setup.variants
        self.repeatable = not Path("paid").exists()
        self.agent = make_agent(self.name, setup, random.getrandbits(30) if self.name == "random" else seed)

    def act(self, turn):
        if Path("forbidden").exists() or (self.is_last and Path("stop").exists()):
            raise KeyboardInterrupt
        if self.is_last and Path("swap").exists():
            Path("weights").write_text("casual")
        return self.agent.act(turn)
"""


@pytest.fixture(autouse=True)
def mine(scratch):
    Path("mine.py").write_text(AGENT)
    Path("weights").write_text("scripted")


def interrupted(*command):
    Path("stop").touch()
    cardcoop(*command, status=130)
    Path("stop").unlink()


def contents():
    files = (path for path in Path("run").rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if path.parent.name not in ("jobs", ".next")}


def base_rate():
    return float(rows_of(Path("run/results.csv"))[0]["win_rate"])


@pytest.mark.parametrize("first_run", [cardcoop, interrupted])
def test_games_of_an_agent_that_has_changed_are_not_used(first_run):
    first_run(*MINE)
    Path("weights").write_text("casual:0")
    assert "now plays otherwise" in refused(*MINE)
    cardcoop(*MINE, "--overwrite")
    assert base_rate() < 0.2


def test_games_of_an_unchanged_agent_are_used():
    interrupted(*MINE)
    assert "Resuming: 3 of 4" in cardcoop(*MINE).errors
    assert "already holds" in cardcoop(*MINE).errors


def test_an_agent_that_changes_during_the_run_gives_no_result():
    Path("swap").touch()
    assert "changed during the run" in refused(*MINE)
    assert not Path("run/results.csv").exists()
    assert "Resuming" not in cardcoop(*MINE).errors


def test_an_agent_that_cannot_repeat_resumes_only_when_asked_to():
    Path("weights").write_text("random")
    interrupted(*MINE)
    assert "--resume" in refused(*MINE)
    assert "Resuming: 3 of 4" in cardcoop(*MINE, "--resume").errors


def test_a_paid_agent_is_never_called_just_to_check():
    Path("paid").touch()
    cardcoop(*MINE)
    Path("forbidden").touch()
    assert "--resume" in refused(*MINE)
    assert "already holds" in cardcoop(*MINE, "--resume").errors


def test_a_module_that_could_be_two_is_refused():
    Path("json.py").write_text(AGENT)
    assert "could mean" in refused(*RUN, "--agent", "json:Agent")
    assert sys.modules["json"].loads("1") == 1


@pytest.mark.parametrize("damage", [lambda content: b"", lambda content: content[:200] + b"?" + content[201:]])
def test_a_damaged_job_is_played_again(damage):
    cardcoop(*RUN[:-1], "whole", "--agent", "mine:Agent")
    interrupted(*MINE)
    job = min(Path("run/jobs").iterdir())
    job.write_bytes(damage(job.read_bytes()))
    assert "Damaged jobs" in cardcoop(*MINE).errors
    assert Path("run/results.csv").read_text() == Path("whole/results.csv").read_text()


def test_an_edited_table_is_not_shown_as_the_runs():
    cardcoop(*MINE)
    Path("run/results.csv").write_text(Path("run/results.csv").read_text().replace("0.8", "0.1"))
    assert "results.csv is missing or has been changed" in refused(*MINE)


def test_overwrite_deletes_only_what_we_wrote_and_only_once_the_new_run_is_whole():
    cardcoop(*RUN, "--agent", "random", "--save-losses", 1)
    played_on, *stale = sorted(Path("run/replays").iterdir())
    own = [played_on, Path("run/replays/best.json"), Path("run/jobs/0-0.npz"), Path("run/notes.txt")]
    for path in own:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    before = contents()
    interrupted(*MINE, "--overwrite")
    assert contents() == before
    assert "Resuming" in cardcoop(*MINE, "--overwrite").errors
    assert base_rate() > 0.7
    assert [path.read_text() for path in own] == ["mine"] * 4
    assert [path for path in [*stale, *Path("run/jobs").iterdir(), Path("run/.next")] if path.exists()] == [own[2]]


@pytest.mark.parametrize("moved", [0, 3, 7])
def test_a_stop_while_the_files_move_in_is_made_good_by_the_next_command(moved, monkeypatch):
    cardcoop(*RUN, "--agent", "random")
    move, allowed = shutil.move, iter(range(moved))

    def stopping(source, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        move(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "move", stopping)
        cardcoop(*MINE, "--overwrite", status=130)
    assert not Path("run/run.json").exists()
    assert "already holds" in cardcoop(*MINE).errors
    assert base_rate() > 0.7


def test_a_huge_run_starts_without_listing_its_jobs():
    Path("forbidden").touch()
    cardcoop(*MINE, status=130)  # loads what any run needs
    tracemalloc.start()
    cardcoop(*MINE, "--variant", "all", "--games", 100_000_000, "--overwrite", status=130)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6  # it has 195,000 jobs


def test_the_numbers_do_not_depend_on_how_many_deals_are_read_at_once(monkeypatch):
    for deals in 4096, 2**20:
        monkeypatch.setattr(run, "DEALS_AT_ONCE", deals)
        cardcoop(*RUN[:2], "--agent", "random", "--variant", "late_split", "--games", 9000, "--out", deals)
    assert Tables.read("4096") == Tables.read(str(2**20))


def test_a_released_run_opens_and_a_users_file_in_it_is_not_taken_for_one_of_ours():
    shutil.copytree(Path(__file__).parent / "stored/results-format-1", "run")
    tables = Tables.read("run")
    assert ([row["wins"] for row in tables.results], tables.verdicts[0]["label"]) == ([43, 48], "harder")
    assert [Replay.load(path).final_position().view(None)["outcome"] for path in Path("run/replays").iterdir()] == [
        "stuck"
    ] * 2
    Path("run/summary.csv").write_text("mine")
    before = contents()
    assert "summary.csv is not ours" in refused(*MINE, "--overwrite")
    assert contents().items() >= before.items()
    Path("run/summary.csv").rename("run/my-summary.csv")
    assert "Resuming: 4 of 4" in cardcoop(*MINE, "--overwrite").errors
