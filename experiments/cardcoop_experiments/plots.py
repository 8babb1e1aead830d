"""Figures. They use no pyplot state and no screen."""

import io
from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cardcoop_env import Array
from cardcoop_experiments.store.records import MEASURE_COLUMNS, Record

LONGEST_NAME, MOST_BARS = 30, 30
MARKERS = "osD^vP"
EFFECT = "points of win rate"
WIN_RATE = "win rate, % (95% interval)"


def literal(text: str) -> str:
    """Keeps Matplotlib from reading a user's name as mathematics."""
    return text.replace("$", r"\$")


def _shortened(name: str) -> str:
    """Keeps the end of a long name, since that is where paths differ."""
    return literal(name if len(name) <= LONGEST_NAME else f"…{name[1 - LONGEST_NAME :]}")


def as_png(figure: Figure) -> bytes:
    """A figure as the bytes of a PNG file."""
    stored = io.BytesIO()
    figure.savefig(stored, format="png", dpi=100, metadata={"Software": None})
    return stored.getvalue()


def differences(verdicts: Sequence[Record]) -> Figure:
    """Each variant's difference from its base game, with its interval. Each agent has a mark for each condition."""
    several_counts = len({(row["game"], row["players"]) for row in verdicts}) > len({row["game"] for row in verdicts})

    def title(row: Record) -> str:
        players = f" ({row['players']})" if several_counts else ""
        return f"{row['game']}{players}: {literal(row['variant'])}" + (f" [{row['label']}]" if row["label"] else "")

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
        spread = np.array([centre - low, high - centre]).clip(0)
        handles.append(bars := axes.errorbar(centre, heights, xerr=spread, fmt=marker, markersize=5, elinewidth=1))
        saturated = np.array([row["verdict"] == "saturated" for row in rows])
        hollow = {"markerfacecolor": "white", "color": bars[0].get_color(), "markersize": 5, "zorder": 3}
        axes.plot(centre[saturated], np.array(heights)[saturated], marker, **hollow)
    for band in range(0, len(titles), 2):
        axes.axhspan(band - 0.5, band + 0.5, color="0.94", zorder=0)
    axes.axvline(0, color="0.2", linewidth=0.8)
    axes.grid(axis="x", alpha=0.3)
    axes.set_yticks(range(len(titles)), titles)
    axes.set_ylim(len(titles) - 0.5, -0.5)
    axes.set_xlabel("harder  ←  win rate minus the base game's, in points (95% interval)  →  easier")
    figure.legend(handles, [literal(agent) for agent in agents], loc="outside upper center", ncols=min(len(agents), 4))
    return figure


def effects(panels: Mapping[str, Mapping[str, Sequence[Record]]]) -> Figure:
    """One variant's difference from its base game against each row's `x`, in a panel for each thing varied."""
    figure = Figure((4.4 * len(panels) + 0.6, 2.5))
    figure.subplots_adjust(left=0.75 / figure.get_figwidth(), right=0.99, bottom=0.19, top=0.96, wspace=0.05)
    for axes, (axis, lines) in zip(
        figure.subplots(1, len(panels), sharey=True, squeeze=False)[0], panels.items(), strict=True
    ):
        for name, rows in lines.items():
            x = np.array([row["x"] for row in rows])
            centre, low, high = 100 * np.array(
                [[row[key] for row in rows] for key in ("difference", "ci_low", "ci_high")]
            )
            saturated = np.array([row["verdict"] == "saturated" for row in rows])
            spread = np.array([centre - low, high - centre]).clip(0)[:, ~saturated]
            axes.errorbar(x[~saturated], centre[~saturated], spread, fmt="o-", markersize=4, label=literal(name))
            if saturated.any():
                in_legend = "saturated" in axes.get_legend_handles_labels()[1]
                axes.plot(x[saturated], centre[saturated], "x", color="0.45", label="" if in_legend else "saturated")
        axes.axhline(0, color="0.2", linewidth=0.8)
        axes.set_xlabel(axis)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=axis != "skill", steps=[1, 2, 5, 10]))
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize="small")
    bottom, top = figure.axes[0].get_ylim()
    figure.axes[0].set(ylabel=EFFECT, ylim=(min(bottom, -4), max(top, 4)))  # noise must not look large
    return figure


