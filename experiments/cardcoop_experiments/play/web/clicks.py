"""What a click means: which pieces of a scene stand for the things that each legal move names."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from cardcoop_env import GameSpec
from cardcoop_env.declare.axes import CARD, SEAT, Thing
from cardcoop_env.declare.moves import Move
from cardcoop_env.present.scene import Card, Scene
from cardcoop_env.present.targets import Target

_NOTHING = Target("")


class Spot(NamedTuple):
    """Something to click. The page knows it by its `key`: "p7" is a piece, "s1" a seat and "h0.2" a card of a hand."""

    key: str
    target: Target
    card: str | None = None  # the name on its face
    held: bool = False  # whether it is in the viewer's hand

    def stands_for(self, thing: Thing, verb: str) -> bool:
        if thing.kind == CARD and thing.label == self.card:
            return True
        serves = not self.target.verbs or verb in self.target.verbs
        return serves and any(mine[:2] == thing[:2] for mine in self.target.things)


def hand_of(scene: Scene, seat: int) -> list[tuple[str | None, Target]]:
    hand, targets = scene.seats[seat].hand, dict(enumerate(scene.hand_targets.get(seat, ())))
    cards = [None] * hand if isinstance(hand, int) else hand
    return [(card, targets.get(place) or _NOTHING) for place, card in enumerate(cards)]


def _spots(scene: Scene) -> Iterator[Spot]:
    for index, piece in enumerate(scene.pieces):
        target, card = getattr(piece, "target", None), piece.name if isinstance(piece, Card) else None
        if target or card:
            yield Spot(f"p{index}", target or _NOTHING, card)
    for seat in range(len(scene.seats)):
        yield Spot(f"s{seat}", Target("", Thing(SEAT, (seat - (scene.viewer or 0)) % len(scene.seats), "")))
        for place, (card, target) in enumerate(hand_of(scene, seat)):
            yield Spot(f"h{seat}.{place}", target, card, seat == scene.viewer)


def _spots_for(thing: Thing, move: Move, name: str, spots: list[Spot]) -> list[Spot]:
    found = [spot for spot in spots if spot.stands_for(thing, move.verb)]
    if thing.kind != CARD:
        return found
    held = [spot for spot in found if spot.held]
    words = {word for word in name.split() if not word.isdecimal()}
    # A move such as "lay 5H 6H 7H" lists one card in `things`, maybe not one that it lays. Any that it lays will do.
    if len(move.things) == 1 and (held or thing.label not in words):
        held = [spot for spot in spots if spot.held and spot.card in words] or held
    return [*held, *(spot for spot in found if thing in spot.target.things and not spot.held)] if held else found


def _clicks(move: Move, name: str, spots: list[Spot]) -> list[list[Spot]]:
    """For each click, the spots that will do. Things that the scene does not show are left to the move's button."""
    for_verb = [spot for spot in spots if not spot.target.things and move.verb in spot.target.verbs]
    things = sorted(move.things, key=lambda thing: thing.kind != CARD)
    steps = [step for thing in things if (step := _spots_for(thing, move, name, spots))]
    if move.ordered and steps and (whole := [spot for spot in steps[0] if all(spot in step for step in steps[1:])]):
        steps = [whole] if len({thing.kind for thing in things}) == len(things) else steps
    return [for_verb, *steps] if for_verb else steps


def _short_label(move: Move, name: str) -> dict[str, str]:
    """A caption such as "bid …" for the buttons of one verb, and this one's label under it."""
    if len(move.things) != 1 or name != move.verb.replace("{}", label := move.things[0].label):
        return {}
    return {"caption": move.verb.replace("{}", "…"), "label": label}


def _takes_other_cards(name: str, clicks: list[list[Spot]], spots: list[Spot]) -> bool:
    """Whether the move involves a card that its clicks do not choose, as "buy QH with 7H 8H" does by a click on QH."""
    unclicked = {spot.card for spot in spots} - {spot.card for step in clicks for spot in step}
    return bool(clicks) and any(word in unclicked for word in name.split() if not word.isdecimal())


def clickable_moves(
    spec: GameSpec, scene: Scene, legal: Mapping[int, str], continued: bool = False
) -> list[dict[str, Any]]:
    """Each legal move with its `clicks`, and whether it has a `button` from the start or needs one to `confirm` it.

    If the moves are `continued` from an earlier step, their names also hold the cards that were chosen then.
    """
    spots = list(_spots(scene))
    steps = {action: _clicks(spec.moves[action], name, spots) for action, name in legal.items()}
    verbs_at: dict[str, set[str]] = {}
    for action, clicks in steps.items():
        for spot in clicks[0] if clicks else ():
            verbs_at.setdefault(spot.key, set()).add(spec.moves[action].verb)
    # If one spot begins two kinds of move, such as a discard and a meld, both kinds must be confirmed.
    ambiguous = {verb for verbs in verbs_at.values() if len(verbs) > 1 for verb in verbs}
    return [
        {
            "action": action,
            "name": legal[action],
            "clicks": [[spot.key for spot in step] for step in clicks],
            "ordered": (move := spec.moves[action]).ordered,
            "button": not clicks or not move.things,
            "confirm": move.verb in ambiguous
            or any(spot.target.confirm for step in clicks for spot in step)
            or (not continued and _takes_other_cards(legal[action], clicks, spots)),
            **({} if clicks else _short_label(move, legal[action])),
        }
        for action, clicks in steps.items()
    ]
