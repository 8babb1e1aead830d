"""The artwork of the cards, drawn in the units of a card at scale 1."""

import math
from functools import lru_cache

from PIL import Image

from cardcoop_env.declare.cards import CARD_NAMES
from cardcoop_env.present.drawing.lettering import printable
from cardcoop_env.present.drawing.pen import Pen, Point
from cardcoop_env.present.scene import BLACK, BLUE, CARD_HEIGHT, CARD_WIDTH, RED

_PAPER = "#fffefa"
_NAVY = "#24478a"
_GILT = "#e3ac2b"
_SKIN = "#f8dcbc"
_X, _Y = CARD_WIDTH / 2, CARD_HEIGHT / 2
_PLAIN_BELOW_SCALE = 0.65

# Pips as (column, row) from the centre. The first list is repeated upside down and the second is not.
_CORNERS: list[Point] = [(-1, -1), (1, -1)]
_SIDES: list[Point] = [(-1, 0), (1, 0)]
_INNER: list[Point] = [(-1, -1 / 3), (1, -1 / 3)]
_PIPS: dict[str, tuple[list[Point], list[Point]]] = {
    "2": ([(0, -1)], []),
    "3": ([(0, -1)], [(0, 0)]),
    "4": (_CORNERS, []),
    "5": (_CORNERS, [(0, 0)]),
    "6": (_CORNERS, _SIDES),
    "7": (_CORNERS, [*_SIDES, (0, -0.5)]),
    "8": ([*_CORNERS, (0, -0.5)], _SIDES),
    "9": (_CORNERS + _INNER, [(0, 0)]),
    "T": ([*_CORNERS, *_INNER, (0, -2 / 3)], []),
}
_HEART = [
    (math.sin(t) ** 3 * 0.47, -(13 * math.cos(t) - 5 * math.cos(2 * t) - 2 * math.cos(3 * t) - math.cos(4 * t)) / 29)
    for t in (math.tau * index / 48 for index in range(48))
]


@lru_cache(maxsize=1024)
def card_image(
    name: str | None, scale: float, dimmed: bool, crosswise: bool, cascaded: bool, ink: str | None
) -> Image.Image:
    """Return a card's face, or its back for `None`, with clear corners."""
    pen = Pen(CARD_WIDTH, CARD_HEIGHT, zoom=max(3, math.ceil(4 * scale)))
    plain = scale < _PLAIN_BELOW_SCALE
    if name is None:
        _back(pen)
    elif ink or name not in CARD_NAMES:
        _named_face(pen, printable(name), ink or BLACK)
    elif name.startswith("JK"):
        _joker(pen, RED if name == "JK1" else BLACK)
    elif plain:
        _plain_face(pen, name[0], name[1], cascaded)
    else:
        _face(pen, name[0], name[1], cascaded)
    card = Pen(CARD_WIDTH, CARD_HEIGHT, pen.zoom)
    card.box(_X, _Y, CARD_WIDTH, CARD_HEIGHT, 6, _PAPER, "#767c80", 0.9 / scale)
    card.image.alpha_composite(pen.image)
    image = card.image.resize((round(CARD_WIDTH * scale), round(CARD_HEIGHT * scale)), Image.Resampling.HAMMING)
    if dimmed:
        shade = Image.new("RGBA", image.size, "#22382f")
        shade.putalpha(image.getchannel("A"))
        image = Image.blend(image, shade, 0.42)
    return image.transpose(Image.Transpose.ROTATE_90) if crosswise else image


def _named_face(pen: Pen, name: str, ink: str) -> None:
    pen.letters(11, 11.5, name, 14, ink, 18)
    pen.letters(_X, _Y + 4, name, 28, ink, CARD_WIDTH - 12)


def _ink(suit: str) -> str:
    return RED if suit in "DH" else BLACK


def _pip(pen: Pen, suit: str, x: float, y: float, size: float) -> None:
    def shape(points: list[Point]) -> None:
        pen.polygon([(x + across * size, y + down * size) for across, down in points], _ink(suit))

    if suit == "H":
        shape([(across, down - 0.08) for across, down in _HEART])
    elif suit == "D":
        shape([(0, -0.54), (0.19, -0.25), (0.4, 0), (0.19, 0.25), (0, 0.54), (-0.19, 0.25), (-0.4, 0), (-0.19, -0.25)])
    elif suit == "S":
        shape([(across * 0.95, -down * 0.84 - 0.05) for across, down in _HEART])
    else:
        for across, down in ((0, -0.27), (-0.25, 0.1), (0.25, 0.1)):
            pen.disc(x + across * size, y + down * size, size * 0.45, _ink(suit))
        pen.disc(x, y, size * 0.25, _ink(suit))
    if suit in "CS":
        shape([(0.03, 0), (0.07, 0.34), (0.19, 0.5), (-0.19, 0.5), (-0.07, 0.34), (-0.03, 0)])


