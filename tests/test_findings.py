"""The findings' tables and the README's headline come from the published files. `pytest --rewrite` refreshes them."""

import json
import runpy
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_agents.policy import policy_folder
from cardcoop_agents.teams.casual import default_skill
from cardcoop_env.games.tasks import TASKS
from cardcoop_experiments import statistics
from cardcoop_experiments.difficulty.tables import Tables
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.reports import wording
from cardcoop_experiments.store.sheets import read_csv
from cardcoop_experiments.study import TRAINED_EFFORT
from cardcoop_experiments.suite.protocol import POOL_TASKS, PROTOCOL, RESPONSES, STEPS
from cardcoop_experiments.suite.scores import scores_from
from tests.tables import paragraph, table, with_generated

ROOT = Path(__file__).parents[1]
LABELS, TRAINED, PLAYERS, AGENTS, SELFPLAY, OPEN_HANDS = (
    Tables.read(ROOT / "experiments/results/study" / part)
    for part in ("labels", "trained", "players", "agents", "selfplay", "open_hands")
)
COMBAT = Tables.read(ROOT / "experiments/results/card_combat")
WITNESSES = "ppo", "search", "selfplay"
SUITE_AGENTS = "random", "plain", "mlp", "symmetric", "selfplay", "scripted", "search"
ANSWERS = [row for row in LABELS.summary if row["label"]]


def title(row):
    return f"{cc.spec(row['game']).title} ({row['players']})"


def matching(rows, **wanted):
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def points(rows):
    return ", ".join(
        "saturated" if row["verdict"] == "saturated" else f"{100 * row['difference']:+z.1f}" for row in rows
    )


def headline():
    counts = Counter(row["verdict"] for row in ANSWERS)
    always = sum(
        {row["verdict"] for row in matching([one, *PLAYERS.summary], variant=one["variant"])} == {"holds"}
        for one in ANSWERS
    )
    assert set(counts) <= {"holds", "reversed", "depends", "no effect"}
    depend = "depends" if counts["depends"] == 1 else "depend"
    pairs = [(row["verdict"], by_trained_teams(row)["verdict"]) for row in ANSWERS]
    same, unsettled = sum(one == other for one, other in pairs), sum(other == "inconclusive" for _, other in pairs)
    return paragraph(
        f"For hand-written teams, **{counts['holds']} of the {len(ANSWERS)} Easier and Harder labels hold**, "
        f"{counts['reversed']} are reversed, {counts['depends']} {depend} on the conditions and {counts['no effect']} "
        f"have no effect of three points or more, at the default player count. {always} hold at every player count. "
        f"Teams that were trained on each variant give **the same answer for {same}** and another for "
        f"{len(pairs) - same - unsettled}, and leave {unsettled} unsettled."
    )


def by_trained_teams(row):
    (found,) = matching(TRAINED.summary, game=row["game"], variant=row["variant"])
    return found


def answers_in_short():
    def cell(one):
        return f"{one['verdict']} ({wording.extremes(one)})"

    def row(one):
        return [cc.spec(one["game"]).title, f"`{one['variant']}`", one["label"], cell(one), cell(by_trained_teams(one))]

    return table(["Game", "Variant", "Label", "Hand-written teams", "Trained teams"], map(row, ANSWERS))


def trained_answers():
    def row(one):
        rows = matching([*TRAINED.verdicts, *TRAINED.curves], game=one["game"], variant=one["variant"])
        final, early, on_base = (matching(rows, agent=f"trained{end}")[0] for end in ("", "-early", "-on-base"))
        found, differences = f"**{one['verdict']}**", [wording.difference(final), wording.difference(early)]
        return [f"`{one['variant']}`", found, one["cause"], *differences, points([on_base])]

    headers = "Variant", "Answer", "Cause", "`trained`", "`trained-early`", "`trained-on-base`"
    return table(headers, map(row, map(by_trained_teams, ANSWERS)))


def trained_teams():
    def row(one):
        minutes, where = TRAINED_EFFORT[one["game"]][0], f"`{one['options']}`" if one["options"] else "as it stands"
        return [title(one), minutes, f"{one['games']:,}", where, wording.win_rate(one)]

    headers = "Game (players)", "CPU-minutes a seed", "Deals a cell", "Played", "`trained` wins the base game, %"
    bases = matching(TRAINED.results, variant="base", agent="trained")
    return table(headers, (row(matching(bases, game=game)[0]) for game in TRAINED_EFFORT))


