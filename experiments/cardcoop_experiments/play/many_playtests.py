"""Writes a folder on which to time `cardcoop playtests`: `python -m cardcoop_experiments.play.many_playtests DIR`.

Each built-in game has an equal share. Its usual team plays every seat, and the first seat is recorded as a person's.
"""

from pathlib import Path
from typing import Annotated

import typer

from cardcoop_agents.lookup import default_agent
from cardcoop_env import Array, Setup
from cardcoop_env.games import BUILT_IN
from cardcoop_env.present.story import new_match
from cardcoop_env.replay import PERSON, Playtest, Replay, ending_of
from cardcoop_experiments.evaluation import play_block


def _write(folder: Path, setup: Setup, games: int) -> None:
    matches, team = [new_match(setup) for _ in range(games)], default_agent(setup.name)
    for slot, match in enumerate(matches):
        match.reset_to(0, slot)

    def follow(deals: Array, actions: Array) -> None:
        for deal, action in zip(deals, actions, strict=True):
            matches[deal].step(action)

    play_block(setup, team, range(games), 0, on_moves=follow)
    for slot, match in enumerate(matches):
        ending, seconds = ending_of(match.position()), [float(move) for move in range(len(match.history))]
        assert ending
        playtest = Playtest(
            opened="", names=[""] * setup.players, pace=1, seconds=seconds, status="finished", **ending._asdict()
        )
        replay = Replay.of(match, [PERSON, *[team] * (setup.players - 1)])
        replay.model_copy(update={"playtest": playtest}).save(folder / f"{setup.name}-{slot}.json")


def main(folder: Path, games: Annotated[int, typer.Option(min=len(BUILT_IN))] = 10_000) -> None:
    for game in BUILT_IN:
        _write(folder, Setup(game), games // len(BUILT_IN))


if __name__ == "__main__":
    typer.run(main)
