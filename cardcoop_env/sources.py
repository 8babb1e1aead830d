"""Digests of source code, which are the same on every machine that has the same files."""

import ast
import hashlib
import sys
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType

_OWN_PACKAGES = ("cardcoop_env", "cardcoop_agents")


def source_digest(module: ModuleType, shared: tuple[str, ...] = _OWN_PACKAGES) -> str:
    """A digest of the module's file and of all that it imports, directly or not, from its package and the `shared`."""
    packages = (*shared, module.__name__.partition(".")[0])
    files: dict[str, str] = {}
    pending = {module.__name__}
    while pending:
        name = pending.pop()
        if name.partition(".")[0] in packages and name in sys.modules:
            _, files[name], imports = _snapshot(sys.modules[name])
            pending.update((sys.modules.keys() & imports).difference(files))
    return hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()


def _snapshot(module: ModuleType) -> tuple[object, str, list[str]]:
    """The file as it stood when first asked for, since a later edit does not reach the loaded code.

    A reload gives the module a new `__spec__`, and so a new snapshot.
    """
    snapshot: tuple[object, str, list[str]] | None = vars(module).get("__snapshot__")
    if snapshot is None or snapshot[0] is not module.__spec__:
        path = getattr(module, "__file__", None)  # a notebook has none
        source = Path(path).read_bytes() if path else b""
        names = []
        for node in ast.parse(source).body:
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                parent = resolve_name("." * node.level + (node.module or ""), module.__package__)
                names += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
        snapshot = vars(module)["__snapshot__"] = module.__spec__, hashlib.sha256(source).hexdigest(), names
    return snapshot
