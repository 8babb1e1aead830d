"""The part of a scene that every game's view gives in the same way."""

from collections.abc import Container, Sequence

from cardcoop_env.core.views import player_name
from cardcoop_env.declare.spec import View
from cardcoop_env.present.scene import Scene, Seat


def scene_for(view: View, height: int, status: str, notes: Sequence[str] = (), out: Container[int] = ()) -> Scene:
    """A scene with its header and seats filled in. Hands come from `hands` and `hand_sizes`, if the view has them."""
    seats = []
    for seat in range(view["players"]):
        hand = view["hands"][seat] if "hands" in view else 0
        shown = view["hand_sizes"][seat] if hand is None else hand
        seats.append(Seat(player_name(seat), notes[seat] if notes else "", shown, seat in out))
    return Scene(
        "",  # the spec's title is put in when the scene is drawn
        height=height,
        status=status if view["outcome"] is None else f"Game over: {view['outcome']}",
        last_move=view["last_move"] or "",
        seats=seats,
        to_move=view["to_move"],
        viewer=view["seat"],
        hands="hands" in view,
    )
