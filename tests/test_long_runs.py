"""The same numbers on one core, on several, on a cluster, and after a kill."""

import json
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import psutil
import pytest
from distributed import Client

from tests.commands import COMMAND, cardcoop, refused, rows_of, running, wait_for

RUN = ("benchmark", "splitting_stacks", "--games", 40_000, "--agent", "gated:make")
# Jobs wait while the gate is shut, so that a kill lands midway however fast the machine is.
GATED = """
import os, pathlib, time
from cardcoop_agents import make_agent

class make:
    def __init__(self, setup, seed):
        self.agent, self.variants = make_agent("random", setup, seed), setup.variants

    def act(self, turn):
        while "late_split" in self.variants and pathlib.Path("shut").exists():
            pathlib.Path(f"waiting-{os.getpid()}").touch()
            time.sleep(0.01)
        return self.agent.act(turn)
"""
pytestmark = pytest.mark.xdist_group("long_runs")


def tables(folder):
    return [(folder / name).read_text() for name in ("results.csv", "verdicts.csv", "endings.csv")]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A working folder with the gated agent and, in `plain`, its results on one core."""
    folder = tmp_path_factory.mktemp("runs")
    (folder / "gated.py").write_text(GATED)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.syspath_prepend(folder)
        cardcoop(*RUN, "--out", "plain")
        yield folder


@pytest.fixture
def gate(home):
    for marker in home.glob("waiting-*"):
        marker.unlink()
    (home / "shut").touch()
    yield home / "shut"
    (home / "shut").unlink(missing_ok=True)


def test_a_killed_run_resumes_on_any_number_of_workers_and_mixes_with_no_other(home, gate):
    with running(*COMMAND, *RUN, "--out", "killed", "--workers", 2) as process:
        wait_for(lambda: len(list(home.glob("waiting-*"))) == 2 and any(home.glob("killed/jobs/*.npz")))
        assert "another command" in refused(*RUN, "--out", "killed")
        workers = psutil.Process(process.pid).children()
    wait_for(lambda: all(not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE for worker in workers))
    gate.unlink()
    done = {path: path.stat().st_mtime_ns for path in home.glob("killed/jobs/*.npz")}
    assert "different run" in refused(*RUN, "--out", "killed", "--seed", 1)
    assert done == {path: path.stat().st_mtime_ns for path in home.glob("killed/jobs/*.npz")}
    assert f"Resuming: {len(done)} of 40" in cardcoop(*RUN, "--out", "killed", "--workers", 3).errors
    assert tables(home / "killed") == tables(home / "plain")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def cluster(size):
    """Gives its address, its scheduler and its workers."""
    address, dask = f"tcp://127.0.0.1:{free_port()}", (sys.executable, "-m", "dask")
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with ExitStack() as stack:
        scheduler = stack.enter_context(running(*dask, "scheduler", *local, "--port", address.rpartition(":")[2]))
        worker = *dask, "worker", address, *local, "--nthreads", 1, "--no-nanny"
        yield address, scheduler, [stack.enter_context(running(*worker)) for _ in range(size)]


def test_a_cluster_gets_few_jobs_at_a_time_and_gives_the_same_numbers_though_a_worker_is_killed(home, gate):
    with (
        cluster(2) as (address, _, workers),
        running(*COMMAND, *RUN, "--out", "cluster", "--scheduler", address) as run,
    ):
        wait_for(lambda: all((home / f"waiting-{worker.pid}").exists() for worker in workers))
        with Client(address) as client:
            # 20 are still to play, and the scheduler forgets a finished one only a moment later.
            wait_for(lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)) < 15)
        workers[0].kill()
        gate.unlink()
        assert run.wait(timeout=240) == 0
    assert json.loads((home / "cluster/run.json").read_text())["finished"]
    assert tables(home / "cluster") == tables(home / "plain")


def test_workers_take_up_an_edit_and_a_lost_scheduler_gets_one_line(home, gate):
    (home / "follower.py").write_text(
        "import cardcoop_agents, choice\nmake = cardcoop_agents.agent_factory(choice.NAME)"
    )
    with cluster(1) as (address, scheduler, _):
        command = (
            *COMMAND,
            "benchmark",
            "splitting_stacks",
            "--variant",
            "base",
            "--games",
            "200",
            "--scheduler",
            address,
        )
        for name in "random", "scripted":
            (home / "choice.py").write_text(f"NAME = {name!r}")
            subprocess.run(
                [*command, "--agent", "follower:make", "--out", f"as-{name}"], check=True, capture_output=True
            )
        assert float(rows_of(home / "as-scripted/results.csv")[0]["win_rate"]) > 0.7
        line = stopped("--out", "lost", "--scheduler", address, by=lambda process: scheduler.kill())
    assert f"scheduler at {address} was lost" in line
    assert "the same command resumes" in line


def stopped(*arguments, by):
    """The one line with which a run ends when something is done to it midway."""
    with subprocess.Popen([*COMMAND, *map(str, RUN + arguments)], stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: any(Path().glob("waiting-*")))
        by(process)
        (line,) = [line for line in process.communicate(timeout=120)[1].splitlines() if "no worker now" not in line]
    assert process.returncode == 2
    return line


def test_a_lost_local_worker_gets_one_line(home, gate):
    def kill_a_worker(process):
        psutil.Process(int(next(home.glob("waiting-*")).name.removeprefix("waiting-"))).kill()

    line = stopped("--out", "crashed", "--workers", 2, by=kill_a_worker)
    assert "worker process was killed" in line
    assert "the same command resumes" in line


SEARCHER = """
import pathlib, threading, time
from cardcoop_agents import make_agent

def tell_when_searching(threads):
    while threading.active_count() <= threads:  # the search has a thread of its own
        time.sleep(0.01)
    pathlib.Path("searching").touch()

class make:
    imagines = True

    def __init__(self, setup, seed):
        self.quick, self.slow = (make_agent(name, setup) for name in ("search:1", "search:100000"))

    def act(self, turn):
        self.quick.act(turn)
        threading.Thread(target=tell_when_searching, args=[threading.active_count() + 1], daemon=True).start()
        return self.slow.act(turn)
"""


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_stops_a_search_that_would_take_hours(home, workers):
    (home / "searcher.py").write_text(SEARCHER)
    (home / "searching").unlink(missing_ok=True)
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits ignoring it
    command = "benchmark", "splitting_stacks", "--agent", "searcher:make", "--workers", workers
    with running(*COMMAND, *command, preexec_fn=heeding) as process:
        wait_for((home / "searching").exists)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=180) == 130
