"""Writes the games of an evaluation, or saved ones, as a Minari dataset."""

import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from minari.serialization import serialize_space

from cardcoop_agents import AgentFactory
from cardcoop_agents.lookup import default_agent, unfinished_training
from cardcoop_agents.text.ledger import Ledger
from cardcoop_env import Setup, files
from cardcoop_env.arguments import checked_count, checked_switch, is_shaped
from cardcoop_env.engine import Episodes, Inputs, MoveLog
from cardcoop_env.games import BUILT_IN
from cardcoop_env.registry import reference_to
from cardcoop_experiments.dataset.hdf5 import Column, EpisodeFile, Tree
from cardcoop_experiments.dataset.ids import DATA, default_id, home_of, mark_namespaces
from cardcoop_experiments.dataset.reference import reference_scores
from cardcoop_experiments.dataset.saved_games import SavedGame, episodes_of
from cardcoop_experiments.evaluation import Team, blocks, play_block
from cardcoop_experiments.store.folder import Kind, open_store
from cardcoop_experiments.store.migrations import migrate_dataset
from cardcoop_experiments.store.records import Record, identity_of, versions
from cardcoop_experiments.store.replies import Replies

DATASET = Kind("dataset", f"{DATA}/metadata.json", key="cardcoop", resumes=False, elsewhere="--out or --id")
FORMAT, EPISODES = 2, f"{DATA}/main_data.hdf5"
SAVED = "saved"  # stands for the agents' names in a dataset of saved games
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
    names, pending = [*map(_name_of, members)], blocks(members, checked_count("games", games))
    # A lone agent in a competitive game holds one seat, and its opponents' moves are not its own.
    one_seat = len(members) == 1 and setup.spec.kind == "competitive"
    notes = list(filter(None, map(unfinished_training, dict.fromkeys(one for one in members if isinstance(one, str)))))
    origin = {"agents": names, "seed": int(seed), "notes": notes}
    with _writing(setup, origin, out, dataset_id, reward, raw, overwrite, resume) as writer:
        written = writer.written
        for deals in pending:
            outcomes = play_block(setup, members, deals, seed, on_moves=(log := MoveLog(setup, deals, seed)))
            writer.add(log.episodes(is_shaped(reward), one_seat))
            written.games = deals.stop
            written.wins += int(outcomes.won.sum())
            written.invalid_replies += int(outcomes.invalid_replies.sum())
            _require_room(written.path.parent, written.size, written.games, games)
            if on_games:
                on_games(written.games)
        if not written.episodes:
            raise ValueError("every game ended before the agent's seat could move, so there is nothing to write")
    return written


def write_saved_games(
    games: Sequence[SavedGame], out: Path, dataset_id: str | None, reward: str, raw: bool, overwrite: bool
) -> Written:
    """Writes games from `read_games` as a dataset. The other arguments are those of `write_dataset`."""
    origin = {"agents": [SAVED], "seed": None, "notes": []}
    with _writing(games[0].setup, origin, out, dataset_id, reward, raw, overwrite, resume=False) as writer:
        writer.add(episodes_of(games, is_shaped(reward)))
        writer.written.games, writer.written.wins = len(games), sum(saved.won for saved in games)
    return writer.written


class _Writer(NamedTuple):
    file: EpisodeFile
    inputs: Inputs | None
    written: Written

    def add(self, pieces: Iterable[Episodes]) -> None:
        for episodes in pieces:
            self.file.add(_tree(episodes, self.inputs), episodes.steps)
            self.written.steps += len(episodes.actions)
        self.written.episodes, self.written.size = self.file.episodes, self.file.size


@contextmanager
def _writing(
    setup: Setup,
    origin: Record,
    out: files.FilePath,
    dataset_id: str | None,
    reward: str,
    raw: bool,
    overwrite: bool,
    resume: bool,
) -> Iterator[_Writer]:
    """The dataset is moved into place when the block ends well. `origin` has its `agents`, `seed` and `notes`."""
    names, shaped, raw = origin["agents"], is_shaped(reward), checked_switch("raw", raw)
    dataset_id, root = default_id(setup, names) if dataset_id is None else dataset_id, Path(out).expanduser().absolute()
    home = home_of(dataset_id, root)
    written = Written(dataset_id, home / DATA, default_agent(setup.name))
    description = _description(setup, dataset_id, names, reward, raw)
    identity = identity_of(setup.name, setup.keywords, names, origin["seed"])
    record = {"format": FORMAT, "identity": identity, **origin, "versions": versions()}
    with open_store(home, DATASET, record, overwrite, migrate_dataset) as store:
        for note in origin["notes"]:
            print(f"Note: {note}.", file=sys.stderr)
        (replies := Replies(home, store.record["identity"])).settle(resume, overwrite)
        store.own([EPISODES])
        file = EpisodeFile(store.work / EPISODES)
        with replies.saying_how_to_resume(), Ledger(replies.unfinished):
            yield _Writer(file, None if raw else Inputs(setup, scale=True), written)
            file.sync()
        totals = {"total_episodes": written.episodes, "total_steps": written.steps}
        mark_namespaces(dataset_id, root)
        metadata = description | totals | reference_scores(setup, shaped)
        store.finish(
            {},
            {"games": written.games, "wins": written.wins, "invalid_replies": written.invalid_replies},
            beside=metadata | {"dataset_size": round(written.size / 1e6, 1)},
            before_moving=partial(replies.finish, replaces_earlier=True),
        )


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


def _description(setup: Setup, dataset_id: str, names: Sequence[str], reward: str, raw: bool) -> dict[str, Any]:
    """The part of Minari's metadata that is known before any game is played.

    The environment does not depend on who played, since Minari combines only datasets whose environments are equal.
    """
    versioned = f"{setup.name}-v{setup.spec.version}"
    settings = {"game": versioned if setup.name in BUILT_IN else reference_to(setup.spec), **setup.keywords}
    settings |= {"reward": reward, "scale": not raw}
    space = setup.vector_space() if raw else Inputs(setup, scale=True).space()
    return {
        "dataset_id": dataset_id,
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
