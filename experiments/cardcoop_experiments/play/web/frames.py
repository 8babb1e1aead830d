"""What a page is sent to draw a game, in play or in a replay. `GameInfo` and `Frame` in types.js describe it."""

from cardcoop_env.declare.cards import CARD_NAMES
from cardcoop_env.engine import Position
from cardcoop_env.present.story import with_names
from cardcoop_env.present.text import guide_for, verdict
from cardcoop_env.replay import PERSON, ending_of
from cardcoop_experiments.plan.variants import changed_options
from cardcoop_experiments.play.history import History
from cardcoop_experiments.play.web.clicks import clickable_moves
from cardcoop_experiments.play.web.scenes import Json, scene_as_json, scene_of


def game_info(history: History) -> Json:
    """What does not change during a game. Variants' labels are left out, since they could sway the testers."""
    setup, replay, clock = history.setup, history.replay, history.clock
    spec, set_by_clock = setup.spec, clock.sets if clock else {}
    changes = [f"{_in_words(name)}: {spec.variants[name].meaning}" for name in setup.variants]
    changes += [
        f"{_in_words(name)}{'' if value is True else f' ({value})'}: {spec.all_options[name].meaning}"
        for name, value in changed_options(setup.for_seats).items()
        if name not in set_by_clock and not spec.all_options[name].load
    ]
    return {
        "title": spec.title,
        "kind": spec.kind,
        "standard_deck": spec.deck.names == CARD_NAMES,
        "rules": guide_for(setup, timed=bool(clock)),
        "changes": [*changes, clock.meaning] if clock else changes,
        "players": [
            {"name": name, "agent": "" if who == PERSON else who}
            for name, who in zip(history.players, replay.seats or [PERSON] * setup.players, strict=True)
        ],
    }


def _in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def frame_of(
    history: History,
    at: int,
    seat: int | None,
    may_move: bool = False,
    looking: bool = False,
    begun: Position | None = None,
) -> Json:
    """The position after `at` moves, as this seat sees it. `begun` takes its place during an unfinished move."""
    spec, position = history.setup.spec, begun or history.positions[at]
    view, names = history.view_of(position, seat, looking), history.names(at)
    time_is_up = bool(history.clock and history.replay.playtest and history.replay.playtest.status == "finished")
    ending = ending_of(position, time_is_up) if at == history.length else None
    if ending and not view["outcome"]:
        reason = f"{ending.outcome} when the clock ran out" if ending.winners else "the clock ran out"
        view |= {**ending._asdict(), "to_move": None, "end_reason": reason}
    if spec.kind == "story":
        view |= {"story": history.passages(0, at)[-1:], "names": names}
    actions = position.legal_actions() if may_move and seat == view["to_move"] else []
    legal = {action: with_names(position.action_name(action), names) for action in actions}
    scene = scene_of(history.setup, view | {"legal_moves": [position.action_name(action) for action in actions]})
    moves = clickable_moves(spec, scene, legal, continued=bool(view.get("mid_move"))) if legal else []
    if set(history.replay.seats) != {PERSON}:  # with no agent at the table, the agents' conventions do not apply
        moves = [move | {"warning": view.get("move_warnings", {}).get(move["name"])} for move in moves]
    return {
        "at": at,
        "scene": scene_as_json(scene),
        "moves": moves,
        "naming": history.naming(at) if legal else None,
        "ending": ending and {**ending._asdict(), "verdict": verdict(spec, view)},
        "disclosure": view.get("disclosure"),
    }
