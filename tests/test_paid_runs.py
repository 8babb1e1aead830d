"""Every command that plays a text agent keeps its replies, pays for none twice, and shows the invalid ones."""

import json
import signal
import subprocess
from functools import partial
from pathlib import Path

import pytest
from distributed import LocalCluster

from cardcoop_experiments.runs import in_worker
from tests.commands import COMMAND, cardcoop, refused, rows_of, running, wait_for
from tests.text_support import PATIENCE, lines_of

pytestmark = pytest.mark.xdist_group("splitting_stacks")
RUN = "benchmark", "splitting_stacks", "--agent", "paying:make", "--variant", "base", "--option", "max_steps=3"
RUN += "--games", "4", "--out", "run"
# Each call adds a mark to the bill. Other files name the model, and the number of calls at which it stops.
PAYING = """
import os, signal
from pathlib import Path
from cardcoop_agents import TextAgent

def reply(prompt):
    calls = Path("bill").stat().st_size
    if Path(f"kill-{calls}").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    if Path(f"fail-{calls}").exists():
        raise ConnectionError("down")
    with open("bill", "a") as bill:
        bill.write("$")
    return f"This is call {calls}.\\n" + prompt.split("Legal moves: ")[1].splitlines()[0].split("; ")[0]

def make(setup, seed):
    return TextAgent(reply, setup, seed, concurrency=1, retries=0, model=Path("model").read_text() or None)

class Hidden:
    # It makes its text agent only when it is asked, and keeps it where no attribute leads.
    imagines = True

    def __init__(self, setup, seed):
        self.act = lambda turn: make(setup, seed).act(turn)

def mumbling(setup, seed):
    return TextAgent(lambda prompt: reply(prompt) and "um", setup, seed, attempts=1, concurrency=1, retries=0)
"""


def bill():
    return Path("bill").stat().st_size


def calls_in(name):
    return [int(line["reply"].split()[3].rstrip(".")) for line in lines_of(f"run/{name}.jsonl")]


def failing_at(calls, *command):
    Path(f"fail-{calls}").touch()
    line = refused(*command)
    Path(f"fail-{calls}").unlink()
    return line


@pytest.fixture(autouse=True)
def paying(scratch):
    for name, text in {"paying.py": PAYING, "bill": "", "model": ""}.items():
        Path(name).write_text(text)


def test_a_killed_run_resumes_only_when_asked_to_and_pays_once():
    Path("kill-6").touch()
    assert subprocess.run([*COMMAND, *RUN], capture_output=True).returncode == -signal.SIGKILL
    Path("kill-6").unlink()
    assert "--resume" in refused(*RUN)
    cardcoop(*RUN, "--resume")
    assert (bill(), calls_in("transcript")) == (12, [*range(12)])
    assert [path.name for path in Path("run").glob("*.jsonl*")] == ["transcript.jsonl"]
    assert rows_of(Path("run/results.csv"))[0]["invalid_replies"] == "0"


def test_overwrite_asks_anew_and_loses_no_reply():
    line = failing_at(2, *RUN)
    assert all(part in line for part in ("down", "with --resume", "paying.py, line"))
    assert "transcript-earlier-1.jsonl" in cardcoop(*RUN, "--overwrite").errors
    failing_at(19, *RUN, "--overwrite", "--resume")
    assert calls_in("transcript") == [*range(2, 14)]
    cardcoop(*RUN, "--overwrite", "--resume")
    kept = calls_in("transcript-earlier-1"), calls_in("transcript-earlier-2"), calls_in("transcript")
    assert kept == ([0, 1], [*range(2, 14)], [*range(14, 26)])


def test_another_model_is_another_run():
    Path("model").write_text("small")
    failing_at(5, *RUN)
    Path("model").write_text("large")
    assert "different run" in refused(*RUN, "--resume")
    failing_at(8, *RUN, "--resume", "--overwrite")
    Path("model").write_text("small")
    cardcoop(*RUN, "--resume")
    assert calls_in("transcript") == [*range(5), *range(8, 15)]


