"""The checks that a spec must pass when it is made. Each check yields a sentence for each mistake that it finds.

Without them, a mistake would give wrong results silently, or a crash far from its cause.
"""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, get_type_hints

import numpy as np

from cardcoop_env.arguments import is_whole
from cardcoop_env.compiler.advice import RANDOM
from cardcoop_env.compiler.comprehensions import syntax_of
from cardcoop_env.compiler.errors import suggestion
from cardcoop_env.compiler.fingerprints import CallGraph
from cardcoop_env.compiler.jit import is_rule
from cardcoop_env.compiler.records import annotations_of, packed_dtype
from cardcoop_env.declare.chance import foreign_chance
from cardcoop_env.declare.compiled_parts import no_judge, unwritten
from cardcoop_env.declare.fields import OPEN_HANDS, Layout
from cardcoop_env.declare.game import MAX_MOVES, Game
from cardcoop_env.declare.moves import Move, normalized
from cardcoop_env.declare.options import Option
from cardcoop_env.declare.places.kinds import Declared, Secret, declared_in
from cardcoop_env.declare.symmetries import SymmetryGroup

MAX_PLAYERS = 32
# `make`, the batch and the adapters take a game's options beside their own keywords, so no option may have such a name.
RESERVED = {"game", "num_players", "variants", "max_steps"}
RESERVED |= {"render_mode", "reward", "relabel", "scale", "encode", "mask_in_info"}
RESERVED |= {"num_envs", "seed", "threads", "copy", "seat", "partners"}
RESERVED |= {"autoreset_mode", "max_episode_steps", "disable_env_checker"}


@contextmanager
def naming_faults(spec: Any) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:  # a field that does not say how it is stored raises the first
        raise ValueError(f"the spec of {spec.name}: {error}") from None


def _run(spec: Any, *checks: Callable[[Any], Iterator[str]]) -> None:
    for check in checks:
        for problem in check(spec):
            raise ValueError(problem)


def check_written(spec: Any) -> None:
    """Checks what the author wrote, before anything is derived from it."""
    _run(spec, _basics, _code, _silent_mistakes, _moves)


def check_spec(spec: Any) -> None:
    _run(spec, _observation, _options, _score, _tasks, _variants, _symmetries)


def _is_name(name: object) -> bool:
    return isinstance(name, str) and re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) is not None


def _basics(spec: Any) -> Iterator[str]:
    if not _is_name(spec.name) or re.search(r"_v\d+$", spec.name):
        yield "its name must be letters, digits and underscores, starting with a letter, and with no version"
    if spec.kind not in ("cooperative", "competitive", "story"):
        yield f"kind must be cooperative, competitive or story, not {spec.kind!r}"
    counts = spec.players
    if not (isinstance(counts, tuple) and counts and all(is_whole(n) and 1 <= n <= MAX_PLAYERS for n in counts)):
        yield f"players must be a tuple of counts from 1 to {MAX_PLAYERS}, such as (2, 3), not {counts!r}"
    if spec.default_players and spec.default_players not in counts:
        yield f"default_players={spec.default_players} is not among players={counts}"
    for name, least in ("version", 0), ("max_steps", 1):
        if not is_whole(getattr(spec, name)) or getattr(spec, name) < least:
            yield f"{name} must be a whole number of {least} or more, not {getattr(spec, name)!r}"
    if not spec.outcomes or not all(is_whole(code) and 1 <= code <= 127 for code in spec.outcomes):
        yield f"outcomes must name each ending by a number from 1 to 127, not {spec.outcomes!r}"
    if spec.stuck and spec.stuck not in spec.outcomes:
        yield f"stuck must be one of the outcomes' numbers, not {spec.stuck!r}"


def rules_of(spec: Any) -> dict[str, Any]:
    """All of a spec's compiled functions, by their roles."""
    return {**vars(spec.rules), "measure": spec.measure.of, **({"locate": spec.places.locate} if spec.places else {})}


