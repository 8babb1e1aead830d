"""Lays the site out like the repository, so that one relative link works in both.

The site holds the README, docs/, and whatever their links lead to. A repository host shows a folder, a program or a
notebook as a page, so each of those gets a page here too.
"""

import json
import re
from pathlib import Path
from posixpath import normpath

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).parent
LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+")
GENERATED_MARK = re.compile(r"^<!-- /?\w+ -->$", re.MULTILINE)
LISTINGS = {".py": "python", ".toml": "toml", ".cff": "yaml", "": "text"}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    site = Files(file for file in files if file.src_dir != config.docs_dir)
    waiting = ["README.md", *(f"docs/{file.src_uri}" for file in files if file.src_dir == config.docs_dir)]
    while waiting:
        path = waiting.pop()
        address = address_of(path)
        # MkDocs reports the link to a file that is missing.
        if address in site.src_uris or not (ROOT / path).exists():
            continue
        if not address.endswith(".md"):
            site.append(File.generated(config, address, abs_src_path=str(ROOT / path)))
            continue
        folder, text = Path(address).parent.as_posix(), markdown_of(path)
        waiting += [normpath(f"{folder}/{target}") for target in LINK.findall(text)]
        listed = InclusionLevel.INCLUDED if path.startswith("docs/") else InclusionLevel.NOT_IN_NAV
        site.append(File.generated(config, address, content=for_the_site(text, folder), inclusion=listed))
    return site


def address_of(path: str, folder: str = ".") -> str:
    """The name of the site's file that shows a path, which is relative to a folder of the repository."""
    source = ROOT / folder / path
    if source.is_dir():
        return normpath(f"{path}/README.md")
    if source.suffix in (*LISTINGS, ".ipynb"):
        return f"{path}.md"
    return path


def for_the_site(text: str, folder: str) -> str:
    # Python-Markdown needs a blank line around a table, where a repository host accepts a comment.
    text = GENERATED_MARK.sub("", text)
    return LINK.sub(lambda target: address_of(target[0], folder), text)


def markdown_of(path: str) -> str:
    source = ROOT / path
    if (source / "README.md").exists():
        source /= "README.md"
    if source.is_dir():
        names = sorted(entry.name for entry in source.iterdir() if not entry.name.startswith((".", "__pycache__")))
        return f"# {path}\n\n" + "\n".join(f"- [`{name}`]({name})" for name in names)
    text = source.read_text("utf-8")
    if source.suffix == ".md":
        return text
    if source.suffix == ".ipynb":
        cells = "\n\n".join(map(markdown_of_cell, json.loads(text)["cells"]))
        return f"{cells}\n\nTo run this notebook, open `{path}` with Jupyter."
    return f"# {path}\n\n{fenced(text, LISTINGS[source.suffix])}"


def markdown_of_cell(cell: dict[str, str | list[str]]) -> str:
    text = "".join(cell["source"])
    return fenced(text, "python") if cell["cell_type"] == "code" else text


def fenced(code: str, language: str) -> str:
    return f"````{language}\n{code.rstrip()}\n````"