def ranking(rows: Sequence[Record], title: str) -> Figure:
    """Variants from easiest to hardest, over a chart of the parts that each is made of."""
    rows = sorted(rows, key=lambda row: -row["difference"])
    made_of = [row["variant"].split("+") for row in rows]
    places = {
        part: [place for place, parts in enumerate(made_of, 1) if part in parts] for parts in made_of for part in parts
    }
    parts = sorted(places, key=lambda part: np.mean(places[part]))[:24]
    figure = Figure((10.5, 3.6 + 0.22 * len(parts)), layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=[3, 0.22 * len(parts)])
    above.bar(range(1, len(rows) + 1), [100 * row["difference"] for row in rows], width=1 if len(rows) > 60 else 0.8)
    above.axhline(0, color="0.2", linewidth=0.8)
    above.set(ylabel=f"{EFFECT}, mean of the conditions", title=title)
    chart = [[part in made for made in made_of] for part in parts]
    extent = (0.5, len(rows) + 0.5, len(parts) - 0.5, -0.5)
    below.imshow(chart, cmap="Greys", vmin=-0.1, vmax=1.3, aspect="auto", interpolation="nearest", extent=extent)
    below.hlines(np.arange(len(parts)) + 0.5, *extent[:2], color="white", linewidth=2)
    below.set_yticks(range(len(parts)), [_shortened(part) for part in parts])
    below.xaxis.set_major_locator(MaxNLocator(integer=True))
    below.set_xlabel("rank, from easiest to hardest; a dark mark says that the combination has that variant")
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
    names = [_shortened(agent) for agent in agents]
    axes.set_xticks(range(len(agents)), names, rotation=20, ha="right")
    axes.set_yticks(range(len(agents)), names)
    axes.set(xlabel="the other agent", ylabel="the agent in seat 0")
    axes.set_title(f"{pairs[0]['game']}, {pairs[0]['players']} players (self-play outlined)")
    return figure


def curves(lines: Mapping[str, Sequence[Record]], along: str, x_label: str, title: str) -> Figure:
    """Win rates against one column, each line with its interval."""
    figure = Figure((8.5, 4.8), layout="constrained")
    axes = figure.subplots()
    _draw_curves(axes, lines, along)
    axes.set(xlabel=x_label, ylabel=WIN_RATE, title=title)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside right upper")
    return figure


def learning_curves(lines: Mapping[str, Sequence[Record]], measure: str, title: str, height: float = 4.2) -> Figure:
    """Win rates and the game's measure against training steps, each with its interval."""
    figure = Figure((10.5, height), layout="constrained")
    rates, measures = figure.subplots(1, 2, sharex=True)
    _draw_curves(rates, lines, "steps")
    rates.set(xlabel="training steps", ylabel=WIN_RATE)
    for points in lines.values():
        measured = [point for point in points if point.get("measure_mean") is not None]
        steps, mean, low, high = ([point[key] for point in measured] for key in ("steps", *MEASURE_COLUMNS))
        (line,) = measures.plot(steps, mean, marker=".")
        measures.fill_between(steps, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    measures.set(xlabel="training steps", ylabel=f"mean of {literal(measure)}")
    measures.grid(alpha=0.3)
    if len(lines) > 1:
        rates.legend()
    figure.suptitle(literal(title))
    return figure


def histograms(samples: Sequence[tuple[str, str, Array]]) -> Figure:
    """A panel for each sample, which comes with its title and the name of its quantity."""
    columns = min(len(samples), 4)
    rows = ceil(len(samples) / columns)
    figure = Figure((2.7 * columns, 1.7 * rows))
    figure.subplots_adjust(0.02, 0.3 / rows, 0.98, 1 - 0.16 / rows, wspace=0.15, hspace=0.9)
    for place, (title, quantity, values) in enumerate(samples, 1):
        axes, least, span = figure.add_subplot(rows, columns, place), values.min(), np.ptp(values)
        width = ceil((span + 1) / MOST_BARS)  # whole numbers get bars of whole widths, or some would hold fewer
        edges = np.arange(least - 0.5, least + span + width, width) if (values % 1 == 0).all() else MOST_BARS
        axes.stairs(*np.histogram(values, edges), fill=True)
        axes.set_title(literal(title), fontsize="medium")
        axes.set(xlabel=literal(quantity), yticks=[])
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=bool(span >= 1)))
        axes.spines[["left", "top", "right"]].set_visible(False)
    return figure


def races(points: Sequence[Record]) -> Figure:
    """Each network's win rate against its CPU time, with a panel for each game."""
    games, networks = (list(dict.fromkeys(point[key] for point in points)) for key in ("game", "network"))
    columns = min(len(games), 3)
    rows = ceil(len(games) / columns)
    figure = Figure((1 + 3 * columns, 0.8 + 2.4 * rows), layout="constrained")
    for place, game in enumerate(games, 1):
        axes, own = figure.add_subplot(rows, columns, place), [point for point in points if point["game"] == game]
        lines = {network: [point for point in own if point["network"] == network] for network in networks}
        _draw_curves(axes, lines, "cpu_seconds")
        axes.set(xscale="log", xlabel="CPU-seconds", title=literal(game))
        axes.xaxis.set_major_formatter("{x:g}")
    figure.supylabel(WIN_RATE, fontsize="medium")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(networks))
    return figure


def _draw_curves(axes: Axes, lines: Mapping[str, Sequence[Record]], along: str) -> None:
    for name, rows in lines.items():
        x, rate, low, high = np.array([[row[key] for row in rows] for key in (along, "win_rate", "ci_low", "ci_high")])
        (line,) = axes.plot(x, 100 * rate, marker=".", label=literal(name) or "win rate")
        axes.fill_between(x, 100 * low, 100 * high, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.set_ylim(-2, 102)
    axes.grid(alpha=0.3)
