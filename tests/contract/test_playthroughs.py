"""Stored playthroughs guard against change: if one differs after a release, the game's version must rise."""

import os
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np

import cardcoop_env as cc
from cardcoop_agents import make_agent, turn_in
from tests.support import dealt, is_over, moves

ROOT = Path(__file__).parents[2]


def playthrough(game, names):
    env = dealt(cc.Setup(game), seed=0)
    lines = [f"{game} version {env.setup.spec.version}, seed 0"]
    for index, name in enumerate(names):
        if index < 6 or index % 40 == 0:
            lines += ["", env.describe(env.agent_selection), ""]
        checksum = zlib.crc32(np.concatenate(list(env.last()[0].values())))
        lines.append(f"> {env.agent_selection} {checksum:08x} {name}")
        env.step(env.parse_action(name))
    assert is_over(env)
    return "\n".join([*lines, "", env.describe(None), ""])


def stored(game):
    text = (ROOT / "tests" / "playthroughs" / f"{game}.txt").read_text("utf-8")
    return text, [line.split(" ", 3)[3] for line in text.splitlines() if line.startswith("> player_")]


def advice(game, names):
    env, scripted, advised = dealt(cc.Setup(game), seed=0), make_agent("scripted", cc.Setup(game)), []
    for name in names[:30]:
        advised.append(int(scripted.act(turn_in(env, scripted))[0]))
        env.step(env.parse_action(name))
    return advised


def test_the_stored_playthrough_is_unchanged(game, rewrite):
    if rewrite:
        env, names = dealt(cc.Setup(game), seed=0), []
        for action in moves(env, 0):
            names.append(env.action_name(action))
            env.step(action)
        (ROOT / "tests" / "playthroughs" / f"{game}.txt").write_text(playthrough(game, names), "utf-8")
    text, names = stored(game)
    assert playthrough(game, names) == text


def test_uncompiled_code_in_another_process_plays_the_same_game(game):
    script = (
        "from tests.contract.test_playthroughs import *;"
        f"text, names = stored({game!r}); assert playthrough({game!r}, names) == text; print(advice({game!r}, names))"
    )
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    ran = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=environment, capture_output=True, text=True)
    assert ran.stdout.strip() == str(advice(game, stored(game)[1])), ran.stderr
