"""Every public name can be imported from its short path, has a docstring, and has a place in docs/reference."""

import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import griffe
import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ["cardcoop_env", "cardcoop_agents", "cardcoop_experiments"]
ADAPTERS = ["agilerl", "gym", "pettingzoo", "rllib", "sb3", "tianshou", "torchrl"]
MODULES = [
    *PACKAGES,
    *(f"cardcoop_env.{name}" for name in ("authoring", "engine", "kernels", "replay", "testing")),
    *(f"cardcoop_env.adapters.{name}" for name in ADAPTERS),
    "cardcoop_agents.mistakes",
    "cardcoop_experiments.plots",
    "cardcoop_experiments.statistics",
]
# The function hides the subpackage of its name when the code runs, and not when the source is read.
HIDDEN = {"cardcoop_env.games": "cardcoop_env.registry.games"}
# The other adapters' methods are those of their libraries, which document them.
ADAPTERS_WITH_OWN_METHODS = {"CardEnv", "StoryEnv"}

pytestmark = pytest.mark.xdist_group("reference")


@pytest.fixture(scope="module")
def source():
    """The packages as the site's builder reads them, which imports nothing."""
    loader = griffe.GriffeLoader(search_paths=[ROOT, ROOT / "agents", ROOT / "experiments"], allow_inspection=False)
    for package in PACKAGES:
        loader.load(package)
    return loader.modules_collection


def definition(source, path):
    found = source[HIDDEN.get(path, path)]
    return found.final_target if found.is_alias else found


def public_in(source, module):
    """What its `__all__` lists or, if it has none, the classes and functions that it defines."""
    module = source[module]
    own = [name for name, one in module.members.items() if not one.is_alias and (one.is_class or one.is_function)]
    return [definition(source, f"{module.path}.{name}") for name in module.exports or own if name[0] != "_"]


def undocumented_in(one):
    if not one.docstring:
        yield one.path
    elif one.is_class and (".adapters." not in one.path or one.name in ADAPTERS_WITH_OWN_METHODS):
        # Fields are those of a dataclass, a named tuple or a model, for which nobody writes an `__init__`.
        has_fields = "__init__" not in one.all_members or "dataclass" in one.labels
        for name, member in one.all_members.items():
            if name[0] == "_" or member.docstring:
                continue
            is_method = member.is_function or "property" in member.labels
            is_listed = re.search(rf"^ +{name}:", one.docstring.value, re.MULTILINE)
            if is_method or (has_fields and member.annotation and not is_listed):
                yield member.path


@pytest.mark.parametrize("module", MODULES)
def test_each_public_name_method_and_field_is_explained(source, module):
    assert (public := public_in(source, module))
    assert [path for one in public for path in undocumented_in(one)] == []


@pytest.mark.parametrize("module", MODULES)
def test_each_public_name_is_in_the_reference(source, module):
    pages = "\n".join(page.read_text("utf-8") for page in ROOT.glob("docs/reference/*.md"))
    shown = {definition(source, path).path for path in re.findall(r"^::: (\S+)$", pages, re.MULTILINE)}
    assert [one.path for one in public_in(source, module) if not {one.path, module} & shown] == []


@pytest.mark.parametrize("package", PACKAGES)
def test_each_short_path_gives_what_the_reference_shows(source, package):
    module = import_module(package)
    for name in module.__all__:
        shown = definition(source, f"{package}.{name}")
        assert getattr(module, name) is getattr(import_module(shown.module.path), shown.name)
    with pytest.raises(AttributeError, match="has no attribute 'evalute'"):
        module.evalute  # noqa: B018


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("import cardcoop_env", {"torch", "minari", "scipy.stats", "pydantic", "typer", "rich", "matplotlib"}),
        ("import cardcoop_experiments", {"torch", "minari", "scipy"}),
        ("from cardcoop_experiments import cli, evaluate", {"torch", "minari", "scipy.stats"}),
    ],
)
def test_a_name_loads_its_libraries_only_when_it_is_used(statement, unwanted):
    script = f"{statement}; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not unwanted & set(loaded.split())
