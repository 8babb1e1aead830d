"""The disk cache, imports, threads and processes."""

import ast
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import cardcoop_env as cc

PLAY = """
import zlib, cardcoop_env as cc
def play():
    batch = cc.make_batch("splitting_stacks", num_envs=64, seed=0, threads=2)
    batch.reset()
    for _ in range(20):
        step = batch.step(batch.random_actions())
    return zlib.crc32(step.observation)
"""
STACKS_AND_CACHE_HITS = """
import cardcoop_env as cc
env = cc.make("splitting_stacks")
env.reset(seed=0)
view = env.view(None)
print(len(view["stacks"]), view["hands"][0][0], len(env._drivers.deal.stats.cache_hits))
"""


def start(script, folder=None, **environment):
    environment = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    return subprocess.Popen(
        [sys.executable, "-c", script], cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
    )


def output(process):
    printed = process.communicate(timeout=300)[0]
    assert process.returncode == 0
    return printed.split()


@pytest.fixture(scope="module")
def expected():
    return output(start(PLAY + "print(play())"))


@pytest.fixture
def installed(tmp_path):
    """A copy of the package, which a script run in `tmp_path` imports."""
    return shutil.copytree(
        Path(cc.__file__).parent, tmp_path / "cardcoop_env", ignore=shutil.ignore_patterns("__pycache__")
    )


def edit(path, old, new):
    text, status = path.read_text(), path.stat()
    assert old in text
    path.write_text(text.replace(old, new))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_the_cache_is_used_and_an_edit_still_takes_effect(installed):
    def run():
        return output(start(STACKS_AND_CACHE_HITS, installed.parent, PYTHONDONTWRITEBYTECODE=1))

    _, first_card, _ = run()
    assert run() == ["4", first_card, "1"]
    edit(installed / "games/splitting_stacks/rules.py", "else game.players + 1", "else game.players + 2")
    assert run() == ["5", first_card, "0"]
    edit(installed / "declare/cards.py", "DECK = (1 << 52) - 1", "DECK = (1 << 52) - (1 << 26)")
    assert run()[1][1] in "HS"


def test_an_install_with_nowhere_to_write_works(installed):
    # Files stand where the cache folders would go, since permissions do not stop root.
    (installed / "core/__pycache__").touch()
    blocked = installed / "py.typed"
    assert (
        output(
            start(STACKS_AND_CACHE_HITS, installed.parent, HOME=blocked, XDG_CACHE_HOME=blocked, NUMBA_CACHE_DIR="")
        )[0]
        == "4"
    )


def test_processes_compile_into_one_cold_cache_at_once(tmp_path, expected):
    racers = [start(PLAY + "print(play())", NUMBA_CACHE_DIR=tmp_path) for _ in range(3)]
    assert [output(racer) for racer in racers] == [expected] * 3
    assert output(start(PLAY + "print(play())", NUMBA_CACHE_DIR=tmp_path)) == expected


def test_one_game_loads_no_other_and_no_heavy_library():
    loaded = output(start(PLAY + "import sys; play(); print(*sys.modules)"))
    assert [name for name in loaded if name.endswith(".rules") and "cardcoop" in name] == [
        "cardcoop_env.games.splitting_stacks.rules"
    ]
    assert not {"torch", "typer", "rich", "matplotlib", "jinja2", "PIL", "cardcoop_agents"} & set(loaded)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_threads_work_beside_torch_and_after_a_fork(expected):
    script = f"""{PLAY}
import multiprocessing, torch
torch.ones(64, 64) @ torch.ones(64, 64)
print(play())
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(play).get(120))
"""
    assert output(start(script)) == expected * 2


def test_a_threaded_batch_goes_on_in_a_spawned_worker():
    batch = cc.make_batch("splitting_stacks", num_envs=16, seed=0, threads=2)
    batch.reset()
    actions = batch.random_actions()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        there = pool.apply(batch.step, [actions])
    assert (there.observation == batch.step(actions).observation).all()


@pytest.fixture(scope="module")
def filled_cache(tmp_path_factory):
    """A cache folder, and what the script that filled it printed."""
    folder = tmp_path_factory.mktemp("cache")
    return folder, output(start(STACKS_AND_CACHE_HITS, NUMBA_CACHE_DIR=folder))


@pytest.mark.xdist_group("damaged_cache")
@pytest.mark.parametrize(("pattern", "content"), [("*.nbi", b""), ("*.nbc", b""), ("*.nb?", b"garbage")])
def test_a_damaged_cache_is_rebuilt(filled_cache, tmp_path, pattern, content):
    folder, first = filled_cache
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    for file in tmp_path.rglob(pattern):
        file.write_bytes(content)
    again = [output(start(STACKS_AND_CACHE_HITS, NUMBA_CACHE_DIR=tmp_path)) for _ in range(2)]
    assert again == [first, [*first[:2], "1"]]


def test_no_modules_import_each_other_in_a_circle():
    root = Path(cc.__file__).parents[1]
    paths = [*root.glob("cardcoop_env/**/*.py"), *root.glob("*/cardcoop_*/**/*.py")]
    names = {
        path: re.sub(r".*?(cardcoop_\w+)", r"\1", ".".join(path.relative_to(root).with_suffix("").parts), count=1)
        for path in paths
    }
    imports = {}
    for path, name in names.items():
        nodes = [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.ImportFrom)]
        named = {
            whole for node in nodes for alias in node.names for whole in (node.module, f"{node.module}.{alias.name}")
        }
        imports[name] = named & set(names.values())
    assert len(list(TopologicalSorter(imports).static_order())) > 200
    layers = ["cardcoop_env.compiler", "cardcoop_env", "cardcoop_agents", "cardcoop_experiments"]

    def layer(name):
        return next(place for place, package in enumerate(layers) if name.startswith(package))

    assert [(name, other) for name in imports for other in imports[name] if layer(other) > layer(name)] == []
