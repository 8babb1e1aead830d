"""One answer for each label, and a designer's own questions."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cardcoop_env as cc
from cardcoop_experiments import plots
from cardcoop_experiments.difficulty import summary
from cardcoop_experiments.difficulty.tables import Tables, tabulate
from cardcoop_experiments.evaluation import Outcomes, evaluate
from cardcoop_experiments.plan import benchmark_plan
from tests.commands import cardcoop, rows_of

pytestmark = pytest.mark.usefixtures("scratch")
RABBIT = cc.spec("magic_rabbit")


def comparison(verdict, difference, margin=0.008, agent="scripted", **factors):
    p = 0.5 if verdict == "inconclusive" or not difference else 0.001
    interval = {
        "p_adjusted": p,
        "difference": difference,
        "ci_low": difference - margin,
        "ci_high": difference + margin,
    }
    row = {"game": "g", "players": 2, "variant": "v", "label": "harder", "agent": agent, "verdict": verdict, **interval}
    return summary.Comparison(row, cc.spec("splitting_stacks"), {"skill": 1.0, "deck_reserve": 0, **factors})


HARDER, EASIER = comparison("confirmed", -0.1), comparison("reversed", 0.05)


@pytest.mark.parametrize(
    ("comparisons", "verdict", "depends_on"),
    [
        ([HARDER, comparison("confirmed", -0.02, skill=0.4)], "holds", ""),
        ([HARDER, comparison("saturated", 0, skill=0.4)], "holds", ""),
        ([HARDER, comparison("reversed", 0.4, agent="random")], "holds", ""),
        ([HARDER, comparison("inconclusive", 0.01, margin=0.1, skill=0.4)], "holds", ""),
        ([HARDER, comparison("no effect", -0.007, 0.001, skill=0.4)], "holds", ""),
        ([HARDER, comparison("no effect", 0.007, 0.001, skill=0.4)], "depends", "skill"),
        ([EASIER], "reversed", ""),
        ([HARDER, comparison("no effect", 0, skill=0.4)], "depends", "skill"),
        ([HARDER, comparison("inconclusive", 0.005, 0.012, deck_reserve="half")], "depends", "dial (deck_reserve)"),
        ([EASIER, comparison("confirmed", -0.1, starter_not_counted=True)], "depends", "reading (starter_not_counted)"),
        ([comparison("no effect", 0), comparison("inconclusive", 0.012, skill=0.4)], "no effect", ""),
        ([comparison("no effect", 0), comparison("inconclusive", 0, margin=0.1, skill=0.4)], "inconclusive", ""),
        ([comparison("saturated", 0), comparison("confirmed", -0.4, agent="random")], "inconclusive", ""),
    ],
)
def test_the_answer_follows_from_the_conditions_that_give_evidence(comparisons, verdict, depends_on):
    answer = summary.answer(comparisons)
    assert (answer["verdict"], answer["depends_on"]) == (verdict, depends_on)


@pytest.mark.xdist_group("magic_rabbit")
def test_equal_variants_are_rarely_called_anything_but_no_effect_or_inconclusive(monkeypatch):
    monkeypatch.setattr("gc.collect", lambda: 0)  # statsmodels collects after each adjustment, which takes minutes here
    plan = benchmark_plan(["magic_rabbit"], variants=["owl", "lovebirds", "four_doves"], num_games=2000)
    plan.cells = [cell for cell in plan.cells if not cell.is_sketch]
    random, zeros = np.random.default_rng(0), np.zeros(2000, int)
    runs = [
        tabulate(plan, lambda cell: Outcomes(random.random(2000) < 0.5, zeros + 1, zeros, zeros, zeros))
        for _ in range(150)
    ]
    false_alarms = sum(any(row["verdict"] not in ("no effect", "inconclusive") for row in run.summary) for run in runs)
    assert 0 < false_alarms <= 150 * 0.05 + 3


def test_the_default_run_answers_all_labels_across_skill_dial_and_readings(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    printed = cardcoop("benchmark", "--games", 300, "--out", "run").out
    assert Path("run/summary.csv").read_text().startswith("game,players,variant,label,verdict,least,most,depends_on\n")
    tables, table = Tables.read("run"), printed.partition("Win rate minus")[2].splitlines()
    labelled = [row["variant"] for row in tables.summary if row["label"]]
    assert [line.split()[0] for line in table if line.startswith("  ")] == labelled
    assert (len(labelled), max(map(len, printed.splitlines())) <= 80, table[-1].split()[0]) == (19, True, labelled[-1])
    for answer in tables.summary:
        spec, rows = cc.spec(answer["game"]), [row for row in tables.verdicts if row["variant"] == answer["variant"]]
        assert {(row["agent"], row["options"]) for row in rows} >= {("casual", ""), ("scripted", "")}
        assert any(row["options"].startswith(spec.dial.option) and 0.3 < row["base_rate"] < 0.7 for row in rows)
        for name in (name for name, option in spec.options.items() if option.reading):
            assert any(f"{name}=True" in row["options"] for row in rows)
        evidence = [row["difference"] for row in rows if row["agent"] != "random" and row["verdict"] != "saturated"]
        assert (answer["least"], answer["most"]) == (min(evidence), max(evidence))
    assert Path("run/report.html").read_text().count("data:image/png") == len(tables.summary)


@pytest.mark.xdist_group("magic_rabbit")
class TestQuestions:
    ASK = "benchmark", "magic_rabbit", "--agent", "scripted", "--games", 400, "--out", "run"

    @pytest.mark.parametrize(("sweep", "turns"), [("18..21", [18, 19, 20, 21]), ("22, 18,20", [22, 18, 20])])
    def test_a_sweep_plays_each_value(self, sweep, turns):
        cardcoop(*self.ASK, "--variant", "base", "--option", f"max_turns={sweep}")
        wins = [evaluate(cc.Setup(RABBIT, max_turns=value), "scripted", 400).won.sum() for value in turns]
        assert [(row["options"], row["wins"]) for row in Tables.read("run").results] == [
            (f"max_turns={value}", won) for value, won in zip(turns, wins, strict=True)
        ]

    def test_ones_own_variants_are_compared_on_paired_deals_and_may_be_labelled(self):
        asked = "harder:max_turns=19", "easier:owl+max_turns=18", "max_turns=22", "max_turns=21"
        cardcoop(*self.ASK, "--option", "max_turns=21", *(word for text in asked for word in ("--variant", text)))
        tables = Tables.read("run")
        assert [(row["variant"], row["label"], row["verdict"]) for row in tables.summary] == [
            ("max_turns=19", "harder", "holds"),
            ("owl+max_turns=18", "easier", "reversed"),
            ("max_turns=22", None, "easier"),
            ("max_turns=21", None, "no effect"),
        ]
        base, tight = (evaluate(cc.Setup(RABBIT, max_turns=turns), "scripted", 400) for turns in (21, 19))
        both = base.won & tight.won if RABBIT.measure.wins_only else slice(None)
        assert tables.measures[0]["difference"] == pytest.approx((tight.measure - base.measure)[both].mean())

    def test_all_combinations_come_out_sorted_and_legible(self):
        printed = cardcoop(
            *self.ASK[:4], "--games", 40, "--out", "run", "--option", "max_turns=22", "--variant", "all"
        ).out
        tables = Tables.read("run")
        differences = {row["variant"]: row["difference"] for row in tables.verdicts}
        ranked = [differences[row["variant"]] for row in tables.summary]
        assert (len(tables.results), ranked) == (288, sorted(ranked, reverse=True))
        assert len(printed.splitlines()) < 80
        Path("plot.png").write_bytes(plots.as_png(plots.ranking(tables.verdicts, "")))
        with Image.open("plot.png") as plot:
            assert plot.height < 1000

    def test_dial_confirms_on_fresh_deals_and_says_when_nothing_fits(self):
        printed = cardcoop("dial", "magic_rabbit", "--target", 0.75, "--games", 1000, "--out", "run").out
        rows = rows_of(Path("run/dial.csv"))
        assert list(rows[0]) == ["game", "players", "variant", "options", "agent", "win_rate", "ci_low", "ci_high"]
        gaps = [abs(float(row["win_rate"]) - 0.75) for row in rows]
        assert (gaps == sorted(gaps), gaps[0] < 0.03, "No setting" in printed) == (True, True, False)
        setup = cc.Setup(RABBIT, None, rows[0]["variant"], max_turns=int(rows[0]["options"].partition("=")[2]))
        assert evaluate(setup, "scripted", 2000, seed=9).win_rate == pytest.approx(0.75, abs=0.06)
        assert "No setting comes" in cardcoop("dial", "magic_rabbit", "--agent", "random", "--games", 100).out
