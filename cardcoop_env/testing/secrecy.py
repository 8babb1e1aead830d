"""No seat sees what is hidden, and a resampled game holds nothing of it."""

from contextlib import suppress

import numpy as np

from cardcoop_env.adapters.aec import CardEnv
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.deals import observed
from cardcoop_env.core.drivers import drivers_for
from cardcoop_env.core.position import Position
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.spec import GameSpec
from cardcoop_env.core.streams import Purpose, key_for
from cardcoop_env.testing.positions import expect, moves, naming, played, samples
from cardcoop_env.testing.twins import NoTwinError, Table, following

TWINS, TWIN_STEPS = 60, 12


def leaks(spec: GameSpec, seed: int) -> None:
    """No seat's observation, legal moves, view or text changes when what it cannot know is drawn anew."""
    for place, env in samples(spec, seed, most=6):
        with naming(place):
            for agent in env.possible_agents:
                looks_the_same(env, agent)


def looks_the_same(env: CardEnv, agent: str) -> None:
    other, layout = env.resample(agent, seed=1), env.setup.layout
    seen, again = env.observe(agent), other.observe(agent)
    either = "shows something hidden, or `resample` changes something known"
    for element in np.flatnonzero(seen["observation"] != again["observation"]):
        expect(False, f"the field `{layout.parts[layout.part_at[element]].name}` of {agent}'s observation {either}")
    expect(np.array_equal(seen["action_mask"], again["action_mask"]), f"the mask of {agent}'s legal moves {either}")
    view, other_view = env.view(agent), other.view(agent)
    for key in {**view, **other_view}:
        expect(view.get(key) == other_view.get(key), f"the key `{key}` of {agent}'s view {either}")
    expect(env.describe(agent) == other.describe(agent), f"the text for {agent} {either}")


def resampling(spec: GameSpec, seed: int) -> None:
    """A resampled game follows from what the seat knows alone, and can be played on."""
    for index, (place, env) in enumerate(samples(spec, seed, most=4)):
        with naming(place):
            for agent in env.possible_agents:
                does_not_peek(env, agent)
            other = env.resample(env.possible_agents[index % env.setup.players], index)
            for _, action in zip(range(10), moves(other, index), strict=False):
                other.step(action)
    for number in range(seed, seed + TWINS):
        setup = Setup(spec, spec.players[number % len(spec.players)])
        with naming(f"{setup.players} players, seed {number}"), suppress(NoTwinError):
            _forgets_what_was_never_seen(setup, number)


def _differing(first: Array, second: Array) -> str:
    return ", ".join(f"`{name}`" for name in first.dtype.names or () if not np.array_equal(first[name], second[name]))


def does_not_peek(env: CardEnv, agent: str) -> None:
    """A game and its double look alike to the seat, so one seed must make the very same game of both."""
    double = env.resample(agent, seed=2)
    fields = _differing(*(game.resample(agent, seed=3).records() for game in (env, double)))
    expect(not fields, f"resampling for {agent} depends on the true hidden cards, in {fields}")


def _forgets_what_was_never_seen(setup: Setup, seed: int) -> None:
    """The same with a double that `resample` had no part in: the deal with two cards exchanged."""
    random, game, twin = np.random.default_rng(seed), Table(setup, key_for(seed, Purpose.DEALS)), Table(setup, 0)
    cards, pair = list(range(len(setup.spec.deck))), random.integers(len(setup.spec.deck), size=2).tolist()
    cards[pair[0]], cards[pair[1]] = pair[1], pair[0]
    if max(pair) > 63:  # no set can hold those
        return
    unaware = set(range(setup.players))
    for action in [None, *played(setup, seed).history[:TWIN_STEPS]]:
        if action is not None and (twin.game.seat != game.game.seat or action not in _position(twin).legal_actions()):
            return
        twin.advance(action, following(game.advance(action), cards))
        unaware = {seat for seat in unaware if _knowledge(game, seat) == _knowledge(twin, seat)}
        for seat in unaware:
            both = np.concatenate([game.records, twin.records]).astype(game.records.dtype)
            drivers_for(setup.spec).resample(both, seat, seed, np.zeros(2, np.int64))
            fields = _differing(both[:1], both[1:])
            expect(not fields, f"resampling hands back what player_{seat} has not seen, in {fields}")


def _position(table: Table) -> Position:
    return Position(table.setup, table.records)


def _knowledge(table: Table, seat: int) -> object:
    return [part.tobytes() for part in observed(table.setup, table.records, seat)], _position(table).view(seat)
