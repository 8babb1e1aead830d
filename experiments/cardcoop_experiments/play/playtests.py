"""What people's saved games show: win rates by variant and partner, beside agents' in the same settings."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median

from rich.table import Table
from rich.text import Text

from cardcoop_agents import agent_factory
from cardcoop_agents.lookup import BuiltIn, default_agent, unfinished_training
from cardcoop_agents.teams.casual import has_casual_team
from cardcoop_agents.text.calls import CallError
from cardcoop_env import Setup
from cardcoop_env.present.escaping import one_line
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.play.played import PEOPLE, Played
from cardcoop_experiments.reports import wording
from cardcoop_experiments.reports.terminal import plain_table, with_progress
from cardcoop_experiments.statistics import rate
from cardcoop_experiments.store.records import Record

COLUMNS = (
    *("game", "players", "options", "variant", "label", "team", "partner", "games", "wins", "win_rate"),
    *("ci_low", "ci_high", "abandoned", "hinted", "assigned_at_random", "median_seconds", "invalid_replies"),
    "against",
)


def _rate(setup: Setup, wins: int, games: int) -> Record:
    counts = {"games": games, "wins": None if setup.spec.kind == "story" else wins}
    return counts | rate(wins, games).columns("win_rate") if games and setup.spec.kind != "story" else counts


def _people_row(games: Sequence[Played]) -> Record:
    finished = [game for game in games if game.ending]
    seconds = [game.seconds for game in finished if game.seconds is not None]
    return {
        "team": PEOPLE,
        "partner": games[0].partner,
        "against": games[0].partner if games[0].setup.spec.kind == "competitive" else None,
        **_rate(games[0].setup, sum(game.won for game in finished), len(finished)),
        "abandoned": len(games) - len(finished),
        "hinted": sum(game.hinted for game in finished),
        "assigned_at_random": sum(game.assigned_at_random for game in finished),
        "median_seconds": median(seconds) if seconds else None,
    }


def _agents_row(setup: Setup, agent: str, games: int, seed: int) -> Record:
    outcomes = evaluate(setup, agent, games, seed)
    return {
        "team": str(agent),
        "against": str(default_agent(setup.name)) if setup.spec.kind == "competitive" else None,
        **_rate(setup, int(outcomes.won.sum()), games),
        "invalid_replies": int(outcomes.invalid_replies.sum()),
    }


def rows_of(played: Sequence[Played], agents: Sequence[str], games: int, seed: int, remarks: list[str]) -> list[Record]:
    """For each variant, a row for each of people's partners, and one for each agent playing without people."""

    def cell(game: Played) -> tuple[object, ...]:
        return game.conditions, bool(game.setup.variants), game.setup.variant_name

    for name in agents:
        agent_factory(name)
        remarks += [f"Note: {caveat}."] if (caveat := unfinished_training(name)) else []
    rows = []
    cells = [list(same) for _, same in groupby(sorted(played, key=lambda game: (cell(game), game.partner)), cell)]
    for same_cell in with_progress(cells, "Playing the agents"):
        by_partner = [list(group) for _, group in groupby(same_cell, lambda game: game.partner)]
        setup = by_partner[0][0].setup
        labels = {setup.spec.variants[name].label for name in setup.variants}
        common = dict.fromkeys(COLUMNS) | dict(zip(COLUMNS, by_partner[0][0].conditions, strict=False))
        common |= {"variant": setup.variant_name, "label": labels.pop() if len(labels) == 1 else None}
        rows += [common | _people_row(group) for group in by_partner]
        usual = [default_agent(setup.name), *([BuiltIn("casual")] if has_casual_team(setup.name) else [])]
        for agent in () if setup.spec.kind == "story" else agents or usual:
            try:
                rows.append(common | _agents_row(setup, agent, games, seed))
            except CallError:
                raise
            except ValueError as error:
                remarks.append(f"No rate for {agent} in {setup.name}, {setup.variant_name}: {error}")
    return rows


def _who(row: Record) -> str:
    if row["against"]:
        return f"{row['team']} against {row['against']}"
    return str({None: row["team"], PEOPLE: "people only"}.get(row["partner"], f"people with {row['partner']}"))


def tables_of(rows: Sequence[Record]) -> Iterator[Table]:
    for (game, players, options), group in groupby(rows, lambda row: (row["game"], row["players"], row["options"])):
        title = ", ".join(filter(None, [game, f"{players} player{'s' * (players > 1)}", options]))
        table = plain_table(title, "Variant", "Who plays", "Won", "Win % [95%]", "Hinted", "Abandoned")
        for column in table.columns[2:]:
            column.no_wrap = True
        for variant, same in groupby(group, lambda row: row["variant"]):
            for place, row in enumerate(same):
                label = f" ({row['label']})" if row["label"] else ""
                cells = [
                    "" if place else variant + label,
                    one_line(_who(row)),
                    f"{row['games']:,} told" if row["wins"] is None else f"{row['wins']:,}/{row['games']:,}",
                    "" if row["win_rate"] is None else wording.score(row),
                    *("" if row[column] is None else str(row[column]) for column in ("hinted", "abandoned")),
                ]
                table.add_row(*map(Text, cells), style=None if row["partner"] else "dim")
        yield table
