"""`cardcoop dataset`, read back with Minari's own loader and compared with the environments."""

import errno
import json
import os
import re
import shutil
import subprocess
import tracemalloc
from collections import Counter
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_agents.random import RandomAgent
from cardcoop_experiments import evaluation
from cardcoop_experiments.evaluation import evaluate
from tests.commands import COMMAND, cardcoop, refused, running, wait_for

minari = pytest.importorskip("minari")
h5py = pytest.importorskip("h5py")

from cardcoop_env.core import episodes  # noqa: E402
from cardcoop_experiments.dataset import hdf5  # noqa: E402
from cardcoop_experiments.dataset.writing import write_dataset  # noqa: E402

RUMMY = ("dataset", "rummy_4x4", "--agent", "random", "--out", "out")
DATA = Path("out/rummy_4x4-random-v0/data")
on_rummy = pytest.mark.xdist_group("rummy_4x4")


@pytest.fixture(autouse=True)
def _datasets_here(scratch, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(scratch / "out"))


def written(setup, team, games, **keywords):
    return minari.MinariDataset(write_dataset(setup, team, games, "out", **keywords).path)


def contents(folder="out"):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and not path.name.endswith(".lock"))
    return {path: path.read_bytes() for path in files}


def stored_objects():
    """Each array's type and values, and each group's attributes, by name."""
    found = {}

    def note(name, member):
        if isinstance(member, h5py.Dataset):
            found[name] = member.dtype, member[()].tolist()
        else:
            found[name] = {key: (value.dtype, value) for key, value in member.attrs.items()}

    with h5py.File(DATA / "main_data.hdf5") as file:
        file.visititems(note)
    return found


def assert_as_in_a_batch(dataset, setup, games, seed, reward):
    """Plays the stored moves in the public batch, which must show and pay each seat what its episode holds."""
    stored = {(int(one.infos["deal"][0]), int(one.infos["seat"][0])): one for one in dataset}
    assert len(stored) == len(dataset) and list(stored) == sorted(stored)
    batch = cc.make_batch(setup.name, games, reward=reward, **setup.keywords)
    step, going, made, paid, move = batch.reset(seed), np.arange(games), Counter(), {}, 0
    owed = np.zeros((games, setup.players))
    while len(going):
        actions = []
        for deal in going:
            key = (deal, int(step.seat[deal]))
            episode, place = stored[key], made[key]
            assert np.array_equal(episode.observations[place], setup.layout.scaled(step.observation[deal]))
            assert np.array_equal(episode.infos["action_mask"][place], step.action_mask[deal])
            assert episode.infos["move"][place] == move
            if place:
                paid.setdefault(key, []).append(owed[key])
                owed[key] = 0
            actions.append(episode.actions[place])
            made[key] += 1
        step, move = batch.step_some(going, np.array(actions)), move + 1
        owed += step.reward
        for deal, seat in (key for key in stored if step.outcome[key[0]]):
            episode, before = stored[deal, seat], [0] * made[deal, seat]
            assert len(episode) == len(before)
            assert np.allclose(episode.rewards, [*paid.get((deal, seat), []), owed[deal, seat]], atol=1e-5)
            assert episode.terminations.tolist() == [*before[1:], step.terminated[deal]]
            assert episode.truncations.tolist() == [*before[1:], step.truncated[deal]]
            assert episode.infos["won"].tolist() == [*before, step.won[deal, seat]]
            assert episode.infos["outcome"].tolist() == [*before, step.outcome[deal]]
            assert np.array_equal(episode.observations[-1], setup.layout.scaled(batch.final_observations()[deal, seat]))
            assert not episode.infos["action_mask"][-1].any()
            assert set(episode.infos["seat"]) == {seat} and set(episode.infos["deal"]) == {deal}
        going = going[step.outcome[going] == 0]
    assert set(made) == set(stored) and dataset.total_steps == made.total()


@pytest.mark.parametrize("reward", ["sparse", "shaped"])
def test_an_episode_is_what_one_seat_saw_did_and_earned(game, reward):
    setup = cc.Setup(game)
    dataset = written(setup, ["random"] * setup.players, 3, seed=5, reward=reward)
    assert_as_in_a_batch(dataset, setup, 3, 5, reward)
    env = dataset.recover_environment()
    assert (env.observation_space, env.action_space) == (dataset.observation_space, dataset.action_space)


