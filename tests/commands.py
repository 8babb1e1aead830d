"""Running the `cardcoop` command from tests."""

import contextlib
import csv
import io
import subprocess
import sys
import time
from dataclasses import dataclass
from unittest import mock

from cardcoop_experiments.cli import main

COMMAND = [sys.executable, "-m", "cardcoop_experiments"]


@dataclass
class Ran:
    status: int
    out: str
    errors: str


def cardcoop(*arguments, typed="", status=0):
    """Runs the command in this process, and checks its exit status."""
    out, errors = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["cardcoop", *map(str, arguments)]),
        mock.patch.object(sys, "stdin", io.StringIO(typed)),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(errors),
    ):
        try:
            main()
        except SystemExit as exit:
            ran = Ran(exit.code or 0, out.getvalue(), errors.getvalue())
    assert ran.status == status, ran.errors
    return ran


def refused(*arguments):
    """The one line with which the command turns these arguments down."""
    (line,) = cardcoop(*arguments, status=2).errors.splitlines()
    return line


@contextlib.contextmanager
def running(*command, **keywords):
    """A process that is killed when the block ends."""
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **keywords
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))
