"""Turns Numba's long error reports into one line that names the function, the source line and the cause."""

import linecache
import re
from difflib import get_close_matches
from pathlib import Path
from traceback import walk_tb
from types import FunctionType

from numba.core.types import Record

from cardcoop_env.compiler.advice import advice_for

_PROJECT = Path(__file__).parents[1]


class RulesError(ValueError):
    """A game's or a team's code has a fault: it cannot be compiled, or it failed a check while it ran.

    The message says what is wrong and, where that is known, on which line.
    """


class BoundsError(RulesError, IndexError):
    """An index, a shift or a stored value was out of range in a game that is compiled with checks."""


# The first failure of the compilation in progress. Numba's compiler lock guards it.
failures: list[RulesError] = []


def suggestion(name: str, known: list[str]) -> str:
    """The end of a message about a misspelt name."""
    close = get_close_matches(name, known, 1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"


def record_failure(function: FunctionType, error: Exception) -> None:
    """Keeps the first failure in a user's code. Numba repeats it for each caller, and often loses its line."""
    if not Path(function.__code__.co_filename).is_relative_to(_PROJECT) and not failures:
        failures.append(explain(function, error))


def explain(function: FunctionType, error: Exception) -> RulesError:
    """The error to show when Numba could not compile the function."""
    report, file = re.sub(r"\x1b\[\d+m", "", str(error)), function.__code__.co_filename
    # Some errors carry no line, but the objects of Numba that raised them know theirs as `loc`.
    owners = [frame.f_locals.get("self") for frame, _ in walk_tb(error.__traceback__)]
    located = (owner.loc for owner in reversed(owners) if "loc" in getattr(owner, "__dict__", ()))
    places = [(loc.filename, loc.line) for loc in located]
    places += re.findall(r'File "(.+)", line (\d+):', report)
    lines = [int(line) for name, line in places if Path(name).resolve() == Path(file).resolve()]
    source = linecache.getline(file, lines[0]).strip() if lines else ""
    line = f", line {lines[0]}: `{source}`" if lines else ""
    if isinstance(error, KeyError) and isinstance(record := owners[-1], Record):
        report = no_such_field(error.args[0], [*record.fields])
    cause = advice_for(source, report) or _cause(report)
    return RulesError(f"cannot compile {function.__name__} ({file}{line}): {cause}")


def no_such_field(name: str, known: list[str]) -> str:
    return f"the record has no field {name}; {suggestion(name, [field for field in known if field[0] != '_'])}"


def _cause(report: str) -> str:
    if function := re.search(r"Untyped global name '(\w+)'.*", report):
        is_own = "function" in function[0] and "builtin" not in function[0]
        advice = "mark it with @rule" if is_own else "use numbers, tuples and NumPy arrays"
        return f"compiled code cannot use {function[1]}; {advice}"
    if misfit := re.search(
        r"(missing a required|unexpected keyword) argument:? '\w+'|too many pos\w+ arguments", report
    ):
        return f"a call has the wrong arguments: {misfit[0]}"
    if call := re.search(r"No implementation of function .*\s+>>> (.*)", report):
        return "these arguments do not fit: " + re.sub(r"Record\(.*?;\d+;\w+\)", "record", call[1])[:200]
    innermost = report.rpartition("Failed in nopython mode pipeline")[2].splitlines()
    lines = [line.strip() for line in innermost if line.strip() and not re.search(r"\(step: |^During: |^File ", line)]
    return re.sub(r"Record\(.*?;\d+;\w+\)", "record", " ".join(lines[:1]))[:300]
