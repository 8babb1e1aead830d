"""The same numbers on one core, on several, on a cluster, and after a kill."""

import json
import socket
import sys
from contextlib import ExitStack

import psutil
import pytest

from tests.commands import COMMAND, cardcoop, refused, running, wait_for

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


def test_a_cluster_gives_the_same_numbers_though_a_worker_is_killed(home, gate):
    address, dask = f"tcp://127.0.0.1:{free_port()}", (sys.executable, "-m", "dask")
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with ExitStack() as stack:
        stack.enter_context(running(*dask, "scheduler", *local, "--port", address.rpartition(":")[2]))
        worker = *dask, "worker", address, *local, "--nthreads", 1, "--no-nanny"
        workers = [stack.enter_context(running(*worker)) for _ in range(2)]
        client = stack.enter_context(running(*COMMAND, *RUN, "--out", "cluster", "--scheduler", address))
        wait_for(lambda: all((home / f"waiting-{worker.pid}").exists() for worker in workers))
        workers[0].kill()
        gate.unlink()
        assert client.wait(timeout=240) == 0
    assert json.loads((home / "cluster/run.json").read_text())["finished"]
    assert tables(home / "cluster") == tables(home / "plain")