def _code(spec: Any) -> Iterator[str]:
    if not (isinstance(spec.state, type) and issubclass(spec.state, Game)):
        yield "state must be a subclass of Game"
    for name in {*vars(spec.state).get("__annotations__", ()), *declared_in(spec.state)} & set(annotations_of(Game)):
        yield f"every record has a field {name} already; choose another name"
    for name, hint in get_type_hints(spec.state).items():
        if isinstance(hint, Declared) or (isinstance(hint, type) and issubclass(hint, Declared)):
            yield f"a place or a counter is a value, not a type; write `{name} = ...(...)`, as in `deck = FaceDown()`"
    for name in annotations_of(spec.state):
        if hasattr(spec.state, name):
            yield f"the field {name} has a value in the class, which is never used; a deal starts from zeros"
    for role, function in (rules_of(spec) | ({"score": spec.score.of} if spec.score else {})).items():
        if not is_rule(function):
            yield f"its {role}, {getattr(function, '__name__', function)}, must be marked with @rule"
    if not declared_in(spec.state):
        if unwritten in (spec.rules.observe, spec.rules.resample) or spec.observation is object:
            yield "its state declares no places, so it needs an observation, `observe` and `resample` of its own"
        if spec.rules.judge is not no_judge:
            yield "only a game of places can have a `judge`; end this one in `step`"
        return
    if spec.observation is not object and spec.rules.observe is unwritten:
        yield "it has an observation of its own, so it needs an `observe` to fill that"
    for name, option in spec.options.items():
        if option.secret and spec.rules.resample is unwritten and not isinstance(getattr(spec.state, name, 0), Secret):
            yield f"the option {name} is secret, so declare `{name} = Secret(low, high)`; samples would keep its value"


def _silent_mistakes(spec: Any) -> Iterator[str]:
    """Ordinary Python that compiles in a game of places, and then does not do what it seems to."""
    rules = rules_of(spec).values() if declared_in(spec.state) else ()
    for use in foreign_chance(rules):
        yield f"{use}, and {RANDOM}"
    for function in CallGraph(rules).functions:
        tree = None if function.__module__.startswith("cardcoop_env.") else syntax_of(function)
        for node in ast.walk(tree) if tree else ():
            if isinstance(node, ast.Compare) and isinstance(last := node.comparators[-1], ast.Constant):
                is_field = isinstance(node.left, ast.Attribute | ast.Subscript)
                if is_field and (last.value is None or isinstance(last.value, str)):
                    yield (
                        f"`{ast.unparse(node)}` in {function.__name__}, line {node.lineno}, compares a number with "
                        "something else; cards and names are numbers in rules, and nothing is `NONE`"
                    )


def _tasks(spec: Any) -> Iterator[str]:
    for task, presets in spec.tasks.items():
        if not (isinstance(task, str) and task.isidentifier()) or re.fullmatch(r"v\d+", task):
            yield f"its task {task!r} must be named by letters, digits and underscores, and not like a version"
        for name, value in presets.items():
            if name not in spec.options:
                yield f"its task {task} sets the unknown option {name}; {suggestion(name, list(spec.options))}"
            else:
                spec.options[name].checked(name, value)


def _score(spec: Any) -> Iterator[str]:
    for end in (spec.score.best, spec.score.worst) if spec.score else ():
        if isinstance(end, str) and end not in spec.options:
            yield f"its score names the unknown option {end}; {suggestion(end, list(spec.options))}"
    if spec.score and spec.score.best == spec.score.worst:
        yield "its score's best and worst must differ"


def _observation(spec: Any) -> Iterator[str]:
    if spec.places and len(spec.places.names(max(spec.players))) > 127:
        yield "it has more than 127 places"
    names = [part.name for part in Layout(spec.observation, 1).parts]
    if OPEN_HANDS in names[:-1] or not set(names) - {OPEN_HANDS}:
        yield f"an observation needs fields, and {OPEN_HANDS} can only be the last of them"
    if OPEN_HANDS in names and packed_dtype(spec.observation)[OPEN_HANDS].shape[:1] < (max(spec.players) - 1,):
        yield f"the observation's {OPEN_HANDS} needs a row for each other seat"