@on_rummy
@pytest.mark.parametrize(("players", "max_steps", "seats"), [(4, 1, 1), (1, 3, 1), (2, 5, 2)])
def test_cut_games_are_truncated_and_seats_that_never_moved_have_no_episode(players, max_steps, seats):
    setup = cc.Setup("rummy_4x4", players, max_steps=max_steps)
    dataset = written(setup, "random", 4)
    assert_as_in_a_batch(dataset, setup, 4, 0, "sparse")
    assert [one.truncations[-1] for one in dataset] == [True] * 4 * seats


@on_rummy
def test_the_games_are_the_evaluations_across_blocks_and_pieces(monkeypatch):
    monkeypatch.setattr(evaluation, "BLOCK", 16)
    monkeypatch.setattr(episodes, "MOVES_AT_ONCE", 100)
    setup = cc.Setup("rummy_4x4")
    dataset, outcomes = written(setup, "casual", 40, seed=3), evaluate(setup, "casual", 40, seed=3)
    assert_as_in_a_batch(dataset, setup, 40, 3, "sparse")
    ends = {one.infos["deal"][0]: (one.rewards.sum(), one.infos["move"][-1]) for one in dataset}
    assert list(ends.values()) == list(zip(outcomes.won, outcomes.steps, strict=True))
    assert 0 < outcomes.win_rate < 1


@pytest.mark.xdist_group("card_combat")
def test_a_lone_competitor_stores_its_own_seat_only():
    setup = cc.Setup("card_combat", 3)
    dataset, outcomes = written(setup, "casual", 12), evaluate(setup, "casual", 12)
    assert [one.infos["seat"][0] for one in dataset] == [0, 1, 2] * 4
    assert [one.rewards.sum() for one in dataset] == outcomes.won.tolist() and 0 < outcomes.win_rate < 1
    assert "partners" not in dataset.env_spec.kwargs


@on_rummy
def test_the_recovered_environment_plays_an_episode_again():
    dataset = written(cc.Setup("rummy_4x4", 3, hand_size=5), "scripted", 1, seed=9, reward="shaped")
    episode, env = dataset[1], dataset.recover_environment(seat=1)
    assert np.array_equal(env.reset(seed=9)[0], episode.observations[0])
    for place, action in enumerate(episode.actions):
        observation, reward, terminated, _, info = env.step(action)
        assert np.array_equal(observation, episode.observations[place + 1])
        assert (reward, terminated) == (pytest.approx(episode.rewards[place], abs=1e-5), episode.terminations[place])
        assert all(np.array_equal(value, episode.infos[name][place + 1]) for name, value in info.items())
    assert terminated


@pytest.mark.xdist_group("eleusis")
def test_a_secret_option_reaches_neither_the_agent_nor_the_observations():
    told = []

    def listener(setup, seed):
        told.append(setup.options["rule"])
        return RandomAgent(setup, seed)

    setup = cc.Setup("eleusis", rule="if the last card is odd, the card must be red; otherwise black")
    dataset = written(setup, listener, 2)
    assert told == [None]
    assert_as_in_a_batch(dataset, setup, 2, 0, "sparse")
    assert dataset.recover_environment().unwrapped.rule == setup.options["rule"]


@on_rummy
def test_minaris_own_tools_work_on_it_as_the_command_says():
    printed = cardcoop(*RUMMY, "--games", 10).out
    by_path, by_id = (eval(line, {"minari": minari}) for line in re.findall(r"^  (minari\..*)", printed, re.MULTILINE))
    assert list(minari.list_local_datasets()) == [by_id.id] == ["rummy_4x4-random-v0"]
    assert len(by_path) == 20 and by_path.total_steps == evaluate(cc.Setup("rummy_4x4"), "random", 10).steps.sum()
    assert "partners" not in by_id.env_spec.kwargs
    for episode in by_id.sample_episodes(3):
        assert all(map(by_id.observation_space.contains, episode.observations))
        assert (episode.actions.dtype, episode.terminations.dtype) == (np.int64, bool)
    assert sum(part.total_steps for part in minari.split_dataset(by_id, [15, 5], seed=0)) == by_id.total_steps
    assert len(by_id.filter_episodes(lambda episode: episode.infos["seat"][0] == 1)) == 10

    copy = minari.combine_datasets([by_id], "copy-v0")
    by_id.storage.update_from_storage(copy.storage)
    by_id.storage.update_episode_metadata([{"note": "x" * 300}], [4])
    grown = minari.load_dataset(by_id.id)
    assert len(grown) == 40 and np.array_equal(grown[21].observations, grown[1].observations)
    assert list(grown.storage.get_episode_metadata([4])) == [{"id": 4, "total_steps": len(grown[4]), "note": "x" * 300}]
    with h5py.File(DATA / "main_data.hdf5") as file:
        assert list(file) == [f"episode_{number}" for number in range(40)]


