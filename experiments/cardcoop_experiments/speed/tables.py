"""The tables of a speed record, which the terminal and the manual both show."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean
from typing import NamedTuple

from cardcoop_experiments.speed.games import BATCH, THREADED_BATCH
from cardcoop_experiments.speed.peers import HANABI, OH_HELL
from cardcoop_experiments.store.records import Record

PEERS = {
    "oh_hell": f"OpenSpiel {OH_HELL}, steps from Python",
    "oh_hell_resample": "The same, samples by resample_from_infostate",
    "oh_hell_mcts": "The same, decisions in MCTSBot's rollouts",
    "oh_hell_bots": "The same, decisions in evaluate_bots",
    "hanabi": f"OpenSpiel {HANABI}, steps from Python",
    "hanabi_bots": "The same, decisions in evaluate_bots",
    "hanabi_v5": "PettingZoo hanabi_v5, steps of the AEC loop",
}
ROLLOUT_PEERS = {
    "concensus": ("oh_hell_mcts", "Oh Hell in MCTSBot"),
    "hanabi": ("hanabi_bots", "Hanabi in evaluate_bots"),
}


class Table(NamedTuple):
    """A header may have a line break, for the terminal."""

    title: str
    headers: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


def short(rate: float) -> str:
    """A rate such as 15.7M or 336k."""
    number, unit = (rate / 1e6, "M") if rate >= 1e6 else (rate / 1e3, "k")
    return f"{number:.{0 if number >= 100 else 1}f}{unit}"


def against(record: Record, rate: float, peer: str) -> str:
    if peer not in record["peers"]:
        return "-"
    ratio = rate / record["peers"][peer]
    return f"{ratio:.{0 if ratio >= 20 else 1}f}x"


def mean_rate(record: Record) -> float | None:
    """The batch's geometric mean over the built-in games that can be won."""
    rates = [game["batch"] for game in record["games"].values() if game["in_mean"]]
    return geometric_mean(rates) if rates else None


def peers(record: Record) -> Table:
    rows = [(PEERS[peer], short(rate)) for peer, rate in record["peers"].items()]
    return Table("Peers", ("Peer", "Per CPU-second"), rows)


def steps(record: Record) -> Table:
    def row(name: str, rates: Record) -> tuple[str, ...]:
        batch, aec = rates["batch"], rates["aec"]
        return (
            name,
            *(short(batch), against(record, batch, "oh_hell"), short(rates["fill"])),
            *(short(aec), against(record, aec, "hanabi_v5")),
            *(f"{batch / rates['scripted']:.1f}x", f"{batch / rates['with_state']:.1f}x"),
        )

    headers = (
        *("Game", "Batch", "Against\nOh Hell", "Fill\nlimit"),
        *("AEC\nloop", "Against\nhanabi_v5", "Scripted\ncost", "State\ncost"),
    )
    title = f"Steps per CPU-second; the batch is {BATCH:,} games on one thread"
    return Table(title, headers, [row(name, rates) for name, rates in record["games"].items()])


def resampling(record: Record) -> Table:
    rows = [
        (name, short(rates["resample"]), against(record, rates["resample"], "oh_hell_resample"))
        for name, rates in record["games"].items()
    ]
    return Table("Resampling in mid-game", ("Game", "Samples per CPU-second", "Against Oh Hell"), rows)


def rollouts(record: Record) -> Table:
    rows = []
    for name, (peer, words) in ROLLOUT_PEERS.items():
        if name in record["games"]:
            rate = record["games"][name]["rollouts"]
            rows.append((name, short(rate), words, against(record, rate, peer)))
    return Table("Random rollouts", ("Game", "Decisions per CPU-second", "OpenSpiel's C++", "Against it"), rows)


def checks(record: Record) -> Table:
    def row(name: str, checked: float, unchecked: float) -> tuple[str, ...]:
        ratios = (against(record, rate, "hanabi") if name == "hanabi" else "-" for rate in (checked, unchecked))
        return name, short(checked), short(unchecked), f"{unchecked / checked:.2f}x", *ratios

    headers = (
        *("Game", "With\nchecks", "Without", "Cost of\nthe checks"),
        *("Against OpenSpiel's,\nwith checks", "Against it,\nwithout"),
    )
    rows = [
        row(name, rates["batch"], rates["unchecked"]) for name, rates in record["games"].items() if "unchecked" in rates
    ]
    return Table("The batch's steps per CPU-second, with checks and without", headers, rows)


def wall_clock(record: Record) -> Table:
    headers = (
        "Game",
        f"Two threads against one,\n{THREADED_BATCH:,} games",
        "First step,\ncold",
        "First step,\nfrom the cache",
    )
    rows = [
        (name, f"{one['two_thread_gain']:.2f}x", f"{one['cold_seconds']:.1f} s", f"{one['warm_seconds']:.2f} s")
        for name, one in record["wall_clock"].items()
    ]
    return Table("By the wall clock", headers, rows)


def scaling(record: Record) -> Table:
    headers = "Games", "Batch,\nns a step", "Batch,\nbytes a game", "Peak memory of\nevaluating them"
    rows = [
        (
            f"{one['games']:,}",
            f"{one['step_ns']:.0f}",
            f"{one['game_bytes']:,.0f}",
            f"{one['evaluation_bytes'] / 1e6:.0f} MB",
        )
        for one in record["scaling"]["sizes"]
    ]
    return Table(f"Scaling of {record['scaling']['game']}", headers, rows)


def all_of(record: Record) -> Iterator[Table]:
    """Every table that has rows."""
    makers = [peers, steps, resampling, rollouts, checks, *([wall_clock, scaling] if "scaling" in record else [])]
    return (table for make in makers if (table := make(record)).rows)
