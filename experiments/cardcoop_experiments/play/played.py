"""The games that people played, read from a folder of replays."""

import json
from pathlib import Path
from typing import NamedTuple

from cardcoop_env import Setup, files
from cardcoop_env.replay import PERSON, Ending, Replay, ending_of
from cardcoop_experiments.plan.variants import changed_options
from cardcoop_experiments.replay_folder import replays_in

PEOPLE = "people"


class Played(NamedTuple):
    """What is counted of one game. Its moves are not kept, since a folder may hold millions."""

    setup: Setup  # with the usual turn limit in place of a real clock, for agents to play under
    conditions: tuple[str, int, str]  # the game, the players and the options; games that differ are never pooled
    partner: str
    ending: Ending | None
    won: bool  # by the first person, where people may be rivals
    moves: int
    seconds: float | None
    hinted: bool
    assigned_at_random: bool
    identity: tuple[object, ...]  # the same for every copy of a game


def _conditions(replay: Replay, setup: Setup) -> tuple[str, int, str]:
    options, playtest = setup.spec.all_options, replay.playtest
    words = [
        f"{name}=#{files.digest_of(json.dumps(value))[:6]}" if options[name].load else f"{name}={value}"
        for name, value in changed_options(setup).items()
    ]
    if playtest and playtest.clock:
        words += [f"clock={playtest.clock}s", *([f"pace={playtest.pace:g}s"] if set(replay.seats) != {PERSON} else [])]
    return setup.name, setup.players, " ".join([*words, *(["chosen deal"] if replay.start else [])])


def _played(replay: Replay) -> Played | None:
    """None for a game of agents alone."""
    if PERSON not in replay.seats:
        return None
    position, playtest = replay.final_position().position(), replay.playtest
    spec = position.setup.spec
    set_by_clock = spec.clock.sets if playtest and playtest.clock and spec.clock else {}
    setup = Setup(spec, **position.setup.keywords | dict.fromkeys(set_by_clock))
    conditions = _conditions(replay, setup)
    ending = ending_of(position, time_is_up=bool(playtest and playtest.clock and playtest.status == "finished"))
    # A table's file may have been copied early on. Any other file is a copy only if it has the same moves.
    origin = (playtest.opened, *playtest.names) if playtest else files.digest_of(json.dumps(replay.moves))
    return Played(
        setup,
        conditions,
        partner=" + ".join(sorted(set(replay.seats) - {PERSON})) or PEOPLE,
        ending=ending,
        won=bool(ending and replay.seats.index(PERSON) in ending.winners),
        moves=len(replay.moves),
        seconds=playtest.seconds[-1] if playtest and playtest.seconds else None,
        hinted=bool(playtest and playtest.hints),
        assigned_at_random=bool(playtest and playtest.drawn_from),
        identity=(conditions, setup.variants, replay.seed, replay.slot, replay.deal, *replay.seats, origin),
    )


def read(folder: Path) -> tuple[list[Played], list[str]]:
    """The games in the folder and below it, and remarks on the files that were left out."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; give the --out of `cardcoop serve`")
    copies_of: dict[object, list[Played]] = {}
    remarks: list[str] = []
    no_people = 0
    for game in replays_in(folder, _played, remarks.append):
        if game:
            copies_of.setdefault(game.identity, []).append(game)
        else:
            no_people += 1
    games = [max(same, key=lambda one: (bool(one.ending), one.moves)) for same in copies_of.values()]
    copies = sum(len(same) - 1 for same in copies_of.values())
    for count, reason in (no_people, "with no person in a seat"), (copies, "that repeat another"):
        if count:
            remarks.append(f"Left out: files {reason}: {count}")
    return games, remarks
