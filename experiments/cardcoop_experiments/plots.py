"""Figures. They use no pyplot state and no screen."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cardcoop_experiments.difficulty.tables import Record

MARKERS = "osD^vP"


def literal(text: str) -> str:
    """Keeps Matplotlib from reading a user's name as mathematics."""
    return text.replace("$", r"\$")


def as_png(figure: Figure) -> bytes:
    stored = io.BytesIO()
    figure.savefig(stored, format="png", dpi=100, metadata={"Software": None})
    return stored.getvalue()


def differences(verdicts: Sequence[Record]) -> Figure:
    """Each variant's difference from its base game, with its interval, for each agent."""
    several_counts = len({(row["game"], row["players"]) for row in verdicts}) > len({row["game"] for row in verdicts})

    def title(row: Record) -> str:
        players = f" ({row['players']})" if several_counts else ""
        return f"{row['game']}{players}: {row['variant']}" + (f" [{row['label']}]" if row["label"] else "")

    titles = list(dict.fromkeys(map(title, verdicts)))
    agents = list(dict.fromkeys(row["agent"] for row in verdicts))
    figure = Figure((9.5, 1.4 + len(titles) * (0.2 + 0.07 * len(agents))), layout="constrained")
    axes = figure.subplots()
    handles: list[Any] = []
    for index, agent in enumerate(agents):
        rows = [row for row in verdicts if row["agent"] == agent]
        centre, low, high = 100 * np.array([[row[key] for row in rows] for key in ("difference", "ci_low", "ci_high")])
        heights = [titles.index(title(row)) + 0.8 * ((index + 0.5) / len(agents) - 0.5) for row in rows]
        marker = MARKERS[index % len(MARKERS)]
        handles.append(axes.errorbar(centre, heights, xerr=[centre - low, high - centre], fmt=marker, markersize=4))
    for band in range(0, len(titles), 2):
        axes.axhspan(band - 0.5, band + 0.5, color="0.94", zorder=0)
    axes.axvline(0, color="0.2", linewidth=0.8)
    axes.set_yticks(range(len(titles)), titles)
    axes.set_ylim(len(titles) - 0.5, -0.5)
    axes.set_xlabel("harder  ←  win rate minus the base game's, in points (95% interval)  →  easier")
    figure.legend(handles, [literal(agent) for agent in agents], loc="outside upper center", ncols=min(len(agents), 4))
    return figure


def heat_map(pairs: Sequence[Record]) -> Figure:
    """Win rates of pairings, with self-play outlined."""
    agents = list(dict.fromkeys(row["first"] for row in pairs))
    figure = Figure((3.2 + 1.35 * len(agents), 1.8 + 1.0 * len(agents)), layout="constrained")
    axes = figure.subplots()
    rates = np.zeros((len(agents), len(agents)))
    for row in pairs:
        y, x = agents.index(row["first"]), agents.index(row["second"])
        rates[y, x] = 100 * row["win_rate"]
        text = f"{row['win_rate']:.1%}\n{100 * row['ci_low']:.1f} to {100 * row['ci_high']:.1f}"
        outline = {"fill": False, "edgecolor": "red", "linewidth": 2} if x == y else None
        axes.text(x, y, text, ha="center", va="center", color="black" if rates[y, x] > 55 else "white", bbox=outline)
    figure.colorbar(axes.imshow(rates, vmin=0, vmax=100, aspect="auto"), label="win rate, %")
    names = [literal(agent[-28:]) for agent in agents]
    axes.set_xticks(range(len(agents)), names, rotation=20, ha="right")
    axes.set_yticks(range(len(agents)), names)
    axes.set(xlabel="the other agent", ylabel="the agent in seat 0")
    axes.set_title(f"{pairs[0]['game']}, {pairs[0]['players']} players (self-play outlined)")
    return figure


def curves(lines: Mapping[str, Sequence[Record]], along: str, x_label: str, title: str) -> Figure:
    """Win rates against one column, each line with its interval."""
    figure = Figure((8.5, 4.8), layout="constrained")
    axes = figure.subplots()
    for name, rows in lines.items():
        x, rate, low, high = np.array([[row[key] for row in rows] for key in (along, "win_rate", "ci_low", "ci_high")])
        (line,) = axes.plot(x, 100 * rate, marker=".", label=name)
        axes.fill_between(x, 100 * low, 100 * high, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.set(xlabel=x_label, ylabel="win rate, % (95% interval)", ylim=(-2, 102), title=title)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    return figure
