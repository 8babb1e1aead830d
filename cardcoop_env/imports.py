"""Importing what a user names as `module:attribute`, which may lie in the working folder."""

import os
import sys
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from typing import Any


def is_reference(text: str) -> bool:
    module, _, attribute = text.partition(":")
    return attribute.isidentifier() and all(part.isidentifier() for part in module.split("."))


def file_here(package: str) -> str | None:
    """The file in the working folder that would be imported under this name, if nothing else came first."""
    invalidate_caches()
    found = PathFinder.find_spec(package, [os.getcwd()])
    return found.origin if found else None


def load(reference: str) -> Any:
    name, _, attribute = reference.partition(":")
    package = name.partition(".")[0]
    here = file_here(package)
    # An installed command does not look in the working folder, where people keep their own games and agents.
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        imported = getattr(import_module(package), "__file__", None)
        if here and not (imported and os.path.exists(imported) and os.path.samefile(here, imported)):
            raise ValueError(f"{reference} could mean {here} or {imported or 'a part of Python'}; rename your own")
        module = import_module(name)
    except (ImportError, SyntaxError) as error:
        raise ValueError(f"cannot import the module {name}: {error}") from None
    if not hasattr(module, attribute):
        raise ValueError(f"the module {name} has nothing called {attribute}")
    return getattr(module, attribute)
