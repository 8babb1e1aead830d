"""The keys that all views share, and the default view, which is made from the observation and so tells no more."""

from typing import Any

from cardcoop_env.compiler.records import Array
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.axes import SEAT, Axis
from cardcoop_env.declare.fields import Field
from cardcoop_env.declare.spec import View

_REQUIRED_KEYS = ("game", "players", "variants", "seat", "to_move", "outcome", "winners", "legal_moves", "last_move")
_REMARKS = ("mid_move", "can_take_back", "aftermath", "end_reason", "move_warnings", "disclosure")
SHARED_KEYS = (*_REQUIRED_KEYS, *_REMARKS, "story", "names")


def player_name(seat: int) -> str:
    """A seat's name in environments and text, such as "player_0"."""
    return f"player_{seat}"


def view_key(name: str) -> str:
    """The key of a field, a place or a counter, which must not be one that all views have."""
    return f"{name}_seen" if name in SHARED_KEYS else name


def fields_in_words(setup: Setup, observation: Array, viewer: int) -> View:
    """An observation's fields as a view, with the names of cards and other things in place of numbers."""

    def labels(axis: Axis) -> list[str]:
        if axis.name != SEAT:
            return [thing.label for thing in axis]
        return [player_name((viewer + places) % setup.players) for places in axis.numbers if places < setup.players]

    def in_words(field: Field, values: Any, axes: tuple[Axis, ...]) -> Any:
        if len(axes) == 1 and field.kind == "flags":
            return [label for label, flag in zip(labels(axes[0]), values, strict=False) if flag]
        if axes:
            names, inner = labels(axes[0]), [in_words(field, part, axes[1:]) for part in values]
            return dict(zip(names, inner, strict=False)) if len(set(names)) == len(names) else inner
        if field.none is not None and values == field.none:
            return None
        if field.of or field.names:
            return dict(enumerate(labels(field.of) if field.of else field.names, field.first)).get(values)
        return values

    view = {}
    for part in setup.layout.parts:
        values = observation[part.start : part.stop].reshape([len(axis) for axis in part.axes] or part.shape).tolist()
        view[view_key(part.name)] = in_words(part.field, values, part.axes)
    return view
