"""Players' and oracles' words, kept as plain text wherever they are shown."""

import re

# Control characters could send commands to a terminal, and a lone surrogate cannot be written as UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# These would reorder the rest of a line. Joiners and direction marks belong to words, and stay.
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
_MARKUP = re.compile(r"[\\`*_\[\]{}#&<>|~$^@]|^[-+=:]|:(?=//)|(?<=www)\.|(?<=\d)[.)](?=\s|$)", re.IGNORECASE)
_NAMED_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Every dialect of Markdown honours a backslash before these. The others need an entity.
_ESCAPABLE = "\\`*_[]{}#+-.)"


def harmless(text: str) -> str:
    """The text without control characters or ones that reorder a line. Words in every script are kept."""
    return _UNPRINTABLE.sub("\ufffd", _REORDERING.sub("", text))


def lines_of(text: str) -> list[str]:
    return [harmless(line).strip() for line in text.strip().splitlines()]


def quoted(text: str) -> list[str]:
    """A player's words, marked so that none can pass for the game's."""
    return [f"  > {line}" for line in lines_of(text)]


def one_line(text: str) -> str:
    return " ".join(filter(None, lines_of(text)))


def markdown(text: str) -> str:
    """One line of Markdown that shows the text as it is."""
    return _MARKUP.sub(_escaped, one_line(text))


def markdown_quote(text: str) -> str:
    """A block quote that shows the text as it is, line breaks included."""
    return "  \n".join(f"> {markdown(line)}" for line in lines_of(text))


def _escaped(match: re.Match[str]) -> str:
    sign = match[0]
    return f"\\{sign}" if sign in _ESCAPABLE else _NAMED_ENTITIES.get(sign, f"&#{ord(sign)};")
