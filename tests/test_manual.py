"""The manual's examples, tutorials and notebooks run, and what it says of the repository is true."""

import re
import shlex
import tomllib
from pathlib import Path

import nbformat
import pytest
import yaml
from nbclient import NotebookClient

from tests.commands import cardcoop

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
TUTORIALS = sorted(ROOT.glob("docs/tutorials/*.md"))
CONTRIBUTING = (ROOT / "CONTRIBUTING.md").read_text("utf-8")
PACKAGES = [ROOT / "cardcoop_env", ROOT / "agents/cardcoop_agents", ROOT / "experiments/cardcoop_experiments"]


def blocks(page):
    """The language and the text of each fenced block."""
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def examples(page):
    return [text for language, text in blocks(page) if language == "python"]


def words_by_line(text):
    return [line.split() for line in text.splitlines()]


@pytest.mark.filterwarnings("ignore:::torchrl", "ignore:::torch", "ignore:::tensordict")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page) and page not in TUTORIALS], ids=lambda page: page.stem
)
def test_examples_run(page, scratch):
    names = {"__name__": "example"}
    for example in examples(page):
        exec(compile(example, str(page), "exec"), names)


@pytest.mark.xdist_group("rummy_4x4")
@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_the_tutorial_runs_and_prints_what_it_shows(page, scratch, capsys):
    names, printed = {"__name__": "tutorial"}, ""
    for language, text in blocks(page):
        if language == "python":
            exec(compile(text, str(page), "exec"), names)
            printed = capsys.readouterr().out
        elif language == "text":
            assert [line for line in words_by_line(text) if line not in words_by_line(printed)] == [], printed
        elif not text.startswith("pip install"):
            program, *arguments = shlex.split(text)
            assert program == "cardcoop"
            printed = cardcoop(*arguments).out


def files_at(path):
    """CONTRIBUTING.md gives a path from the root, from a package, or from the folder of the JavaScript."""
    folders = [ROOT, *PACKAGES, PACKAGES[2] / "play/web/static"]
    return [file for folder in folders for file in folder.glob(path.replace("<game>", "rummy_4x4"))]


def test_contributing_names_only_paths_that_exist():
    paths = re.findall(r"`([\w./<>*]+(?:/|\.py|\.js|\.md|\.yml))`", CONTRIBUTING)
    assert paths
    assert [path for path in paths if not files_at(path)] == []


def test_contributing_says_where_each_name_is_defined():
    places = re.findall(r"`(\w+)`\s+in\s+`(\S+\.py)`", CONTRIBUTING)
    assert places
    for name, path in places:
        (file,) = files_at(path)
        assert re.search(rf"(def|class) {name}\b", file.read_text("utf-8")), f"{name} in {path}"


def test_the_map_has_every_subpackage():
    folders = [file.parent.name for package in PACKAGES for file in package.glob("*/__init__.py")]
    assert [folder for folder in folders if f"`{folder}/" not in CONTRIBUTING] == []


def test_the_citation_is_of_this_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    assert (citation["version"], citation["license"]) == (project["version"], project["license"])


def test_the_help_puts_every_command_under_a_purpose():
    headings = re.findall(r"╭─ (.*?) ─", cardcoop("--help").out)
    assert "Train and evaluate agents" in headings
    assert "Commands" not in headings


def anchors_in(page):
    """Those of its headings, and those that the site gives the reference's entries."""
    text = page.read_text("utf-8")
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    entries = re.findall(r"^::: (\S+)", text, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings] + entries


@each_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        if anchor:
            assert anchor in anchors_in(path), target


@pytest.mark.parametrize("name", ["tour", "training", "difficulty"])
def test_the_notebook_runs(name, tmp_path, monkeypatch):
    monkeypatch.setenv("CARDCOOP_NOTEBOOK_SCALE", "0.05")
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", 4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