def answers():
    def row(one):
        verdict = f"**{one['verdict']}**" + (f" on {one['depends_on']}" if one["depends_on"] else "")
        fades = "" if one["depends_on"] else one["fades"]
        return [title(one), f"`{one['variant']}`", one["label"], verdict, wording.extremes(one), fades]

    return table(["Game (players)", "Variant", "Label", "Answer", "Points", "Fades"], map(row, ANSWERS))


def learning():
    means = matching(suite_rows("summary"), track="self-play", tasks="all")
    mean = {row["agent"]: f"{row['win_rate']:.0%}" for row in means}
    ahead, behind = against_scripted("symmetric", "self-play")
    return paragraph(
        f"- **Learning.** On sixteen [standard tasks](docs/suite.md), after {STEPS / 1e6:g}M steps each, sb3-contrib's "
        f"PPO with an MLP wins {mean['plain']} on average, our own PPO and network {mean['symmetric']}, and our "
        f"scripted teams {mean['scripted']}. Our learner is ahead of the scripted team on {ahead} tasks and behind on "
        f"{behind}. Both learners start from scratch, with settings that were tuned for each game.",
        indent="  ",
    )


def conditions():
    def row(one):
        rows, dial = matching(LABELS.verdicts, variant=one["variant"]), cc.spec(one["game"]).dial.option
        plain = [points(matching(rows, agent=agent, options="")) for agent in ("casual", "scripted")]
        tight = [row for row in rows if row["options"].startswith(dial)]
        readings = [row for row in rows if "=True" in row["options"]]
        others = [
            points(matching([*AGENTS.verdicts, *SELFPLAY.verdicts], variant=one["variant"], agent=agent))
            for agent in WITNESSES
        ]
        return [f"`{one['variant']}`", *plain, f"{points(tight)} at `{tight[0]['options']}`", points(readings), *others]

    return table(
        ["Variant", "casual", "scripted", "scripted, tight", "scripted, readings", *WITNESSES], map(row, ANSWERS)
    )


def by_players():
    def row(one):
        found = {row["players"]: row["verdict"] for row in matching([one, *PLAYERS.summary], variant=one["variant"])}
        return [f"`{one['variant']}`", *(found.get(players, "") for players in range(1, 8))]

    return table(["Variant", *range(1, 8)], map(row, ANSWERS))


def ladder():
    results = matching(
        [*LABELS.results, *AGENTS.results, *SELFPLAY.results, *COMBAT.results], variant="base", options=""
    )
    agents = "random", "casual", "scripted", *WITNESSES

    def row(one):
        rates = ["".join(map(wording.win_rate, matching(results, game=one["game"], agent=agent))) for agent in agents]
        return [title(one), default_skill(one["game"]), *rates]

    return table(["Game (players)", "casual's skill", *agents], map(row, matching(results, agent="scripted")))


def hidden_hands():
    rows = [[title(row), wording.difference(row), row["verdict"]] for row in OPEN_HANDS.verdicts]
    return table(["Game (players)", "Points", "Verdict"], rows)


def selfplay():
    def row(one):
        card = json.loads((policy_folder(cc.Setup(one["game"]), "selfplay") / "policy.json").read_text())
        (scripted,) = matching(LABELS.results, game=one["game"], variant="base", agent="scripted", options="")
        spent = f"{card['steps'] / 1e6:.0f}M", f"{card['cpu_seconds'] / 60:.1f}"
        return [title(one), *spent, wording.win_rate(one), f"{100 * scripted['win_rate']:.1f}"]

    headers = "Game (players)", "Steps", "CPU-minutes", "Wins the base game, %", "Scripted, %"
    return table(headers, map(row, matching(SELFPLAY.results, variant="base")))


def suite_rows(name):
    """With a learner named by its network, and not by the pattern of its folders."""
    rows = [row for path in sorted(ROOT.glob(f"experiments/results/suite/*/{name}.csv")) for row in read_csv(path)]
    return [row | {"agent": row["agent"].removeprefix("baselines/").partition("/")[0]} for row in rows]


def tasks():
    scores = matching(suite_rows("tasks"), track="self-play")

    def row(task):
        rates = (
            wording.win_rate(one) if one["seeds"] > 1 else f"{100 * one['win_rate']:.1f}"
            for agent in SUITE_AGENTS
            for one in matching(scores, task=task, agent=agent)
        )
        return [f"`{task}`", *rates]

    return table(["Task", *SUITE_AGENTS], map(row, cc.tasks()))