@on_rummy
def test_raw_observations_are_the_games_own_numbers():
    cardcoop(*RUMMY, "--games", 1, "--raw", "--id", "rummy/raw-v2", "--players", 3, "--variant", "jokers", "--seed", 4)
    dataset = minari.load_dataset("rummy/raw-v2")
    first = cc.make_batch("rummy_4x4", 1, num_players=3, variants=["jokers"]).reset(4).observation[0]
    assert dataset[0].observations.dtype == dataset.observation_space.dtype == np.int8
    assert np.array_equal(dataset[0].observations[0], first)
    assert np.array_equal(dataset.recover_environment(seat=0).reset(seed=4)[0], first)


@on_rummy
def test_a_namespace_is_one_to_minari_and_keeps_its_description():
    minari.namespace.create_namespace("cards", description="mine")
    cardcoop(*RUMMY, "--games", 1, "--id", "cards/rummy/random-v0")
    assert minari.namespace.list_local_namespaces() == ["cards", "cards/rummy"]
    assert minari.namespace.get_namespace_metadata("cards") == {"description": "mine"}
    assert list(minari.list_local_datasets()) == ["cards/rummy/random-v0"]


@on_rummy
def test_each_seat_can_have_its_own_agent_which_cannot_spoil_the_record():
    Path("mine.py").write_text(
        "class Lowest:\n"
        "    def __init__(self, setup, seed): pass\n"
        "    def act(self, turn):\n"
        "        turn.observation[:] = 0\n"
        "        return turn.action_mask.argmax(axis=1)\n"
    )
    cardcoop(*RUMMY, "--agent", "mine:Lowest", "--games", 5)
    dataset = minari.load_dataset("rummy_4x4-random-mine_Lowest-v0")
    assert_as_in_a_batch(dataset, cc.Setup("rummy_4x4"), 5, 0, "sparse")
    lowest = [np.array_equal(one.actions, one.infos["action_mask"][:-1].argmax(axis=1)) for one in dataset]
    assert lowest == [False, True] * 5 and "partners" not in dataset.env_spec.kwargs


