import importlib
import json
import sys

import pytest

import cardcoop_env as cc
from cardcoop_agents.policy import policy_folder
from cardcoop_env.replay import Replay
from cardcoop_experiments import plan
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.store.sheets import as_csv
from cardcoop_experiments.study import PARTS
from tests.commands import cardcoop, refused, rows_of

SMALL = ("benchmark", "splitting_stacks", "--games", 300, "--agent", "random", "--agent", "scripted")
RESULTS = "game,players,variant,agent,games,wins,win_rate,ci_low,ci_high,truncated,mean_steps"
VERDICTS = "game,players,variant,label,agent,difference,ci_low,ci_high,p_adjusted,verdict"


pytestmark = pytest.mark.usefixtures("scratch", "few_lengths")


def benchmark_plan(*arguments, **keywords):
    return plan.benchmark_plan(*arguments, agents=["random", "scripted"], **keywords)


def cells(plan):
    return [(cell.setup.name, cell.setup.players, cell.variant) for cell in plan.cells if cell.agent == "random"]


def test_the_files_hold_what_was_played(tmp_path):
    printed = cardcoop(*SMALL, "--seed", 5, "--out", "run").out
    run = tmp_path / "run"
    assert (run / "results.csv").read_text().startswith(RESULTS)
    assert (run / "verdicts.csv").read_text().startswith(VERDICTS)
    wins = {(row["agent"], row["variant"]): int(row["wins"]) for row in rows_of(run / "results.csv")}
    assert len(wins) == 8
    assert (
        wins["random", "late_split"]
        == evaluate(cc.Setup("splitting_stacks", 3, "late_split"), "random", 300, 5).won.sum()
    )
    verdicts = {(row["agent"], row["variant"]): row for row in rows_of(run / "verdicts.csv")}
    for (agent, variant), row in verdicts.items():
        assert float(row["difference"]) == pytest.approx((wins[agent, variant] - wins[agent, "base"]) / 300)
    smallest = verdicts["scripted", "two_stacks"]
    assert (smallest["verdict"], float(smallest["p_adjusted"])) == (
        "confirmed",
        pytest.approx(6 * float(smallest["p"])),
    )
    assert "confirmed" in printed
    page = (run / "report.html").read_text()
    assert "data:image/png;base64," in page
    assert "://" not in page
    record = json.loads((run / "run.json").read_text())
    assert (record["seed"], record["format"], record["versions"]["splitting_stacks"]) == (5, 2, "v0")
    assert record["command"].startswith("cardcoop benchmark splitting_stacks")