def _moves(spec: Any) -> Iterator[str]:
    if not 1 <= len(spec.moves) <= MAX_MOVES:
        yield f"it has {len(spec.moves):,} moves, and may have 1 to {MAX_MOVES:,}; split a compound move into steps"
    for move in spec.moves:
        if not isinstance(move, Move):
            yield f'each move must be a Verb or a Move, such as Verb("pass"), not {move!r}'
    uses = Counter(normalized(move.name) for move in spec.moves)
    for move in spec.moves:
        if uses[normalized(move.name)] > 1:
            yield f"two moves are called {move.name!r}"


def _why_unused(spec: Any, name: str) -> str | None:
    """The reason why the record's field of this name cannot affect a game, or None if it can."""
    fields = list(annotations_of(spec.state))
    if name not in fields:
        return f"{spec.state.__name__} has no field of that name; {suggestion(name, fields)}"
    if name in annotations_of(Game) or packed_dtype(spec.state)[name].kind not in "iu":
        return "its field must be one whole number of the game's own"
    scored = (spec.score.best, spec.score.worst) if spec.score else ()
    if name not in CallGraph([*rules_of(spec).values(), spec.prepare]).names and name not in scored:
        return "no rule reads its field"
    return None


def _range_error(name: str, option: Option, value: Any) -> str | None:
    try:
        option.checked(name, value)
    except ValueError as error:
        return str(error)
    return None


def _options(spec: Any) -> Iterator[str]:
    for name, option in spec.options.items():
        if not _is_name(name) or name in RESERVED:
            yield f"an option cannot be called {name!r}"
        if option.load:
            continue
        if reason := _why_unused(spec, name):
            yield f"the option {name} changes nothing: {reason}"
        if not callable(option.default) and (reason := _range_error(name, option, option.default)):
            yield f"a default is out of range: {reason}"
        limits = np.iinfo(packed_dtype(spec.state)[name])
        if not limits.min <= option.low <= max(option.high, len(option.choices) - 1) <= limits.max:
            yield f"the option {name} is {option.allowed}, and its field holds {limits.min} to {limits.max}"
        if option.reading and not option.is_switch:
            yield f"the option {name} is a reading, so it must be true or false"
    if dial := spec.dial:
        if dial.option not in spec.options:
            yield f"its dial is the unknown option {dial.option}; {suggestion(dial.option, list(spec.options))}"
        for value in dial.values or [None]:
            if reason := _range_error(dial.option, spec.options[dial.option], value):
                yield f"its dial is out of range: {reason}"


def _variants(spec: Any) -> Iterator[str]:
    for name, variant in spec.variants.items():
        if not _is_name(name) or name in ("base", "all"):
            yield f"a variant cannot be called {name!r}"
        if variant.label not in ("easier", "harder", None):
            yield f"the label of {name} must be 'easier', 'harder' or None, not {variant.label!r}"
        if not set(variant.players or ()) <= set(spec.players):
            yield f"the variant {name} is for {variant.players} players, and the game for {spec.players}"
        for option, value in variant.sets.items():
            if option not in spec.all_options:
                yield f"the variant {name} sets the unknown option {option}; {suggestion(option, [*spec.all_options])}"
            if reason := _range_error(option, spec.all_options[option], value):
                yield f"the variant {name} is out of range: {reason}"
        if all(value == spec.all_options[option].default for option, value in variant.sets.items()):
            if variant.sets and (name in spec.options or _why_unused(spec, name)):
                yield f"the variant {name} changes nothing: it sets only the defaults"
            if name in spec.options:
                yield f"the variant {name} changes nothing: to turn on the option of its name, give it `sets`"
            if reason := _why_unused(spec, name):
                yield f"the variant {name} changes nothing: it sets no option, and {reason}"


def _symmetries(spec: Any) -> Iterator[str]:
    layout = Layout(spec.observation, max(spec.players) - 1)
    for symmetry in spec.symmetries:
        for axis, numbers in symmetry.maps.items():
            if sorted(numbers) != list(range(len(axis.labels))):
                yield f"the symmetry {symmetry.name!r} must give each of {len(axis.labels)} {axis.name}s a new number"
        try:
            SymmetryGroup(layout, spec.moves, [symmetry.by_name])
        except ValueError as error:
            yield f"the symmetry {symmetry.name!r} {error}"
