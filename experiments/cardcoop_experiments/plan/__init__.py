"""What a benchmark will play: which variants, under which conditions, and on how many deals."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import starmap
from typing import Any

import cardcoop_env as cc
from cardcoop_agents.teams import script_of
from cardcoop_env import GameSpec, UnplayableError
from cardcoop_env.arguments import checked_count
from cardcoop_env.games import BUILT_IN
from cardcoop_experiments.plan.cells import MAX_GAMES, Deals, Plan
from cardcoop_experiments.plan.conditions import AGENT, RANDOM, Condition, base_teams, default_conditions_of
from cardcoop_experiments.plan.training import (
    USUAL_MINUTES,
    VERDICT_SEEDS,
    Training,
    by_search,
    checked_seeds,
    obstacle,
)
from cardcoop_experiments.plan.variants import ALL, Change, settings_of

USUAL_GAMES, RANKING_GAMES = 20_000, 2000
USUAL_GROWTH = 32  # an unsettled comparison may go on to this many times the usual deals
MANY_VARIANTS = 40  # more than these are ranked, not shown one by one
_Table = tuple[GameSpec, int, list[dict[str, Any]], list[Change]]  # with its player count, settings and variants


def cooperative_games() -> list[str]:
    """The built-in ones, so that the default run does not change with what else is installed."""
    return [name for name in sorted(BUILT_IN) if cc.spec(name).kind == "cooperative"]


def labelled_variants(game: str, players: int) -> list[cc.Setup]:
    setups = []
    for name, variant in cc.spec(game).variants.items():
        with suppress(UnplayableError):
            setups += [cc.Setup(game, players, name)] if variant.label else []
    return setups


def require_winnable(game: str | GameSpec) -> GameSpec:
    spec = cc.spec(game)
    if spec.kind == "story":
        raise ValueError(
            f"{spec.name} is a story game with no score, so there is nothing to win or measure; "
            f"try `cardcoop play {spec.name}`"
        )
    return spec


def benchmark_plan(
    games: Sequence[str | GameSpec] = (),
    players: Sequence[int] = (),
    variants: Sequence[str] = (),
    agents: Sequence[str] = (),
    num_games: int | None = None,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    workers: int = 1,
    max_games: int | None = None,
    train_minutes: float | None = None,
    train_seeds: Sequence[int] = (),
) -> Plan:
    """Plans to compare variants with their base games on the same deals, for `run_benchmark`.

    Each variant and option goes to the games that have it, and must fit at least one. With no agents and no options,
    variants are judged under the default conditions, and finding those plays some games. A game with no scripted team
    is judged by teams that the run trains.

    Args:
        games: Names or specs. The default is the built-in cooperative games.
        players: Player counts. The default is each game's own.
        variants: Names such as "late_split", combinations joined with "+", changes such as "max_turns=22" or
            "easier:max_turns=22", or "all" for every combination. The default is each of a game's variants.
        agents: The names of the agents that play.
        num_games: The number of deals for each cell. The default is 20,000, or 2,000 with "all".
        seed: The seed of the deals.
        options: Options for the base game and the variants alike. A list or a range is a sweep over its values.
        workers: The number of processes that find the default conditions of several built-in games.
        max_games: The number of deals to which a comparison may go on while its label is unsettled. With neither number
            it is 32 times the default, unless the agent searches or costs money.
        train_minutes: The CPU time in which to train teams that judge the variants, in place of the default agents. It
            is for each training seed of each game and player count, all variants together.
        train_seeds: The training seeds. The default is 1 to 4.
    """
    specs = list(dict.fromkeys(map(require_winnable, games or cooperative_games())))
    options, asked = options or {}, {text: Change.parse(text) for text in variants}
    _require_known(specs, list(options), asked)
    plan = Plan(seed, ranked=any(ALL in change.variants for change in asked.values()))
    deals = _deals(num_games, max_games, RANKING_GAMES if plan.ranked else USUAL_GAMES)
    tables = _tables_of(specs, bool(games), players, asked, options, plan.notes)
    seeds, untrained = checked_seeds(train_seeds or VERDICT_SEEDS), []
    for spec, count, settings, compared in tables:
        if train_minutes is None and (agents or not _is_trained_by_default(spec, settings, compared)):
            untrained.append((spec, count, settings, compared))
            continue
        effort = USUAL_MINUTES if train_minutes is None else train_minutes, seeds, num_games, max_games or 0
        plan.trainings += [Training.of_playable(spec, count, compared, setting, *effort) for setting in settings]
        for condition in _named_conditions(spec, count, agents or [RANDOM], settings):
            plan.add(spec, count, compared, condition, deals)
    if train_seeds and not plan.trainings:
        raise ValueError("training seeds were given, and nothing is trained; add --train MINUTES")
    if plan.trainings and len(seeds) == 1:
        plan.notes.append("with one training seed, the intervals leave out how far other seeds would differ")
    teamless = [(spec, compared) for spec, _, _, compared in untrained if not (agents or script_of(spec.name))]
    plan.notes += dict.fromkeys(starmap(by_search, teamless))
    _add_conditions(plan, untrained, agents, bool(options), deals, workers)
    return plan


def _tables_of(
    specs: list[GameSpec],
    are_named: bool,
    players: Sequence[int],
    asked: Mapping[str, Change],
    options: Mapping[str, Any],
    notes: list[str],
) -> list[_Table]:
    """What can be played of all that was asked for. Whatever is left out is explained in `notes`."""
    tables, played = [], set()
    for spec in specs:
        wanted = {text: change for text, change in asked.items() if change.fits(spec)}
        if asked and not wanted and not are_named:
            continue
        settings = settings_of(spec, {name: value for name, value in options.items() if name in spec.all_options})
        each = wanted if asked else {name: Change((name,)) for name in spec.variants}
        for count, chosen in _variants_by_count(spec, players, each).items():
            if count not in spec.players and not are_named:
                notes.append(f"{spec.name} is left out for {count} players, since it has no such game")
                continue
            for setting in settings:
                cc.Setup(spec, count, **setting)
            changes = {text: list(_playable(spec, count, settings, text, each[text], notes)) for text in chosen}
            played |= {text for text in chosen if changes[text]}
            distinct = {
                change.name: change for listed in changes.values() for change in listed if change.name != "base"
            }
            tables.append((spec, count, settings, list(distinct.values())))
    for text in [text for text in asked if text not in played]:
        reasons = [note.partition(" is left out: ")[2] for note in notes if note.startswith(f"{text} is left out")]
        raise ValueError(reasons[0] if reasons else f"no game has the variant {text} at that player count")
    if not tables:
        counts = sorted({count for spec in specs for count in spec.players})
        raise ValueError(f"no game is for {players[0]} players; choose from {', '.join(map(str, counts))}")
    return tables


def _add_conditions(
    plan: Plan, tables: list[_Table], agents: Sequence[str], has_options: bool, deals: Deals, workers: int
) -> None:
    """The named agents and options or, if there are none, the default conditions."""
    is_named = bool(agents) or has_options
    judged = [(spec, count, len(changes) <= MANY_VARIANTS) for spec, count, _, changes in tables if changes]
    found = iter(default_conditions_of([] if is_named else judged, plan.seed, workers))
    for spec, count, settings, compared in tables:
        if is_named or not compared:
            for condition in _named_conditions(spec, count, agents, settings):
                plan.add(spec, count, compared, condition, deals)
            continue
        for condition in next(found):
            # A variant that fixes an option means something else beside a base game that has that option moved.
            if unaffected := [change for change in compared if not change.sets(spec) & set(condition.options)]:
                plan.add(spec, count, unaffected, condition, deals)


def _is_trained_by_default(spec: GameSpec, settings: Sequence[object], changes: Sequence[Change]) -> bool:
    return not script_of(spec.name) and len(settings) == 1 and not obstacle(spec, changes)


def _deals(num_games: int | None, max_games: int | None, usual: int) -> Deals:
    if max_games is None:
        return Deals(usual, USUAL_GROWTH * usual) if num_games is None else Deals(_checked("games", num_games))
    most = _checked("max_games", max_games)
    first = min(usual, most) if num_games is None else _checked("games", num_games)
    if most < first:
        raise ValueError(f"the most deals for a cell, {most:,}, are fewer than the {first:,} that each is to play")
    return Deals(first, most, most)


def _checked(name: str, games: int) -> int:
    return checked_count(name, games, MAX_GAMES)


def _named_conditions(
    spec: GameSpec, players: int, agents: Sequence[str], settings: list[dict[str, Any]]
) -> Iterator[Condition]:
    teams = [Condition(agent) for agent in dict.fromkeys(agents)]
    for team in teams or [one for one in base_teams(spec, players) if one.agent != "casual" or settings == [{}]]:
        for setting in settings:
            yield Condition(team.agent, setting, {AGENT: team.agent, **setting}, most_games=team.most_games)


def _playable(
    spec: GameSpec, players: int, settings: list[dict[str, Any]], text: str, change: Change, notes: list[str]
) -> Iterator[Change]:
    for one in change.spelled_out(spec):
        refusals = []
        for setting in settings:
            try:
                one.applied(spec, players, setting)
            except UnplayableError as error:
                refusals.append(f"{text} is left out: {error}")
        notes += [] if ALL in change.variants else [note for note in dict.fromkeys(refusals) if note not in notes]
        if len(refusals) < len(settings):
            yield one


def _require_known(specs: list[GameSpec], options: list[str], variants: Mapping[str, Change]) -> None:
    def refuse(kind: str, name: str, known: list[str]) -> None:
        owner = specs[0].name if len(specs) == 1 else "the chosen games"
        raise ValueError(f"no {kind} {name!r} in {owner}; choose from {', '.join(dict.fromkeys(known))}")

    known = [name for spec in specs for name in spec.all_options]
    for name in [*options, *(name for change in variants.values() for name in change.options)]:
        if name not in known:
            refuse("option", name, known)
    for text, change in variants.items():
        if not any(change.fits(spec) for spec in specs):
            refuse("variant", text, ["base", *(name for spec in specs for name in spec.variants), ALL, "option=value"])


def _variants_by_count(spec: GameSpec, players: Sequence[int], variants: Mapping[str, Change]) -> dict[int, list[str]]:
    """Without `players`, a variant that the default count cannot play is run at the first count that can."""
    if players:
        return {count: list(variants) for count in players}
    by_count: dict[int, list[str]] = {spec.default_players: []}
    for text, change in variants.items():
        limits = [spec.variants[name].players or spec.players for name in change.variants if name != ALL]
        fitting = [count for count in (spec.default_players, *spec.players) if all(count in at for at in limits)]
        by_count.setdefault(fitting[0] if fitting else spec.default_players, []).append(text)
    return by_count
