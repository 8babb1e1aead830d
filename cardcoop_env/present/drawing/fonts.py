"""Which font draws a character: DejaVu Sans, which Matplotlib brings, or else the first installed one that has it."""

import unicodedata
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ImageFont

# DejaVu is a wide face. At this share of a text's size, a character is about half of that size wide.
_MAIN_SCALE = 0.88
_STYLES = ("bold", "italic", "oblique", "light", "thin", "black", "mono", "serif", "condensed")


@cache
def main_font() -> Path:
    import matplotlib

    return Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf"


@cache
def installed_fonts() -> list[Path]:
    """Plain faces first."""
    from matplotlib.font_manager import findSystemFonts

    # A "last resort" font has a placeholder for every character, and no letters.
    paths = [path for path in map(Path, findSystemFonts()) if "lastresort" not in path.name.lower()]
    return sorted(paths, key=lambda path: (sum(style in path.name.lower() for style in _STYLES), path.name))


@lru_cache(maxsize=128)
def face(path: Path, size: int, shaped: bool) -> ImageFont.FreeTypeFont:
    """Shaping joins and orders the letters of scripts such as Arabic. Without it, all machines draw text alike."""
    scale = _MAIN_SCALE if path == main_font() else 1
    return ImageFont.truetype(path, size * scale, layout_engine=None if shaped else ImageFont.Layout.BASIC)


@cache
def _characters_of(path: Path) -> NDArray[np.int32]:
    from matplotlib.ft2font import FT2Font

    try:
        ImageFont.truetype(path, 15)  # a font of bitmaps refuses sizes other than its own
        return np.fromiter(FT2Font(str(path)).get_charmap(), np.int32)
    except (OSError, RuntimeError):
        return np.empty(0, np.int32)


def is_invisible(character: str) -> bool:
    """Joiners, direction marks and variation selectors, which need no glyph."""
    return unicodedata.category(character) == "Cf" or "VARIATION SELECTOR" in unicodedata.name(character, "")


@lru_cache(maxsize=8192)
def font_for(letter: str) -> Path | None:
    """A font that has the letter with all its accents, if there is one."""
    codes = [ord(character) for character in letter if not is_invisible(character)]

    def has_it(path: Path) -> bool:
        return all(code in _characters_of(path) for code in codes)

    return main_font() if has_it(main_font()) else next(filter(has_it, installed_fonts()), None)


def lacking(text: str) -> list[str]:
    """The characters that no font has."""
    return [one for one in dict.fromkeys(text) if one.isprintable() and font_for(one) is None]
