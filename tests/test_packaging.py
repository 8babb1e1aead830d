import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_runs_outside_the_checkout_with_games_from_other_packages(tmp_path):
    site = tmp_path / "site"

    def install(*folders):
        pip = sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site
        subprocess.run([*pip, *folders], check=True)

    def cardcoop(arguments, folder=tmp_path):
        script = "import cardcoop_env, cardcoop_agents, cardcoop_experiments.cli as cli;"
        script += (
            "print(cardcoop_env.__file__, cardcoop_agents.__file__, cli.__file__); cardcoop_env.make('quiet_year');"
        )
        command, environment = [sys.executable, "-c", script + "cli.main()"], {**os.environ, "PYTHONPATH": str(site)}
        ran = subprocess.run(
            [*command, *arguments.split()], cwd=folder, env=environment, capture_output=True, text=True
        )
        assert ran.returncode == 0, ran.stderr
        assert ran.stdout.count(str(site)) == 3
        return ran.stdout

    install(ROOT, ROOT / "examples/hanabi")
    cardcoop("benchmark splitting_stacks --agent scripted --agent ppo --games 50 --out run")
    assert (tmp_path / "run/report.html").exists()
    assert "few_hints" in cardcoop("benchmark hanabi --games 200")
    cardcoop("new ladder --out games")
    install(tmp_path / "games/ladder")
    assert "small_hands" in cardcoop("benchmark ladder --games 20 --agent random")
