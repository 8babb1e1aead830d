"""Where a game's chance comes from, read from the code of its rules."""

from cardcoop_env.compiler.fingerprints import CallGraph
from cardcoop_env.declare.chance import foreign_chance
from cardcoop_env.declare.checks import rules_of
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.testing.errors import expect


def chance(spec: GameSpec, seed: int) -> None:
    """Its chance comes from the game's own stream, so a seed repeats a game."""
    for use in foreign_chance(rules_of(spec).values()):
        expect(False, f"{use}, which no seed, copy or replay repeats; draw with `below`, `pick`, `deal` or `take_from`")


def draws_raw_bits(spec: GameSpec) -> bool:
    """Whether it may make a whole deal of one draw, by a generator of its own."""
    reached = CallGraph([spec.rules.reset, spec.rules.step]).functions
    own = (function for function in reached if not function.__module__.startswith("cardcoop_env.declare."))
    return any({"stream", "random_bits"} & set(function.__code__.co_names) for function in own)
