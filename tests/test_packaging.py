import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    site = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, ROOT], check=True)
    script = (
        "import cardcoop_env, cardcoop_agents, cardcoop_experiments.cli as cli;"
        "print(cardcoop_env.__file__, cardcoop_agents.__file__, cli.__file__);"
        "cardcoop_env.make('quiet_year'); cli.main()"
    )
    arguments = [
        "benchmark",
        "splitting_stacks",
        "--agent",
        "scripted",
        "--agent",
        "ppo",
        "--games",
        "50",
        "--out",
        "run",
    ]
    environment = {**os.environ, "PYTHONPATH": str(site)}
    ran = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.count(str(site)) == 3
    assert (tmp_path / "run/report.html").exists()
