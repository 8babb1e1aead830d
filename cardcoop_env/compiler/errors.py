"""Mistakes in compiled code, in a few lines that name the place."""

import linecache
import re
from difflib import get_close_matches
from pathlib import Path
from traceback import walk_tb
from types import FunctionType

from numba.core.types import Record

_PROJECT = Path(__file__).parents[1]


class RulesError(ValueError):
    """A game's or a team's code cannot be compiled, or has broken a rule that all games keep."""


class BoundsError(RulesError, IndexError):
    """Checked code has left an array, or the range of a field."""


failures: list[RulesError] = []  # of the compilation in progress, which holds Numba's lock


def suggestion(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, 1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"


def note_failure(function: FunctionType, error: Exception) -> None:
    """Numba reports a fault once for each call that led to it, and often loses its place. The first is the real one."""
    if not Path(function.__code__.co_filename).is_relative_to(_PROJECT) and not failures:
        failures.append(explained(function, error))


def explained(function: FunctionType, error: Exception) -> RulesError:
    report, file = re.sub(r"\x1b\[\d+m", "", str(error)), function.__code__.co_filename
    holders = [frame.f_locals.get("self") for frame, _ in walk_tb(error.__traceback__)]
    places = [(holder.loc.filename, holder.loc.line) for holder in reversed(holders) if hasattr(holder, "loc")]
    places += re.findall(r'File "(.+)", line (\d+):', report)
    lines = [int(line) for name, line in places if Path(name).resolve() == Path(file).resolve()]
    line = f", line {lines[0]}: `{linecache.getline(file, lines[0]).strip()}`" if lines else ""
    if isinstance(error, KeyError) and isinstance(record := holders[-1], Record):
        report = f"the record has no field {error.args[0]}; {suggestion(error.args[0], [*record.fields])}"
    return RulesError(f"cannot compile {function.__name__} ({file}{line}): {_cause(report)}")


def _cause(report: str) -> str:
    if function := re.search(r"Untyped global name '(\w+)'.*", report):
        advice = "mark it with @rule" if "function" in function[0] else "use numbers, tuples and NumPy arrays"
        return f"compiled code cannot use {function[1]}; {advice}"
    if "NRT required" in report:
        return "compiled rules cannot make lists, strings or arrays; local_ints gives scratch space"
    if call := re.search(r"No implementation of function .*\s+>>> (.*)", report):
        return "these arguments do not fit: " + re.sub(r"Record\(.*?;\d+;\w+\)", "record", call[1])[:200]
    innermost = report.rpartition("Failed in nopython mode pipeline")[2].splitlines()
    lines = [line.strip() for line in innermost if line.strip() and not re.search(r"\(step: |^During: |^File ", line)]
    return re.sub(r"Record\(.*?;\d+;\w+\)", "record", " ".join(lines[:1]))[:300]
