"""Markdown tables and paragraphs that tests generate into the docs."""

import textwrap


def paragraph(text, indent=""):
    return textwrap.fill(text, 120, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False)


def table(header, rows):
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def with_generated(text, parts):
    """The page with each part put between its `<!-- name -->` and `<!-- /name -->`."""
    for name, part in parts.items():
        opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
        text = f"{text[: text.index(opening)]}{opening}\n{part}\n{text[text.index(closing) :]}"
    return text
