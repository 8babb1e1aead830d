"""One answer for each label, and a designer's own questions."""

import re
from pathlib import Path

import pytest
from PIL import Image

import cardcoop_env as cc
from cardcoop_experiments import plots
from cardcoop_experiments.difficulty.tables import Tables
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.plan import benchmark_plan
from tests.commands import cardcoop, rows_of

pytestmark = pytest.mark.usefixtures("scratch")
RABBIT = cc.spec("magic_rabbit")


def test_the_default_run_answers_all_labels_across_skill_dial_and_readings(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    printed = cardcoop("benchmark", "--games", 300, "--out", "run").out
    assert Path("run/summary.csv").read_text().startswith("game,players,variant,label,verdict,least,most,depends_on,")
    tables, table = Tables.read("run"), printed.partition("Win rate minus")[2].splitlines()
    labelled = [row["variant"] for row in tables.summary if row["label"]]
    assert [line.split()[0] for line in table if re.match(r"  \S", line)] == labelled
    assert (len(labelled), max(map(len, printed.splitlines())) <= 80, table[-1][0]) == (19, True, " ")
    for answer in tables.summary:
        spec, rows = cc.spec(answer["game"]), [row for row in tables.verdicts if row["variant"] == answer["variant"]]
        assert {(row["agent"], row["options"]) for row in rows} >= {("casual", ""), ("scripted", "")}
        assert any(row["options"].startswith(spec.dial.option) and 0.3 < row["base_rate"] < 0.7 for row in rows)
        for name in (name for name, option in spec.options.items() if option.reading):
            assert any(f"{name}=True" in row["options"] for row in rows)
        evidence = [row["difference"] for row in rows if row["agent"] != "random" and row["verdict"] != "saturated"]
        assert (answer["least"], answer["most"]) == (min(evidence), max(evidence))
    assert Path("run/report.html").read_text().count("data:image/png") == 2 + len(tables.summary)
    lengths = {row["game"]: row for row in tables.spreads if row["quantity"] == "whole moves"}
    assert [row["agent"] for row in lengths.values()] == ["scripted"] * 8


@pytest.mark.xdist_group("rummy_4x4")
def test_a_games_length_counts_a_move_of_several_steps_once():
    """A turn of 4x4 Rummy is one move, which takes a second step if a series can be removed. The measure is turns."""
    cardcoop("benchmark", "rummy_4x4", "--variant", "base", "--games", 100, "--out", "run")
    played, (measure, length) = evaluate(cc.Setup("rummy_4x4"), "scripted", 100), Tables.read("run").spreads
    assert (length["quantity"], length["most"]) == ("whole moves", played.measure.max())
    assert length["mean"] == pytest.approx(played.measure.mean())
    assert length["mean"] < played.steps.mean() - 1
    assert (measure["games"], measure["least"]) == (played.won.sum(), played.measure[played.won].min())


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

    def test_a_label_that_is_not_settled_gets_more_deals_up_to_the_bound(self):
        asked = *self.ASK, "--option", "max_turns=20", "--variant", "show_others", "--variant", "joker_rabbit"
        assert "--max-games" in cardcoop(*asked).out
        assert [row["verdict"] for row in Tables.read("run").summary] == ["inconclusive", "holds"]
        assert "--max-games" not in cardcoop(*asked, "--max-games", 20_000, "--overwrite").out
        tables = Tables.read("run")
        assert [row["verdict"] for row in tables.summary] == ["reversed", "holds"]
        base, close, clear = tables.results
        assert 20_000 >= base["games"] == close["games"] > clear["games"] == 400
        for row in tables.results:
            setup = cc.Setup(RABBIT, None, row["variant"], max_turns=20)
            assert evaluate(setup, "scripted", row["games"]).won.sum() == row["wins"]
        assert tables.verdicts[1]["base_rate"] == evaluate(cc.Setup(RABBIT, max_turns=20), "scripted", 400).win_rate

    def test_by_default_only_an_agent_that_is_cheap_and_gives_evidence_gets_more_deals(self):
        def most_deals(**asked):
            plan = benchmark_plan(["magic_rabbit"], variants=["owl"], agents=["casual", "search", "random"], **asked)
            return [cell.looks[-1] for cell in plan.cells if cell.base]

        assert most_deals() == [640_000, 20_000, 20_000]
        assert most_deals(num_games=50) == [50, 50, 50]
        assert most_deals(num_games=50, max_games=70) == [70, 70, 50]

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
        assert ",".join(rows[0]) == "game,players,variant,options,agent,win_rate,ci_low,ci_high,invalid_replies,games"
        gaps = [abs(float(row["win_rate"]) - 0.75) for row in rows]
        assert (gaps == sorted(gaps), gaps[0] < 0.03, "No setting" in printed) == (True, True, False)
        setup = cc.Setup(RABBIT, None, rows[0]["variant"], max_turns=int(rows[0]["options"].partition("=")[2]))
        assert evaluate(setup, "scripted", 2000, seed=9).win_rate == pytest.approx(0.75, abs=0.06)
        assert "No setting comes" in cardcoop("dial", "magic_rabbit", "--agent", "random", "--games", 100).out