def task_options():
    def options(task):
        return ", ".join(f"`{name}={value}`" for name, value in TASKS[task].items()) or "the base game"

    games = dict.fromkeys(task.partition("-")[0] for task in cc.tasks())
    return table(
        ["Game", "`-easy`", "`-hard`"],
        ([f"`{game}`", options(f"{game}-easy"), options(f"{game}-hard")] for game in games),
    )


def against_scripted(agent, track):
    """On how many tasks the agent's win rate is above the scripted team's, and on how many below."""
    own, scripted = (matching(suite_rows("tasks"), agent=name, track=track) for name in (agent, "scripted"))
    leads = [round(one["win_rate"] - other["win_rate"], 3) for one, other in zip(own, scripted, strict=False)]
    return sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads)


def summaries():
    rows = suite_rows("summary")

    def row(agent, track):
        counts = against_scripted(agent, track)
        means = map(wording.win_rate, matching(rows, agent=agent, track=track))
        return [track, agent, *means, "{} above, {} below".format(*counts) if any(counts) else ""]

    tracks = "self-play", "other-seeds"
    pairs = [(agent, track) for track in tracks for agent in SUITE_AGENTS if matching(rows, agent=agent, track=track)]
    return table(["Track", "Agent", "All 16", "Easy", "Hard", "Against scripted"], (row(*pair) for pair in pairs))


PARTNERS = ROOT / "experiments/results/partners"
GAPS = read_csv(PARTNERS / "gaps.csv")
METHODS = {
    "baselines/mlp/{task}/{seed}": "Self-play, `mlp`",
    "baselines/other-play/{task}/{seed}": "Other-Play, `mlp`",
    "baselines/symmetric/{task}/{seed}": "Self-play, `symmetric`",
    "baselines/population/{task}/{seed}": "Population, with memory",
    "scripted": "`scripted`",
    "seen/{task}/1": "The pool itself, with memory",
}


def amount(row, name, sign=""):
    """In percent or, for Hanabi, in points of score."""
    return f"{100 * row[name]:{sign}z.1f}" if row["quantity"] == "win_rate" else f"{row[name]:{sign}z.2f}"


def gaps():
    def with_interval(row, name, sign=""):
        return "{} [{}, {}]".format(*(amount(row, name + end, sign) for end in ("", "_ci_low", "_ci_high")))

    def line(row):
        plain = (amount(row, name) for name in ("alone", "weakest", "mixed"))
        return [f"`{row['task']}`", row["teams"], *plain, with_interval(row, "gap"), with_interval(row, "spoiled", "+")]

    rows = sorted(GAPS, key=lambda row: -row["gap"] / row["alone"])
    return table(["Task", "Teams", "Alone", "The weakest", "Mixed", "Gap", "Spoiled"], map(line, rows))


def responses():
    runs = read_csv(PARTNERS / "responses/runs.csv")

    def line(task, partner):
        rows = matching(runs, task=task, partner=partner)
        (gap,) = matching(GAPS, task=task)
        ends = (amount(gap | rows[0], name) for name in ("random", "best_response"))
        return [f"`{task}`", f"`{partner}`", *ends, *(f"{100 * row['share']:z.0f}" for row in rows)]

    headers = "Task", "Partner", "Random", "Best response", *(f"`{name}`" for name in RESPONSES.values())
    return table(headers, (line(task, partner) for task in POOL_TASKS for partner in RESPONSES))


def methods_rows(name, **wanted):
    return matching(chain(*(read_csv(PARTNERS / part / f"{name}.csv") for part in ("methods", "seen"))), **wanted)


def methods():
    def line(agent):
        rows = chain(*(methods_rows(name, agent=agent, track="partners") for name in ("summary", "tasks")))
        return [METHODS[agent], *map(wording.share, rows)]

    return table(["Method", "Mean", *(f"`{task}`" for task in POOL_TASKS)], map(line, METHODS))


def methods_alone():
    def line(agent):
        rows = methods_rows("tasks", agent=agent, track="self-play")
        cells = (f"{row['measure_mean'] if row['measure'] == 'score' else 100 * row['win_rate']:.1f}" for row in rows)
        return [METHODS[agent], *cells]

    return table(["Method", *(f"`{task}`" for task in POOL_TASKS)], map(line, list(METHODS)[:-1]))


def paper_table(*folders):
    return runpy.run_path(str(ROOT / "examples/paper_table.py"))["table_of"](folders)


