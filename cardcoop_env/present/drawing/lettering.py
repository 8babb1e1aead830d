"""Text in any script. A character that no font has is drawn as a box with its code, so that nothing is lost."""

import math
import unicodedata
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from PIL import Image, ImageDraw

from cardcoop_env.present.drawing.fonts import face, font_for, is_invisible, main_font
from cardcoop_env.present.escaping import harmless
from cardcoop_env.present.scene import Align

# Text is drawn enlarged, since hinting spaces letters unevenly at small sizes.
_ZOOM = 3
_JOINER, _SKIN_TONES = "\u200d", "\U0001f3fb\U0001f3fc\U0001f3fd\U0001f3fe\U0001f3ff"
_LEFT_TO_RIGHT, _RIGHT_TO_LEFT = "\u200e", "\u200f"
_CODE_SCALE = 0.56


def printable(text: str) -> str:
    """Reduce text to one paragraph with no control characters."""
    return unicodedata.normalize("NFC", harmless(" ".join(text.split())))


def _letters(text: str) -> list[str]:
    """Characters with the accents and joiners that belong to them."""
    letters: list[str] = []
    for character in text:
        attached = unicodedata.category(character)[0] == "M" or is_invisible(character) or character in _SKIN_TONES
        if letters and (attached or letters[-1].endswith(_JOINER)):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


@lru_cache(maxsize=256)
def _runs(text: str) -> list[tuple[str, Path | None]]:
    """Stretches of one font, from left to right. One with no font is a single character."""
    if text.isascii():
        return [(text, main_font())]
    runs: list[tuple[str, Path | None]] = []
    for letter in _letters(text):
        for part in [letter] if font_for(letter) else [one for one in letter if not is_invisible(one)]:
            path = font_for(part)
            if path and runs and runs[-1][1] == path:
                runs[-1] = runs[-1][0] + part, path
            else:
                runs.append((part, path))
    directions = (way for way in map(unicodedata.bidirectional, text) if way in ("L", "R", "AL"))
    mark, order = (_LEFT_TO_RIGHT, runs) if next(directions, "L") == "L" else (_RIGHT_TO_LEFT, runs[::-1])
    # A stretch is laid out by itself, so a mark gives it the direction of the whole line.
    return [(mark + run if path == main_font() else run, path) for run, path in order]


def _code_rows(character: str) -> tuple[str, str]:
    code = f"{ord(character):04X}" if ord(character) <= 0xFFFF else f"{ord(character):06X}"
    return code[: len(code) // 2], code[len(code) // 2 :]


def _run_width(run: str, path: Path | None, size: int) -> float:
    if path is None:
        return size * (0.36 * len(_code_rows(run)[0]) + 0.3)
    return face(path, size, not run.isascii()).getlength(run)


def line_width(text: str, size: int) -> float:
    """Return the width that `draw_line` takes."""
    return sum(_run_width(run, path, size) for run, path in _runs(text))


def draw_line(mask: Image.Image, left: float, baseline: float, text: str, size: int, stroke: int) -> None:
    """Draw one line on a greyscale mask."""
    draw = ImageDraw.Draw(mask)
    for run, path in _runs(text):
        width = _run_width(run, path, size)
        if path:
            draw.text((left, baseline), run, 255, face(path, size, not run.isascii()), "ls", stroke_width=stroke)
        else:
            box = left + 0.06 * size, baseline - 0.86 * size, left + width - 0.06 * size, baseline + 0.24 * size
            draw.rectangle(box, outline=255, width=max(1, size // 24))
            digits = face(main_font(), max(1, round(size * _CODE_SCALE)), False)
            for row, down in zip(_code_rows(run), (-0.36, 0.11), strict=True):
                draw.text((left + width / 2, baseline + down * size), row, 255, digits, "ms")
        left += width


def text_width(text: str, size: int) -> float:
    """Return the width of one line in pixels."""
    return line_width(text, size * _ZOOM) / _ZOOM


@lru_cache(maxsize=1024)
def wrap(text: str, size: int, width: float, max_lines: int) -> tuple[tuple[str, ...], bool]:
    """Break text into lines, and say whether some of it had to be cut."""
    rest = printable(text)
    lines: list[str] = []
    while rest and len(lines) < max_lines:
        end = _fitting(rest, size, width)
        if end < len(rest) and len(lines) == max_lines - 1:
            end = _fitting(rest, size, width - text_width("...", size))
            return (*lines, rest[:end].rstrip() + "..."), True
        if end < len(rest) and " " in rest[: end + 1]:
            end = rest.rindex(" ", 0, end + 1)
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return tuple(lines), bool(rest)


def _fitting(text: str, size: int, width: float) -> int:
    """Count the characters of the leading letters that fit, and of at least one so that wrapping advances."""
    # Far fewer characters than pixels fit in a line, which bounds the work on very long text.
    ends = list(accumulate(map(len, _letters(text[: max(1, int(width))]))))
    if text_width(text[: ends[-1]], size) <= width:
        return ends[-1]
    fitting = bisect_right(ends, width, lo=1, key=lambda end: text_width(text[:end], size))
    return ends[fitting - 1]


def line_height(size: int) -> int:
    """Return the distance between lines in pixels."""
    return round(size * 1.3)


@lru_cache(maxsize=512)
def text_image(lines: tuple[str, ...], size: int, colour: str, align: Align, bold: bool) -> Image.Image:
    """Draw lines of text on a clear background."""
    widths = [text_width(line, size) for line in lines]
    width, step = math.ceil(max(widths, default=0)) + 2, line_height(size)
    mask = Image.new("L", (width * _ZOOM, step * max(len(lines), 1) * _ZOOM))
    for row, (line, length) in enumerate(zip(lines, widths, strict=True)):
        left = {"left": 1, "centre": (width - length) / 2, "right": width - length - 1}[align]
        baseline = round(step * (row + 0.5) + size * 0.33)
        draw_line(mask, left * _ZOOM, baseline * _ZOOM, line, size * _ZOOM, int(bold))
    image = Image.new("RGBA", (width, mask.height // _ZOOM), colour)
    image.putalpha(mask.reduce(_ZOOM))
    return image