@on_rummy
def test_memory_does_not_grow_with_the_games(monkeypatch):
    monkeypatch.setattr(evaluation, "BLOCK", 100)
    peaks = []
    for games in (1, 200, 1000):  # the first loads the compiled rules
        tracemalloc.start()
        write_dataset(cc.Setup("rummy_4x4"), "random", games, "out", overwrite=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


@on_rummy
def test_overwrite_replaces_our_two_files_and_nothing_else():
    cardcoop(*RUMMY, "--games", 2)
    mine = [Path("out/notes.txt"), DATA.parent / "notes.txt", DATA / "notes.txt"]
    for path in mine:
        path.write_text("mine")
    before = contents()
    assert "--overwrite" in refused(*RUMMY, "--games", 3) and contents() == before
    cardcoop(*RUMMY, "--games", 3, "--overwrite")
    assert len(minari.MinariDataset(DATA)) == 6 and set(contents()) == set(before)
    assert all(path.read_text() == "mine" for path in mine)

    record = json.loads((DATA / "metadata.json").read_text())
    del record["cardcoop"]
    (DATA / "metadata.json").write_text(json.dumps(record))
    before = contents()
    assert "not cardcoop's" in refused(*RUMMY, "--overwrite") and contents() == before


@on_rummy
@pytest.mark.parametrize("failing", range(5))
def test_a_full_disk_keeps_the_earlier_dataset(failing):
    cardcoop(*RUMMY, "--games", 2)
    before = contents()
    with mock.patch.object(os, "fsync", side_effect=[*[None] * failing, OSError(errno.ENOSPC, "No space left")]):
        assert "No space left" in refused(*RUMMY, "--games", 3, "--overwrite")
    assert contents() == before


@on_rummy
@pytest.mark.parametrize("room", [50_000, 3_000_000])
def test_a_write_that_fails_gives_one_line_and_keeps_the_earlier_dataset(room):
    """A limit on a file's size fails a real write, as a full disk does. Inside HDF5 that would crash the process."""
    resource = pytest.importorskip("resource")
    cardcoop(*RUMMY, "--games", 2)
    before = contents()
    ran = subprocess.run(
        [*COMMAND, *RUMMY, "--games", "400", "--overwrite"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    (line,) = ran.stderr.splitlines()
    assert ran.returncode == 2 and os.strerror(errno.EFBIG) in line and contents() == before


@on_rummy
def test_hdf5_stays_inside_the_room_that_was_reserved_for_it(monkeypatch):
    monkeypatch.setattr(hdf5, "ROOM_FOR_INDEX", 0)
    reserve, sizes = hdf5.EpisodeFile._reserve, []

    def measured(file, size):
        reserve(file, size)
        sizes.append(file.size)

    monkeypatch.setattr(hdf5.EpisodeFile, "_reserve", measured)
    size = write_dataset(cc.Setup("rummy_4x4", 4), "random", 100, "out").size
    assert len(sizes) == 1 and size < sizes[0]


@on_rummy
def test_a_dataset_of_release_0_2_opens_and_is_overwritten_by_the_same_data():
    shutil.copytree(Path(__file__).parent / "stored" / "dataset-format-1", "out")
    released = minari.load_dataset("rummy_4x4-random-v0")
    assert_as_in_a_batch(released, cc.Setup("rummy_4x4"), 1, 0, "sparse")
    released.recover_environment().reset()
    before, names = stored_objects(), set(contents())
    assert "--overwrite" in refused(*RUMMY, "--games", 1)
    cardcoop(*RUMMY, "--games", 1, "--overwrite")
    assert json.loads((DATA / "metadata.json").read_text())["cardcoop"]["format"] == 2
    assert stored_objects() == before and set(contents()) == names


@on_rummy
def test_more_games_than_the_disk_holds_are_refused_after_one_block(monkeypatch):
    monkeypatch.setattr(evaluation, "BLOCK", 10)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: mock.Mock(free=10**7))
    assert "games fit" in refused(*RUMMY, "--games", 10**6) and not contents()


@on_rummy
@pytest.mark.parametrize("moved", range(2))
def test_a_stop_while_moving_in_opens_as_no_mixture_and_the_next_run_finishes(moved):
    cardcoop(*RUMMY, "--games", 2)
    move, allowed = shutil.move, iter(range(moved))

    def stopping(path, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return move(path, target)

    with mock.patch.object(shutil, "move", stopping):
        cardcoop(*RUMMY, "--games", 3, "--overwrite", status=130)
    assert not (DATA / "metadata.json").exists()
    assert "--overwrite" in refused(*RUMMY)
    assert len(list(minari.MinariDataset(DATA))) == 6 and len(contents()) == 2


@on_rummy
def test_a_killed_run_keeps_the_earlier_dataset_and_no_two_runs_write_at_once():
    cardcoop(*RUMMY, "--games", 2)
    before = contents()
    Path("slow.py").write_text("import time\ndef agent(setup, seed):\n    open('playing', 'w')\n    time.sleep(600)\n")
    slow = ("dataset", "rummy_4x4", "--agent", "slow:agent", "--out", "out", "--id", DATA.parent.name, "--overwrite")
    with running(*COMMAND, *slow):
        wait_for(Path("playing").exists)
        assert "another command" in refused(*RUMMY, "--overwrite")
    assert contents(DATA) == before and list(minari.list_local_datasets()) == [DATA.parent.name]
    cardcoop(*RUMMY, "--games", 2, "--overwrite")
    assert contents() == before


@on_rummy
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--agent", "nobody"], "unknown agent"),
        (["--agent", "random", "--agent", "random"], "one for each of the 2 seats"),
        (["--id", "../up-v0"], "letters, digits"),
        (["--id", "expert"], "ends in a version"),
        (["--id", "expert-v01"], "ends in a version"),
        (["--id", "data/expert-v0"], "namespace 'data'"),
        (["--id", "rummy/data/expert-v0"], "namespace 'data'"),
        (["--id", "rummy-v0/expert-v0"], "namespace 'rummy-v0'"),
        (["--reward", "dense"], "sparse"),
        (["--out", "file"], "a file is in the way"),
        (["--games", 0], "--games"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(arguments, cause):
    Path("file").write_text("mine")
    assert cause in refused(*RUMMY, *arguments)
    assert contents(".") == {Path("file"): b"mine"}


def test_a_missing_extra_is_named():
    with mock.patch.dict("sys.modules", minari=None):
        assert ".[datasets]" in refused(*RUMMY)
