"""What people's saved games show: win rates by variant and partner, beside agents' in the same settings."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import NamedTuple

from rich.table import Table
from rich.text import Text

from cardcoop_agents import agent_factory
from cardcoop_agents.lookup import BuiltIn, default_agent, unfinished_training
from cardcoop_agents.teams.casual import has_casual_team
from cardcoop_agents.text.calls import CallError
from cardcoop_env import Setup, files
from cardcoop_env.present.escaping import one_line
from cardcoop_env.replay import PERSON, Ending, Replay, ending_of
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.plan.variants import changed_options
from cardcoop_experiments.reports import wording
from cardcoop_experiments.reports.terminal import plain_table
from cardcoop_experiments.statistics import rate
from cardcoop_experiments.store.records import Record

COLUMNS = (
    *("game", "players", "options", "variant", "label", "team", "partner", "games", "wins", "win_rate"),
    *("ci_low", "ci_high", "abandoned", "hinted", "assigned_at_random", "median_seconds", "invalid_replies"),
)
PEOPLE = "people"


class Played(NamedTuple):
    replay: Replay
    setup: Setup  # with the usual turn limit in place of a real clock, for agents to play under
    ending: Ending | None

    @property
    def partner(self) -> str:
        return " + ".join(sorted(set(self.replay.seats) - {PERSON})) or PEOPLE

    @property
    def won(self) -> bool:
        """Where people may be rivals, the first of them is the one judged."""
        return bool(self.ending and self.replay.seats.index(PERSON) in self.ending.winners)

    @property
    def conditions(self) -> tuple[str, int, str]:
        """Games that differ in these are never pooled."""
        options, playtest = self.setup.spec.all_options, self.replay.playtest
        words = [
            f"{name}=#{files.digest_of(json.dumps(value))[:6]}" if options[name].load else f"{name}={value}"
            for name, value in changed_options(self.setup).items()
        ]
        if playtest and playtest.clock:
            words += [f"clock={playtest.clock}s", *([f"pace={playtest.pace:g}s"] if self.partner != PEOPLE else [])]
        return self.setup.name, self.setup.players, " ".join([*words, *(["chosen deal"] if self.replay.start else [])])


def _played(replay: Replay) -> Played:
    position, playtest = replay.final_position().position(), replay.playtest
    setup, clock = position.setup, position.setup.spec.clock
    if playtest and playtest.clock and clock:
        setup = Setup(setup.spec, **setup.keywords | dict.fromkeys(clock.sets))
    return Played(replay, setup, ending_of(position, time_is_up=bool(playtest and playtest.status == "finished")))


def read(folder: Path) -> tuple[list[Played], list[str]]:
    """The games that people played, in the folder and below it, and a remark on each kind of file left out."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; give the --out of `cardcoop serve`")
    copies_of: dict[object, list[Played]] = {}
    remarks, no_people = [], 0
    for path in sorted(folder.rglob("*.json")):
        try:
            replay = Replay.load(path)
        except (ValueError, OSError) as error:
            remarks.append(f"Left out: {one_line(str(error))}")
            continue
        if PERSON not in replay.seats:
            no_people += 1
            continue
        game = _played(replay)
        # A table's file may have been copied early on. Any other file is a copy only if it has the same moves.
        origin = (replay.playtest.opened, *replay.playtest.names) if replay.playtest else tuple(replay.moves)
        identity = game.conditions, game.setup.variants, replay.seed, replay.slot, replay.deal, *replay.seats, origin
        copies_of.setdefault(identity, []).append(game)
    games = [max(same, key=lambda one: (bool(one.ending), len(one.replay.moves))) for same in copies_of.values()]
    copies = sum(len(same) - 1 for same in copies_of.values())
    for count, reason in (no_people, "with no person in a seat"), (copies, "that repeat another"):
        if count:
            remarks.append(f"Left out: files {reason}: {count}")
    if not games:
        raise ValueError(" ".join([f"{folder} holds no game that a person played.", *remarks[:3]]))
    return games, remarks


