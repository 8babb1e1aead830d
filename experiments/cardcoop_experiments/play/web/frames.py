"""What a page is sent to draw a game, in play or in a replay. `GameInfo` and `Frame` in types.js describe it."""

from cardcoop_env.declare.cards import CARD_NAMES
from cardcoop_env.present.text import verdict
from cardcoop_env.replay import PERSON, ending_of
from cardcoop_experiments.plan.variants import changed_options
from cardcoop_experiments.play.history import History, with_names
from cardcoop_experiments.play.web.clicks import clickable_moves
from cardcoop_experiments.play.web.scenes import Json, scene_as_json, scene_of


def game_info(history: History) -> Json:
    """What does not change during a game. Variants' labels are left out, since they could sway the testers."""
    setup, replay, clock = history.setup, history.replay, history.clock
    spec, set_by_clock = setup.spec, clock.sets if clock else {}
    changes = [f"{name}: {spec.variants[name].meaning}" for name in setup.variants]
    changes += [
        f"{name} is {value}: {spec.all_options[name].meaning}"
        for name, value in changed_options(setup.for_seats).items()
        if name not in set_by_clock and not spec.all_options[name].load
    ]
    return {
        "title": spec.title,
        "kind": spec.kind,
        "standard_deck": spec.deck.names == CARD_NAMES,
        "rules": spec.words.rules,
        "changes": [*changes, clock.meaning] if clock else changes,
        "players": [
            {"person": who == PERSON, "name": (replay.playtest and replay.playtest.names[seat]) or who}
            for seat, who in enumerate(replay.seats or [""] * setup.players)
        ],
    }


def frame_of(history: History, at: int, seat: int | None, may_move: bool = False, looking: bool = False) -> Json:
    """The position after `at` moves, as this seat sees it."""
    spec, position = history.setup.spec, history.positions[at]
    view, names = history.view(at, seat, looking), history.names(at)
    time_is_up = bool(history.clock and history.replay.playtest and history.replay.playtest.status == "finished")
    ending = ending_of(position, time_is_up) if at == history.length else None
    if ending and not view["outcome"]:
        reason = f"{ending.outcome} when the clock ran out" if ending.winners else "the clock ran out"
        view |= {**ending._asdict(), "to_move": None, "end_reason": reason}
    if spec.kind == "story":
        view |= {"story": history.passages(0, at)[-1:], "names": names}
    scene = scene_of(history.setup, view)
    actions = position.legal_actions() if may_move and seat == view["to_move"] else []
    legal = {action: with_names(position.action_name(action), names) for action in actions}
    moves = clickable_moves(spec, scene, legal) if legal else []
    if set(history.replay.seats) != {PERSON}:  # with no agent at the table, the agents' conventions do not apply
        moves = [move | {"warning": view.get("move_warnings", {}).get(move["name"])} for move in moves]
    return {
        "at": at,
        "scene": scene_as_json(scene),
        "moves": moves,
        "naming": history.naming(at) if legal else None,
        "ending": ending and {**ending._asdict(), "verdict": verdict(spec, view)},
    }