def test_jobs_are_small():
    failing_at(64 * 3, *RUN, "--games", 150)
    assert [path.stem.partition("-")[2] for path in Path("run/jobs").iterdir()] == ["0-64"]


def test_a_text_agent_that_no_attribute_leads_to_is_never_paid_just_to_check():
    command = *(word.replace(":make", ":Hidden") for word in RUN), "--variant", "late_split"
    cardcoop(*command)
    assert "--resume" in refused(*command)
    assert "already holds" in cardcoop(*command, "--resume").errors
    assert (bill(), calls_in("transcript")) == (24, [*range(24)])


SHORT = "splitting_stacks", "--option", "max_steps=2", "--games", 2, "--agent", "paying:mumbling", "--out", "run"
COMMANDS = {
    "dial": (("dial", *SHORT, "--variant", "base"), "run"),
    "crossplay": (("crossplay", *SHORT, "--agent", "random"), "run"),
    "suite": (("suite", *SHORT[3:], "--task", "splitting_stacks-easy", "--track", "self-play"), "run"),
    "dataset": (("dataset", *SHORT, "--id", "paid-v0"), "run/paid-v0"),
    "playtests": (("playtests", "saved", *SHORT[3:7], "--csv", "rates.csv"), "saved/agents"),
}


@pytest.mark.parametrize(("command", "folder"), COMMANDS.values(), ids=COMMANDS)
def test_each_command_keeps_the_replies_of_a_failed_run_and_shows_the_invalid_ones(command, folder):
    cardcoop("play", *SHORT[:3], "--save", "saved/game.json", typed="quit\n")
    assert "with --resume" in failing_at(3, *command)
    assert "--resume" in refused(*command)
    assert "invalid" in cardcoop(*command, "--resume").out
    lines = lines_of(f"{folder}/transcript.jsonl")
    assert (len(lines), {line["move"] for line in lines}) == (bill(), {None})
    assert len({json.dumps(line) for line in lines}) == len(lines)


def test_the_files_of_crossplay_and_the_suite_count_every_invalid_reply():
    for name, table in ("crossplay", "crossplay"), ("suite", "runs"):
        Path("bill").write_text("")
        cardcoop(*COMMANDS[name][0], "--overwrite")
        assert sum(int(row["invalid_replies"]) for row in rows_of(Path(f"run/{table}.csv"))) == bill() > 0


def test_a_worker_that_cannot_see_the_folder_sends_its_replies_back_even_if_its_job_fails(monkeypatch):
    monkeypatch.setattr(in_worker, "LOCK", "unseen")
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as cluster:
        command = *RUN, "--scheduler", cluster.scheduler_address
        assert "with --resume" in failing_at(5, *command)
        cardcoop(*command, "--resume")
    assert (bill(), calls_in("transcript")) == (12, [*range(12)])


SLOW = """
import os, time
from pathlib import Path
from cardcoop_agents import TextAgent
from cardcoop_experiments.pool import is_told_to_stop

def reply(prompt):
    with open("bill", "a") as bill:
        bill.write("$")
    while not is_told_to_stop():
        time.sleep(0.01)
    time.sleep(0.02)
    return "um"

def make(setup, seed):
    return TextAgent(reply, setup, seed, concurrency=1)
"""


def test_ctrl_c_lets_workers_keep_the_replies_under_way_and_stops_their_calls():
    Path("slow.py").write_text(SLOW)
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits ignoring it
    command = "benchmark", "splitting_stacks", "--agent", "slow:make", "--workers", 2, "--out", "run"
    with running(*COMMAND, *command, preexec_fn=heeding) as process:
        wait_for(lambda: bill() == 2)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
    (transcript,) = Path("run").glob("transcript*.jsonl")
    assert (len(lines_of(transcript)), list(Path("run").glob("jobs/*"))) == (bill(), [])
