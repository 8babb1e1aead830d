"""Text in Pillow's bundled font, which is the same on every machine."""

import math
import unicodedata
from functools import cache, lru_cache

from PIL import Image, ImageDraw, ImageFont

from cardcoop_env.render.scene import Align

_LOOK_ALIKES = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---")
# Text is drawn enlarged, since hinting spaces the bundled font's letters unevenly at small sizes.
_ZOOM = 3


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    """Return the bundled font at `size` pixels."""
    loaded = ImageFont.load_default(size)
    if isinstance(loaded, ImageFont.FreeTypeFont):
        return loaded
    raise RuntimeError("pictures need a build of Pillow with FreeType, such as its official wheels")


def text_width(text: str, size: int) -> float:
    """Return the width of one line in pixels."""
    return font(size * _ZOOM).getlength(text) / _ZOOM


def printable(text: str) -> str:
    """Reduce text to one paragraph that the font can draw: accents go, and other unknown characters become "?"."""
    letters = unicodedata.normalize("NFKD", " ".join(text.translate(_LOOK_ALIKES).split()))
    return "".join(letter if " " <= letter <= "~" else "?" for letter in letters if not unicodedata.combining(letter))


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
    """Count the leading characters that fit, and at least one so that wrapping advances."""
    # No character is narrower than a pixel, which bounds the work on very long text.
    low, high = 1, min(len(text), max(1, int(width)))
    if text_width(text[:high], size) <= width:
        return high
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if text_width(text[:middle], size) <= width else (low, middle - 1)
    return low


def line_height(size: int) -> int:
    """Return the distance between lines in pixels."""
    return round(size * 1.3)


@lru_cache(maxsize=512)
def text_image(lines: tuple[str, ...], size: int, colour: str, align: Align, bold: bool) -> Image.Image:
    """Draw lines of text on a clear background."""
    widths = [text_width(line, size) for line in lines]
    width, step = math.ceil(max(widths, default=0)) + 2, line_height(size)
    mask = Image.new("L", (width * _ZOOM, step * max(len(lines), 1) * _ZOOM))
    draw = ImageDraw.Draw(mask)
    for row, (line, length) in enumerate(zip(lines, widths, strict=True)):
        left = {"left": 1, "centre": (width - length) / 2, "right": width - length - 1}[align]
        baseline = round(step * (row + 0.5) + size * 0.33)
        draw.text((left * _ZOOM, baseline * _ZOOM), line, 255, font(size * _ZOOM), "ls", stroke_width=int(bold))
    image = Image.new("RGBA", (width, mask.height // _ZOOM), colour)
    image.putalpha(mask.reduce(_ZOOM))
    return image