def latex():
    suite = (ROOT / "experiments/results/suite" / part for part in ("teams", "learners", "mlp"))
    return f"```latex\n{paper_table(*suite, PARTNERS / 'methods')}\n```"


def coordination():
    alone, population = (
        methods_rows("summary", agent=f"baselines/{name}/{{task}}/{{seed}}", track="partners")[0]
        for name in ("symmetric", "population")
    )
    assert alone["share_ci_low"] < population["share"] < alone["share_ci_high"]
    return paragraph(
        "- **Strangers.** On four tasks [where conventions matter](docs/partners.md), agents meet held-out partners. "
        f"Self-play gets {alone['share']:.0%} of the way from a random agent to each partner's best response. A "
        f"population gets {population['share']:.0%}, which is no clear gain. [One page](docs/paper.md) puts your agent "
        "beside these.",
        indent="  ",
    )


HARD = [task for task in cc.tasks() if task.endswith("-hard")]
SEARCHES = read_csv(ROOT / "experiments/results/expert/search.csv")


def interval(row, name, scale=100, form=".1f"):
    value, low, high = (f"{scale * row[key]:{form}}" for key in (name, f"{name}_low", f"{name}_high"))
    return f"{value} [{low}, {high}]"


def self_play(agent, task):
    rows = suite_rows("summary" if task == "hard" else "tasks")
    (row,) = matching(rows, agent=agent, track="self-play", **{"tasks" if task == "hard" else "task": task})
    return row


def searched(task):
    (row,) = matching(SEARCHES, game=task, beliefs=1)
    return row


def strength():
    """Apart from the suite's other agents, since it plans with the simulator."""

    def policies(task):
        return [wording.win_rate(self_play(agent, task)) for agent in ("scripted", "lookahead")]

    def row(task):
        card = json.loads((policy_folder(cc.Setup(task), "lookahead") / "policy.json").read_text())
        search = interval(searched(task), "win_rate"), f"{searched(task)['milliseconds']:.0f}"
        return [f"`{task}`", f"{card['cpu_seconds'] / 60:.0f}", f"{card['steps'] / 1e6:.1f}M", *policies(task), *search]

    rates = np.array([[searched(task)["win_rate"]] for task in HARD])
    mean = statistics.over_seeds(rates, np.full(len(HARD), 500), HARD, lambda rates: rates.mean(axis=-1), seed=0)
    last = ["Mean", "", "", *policies("hard"), wording.win_rate(mean.columns("win_rate")), ""]
    headers = "Task", "CPU-minutes", "Steps", "scripted", "lookahead", "expert", "ms a decision"
    return table(headers, [*map(row, HARD), last])


def ablation():
    def gains(game, name="gain", scale=100, form="+z.1f"):
        (without,) = matching(SEARCHES, game=game, beliefs=0)
        return [interval(row, name, scale, form) for row in matching(SEARCHES, game=game, budget=without["budget"])]

    def row(task):
        return [
            f"`{task}`",
            *(f"{100 * self_play(one, task)['win_rate']:.1f}" for one in ("symmetric", "short")),
            *gains(task),
        ]

    hanabi = ["Hanabi, in points of score", "", "", *gains("hanabi", "measure_gain", 1, "+z.2f")]
    headers = "Task", "`symmetric`", "`lookahead`", "Search adds, without beliefs", "With beliefs"
    return table(headers, [*map(row, HARD), hanabi])


def race():
    ends = {(point["game"], point["network"]): point for point in read_csv(ROOT / "experiments/results/race/race.csv")}

    def row(game):
        plain, symmetric = ends[game, "plain"], ends[game, "symmetric"]
        cells = ((f"{end['steps'] / 1e6:.1f}M", wording.win_rate(end)) for end in (plain, symmetric))
        return [cc.spec(game).title, *chain(*cells)]

    headers = "Game", "`plain`'s steps in ten minutes", "Wins, %", "`symmetric`'s in one", "Wins, %"
    return table(headers, map(row, dict.fromkeys(game for game, _ in ends)))


@pytest.mark.parametrize(
    ("page", "parts"),
    [
        ("README.md", [headline, answers_in_short, learning, coordination]),
        (
            "docs/findings.md",
            [
                headline,
                answers_in_short,
                answers,
                trained_answers,
                trained_teams,
                conditions,
                by_players,
                ladder,
                hidden_hands,
            ],
        ),
        ("docs/training.md", [selfplay, race]),
        ("docs/expert.md", [strength, ablation]),
        ("docs/suite.md", [task_options, tasks, summaries]),
        ("docs/partners.md", [gaps, responses, methods, methods_alone]),
        ("docs/paper.md", [latex]),
    ],
)
def test_the_page_says_what_the_files_do(page, parts, rewrite):
    current = with_generated((ROOT / page).read_text("utf-8"), {part.__name__: part() for part in parts})
    if rewrite:
        (ROOT / page).write_text(current, "utf-8")
    assert (ROOT / page).read_text("utf-8") == current


