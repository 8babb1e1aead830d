"""Finds clipping and collisions in a scene, for the tests of every game's picture."""

from itertools import combinations

from cardcoop_env.present.drawing.draw import bands, sprite_of
from cardcoop_env.present.drawing.lettering import wrap
from cardcoop_env.present.scene import WIDTH, Badge, Card, Piece, Scene, Text, Token

Bounds = tuple[int, int, int, int]


def overflows(scene: Scene) -> list[str]:
    """Name each piece that leaves its part of the picture, and each text that is cut or covered."""
    faults = []
    for name, band in bands(scene).items():
        placed = [(piece, bounds) for piece in band.pieces if (bounds := _ink(piece))]
        for piece, (left, top, right, bottom) in placed:
            if left < 0 or top < 0 or right > WIDTH or bottom > band.height:
                faults.append(f"{name}: {piece} leaves the {WIDTH}x{band.height} area")
            if (
                isinstance(piece, Text)
                and not piece.may_cut
                and wrap(piece.text, piece.size, piece.width, piece.lines)[1]
            ):
                faults.append(f"{name}: {piece} is cut short")
        for (lower, a), (upper, b) in combinations(placed, 2):
            if isinstance(lower, Text) and isinstance(upper, Text | Card | Token | Badge) and _meet(a, b):
                faults.append(f"{name}: {lower} is covered by {upper}")
    return faults


def _ink(piece: Piece) -> Bounds | None:
    image, left, top = sprite_of(piece)
    box = image.getbbox()
    return box and (left + box[0], top + box[1], left + box[2], top + box[3])


def _meet(a: Bounds, b: Bounds) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
