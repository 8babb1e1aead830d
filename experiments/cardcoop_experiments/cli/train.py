"""`cardcoop train`."""

import os
import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import cardcoop_env as cc
from cardcoop_experiments.cli.arguments import (
    AGENTS,
    Game,
    Options,
    Overwrite,
    Players,
    Seed,
    game_named,
    parse_options,
)

BY_GAME = "Default: the game's own."


def _parse_curriculum(entries: list[str]) -> dict[str, list[Any]]:
    curriculum = {}
    for entry in entries:
        name, equals, values = (part.strip() for part in entry.partition("="))
        if not equals or not all(value.strip() for value in values.split(",")):
            raise ValueError(f"--curriculum takes name=value,value,..., as in max_turns=60,45, not {entry!r}")
        curriculum[name] = [parse_options([f"{name}={value}"])[name] for value in values.split(",")]
    return curriculum


def train(
    game: Game,
    out: Annotated[Path, typer.Option(help="The run's folder. The same command resumes there.", show_default=False)],
    network: Annotated[
        Literal["plain", "mlp", "symmetric", "lookahead", "facts"] | None,
        typer.Option(help="Default: facts if the game's team has any, and else lookahead.", show_default=False),
    ] = None,
    memory: Annotated[bool, typer.Option("--memory", help="Give each seat a recurrent memory (symmetric).")] = False,
    own_weights: Annotated[
        bool, typer.Option("--own-weights", help="Give each seat its own weights (symmetric).")
    ] = False,
    partners: Annotated[
        list[str] | None,
        typer.Option(help=f"Repeatable: who plays the other seats: {AGENTS}.", show_default="the learner itself"),
    ] = None,
    relabel: Annotated[
        bool, typer.Option("--relabel", help="Show each seat each game under a random symmetry, as in Other-Play.")
    ] = False,
    players: Players = None,
    variant: Annotated[
        list[str] | None, typer.Option(help="Repeatable, to train on a mix, which may include a task. Default: base.")
    ] = None,
    labelled: Annotated[bool, typer.Option("--labelled", help="Mix base and each Easier or Harder variant.")] = False,
    option: Options = None,
    steps: Annotated[int | None, typer.Option(min=1, help=BY_GAME)] = None,
    minutes: Annotated[
        float | None, typer.Option(min=0.01, max=100_000, help="CPU time to train for, in place of --steps.")
    ] = None,
    seed: Seed = 0,
    imitate: Annotated[
        float | None,
        typer.Option(min=0, max=1, help=f"The share of steps that first imitate the scripted team. {BY_GAME}"),
    ] = None,
    reward: Annotated[Literal["sparse", "shaped"] | None, typer.Option(help=BY_GAME)] = None,
    curriculum: Annotated[
        list[str] | None, typer.Option(help="An option's values over the first half of the run: name=a,b. Repeatable.")
    ] = None,
    learning_rate: Annotated[float | None, typer.Option(min=0, max=1, help=BY_GAME)] = None,
    entropy: Annotated[float | None, typer.Option(min=0, max=1, help=f"The entropy bonus. {BY_GAME}")] = None,
    device: Annotated[Literal["auto", "cpu", "cuda"], typer.Option(help="auto takes a GPU if there is one.")] = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Train a team with PPO."""
    from cardcoop_experiments.plan import labelled_variants
    from cardcoop_experiments.plan.training import require_train_extra
    from cardcoop_experiments.training.recipe import recipe_for

    given, game = game, game_named(game)
    count = cc.Setup(game, players).players
    mix = ["base", *(setup.variant_name for setup in labelled_variants(game, count))] if labelled else []
    recipe = recipe_for(
        game,
        count,
        variants=tuple([*mix, *(variant or [])] or ["base"]),
        options=parse_options(option),
        curriculum=_parse_curriculum(curriculum) if curriculum else None,
        seed=seed,
        steps=steps,
        minutes=minutes,
        imitate=imitate,
        reward=reward,
        learning_rate=learning_rate,
        entropy=entropy,
        network=network,
        memory=memory,
        own_weights=own_weights,
        partners=partners,
        relabel=relabel,
    )
    require_train_extra()

    from cardcoop_experiments.training.curve import kept_point, summary_of
    from cardcoop_experiments.training.train import train as run_training

    best = kept_point(recipe, run_training(recipe, out, device, overwrite))
    print(f"The kept policy is from step {best['steps']:,}. On the evaluation deals: {summary_of(recipe, best)}.")
    folder = str(out) if len(out.parts) > 1 else os.path.join(os.curdir, out)  # a bare name may be an agent's
    settings = [word for pair in option or () for word in ("--option", pair)]
    command = shlex.join(["cardcoop", "benchmark", given, "--players", str(count), *settings, "--agent", folder])
    print(f"Its curve is {out / 'curve.png'}. Test it: {command}")