def test_trained_teams_found_the_known_answers_and_nothing_in_the_control():
    """The known ones move the win rate by over eight points under all of the hand-written teams' conditions."""
    known = [row for row in ANSWERS if row["least"] > 0.08 or row["most"] < -0.08]
    assert len(known) == 5
    assert [by_trained_teams(row)["verdict"] for row in known] == [row["verdict"] for row in known]
    assert matching(TRAINED.summary, variant="reversed_rabbits")[0]["verdict"] == "no effect"


@pytest.mark.parametrize("seed", range(1, 6))
def test_the_default_run_gave_the_studys_answers_on_other_seeds(seed):
    rows = read_csv(ROOT / f"experiments/results/seeds/{seed}/summary.csv")
    assert [row["verdict"] for row in rows if row["label"]] == [row["verdict"] for row in ANSWERS]


@pytest.mark.xdist_group("controlled_infection")
@pytest.mark.parametrize("agent", ["casual", "scripted"])
def test_todays_code_gives_a_published_cell(agent):
    (row,) = matching(LABELS.results, game="controlled_infection", variant="no_doctors", agent=agent, options="")
    assert evaluate(cc.Setup(row["game"], variants=row["variant"]), agent, row["games"]).won.sum() == row["wins"]


@pytest.mark.parametrize(
    "part", sorted(ROOT.glob("experiments/results/*/*/iqm.csv")), ids=lambda path: path.parent.name
)
def test_the_suites_published_scores_follow_from_its_runs(part, hanabi):
    folder = part.parent

    def current(name):
        rows = read_csv(folder / f"{name}.csv")
        return [row for row in rows if row["track"] != "partners" or row.get("protocol") == PROTOCOL]

    for name, rows in vars(scores_from(current("runs"), seed=0)).items():
        for published, row in zip(current(name), rows, strict=True):
            columns = [column for column in published if column in row]
            expected = pytest.approx(
                [row[column] for column in columns], abs=0.02 if row.get("seeds", 1) > 1 else 0.002
            )
            assert [published[column] for column in columns] == expected


@pytest.mark.parametrize("task", [task for task in cc.tasks() if task.endswith("-easy")])
def test_the_plain_baseline_has_a_clear_signal_on_an_easy_task(task):
    scores = matching(suite_rows("tasks"), track="self-play", task=task)
    (plain,), (random,) = (matching(scores, agent=agent) for agent in ("plain", "random"))
    assert max(0.2, random["win_rate"] + 0.15) <= plain["win_rate"] <= 0.9


def test_every_task_of_the_partners_track_has_a_gap_of_a_third_or_more():
    assert [row["gap_ci_low"] > row["alone"] / 3 for row in GAPS if row["task"] in POOL_TASKS] == [True] * 4


@pytest.mark.xdist_group("hanabi")
def test_todays_pool_gives_a_published_best_response(hanabi):
    runs = read_csv(PARTNERS / "responses/runs.csv")
    (row,) = matching(runs, task="hanabi-small", agent="response:3", partner="partner:3")
    teams = ["response:3", "partner:3"], ["partner:3", "response:3"]
    scores = [evaluate(cc.Setup("hanabi-small"), team, row["games"]).measure for team in teams]
    assert np.mean(scores) == pytest.approx(row["best_response"], abs=0.05)


def test_the_papers_table_takes_only_whole_tracks_and_keeps_a_name_as_text(tmp_path):
    for name in "summary", "tasks":
        text = (PARTNERS / "methods" / f"{name}.csv").read_text().replace("scripted", "50%_a&b")
        kept = [line for line in text.splitlines() if not ("population" in line and "hanabi-full" in line)]
        (tmp_path / f"{name}.csv").write_text("\n".join(kept))
    printed = paper_table(tmp_path)
    assert r"50\%\_a\&b &  & $" in printed
    assert "population" not in printed


def test_the_protocol_states_the_budget_that_the_baselines_have():
    assert f"**{STEPS:,} steps**" in (ROOT / "docs/suite.md").read_text("utf-8")
