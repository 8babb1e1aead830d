"""The renderer: turns a `Scene` into an image, with no screen."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, assert_never

from PIL import Image, ImageFilter

from cardcoop_env.present.drawing import frame
from cardcoop_env.present.drawing.card_faces import card_image
from cardcoop_env.present.drawing.lettering import line_height, printable, text_image, text_width, wrap
from cardcoop_env.present.drawing.pen import Pen
from cardcoop_env.present.drawing.tokens import SQUARE_KINDS, token_image
from cardcoop_env.present.scene import FELT, GOLD, WHITE, WIDTH, Badge, Box, Card, Line, Piece, Scene, Text, Token

_SURROUND = "#12211c"
_HALO = 4
# Common video codecs work in blocks of this size, and their writers rescale frames that do not fit.
_VIDEO_BLOCK = 16


class Sprite(NamedTuple):
    """An image and the place of its top left corner. Images are cached, so they must not be changed."""

    image: Image.Image
    left: int
    top: int


def draw(scene: Scene) -> Image.Image:
    """Return the scene as a new RGB image: the header, the table and the seats."""
    parts = bands(scene)
    height = sum(band.height for band in parts.values())
    picture = Image.new("RGB", (WIDTH, math.ceil(height / _VIDEO_BLOCK) * _VIDEO_BLOCK), _SURROUND)
    top = 0
    for band in parts.values():
        canvas = Image.new("RGB", (WIDTH, band.height), FELT if band is scene else _SURROUND)
        for piece in band.pieces:
            for sprite in (*_underlay(piece), sprite_of(piece)):
                canvas.paste(sprite.image, (sprite.left, sprite.top), sprite.image)
        picture.paste(canvas, (0, top))
        top += band.height
    return picture


def bands(scene: Scene) -> dict[str, Scene]:
    """Return the parts of the picture by name, from the top down."""
    return {"header": frame.header(scene), "table": scene, "seats": frame.seats_strip(scene)}


def sprite_of(piece: Piece) -> Sprite:
    """Draw one piece, without its shadow or highlight."""
    match piece:
        case Card():
            image = card_image(piece.name, piece.scale, piece.dimmed, piece.crosswise, piece.cascaded, piece.ink)
        case Box():
            size = round(piece.width), round(piece.height)
            image = _box(*size, piece.radius, piece.fill, piece.outline, piece.thickness)
        case Token():
            image = token_image(piece.kind, piece.label, piece.colour, round(piece.size))
        case Badge():
            image = _badge(printable(piece.text), piece.colour)
        case Line():
            image = _line(piece.to_x - piece.x, piece.to_y - piece.y, piece.colour, piece.thickness, piece.arrow)
            return _centred(image, (piece.x + piece.to_x) / 2, (piece.y + piece.to_y) / 2)
        case Text():
            lines, _ = wrap(piece.text, piece.size, piece.width, piece.lines)
            image = text_image(lines, piece.size, piece.colour, piece.align, piece.bold)
            left = piece.x - image.width * {"left": 0, "centre": 0.5, "right": 1}[piece.align]
            return Sprite(image, round(left), math.floor(piece.y - line_height(piece.size) / 2 + 0.5))
        case _:
            assert_never(piece)
    return _centred(image, piece.x, piece.y)


def _centred(image: Image.Image, x: float, y: float) -> Sprite:
    # round() sends halves to the even side, which would space a row unevenly.
    return Sprite(image, math.floor(x - image.width / 2 + 0.5), math.floor(y - image.height / 2 + 0.5))


def _underlay(piece: Piece) -> Iterator[Sprite]:
    """Yield the shadow and the highlight that lie under a card or a token."""
    if not isinstance(piece, Card | Token):
        return
    width, height = sprite_of(piece).image.size
    radius = 6 * piece.scale if isinstance(piece, Card) else width / (5 if piece.kind in SQUARE_KINDS else 2)
    yield _centred(_shadow(width, height, radius), piece.x, piece.y + 1)
    if piece.highlight:
        yield _centred(_box(width + 2 * _HALO, height + 2 * _HALO, radius + _HALO, GOLD, None, 0), piece.x, piece.y)


@lru_cache(maxsize=64)
def _shadow(width: int, height: int, radius: float) -> Image.Image:
    pen = Pen(width + 10, height + 10, zoom=1)
    pen.box(width / 2 + 5, height / 2 + 5, width, height, radius, "#00000050")
    return pen.image.filter(ImageFilter.GaussianBlur(1.5))


@lru_cache(maxsize=128)
def _box(
    width: int, height: int, radius: float, fill: str | None, outline: str | None, thickness: float
) -> Image.Image:
    pen = Pen(width, height, zoom=2 if width * height > 20_000 else 4)
    pen.box(width / 2, height / 2, width, height, radius, fill, outline, thickness)
    return pen.finish()


@lru_cache(maxsize=256)
def _badge(text: str, colour: str) -> Image.Image:
    width = max(22, round(text_width(text, 14)) + 12)
    pen = Pen(width, 22)
    pen.box(width / 2, 11, width, 22, 11, colour, WHITE, 1.25)
    pen.letters(width / 2, 11, text, 13, WHITE, width)
    return pen.finish()


@lru_cache(maxsize=64)
def _line(across: float, down: float, colour: str, thickness: float, arrow: bool) -> Image.Image:
    head = 6 + 2.5 * thickness if arrow else 0
    width, height = (math.ceil(abs(extent) + max(head, thickness)) for extent in (across, down))
    pen = Pen(width, height, zoom=3)
    length = math.hypot(across, down) or 1

    def point(back: float, aside: float = 0) -> tuple[float, float]:
        x = (width + across) / 2 - (back * across + aside * down) / length
        y = (height + down) / 2 - (back * down - aside * across) / length
        return x, y

    pen.line([point(length), point(head * 0.8)], colour, thickness)
    if arrow:
        pen.polygon([point(0), point(head, head / 2), point(head, -head / 2)], colour)
    return pen.finish()
