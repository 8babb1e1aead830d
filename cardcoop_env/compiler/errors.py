"""Mistakes in compiled code, in a few lines that name the place."""

import linecache
import re
from difflib import get_close_matches
from pathlib import Path

from numba.core.errors import NumbaError

_PROJECT = Path(__file__).parents[1]


class RulesError(ValueError):
    """A game's or a team's code cannot be compiled, or has broken a rule that all games keep."""


class BoundsError(RulesError, IndexError):
    """Checked code has left an array, or the range of a field."""


def suggestion(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, 1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"


def explained(error: NumbaError) -> RulesError:
    """Numba reports a fault once for each call that led to it. This keeps the innermost."""
    report = re.sub(r"\x1b\[\d+m", "", str(error))
    places = re.findall(r'File "(.+)", line (\d+):', report)
    outside = [place for place in places if not Path(place[0]).resolve().is_relative_to(_PROJECT)]
    where = ""
    for file, line in (outside or places)[:1]:
        where = f" in {file}, line {line} (`{linecache.getline(file, int(line)).strip()}`)"
    return RulesError(f"cannot compile the code{where}: {_cause(report)}")


def _cause(report: str) -> str:
    if field := re.search(r"(?:Field|attribute) '(\w+)' (?:was not found in record|of type Record)(.*)", report):
        known = re.findall(r"'(\w+)'|(\w+)\[type=", field[2])
        return f"the record has no field {field[1]}; {suggestion(field[1], [''.join(names) for names in known])}"
    if function := re.search(r"Untyped global name '(\w+)'.*", report):
        advice = "mark it with @rule" if "function" in function[0] else "use numbers, tuples and NumPy arrays"
        return f"compiled code cannot use {function[1]}; {advice}"
    if "NRT required" in report:
        return "compiled rules cannot make lists, strings or arrays; local_ints gives scratch space"
    innermost = report.rpartition("Failed in nopython mode pipeline")[2].splitlines()
    lines = [line.strip() for line in innermost if line.strip() and "(step: " not in line]
    return re.sub(r"Record\(.*?;\d+;\w+\)", "record", " ".join(lines[:2]))[:300]
