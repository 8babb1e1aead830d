"""Writes the games of an evaluation as a Minari dataset."""

import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from minari.serialization import serialize_space

from cardcoop_agents import AgentFactory
from cardcoop_agents.lookup import default_agent, is_built_in, unfinished_training
from cardcoop_agents.text.ledger import Ledger
from cardcoop_env import Setup, files
from cardcoop_env.arguments import checked_count, checked_switch, is_shaped
from cardcoop_env.engine import Episodes, Inputs, MoveLog
from cardcoop_env.games import BUILT_IN
from cardcoop_env.registry import reference_to
from cardcoop_experiments.dataset.hdf5 import Column, EpisodeFile, Tree
from cardcoop_experiments.dataset.ids import DATA, default_id, home_of, mark_namespaces
from cardcoop_experiments.evaluation import Team, blocks, play_block
from cardcoop_experiments.store.folder import Kind, open_store
from cardcoop_experiments.store.migrations import migrate_dataset
from cardcoop_experiments.store.records import identity_of, versions
from cardcoop_experiments.store.replies import Replies

DATASET = Kind("dataset", f"{DATA}/metadata.json", key="cardcoop", resumes=False, elsewhere="--out or --id")
FORMAT, EPISODES = 2, f"{DATA}/main_data.hdf5"
MINARI_FORMAT = "0.5.0"  # a Minari refuses what a later one wrote, so this is the oldest whose layout we keep to


@dataclass
class Written:
    """What `write_dataset` wrote.

    Attributes:
        id: The dataset's id in Minari.
        path: What `minari.MinariDataset` opens.
        partners: The agent that plays the other seats in the environment that the dataset recovers.
        games: The number of games.
        wins: How many of them were won.
        invalid_replies: How many of a text agent's replies named no legal move.
        episodes: The number of episodes. Each is one seat's view of one game.
        steps: The number of steps in all episodes.
        size: The size of the episodes' file in bytes.
    """

    id: str
    path: Path
    partners: str
    games: int = 0
    wins: int = 0
    invalid_replies: int = 0
    episodes: int = 0
    steps: int = 0
    size: int = 0


def write_dataset(
    setup: Setup,
    team: Team,
    games: int,
    out: files.FilePath,
    seed: int = 0,
    *,
    dataset_id: str | None = None,
    reward: str = "sparse",
    raw: bool = False,
    overwrite: bool = False,
    resume: bool = False,
    on_games: Callable[[int], None] | None = None,
) -> Written:
    """Writes the games that `evaluate(setup, team, games, seed)` plays as a Minari dataset.

    Args:
        setup: The game and its settings.
        team: An agent's name or a factory for all seats, or a list with one for each seat.
        games: The number of deals.
        out: The folder that holds datasets, which serves as `MINARI_DATASETS_PATH`.
        seed: The seed of the deals and of the agents' random choices.
        dataset_id: Such as "expert-v0" or "rummy/expert-v0". The default names the game, its variants and the agents.
        reward: "sparse", or "shaped", which may reflect hidden cards.
        raw: Whether observations are the game's own int8 numbers, and not float32 from 0 to 1.
        overwrite: Whether to replace cardcoop's earlier dataset of that id.
        resume: Whether to reuse the replies that a text agent gave in a run that was cut short.
        on_games: Called now and then with the number of games written so far.
    """
    members = [team] if isinstance(team, str) or callable(team) else list(team)
    names, shaped, raw = [*map(_name_of, members)], is_shaped(reward), checked_switch("raw", raw)
    pending, inputs = blocks(members, checked_count("games", games)), Inputs(setup, scale=True)
    dataset_id, root = default_id(setup, names) if dataset_id is None else dataset_id, Path(out).expanduser().absolute()
    home = home_of(dataset_id, root)
    # A lone agent in a competitive game holds one seat, and its opponents' moves are not its own.
    one_seat = len(members) == 1 and setup.spec.kind == "competitive"
    portable = len(set(names)) == 1 and isinstance(members[0], str) and is_built_in(members[0]) and not one_seat
    written = Written(dataset_id, home / DATA, names[0] if portable else default_agent(setup.name))
    description = _description(setup, written, names, reward, raw)

    named = dict.fromkeys(member for member in members if isinstance(member, str))
    notes = list(filter(None, map(unfinished_training, named)))
    record = {"format": FORMAT, "identity": identity_of(setup.name, setup.keywords, names, int(seed))}
    record |= {"agents": names, "seed": int(seed), "notes": notes, "versions": versions()}

    with open_store(home, DATASET, record, overwrite, migrate_dataset) as store:
        for note in notes:
            print(f"Note: {note}.", file=sys.stderr)
        (replies := Replies(home, store.record["identity"])).settle(resume, overwrite)
        store.own([EPISODES])
        file = EpisodeFile(store.work / EPISODES)
        with replies.saying_how_to_resume(), Ledger(replies.unfinished):
            for deals in pending:
                outcomes = play_block(setup, members, deals, seed, on_moves=(log := MoveLog(setup, deals, seed)))
                for episodes in log.episodes(shaped, one_seat):
                    file.add(_tree(episodes, None if raw else inputs), episodes.steps)
                    written.steps += len(episodes.actions)
                written.games, written.episodes = deals.stop, file.episodes
                written.wins += int(outcomes.won.sum())
                written.invalid_replies += int(outcomes.invalid_replies.sum())
                _require_room(home, file.size, written.games, games)
                if on_games:
                    on_games(written.games)
            if not written.episodes:
                raise ValueError("every game ended before the agent's seat could move, so there is nothing to write")
            file.sync()
        written.size = file.size
        totals = {"total_episodes": written.episodes, "total_steps": written.steps}
        mark_namespaces(dataset_id, root)
        store.finish(
            {},
            {"games": written.games, "wins": written.wins, "invalid_replies": written.invalid_replies},
            beside=description | totals | {"dataset_size": round(written.size / 1e6, 1)},
            before_moving=partial(replies.finish, replaces_earlier=True),
        )
    return written