def _face(pen: Pen, rank: str, suit: str, cascaded: bool) -> None:
    pen.letters(9, 11.5, rank.replace("T", "10"), 16, _ink(suit), 14)
    _pip(pen, suit, 9, 26, 10.5)
    if rank in "JQK":
        _court(pen, rank, suit)
    mirrored, single = _PIPS.get(rank, ([], []))
    size = 11 if rank in "9T" else 12.5
    for column, row in mirrored:
        _pip(pen, suit, _X + column * 9.5, _Y + row * 28, size)
    pen.mirror()
    for column, row in single:
        _pip(pen, suit, _X + column * 9.5, _Y + row * 28, size)
    if rank == "A":
        _pip(pen, suit, _X, _Y, 30)
    if rank in "JQK":
        pen.box(_X, _Y, 32, 76, 2, None, _NAVY, 0.7)
    if cascaded:
        _pip(pen, suit, 55.5, 11, 11)


def _plain_face(pen: Pen, rank: str, suit: str, cascaded: bool) -> None:
    pen.letters(15, 17, rank.replace("T", "10"), 28, _ink(suit), 24)
    _pip(pen, suit, *((46, 17) if cascaded else (15, 42)), 20)
    _pip(pen, suit, 42, 66, 31)


def _court(pen: Pen, rank: str, suit: str) -> None:
    """Draw the upper half of a court figure."""
    robe, trim = (RED, _NAVY) if suit in "DH" else (_NAVY, RED)
    hair = {"J": "#8a5a2b", "Q": "#b8642a", "K": "#9aa0a8"}[rank]
    pen.box(_X, 26, 32, 38, 0, "#fdf3d6")
    pen.polygon([(16.5, 45), (18, 37), (27, 32), (37, 32), (46, 37), (47.5, 45)], robe)
    pen.polygon([(24, 33.5), (40, 33.5), (35, 45), (29, 45)], _GILT)
    pen.polygon([(28, 33), (36, 33), (32, 44)], trim)
    for x in (21, 43):
        pen.disc(x, 41, 2.4, _PAPER)
    pen.oval(_X, 27 if rank == "Q" else 24.5, 18, 20 if rank == "Q" else 14, hair)
    if rank == "Q":
        pen.polygon([(30, 31), (34, 31), (34, 34), (38, 35.5), (32, 40), (26, 35.5), (30, 34)], _SKIN)
    pen.oval(_X, 25.5, 12, 15, _SKIN)
    if rank == "K":
        pen.polygon([(26, 27), (32, 28), (38, 27), (36.5, 33), (32, 38), (27.5, 33)], hair)
    for eye in (29.5, 34.5):
        pen.disc(eye, 24.5, 1.6, BLACK)
    pen.oval(_X, 29.8, 3.4, 1.3, RED)
    if rank == "J":
        pen.polygon([(35, 16), (40, 10), (46, 9), (42, 15)], _GILT)
        pen.oval(_X, 17, 20, 8, trim)
        pen.box(_X, 20, 15, 2.4, 1, _GILT)
        return
    peak = 11 if rank == "K" else 14
    pen.polygon([(25, 21), (23, peak + 1), (28, 17), (32, peak), (36, 17), (41, peak + 1), (39, 21)], _GILT)
    for x, y in ((23, peak + 1), (32, peak), (41, peak + 1), (32, 18.8)):
        pen.disc(x, y, 2.6, trim)


def _joker(pen: Pen, ink: str) -> None:
    for row, letter in enumerate("JOKER"):
        pen.letters(8, 9 + row * 9.5, letter, 11, ink, 10)
    pen.mirror()
    pen.polygon([(25, 52), (17, 62), (26, 60), (32, 69), (38, 60), (47, 62), (39, 52)], ink)
    pen.oval(_X, 47, 17, 19, _SKIN)
    pen.polygon([(24, 42), (22, 34), (18, 35), (21, 28), (28, 31), (32, 42)], BLUE)
    pen.polygon([(40, 42), (42, 34), (46, 35), (43, 28), (36, 31), (32, 42)], BLUE)
    pen.polygon([(27, 42), (32, 20), (37, 42)], ink)
    pen.box(_X, 41.5, 18, 3, 1, _GILT)
    for x, y in ((18, 36), (32, 20), (46, 36), (32, 69)):
        pen.disc(x, y, 4, _GILT)
    for eye in (28.5, 35.5):
        pen.disc(eye, 46.5, 2, BLACK)
    pen.line([(28, 50.5), (30.5, 52.7), (33.5, 52.7), (36, 50.5)], RED, 1.2)


def _back(pen: Pen) -> None:
    def diamond(x: float, y: float, half_width: float, colour: str) -> None:
        half_height = half_width * 1.3
        pen.polygon([(x, y - half_height), (x + half_width, y), (x, y + half_height), (x - half_width, y)], colour)

    pen.box(_X, _Y, CARD_WIDTH - 7, CARD_HEIGHT - 7, 4, _NAVY)
    pen.box(_X, _Y, CARD_WIDTH - 12, CARD_HEIGHT - 12, 2, None, "#a9c0ea", 0.7)
    for column in range(6):
        for row in range(7):
            diamond(12 + column * 8, _Y + (row - 3) * 10.4, 3.5, "#4a70bb")
    for half_width, colour in ((14, _NAVY), (12, _PAPER), (10.5, _NAVY), (5, _GILT)):
        diamond(_X, _Y, half_width, colour)
