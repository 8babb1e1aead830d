"""Reads a folder of replays as the games of a dataset."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cardcoop_env import Array, Setup, spec
from cardcoop_env.engine import Episodes, episodes_of_games
from cardcoop_env.replay import PERSON, Replay
from cardcoop_experiments.plan.variants import as_text, changed_options
from cardcoop_experiments.replay_folder import replays_in

GAMES_AT_ONCE = 4096
MOST_LISTED = 5


class SavedGame(NamedTuple):
    setup: Setup
    deal: str  # equal for games that began alike
    opening: Array  # its first record
    actions: list[int]
    won: bool  # by seat 0
    people: list[bool]  # by seat


def _saved_game(game: str, replay: Replay) -> SavedGame | None:
    if replay.game != game:
        return None
    positions = replay.positions()
    opening = (match := next(positions)).records()
    for _ in positions:
        pass
    people = [seat == PERSON for seat in replay.seats] or [False] * replay.players
    deal = json.dumps([replay.seed, replay.slot, replay.deal, replay.start])
    return SavedGame(match.setup, deal, opening, match.history, bool(match.records()["winners"][0] & 1), people)


def _settings(setup: Setup) -> str:
    options = "".join(f" --option {as_text({name: value})}" for name, value in changed_options(setup).items())
    return f"--players {setup.players} --variant {setup.variant_name}{options}"


def _is_part_of(shorter: SavedGame, longer: SavedGame) -> bool:
    return shorter.actions == longer.actions[: len(shorter.actions)]


def read_games(folder: Path, game: str, wanted: Mapping[str, Any]) -> list[SavedGame]:
    """The replays of a game in the folder and below it, in the order of their paths. It says what it leaves out.

    Args:
        folder: Where they are.
        game: The name of a game or a task.
        wanted: Keywords of `Setup`, to choose the games that were played so. With none, all must have one setup.
    """
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder of saved games")
    name, chosen = spec(game).name, Setup(game, **wanted).keywords if wanted or spec(game).task else None
    by_deal: dict[tuple[str, str], list[SavedGame]] = {}
    left_out: Counter[str] = Counter()
    for saved in replays_in(folder, partial(_saved_game, name), partial(print, file=sys.stderr)):
        if not saved or chosen not in (None, saved.setup.keywords):
            left_out["of other games or settings"] += 1
        elif not saved.actions:
            left_out["with no move"] += 1
        else:
            same = by_deal.setdefault((json.dumps(saved.setup.keywords), saved.deal), [])
            # A game may have been saved early on, and again later.
            kept = [one for one in same if not _is_part_of(one, saved)]
            kept += [] if any(_is_part_of(saved, one) for one in kept) else [saved]
            left_out["that repeat another"] += len(same) + 1 - len(kept)
            same[:] = kept
    for reason, count in (+left_out).items():
        print(f"Left out: files {reason}: {count:,}", file=sys.stderr)
    games = [saved for same in by_deal.values() for saved in same]
    if not games:
        raise ValueError(f"{folder} holds no saved game of {name}{' with those settings' if chosen else ''}")
    if len({settings for settings, _ in by_deal}) > 1:
        counts = Counter(_settings(saved.setup) for saved in games).most_common(MOST_LISTED)
        choices = "; ".join(f"{settings} ({count:,})" for settings, count in counts)
        raise ValueError(f"a dataset has one setup, and these games have several; choose by giving one of: {choices}")
    return games


def episodes_of(games: Sequence[SavedGame], shaped: bool) -> Iterator[Episodes]:
    """Their infos also hold `person`, which says whether a person had the seat."""
    people = np.array([saved.people for saved in games])
    for first in range(0, len(games), GAMES_AT_ONCE):
        some = games[first : first + GAMES_AT_ONCE]
        openings, histories = [saved.opening for saved in some], [saved.actions for saved in some]
        for episodes in episodes_of_games(games[0].setup, first, openings, histories, shaped):
            episodes.infos["person"] = people[episodes.infos["deal"], episodes.infos["seat"]]
            yield episodes