def _name_of(agent: str | AgentFactory) -> str:
    return agent if isinstance(agent, str) else getattr(agent, "__name__", type(agent).__name__)


def _require_room(out: Path, size: int, done: int, games: int) -> None:
    needed, free = size * (games - done) // done, shutil.disk_usage(out).free
    if needed > free:
        raise ValueError(
            f"{games:,} games need about {(size + needed) / 1e6:,.0f} MB, and {out} has room for "
            f"{(size + free) / 1e6:,.0f} MB; about {(size + free) * done // size:,} games fit"
        )


def _tree(episodes: Episodes, inputs: Inputs | None) -> Tree:
    steps = np.cumsum([0, *episodes.steps])
    views = np.cumsum([0, *episodes.steps + 1])  # an episode has one more observation than it has steps
    return {
        "observations": Column(inputs(episodes.observations) if inputs else episodes.observations, views),
        "actions": Column(episodes.actions, steps),
        "rewards": Column(episodes.rewards, steps),
        "terminations": Column(episodes.terminations, steps),
        "truncations": Column(episodes.truncations, steps),
        "infos": {name: Column(rows, views) for name, rows in episodes.infos.items()},
    }


def _description(setup: Setup, written: Written, names: Sequence[str], reward: str, raw: bool) -> dict[str, Any]:
    """The part of Minari's metadata that is known before any game is played."""
    versioned = f"{setup.name}-v{setup.spec.version}"
    settings = {"game": versioned if setup.name in BUILT_IN else reference_to(setup.spec), **setup.keywords}
    settings |= {"reward": reward, "scale": not raw}
    if written.partners != default_agent(setup.name):
        settings["partners"] = written.partners
    space = setup.vector_space() if raw else Inputs(setup, scale=True).space()
    return {
        "dataset_id": written.id,
        "description": (
            f"{setup.spec.title} for {setup.players} ({setup.variant_name}). An episode is one seat's view of one "
            "game, and the other seats' moves happen between its steps. The legal moves are infos['action_mask']."
        ),
        "algorithm_name": ", ".join(names),
        "minari_version": MINARI_FORMAT,
        "data_format": "hdf5",
        "jpeg_encoding": False,
        "env_spec": replace(gymnasium.spec(f"cardcoop/{versioned}"), kwargs=settings).to_json(),
        "observation_space": serialize_space(space),
        "action_space": serialize_space(spaces.Discrete(setup.num_actions)),
    }
