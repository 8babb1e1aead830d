"""From a view to its picture."""

from PIL.Image import Image

from cardcoop_env.declare.spec import GameSpec, View
from cardcoop_env.present.drawing.draw import bands, draw
from cardcoop_env.present.place_scene import table_of
from cardcoop_env.present.scene import WIDTH, Card, Scene, scene_for
from cardcoop_env.present.text import describe_table, last_move_in_full

_LINES, _LINE_HEIGHT = 16, 24


def _text_scene(spec: GameSpec, view: View) -> Scene:
    """For a game with no picture of its own."""
    shared = {key: value for key, value in view.items() if key != "hands"}
    scene = scene_for(shared, height=(_LINES + 1) * _LINE_HEIGHT, status="")
    for row, line in enumerate(describe_table(spec, view).splitlines()[:_LINES], 1):
        scene.text(16, row * _LINE_HEIGHT, line, align="left", width=WIDTH - 32, may_cut=True)
    return scene


def scene_of(spec: GameSpec, view: View) -> Scene:
    scene = table_of(spec, view) or _text_scene(spec, view)
    scene.title = scene.title or spec.title
    if scene.last_move and scene.last_move == view.get("last_move"):
        scene.last_move = last_move_in_full(view)
    for piece in (piece for band in bands(scene).values() for piece in band.pieces):
        if isinstance(piece, Card) and piece.name not in (None, *spec.deck.names):
            raise ValueError(
                f"{piece.name!r} is not a card of {spec.name}; use a name from its deck, or None for a back"
            )
    return scene


def picture_of(spec: GameSpec, view: View) -> Image:
    return draw(scene_of(spec, view))
