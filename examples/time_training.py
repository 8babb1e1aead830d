"""Steps a second in each network's training: `python examples/time_training.py GAME --device cuda`."""

import argparse
import time
from tempfile import TemporaryDirectory

from cardcoop_experiments import recipe_for, train

NETWORKS = ["plain", "mlp", "facts", "symmetric", "lookahead"]


def speed(game: str, device: str, **choices: object) -> float:
    """By the wall clock. The policy is evaluated on one deal, so that nearly all the time is training."""
    recipe = recipe_for(game, evaluation_games=1, **choices)
    with TemporaryDirectory() as folder:
        started = time.perf_counter()
        curve = train(recipe, folder, device, points=1)
        return curve[-1]["steps"] / (time.perf_counter() - started)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", help="a built-in game that can be won")
parser.add_argument("--device", default="cpu")
parser.add_argument("--steps", type=int, default=200_000)
given = parser.parse_args()
for choices in [*({"network": network} for network in NETWORKS), {"network": "symmetric", "width": 256}]:
    speed(given.game, given.device, steps=1, **choices)  # compiles
    print(f"{speed(given.game, given.device, steps=given.steps, **choices):9,.0f}  {choices}", flush=True)
