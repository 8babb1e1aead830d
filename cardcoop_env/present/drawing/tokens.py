"""The artwork of the tokens, drawn on a square of 40 units."""

import math
from functools import lru_cache

from PIL import Image

from cardcoop_env.present.drawing.lettering import printable
from cardcoop_env.present.drawing.pen import Pen
from cardcoop_env.present.scene import BLACK, GOLD, RED, WHITE, TokenKind

_SIDE = 40
_BEAK = "#f09a2a"
# Which cells of a 3x3 grid, in reading order, hold a pip.
_DIE_PIPS = {"1": "4", "2": "26", "3": "246", "4": "0268", "5": "02468", "6": "023568"}
SQUARE_KINDS = ("hospital", "used_hospital", "die")


@lru_cache(maxsize=256)
def token_image(kind: TokenKind, label: str, colour: str, size: int) -> Image.Image:
    """Return a token, `size` pixels across, on a clear background."""
    pen = Pen(_SIDE, _SIDE, zoom=max(3, math.ceil(size / 10)))
    match kind:
        case "disc":
            _disc(pen, colour)
            pen.letters(20, 20, printable(label), 21, WHITE, 29)
        case "dove":
            _dove(pen)
        case "owl":
            _owl(pen)
        case "hospital":
            _hospital(pen, WHITE, RED)
        case "used_hospital":
            _hospital(pen, "#48525c", "#6f7a85")
        case "die":
            pen.box(20, 20, _SIDE, _SIDE, 8, WHITE, "#9aa0a8")
            for cell in _DIE_PIPS[label]:
                row, column = divmod(int(cell), 3)
                pen.disc(10 + column * 10, 10 + row * 10, 7.5, BLACK)
    return pen.image.resize((size, size), Image.Resampling.HAMMING)


def _disc(pen: Pen, colour: str) -> None:
    pen.disc(20, 20, _SIDE, WHITE)
    pen.disc(20, 20, _SIDE - 4, colour)


def _hospital(pen: Pen, ground: str, cross: str) -> None:
    pen.box(20, 20, _SIDE, _SIDE, 8, ground, "#9aa0a8")
    pen.box(20, 20, 26, 9, 1, cross)
    pen.box(20, 20, 9, 26, 1, cross)


def _dove(pen: Pen) -> None:
    _disc(pen, "#4b93d1")
    pen.polygon([(20, 21), (19, 12), (22, 6), (25, 13), (25, 21)], "#cfe2f3")
    pen.polygon([(15, 22), (5, 23), (7, 26), (8, 30), (17, 27)], WHITE)
    pen.oval(21, 24, 18, 10, WHITE)
    pen.polygon([(16, 23), (11, 16), (10, 9), (18, 13), (25, 22)], WHITE)
    pen.polygon([(31, 17), (36, 19.5), (31, 21)], _BEAK)
    pen.disc(28, 19, 8, WHITE)
    pen.disc(29, 18.2, 1.7, BLACK)


def _owl(pen: Pen) -> None:
    _disc(pen, "#2a2f55")
    feathers = "#a9743f"
    pen.polygon([(10, 18), (10, 7), (17, 11), (23, 11), (30, 7), (30, 18)], feathers)
    pen.oval(20, 22, 22, 26, feathers)
    pen.oval(20, 28, 13, 12, "#e8cfa4")
    for x in (15.3, 24.7):
        for diameter, colour in ((9.4, WHITE), (6.4, GOLD), (3.6, BLACK)):
            pen.disc(x, 17, diameter, colour)
    pen.polygon([(18, 20.5), (22, 20.5), (20, 25)], _BEAK)
