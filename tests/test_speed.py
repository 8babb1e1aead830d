"""`cardcoop speed`, and the figures that the docs take from its published run. `pytest --rewrite` refreshes those."""

import json
from pathlib import Path

import pytest

from cardcoop_experiments.speed import peers, tables
from cardcoop_experiments.speed.run import FORMAT
from tests.commands import cardcoop, refused
from tests.tables import paragraph, table, with_generated

ROOT = Path(__file__).parents[1]
RUN = json.loads((ROOT / "experiments/results/speed/speed.json").read_text("utf-8"))


def against(game, figure, peer):
    return tables.against(RUN, RUN["games"][game][figure], peer)


def span(figure, peer):
    """From the slowest game's ratio to the fastest's."""
    rates = [game[figure] for game in RUN["games"].values()]
    return " to ".join(tables.against(RUN, rate, peer) for rate in (min(rates), max(rates)))


def headline():
    mean = tables.mean_rate(RUN)
    return paragraph(
        f"- **Speed.** A batch makes {tables.short(mean)} steps a second on one core (the games' geometric mean), "
        f"{tables.against(RUN, mean, 'oh_hell')} the rate of OpenSpiel's Oh Hell stepped from Python. Against "
        f"OpenSpiel's C++, random rollouts are {against('concensus', 'rollouts', 'oh_hell_mcts')} as fast in Concensus "
        f"as in Oh Hell, and {against('hanabi', 'rollouts', 'hanabi_bots')} as fast in Hanabi, where OpenSpiel has "
        f"only a slower loop. Resampling hidden cards is {span('resample', 'oh_hell_resample')} as fast as Oh Hell's, "
        f"and the PettingZoo loop {span('aec', 'hanabi_v5')} as fast as `hanabi_v5`. "
        "See [the figures](docs/speed.md).",
        indent="  ",
    )


def command():
    return f"```sh\npip install '.[peers,train]' ./examples/hanabi\n{RUN['command']}\n```"


def versions():
    words = (
        "It ran under {system} with Python {python}, Numba {numba}, OpenSpiel {open_spiel} and PettingZoo {pettingzoo}."
    )
    return paragraph(words.format(**RUN["machine"], **RUN["versions"]))


def mean():
    rate, games = tables.mean_rate(RUN), sum(game["in_mean"] for game in RUN["games"].values())
    return paragraph(
        f"The geometric mean of the {games} built-in games that can be won is {tables.short(rate)} steps a second, "
        f"{tables.against(RUN, rate, 'oh_hell')} the rate of OpenSpiel's Oh Hell."
    )


def vec_env():
    return paragraph(
        f"Our Stable-Baselines3 `VecEnv` adds {RUN['scaling']['vec_env_overhead']:.1%} to the time that MaskablePPO "
        "takes on an environment that does nothing."
    )


def markdown(make):
    _, headers, rows = make(RUN)
    rows = [[f"`{first}`" if first in RUN["games"] else first, *rest] for first, *rest in rows]
    return table([header.replace("\n", " ") for header in headers], rows)


def speed_page():
    makers = (
        tables.peers,
        tables.steps,
        tables.resampling,
        tables.rollouts,
        tables.checks,
        tables.wall_clock,
        tables.scaling,
    )
    sentences = {part.__name__: part() for part in (command, versions, mean, vec_env)}
    return sentences | {make.__name__: markdown(make) for make in makers}


@pytest.mark.parametrize(
    ("page", "parts"), [("README.md", lambda: {"speed": headline()}), ("docs/speed.md", speed_page)]
)
def test_the_page_says_what_the_published_run_does(page, parts, rewrite):
    assert (RUN["format"], RUN["scaling"]["game"]) == (FORMAT, "splitting_stacks")
    current = with_generated((ROOT / page).read_text("utf-8"), parts())
    if rewrite:
        (ROOT / page).write_text(current, "utf-8")
    assert (ROOT / page).read_text("utf-8") == current


@pytest.mark.xdist_group("concensus")
def test_speed_prints_what_it_saves_and_replaces_no_file(scratch):
    arguments = "speed", "concensus", "--seconds", 0.01, "--out", "speed.json"
    printed, saved = cardcoop(*arguments).out, (scratch / "speed.json").read_text("utf-8")
    record = json.loads(saved)
    assert record["format"] == FORMAT and record["command"].startswith("cardcoop")
    assert record["peers"].keys() == {"oh_hell", "oh_hell_resample", "oh_hell_mcts", "oh_hell_bots", "hanabi_v5"}
    own = [record["games"]["concensus"][figure] for figure in ("batch", "aec", "resample", "rollouts")]
    assert all(tables.short(rate) in printed for rate in [*own, *record["peers"].values()])
    assert "--overwrite" in refused(*arguments)
    assert (scratch / "speed.json").read_text("utf-8") == saved


def test_a_rollout_of_oh_hell_counts_four_bids_and_forty_cards():
    assert peers.mean_decisions(peers.dealt_states(peers.OH_HELL)[:2]) == 4 + 40


def test_without_peers_the_tables_have_no_ratios():
    alone = RUN | {"peers": {}}
    assert "Peers" not in [one.title for one in tables.all_of(alone)]
    assert {row[-1] for make in (tables.resampling, tables.rollouts, tables.checks) for row in make(alone).rows} == {
        "-"
    }
