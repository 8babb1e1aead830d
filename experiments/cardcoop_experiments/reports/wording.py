"""Numbers as people read them."""

from collections.abc import Sequence

from cardcoop_experiments.store.records import Record

CELL = ("game", "players", "variant", "agent", "options")


def win_rate(row: Record) -> str:
    return f"{100 * row['win_rate']:.1f} [{100 * row['ci_low']:.1f}, {100 * row['ci_high']:.1f}]"


def share(row: Record) -> str:
    if row["share"] is None:
        return "too few deals"
    return f"{100 * row['share']:z.1f} [{100 * row['share_ci_low']:z.1f}, {100 * row['share_ci_high']:z.1f}]"


def score(row: Record, by_share: bool = False) -> str:
    """The win rate or the share, with any invalid replies beside it, since those games may hold random moves."""
    invalid = row.get("invalid_replies")
    return (share(row) if by_share else win_rate(row)) + (f" invalid replies: {invalid:,}" if invalid else "")


def difference(row: Record, scale: float = 100, digits: int = 1) -> str:
    value, low, high = (f"{scale * row[key]:+z.{digits}f}" for key in ("difference", "ci_low", "ci_high"))
    return f"{value} [{low}, {high}]"


def sure(row: Record) -> str:
    return f"{100 * row['sure_low']:+z.1f} to {100 * row['sure_high']:+z.1f}"


def gap(row: Record) -> str:
    named = {"difference": row["gap"], "ci_low": row["gap_ci_low"], "ci_high": row["gap_ci_high"]}
    return "" if row["gap"] is None else difference(named)


def extremes(row: Record) -> str:
    """In points or, if the answer rests on the measure, in its units."""
    scale, digits, unit = (1, 2, f" {row['measure']}") if row.get("measure") else (100, 1, "")
    return " to ".join(dict.fromkeys(f"{scale * row[key]:+z.{digits}f}" for key in ("least", "most"))) + unit


def measure(row: Record) -> str:
    if row["measure_mean"] is None:
        return ""
    return f"{row['measure_mean']:.2f} ±{row['measure_ci_high'] - row['measure_mean']:.2f}"


def endings(rows: Sequence[Record]) -> str:
    return ", ".join(f"{row['ending']} {row['share']:.1%}" for row in rows)


class ByCell:
    """Finds the rows of one table that belong to a row of another."""

    def __init__(self, rows: Sequence[Record]) -> None:
        self._rows: dict[tuple[object, ...], list[Record]] = {}
        for row in rows:
            self._rows.setdefault(tuple(row[key] for key in CELL), []).append(row)

    def __call__(self, row: Record) -> list[Record]:
        return self._rows.get(tuple(row[key] for key in CELL), [])
