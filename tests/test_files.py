"""Replacing, deleting and reading a file that somebody else is using, as on Windows."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pytest

from cardcoop_env import files
from tests.commands import wait_for
from tests.windows import Windows


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "game.json").write_text("old")
    return path


def contents(folder):
    return [path.read_text() for path in folder.iterdir()]


@pytest.mark.parametrize(
    ("change", "after"),
    [
        pytest.param(lambda path: files.replace({path: "new"}), ["new"], id="replace"),
        pytest.param(lambda path: files.save(path, "new", overwrite=True), ["new"], id="save"),
        pytest.param(lambda path: files.KeptFile(path).save("new"), ["new"], id="keep"),
        pytest.param(lambda path: files.remove(path.parent, [path.name]), [], id="remove"),
    ],
)
def test_a_change_waits_for_a_reader(path, monkeypatch, change, after):
    windows = Windows(monkeypatch)
    with ThreadPoolExecutor() as pool:
        with path.open() as reader:
            changing = pool.submit(change, path)
            wait_for(windows.refused.is_set)
            assert reader.read() == "old"
        changing.result()
    assert contents(path.parent) == after


def test_a_file_that_stays_open_is_left_whole_with_an_error(path, monkeypatch):
    Windows(monkeypatch)
    monkeypatch.setattr(files, "WRITING_TRIES", 3)
    with path.open(), pytest.raises(PermissionError, match=path.name):
        files.replace({path: "new"})
    assert contents(path.parent) == ["old"]


def test_a_reader_waits_for_a_replacement_and_not_for_a_missing_file(path, monkeypatch):
    monkeypatch.setattr(Path, "read_bytes", Mock(side_effect=[PermissionError, b"new", FileNotFoundError, b"late"]))
    assert files.read(path) == b"new"
    with pytest.raises(FileNotFoundError):
        files.read(path)