def test_variants_players_and_options_go_where_they_fit():
    assert cells(benchmark_plan(["portraits"], variants=["base"])) == [("portraits", 2, "base")]
    assert cells(benchmark_plan(variants=["lives"])) == [("concensus", 4, "base"), ("concensus", 4, "lives")]
    assert cells(benchmark_plan(["card_combat"]))[-2:] == [("card_combat", 4, "base"), ("card_combat", 4, "teams")]
    solo = benchmark_plan(["portraits"], players=[1])
    assert (len(cells(solo)), "costly_swaps" in solo.notes[0]) == (2, True)
    mixed = benchmark_plan(["rummy_4x4", "splitting_stacks"], variants=["small_hands+jokers", "two_stacks+late_split"])
    assert [cell.label for cell in mixed.cells if cell.base and cell.agent == "random"] == [None, "harder"]
    tight = benchmark_plan(["magic_rabbit", "portraits"], variants=["base"], options={"max_turns": 22})
    assert [cell.changed_options for cell in tight.cells] == ["max_turns=22"] * 2 + [""] * 2


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("benchmark snap", "splitting_stacks"),
        ("benchmark quiet_year", "nothing to win"),
        ("benchmark splitting_stacks --variant jokers", "two_stacks"),
        ("benchmark splitting_stacks --players 9", "2, 3, 4"),
        ("benchmark --players 9", "1, 2, 3"),
        ("benchmark splitting_stacks --agent clever", "random, casual, scripted"),
        ("benchmark splitting_stacks --agent no_such_module:make", "no_such_module"),
        ("benchmark splitting_stacks --agent json:nothing", "nothing"),
        ("benchmark splitting_stacks --agent json:loads", "loads(setup, seed)"),
        ("benchmark splitting_stacks --agent .", "policy.json"),
        ("benchmark splitting_stacks --agent ppo --players 2", "cardcoop train splitting_stacks --players 2"),
        ("benchmark splitting_stacks --option hand_size", "name=value"),
        ("benchmark splitting_stacks --option hand_size=big", "from 1 to 10"),
        ("benchmark splitting_stacks --option turns=3", "hand_limit"),
        ("benchmark magic_rabbit --variant lovebirds+lazy_doves", "lovebirds"),
        ("benchmark portraits --players 1 --variant costly_swaps", "2, 3, 4"),
        ("benchmark splitting_stacks --agent casual:2", "from 0 to 1"),
        ("benchmark splitting_stacks --agent casual:high", "casual:0.6"),
        ("benchmark magic_rabbit --option max_turns=18..", "two whole numbers"),
        ("benchmark magic_rabbit --option max_turns=18,,20", "max_turns must be"),
        ("benchmark magic_rabbit --option max_steps=1..999999999", "4,096"),
        ("benchmark magic_rabbit --variant hard:max_turns=22", "easier or harder"),
        ("benchmark magic_rabbit --variant max_turn=22", "max_turns"),
        ("benchmark magic_rabbit --variant max_turns=999", "from 1 to"),
        ("benchmark rummy_4x4 --variant small_hands+hand_size=5", "small_hands sets hand_size=3"),
        ("dial magic_rabbit --target 50", "from 0 to 1"),
        ("dial quiet_year", "nothing to win"),
        ("check snap", "module:SPEC"),
        ("benchmark --games 0", "--games"),
        ("benchmark --games 500 --max-games 100", "fewer than the 500"),
        ("benchmark --gmaes 5", "--games"),
        ("crossplay splitting_stacks --agent random", "two or more"),
        ("train quiet_year --out x", "nothing to win"),
        ("train magic_rabbit --out x --curriculum max_turns=9999", "max_turns"),
        ("play splitting_stacks --human 3", "0 to 2"),
        ("replay missing.json", "missing.json"),
        ("speed snap", "splitting_stacks"),
        ("dance", "benchmark"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(arguments, hint, tmp_path):
    assert hint in refused(*arguments.split())
    assert not list(tmp_path.iterdir())


def test_earlier_results_are_never_replaced_silently(tmp_path):
    cardcoop(*SMALL, "--out", "run")
    before = (tmp_path / "run/results.csv").read_text()
    assert "--overwrite" in refused(*SMALL, "--out", "run", "--seed", 1)
    again = cardcoop(*SMALL, "--out", "run")
    assert "already holds" in again.errors
    assert "two_stacks" in again.out
    assert (tmp_path / "run/results.csv").read_text() == before
    (tmp_path / "run/notes.txt").write_text("mine")
    cardcoop(*SMALL, "--out", "run", "--seed", 1, "--overwrite")
    assert (tmp_path / "run/results.csv").read_text() != before
    assert (tmp_path / "run/notes.txt").exists()
    assert "not a cardcoop run" in refused(*SMALL, "--out", ".", "--overwrite")
    for _ in range(2):
        cardcoop(*SMALL, "--variant", "base")
    assert len(list(tmp_path.glob("results/*/results.csv"))) == 2


def test_your_own_agent_from_the_working_folder(tmp_path):
    (tmp_path / "mumbler.py").write_text(
        "from cardcoop_agents import TextAgent\n"
        "def make(setup, seed): return TextAgent(lambda prompt: 'um', setup, seed)\n"
    )
    arguments = "--agent", "mumbler:make", "--variant", "base", "--games", 2, "--option", "max_steps=5", "--out", "run"
    assert "0.0 [0.0, 65.8] invalid replies: 20" in " ".join(
        cardcoop("benchmark", "splitting_stacks", *arguments).out.split()
    )
    (row,) = rows_of(tmp_path / "run/results.csv")
    assert (row["invalid_replies"], row["truncated"], row["wins"]) == ("20", "2", "0")


def test_an_agents_name_stays_text(tmp_path):
    name = "=<b>$x^$[red]"
    (tmp_path / name).symlink_to(policy_folder(cc.Setup("splitting_stacks")))
    assert name in cardcoop("benchmark", "splitting_stacks", "--games", 20, "--agent", name, "--out", "run").out
    assert rows_of(tmp_path / "run/results.csv")[0]["agent"] == f"'{name}"
    assert "<b>" not in (tmp_path / "run/report.html").read_text()
    assert as_csv([{"difference": -0.5}]) == "difference\n-0.5\n"


def test_lost_games_are_saved_on_request(tmp_path):
    cardcoop(*SMALL, "--variant", "base", "--save-losses", 2, "--out", "run")
    replays = [Replay.load(path) for path in sorted(tmp_path.glob("run/replays/*scripted*.json"))]
    outcomes = evaluate(cc.Setup("splitting_stacks"), "scripted", 300)
    assert sorted(replay.slot for replay in replays) == (~outcomes.won).nonzero()[0][:2].tolist()
    assert [replay.final_position().view(None)["outcome"] for replay in replays] == ["stuck"] * 2


def test_crossplay_plays_every_seating(tmp_path):
    printed = cardcoop(
        "crossplay", "splitting_stacks", "--agent", "random", "--agent", "scripted", "--games", 200, "--out", "run"
    ).out
    assert len({row["agent"] for row in rows_of(tmp_path / "run/results.csv")}) == 2**3
    pairs = {(row["first"], row["second"]): row for row in rows_of(tmp_path / "run/crossplay.csv")}
    assert [pairs[key]["seatings"] for key in sorted(pairs)] == ["1", "3", "3", "1"]
    rates = {key: float(row["win_rate"]) for key, row in pairs.items()}
    assert rates["random", "random"] < rates["scripted", "random"] < rates["scripted", "scripted"]
    assert rates["scripted", "scripted"] == evaluate(cc.Setup("splitting_stacks"), "scripted", 200).win_rate
    assert printed.index("self-play") < printed.index("cross-play")
    assert (tmp_path / "run/crossplay.png").read_bytes().startswith(b"\x89PNG")


def test_the_study_runs_its_parts(tmp_path):
    cells = PARTS["agents"](0, 1).cells
    assert len({(cell.setup.name, cell.agent) for cell in cells}) == 2 * 8
    trainings = PARTS["trained"](0, 0.5).trainings
    assert sum(len(training.changes) for training in trainings) == 19
    assert {training.seeds for training in trainings} == {(1, 2, 3)}
    cardcoop("study", "--out", "study", "--part", "open_hands", "--scale", 0.001)
    assert {row["variant"] for row in rows_of(tmp_path / "study/open_hands/summary.csv")} == {"open_hands=True"}


def test_list_shows_everything():
    printed = cardcoop("list").out
    for game in cc.games():
        assert all(name in printed for name in [game, *cc.spec(game).variants, *cc.spec(game).options])


def test_an_edited_agent_is_a_different_run_and_its_errors_are_placed(tmp_path):
    source = "import functools, cardcoop_agents\ndef reply(prompt): return {}\n"
    source += "make = functools.partial(cardcoop_agents.TextAgent, reply, retries=0)\n"
    command = *SMALL[:2], "--agent", "edited:make", "--games", 1, "--option", "max_steps=2", "--out", "run"
    (tmp_path / "edited.py").write_text(source.format("'draw'"))
    cardcoop(*command)
    (tmp_path / "edited.py").write_text(source.format("int('seven')"))
    importlib.reload(sys.modules["edited"])
    assert "different run" in refused(*command)
    assert "edited.py, line 2" in cardcoop(*command, "--overwrite", status=2).errors