def _rate(setup: Setup, wins: int, games: int) -> Record:
    counts = {"games": games, "wins": None if setup.spec.kind == "story" else wins}
    return counts | rate(wins, games).columns("win_rate") if games and setup.spec.kind != "story" else counts


def _people_row(games: Sequence[Played]) -> Record:
    finished = [game for game in games if game.ending]
    tests = [game.replay.playtest for game in finished if game.replay.playtest]
    seconds = [test.seconds[-1] for test in tests if test.seconds]
    return {
        "team": PEOPLE,
        "partner": games[0].partner,
        **_rate(games[0].setup, sum(game.won for game in finished), len(finished)),
        "abandoned": len(games) - len(finished),
        "hinted": sum(bool(test.hints) for test in tests),
        "assigned_at_random": sum(bool(test.drawn_from) for test in tests),
        "median_seconds": median(seconds) if seconds else None,
    }


def rows_of(played: Sequence[Played], agents: Sequence[str], games: int, seed: int, remarks: list[str]) -> list[Record]:
    """For each variant, a row for each of people's partners, and one for each agent playing by itself."""

    def cell(game: Played) -> tuple[object, ...]:
        return game.conditions, bool(game.setup.variants), game.setup.variant_name

    for name in agents:
        agent_factory(name)
        remarks += [f"Note: {caveat}."] if (caveat := unfinished_training(name)) else []
    rows = []
    for _, same_cell in groupby(sorted(played, key=lambda game: (cell(game), game.partner)), cell):
        by_partner = [list(group) for _, group in groupby(same_cell, lambda game: game.partner)]
        setup = by_partner[0][0].setup
        labels = {setup.spec.variants[name].label for name in setup.variants}
        common = dict.fromkeys(COLUMNS) | dict(zip(COLUMNS, by_partner[0][0].conditions, strict=False))
        common |= {"variant": setup.variant_name, "label": labels.pop() if len(labels) == 1 else None}
        rows += [common | _people_row(group) for group in by_partner]
        usual = [default_agent(setup.name), *([BuiltIn("casual")] if has_casual_team(setup.name) else [])]
        for agent in () if setup.spec.kind == "story" else agents or usual:
            try:
                outcomes = evaluate(setup, agent, games, seed)
            except CallError:
                raise
            except ValueError as error:
                remarks.append(f"No rate for {agent} in {setup.name}, {setup.variant_name}: {error}")
            else:
                played_by = {"team": str(agent), "invalid_replies": int(outcomes.invalid_replies.sum())}
                rows.append(common | played_by | _rate(setup, int(outcomes.won.sum()), games))
    return rows


def tables_of(rows: Sequence[Record]) -> Iterator[Table]:
    for (game, players, options), group in groupby(rows, lambda row: (row["game"], row["players"], row["options"])):
        title = ", ".join(filter(None, [game, f"{players} player{'s' * (players > 1)}", options]))
        table = plain_table(title, "Variant", "Who plays", "Won", "Win % [95%]", "Hinted", "Abandoned")
        for column in table.columns[2:]:
            column.no_wrap = True
        for variant, same in groupby(group, lambda row: row["variant"]):
            for place, row in enumerate(same):
                label = f" ({row['label']})" if row["label"] else ""
                who = {None: row["team"], PEOPLE: "people only"}.get(row["partner"], f"people with {row['partner']}")
                cells = [
                    "" if place else variant + label,
                    one_line(who),
                    f"{row['games']:,} told" if row["wins"] is None else f"{row['wins']:,}/{row['games']:,}",
                    "" if row["win_rate"] is None else wording.score(row),
                    *("" if row[column] is None else str(row[column]) for column in ("hinted", "abandoned")),
                ]
                table.add_row(*map(Text, cells), style=None if row["partner"] else "dim")
        yield table
