"""Works out the parts of a spec that follow from the others."""

from copy import copy
from dataclasses import replace
from typing import Annotated, Any

from cardcoop_env.compiler.records import Row
from cardcoop_env.declare.checks import check_written
from cardcoop_env.declare.compiled_parts import STEPS, Rules, no_progress
from cardcoop_env.declare.game import MOVE_WORDS, words_for
from cardcoop_env.declare.places.derive import derived
from cardcoop_env.declare.places.kinds import declared_in
from cardcoop_env.declare.places.plan import Plan
from cardcoop_env.declare.verbs import numbered

_PARTS = ("state", "observation", "places", "start", "measure")


def complete(given: Any) -> dict[str, Any]:
    """The attributes to set on a new spec."""
    spec = as_written(given)
    check_written(spec)
    written, words = _parts(spec), words_for(len(spec.moves))
    if spec.score and spec.rules.progress is no_progress:
        vars(spec)["rules"] = replace(spec.rules, progress=spec.score.as_progress())
    if spec.score and spec.measure is STEPS:
        vars(spec)["measure"] = spec.score.as_measure(spec.options)
    if words > MOVE_WORDS:
        members = {"__annotations__": {"legal": Annotated[Row, "i8", words]}, "__module__": spec.state.__module__}
        vars(spec)["state"] = type(spec.state.__name__, (spec.state,), members)
    if declared_in(spec.state):
        plan = Plan(spec.state, spec.deck, max(spec.players), [*vars(spec.rules).values(), spec.measure.of])
        vars(spec).update(derived(spec, plan), plan=plan)
    changed = tuple((new, old) for new, old in zip(_parts(spec), written, strict=True) if new is not old)
    return {**vars(spec), "_written": changed}


def _parts(spec: Any) -> list[Any]:
    return [*(getattr(spec, name) for name in _PARTS), *vars(spec.rules).values()]


def as_written(given: Any) -> Any:
    """A copy with its verbs spelt out, and without what was derived for a spec that it was made from."""

    def written(part: Any) -> Any:
        return next((old for new, old in given._written if new is part), part)

    spec = copy(given)
    vars(spec).update({name: written(getattr(given, name)) for name in _PARTS}, moves=numbered(given.moves))
    vars(spec)["rules"] = Rules(*map(written, vars(given.rules).values()))
    return spec
