"""A view's scene, as JSON for the page."""

from typing import Any

from cardcoop_env import Setup
from cardcoop_env.declare.axes import CARD
from cardcoop_env.declare.cards import CARD_NAMES
from cardcoop_env.declare.fields import Field
from cardcoop_env.declare.spec import View
from cardcoop_env.present.place_scene import table_of
from cardcoop_env.present.scene import BLACK, CARD_WIDTH, MUTED, SEAT_COLOURS, WIDTH, Card, Piece, Scene, scene_for
from cardcoop_env.present.targets import Target
from cardcoop_env.present.text import describe_plainly
from cardcoop_experiments.play.web.clicks import hand_of

Json = dict[str, Any]
_HEADING_WIDTH, _ROW_HEIGHT, _LINE_HEIGHT = 150, 130, 24


def scene_of(setup: Setup, view: View) -> Scene:
    return table_of(setup.spec, view) or _plain_scene(setup, view)


def _plain_scene(setup: Setup, view: View) -> Scene:
    """For a game with no picture: a row for each field of its observation that holds cards, and the rest as text."""
    own_view = setup.spec.words.view is not None
    shown_hands = own_view and "hand_sizes" in view and isinstance(view.get("hands"), list)
    scene = scene_for({key: view[key] for key in view if shown_hands or key != "hands"}, height=8, status="")
    rest = dict(view)
    for part in () if own_view else setup.layout.parts:
        if part.name in view and _add_cards(scene, part.name, part.field, view[part.name]):
            del rest[part.name]
    scene.section()
    text = setup.spec.words.describe(view) if setup.spec.words.describe else describe_plainly(rest)
    for line in text.splitlines():
        lines = 1 + len(line) // 110
        scene.text(16, scene.height + _LINE_HEIGHT / 2, line, align="left", width=WIDTH - 32, lines=lines)
        scene.height += _LINE_HEIGHT * lines
    scene.height += 8
    return scene


def _add_cards(scene: Scene, name: str, field: Field, value: Any) -> bool:
    """Adds a row if the field holds cards, and says whether it did."""
    is_set = field.kind == "flags" and [axis.name for axis in field.axes] == [CARD]
    if not is_set and not (field.of and field.of.name == CARD and len(field.axes) <= 1):
        return False
    heading, y = name.replace("_", " ").capitalize(), scene.height + 55
    scene.backdrop()
    scene.text(16, y, heading, colour=MUTED, align="left", width=_HEADING_WIDTH - 24)
    scene.section(heading)
    if isinstance(value, dict):
        step = min(150, (WIDTH - _HEADING_WIDTH - 16) / len(value))
        for place, (thing, (caption, card)) in enumerate(zip(field.axes[0], value.items(), strict=False)):
            x, target = _HEADING_WIDTH + CARD_WIDTH / 2 + place * step, Target(caption, thing)
            scene.part()
            if card:
                scene.card(x, y, card, caption=caption, target=target)
            else:
                scene.slot(x, y, caption=caption, target=target)
    else:
        cards = list(filter(None, value if isinstance(value, list) else [value]))
        scene.fan(_HEADING_WIDTH, y, cards, WIDTH - _HEADING_WIDTH - 16, align="left", apart=True)
    scene.height += _ROW_HEIGHT
    return True


def _face(scene: Scene, name: str | None) -> Json:
    """The page draws a standard card's face. Any other card shows its name, written in the colour `ink`."""
    return {"name": name, "ink": scene.ink_of(name) or (None if name in (None, *CARD_NAMES) else BLACK)}


def _piece(scene: Scene, piece: Piece) -> Json:
    data = {**vars(piece), "is": type(piece).__name__.lower()}
    if isinstance(piece, Card):
        data |= _face(scene, piece.name)
    if target := data.pop("target", None):
        data["called"] = target.name
    return {key: value for key, value in data.items() if value is not None and value is not False}


def scene_as_json(scene: Scene) -> Json:
    return {
        "status": scene.status,
        "last_move": scene.last_move,
        "prompt": scene.prompt,
        "width": WIDTH,
        "height": scene.height,
        "pieces": [_piece(scene, piece) for piece in scene.pieces],
        "breaks": scene.breaks,
        "to_move": scene.to_move,
        "seats": [
            {
                "name": seat.name,
                "note": seat.note,
                "out": seat.out,
                "colour": SEAT_COLOURS[index % len(SEAT_COLOURS)],
                "hand": [{**_face(scene, card), "called": target.name} for card, target in hand_of(scene, index)],
                "notes": scene.hand_notes.get(index, ()),
            }
            for index, seat in enumerate(scene.seats)
        ],
    }
