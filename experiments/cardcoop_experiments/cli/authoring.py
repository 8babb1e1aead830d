"""`cardcoop new` and `cardcoop check`."""

import keyword
import re
import shlex
import sys
from collections import Counter
from importlib.resources import files as resources
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

import cardcoop_env as cc
from cardcoop_env import files
from cardcoop_experiments.cli.arguments import Game, Seed, game_named

PLACEHOLDER = "new_game"
PYPROJECT = """\
[build-system]
requires = ["setuptools>=64"]
build-backend = "setuptools.build_meta"

[project]
name = "cardcoop-new_game"
version = "0.1.0"
dependencies = ["cardcoop"]

[project.entry-points."cardcoop.games"]
new_game = "new_game:SPEC"

[tool.setuptools]
packages = ["new_game"]
package-dir = { new_game = "." }
"""


def new(
    name: Annotated[str, typer.Argument(help="The game's name, which is its package's too.", show_default=False)],
    out: Annotated[Path, typer.Option(help="The folder to put the package in.")] = Path(),
) -> None:
    """Write a small working game to start your own from."""
    if not re.fullmatch(r"[A-Za-z]\w*(?<!_)", name, re.ASCII) or keyword.iskeyword(name) or re.search(r"_v\d+$", name):
        raise ValueError(f"{name!r} cannot name a package; use letters, digits and underscores, as in my_game")
    folder = out.expanduser() / name
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} exists; choose another name or another --out")
    if name in cc.games() or name in sys.modules or getattr(find_spec(name), "origin", None):
        raise ValueError(f"a game or a Python module is called {name} already; choose another name")
    game = (resources("cardcoop_experiments") / f"{PLACEHOLDER}.py").read_text("utf-8")
    written = {"__init__.py": game, "pyproject.toml": PYPROJECT}
    files.replace({folder / file: text.replace(PLACEHOLDER, name) for file, text in written.items()})
    print(f"Wrote the game to {folder / '__init__.py'}. Try it:")
    for command in "check", "play", "benchmark":
        print(f"  cardcoop {command} {shlex.quote(str(folder))}")


def check(game: Game, seed: Seed = 0) -> None:
    """Test a game against the contract that all games keep: the API, bounds, copies, leaks and resampling."""
    from cardcoop_env.testing import run_checks

    name, verdicts = game_named(game), Counter[str]()
    for result in run_checks(name, seed):
        print(f"{result.verdict:8}{result.claim}", flush=True)
        for line in filter(None, [result.fault, result.remark]):
            print(f"{'':8}{line}", flush=True)
        verdicts[result.verdict] += 1
    if verdicts["FAILED"]:
        print(f"{name} fails {verdicts['FAILED']} of the checks.")
        raise typer.Exit(1)
    skipped = f" in the {verdicts['ok']} checks that could be made" if verdicts["skipped"] else ""
    print(f"{name} keeps the contract{skipped}.")
